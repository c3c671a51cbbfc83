//! Small questions about the tokens of a signature.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Attribute, Ident, Type};

/// Whether two types are spelt alike, apart from the modules that they are in.
pub(super) fn is_same_type(a: &Type, b: &Type) -> bool {
    let spelling = |ty: &Type| match ungrouped(ty) {
        Type::Path(path) => path.path.segments.last().to_token_stream().to_string(),
        other => other.to_token_stream().to_string(),
    };
    spelling(a) == spelling(b)
}

/// A type that a `macro_rules` has passed on is in an invisible group.
pub(super) fn ungrouped(ty: &Type) -> &Type {
    if let Type::Group(group) = ty { ungrouped(&group.elem) } else { ty }
}

pub(super) fn has_word(tokens: TokenStream, word: &str) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => has_word(group.stream(), word),
        other => other.to_string() == word,
    })
}

/// The same type with `'_` for each lifetime, to be named outside its function.
pub(super) fn without_lifetimes(tokens: TokenStream) -> TokenStream {
    let mut follows_quote = false;
    let replace = |token| {
        let is_lifetime = std::mem::replace(
            &mut follows_quote,
            matches!(&token, TokenTree::Punct(mark) if mark.as_char() == '\''),
        );
        match token {
            TokenTree::Ident(name) if is_lifetime && name != "static" => Ident::new("_", name.span()).into(),
            TokenTree::Group(group) => {
                let mut changed =
                    proc_macro2::Group::new(group.delimiter(), without_lifetimes(group.stream()));
                changed.set_span(group.span());
                changed.into()
            }
            other => other,
        }
    };
    tokens.into_iter().map(replace).collect()
}

pub(super) fn take_ours(attributes: &mut Vec<Attribute>) -> Vec<Attribute> {
    attributes.extract_if(.., |attribute| attribute.path().is_ident("anno")).collect()
}
