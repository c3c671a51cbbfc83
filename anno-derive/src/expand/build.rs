//! Generates `Reflect::__build`, which lends a slot for each field to the reader and then moves the slots into the
//! value.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

use super::{checks, number, relocated};
use crate::ast::{Field, Group, Item, Layout, Presence};

/// The most slots in one tuple. rustc walks a tuple's whole type at each use of one of its items.
const CHUNK: usize = 16;

pub(super) fn method(item: &Item<'_>) -> TokenStream {
    let checks = checks::statements(item);
    let body = if let Some(default) = struct_default(item) {
        quote!(__anno::fill_in_place(#default, __driver))
    } else if item.is_enum {
        variants(item)
    } else {
        group(item, &item.groups[0])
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

fn variants(item: &Item<'_>) -> TokenStream {
    let (mut units, mut others) = (TokenStream::new(), TokenStream::new());
    for (variant, index) in item.groups.iter().zip((0..).map(number)) {
        if variant.fields.is_empty() {
            let path = variant.path();
            units.extend(quote!(#index => #path {},));
        } else {
            let body = group(item, variant);
            others.extend(quote!(#index => { #body }));
        }
    }
    let rest = (!units.is_empty()).then(|| {
        quote!(_ if __driver(&mut []) => __anno::Some(match __variant { #units _ => return __anno::None }),)
    });
    quote!(match __variant { #others #rest _ => __anno::None })
}

fn group(item: &Item<'_>, group: &Group<'_>) -> TokenStream {
    if group.layout == Layout::Text {
        return quote!(__anno::None);
    }
    let declared: Vec<_> = group.declared().collect();
    let [mut starts, mut slots, mut parents, mut unwraps, mut moved, mut made, mut discards] =
        std::array::from_fn(|_| TokenStream::new());
    for (chunk, fields) in declared.chunks(CHUNK).enumerate() {
        let tuple = format_ident!("__slots{chunk}");
        let (mut start, mut types, mut pattern) = (Vec::new(), Vec::new(), Vec::new());
        for (position, field) in fields.iter().enumerate() {
            let (member, place) = (&field.member, {
                let position = number(position);
                quote!(#tuple.#position)
            });
            let index = chunk * CHUNK + position;
            start.push(empty_slot(field));
            // Only `Default::default()` does not tell its type.
            let is_untyped = field.is_held && field.attrs.default_code().is_none();
            types.push(if is_untyped { field.ty.to_token_stream() } else { quote!(_) });
            slots.extend(match field.presence {
                Presence::Flattened => {
                    let (index, via) = (number(index), field.via());
                    parents.extend(quote!((#index, #via::__place(&mut #place)),));
                    quote!(&mut (),)
                }
                _ if item.gates(field) => quote!(&mut #place,),
                _ => qualified_slot(field, &place),
            });
            if field.presence != Presence::Optional {
                let (value, some) = (format_ident!("__value{index}"), field.presence == Presence::Flattened);
                pattern.push(if some {
                    quote!(__anno::Some(#value))
                } else {
                    quote!(__anno::Filled(#value))
                });
                moved.extend(quote!(#member: #value,));
                continue;
            }
            pattern.push(quote!(_));
            if field.is_held {
                moved.extend(quote!(#member: #place,));
            } else {
                let value = or_default(field, &place);
                made.extend(quote!(#member: #value,));
            }
        }
        // rustc never reorders a tuple's last item. With `()` there, the tuple often gets the same layout as the
        // struct.
        let checked = item.has_gate().then(|| quote!(: __Checked<(#(#types,)* ())>));
        // Moved as a whole, a tuple is dropped by one call and not item by item.
        discards.extend(quote!(let __discarded = #tuple;));
        starts.extend(quote!(let mut #tuple #checked = (#(#start,)* ());));
        if fields.iter().any(|field| field.presence != Presence::Optional) {
            unwraps.extend(quote!(let (#(#pattern,)* _) = #tuple else { __anno::unfilled() };));
        }
    }
    for field in group.fields.iter().filter(|field| field.presence == Presence::Skipped) {
        let (member, value) = (&field.member, field.absent_value());
        made.extend(quote!(#member: #value,));
    }
    let drive = if parents.is_empty() {
        quote!(__driver(&mut [#slots]))
    } else {
        quote!(__anno::with_parents(&mut [#slots], &mut [#parents], __driver))
    };
    // What may panic comes first, while there is the least to clean up after it.
    let (path, is_whole) = (group.path(), declared.first().is_some_and(|field| field.member.is_none()));
    let value = if is_whole { quote!(__value0) } else { quote!(#path { #made #moved }) };
    quote! {
        #starts
        if #drive {
            #unwraps
            __anno::Some(#value)
        } else {
            __anno::cold_path();
            #discards
            __anno::None
        }
    }
}

fn qualified_slot(field: &Field<'_>, place: &TokenStream) -> TokenStream {
    let via = field.via();
    match () {
        () if field.is_held => quote!(#via::__held(&mut #place),),
        () if field.attrs.with.is_some() => quote!(&mut #via::__slot(&mut #place),),
        () => quote!(#via::__slot(&mut #place),),
    }
}

/// A field's slot before anything is read.
fn empty_slot(field: &Field<'_>) -> TokenStream {
    match field.presence {
        Presence::Flattened => quote!(__anno::None),
        _ if !field.is_held => quote!(__anno::Empty),
        _ if field.attrs.default_code().is_some() => field.absent_value(),
        _ => quote!(__anno::Default::default()),
    }
}

/// The value that was read into `slot`, or else the default.
fn or_default(field: &Field<'_>, slot: &TokenStream) -> TokenStream {
    if field.attrs.default_code().is_none() {
        let ty = field.ty;
        return quote!(<#ty as __anno::Optional>::__or_default(#slot));
    }
    let default = field.absent_value();
    quote!(match #slot { __anno::Filled(__value) => __value, __anno::Empty => #default })
}
