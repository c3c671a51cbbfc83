//! Parses one function's signature and attributes, and refuses what a script could not call.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, FnArg, Ident, ImplItemFn, LitStr, PatType, ReturnType, Type};

use super::header::{Header, Owner};
use super::parameter::Parameter;
use super::syntax::{has_word, is_same_type, take_ours, ungrouped, without_lifetimes};
use crate::attr::docs;
use crate::errors::Errors;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Function,
    Getter,
    Setter,
}

/// How a function takes a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Taken {
    Owned,
    Shared,
    Mutable,
}

/// What one of a function's Rust parameters gets.
#[derive(Clone, Copy)]
pub(super) enum Input {
    Game,
    /// What a method is called on.
    Receiver,
    /// A `&mut T` that the host gives.
    Host,
    /// The script's argument with this index.
    Argument(usize),
}

pub(super) struct Signature {
    pub(super) ident: Ident,
    pub(super) name: String,
    pub(super) docs: Option<TokenStream>,
    /// Its `cfg` attributes.
    pub(super) conditions: Vec<Attribute>,
    pub(super) role: Role,
    pub(super) is_client: bool,
    pub(super) has_several_results: bool,
    pub(super) inputs: Vec<Input>,
    pub(super) game: Option<(Taken, Span)>,
    pub(super) receiver: Option<(Taken, Span)>,
    pub(super) host: Option<TokenStream>,
    pub(super) parameters: Vec<Parameter>,
    pub(super) result: TokenStream,
}

const SKIP: &str = "mark the function `#[anno(skip)]`";

impl Signature {
    /// Takes our attributes off the function. Gives `None` if it is skipped, or cannot be called at all.
    pub(super) fn take_from(function: &mut ImplItemFn, header: &Header, errors: &mut Errors) -> Option<Self> {
        let attributes = take_ours(&mut function.attrs);
        let is_condition = |attribute: &&Attribute| attribute.path().is_ident("cfg");
        let result = match &function.sig.output {
            ReturnType::Default => quote!(()),
            ReturnType::Type(_, ty) => without_lifetimes(ty.to_token_stream()),
        };
        let mut signature = Self {
            ident: function.sig.ident.clone(),
            name: function.sig.ident.unraw().to_string(),
            docs: docs(&function.attrs),
            conditions: function.attrs.iter().filter(is_condition).cloned().collect(),
            role: Role::Function,
            is_client: false,
            has_several_results: false,
            inputs: Vec::new(),
            game: None,
            receiver: None,
            host: None,
            parameters: Vec::new(),
            result,
        };
        if !signature.read_attributes(&attributes, errors) {
            return None;
        }
        let mut own = Errors::default();
        refuse_qualifiers(&function.sig, &mut own);
        for input in &mut function.sig.inputs {
            match input {
                FnArg::Receiver(this) => signature.add_self(this, header, &mut own),
                FnArg::Typed(typed) => signature.add_typed(typed, header, &mut own),
            }
        }
        if has_word(signature.result.clone(), "impl") {
            own.at(
                signature.result.span(),
                "a script needs to know the result's type; collect it, as into a `Vec`",
            );
        }
        if own.is_empty() {
            signature.check_role(&function.sig, &mut own);
            signature.check_access(header, &mut own);
        }
        own.finish().map(|error| errors.push(error)).is_none().then_some(signature)
    }

    /// Gives `false` if the function is skipped.
    fn read_attributes(&mut self, attributes: &[Attribute], errors: &mut Errors) -> bool {
        let (mut is_skipped, mut rename) = (false, None);
        for attribute in attributes {
            let parsed = attribute.parse_nested_meta(|meta| {
                match meta.path.get_ident().map(ToString::to_string).as_deref() {
                    Some("skip") => is_skipped = true,
                    Some("rename") => rename = Some(meta.value()?.parse::<LitStr>()?.value()),
                    Some("client") => self.is_client = true,
                    Some("get" | "set" | "several")
                        if self.role != Role::Function || self.has_several_results =>
                    {
                        return Err(meta.error("a function takes only one of `get`, `set` and `several`"));
                    }
                    Some("get") => self.role = Role::Getter,
                    Some("set") => self.role = Role::Setter,
                    Some("several") => self.has_several_results = true,
                    _ => {
                        let known = "`get`, `set`, `several`, `client`, `skip` and `rename = \"name\"`";
                        return Err(meta.error(format!("a function takes only {known}")));
                    }
                }
                Ok(())
            });
            parsed.unwrap_or_else(|error| errors.push(error));
        }
        let property = self.name.strip_prefix("set_").filter(|_| self.role == Role::Setter);
        self.name = rename.unwrap_or_else(|| property.unwrap_or(&self.name).into());
        !is_skipped
    }

    fn add_self(&mut self, this: &syn::Receiver, header: &Header, errors: &mut Errors) {
        let span = this.self_token.span;
        let taken = match &this.kind {
            syn::ReceiverKind::Reference(_, _, Some(_)) => Some(Taken::Mutable),
            syn::ReceiverKind::Reference(_, _, None) => Some(Taken::Shared),
            syn::ReceiverKind::Value => Some(Taken::Owned),
            _ => None,
        };
        match (taken, &header.game, &header.owner) {
            (Some(taken), _, Owner::This) => {
                self.receiver = Some((taken, span));
                self.inputs.push(Input::Receiver);
            }
            (Some(_), Some(_), _) => {
                errors.at(
                    span,
                    format!("no script has a value of this block's type; remove `self`, or {SKIP}"),
                );
            }
            (Some(taken @ (Taken::Shared | Taken::Mutable)), None, _) => {
                self.game = Some((taken, span));
                self.inputs.push(Input::Game);
            }
            _ => errors.at(
                span,
                format!("the value is only lent to scripts; write `&self` or `&mut self`, or {SKIP}"),
            ),
        }
    }

    fn add_typed(&mut self, typed: &mut PatType, header: &Header, errors: &mut Errors) {
        let span = typed.ty.span();
        let (taken, ty) = match ungrouped(&typed.ty) {
            Type::Reference(it) => {
                (if it.mutability.is_some() { Taken::Mutable } else { Taken::Shared }, &*it.elem)
            }
            other => (Taken::Owned, other),
        };
        let input = if header.game.as_ref().is_some_and(|game| is_same_type(game, ty)) {
            if taken == Taken::Owned {
                errors.at(span, "the game is only lent to scripts; take it by `&` or `&mut`");
            } else if self.game.replace((taken, span)).is_some() {
                errors.at(span, "the game is lent only once; remove this parameter");
            }
            Input::Game
        } else if matches!(&header.owner, Owner::Other(on) if self.receiver.is_none() && self.parameters.is_empty() && is_same_type(on, ty))
        {
            self.receiver = Some((taken, span));
            Input::Receiver
        } else if taken == Taken::Mutable {
            if self.host.replace(without_lifetimes(ty.to_token_stream())).is_some() {
                errors.at(span, "the host lends only one `&mut` parameter; take this one by value");
            }
            Input::Host
        } else {
            return self.add_parameter(typed, errors);
        };
        if let Some(attribute) = take_ours(&mut typed.attrs).first() {
            errors.at(
                attribute.path().span(),
                "this parameter is no argument of a script's, so it takes no attributes",
            );
        }
        typed.attrs.retain(|attribute| !attribute.path().is_ident("doc"));
        self.inputs.push(input);
    }

    fn add_parameter(&mut self, typed: &mut PatType, errors: &mut Errors) {
        let Some(parameter) = Parameter::take_from(typed, errors) else { return };
        if self.parameters.iter().any(|other| other.name == parameter.name) {
            errors.at(parameter.ident.span(), format!("two parameters are named `{}`", parameter.name));
        }
        self.inputs.push(Input::Argument(self.parameters.len()));
        self.parameters.push(parameter);
    }

    fn check_role(&self, signature: &syn::Signature, errors: &mut Errors) {
        let changed =
            [self.game, self.receiver].into_iter().flatten().find(|(taken, _)| *taken == Taken::Mutable);
        match (self.role, &self.parameters[..]) {
            (Role::Getter, [first, ..]) => {
                errors.at(
                    first.ident.span(),
                    "reading a property gives no argument; remove `get` to make this a method",
                );
            }
            (Role::Getter, _) if matches!(signature.output, ReturnType::Default) => {
                errors.at(self.ident.span(), "a property needs a value; give this function a return type");
            }
            (Role::Getter, _) if let Some((_, span)) = changed => {
                errors.at(span, "reading a property must change nothing; take this by `&`, or remove `get`");
            }
            (Role::Setter, [] | [_, _, ..]) => {
                errors.at(self.ident.span(), "a setter takes one parameter from scripts: the new value");
            }
            _ if let (true, Some((_, span))) = (self.is_client, changed) => {
                errors.at(span, "a `client` function must not change what peers share; take this by `&`");
            }
            _ => {}
        }
    }

    fn check_access(&self, header: &Header, errors: &mut Errors) {
        match (&header.owner, self.receiver, &self.host) {
            (Owner::This, None, _) => {
                errors.at(
                    self.ident.span(),
                    format!("a method needs `&self`; move this to a block of the game's, or {SKIP}"),
                );
            }
            (Owner::Other(on), None, _) => {
                let on = on.to_token_stream().to_string().replace(' ', "");
                errors.at(
                    self.ident.span(),
                    format!("a method takes the `{on}` that it is called on first; add that, or {SKIP}"),
                );
            }
            (_, Some((Taken::Mutable, span)), Some(_)) => {
                let advice = "take it by `&`, or make this a method of the entity";
                errors.at(
                    span,
                    format!(
                        "the world cannot be lent twice, as this value and to the host's parameter; {advice}"
                    ),
                );
            }
            _ => {}
        }
    }
}

fn refuse_qualifiers(signature: &syn::Signature, errors: &mut Errors) {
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
