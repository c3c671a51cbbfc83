//! Doc comments, which shapes keep for the tools.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, Expr, ExprLit, Lit, Meta};

/// The comments as one constant `&str`, if there are any.
pub(crate) fn docs(attributes: &[Attribute]) -> Option<TokenStream> {
    // Holds the place of a macro such as `include_str!`, which is expanded only after the derive.
    const HOLE: char = '\0';
    let mut macros = Vec::new();
    let comments = attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => Some(match &pair.value {
            Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => text.value().replace(HOLE, ""),
            call => {
                macros.push(call);
                HOLE.into()
            }
        }),
        _ => None,
    });
    let comments: Vec<String> = comments.collect();
    let lines = comments.iter().flat_map(|comment| comment.split('\n'));
    let text =
        lines.map(|line| line.strip_prefix(' ').unwrap_or(line).trim_end()).collect::<Vec<_>>().join("\n");
    let mut pieces = text.trim().split(HOLE);
    match pieces.next()? {
        first if !macros.is_empty() => Some(quote!(::core::concat!(#first #(, #macros, #pieces)*))),
        "" => None,
        whole => Some(quote!(#whole)),
    }
}
