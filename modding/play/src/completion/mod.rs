//! What can follow the start of a console's line.
//!
//! The line is followed token by token through the mod's values. Where a value would take a call, it is followed through the
//! shapes instead, so no script and no function of the game's runs.

mod known;

use anno_lua::__private::is_identifier;
use anno_mods::__private::tokens;
use known::Known;
pub(crate) use known::Scope;

/// A bracket that is open, and what stands before it.
struct Open<'a> {
    bracket: &'a str,
    before: Option<Known>,
    /// How many commas have followed it.
    commas: usize,
    /// The last token in it, if that is a string or a number.
    literal: Option<&'a str>,
}

/// Where a line has got to.
#[derive(Default)]
struct Place<'a> {
    /// What the last expression is, if that is known.
    value: Option<Known>,
    last_token: &'a str,
    brackets: Vec<Open<'a>>,
}

/// Gives the index at which the last word of `start` begins, and each word that could stand there, in order.
pub(crate) fn complete(scope: &Scope<'_>, start: &str) -> (usize, Vec<String>) {
    let quote = open_quote(start);
    let word_at = start.trim_end_matches(|it: char| it.is_ascii_alphanumeric() || it == '_').len();
    let (head, word_at) = quote.map_or((word_at, word_at), |quote| (quote, quote + 1));
    let Place { value, last_token, brackets } = follow(scope, &start[..head]);
    let mut words = match (quote, last_token, brackets.last()) {
        (None, ".", _) => value.map(|it| scope.fields(&it)).unwrap_or_default(),
        (None, ":", _) => value.map(|it| scope.methods(&it)).unwrap_or_default(),
        (None, ..) => scope.fields(&scope.globals()),
        (Some(_), "[", Some(Open { before: Some(table), .. })) => scope.fields(table),
        (Some(_), "(" | ",", Some(Open { bracket: "(", before: Some(function), commas, .. })) => {
            scope.arguments(function, *commas)
        }
        (Some(_), ..) => value.map(|function| scope.arguments(&function, 0)).unwrap_or_default(),
    };
    let fits_in_quotes = |word: &str| word.escape_debug().eq(word.chars());
    words.retain(|word| {
        word.starts_with(&start[word_at..])
            && if quote.is_some() { fits_in_quotes(word) } else { is_identifier(word) }
    });
    words.sort();
    words.dedup();
    (word_at, words)
}

/// The index of the quote that begins a string which has not ended.
fn open_quote(text: &str) -> Option<usize> {
    let (mut open, mut bytes) = (None, text.bytes().enumerate());
    while let Some((at, byte)) = bytes.next() {
        match (open, byte) {
            (None, b'"' | b'\'') => open = Some((at, byte)),
            (Some(_), b'\\') => _ = bytes.next(),
            (Some((_, quote)), _) if quote == byte => open = None,
            _ => {}
        }
    }
    open.map(|(at, _)| at)
}

fn follow<'a>(scope: &Scope<'_>, head: &'a str) -> Place<'a> {
    let mut place = Place::default();
    for token in tokens(head).map(|token| token.text) {
        let (value, is_string) = (place.value.take(), token.starts_with(['"', '\'']));
        place.value = match (place.last_token, token) {
            (_, "." | ":") => value,
            (_, "(" | "[" | "{") => {
                place.brackets.push(Open { bracket: token, before: value, commas: 0, literal: None });
                None
            }
            (last, ")" | "]" | "}") => place.brackets.pop().and_then(|open| match open.bracket {
                "[" => scope.index(&open.before?, open.literal.filter(|literal| *literal == last)?),
                _ => scope.result(&open.before?),
            }),
            ("." | ":", name) => value.and_then(|it| scope.field(&it, name)),
            (_, name) if is_identifier(name) => scope.field(&scope.globals(), name),
            (last, _) => {
                if let Some(open) = place.brackets.last_mut() {
                    open.commas += usize::from(token == ",");
                    open.literal = (last == "[").then_some(token);
                }
                value.filter(|_| is_string).and_then(|function| scope.result(&function))
            }
        };
        place.last_token = token;
    }
    place
}
