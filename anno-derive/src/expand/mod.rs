//! Writes the impls. They sit in a `const _` that names the core's hidden module `__anno`.

mod access;
mod bounds;
mod build;
mod checks;
mod field;
mod flags;
mod shape;

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};

use crate::ast::{Field, Group, Item, Layout, Presence};
use crate::attr::Attr;

pub(crate) fn item(item: &Item<'_>) -> TokenStream {
    let ident = item.ident;
    let generics = bounds::generics(item);
    let (impl_generics, arguments, where_clause) = generics.split_for_impl();
    let shape = shape::shape(item);
    let methods = match text_form(item) {
        Some(form) => quote!(__anno::text_methods!(#form::__parse, #form::__display);),
        None => quote!(__anno::compound_methods!();),
    };
    let (build, access) = (build::method(item), access::methods(item));
    let record = item
        .is_record()
        .then(|| quote!(impl #impl_generics __anno::Record for #ident #arguments #where_clause {}));
    // These attributes reach through a wrapper. A bound on what it holds would overflow for a recursive one.
    let markers = match item.groups.first().map(|group| group.layout) {
        _ if item.attrs.untagged.is_some() => vec![quote!(MayBeName)],
        Some(Layout::Newtype) if !item.is_enum => vec![quote!(Lenient), quote!(Truncates), quote!(MayBeName)],
        _ => Vec::new(),
    };
    // A constant is copied into each codegen unit that uses it, so a static is far smaller. It is also
    // evaluated by `cargo check`, which finds collisions through `flatten`. A generic type cannot have one.
    let (shape, stored) = if generics.params.is_empty() {
        let stored = quote! {
            static __SHAPE: __anno::Shape = <#ident as __anno::Described>::DESCRIPTION;
            impl __anno::Described for #ident #where_clause {
                const DESCRIPTION: __anno::Shape = #shape;
            }
        };
        (quote!(__SHAPE), Some(stored))
    } else {
        (shape, None)
    };
    in_scope(
        item,
        &quote! {
            #stored

            #[automatically_derived]
            impl #impl_generics __anno::Reflect for #ident #arguments #where_clause {
                const SHAPE: &'static __anno::Shape = &#shape;
                #methods
            }

            #[automatically_derived]
            impl #impl_generics __anno::Compound for #ident #arguments #where_clause {
                #build
                #access
            }

            #record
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
            impl #impl_generics __anno::Reflect #target {
                const SHAPE: &'static __anno::Shape = &__anno::Shape::placeholder::<Self>();
                __anno::compound_methods!();
            }

            impl #impl_generics __anno::Compound #target {
                fn __build(_: __anno::usize, _: __anno::Driver<'_>) -> __anno::Option<Self> { __anno::None }
                fn __visit_fields<__V: __anno::FieldVisitor>(&self, _: &mut __V) {}
                fn __field(&self, _: __anno::usize) -> __anno::Option<__anno::Part<'_>> { __anno::None }
                fn __field_mut(&mut self, _: __anno::usize) -> __anno::Option<__anno::PartMut<'_>> { __anno::None }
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
            #impls
        };
    }
}

fn text_form(item: &Item<'_>) -> Option<TokenStream> {
    let this = relocated(&quote!(Self), item.attrs.text.as_ref()?.span);
    Some(quote!(<#this as __anno::TextForm>))
}

impl Field<'_> {
    /// The one qualified path through which the field is used, so that a wrong type gives one error.
    fn via(&self) -> TokenStream {
        let ty = self.ty;
        match &self.attrs.with {
            Some(Attr { value: stand_in, .. }) => quote!(<#stand_in as __anno::StandIn<#ty>>),
            None if self.presence == Presence::Flattened => quote!(<#ty as __anno::Record>),
            None => quote!(<#ty as __anno::Reflect>),
        }
    }

    /// The type that backends see.
    fn seen_type(&self) -> &syn::Type {
        self.attrs.with.as_ref().map_or(self.ty, |with| &with.value)
    }

    /// The field of a struct, as a place in `self`.
    fn place(&self) -> TokenStream {
        self.member.as_ref().map_or_else(|| quote!(*self), |member| quote!(self.#member))
    }

    /// The value when the field is absent or skipped. Every use is the same code, and so the same error.
    fn absent_value(&self) -> TokenStream {
        let ty = self.ty;
        match self.attrs.default_code() {
            Some(default) => quote!({ let __default: #ty = #default; __default }),
            None if self.presence == Presence::Skipped => quote!(<#ty as __anno::Skipped>::__default()),
            None => quote!(<#ty as __anno::Optional>::__or_default(__anno::None)),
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
fn relocated(tokens: &impl ToTokens, span: Span) -> TokenStream {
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

fn number(value: usize) -> syn::Index {
    syn::Index::from(value)
}
