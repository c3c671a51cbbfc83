//! Parses `#[anno(..)]` into [`Attrs`]. The table in `vocabulary` declares each attribute.

mod docs;
mod value;
mod vocabulary;

use proc_macro2::{Span, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Attribute, Ident, LitStr, Token, token};

pub(crate) use docs::docs;
use value::{Code, MaybeCode, Value, expression, list};
use vocabulary::SERDE_HABITS;
pub(crate) use vocabulary::{Attrs, CONFLICTS, EXCLUSIVE, Site, Word};

use crate::errors::Errors;

/// One attribute: where its name is written, and what follows it.
pub(crate) struct Attr<T> {
    pub(crate) span: Span,
    pub(crate) value: T,
}

/// An `@expr`.
#[derive(Clone)]
pub(crate) struct Annotation {
    pub(crate) span: Span,
    pub(crate) value: TokenStream,
}

/// What a child changes about one field of its parent, as in `default(entity.health = 5)`.
pub(crate) struct Override {
    /// The Rust fields that lead from the parent to that field.
    pub(crate) path: Vec<Ident>,
    pub(crate) word: Word,
    pub(crate) change: Change,
}

pub(crate) enum Change {
    Required,
    /// With no expression, the type's `Default`.
    Default(Option<TokenStream>),
    Range(TokenStream),
    Len(TokenStream),
}

impl Attrs {
    pub(crate) fn parse(attributes: &[Attribute], site: Site, errors: &mut Errors) -> Self {
        let is_deprecated = attributes.iter().any(|attribute| attribute.path().is_ident("deprecated"));
        let mut attrs = Self { docs: docs::docs(attributes), is_deprecated, ..Self::default() };
        for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("anno")) {
            let parsed = attribute.parse_args_with(|input: ParseStream<'_>| {
                while !input.is_empty() {
                    attrs.parse_one(input, site, errors)?;
                    if !input.is_empty() {
                        input.parse::<Token![,]>()?;
                    }
                }
                Ok(())
            });
            parsed.unwrap_or_else(|error| errors.push(error));
        }
        attrs
    }

    fn parse_one(&mut self, input: ParseStream<'_>, site: Site, errors: &mut Errors) -> syn::Result<()> {
        if input.parse::<Option<Token![@]>>()?.is_some() {
            let span = input.span();
            self.annotations.push(Annotation { span, value: expression(input)? });
            return Ok(());
        }
        let ident = Ident::parse_any(input)
            .map_err(|_| input.error("expected an attribute, or `@` and an annotation"))?;
        let span = ident.span();
        let Some(&word) = Word::ALL.iter().find(|word| ident == word.name()) else {
            errors.at(span, unknown(&ident.to_string(), site));
            while !input.is_empty() && !input.peek(Token![,]) {
                input.parse::<TokenTree>()?;
            }
            return Ok(());
        };
        let misspelt = || syn::Error::new(span, format!("write this as `#[anno({})]`", word.usage()));
        if input.peek(token::Paren) && word == Word::With && self.flatten.is_some() {
            return Err(syn::Error::new(span, ANOTHER_TYPE));
        }
        if input.peek(token::Paren)
            && let Some(parse) = Override::parser(word)
        {
            self.overrides.extend(list(input, parse).map_err(|_| match self.flatten {
                Some(_) => syn::Error::new(span, OVERRIDE_USAGE),
                None => misspelt(),
            })?);
            return Ok(());
        }
        let is_new = (self.parse_value(word, span, input).ok())
            .filter(|_| input.is_empty() || input.peek(Token![,]))
            .ok_or_else(misspelt)?;
        if !word.allowed_sites().0.contains(&site) {
            errors.at(span, format!("`{word}` belongs on {}", word.allowed_sites().1));
        } else if !is_new {
            errors.at(span, format!("`{word}` is given twice; remove one"));
        }
        self.written.push((word, span));
        Ok(())
    }

    /// Where `word` is written, for the rules that are tables of words.
    pub(crate) fn span_of(&self, word: Word) -> Option<Span> {
        self.written.iter().find(|(written, _)| *written == word).map(|&(_, span)| span)
    }

    pub(crate) fn aliases(&self) -> &[LitStr] {
        self.alias.as_ref().map_or(&[], |alias| &alias.value.0)
    }

    /// The expression in `default = ..`.
    pub(crate) fn default_code(&self) -> Option<&TokenStream> {
        self.default.as_ref()?.value.0.as_ref()
    }
}

/// Parses an attribute's value into its field of [`Attrs`]. Gives `false` if the attribute was given before and may
/// not be repeated.
fn store<T: Value>(field: &mut Option<Attr<T>>, span: Span, input: ParseStream<'_>) -> syn::Result<bool> {
    let value = T::parse(input)?;
    let Some(earlier) = field else {
        *field = Some(Attr { span, value });
        return Ok(true);
    };
    Ok(earlier.value.repeat(value))
}

const ANOTHER_TYPE: &str = "a child cannot change the type of its parent's field; make that type a parameter of \
    the parent, or narrow it with `range(field = ..)` or a `validate` function on the child";

const OVERRIDE_USAGE: &str = "to change a field of the parent, write `default(field = 1)`, `required(field)`, \
    `range(field = 1..=5)` or `len(field = 1..=5)`";

impl Override {
    /// Parses one item of `word(..)`, if a child can change that attribute.
    fn parser(word: Word) -> Option<fn(ParseStream<'_>) -> syn::Result<Self>> {
        fn item<T: Value>(
            input: ParseStream<'_>,
            word: Word,
            change: fn(T) -> Change,
        ) -> syn::Result<Override> {
            let path = Punctuated::<Ident, Token![.]>::parse_separated_nonempty(input)?.into_iter().collect();
            Ok(Override { path, word, change: change(T::parse(input)?) })
        }
        Some(match word {
            Word::Required => |input| item(input, Word::Required, |value::Flag| Change::Required),
            Word::Default => |input| item(input, Word::Default, |MaybeCode(code)| Change::Default(code)),
            Word::Range => |input| item(input, Word::Range, |Code(code)| Change::Range(code)),
            Word::Len => |input| item(input, Word::Len, |Code(code)| Change::Len(code)),
            _ => return None,
        })
    }

    /// The name of the field that is changed.
    pub(crate) fn span(&self) -> Span {
        self.path[self.path.len() - 1].span()
    }
}

fn unknown(name: &str, site: Site) -> String {
    let distance = |word: &&Word| strsim::osa_distance(&name.to_lowercase(), word.name());
    let closest =
        Word::ALL.iter().min_by_key(distance).filter(|word| distance(word) <= (name.len() / 3).max(1));
    let advice = if let Some((_, advice)) = SERDE_HABITS.iter().find(|(habit, _)| *habit == name) {
        (*advice).into()
    } else if let Some(word) = closest {
        format!("did you mean `{word}`?")
    } else if name.starts_with(char::is_uppercase) {
        format!("for an annotation of your own, write `@{name}`")
    } else {
        let here = Word::ALL.iter().filter(|word| word.allowed_sites().0.contains(&site));
        format!("here you can write {}", here.map(|word| format!("`{word}`")).collect::<Vec<_>>().join(", "))
    };
    format!("unknown attribute `{name}`; {advice}")
}
