//! Parses `#[anno(..)]` and doc comments.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Attribute, Expr, ExprLit, Ident, Lit, LitStr, Meta, Token, token};

use crate::errors::Errors;
use crate::vocabulary::{HABITS, Place, Syntax, WORDS, Word};

/// One attribute as written.
pub(crate) struct Attr {
    pub(crate) name: &'static str,
    pub(crate) span: Span,
    /// The string after `=`.
    pub(crate) text: Option<LitStr>,
    /// The expression, type or path after `=`.
    pub(crate) code: Option<TokenStream>,
}

/// An `@expr`.
pub(crate) struct Annotation {
    pub(crate) span: Span,
    pub(crate) value: TokenStream,
}

/// Everything written on one type, variant or field.
#[derive(Default)]
pub(crate) struct Attrs {
    pub(crate) list: Vec<Attr>,
    pub(crate) annotations: Vec<Annotation>,
    /// A constant `&str`.
    pub(crate) docs: Option<TokenStream>,
    pub(crate) is_deprecated: bool,
}

impl Attrs {
    pub(crate) fn parse(attributes: &[Attribute], place: Place, errors: &mut Errors) -> Self {
        let is_deprecated = attributes.iter().any(|attribute| attribute.path().is_ident("deprecated"));
        let mut attrs = Self { docs: docs(attributes), is_deprecated, ..Self::default() };
        for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("anno")) {
            let parsed = attribute.parse_args_with(|input: ParseStream<'_>| {
                while !input.is_empty() {
                    attrs.parse_one(input, place, errors)?;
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

    fn parse_one(&mut self, input: ParseStream<'_>, place: Place, errors: &mut Errors) -> syn::Result<()> {
        if input.parse::<Option<Token![@]>>()?.is_some() {
            let span = input.span();
            self.annotations.push(Annotation { span, value: expression(input)? });
            return Ok(());
        }
        let ident = Ident::parse_any(input)
            .map_err(|_| input.error("expected an attribute, or `@` and an annotation"))?;
        let span = ident.span();
        let Some(word) = WORDS.iter().find(|word| ident == word.name) else {
            errors.at(span, unknown(&ident.to_string(), place));
            while !input.is_empty() && !input.peek(Token![,]) {
                input.parse::<TokenTree>()?;
            }
            return Ok(());
        };
        let attr = parse_value(input, word, span)
            .ok()
            .filter(|_| input.is_empty() || input.peek(Token![,]))
            .ok_or_else(|| syn::Error::new(span, format!("write this as `#[anno({})]`", word.usage)))?;
        if !word.home.0.contains(&place) {
            errors.at(span, format!("`{}` belongs on {}", word.name, word.home.1));
        } else if word.name != "alias" && self.has(word.name) {
            errors.at(span, format!("`{}` is given twice; remove one", word.name));
        } else {
            self.list.push(attr);
        }
        Ok(())
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Attr> {
        debug_assert!(WORDS.iter().any(|word| word.name == name), "`{name}` is not in the vocabulary");
        self.list.iter().find(|attr| attr.name == name)
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub(crate) fn text(&self, name: &str) -> Option<&LitStr> {
        self.get(name)?.text.as_ref()
    }

    pub(crate) fn code(&self, name: &str) -> Option<&TokenStream> {
        self.get(name)?.code.as_ref()
    }

    pub(crate) fn aliases(&self) -> impl Iterator<Item = &LitStr> {
        self.list.iter().filter(|attr| attr.name == "alias").filter_map(|attr| attr.text.as_ref())
    }
}

fn parse_value(input: ParseStream<'_>, word: &Word, span: Span) -> syn::Result<Attr> {
    let mut attr = Attr { name: word.name, span, text: None, code: None };
    match word.syntax {
        Syntax::Flag => return Ok(attr),
        Syntax::OptionalExpr if !input.peek(Token![=]) => return Ok(attr),
        Syntax::Omit => {
            let inside = input.peek(token::Paren).then(|| input.parse::<TokenTree>()).transpose()?;
            return match inside {
                Some(TokenTree::Group(group)) if group.stream().to_string() == "omit" => Ok(attr),
                _ => Err(input.error("expected `(omit)`")),
            };
        }
        _ => input.parse::<Token![=]>()?,
    };
    match word.syntax {
        Syntax::Text => attr.text = Some(input.parse()?),
        Syntax::Type => attr.code = Some(input.parse::<syn::Type>()?.into_token_stream()),
        Syntax::Path => attr.code = Some(syn::Path::parse_mod_style(input)?.into_token_stream()),
        // serde takes code in quotes, which here would give a puzzling type error.
        Syntax::Expr if input.peek(LitStr) => return Err(input.error("expected code")),
        _ => attr.code = Some(expression(input)?),
    }
    Ok(attr)
}

fn expression(input: ParseStream<'_>) -> syn::Result<TokenStream> {
    Ok(match input.parse()? {
        Expr::Group(whole) => parenthesized(whole.expr.into_token_stream()),
        expr => parenthesized(expr.into_token_stream()),
    })
}

/// rustc forgets the invisible brackets of a `$fragment` that passes through a derive, so that
/// `$sum * 2` would double only the last term.
fn parenthesized(tokens: TokenStream) -> TokenStream {
    let mend = |token| {
        let TokenTree::Group(group) = token else { return token };
        let binds_loosely = group.delimiter() == Delimiter::None
            && matches!(
                syn::parse2(group.stream()),
                Ok(Expr::Binary(_) | Expr::Cast(_) | Expr::Range(_) | Expr::Unary(_))
            );
        let delimiter = if binds_loosely { Delimiter::Parenthesis } else { group.delimiter() };
        let mut mended = Group::new(delimiter, parenthesized(group.stream()));
        mended.set_span(if binds_loosely {
            Span::call_site().located_at(group.span())
        } else {
            group.span()
        });
        mended.into()
    };
    tokens.into_iter().map(mend).collect()
}

fn unknown(name: &str, place: Place) -> String {
    let distance = |word: &&Word| strsim::osa_distance(&name.to_lowercase(), word.name);
    let closest = WORDS.iter().min_by_key(distance).filter(|word| distance(word) <= (name.len() / 3).max(1));
    let advice = if let Some((_, advice)) = HABITS.iter().find(|(habit, _)| *habit == name) {
        (*advice).into()
    } else if let Some(word) = closest {
        format!("did you mean `{}`?", word.name)
    } else if name.starts_with(char::is_uppercase) {
        format!("for an annotation of your own, write `@{name}`")
    } else {
        let here: Vec<_> = WORDS
            .iter()
            .filter(|word| word.home.0.contains(&place))
            .map(|word| format!("`{}`", word.name))
            .collect();
        format!("here you can write {}", here.join(", "))
    };
    format!("unknown attribute `{name}`; {advice}")
}

fn docs(attributes: &[Attribute]) -> Option<TokenStream> {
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
