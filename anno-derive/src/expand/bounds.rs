//! The `where` clause of a generic type.
//!
//! `Reflect` is asked of type parameters and not of field types, since that overflows on recursive types.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Generics, Ident, WherePredicate, parse_quote};

use super::checks;
use crate::ast::{Item, Presence};

pub(super) fn generics(item: &Item<'_>) -> Generics {
    let mut generics = item.generics.clone();
    if generics.params.is_empty() {
        return generics;
    }
    let types: Vec<&Ident> = item.generics.type_params().map(|parameter| &parameter.ident).collect();
    let all: Vec<&Ident> =
        item.generics.const_params().map(|parameter| &parameter.ident).chain(types.clone()).collect();
    let reflected = reflected_parameters(item);
    let mut bounds: Vec<WherePredicate> = Vec::new();
    bounds.extend(types.iter().map(|parameter| -> WherePredicate { parse_quote!(#parameter: 'static) }));
    bounds.extend(
        reflected.iter().map(|parameter| -> WherePredicate { parse_quote!(#parameter: __anno::Reflect) }),
    );
    bounds.extend(item.attrs.has("default").then(|| parse_quote!(Self: __anno::Default)));
    bounds.extend(item.attrs.has("text").then(|| parse_quote!(Self: __anno::TextForm)));

    for field in item.fields() {
        let (ty, seen) = (field.ty, field.seen_type());
        let uses: Vec<Use> = all.iter().flat_map(|parameter| uses(ty.to_token_stream(), parameter)).collect();
        if uses.is_empty() {
            continue;
        }
        let may_be_absent = matches!(field.presence, Presence::Optional | Presence::Skipped);
        let from_struct = item.attrs.has("default") && !field.attrs.has("default");
        if may_be_absent && !from_struct && field.attrs.code("default").is_none() {
            bounds.push(parse_quote!(#ty: __anno::Default));
        }
        match field.presence {
            Presence::Skipped => {}
            Presence::Flattened => bounds.push(parse_quote!(#ty: __anno::Record)),
            _ if field.attrs.has("with") => bounds.push(parse_quote!(#seen: __anno::StandIn<#ty>)),
            _ if uses.contains(&Use::Projection) => bounds.push(parse_quote!(#ty: __anno::Reflect)),
            _ => {}
        }
        bounds.extend(
            checks::needs(field)
                .map(|(_, needed)| -> WherePredicate { parse_quote!(#seen: __anno::#needed) }),
        );
    }
    generics.make_where_clause().predicates.extend(bounds);
    generics
}

/// The type parameters that stand in a field which backends see as it is.
pub(super) fn reflected_parameters<'a>(item: &Item<'a>) -> Vec<&'a Ident> {
    let plain =
        || item.fields().filter(|field| field.presence != Presence::Skipped && !field.attrs.has("with"));
    let parameters = item.generics.type_params().map(|parameter| &parameter.ident);
    parameters
        .filter(|parameter| {
            plain().any(|field| uses(field.ty.to_token_stream(), parameter).contains(&Use::Direct))
        })
        .collect()
}

#[derive(PartialEq, Eq)]
enum Use {
    Direct,
    /// `T::Item` or `<T as Trait>::Item`.
    Projection,
}

fn uses(ty: TokenStream, parameter: &Ident) -> Vec<Use> {
    let (mut found, mut tokens) = (Vec::new(), ty.into_iter().peekable());
    while let Some(token) = tokens.next() {
        match token {
            TokenTree::Group(group) => found.extend(uses(group.stream(), parameter)),
            TokenTree::Ident(ident) if ident == *parameter => found.push(match tokens.peek() {
                Some(TokenTree::Punct(next)) if next.as_char() == ':' => Use::Projection,
                Some(TokenTree::Ident(next)) if next == "as" => Use::Projection,
                _ => Use::Direct,
            }),
            _ => {}
        }
    }
    found
}
