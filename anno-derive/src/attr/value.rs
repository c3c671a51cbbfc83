//! What can follow an attribute's name.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Expr, Ident, LitStr, Token, parenthesized, token};

/// The typed value of one attribute.
pub(crate) trait Value: Sized {
    /// Parses what follows the name. The caller turns any error into advice on how to write it.
    fn parse(input: ParseStream<'_>) -> syn::Result<Self>;

    /// Takes in a second use of the attribute, or gives `false` if it may stand only once.
    fn repeat(&mut self, _again: Self) -> bool {
        false
    }
}

/// Nothing follows.
pub(crate) struct Flag;

impl Value for Flag {
    fn parse(_: ParseStream<'_>) -> syn::Result<Self> {
        Ok(Self)
    }
}

/// `= "text"`.
impl Value for LitStr {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        input.parse::<Token![=]>()?;
        input.parse()
    }
}

/// `= "text"`, any number of times.
pub(crate) struct Texts(pub(crate) Vec<LitStr>);

impl Value for Texts {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        Ok(Self(vec![Value::parse(input)?]))
    }

    fn repeat(&mut self, again: Self) -> bool {
        self.0.extend(again.0);
        true
    }
}

/// Nothing, or `("one", "two")`.
pub(crate) struct SomeKeys(pub(crate) Option<Vec<LitStr>>);

impl Value for SomeKeys {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        Ok(Self(input.peek(token::Paren).then(|| list(input, Parse::parse)).transpose()?))
    }
}

/// `= SomeType`.
impl Value for syn::Type {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        input.parse::<Token![=]>()?;
        input.parse()
    }
}

/// `= some::module`.
impl Value for syn::Path {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        input.parse::<Token![=]>()?;
        Self::parse_mod_style(input)
    }
}

/// `= expression`, where the expression is no string.
pub(crate) struct Code(pub(crate) TokenStream);

impl Value for Code {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        input.parse::<Token![=]>()?;
        // serde takes code in quotes, which here would give a puzzling type error.
        if input.peek(LitStr) { Err(input.error("expected code")) } else { expression(input).map(Self) }
    }
}

/// Nothing, or `= expression`.
pub(crate) struct MaybeCode(pub(crate) Option<TokenStream>);

impl Value for MaybeCode {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        Ok(Self(input.parse::<Option<Token![=]>>()?.map(|_| expression(input)).transpose()?))
    }
}

/// `(omit)`.
pub(crate) struct Omit;

impl Value for Omit {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        match &list(input, Ident::parse)?[..] {
            [word] if word == "omit" => Ok(Self),
            _ => Err(input.error("expected `(omit)`")),
        }
    }
}

/// One or more items in parentheses.
pub(super) fn list<T>(
    input: ParseStream<'_>,
    item: fn(ParseStream<'_>) -> syn::Result<T>,
) -> syn::Result<Vec<T>> {
    let inside;
    parenthesized!(inside in input);
    let items = Punctuated::<T, Token![,]>::parse_terminated_with(&inside, item)?;
    if items.is_empty() { Err(inside.error("expected an item")) } else { Ok(items.into_iter().collect()) }
}

pub(super) fn expression(input: ParseStream<'_>) -> syn::Result<TokenStream> {
    Ok(match input.parse()? {
        Expr::Group(whole) => with_brackets_kept(whole.expr.into_token_stream()),
        expr => with_brackets_kept(expr.into_token_stream()),
    })
}

/// rustc forgets the invisible brackets of a `$fragment` that passes through a derive, so that
/// `$sum * 2` would double only the last term.
fn with_brackets_kept(tokens: TokenStream) -> TokenStream {
    let mend = |token| {
        let TokenTree::Group(group) = token else { return token };
        let binds_loosely = group.delimiter() == Delimiter::None
            && matches!(
                syn::parse2(group.stream()),
                Ok(Expr::Binary(_) | Expr::Cast(_) | Expr::Range(_) | Expr::Unary(_))
            );
        let delimiter = if binds_loosely { Delimiter::Parenthesis } else { group.delimiter() };
        let mut mended = Group::new(delimiter, with_brackets_kept(group.stream()));
        mended.set_span(if binds_loosely {
            Span::call_site().located_at(group.span())
        } else {
            group.span()
        });
        mended.into()
    };
    tokens.into_iter().map(mend).collect()
}
