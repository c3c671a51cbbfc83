//! The `where` clause of a generic type.
//!
//! `Reflect` is asked of type parameters and not of field types, since that overflows on recursive types.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Generics, Ident, WherePredicate, parse_quote};

use super::flags::needs;
use crate::ast::{Item, Presence};
use crate::attr::Attr;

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
    bounds.extend(item.attrs.default.is_some().then(|| parse_quote!(Self: __anno::Default)));
    bounds.extend(
        item.attrs
            .object
            .is_some()
            .then(|| parse_quote!(Self: __anno::Clone + ::core::marker::Send + ::core::marker::Sync)),
    );
    bounds.extend(item.attrs.text.is_some().then(|| parse_quote!(Self: __anno::TextForm)));
    bounds.extend(
        item.attrs.stand_in.as_ref().map(|Attr { value, .. }| parse_quote!(#value: __anno::StandIn<Self>)),
    );

    for field in item.fields() {
        let (ty, seen) = (field.ty, field.seen_type());
        let uses: Vec<Use> = all.iter().flat_map(|parameter| uses(ty.to_token_stream(), parameter)).collect();
        if uses.is_empty() {
            continue;
        }
        let may_be_absent = matches!(field.presence, Presence::Optional | Presence::Skipped);
        let from_struct = item.attrs.default.is_some() && field.attrs.default.is_none();
        if may_be_absent && !from_struct && field.attrs.default_code().is_none() {
            bounds.push(parse_quote!(#ty: __anno::Default));
        }
        match field.presence {
            Presence::Skipped => {}
            Presence::Flattened => bounds.push(parse_quote!(#ty: __anno::Record)),
            _ if field.attrs.with.is_some() => bounds.push(parse_quote!(#seen: __anno::StandIn<#ty>)),
            _ if uses.contains(&Use::Projection) => bounds.push(parse_quote!(#ty: __anno::Reflect)),
            _ => {}
        }
        bounds.extend(
            needs(&field.attrs).map(|(_, needed)| -> WherePredicate { parse_quote!(#seen: __anno::#needed) }),
        );
    }
    generics.make_where_clause().predicates.extend(bounds);
    generics
}

/// The type parameters that stand in a field which backends see as it is.
pub(super) fn reflected_parameters<'a>(item: &Item<'a>) -> Vec<&'a Ident> {
    let plain =
        || item.fields().filter(|field| field.presence != Presence::Skipped && field.attrs.with.is_none());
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
            // A marker holds no value, so it asks nothing of its parameter.
            TokenTree::Ident(ident) if ident == "PhantomData" => skip_arguments(&mut tokens),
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

/// Moves past the `<..>` that comes next.
fn skip_arguments(tokens: &mut impl Iterator<Item = TokenTree>) {
    let (mut depth, mut previous) = (0, ' ');
    for token in tokens {
        let current = if let TokenTree::Punct(punct) = token { punct.as_char() } else { ' ' };
        match (previous, current) {
            (_, '<') => depth += 1,
            ('-', '>') => {}
            (_, '>') => depth -= 1,
            _ => {}
        }
        if depth <= 0 && current != ':' {
            return;
        }
        previous = current;
    }
}
