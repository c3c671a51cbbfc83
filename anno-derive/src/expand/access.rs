//! The methods that reach the fields of a value: the static visitor, and access by number.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::number;
use crate::ast::{Group, Item};

pub(super) fn methods(item: &Item<'_>) -> TokenStream {
    let visit = item.groups.iter().enumerate().map(|(variant, group)| visit(item, variant, group));
    let visit = if item.is_enum { quote!(match self { #(#visit)* }) } else { quote!(#(#visit)*) };
    let (field, field_mut) =
        (by_number(item, &quote!(__part), &quote!(&)), by_number(item, &quote!(__part_mut), &quote!(&mut)));
    let variant = item.is_enum.then(|| {
        let (paths, indices) = (item.groups.iter().map(Group::path), (0..).map(number));
        quote! {
            #[inline]
            fn __variant(&self) -> __anno::usize {
                match self { #(#paths { .. } => #indices,)* }
            }
        }
    });
    quote! {
        fn __visit_fields<__V: __anno::FieldVisitor>(&self, __visitor: &mut __V) {
            #visit
        }

        #variant

        #[inline]
        fn __field(&self, __index: __anno::usize) -> __anno::Option<__anno::Part<'_>> {
            #field
        }

        #[inline]
        fn __field_mut(&mut self, __index: __anno::usize) -> __anno::Option<__anno::PartMut<'_>> {
            #field_mut
        }
    }
}

fn visit(item: &Item<'_>, variant: usize, group: &Group<'_>) -> TokenStream {
    let (variant, binding) = (number(variant), |index: usize| format_ident!("__field{index}"));
    let calls = group.declared().enumerate().map(|(index, field)| {
        let (via, place, binding, index) = (field.via(), field.place(), binding(index), number(index));
        let value = if item.is_enum { quote!(#binding) } else { quote!(&#place) };
        if field.attrs.rest.is_some() || field.attrs.empty_is_none.is_some() {
            return quote!(#via::__visit_field(#value, __fields, #index, &mut __anno::Unusual(__visitor)););
        }
        quote!(#via::__visit_field(#value, __fields, #index, __visitor);)
    });
    let count = number(group.declared().count());
    let body = quote! {
        let __fields = __anno::declared(<Self as __anno::Reflect>::SHAPE, #variant, #count);
        #(#calls)*
    };
    if !item.is_enum {
        return body;
    }
    let (path, members, bindings) =
        (group.path(), group.declared().map(|field| &field.member), (0..).map(binding));
    quote!(#path { #(#members: #bindings,)* .. } => { #body })
}

fn by_number(item: &Item<'_>, method: &TokenStream, borrow: &TokenStream) -> TokenStream {
    let arms = item.groups.iter().flat_map(|group| {
        group.declared().zip((0..).map(number)).map(|(field, index)| {
            let (via, member, path) = (field.via(), &field.member, group.path());
            if item.is_enum {
                quote!((#path { #member: __field, .. }, #index) => __anno::Some(#via::#method(__field)),)
            } else {
                let place = field.place();
                quote!(#index => __anno::Some(#via::#method(#borrow #place)),)
            }
        })
    });
    let subject = if item.is_enum { quote!((self, __index)) } else { quote!(__index) };
    quote!(match #subject { #(#arms)* _ => __anno::None })
}
