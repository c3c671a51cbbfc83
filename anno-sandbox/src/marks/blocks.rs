//! Finds a script's functions, loops and jumps, and counts the tokens that each has to pay for.

use std::collections::{HashMap, HashSet};

use super::loops::Loop;
use super::{Edits, Thrift, early_returns, mark, units};
use crate::tokens::{Class, Token};

/// A block that is being read.
struct Block<'a> {
    sort: Sort,
    /// How many tokens it has, apart from those of the marked blocks inside it.
    tokens: usize,
    /// For each of its labels so far, what [`Reader::passed`] was there.
    labels: HashMap<&'a str, usize>,
    /// While the condition after its `until` is being read, how many brackets are open in that.
    open_in_condition: Option<usize>,
}

enum Sort {
    /// With the index of the token that its mark follows, if it needs one.
    Function(Option<usize>),
    Loop(Loop),
    /// An `if` or a `do`, which counts toward the block around it.
    Plain,
}

struct Reader<'a> {
    tokens: &'a [Token<'a>],
    names_as_values: HashSet<&'a str>,
    thrift: Thrift,
    edits: Edits,
    /// The chunk itself is the first.
    open: Vec<Block<'a>>,
    /// For each `while` or `for` whose `do` is to come, the number of open blocks and its index.
    headers: Vec<(usize, usize)>,
    /// The index of the `function` whose parameters are being read.
    function: Option<usize>,
    /// How many tokens have been read, with those of the loops that count as written out.
    passed: usize,
}

/// The marks of a script, and how many tokens the chunk itself pays for.
pub(super) fn edits(tokens: &[Token<'_>], thrift: Thrift) -> (Edits, usize) {
    let (edits, open, headers) = Default::default();
    let names_as_values = early_returns::names_as_values(tokens);
    let mut reader =
        Reader { tokens, names_as_values, thrift, edits, open, headers, function: None, passed: 0 };
    reader.begin(Sort::Function(None), 0);
    for index in 0..=tokens.len() {
        if reader.ends_condition(index) {
            reader.end(index);
        }
        reader.read(index);
    }
    let own_tokens = reader.open.first().map_or(0, |chunk| chunk.tokens);
    (reader.edits, own_tokens)
}

impl Reader<'_> {
    fn read(&mut self, index: usize) -> Option<()> {
        let (tokens, depth, block) = (self.tokens, self.open.len(), self.open.last_mut()?);
        let (token, name) = (tokens.get(index)?, tokens.get(index + 1).map_or("", |next| next.text));
        block.tokens += 1;
        self.passed += 1;
        match token.text {
            _ if token.class != Class::Symbol => {}
            "function" => self.function = Some(index),
            ")" if let Some(start) = self.function.take() => {
                let place = early_returns::place_of_mark(tokens, start, index, &self.names_as_values);
                self.begin(Sort::Function(place), 0);
            }
            "while" | "for" => self.headers.push((depth, index)),
            "do" if let Some((_, start)) = self.headers.pop_if(|(outer, _)| *outer == depth) => {
                // A condition runs in every round.
                let condition = if tokens[start].text == "while" { index - start } else { 0 };
                self.begin(Sort::Loop(Loop::new(start, index)), condition);
            }
            "repeat" => self.begin(Sort::Loop(Loop::new(index, index)), 0),
            "do" | "if" => self.begin(Sort::Plain, 0),
            "break" => self.innermost_loop()?.breaks.push(index),
            "until" => block.open_in_condition = Some(0),
            "end" => self.end(index),
            "::" if tokens.get(index + 2)?.text == "::" => _ = block.labels.insert(name, self.passed),
            // Only a jump back can make a loop. It pays for all that stands after its label.
            "goto" => {
                let function = self.open.iter().rposition(|block| matches!(block.sort, Sort::Function(_)))?;
                let label = self.open[function..].iter().find_map(|block| block.labels.get(name))?;
                self.edits.insert(index, mark(units(self.passed - label)) + "goto");
            }
            _ => {}
        }
        Some(())
    }

    fn begin(&mut self, sort: Sort, tokens: usize) {
        self.open.push(Block { sort, tokens, labels: HashMap::new(), open_in_condition: None });
    }

    fn end(&mut self, index: usize) {
        let Some(Block { sort, tokens: count, .. }) = self.open.pop() else { return };
        let unpaid = match sort {
            Sort::Plain => count,
            Sort::Function(None) => 0,
            Sort::Function(Some(place)) => {
                self.edits.insert(place, format!("{} {}", self.tokens[place].text, mark(units(count))));
                0
            }
            Sort::Loop(ended) => {
                let unpaid = ended.mark(self.tokens, index, count, self.thrift, &mut self.edits);
                self.passed += unpaid;
                unpaid
            }
        };
        if let Some(outer) = self.open.last_mut() {
            outer.tokens += unpaid;
        }
    }

    /// Follows the condition of an `until`, which has no closing word, and says whether it ends before `index`.
    fn ends_condition(&mut self, index: usize) -> bool {
        let Some(brackets) = self.open.last_mut().and_then(|block| block.open_in_condition.as_mut()) else {
            return false;
        };
        let (before, Some(token)) = (&self.tokens[index - 1], self.tokens.get(index)) else { return true };
        let follows_operand = before.class != Class::Symbol
            || matches!(before.text, ")" | "]" | "}" | "end" | "nil" | "true" | "false" | "...");
        match token.text {
            "(" | "[" | "{" => *brackets += 1,
            ")" | "]" | "}" => *brackets = brackets.saturating_sub(1),
            _ if *brackets > 0 || !follows_operand => {}
            "and" | "or" => {}
            // Any other word after an operand is the next statement's, or ends the block.
            text => {
                let is_word =
                    token.class != Class::Text && text.starts_with(|c: char| c.is_alphabetic() || c == '_');
                return is_word || matches!(text, ";" | "::");
            }
        }
        false
    }

    /// The loop that a `break` would leave here.
    fn innermost_loop(&mut self) -> Option<&mut Loop> {
        match &mut self.open.iter_mut().rfind(|block| !matches!(block.sort, Sort::Plain))?.sort {
            Sort::Loop(found) => Some(found),
            _ => None,
        }
    }
}
