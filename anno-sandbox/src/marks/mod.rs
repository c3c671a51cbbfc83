//! Makes a script count its own work, by statements that are put into its functions and loops.
//!
//! A count hook would halve Lua's speed. It would also count the library's instructions, which depend on
//! caches and hashing, and so differ between peers.
//!
//! A mark takes four instructions. It stands at the start of each function and each round of a loop, except
//! where that would be a large share of the work: see [`early_returns`] and [`loops`].

mod blocks;
mod early_returns;
mod loops;

use std::collections::{BTreeMap, HashSet};

pub(crate) use self::loops::{FIRST_ROUNDS, MOST_AHEAD, PREPAID_ROUNDS};
use crate::tokens::{Token, tokens};

/// Every name that the marks use begins with this.
pub const METER: &str = "anno_meter";

/// About this many tokens make one of Lua's instructions.
const TOKENS_IN_A_UNIT: usize = 2;

/// How small loops pay.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Thrift {
    PayAhead,
    PayEachRound,
}

/// The text that takes the place of some tokens, by their indices. In it, `$` stands for the counter's
/// name, with which the marks' other names begin.
type Edits = BTreeMap<usize, String>;

/// A chunk that takes three values of `meter.lua`, and returns `source` as a function. That function's
/// first upvalue is the counter. Lines keep their numbers.
///
/// Lua must have accepted `source`, which could otherwise close the function that is put around it.
pub(crate) fn marked(source: &[u8], thrift: Thrift) -> Vec<u8> {
    // Other bytes stand only in strings and comments, and the copy keeps every offset.
    let ascii: String = source.iter().map(|&byte| if byte.is_ascii() { byte.into() } else { '?' }).collect();
    let tokens: Vec<_> = tokens(&ascii).collect();
    let counter = unused_name(&tokens);
    let (edits, own_tokens) = blocks::edits(&tokens, thrift);

    let start =
        format!("local $refill, $short, $ahead, $ = ... return function(...) {}", mark(units(own_tokens)));
    let (mut out, mut copied) = (start.replace('$', &counter).into_bytes(), 0);
    for (index, text) in edits {
        out.extend(&source[copied..tokens[index].span.start]);
        out.extend(format!(" {} ", text.replace('$', &counter)).bytes());
        copied = tokens[index].span.end;
    }
    out.extend(&source[copied..]);
    out.extend(b"\nend");
    out
}

/// A name that no name in the script begins with, so that the script cannot reach the counter.
fn unused_name(tokens: &[Token<'_>]) -> String {
    let numbers = tokens.iter().filter_map(|token| token.text.strip_prefix(METER)?.split_once('_'));
    let taken: HashSet<_> = numbers.map(|(number, _)| number).collect();
    let free = (0_usize..).find(|number| !taken.contains(&*number.to_string())).unwrap_or_default();
    format!("{METER}{free}_")
}

fn units(tokens: usize) -> usize {
    1 + tokens / TOKENS_IN_A_UNIT
}

/// The statement that pays `price`.
fn mark(price: impl std::fmt::Display) -> String {
    format!("do local $left=$-{price} $=$left if $left<0 then $refill() end end ")
}
