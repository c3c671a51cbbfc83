//! Makes a script count its own work, by a statement at the start of each function and each loop.
//!
//! A count hook would halve Lua's speed. It would also count the library's instructions, which depend on
//! caches and hashing, and so differ between peers.

use std::collections::HashMap;

use crate::tokens::{Class, Token, tokens};

/// Every name that the marks use begins with this.
pub const METER: &str = "anno_meter";

/// About this many tokens make one of Lua's instructions.
const TOKENS_IN_A_UNIT: usize = 2;

/// A block that is being read.
struct Block {
    /// Where its mark goes. A block of an `if` has none, and counts toward the one around it.
    mark: Option<usize>,
    /// How many tokens it has, apart from those of the marked blocks inside it.
    tokens: usize,
}

/// A chunk that takes the function which refills the counter, and returns `source` as a function. That
/// function's first upvalue is the counter. Lines keep their numbers.
///
/// Lua must have accepted `source`, which could otherwise close the function that is put around it.
pub(crate) fn marked(source: &[u8]) -> Vec<u8> {
    // Other bytes stand only in strings and comments, and the copy keeps every offset.
    let ascii: String = source.iter().map(|&byte| if byte.is_ascii() { byte.into() } else { '?' }).collect();
    let tokens: Vec<_> = tokens(&ascii).collect();
    let counter = unused_name(&tokens);
    let mut marks = marks(&tokens);
    marks.sort_unstable();

    let mut out = format!("local {counter}r, {counter} = ... return function(...)").into_bytes();
    let mut copied = 0;
    for (offset, tokens) in marks {
        let units = 1 + tokens / TOKENS_IN_A_UNIT;
        out.extend(&source[copied..offset]);
        out.extend(format!(" {counter}={counter}-{units} if {counter}<0 then {counter}r() end ").bytes());
        copied = offset;
    }
    out.extend(&source[copied..]);
    out.extend(b"\nend");
    out
}

/// A name that no name in the script begins with, so that the script cannot reach the counter.
fn unused_name(tokens: &[Token<'_>]) -> String {
    let numbers = tokens.iter().filter_map(|token| token.text.strip_prefix(METER)?.split_once('_'));
    let taken: std::collections::HashSet<_> = numbers.map(|(number, _)| number).collect();
    let free = (0_usize..).find(|number| !taken.contains(&*number.to_string())).unwrap_or_default();
    format!("{METER}{free}_")
}

/// The offset of each mark, and how many tokens it pays for.
fn marks(tokens: &[Token<'_>]) -> Vec<(usize, usize)> {
    let (mut marks, mut open, mut labels) =
        (Vec::new(), vec![Block { mark: Some(0), tokens: 0 }], HashMap::new());
    // For each `while` whose `do` is to come, the number of open blocks. Its condition runs in every round.
    let (mut conditions, mut has_parameters) = (Vec::new(), false);
    for (index, token) in tokens.iter().enumerate() {
        let (depth, name) = (open.len(), tokens.get(index + 1).map_or("", |next| next.text));
        let Some(block) = open.last_mut() else { break };
        block.tokens += 1;
        let after = Some(token.span.end);
        match token.text {
            _ if token.class != Class::Symbol => {}
            "function" => has_parameters = true,
            ")" if std::mem::take(&mut has_parameters) => open.push(Block { mark: after, tokens: 0 }),
            "while" => conditions.push((depth, index)),
            "do" => {
                let condition = conditions.pop_if(|(outer, _)| *outer == depth);
                open.push(Block { mark: after, tokens: condition.map_or(0, |(_, start)| index - start) });
            }
            "repeat" => open.push(Block { mark: after, tokens: 0 }),
            "if" => open.push(Block { mark: None, tokens: 0 }),
            "end" | "until" => match (open.pop(), open.last_mut()) {
                (Some(Block { mark: Some(offset), tokens }), _) => marks.push((offset, tokens)),
                (Some(branches), Some(outer)) => outer.tokens += branches.tokens,
                _ => {}
            },
            "::" if tokens.get(index + 2).is_some_and(|close| close.text == "::") => {
                labels.insert(name, index);
            }
            // Only a jump back can make a loop.
            "goto" => marks.extend(labels.get(name).map(|label| (token.span.start, index - label))),
            _ => {}
        }
    }
    marks.extend(open.iter().filter_map(|block| Some((block.mark?, block.tokens))));
    marks
}
