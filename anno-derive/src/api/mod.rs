//! `#[anno::api]`: a description of each function in an `impl` block, and the code that calls it.
//!
//! A parameter's attributes are those of a field. They go on the one field of a `transparent` struct
//! that is derived like any other, so no rule is written twice.

mod block;
mod expand;
mod header;
mod parameter;
mod signature;
mod syntax;

use proc_macro2::TokenStream;
use quote::quote;
use syn::spanned::Spanned;
use syn::{ImplItem, Item};

use crate::errors::Errors;
use header::Header;
use signature::{Role, Signature};

pub(crate) fn expand(arguments: TokenStream, item: Item) -> TokenStream {
    let Item::Impl(mut block) = item else {
        let error = syn::Error::new(proc_macro2::Span::call_site(), "`api` belongs on an `impl` block");
        let error = error.to_compile_error();
        return quote!(#error #item);
    };
    let mut errors = Errors::default();
    let header = Header::parse(arguments, &mut errors);
    if let Some((path, _)) = &block.trait_ {
        errors.at(path.span(), "`api` belongs on the type's own `impl` block, and not on that of a trait");
    }
    if let Some(lifetime) = block.generics.lifetimes().next() {
        errors.at(lifetime.span(), "a type with functions for scripts must own its data");
    }
    let is_usable = block.trait_.is_none() && block.generics.lifetimes().next().is_none();

    let mut functions: Vec<Signature> = Vec::new();
    for item in &mut block.items {
        let ImplItem::Fn(function) = item else { continue };
        let Some(function) = Signature::take_from(function, &header, &mut errors) else { continue };
        let clashes = |other: &Signature| {
            other.name == function.name
                && (other.role == Role::Setter) == (function.role == Role::Setter)
                && other.conditions.is_empty()
                && function.conditions.is_empty()
        };
        if functions.iter().any(clashes) {
            errors.at(
                function.ident.span(),
                format!("two functions are named `{}`; rename one", function.name),
            );
        } else {
            functions.push(function);
        }
    }
    // A getter that has been refused would otherwise also show as missing.
    if errors.is_empty() {
        refuse_lone_setters(&functions, &mut errors);
    }
    let described = is_usable.then(|| block::impls(&block, &header, &functions));
    let errors = errors.finish().map(|error| error.to_compile_error());
    quote!(#errors #block #described)
}

fn refuse_lone_setters(functions: &[Signature], errors: &mut Errors) {
    for Signature { ident, name, .. } in functions.iter().filter(|function| function.role == Role::Setter) {
        if !functions.iter().any(|other| other.role == Role::Getter && other.name == *name) {
            errors.at(
                ident.span(),
                format!(
                    "this block has no property `{name}`; add a function of that name with `#[anno(get)]`"
                ),
            );
        }
    }
}
