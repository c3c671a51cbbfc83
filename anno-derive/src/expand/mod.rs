//! Generates the impls. They stand in a `const _` block, which imports the core's hidden module as `__anno`, and
//! `Reflect` as `__Reflect`.
//!
//! Compile time grows with the number of tokens generated here, for each of a game's thousands of fields. So code
//! that is the same for every type is a provided method of `Reflect`, and a method that would do nothing is left out.

mod access;
mod bounds;
mod build;
mod checks;
mod field;
mod flags;
mod gate;
mod keys;
mod shape;

use proc_macro2::{Literal, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};

use crate::ast::{Field, Group, Item, Layout, Presence};
use crate::attr::Attr;

pub(crate) fn item(item: &Item<'_>) -> TokenStream {
    let ident = item.ident;
    let generics = bounds::generics(item);
    let (impl_generics, arguments, where_clause) = generics.split_for_impl();
    let shape = shape::shape(item);
    let text = text_form(item).map(|form| quote!(__anno::text_methods!(#form::__parse, #form::__display);));
    let (build, access) = (build::method(item), access::methods(item));
    let is_wrapper = !item.is_enum && item.groups[0].layout == Layout::Newtype;
    let shortcut = is_wrapper.then(|| {
        quote!(
            const __FROM_TOKEN: __anno::FromToken<Self> = __anno::transparent_from_token();
        )
    });
    let is_tagged_enum = item.is_enum && item.attrs.tag.is_some();
    let sort = if item.is_record() || is_tagged_enum { quote!(Record) } else { quote!(HasFields) };
    // `lenient`, `truncate` and `empty_is_none` reach through a wrapper. The impls have no bound on what it holds,
    // since that would overflow for a recursive type.
    let markers = match () {
        () if item.attrs.untagged.is_some() => vec![quote!(MayBeName)],
        () if is_wrapper => vec![quote!(Lenient), quote!(Truncates), quote!(MayBeName)],
        () => Vec::new(),
    };
    // A constant is copied into each codegen unit that uses it, so a static is far smaller. It is also
    // evaluated by `cargo check`, which finds collisions through `flatten`. A generic type cannot have one.
    let (statics, shape) = if generics.params.is_empty() {
        let gate = gate::declaration(item);
        (
            quote!(static __SHAPE: __anno::Shape = <#ident as __Reflect>::__DESCRIPTION; #gate),
            quote!(const SHAPE: &'static __anno::Shape = &__SHAPE; const __DESCRIPTION: __anno::Shape = #shape;),
        )
    } else {
        (TokenStream::new(), quote!(const SHAPE: &'static __anno::Shape = &#shape;))
    };
    in_scope(
        item,
        &quote! {
            #statics

            #[automatically_derived]
            impl #impl_generics __Reflect for #ident #arguments #where_clause {
                #shape
                #text
                #shortcut
                #build
                #access
            }

            impl #impl_generics __anno::#sort for #ident #arguments #where_clause {}
            #(impl #impl_generics __anno::#markers for #ident #arguments #where_clause {})*
        },
    )
}

/// The errors, and impls that do nothing, so that each use of the type is not one more error.
pub(crate) fn fallback(item: &Item<'_>, error: &syn::Error) -> TokenStream {
    let (ident, error) = (item.ident, error.to_compile_error());
    let (impl_generics, arguments, where_clause) = item.generics.split_for_impl();
    let predicates = where_clause.into_iter().flat_map(|clause| &clause.predicates);
    let target = quote!(for #ident #arguments where Self: 'static, #(#predicates,)*);
    let stubs = in_scope(
        item,
        &quote! {
            impl #impl_generics __Reflect #target {
                const SHAPE: &'static __anno::Shape = &__anno::Shape::placeholder::<Self>();
            }

            impl #impl_generics __anno::Record #target {}
            impl #impl_generics __anno::Lenient #target {}
            impl #impl_generics __anno::Truncates #target {}
            impl #impl_generics __anno::MayBeName #target {}
        },
    );
    quote!(#error #stubs)
}

fn in_scope(item: &Item<'_>, impls: &TokenStream) -> TokenStream {
    let library =
        item.attrs.library.as_ref().map_or_else(|| quote!(::anno), |path| path.value.to_token_stream());
    let allow = item.attrs.is_deprecated.then(|| quote!(#[allow(deprecated)]));
    quote! {
        #allow
        const _: () = {
            use #library::__private as __anno;
            use __anno::Reflect as __Reflect;
            #impls
        };
    }
}

fn text_form(item: &Item<'_>) -> Option<TokenStream> {
    let this = relocated(&quote!(Self), item.attrs.text.as_ref()?.span);
    Some(quote!(<#this as __anno::TextForm>))
}

impl Field<'_> {
    /// The one qualified path through which the field's type is used. See [`gate`].
    fn via(&self) -> TokenStream {
        let ty = self.ty;
        match &self.attrs.with {
            Some(Attr { value: stand_in, .. }) => quote!(<#stand_in as __anno::StandIn<#ty>>),
            None if self.presence == Presence::Flattened => quote!(<#ty as __anno::Record>),
            None => quote!(<#ty as __Reflect>),
        }
    }

    /// The type that backends see.
    fn seen_type(&self) -> &syn::Type {
        self.attrs.with.as_ref().map_or(self.ty, |with| &with.value)
    }

    /// The field of a struct, borrowed from `__this`.
    fn place(&self, borrow: &TokenStream) -> TokenStream {
        self.member.as_ref().map_or_else(|| quote!(__this), |member| quote!(#borrow __this.#member))
    }

    /// The value when the field is absent or skipped. Every use is the same code, and so the same error.
    fn absent_value(&self) -> TokenStream {
        let ty = self.ty;
        match self.attrs.default_code() {
            Some(default) => quote!({ let __default: #ty = #default; __default }),
            None if self.presence == Presence::Skipped => quote!(<#ty as __anno::Skipped>::__default()),
            None => quote!(<#ty as __anno::Optional>::__or_default(__anno::Empty)),
        }
    }
}

impl Group<'_> {
    fn path(&self) -> TokenStream {
        let variant = self.variant.iter().map(|variant| variant.ident);
        quote!(Self #(::#variant)*)
    }
}

/// The same code, with errors about it pointing at `span`.
pub(crate) fn relocated(tokens: &impl ToTokens, span: Span) -> TokenStream {
    let relocate = |mut token: TokenTree| {
        let resolved = token.span();
        if let TokenTree::Group(group) = &token {
            token = proc_macro2::Group::new(group.delimiter(), relocated(&group.stream(), span)).into();
        }
        token.set_span(resolved.located_at(span));
        token
    };
    tokens.to_token_stream().into_iter().map(relocate).collect()
}

fn number(value: usize) -> Literal {
    Literal::usize_unsuffixed(value)
}
