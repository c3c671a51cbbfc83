//! Generates the description of one function, with the code that calls it.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::Type;
use syn::spanned::Spanned;

use super::parameter::Parameter;
use super::signature::{Input, Role, Signature, Taken};

/// What is written for one function or one parameter.
pub(super) struct Pieces {
    /// The structs that carry the attributes of parameters.
    pub(super) wrappers: TokenStream,
    pub(super) description: TokenStream,
}

/// What the functions of one block share.
pub(super) struct Types<'a> {
    pub(super) game: &'a Type,
    /// What its methods are called on.
    pub(super) receiver: &'a Type,
    pub(super) library: &'a TokenStream,
}

/// `number` tells the function from the others of its block.
pub(super) fn function(function: &Signature, number: usize, types: &Types<'_>) -> Pieces {
    let Signature { name, conditions, result, .. } = function;
    let each = function.parameters.iter().enumerate();
    let (pieces, reads): (Vec<_>, Vec<_>) =
        each.map(|(index, each)| parameter(each, [number, index], function, types.library)).unzip();
    let descriptions = pieces.iter().map(|each| &each.description);
    // Both uses are the same code, so a wrong type gives one error.
    let writer = match function.role {
        Role::Setter => quote_spanned!(result.span()=> __anno::api::nothing::<#result>()),
        _ if function.has_several_results => {
            quote_spanned!(result.span()=> __anno::api::several::<#result, _>())
        }
        _ => quote_spanned!(result.span()=> __anno::api::Returns::<#result>::NEW.writer()),
    };
    let (docs, invoker) = (text(function.docs.as_ref()), invoker(function, &reads, &writer, types));
    let host = function
        .host
        .as_ref()
        .map(|ty| quote_spanned!(ty.span()=> .__with_host(__anno::api::host_type::<#ty>)));
    let client = function.is_client.then(|| quote!(.__client()));
    let is_changing = function.role == Role::Setter || matches!(function.receiver, Some((Taken::Mutable, _)));
    let changing = is_changing.then(|| quote!(.__changing()));
    Pieces {
        wrappers: pieces.iter().map(|each| each.wrappers.clone()).collect(),
        description: quote! {
            #(#conditions)*
            __anno::api::Function::__new(#name, #docs, &[#(#descriptions),*], || #writer.description, #invoker)
                #host #client #changing
        },
    }
}

/// The `Invoke`. It reads the arguments before it borrows anything but the game, since they may be views of that.
fn invoker(
    function: &Signature,
    reads: &[TokenStream],
    writer: &TokenStream,
    types: &Types<'_>,
) -> TokenStream {
    let (ident, Types { game: game_type, receiver: receiver_type, .. }) = (&function.ident, types);
    let [call, game, object, this, host] = ["call", "game", "object", "this", "host"].map(local);
    let values: Vec<_> = (0..reads.len()).map(|index| local(&format!("argument{index}"))).collect();
    let inputs = function.inputs.iter().map(|input| match (*input, function.receiver) {
        (Input::Game, _) => quote!(#game),
        (Input::Receiver, Some((Taken::Owned, span))) => quote_spanned!(span=> __anno::Clone::clone(#this)),
        (Input::Receiver, _) => quote!(#this),
        (Input::Host, _) => quote!(#host),
        (Input::Argument(index), _) => {
            let (parameter, value) = (&function.parameters[index], &values[index]);
            let (borrow, unwrap) =
                (parameter.is_borrowed.then(|| quote!(&)), parameter.is_wrapped().then(|| quote!(.0)));
            quote!(#borrow #value #unwrap)
        }
    });
    let mut run = quote!((#writer.give)(Self::#ident(#(#inputs),*), #call));
    if let Some(ty) = &function.host {
        // The path, the call and the closure all span the type, so a wrong type gives one error.
        let end = ty.clone().into_iter().last().map_or(ty.span(), |token| token.span());
        let body = quote_spanned!(end=> { #run });
        let closure = quote_spanned!(ty.span()=> |#host, #call| #body);
        let rest = quote_spanned!(end=> #ty>(#call, #closure));
        run = quote_spanned!(ty.span()=> __anno::api::enter::<#rest);
    }
    if let Some((taken, _)) = function.receiver {
        run = match taken {
            Taken::Mutable => quote!(__anno::api::receiver_mut::<#receiver_type>(#call, |#this, #call| #run)),
            _ => quote!(__anno::api::receiver::<#receiver_type>(#call, #object, |#this, #call| #run)),
        };
    }
    // Every argument is read, so that one error names all that are wrong.
    let body = quote! {
        #(let #values = #reads;)*
        #(let __anno::Some(#values) = #values else { return };)*
        #run;
    };
    let (variant, typed) = match function.game {
        None => return quote!(__anno::api::Invoke::Static(|#call, #object| { #body })),
        Some((Taken::Mutable, _)) => (quote!(Mutable), quote!(game_mut)),
        Some(_) => (quote!(Shared), quote!(game)),
    };
    quote!(__anno::api::Invoke::#variant(|#game, #call, #object| { let #game = __anno::api::#typed::<#game_type>(#game); #body }))
}

/// Also gives the expression that reads the parameter.
fn parameter(
    parameter: &Parameter,
    [number, index]: [usize; 2],
    function: &Signature,
    library: &TokenStream,
) -> (Pieces, TokenStream) {
    let Parameter { name, owned, field_attributes, .. } = parameter;
    let (wrapper, is_wrapped) = (format_ident!("__Argument{number}_{index}"), parameter.is_wrapped());
    let wrappers = is_wrapped.then(|| {
        let derived = crate::derive(&syn::parse_quote! {
            #[anno(transparent, crate = #library)]
            struct #wrapper(#[anno(#(#field_attributes),*)] #owned);
        });
        let conditions = &function.conditions;
        quote! {
            #(#conditions)* struct #wrapper(#owned);
            #(#conditions)* const _: () = { #derived };
        }
    });
    let read_type = if is_wrapped { quote!(#wrapper) } else { owned.clone() };
    // Both uses are the same code, so a wrong type gives one error.
    let reader = quote_spanned!(owned.span()=> __anno::api::argument::<#read_type, _>());
    let (call, value) = (local("call"), local("default"));
    let default = parameter.default.as_ref().map(|default| {
        let wrap = is_wrapped.then_some(&wrapper);
        quote!({ let #value: #owned = #default; #wrap(#value) })
    });
    let mut read = quote!((#reader.read)(#call, #index));
    if is_wrapped && !parameter.has_stand_in {
        read = quote!(match __anno::api::plain_and_checked::<#wrapper, _>(#call, #index) {
            __anno::Some(#value) => __anno::Some(#wrapper(#value)),
            __anno::None => #read,
        });
    }
    let described = default
        .as_ref()
        .map_or(quote!(__anno::None), |default| quote!(__anno::Some(|| __anno::Box::new(#default))));
    let docs = text(parameter.docs.as_ref());
    let pieces = Pieces {
        wrappers: wrappers.unwrap_or_default(),
        description: quote!(__anno::api::Parameter::__new(#name, #docs, || #reader.value_type, #is_wrapped, #described)),
    };
    match default {
        Some(default) => (
            pieces,
            quote!(if __anno::api::is_absent(#call, #index) { __anno::Some(#default) } else { #read }),
        ),
        None => (pieces, read),
    }
}

impl Parameter {
    fn is_wrapped(&self) -> bool {
        !self.field_attributes.is_empty()
    }
}

pub(super) fn text(docs: Option<&TokenStream>) -> TokenStream {
    docs.cloned().unwrap_or_else(|| quote!(""))
}

/// A variable that the user's own expressions cannot see.
fn local(name: &str) -> syn::Ident {
    format_ident!("__{name}", span = Span::mixed_site())
}
