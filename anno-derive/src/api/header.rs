//! The arguments of `#[anno::api(..)]`, which say whose functions a block has and where scripts find them.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::parse::{Parse, Parser};
use syn::spanned::Spanned;
use syn::{Ident, LitStr, Token, Type};

use crate::errors::Errors;

pub(super) struct Header {
    pub(super) library: TokenStream,
    /// The game, if that is not the block's own type.
    pub(super) game: Option<Type>,
    /// The name by which `include` lists the block, if that is not the block's own type.
    pub(super) part: Option<Ident>,
    pub(super) owner: Owner,
    pub(super) includes: Vec<Type>,
}

/// Where scripts find the block's functions.
pub(super) enum Owner {
    Table(String),
    /// On the block's own type, which is their `self`.
    This,
    /// On this type, which is their first parameter.
    Other(Box<Type>),
}

impl Header {
    pub(super) fn parse(arguments: TokenStream, errors: &mut Errors) -> Self {
        let (mut library, mut game, mut part) = (None::<syn::Path>, None::<Type>, None::<Ident>);
        let (mut table, mut on, mut includes) = (None::<LitStr>, None::<Type>, Vec::new());
        let parser = syn::meta::parser(|meta| {
            fn once<T: Parse>(
                slot: &mut Option<T>,
                meta: &syn::meta::ParseNestedMeta<'_>,
            ) -> syn::Result<()> {
                let repeated = meta.error("this is given twice; remove one");
                slot.replace(meta.value()?.parse()?).map_or(Ok(()), |_| Err(repeated))
            }
            match meta.path.get_ident().map(ToString::to_string).as_deref() {
                Some("crate") => once(&mut library, &meta),
                Some("game") => once(&mut game, &meta),
                Some("part") => once(&mut part, &meta),
                Some("table") => once(&mut table, &meta),
                Some("on") => once(&mut on, &meta),
                Some("include") => {
                    let list;
                    syn::parenthesized!(list in meta.input);
                    includes.extend(list.parse_terminated(Type::parse, Token![,])?);
                    Ok(())
                }
                _ => Err(meta.error(
                    "`api` takes `include(..)`, `part = Name`, `game = Type`, `table = \"name\"`, `on = Type` and `crate = path`",
                )),
            }
        });
        parser.parse2(arguments).unwrap_or_else(|error| errors.push(error));

        if let Some(path) = table.as_ref().filter(|path| !is_a_path(&path.value())) {
            errors.at(path.span(), "write names with dots between, such as \"map\" or \"map.chunks\"");
        }
        if let (Some(table), Some(_)) = (&table, &on) {
            errors.at(table.span(), "methods are not in a table; remove `table` or `on`");
        }
        let elsewhere = on.as_ref().map(Spanned::span).or(table.as_ref().map(LitStr::span));
        if let (Some(span), None, None) = (elsewhere, &game, &part) {
            errors.at(
                span,
                "add `part = Name`, and list that name in the `include(..)` of the game's main block",
            );
            part = Some(Ident::new("__Unnamed", Span::call_site()));
        }
        let owner = match (on, table, &game) {
            (Some(on), ..) => Owner::Other(on.into()),
            (_, Some(path), _) => Owner::Table(path.value()),
            (.., Some(_)) => Owner::This,
            _ => Owner::Table(String::new()),
        };
        Self { library: library.map_or(quote!(::anno), |path| quote!(#path)), game, part, owner, includes }
    }

    /// Whether this is the game's main block, which implements `Api`.
    pub(super) fn is_main(&self) -> bool {
        self.game.is_none() && self.part.is_none()
    }
}

fn is_a_path(path: &str) -> bool {
    let is_a_name = |name: &str| {
        name.starts_with(|first: char| !first.is_ascii_digit())
            && name.chars().all(|each| each == '_' || each.is_ascii_alphanumeric())
    };
    path.is_empty() || path.split('.').all(is_a_name)
}
