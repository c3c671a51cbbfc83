//! Parses one function's signature and attributes, and refuses what a script could not call.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::spanned::Spanned;
use syn::{Attribute, Expr, FnArg, Ident, ImplItemFn, LitStr, Pat, PatType, ReturnType, Token, Type};

use crate::attr::docs;
use crate::errors::Errors;

#[derive(Clone, Copy)]
pub(super) enum Receiver {
    None,
    Shared,
    Mutable,
}

pub(super) struct Signature {
    pub(super) ident: Ident,
    pub(super) name: String,
    pub(super) docs: Option<TokenStream>,
    /// Its `cfg` attributes.
    pub(super) conditions: Vec<Attribute>,
    pub(super) receiver: Receiver,
    pub(super) parameters: Vec<Parameter>,
    pub(super) host: Option<Host>,
    pub(super) result: TokenStream,
}

/// A `&mut T` parameter, which the host gives.
pub(super) struct Host {
    /// How many of the script's parameters stand before it.
    pub(super) position: usize,
    pub(super) ty: TokenStream,
}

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

impl Signature {
    /// Takes our attributes off the function. Gives `None` if it is skipped, or cannot be called at all.
    pub(super) fn take_from(function: &mut ImplItemFn, errors: &mut Errors) -> Option<Self> {
        let ident = function.sig.ident.clone();
        let (mut name, mut is_skipped) = (ident.unraw().to_string(), false);
        for attribute in take_ours(&mut function.attrs) {
            let parsed = attribute.parse_nested_meta(|meta| {
                if meta.path.is_ident("skip") {
                    is_skipped = true;
                } else if meta.path.is_ident("rename") {
                    name = renamed(&meta)?;
                } else {
                    return Err(meta.error("a function takes only `skip` and `rename = \"name\"`"));
                }
                Ok(())
            });
            parsed.unwrap_or_else(|error| errors.push(error));
        }
        if is_skipped {
            return None;
        }

        let mut own = Errors::default();
        refuse_qualifiers(&function.sig, &mut own);
        let (mut receiver, mut parameters) = (Receiver::None, Vec::<Parameter>::new());
        let mut host = None;
        for input in &mut function.sig.inputs {
            match input {
                FnArg::Typed(typed) if let Some(ty) = mutably_borrowed(&typed.ty) => {
                    if let Some(attribute) = take_ours(&mut typed.attrs).first() {
                        own.at(
                            attribute.path().span(),
                            "no script gives this parameter, so it takes no attributes",
                        );
                    }
                    typed.attrs.retain(|attribute| !attribute.path().is_ident("doc"));
                    if host.replace(Host { position: parameters.len(), ty }).is_some() {
                        own.at(
                            typed.ty.span(),
                            "the host lends only one `&mut` parameter; take this one by value",
                        );
                    }
                }
                FnArg::Receiver(this) => receiver = receiver_of(this, &mut own),
                FnArg::Typed(typed) => {
                    let Some(parameter) = Parameter::take_from(typed, &mut own) else { continue };
                    if parameters.iter().any(|other| other.name == parameter.name) {
                        own.at(
                            parameter.ident.span(),
                            format!("two parameters are named `{}`", parameter.name),
                        );
                    }
                    parameters.push(parameter);
                }
            }
        }
        let result = match &function.sig.output {
            ReturnType::Default => quote!(()),
            ReturnType::Type(_, ty) => ty.to_token_stream(),
        };
        if has_word(result.clone(), "impl") {
            own.at(result.span(), "a script needs to know the result's type; collect it, as into a `Vec`");
        }
        if let Some(error) = own.finish() {
            errors.push(error);
            return None;
        }
        let conditions =
            function.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg")).cloned().collect();
        let result = without_lifetimes(result);
        Some(Self {
            ident,
            name,
            docs: docs(&function.attrs),
            conditions,
            receiver,
            parameters,
            host,
            result,
        })
    }
}

fn refuse_qualifiers(signature: &syn::Signature, errors: &mut Errors) {
    const SKIP: &str = "mark the function `#[anno(skip)]`";
    if let Some(word) = signature.asyncness {
        errors.at(word.span, format!("a script cannot wait for an `async` function; {SKIP}"));
    }
    if let syn::Safety::Unsafe(word) = signature.safety {
        errors.at(word.span, format!("a script cannot uphold what an `unsafe` function needs; {SKIP}"));
    }
    for parameter in &signature.generics.params {
        if !matches!(parameter, syn::GenericParam::Lifetime(_)) {
            errors.at(
                parameter.span(),
                format!("a script cannot choose a generic parameter; name one type, or {SKIP}"),
            );
        }
    }
}

fn receiver_of(this: &syn::Receiver, errors: &mut Errors) -> Receiver {
    match &this.kind {
        syn::ReceiverKind::Reference(_, _, Some(_)) => Receiver::Mutable,
        syn::ReceiverKind::Reference(_, _, None) => Receiver::Shared,
        _ => {
            let message = "the value is only lent to scripts; write `&self` or `&mut self`, or mark the function `#[anno(skip)]`";
            errors.at(this.self_token.span, message);
            Receiver::None
        }
    }
}

impl Parameter {
    /// Takes our attributes and the doc comment off the parameter, since rustc allows neither there.
    fn take_from(typed: &mut PatType, errors: &mut Errors) -> Option<Self> {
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

/// The `T` of a `&mut T`.
fn mutably_borrowed(ty: &Type) -> Option<TokenStream> {
    let Type::Reference(reference) = ungrouped(ty) else { return None };
    reference.mutability.map(|_| without_lifetimes(reference.elem.to_token_stream()))
}

/// A type that a `macro_rules` has passed on is in an invisible group.
fn ungrouped(ty: &Type) -> &Type {
    if let Type::Group(group) = ty { ungrouped(&group.elem) } else { ty }
}

fn has_word(tokens: TokenStream, word: &str) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => has_word(group.stream(), word),
        other => other.to_string() == word,
    })
}

/// The same type with `'_` for each lifetime, to be named outside its function.
fn without_lifetimes(tokens: TokenStream) -> TokenStream {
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

fn take_ours(attributes: &mut Vec<Attribute>) -> Vec<Attribute> {
    attributes.extract_if(.., |attribute| attribute.path().is_ident("anno")).collect()
}

fn renamed(meta: &ParseNestedMeta<'_>) -> syn::Result<String> {
    Ok(meta.value()?.parse::<LitStr>()?.value())
}
