//! Parses one parameter that a script gives, with its attributes.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, Ident, LitStr, Pat, PatType, Token, Type};

use super::syntax::{has_word, take_ours, ungrouped};
use crate::attr::docs;
use crate::errors::Errors;

pub(super) struct Parameter {
    pub(super) ident: Ident,
    pub(super) name: String,
    pub(super) docs: Option<TokenStream>,
    /// The type that is read. The function gets a reference to it if it `is_borrowed`.
    pub(super) owned: TokenStream,
    pub(super) is_borrowed: bool,
    pub(super) default: Option<TokenStream>,
    pub(super) has_stand_in: bool,
    /// The attributes that the derive takes care of.
    pub(super) field_attributes: Vec<TokenStream>,
}

impl Parameter {
    /// Takes our attributes and the doc comment off the parameter, since rustc allows neither there.
    pub(super) fn take_from(typed: &mut PatType, errors: &mut Errors) -> Option<Self> {
        let (docs, attributes) = (docs(&typed.attrs), take_ours(&mut typed.attrs));
        typed.attrs.retain(|attribute| !attribute.path().is_ident("doc"));
        if let Some(condition) = typed.attrs.iter().find(|attribute| attribute.path().is_ident("cfg")) {
            errors.at(condition.path().span(), "a parameter cannot have `cfg`; put it on the function");
        }
        let Pat::Ident(syn::PatIdent { ident, subpat: None, .. }) = &*typed.pat else {
            errors.at(
                typed.pat.span(),
                "scripts and messages need a name for this parameter; write `name: Type`",
            );
            return None;
        };
        let (owned, is_borrowed) = owned_type(&typed.ty).map_err(|error| errors.push(error)).ok()?;
        let name = ident.unraw().to_string();
        let name = name.strip_prefix('_').filter(|rest| !rest.is_empty()).unwrap_or(&name).to_owned();
        let mut parameter = Self {
            ident: ident.clone(),
            name,
            docs,
            owned,
            is_borrowed,
            default: None,
            has_stand_in: false,
            field_attributes: Vec::new(),
        };
        for attribute in attributes {
            let parser = |input: syn::parse::ParseStream<'_>| parameter.parse_attributes(input);
            attribute.parse_args_with(parser).unwrap_or_else(|error| errors.push(error));
        }
        Some(parameter)
    }

    fn parse_attributes(&mut self, input: syn::parse::ParseStream<'_>) -> syn::Result<()> {
        while !input.is_empty() {
            if input.peek(Token![@]) {
                let (at, annotation): (Token![@], Expr) = (input.parse()?, input.parse()?);
                self.field_attributes.push(quote!(#at #annotation));
            } else {
                let word = Ident::parse_any(input)?;
                self.parse_attribute(&word, input)?;
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(())
    }

    fn parse_attribute(&mut self, word: &Ident, input: syn::parse::ParseStream<'_>) -> syn::Result<()> {
        let equals: Option<Token![=]> = input.parse()?;
        let refuse = |message: &str| Err(syn::Error::new(word.span(), message));
        match (&*word.to_string(), equals) {
            ("default", _) if self.default.is_some() => return refuse("`default` is given twice"),
            ("default", None) => {
                self.default = Some(quote_spanned!(word.span()=> ::core::default::Default::default()))
            }
            ("default", Some(_)) => {
                let value: Expr = input.parse()?;
                let converted = quote_spanned!(value.span()=> ::core::convert::Into::into(#value));
                self.default = Some(if self.is_borrowed { converted } else { value.into_token_stream() });
            }
            ("rename", Some(_)) => self.name = input.parse::<LitStr>()?.value(),
            ("rename", None) => return refuse("write `rename = \"name\"`"),
            ("required", _) => {
                return refuse("a parameter is required unless it is an `Option` or has a `default`");
            }
            ("skip" | "flatten" | "alias" | "name" | "checksum" | "rest" | "writable", _) => {
                return refuse(&format!("`{word}` has no meaning on a parameter"));
            }
            ("with", Some(equals)) => {
                let stand_in: Type = input.parse()?;
                self.has_stand_in = true;
                self.field_attributes.push(quote!(#word #equals #stand_in));
            }
            (_, Some(equals)) => {
                let value: Expr = input.parse()?;
                self.field_attributes.push(quote!(#word #equals #value));
            }
            (_, None) => {
                let list = input.peek(syn::token::Paren).then(|| input.parse::<TokenTree>()).transpose()?;
                self.field_attributes.push(quote!(#word #list));
            }
        }
        Ok(())
    }
}

/// The type that is read for a parameter, and whether the parameter borrows it.
fn owned_type(ty: &Type) -> syn::Result<(TokenStream, bool)> {
    let refuse = |message| Err(syn::Error::new(ty.span(), message));
    let (owned, is_borrowed) = match ungrouped(ty) {
        Type::Reference(reference) => match ungrouped(&reference.elem) {
            Type::Path(text) if text.path.is_ident("str") => {
                (quote_spanned!(ty.span()=> __anno::api::Text), true)
            }
            Type::Slice(syn::TypeSlice { elem, .. }) => {
                (quote_spanned!(ty.span()=> __anno::api::List<#elem>), true)
            }
            other => (other.to_token_stream(), true),
        },
        other => (other.to_token_stream(), false),
    };
    if has_word(owned.clone(), "impl") {
        return refuse("a script cannot choose a generic parameter; name one type");
    }
    if has_word(owned.clone(), "&") {
        return refuse(
            "only a whole parameter can be borrowed; write the owned type inside, such as `Option<String>`",
        );
    }
    Ok((owned, is_borrowed))
}
