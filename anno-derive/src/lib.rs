//! The macros of the `anno-reflect` package, which re-exports them. The page of [`Reflect`] lists
//! every attribute.

// The derive's stages are `attr`, `ast`, `validate` and `expand`. Its output is only tables and field
// access: every rule lives in the core crate.

mod api;
mod ast;
mod attr;
mod case;
mod errors;
mod expand;
mod held;
mod mirror;
mod validate;

use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

/// Implements `Reflect` for a struct or an enum.
///
#[doc = include_str!("../attributes.md")]
#[proc_macro_derive(Reflect, attributes(anno))]
pub fn derive_reflect(input: TokenStream) -> TokenStream {
    derive(&parse_macro_input!(input as DeriveInput)).into()
}

/// Makes the functions of an `impl` block callable by scripts.
///
#[doc = include_str!("../functions.md")]
#[proc_macro_attribute]
pub fn api(arguments: TokenStream, item: TokenStream) -> TokenStream {
    api::expand(arguments.into(), parse_macro_input!(item)).into()
}

fn derive(input: &DeriveInput) -> proc_macro2::TokenStream {
    let mut errors = errors::Errors::default();
    let this = syn::parse_quote!(Self);
    let item = ast::Item::parse(input, &this, &mut errors);
    // A misspelt attribute would otherwise also show as the conflicts that its absence causes.
    if errors.is_empty() {
        validate::item(&item, &mut errors);
    }
    match errors.finish() {
        None => expand::item(&item),
        Some(error) => expand::fallback(&item, &error),
    }
}
