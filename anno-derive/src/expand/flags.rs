//! Maps attributes without a value to builder calls on the shape, and to the traits that a field's type must have.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::Ident;

use crate::attr::Attrs;

/// The builder calls for the flags in one [`Attrs`], by the part of the shape that takes them.
pub(super) struct Flags {
    pub(super) on_type: TokenStream,
    /// For the fields of a struct or a variant. Those of an enum hold for each of its variants.
    pub(super) on_fields: TokenStream,
    /// For the fields of just the struct or variant that the attributes stand on.
    pub(super) on_own_fields: TokenStream,
    pub(super) on_field: TokenStream,
}

/// Each flag that is set, as a call of the method of the same name.
macro_rules! calls {
    ($($flag:ident),*) => {
        [$($flag.as_ref().map(|_| quote!(.$flag()))),*].into_iter().flatten().collect::<TokenStream>()
    };
}

pub(super) fn flags(attrs: &Attrs) -> Flags {
    // There is no `..` here, so that a new attribute cannot be forgotten.
    let Attrs {
        allow_unknown,
        empty_is_none,
        family,
        ignore_case,
        ignore_name_case,
        lenient,
        name,
        positional,
        rest,
        single_or_list,
        sparse,
        truncate,
        // `ast` turns these into keys, layouts and presence.
        flatten: _,
        rename: _,
        rename_all: _,
        required: _,
        skip: _,
        stand_in: _,
        transparent: _,
        // `shape` writes these.
        alias: _,
        annotations: _,
        checksum: _,
        content: _,
        docs: _,
        numbered: _,
        object: _,
        tag: _,
        text: _,
        tick: _,
        untagged: _,
        // `field` writes these.
        default: _,
        len: _,
        overrides: _,
        range: _,
        validate: _,
        with: _,
        writable: _,
        // These are not part of a shape.
        is_deprecated: _,
        library: _,
        written: _,
    } = attrs;
    let allowed = allow_unknown.as_ref().map(|attr| match &attr.value.0 {
        Some(keys) => quote!(.allow_keys(&[#(#keys),*])),
        None => quote!(.allow_unknown()),
    });
    let lenient = calls!(lenient);
    Flags {
        on_type: calls!(family, ignore_name_case),
        on_fields: quote!(#allowed #lenient),
        on_own_fields: calls!(positional, ignore_case),
        on_field: calls!(single_or_list, sparse, name, rest, truncate, empty_is_none)
            .into_iter()
            .chain(lenient)
            .collect(),
    }
}

/// Each trait that a field's type must have, and where the attribute that asks for it stands.
pub(super) fn needs(attrs: &Attrs) -> impl Iterator<Item = (Span, Ident)> {
    let needs = [
        (&attrs.single_or_list, "VariableList"),
        (&attrs.sparse, "VariableList"),
        (&attrs.lenient, "Lenient"),
        (&attrs.name, "Name"),
        (&attrs.rest, "TakesRest"),
        (&attrs.truncate, "Truncates"),
        (&attrs.empty_is_none, "OptionalName"),
    ];
    needs.into_iter().filter_map(|(attr, needed)| Some((attr.as_ref()?.span, format_ident!("{needed}"))))
}
