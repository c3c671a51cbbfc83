//! `#[anno::api]`: a description of each function in an `impl` block, and the code that calls it.
//!
//! A parameter's attributes are those of a field. They go on the one field of a `transparent` struct
//! that is derived like any other, so no rule is written twice.

mod expand;
mod signature;

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::{ImplItem, Item};

use crate::errors::Errors;
use signature::Signature;

pub(crate) fn expand(arguments: TokenStream, item: Item) -> TokenStream {
    let Item::Impl(mut block) = item else {
        let error = syn::Error::new(proc_macro2::Span::call_site(), "`api` belongs on an `impl` block");
        let error = error.to_compile_error();
        return quote!(#error #item);
    };
    let (mut errors, mut library) = (Errors::default(), quote!(::anno));
    let parser = syn::meta::parser(|meta| {
        if !meta.path.is_ident("crate") {
            return Err(meta.error("`api` takes only `crate = path`"));
        }
        let path: syn::Path = meta.value()?.parse()?;
        library = quote!(#path);
        Ok(())
    });
    parser.parse2(arguments).unwrap_or_else(|error| errors.push(error));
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
        let Some(function) = Signature::take_from(function, &mut errors) else { continue };
        let is_unconditional = |function: &Signature| function.conditions.is_empty();
        if functions.iter().any(|other| other.name == function.name && is_unconditional(other))
            && is_unconditional(&function)
        {
            errors.at(
                function.ident.span(),
                format!("two functions are named `{}`; rename one", function.name),
            );
        }
        functions.push(function);
    }
    let described = is_usable.then(|| expand::api(&block, &functions, &library));
    let errors = errors.finish().map(|error| error.to_compile_error());
    quote!(#errors #block #described)
}
