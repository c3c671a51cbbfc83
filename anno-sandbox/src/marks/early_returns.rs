//! Lets a function return at once without paying, as the last step of a recursion or a getter does.
//!
//! Whatever calls it has paid a unit or more, and so the free part only has to be short and make no call.
//! An operator, an index or a global may call a metamethod, though. With two of those, a function that is
//! its own metamethod could branch for ever, so there may be only one. A local function that is only ever
//! called cannot be a metamethod, and may have more.

use std::collections::HashSet;

use crate::tokens::{Class, Token};

/// The most tokens that are free.
const LONGEST: usize = 24;

/// The names that stand somewhere without the bracket of a call, so that their values may be passed on.
pub(super) fn names_as_values<'a>(tokens: &[Token<'a>]) -> HashSet<&'a str> {
    let is_called = |index: usize| tokens.get(index + 1).is_some_and(|next| next.text == "(");
    let names =
        tokens.iter().enumerate().filter(|(index, token)| token.class == Class::Name && !is_called(*index));
    names.map(|(_, name)| name.text).collect()
}

/// The index of the token that the function's mark follows, or `None` if all of it is free. `start` is the
/// index of `function`, and `close` that of the bracket after its parameters.
pub(super) fn place_of_mark(
    tokens: &[Token<'_>],
    start: usize,
    close: usize,
    values: &HashSet<&str>,
) -> Option<usize> {
    let is_only_called = tokens[..start].last().is_some_and(|before| before.text == "local")
        && !values.contains(tokens[start + 1].text);
    let header = &tokens[start..close];
    let is_method = header.iter().any(|token| token.text == ":");
    let parameters = header.rsplit(|token| token.text == "(").next().unwrap_or_default();
    let is_parameter =
        |name: &str| parameters.iter().any(|token| token.text == name) || (is_method && name == "self");

    let (mut place, mut operations, mut is_in_if) = (close, 0, false);
    for index in (close + 1..tokens.len() - 1).take(LONGEST) {
        let [before, token, after] = [index - 1, index, index + 1].map(|index| &tokens[index]);
        match (token.class, token.text) {
            (Class::Symbol, "end") if !is_in_if => return None,
            (Class::Symbol, "end") => (place, is_in_if) = (index, false),
            (Class::Symbol, "if") if index == place + 1 => is_in_if = true,
            (Class::Symbol, "then") if after.text == "return" => {}
            (Class::Symbol, "return") => {}
            // No other statement is free.
            _ if index == place + 1 => break,
            (Class::Name, name) => operations += usize::from(before.text != "." && !is_parameter(name)),
            // A bracket after an operand is a call's.
            (Class::Symbol, "(") if before.class == Class::Symbol && !matches!(before.text, ")" | "]") => {}
            (Class::Number, _)
            | (Class::Symbol, "nil" | "true" | "false" | "not" | "and" | "or" | "," | "]" | ")") => {}
            // After a name or a bracket, a string is the argument of a call.
            (Class::Text, _) if matches!(before.text, "==" | "~=" | "return" | "[") => {}
            (Class::Symbol, "==" | "~=") if is_constant(&tokens[index + 1..]) => {}
            (Class::Symbol, "==" | "~=" | "<" | "<=" | ">" | ">=" | "." | "[" | "#") => operations += 1,
            (Class::Symbol, "+" | "-" | "*" | "/" | "//" | "%") => operations += 1,
            _ => break,
        }
        if operations > 1 && !is_only_called {
            break;
        }
    }
    Some(place)
}

/// Whether `tokens` start with an operand that is one constant. Comparing with that calls no metamethod.
fn is_constant(tokens: &[Token<'_>]) -> bool {
    let [operand, next, ..] = tokens else { return false };
    (matches!(operand.class, Class::Number | Class::Text) || matches!(operand.text, "nil" | "true" | "false"))
        && matches!(next.text, "then" | "end" | "and" | "or" | ",")
}
