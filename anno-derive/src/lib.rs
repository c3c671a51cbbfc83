//! `#[derive(Reflect)]` for the `anno-reflect` package, which documents and re-exports it.
//!
//! The stages are `attr` (parse against the `vocabulary`), `ast`, `validate` and `expand`. The
//! output is only tables and field access: every rule lives in the core crate.

mod ast;
mod attr;
mod case;
mod errors;
mod expand;
mod validate;
mod vocabulary;

use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

/// Implements `Reflect` for a struct or an enum.
#[proc_macro_derive(Reflect, attributes(anno))]
pub fn derive_reflect(input: TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    let mut errors = errors::Errors::default();
    let item = ast::Item::parse(&input, &mut errors);
    // A misspelt attribute would otherwise also show as the conflicts that its absence causes.
    if errors.is_empty() {
        validate::item(&item, &mut errors);
    }
    match errors.finish() {
        None => expand::item(&item),
        Some(error) => expand::fallback(&item, &error),
    }
    .into()
}
