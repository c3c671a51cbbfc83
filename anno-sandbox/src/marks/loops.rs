//! How a loop pays. A small one pays for many rounds at a time, and runs those with no mark.

use super::{Edits, Thrift, mark, units};
use crate::tokens::{Class, Token};

/// How many rounds of a counting `for` the block around it pays for. So a loop that short pays nothing itself.
pub(crate) const PREPAID_ROUNDS: usize = 4;
/// How many rounds a loop pays for when it starts.
pub(crate) const FIRST_ROUNDS: usize = 32;
/// The most units that it pays at a time.
pub(crate) const MOST_AHEAD: usize = 2000;

/// In a loop of more tokens, a mark is a small share of each round.
const LARGEST: usize = 96;
/// A `for` with constant bounds counts as its body written out, if that has at most this many tokens.
const LARGEST_WRITTEN_OUT: usize = 128;

/// A loop that is being read. Its numbers are indices of tokens.
pub(super) struct Loop {
    /// Its `for`, `while` or `repeat`.
    start: usize,
    /// Its `do` or `repeat`.
    body: usize,
    pub(super) breaks: Vec<usize>,
}

impl Loop {
    pub(super) fn new(start: usize, body: usize) -> Self {
        Self { start, body, breaks: Vec::new() }
    }

    /// Makes the loop pay. It closes at `end`, and a round has `count` tokens. Gives the number of tokens
    /// that it leaves to the block around it.
    pub(super) fn mark(
        &self,
        tokens: &[Token<'_>],
        end: usize,
        count: usize,
        thrift: Thrift,
        edits: &mut Edits,
    ) -> usize {
        let (header, price) = (&tokens[self.start..self.body], units(count));
        let is_small = thrift == Thrift::PayAhead && count <= LARGEST;
        match counting(header).filter(|_| is_small) {
            Some((first, [last]))
                if let Some(last) = small_integer(last)
                    && let all @ ..=LARGEST_WRITTEN_OUT =
                        (last + 1).saturating_sub(first).saturating_mul(count) =>
            {
                return all;
            }
            Some((first, _)) => {
                self.pay_ahead_in_for(header[1].text, end, price, edits);
                // The rounds are counted from 1 on.
                return (PREPAID_ROUNDS + usize::from(first == 0)) * count;
            }
            None if is_small && tokens[self.start].text == "while" => {
                self.pay_ahead_in_while(end, price, edits)
            }
            None if is_small && tokens[self.start].text == "for" => self.pay_from_local(end, price, edits),
            None => _ = edits.insert(self.body, format!("{} {}", tokens[self.body].text, mark(price))),
        }
        0
    }

    /// `$short` and `$ahead` are in `meter.lua`. In the end `$limit` is a number only if more rounds follow these.
    fn pay_ahead_in_for(&self, variable: &str, end: usize, price: usize, edits: &mut Edits) {
        let Self { start, body, .. } = *self;
        let pay = format!(
            "local $limit=$short[$last] if $limit~=false then \
            if not $limit then $last,$limit=$ahead($first,$last,{price}) \
            else $limit=$-$limit*{price} $=$limit if $limit<0 then $refill() end $limit=false end end"
        );
        let again = format!("$first=$last+1 $last,$limit=$ahead($first,$limit,{price}) goto $again{start}");
        edits.extend([
            (start, "do local".into()),
            (start + 1, "$first,$last".into()),
            (body, format!("{pay} ::$again{start}:: for {variable}=$first,$last do")),
            (end, format!("end if $limit then {again} end ::$done{start}:: end")),
        ]);
        edits.extend(self.breaks.iter().map(|&index| (index, format!("goto $done{start}"))));
    }

    /// The inner loop counts down what has been paid, and the rest is given back at the end.
    fn pay_ahead_in_while(&self, end: usize, price: usize, edits: &mut Edits) {
        let Self { start, body, .. } = *self;
        let (all, leave) = (FIRST_ROUNDS * price, format!("$=$+$unused goto $done{start}"));
        edits.extend([
            (
                start,
                format!("do while true do {} for $unused={},0,-{price} do if not (", mark(all), all - price),
            ),
            (body, format!(") then {leave} end")),
            (end, format!("end end ::$done{start}:: end")),
        ]);
        edits.extend(self.breaks.iter().map(|&index| (index, leave.clone())));
    }

    /// Any other `for` cannot be cut. It counts down a local, which takes half the instructions of a mark.
    fn pay_from_local(&self, end: usize, price: usize, edits: &mut Edits) {
        let all = FIRST_ROUNDS * price;
        let pay =
            format!("$unused=$unused-{price} if $unused<0 then $unused={} {} end", all - price, mark(all));
        edits.extend([
            (self.start, "do local $unused=0 for".into()),
            (self.body, format!("do {pay}")),
            (end, "end $=$+$unused end".into()),
        ]);
    }
}

/// For the header of a `for` that counts by one from a constant integer, that and the limit's tokens.
///
/// Only such a loop is sure to count in integers, and so to meet the same numbers when it is cut in pieces.
fn counting<'a, 'b>(header: &'a [Token<'b>]) -> Option<(usize, &'a [Token<'b>])> {
    let [keyword, _, equals, first, comma, limit @ ..] = header else { return None };
    let mut depth = 0;
    for token in limit.iter().filter(|token| token.class == Class::Symbol) {
        match token.text {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            "," if depth == 0 => return None,
            _ => {}
        }
    }
    ([keyword.text, equals.text, comma.text] == ["for", "=", ","]).then_some((small_integer(first)?, limit))
}

fn small_integer(token: &Token<'_>) -> Option<usize> {
    token.text.parse::<u16>().ok().map(usize::from)
}
