//! Finds what a string pattern will cost, before Lua's own matcher runs, which nothing can interrupt.
//!
//! This matcher takes the same steps in the same order, but can be stopped. Its result is then dropped,
//! so a script gets exactly the captures and the errors of stock Lua.

/// More than Lua's own limits, so that Lua always gives up first.
const DEEPEST: usize = 210;
const MOST_CAPTURES: usize = 32;
/// The budget is asked after this many steps.
const STEPS_IN_A_PAYMENT: u64 = 1 << 14;

/// Why the search has ended early.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    /// Lua raises an error at this point.
    Malformed,
    Refused,
}

/// Where a match ends, if there is one.
type Matched = Result<Option<usize>, Stop>;

#[derive(Clone, Copy)]
enum Capture {
    Open(usize),
    Closed(usize, usize),
    Position,
}

pub(crate) struct Search<'a> {
    text: &'a [u8],
    pattern: &'a [u8],
    captures: Vec<Capture>,
    /// The steps that have not been paid for.
    pub(crate) steps: u64,
    /// Pays for some steps, and says whether the search may go on.
    pay: &'a dyn Fn(u64) -> bool,
}

impl<'a> Search<'a> {
    pub(crate) fn new(text: &'a [u8], pattern: &'a [u8], pay: &'a dyn Fn(u64) -> bool) -> Self {
        Self { text, pattern, captures: Vec::new(), steps: 0, pay }
    }

    /// Looks for the pattern as plain text, from the offset `start`.
    pub(crate) fn plain(&mut self, start: usize) -> Matched {
        for at in start..(self.text.len() + 1).saturating_sub(self.pattern.len()) {
            let same = self.text[at..].iter().zip(self.pattern).take_while(|(a, b)| a == b).count();
            self.step(same + 1)?;
            if same == self.pattern.len() {
                return Ok(Some(at + same));
            }
        }
        Ok(None)
    }

    /// Finds up to `most` matches from the offset `start`. Gives their number, and where the last ends.
    /// In `gmatch`, a `^` is no anchor.
    pub(crate) fn matches(
        &mut self,
        start: usize,
        most: u64,
        may_anchor: bool,
    ) -> Result<(u64, Option<usize>), Stop> {
        let is_anchored = may_anchor && self.pattern.first() == Some(&b'^');
        let (mut at, mut count, mut last_end) = (start, 0, None);
        while at <= self.text.len() && count < most {
            self.captures.clear();
            match self.rest(at, is_anchored.into(), 0)? {
                Some(end) if Some(end) != last_end => (at, count, last_end) = (end, count + 1, Some(end)),
                _ => at += 1,
            }
            if is_anchored {
                break;
            }
        }
        Ok((count, last_end))
    }

    #[inline]
    fn step(&mut self, count: usize) -> Result<(), Stop> {
        self.steps += count as u64;
        if self.steps < STEPS_IN_A_PAYMENT || (self.pay)(std::mem::take(&mut self.steps)) {
            Ok(())
        } else {
            Err(Stop::Refused)
        }
    }

    /// Matches the pattern from its offset `item` on, against the text from `at` on.
    fn rest(&mut self, mut at: usize, mut item: usize, depth: usize) -> Matched {
        if depth > DEEPEST {
            return Err(Stop::Malformed);
        }
        loop {
            self.step(1)?;
            let (end, length) = match self.pattern[item..] {
                [] => return Ok(Some(at)),
                [b'$'] => return Ok((at == self.text.len()).then_some(at)),
                [b'(', b')', ..] => return self.capture(Capture::Position, at, item + 2, depth),
                [b'(', ..] => return self.capture(Capture::Open(at), at, item + 1, depth),
                [b')', ..] => return self.close_capture(at, item + 1, depth),
                [b'%', b'b', open, close, ..] => (self.balanced(at, open, close)?, 4),
                [b'%', b'f', b'[', ..] => {
                    let set = self.class_at(item + 2)?;
                    self.step(set.len())?;
                    let byte = |at: Option<usize>| at.and_then(|at| self.text.get(at)).copied().unwrap_or(0);
                    let is_frontier = !is_in(set, byte(at.checked_sub(1))) && is_in(set, byte(Some(at)));
                    (is_frontier.then_some(at), 2 + set.len())
                }
                [b'%', b'b' | b'f', ..] => return Err(Stop::Malformed),
                [b'%', digit @ b'0'..=b'9', ..] => (self.repeated_capture(at, digit)?, 2),
                _ => {
                    let class = self.class_at(item)?;
                    let after = item + class.len() + 1;
                    match (self.fits(class, at)?, self.pattern.get(after - 1)) {
                        (false, Some(b'*' | b'?' | b'-')) => (Some(at), class.len() + 1),
                        (false, _) => return Ok(None),
                        (true, Some(b'?')) => match self.rest(at + 1, after, depth + 1)? {
                            Some(end) => return Ok(Some(end)),
                            None => (Some(at), class.len() + 1),
                        },
                        (true, Some(b'+')) => return self.longest(class, at + 1, after, depth),
                        (true, Some(b'*')) => return self.longest(class, at, after, depth),
                        (true, Some(b'-')) => return self.shortest(class, at, after, depth),
                        (true, _) => (Some(at + 1), class.len()),
                    }
                }
            };
            let Some(end) = end else { return Ok(None) };
            (at, item) = (end, item + length);
        }
    }

    /// The one character, `%x` or `[set]` at this offset of the pattern.
    fn class_at(&self, item: usize) -> Result<&'a [u8], Stop> {
        let rest = &self.pattern[item..];
        let length = match rest {
            [b'%', ..] => 2,
            [b'[', inside @ ..] => {
                // The first member may be `]`.
                let mut length = 1 + usize::from(inside.first() == Some(&b'^'));
                loop {
                    length += if *rest.get(length).ok_or(Stop::Malformed)? == b'%' { 2 } else { 1 };
                    if rest.get(length) == Some(&b']') {
                        break length + 1;
                    }
                }
            }
            _ => 1,
        };
        rest.get(..length).ok_or(Stop::Malformed)
    }

    fn fits(&mut self, class: &[u8], at: usize) -> Result<bool, Stop> {
        self.step(class.len())?;
        Ok(self.text.get(at).is_some_and(|&byte| is_in(class, byte)))
    }

    fn longest(&mut self, class: &[u8], start: usize, after: usize, depth: usize) -> Matched {
        let mut end = start;
        while self.fits(class, end)? {
            end += 1;
        }
        (start..=end).rev().find_map(|at| self.rest(at, after, depth + 1).transpose()).transpose()
    }

    fn shortest(&mut self, class: &[u8], mut at: usize, after: usize, depth: usize) -> Matched {
        loop {
            let end = self.rest(at, after, depth + 1)?;
            if end.is_some() || !self.fits(class, at)? {
                return Ok(end);
            }
            at += 1;
        }
    }

    fn capture(&mut self, capture: Capture, at: usize, after: usize, depth: usize) -> Matched {
        if self.captures.len() == MOST_CAPTURES {
            return Err(Stop::Malformed);
        }
        self.captures.push(capture);
        let end = self.rest(at, after, depth + 1)?;
        if end.is_none() {
            self.captures.pop();
        }
        Ok(end)
    }

    fn close_capture(&mut self, at: usize, after: usize, depth: usize) -> Matched {
        let open = |(index, capture): (usize, &Capture)| match *capture {
            Capture::Open(start) => Some((index, start)),
            _ => None,
        };
        let (index, start) = self.captures.iter().enumerate().rev().find_map(open).ok_or(Stop::Malformed)?;
        self.captures[index] = Capture::Closed(start, at);
        let end = self.rest(at, after, depth + 1)?;
        if end.is_none() {
            self.captures[index] = Capture::Open(start);
        }
        Ok(end)
    }

    fn repeated_capture(&mut self, at: usize, digit: u8) -> Matched {
        match digit.checked_sub(b'1').and_then(|index| self.captures.get(usize::from(index))) {
            Some(&Capture::Closed(start, end)) => {
                self.step(end - start)?;
                Ok(self.text[at..].starts_with(&self.text[start..end]).then_some(at + end - start))
            }
            Some(Capture::Position) => Ok(None),
            _ => Err(Stop::Malformed),
        }
    }

    fn balanced(&mut self, start: usize, open: u8, close: u8) -> Matched {
        if self.text.get(start) != Some(&open) {
            return Ok(None);
        }
        let mut level = 1_usize;
        for at in start + 1..self.text.len() {
            self.step(1)?;
            if self.text[at] == close {
                level -= 1;
                if level == 0 {
                    return Ok(Some(at + 1));
                }
            } else if self.text[at] == open {
                level += 1;
            }
        }
        Ok(None)
    }
}

fn is_in(class: &[u8], byte: u8) -> bool {
    match *class {
        [b'.'] => true,
        [b'%', letter] => is_in_named(letter, byte),
        [b'[', b'^', ref members @ .., b']'] => !is_member(members, byte),
        [b'[', ref members @ .., b']'] => is_member(members, byte),
        _ => class == [byte],
    }
}

fn is_member(mut members: &[u8], byte: u8) -> bool {
    loop {
        let (is_found, length) = match *members {
            [] => return false,
            [b'%', letter, ..] => (is_in_named(letter, byte), 2),
            // After a range that ends in `%`, Lua takes the closing bracket for the escaped character.
            [b'%'] => (byte == b']', 1),
            [low, b'-', high, ..] => ((low..=high).contains(&byte), 3),
            [only, ..] => (only == byte, 1),
        };
        if is_found {
            return true;
        }
        members = &members[length..];
    }
}

fn is_in_named(letter: u8, byte: u8) -> bool {
    let is_found = match letter.to_ascii_lowercase() {
        b'a' => byte.is_ascii_alphabetic(),
        b'c' => byte.is_ascii_control(),
        b'd' => byte.is_ascii_digit(),
        b'g' => byte.is_ascii_graphic(),
        b'l' => byte.is_ascii_lowercase(),
        b'p' => byte.is_ascii_punctuation(),
        b's' => byte.is_ascii_whitespace() || byte == 0x0B,
        b'u' => byte.is_ascii_uppercase(),
        b'w' => byte.is_ascii_alphanumeric(),
        b'x' => byte.is_ascii_hexdigit(),
        b'z' => byte == 0,
        _ => return letter == byte,
    };
    is_found != letter.is_ascii_uppercase()
}

#[cfg(test)]
mod tests {
    use anno_lua::mlua::Lua;

    use super::*;

    /// If this matcher ended a search that Lua goes on with, that search would escape the limits.
    #[test]
    fn every_search_ends_where_stock_lua_ends_it() {
        const PIECES: &[u8] = b"aaabb()()[[]]%%%%^$.*+-?-?*1120fbsdwAWzZ x\0\xE9";
        let lua = Lua::new();
        let stock = "local text, pattern, start = ...
            local function outcome(ok, result)
                if ok then return result end
                -- These come only after a match, when its captures are taken.
                return result:find('unfinished capture') and -2 or -1
            end
            local function count() local n = 0 for _ in text:gmatch(pattern, start) do n = n + 1 end return n end
            return outcome(pcall(function() return select(2, text:gsub(pattern, '')) end)), outcome(pcall(count)),
                outcome(pcall(function() return select(2, text:find(pattern .. '()', start)) or 99 end)),
                select(2, text:find(pattern, start, true)) or 99";
        let (stock, mut random) = (lua.load(stock).into_function().unwrap(), fastrand::Rng::with_seed(1));
        let cases = std::env::var("ANNO_PATTERN_CASES").map_or(30_000, |count| count.parse().unwrap());
        let mut matched = 0;
        for _ in 0..cases {
            let mut draw = |pieces: &[u8], most| {
                Vec::from_iter((0..random.usize(..most)).map(|_| *random.choice(pieces).unwrap()))
            };
            let (text, pattern) = (draw(b"aaaabb()] x1\0\x0B\xE9^", 10), draw(PIECES, 9));
            let start = random.usize(..4);
            let strings = [&text, &pattern].map(|bytes| lua.create_string(bytes).unwrap());
            let expected: (i64, i64, i64, i64) = stock.call((&strings[0], &strings[1], start + 1)).unwrap();

            let (longer, end) =
                ([&pattern[..], b"()"].concat(), |end: Option<usize>| end.map_or(99, |end| end as i64));
            let search = |pattern| Search::new(&text, pattern, &|_| true);
            let count = |start, may_anchor| {
                search(&pattern).matches(start, u64::MAX, may_anchor).map_or(-1, |found| found.0 as i64)
            };
            let first = search(&longer).matches(start, 1, true).map_or(-1, |found| end(found.1));
            let ours =
                [count(0, true), count(start, false), first, end(search(&pattern).plain(start).unwrap())];
            for (ours, theirs) in ours.into_iter().zip(<[i64; 4]>::from(expected)) {
                assert!(ours == theirs || theirs == -2, "{strings:?} from {start}: {ours} and {expected:?}");
            }
            matched += usize::from(expected.0 > 0);
        }
        assert!(matched > cases / 10, "only {matched} patterns matched");
    }
}
