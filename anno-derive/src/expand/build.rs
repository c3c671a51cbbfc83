//! `Compound::__build`: lends a slot for each field, then moves the slots into the value.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::{checks, number, relocated};
use crate::ast::{Group, Item, Layout, Presence};

pub(super) fn method(item: &Item<'_>) -> TokenStream {
    let checks = checks::statements(item);
    let body = if let Some(default) = struct_default(item) {
        quote!(__anno::fill_in_place(#default, __driver))
    } else if item.is_enum {
        let (indices, arms) = ((0..item.groups.len()).map(number), item.groups.iter().map(group));
        quote!(match __variant { #(#indices => { #arms })* _ => __anno::None })
    } else {
        group(&item.groups[0])
    };
    quote! {
        #[cfg_attr(debug_assertions, inline)]
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn __build(__variant: __anno::usize, __driver: __anno::Driver<'_>) -> __anno::Option<Self> {
            #checks
            #body
        }
    }
}

/// For `#[anno(default)]` on a struct, its `Default` with the fields' own defaults on top.
pub(super) fn struct_default(item: &Item<'_>) -> Option<TokenStream> {
    let this = relocated(&quote!(Self), item.attrs.default.as_ref()?.span);
    let default = quote!(<#this as __anno::Default>::default());
    let overrides: Vec<_> = (item.fields().filter(|field| field.attrs.default.is_some()))
        .map(|field| {
            let (member, value) = (&field.member, field.absent_value());
            quote!(__value.#member = #value;)
        })
        .collect();
    Some(if overrides.is_empty() {
        default
    } else {
        quote!({ let mut __value = #default; #(#overrides)* __value })
    })
}

fn group(group: &Group<'_>) -> TokenStream {
    if group.layout == Layout::Text {
        return quote!(__anno::None);
    }
    let declared = || group.declared().zip((0..).map(number));
    let frame = |index: &syn::Index| format_ident!("__frame{}", index.index);
    let slots = declared().map(|(field, index)| {
        let (via, frame) = (field.via(), frame(&index));
        match field.presence {
            Presence::Flattened => quote!(&mut __anno::Frame(#frame)),
            _ if field.attrs.with.is_some() => quote!(&mut #via::__slot(&mut __slots.#index)),
            _ => quote!(#via::__slot(&mut __slots.#index)),
        }
    });
    let parents = declared().filter(|(field, _)| field.presence == Presence::Flattened);
    let drive = parents.fold(quote!(__driver(&mut [#(#slots),*])), |inner, (field, index)| {
        let (via, frame) = (field.via(), frame(&index));
        quote!(#via::__lend(&mut __slots.#index, &mut |#frame| #inner))
    });

    if group.fields.first().is_some_and(|field| field.member.is_none()) {
        return quote!(let mut __slots = (__anno::None,); if #drive { __slots.0 } else { __anno::None });
    }
    let read = declared().map(|(field, index)| {
        let (member, ty) = (&field.member, field.ty);
        match (field.presence, field.attrs.default_code()) {
            (Presence::Optional, Some(_)) => {
                let default = field.absent_value();
                quote!(#member: match __slots.#index { __anno::Some(__value) => __value, __anno::None => #default })
            }
            (Presence::Optional, None) => quote!(#member: <#ty as __anno::Optional>::__or_default(__slots.#index)),
            _ => quote!(#member: __anno::filled(__slots.#index)),
        }
    });
    let skipped = group.fields.iter().filter(|field| field.presence == Presence::Skipped).map(|field| {
        let (member, value) = (&field.member, field.absent_value());
        quote!(#member: #value)
    });
    let (path, empty) = (group.path(), group.declared().map(|_| quote!(__anno::None)));
    quote! {
        let mut __slots = (#(#empty,)*);
        if !#drive {
            return __anno::None;
        }
        __anno::Some(#path { #(#read,)* #(#skipped,)* })
    }
}
