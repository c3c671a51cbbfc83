//! Generates the `Api` impl. It stands in a `const _` block, which imports the core's hidden module as `__anno`.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ItemImpl;
use syn::spanned::Spanned;

use super::signature::{Host, Parameter, Receiver, Signature};
use crate::attr::docs;

/// What is written for one function or one parameter.
struct Pieces {
    /// The structs that carry the attributes of parameters.
    wrappers: TokenStream,
    description: TokenStream,
    /// For a function its invoker, and for a parameter the expression that reads it.
    code: TokenStream,
}

pub(super) fn api(block: &ItemImpl, functions: &[Signature], library: &TokenStream) -> TokenStream {
    let (this, docs) = (&block.self_ty, text(docs(&block.attrs).as_ref()));
    let (generics, _, where_clause) = block.generics.split_for_impl();
    let predicates = where_clause.into_iter().flat_map(|clause| &clause.predicates);
    let pieces: Vec<_> =
        functions.iter().enumerate().map(|(index, each)| function(each, index, library)).collect();
    let wrappers = pieces.iter().map(|each| &each.wrappers);
    let (descriptions, invokers) =
        (pieces.iter().map(|each| &each.description), pieces.iter().map(|each| &each.code));
    quote! {
        const _: () = {
            use #library::__private as __anno;
            #[allow(unused_imports)]
            use __anno::api::{AnyResult as _, FallibleResult as _, Unreflected as _};
            #(#wrappers)*

            #[automatically_derived]
            #[allow(deprecated)]
            impl #generics __anno::api::Api for #this where Self: 'static, #(#predicates,)* {
                const DOCS: &'static __anno::api::str = #docs;
                const FUNCTIONS: &'static [__anno::api::Function] = &[#(#descriptions),*];
                const __INVOKERS: &'static [__anno::api::Invoke<Self>] = &[#(#invokers),*];

                #[inline]
                fn __reflected(&mut self) -> __anno::api::Reflected<'_> {
                    __anno::api::StateOf::<Self>::NEW.reflected(self)
                }
            }
        };
    }
}

fn function(function: &Signature, number: usize, library: &TokenStream) -> Pieces {
    let Signature { ident, name, conditions, result, .. } = function;
    let (call, this) = (local("call"), local("this"));
    let each = function.parameters.iter().enumerate();
    let pieces: Vec<_> =
        each.map(|(index, each)| parameter(each, [number, index], function, library)).collect();
    let (descriptions, reads) =
        (pieces.iter().map(|each| &each.description), pieces.iter().map(|each| &each.code));
    let values: Vec<_> = (0..pieces.len()).map(|index| local(&format!("argument{index}"))).collect();
    let arguments = function.parameters.iter().zip(&values).map(|(parameter, value)| {
        let (borrow, unwrap) =
            (parameter.is_borrowed.then(|| quote!(&)), parameter.is_wrapped().then(|| quote!(.0)));
        quote!(#borrow #value #unwrap)
    });
    let (mut arguments, host): (Vec<_>, _) = (arguments.collect(), local("host"));
    if let Some(Host { position, .. }) = function.host {
        arguments.insert(position, quote!(#host));
    }
    let (variant, receiver) = match function.receiver {
        Receiver::None => (quote!(Static), None),
        Receiver::Shared => (quote!(Shared), Some(quote!(#this,))),
        Receiver::Mutable => (quote!(Mutable), Some(quote!(#this,))),
    };
    // Both uses are the same code, so a wrong type gives one error.
    let writer = quote_spanned!(result.span()=> __anno::api::Returns::<#result>::NEW.writer());
    let docs = text(function.docs.as_ref());
    let mut run = quote!((#writer.give)(Self::#ident(#receiver #(#arguments),*), #call));
    let mut with_host = None;
    if let Some(Host { ty, .. }) = &function.host {
        run = quote_spanned!(ty.span()=> __anno::api::enter::<#ty>(#call, |#host, #call| #run));
        with_host = Some(quote_spanned!(ty.span()=> .__with_host(|| __anno::api::host_type::<#ty>())));
    }
    Pieces {
        wrappers: pieces.iter().map(|each| each.wrappers.clone()).collect(),
        description: quote! {
            #(#conditions)*
            __anno::api::Function::__new(#name, #docs, &[#(#descriptions),*], || #writer.description) #with_host
        },
        // Every argument is read, so that one error names all that are wrong.
        code: quote! {
            #(#conditions)*
            __anno::api::Invoke::#variant(|#receiver #call| {
                #(let #values = #reads;)*
                #(let __anno::Some(#values) = #values else { return };)*
                #run;
            })
        },
    }
}

fn parameter(
    parameter: &Parameter,
    [number, index]: [usize; 2],
    function: &Signature,
    library: &TokenStream,
) -> Pieces {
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
    Pieces {
        wrappers: wrappers.unwrap_or_default(),
        description: quote!(__anno::api::Parameter::__new(#name, #docs, || #reader.value_type, #is_wrapped, #described)),
        code: match default {
            Some(default) => {
                quote!(if __anno::api::is_absent(#call, #index) { __anno::Some(#default) } else { #read })
            }
            None => read,
        },
    }
}

impl Parameter {
    fn is_wrapped(&self) -> bool {
        !self.field_attributes.is_empty()
    }
}

fn text(docs: Option<&TokenStream>) -> TokenStream {
    docs.cloned().unwrap_or_else(|| quote!(""))
}

/// A variable that the user's own expressions cannot see.
fn local(name: &str) -> syn::Ident {
    format_ident!("__{name}", span = Span::mixed_site())
}
