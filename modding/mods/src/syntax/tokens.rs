//! Splits Lua source into tokens. Checking it is left to Lua.
#![allow(missing_docs)]

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Name,
    Text,
    Number,
    /// A keyword or punctuation.
    Symbol,
}

#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Token<'a> {
    pub(crate) class: Class,
    pub text: &'a str,
    pub span: Range<usize>,
}

const KEYWORDS: [&str; 22] = [
    "and", "break", "do", "else", "elseif", "end", "false", "for", "function", "goto", "if", "in", "local",
    "nil", "not", "or", "repeat", "return", "then", "true", "until", "while",
];

const LONG_SYMBOLS: [&str; 10] = ["...", "..", "::", "==", "~=", "<=", ">=", "<<", ">>", "//"];

#[doc(hidden)]
pub fn tokens(source: &str) -> impl Iterator<Item = Token<'_>> {
    let mut rest = source;
    std::iter::from_fn(move || {
        rest = skip_blanks(rest);
        let (class, length) = measure(rest)?;
        let start = source.len() - rest.len();
        let text;
        (text, rest) = rest.split_at(length);
        Some(Token { class, text, span: start..start + length })
    })
}

/// The argument of each `require` in `source`, or `None` where that is not one plain string.
pub(crate) fn required_names(source: &str) -> impl Iterator<Item = Option<&str>> {
    // Most scripts require files only at the top, so the rest need not be split.
    let is_whole =
        |end: usize| !source[end..].starts_with(|it: char| it == '_' || it.is_ascii_alphanumeric());
    let last =
        source.rmatch_indices("require").find(|(at, word)| is_whole(at + word.len())).map(|(at, _)| at);
    let candidates = tokens(source).take_while(move |token| Some(token.span.start) <= last);
    candidates.filter(|token| token.text == "require").map(|word| {
        let following: Vec<_> = tokens(&source[word.span.end..]).take(3).collect();
        let literal = match &following[..] {
            [open, literal, close] if open.text == "(" && close.text == ")" => literal.text,
            other => other.first()?.text,
        };
        let is_plain = literal.starts_with(['"', '\'']) && !literal.contains('\\');
        literal.get(1..literal.len() - 1).filter(|_| is_plain)
    })
}

fn skip_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches([' ', '\t', '\n', '\r', '\x0b', '\x0c']);
        let Some(comment) = text.strip_prefix("--") else { return text };
        let length = long_bracket(comment).or_else(|| comment.find(['\n', '\r']));
        text = &comment[length.unwrap_or(comment.len())..];
    }
}

fn measure(text: &str) -> Option<(Class, usize)> {
    let first = text.chars().next()?;
    let word = |also: &[char]| {
        let ends = |c: char| !c.is_ascii_alphanumeric() && !also.contains(&c);
        text.find(ends).unwrap_or(text.len())
    };
    Some(match first {
        // The sign of an exponent becomes a token of its own, which does no harm.
        '0'..='9' => (Class::Number, word(&['.'])),
        '.' if text[1..].starts_with(|c: char| c.is_ascii_digit()) => (Class::Number, word(&['.'])),
        'a'..='z' | 'A'..='Z' | '_' => {
            let length = word(&['_']);
            let is_keyword = KEYWORDS.contains(&&text[..length]);
            (if is_keyword { Class::Symbol } else { Class::Name }, length)
        }
        '"' | '\'' => (Class::Text, quoted(text, first)),
        _ => match long_bracket(text) {
            Some(length) => (Class::Text, length),
            None => {
                let long = LONG_SYMBOLS.iter().find(|symbol| text.starts_with(**symbol));
                (Class::Symbol, long.map_or(first.len_utf8(), |symbol| symbol.len()))
            }
        },
    })
}

fn quoted(text: &str, quote: char) -> usize {
    let mut characters = text.char_indices().skip(1);
    while let Some((at, character)) = characters.next() {
        if character == quote {
            return at + 1;
        } else if character == '\\' {
            characters.next();
        }
    }
    text.len()
}

/// The length of the `[==[..]==]` that `text` starts with.
fn long_bracket(text: &str) -> Option<usize> {
    let after = text.strip_prefix('[')?;
    let level = after.len() - after.trim_start_matches('=').len();
    let inside = after[level..].strip_prefix('[')?;
    let close = format!("]{}]", &after[..level]);
    Some(inside.find(&close).map_or(text.len(), |at| at + 2 * close.len()))
}
