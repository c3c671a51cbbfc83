//! A matcher for Lua's string patterns that pays for its steps, and so can be stopped. Lua's own cannot.
//!
//! It tries the same things in the same order as Lua's, so it finds the same matches and the same errors.

use anno_lua::metering::{Cursor, Piece};

use super::classes::Class;

/// These two limits are Lua's.
const DEEPEST: usize = 200;
const MOST_CAPTURES: usize = 32;
/// The budget is asked after this many steps.
const STEPS_IN_A_PAYMENT: u64 = 1 << 14;
/// Looking for one byte, or comparing, goes through this many bytes in a step.
const BYTES_IN_A_STEP: usize = 8;

/// Why the search has ended early.
#[derive(Clone, Copy)]
pub(super) enum Stop {
    /// With Lua's message.
    Malformed(&'static str),
    /// The pattern repeats the capture with this number, which is not there.
    NoCapture(u8),
    Refused,
}

impl Stop {
    pub(super) fn message(self) -> String {
        match self {
            Self::Malformed(message) => message.into(),
            Self::NoCapture(number) => format!("invalid capture index %{number}"),
            Self::Refused => "a limit has been reached".into(),
        }
    }
}

/// The offsets where a match starts and ends, if there is one.
pub(super) type Found = Result<Option<(usize, usize)>, Stop>;

pub(super) struct Search<'a> {
    text: &'a [u8],
    /// Without the `^` that anchors it.
    pattern: &'a [u8],
    is_anchored: bool,
    /// Where each capture starts, and where it ends, or [`OPEN`] or [`POSITION`].
    captures: [(usize, usize); MOST_CAPTURES],
    capture_count: usize,
    depth: usize,
    stop: Option<Stop>,
    /// The steps that have not been paid for.
    pub(super) steps: u64,
    /// Pays for some steps, and says whether the search may go on.
    pay: &'a dyn Fn(u64) -> bool,
}

const OPEN: usize = usize::MAX;
const POSITION: usize = usize::MAX - 1;

impl<'a> Search<'a> {
    /// In `gmatch`, a `^` is no anchor.
    #[inline(always)]
    pub(super) fn new(
        text: &'a [u8],
        pattern: &'a [u8],
        may_anchor: bool,
        pay: &'a dyn Fn(u64) -> bool,
    ) -> Self {
        let anchored = pattern.strip_prefix(b"^").filter(|_| may_anchor);
        let (pattern, is_anchored) = (anchored.unwrap_or(pattern), anchored.is_some());
        let captures = [(0, 0); MOST_CAPTURES];
        Self { text, pattern, is_anchored, captures, capture_count: 0, depth: 0, stop: None, steps: 0, pay }
    }

    /// Looks for the pattern as plain text, from the offset `start`.
    pub(super) fn plain(&mut self, mut start: usize) -> Found {
        let (text, wanted) = (self.text, self.pattern);
        while let Some(last) = text.len().checked_sub(wanted.len()).filter(|last| start <= *last) {
            let skipped = wanted.first().map_or(Some(0), |first| memchr::memchr(*first, &text[start..=last]));
            if !self.step(1 + (skipped.unwrap_or(last - start) + wanted.len()) / BYTES_IN_A_STEP) {
                return Err(Stop::Refused);
            }
            let Some(skipped) = skipped else { break };
            start += skipped;
            if text[start..].starts_with(wanted) {
                return Ok(Some((start, start + wanted.len())));
            }
            start += 1;
        }
        Ok(None)
    }

    /// Finds the next match, and moves `cursor` past it. One that ends where the last did is passed over.
    #[inline]
    pub(super) fn next(&mut self, cursor: &mut Cursor) -> Found {
        let mut at = cursor.at;
        while at <= self.text.len() {
            self.capture_count = 0;
            let end = self.rest(at, self.pattern);
            if let Some(stop) = self.stop {
                return Err(stop);
            }
            if let Some(end) = end.filter(|_| end != cursor.last_end) {
                *cursor = Cursor { at: if self.is_anchored { usize::MAX } else { end }, last_end: Some(end) };
                return Ok(Some((at, end)));
            }
            if self.is_anchored {
                break;
            }
            at += 1;
        }
        Ok(None)
    }

    /// What the last match has captured.
    #[inline]
    pub(super) fn captures(&self) -> impl ExactSizeIterator<Item = Result<Piece, Stop>> {
        self.captures[..self.capture_count].iter().map(|&(start, end)| match end {
            OPEN => Err(Stop::Malformed("unfinished capture")),
            POSITION => Ok(Piece::Number(start + 1)),
            _ => Ok(Piece::Text(start, end)),
        })
    }

    /// Counts steps, and says whether the search may go on.
    #[inline(always)]
    fn step(&mut self, count: usize) -> bool {
        self.steps += count as u64;
        self.steps < STEPS_IN_A_PAYMENT || self.settle()
    }

    #[cold]
    fn settle(&mut self) -> bool {
        (self.pay)(std::mem::take(&mut self.steps))
    }

    /// Ends the search. It gives a match, since that is what ends all backtracking.
    #[cold]
    fn stop(&mut self, stop: Stop) -> Option<usize> {
        self.stop = Some(stop);
        Some(0)
    }

    /// Where `pattern` ends, if it matches the text from `at` on.
    #[inline(always)]
    fn rest(&mut self, at: usize, pattern: &'a [u8]) -> Option<usize> {
        if self.depth == DEEPEST {
            return self.stop(Stop::Malformed("pattern too complex"));
        }
        if pattern.is_empty() {
            self.steps += 1;
            return Some(at);
        }
        self.depth += 1;
        let end = self.items(at, pattern);
        self.depth -= 1;
        end
    }

    fn items(&mut self, mut at: usize, mut pattern: &'a [u8]) -> Option<usize> {
        loop {
            if !self.step(2) {
                return self.stop(Stop::Refused);
            }
            match pattern {
                [] => return Some(at),
                [b'$'] => return (at == self.text.len()).then_some(at),
                [b'(', b')', after @ ..] => return self.capture(at, POSITION, after),
                [b'(', after @ ..] => return self.capture(at, OPEN, after),
                [b')', after @ ..] => return self.close_capture(at, after),
                [b'%', name @ (b'b' | b'f' | b'0'..=b'9'), after @ ..] => {
                    match self.special(at, *name, after) {
                        Ok(matched) => (at, pattern) = matched?,
                        Err(stop) => return self.stop(stop),
                    }
                }
                _ => {
                    let (class, after) = match Class::parse(pattern) {
                        Ok((class, length)) => (class, &pattern[length..]),
                        Err(message) => return self.stop(Stop::Malformed(message)),
                    };
                    (at, pattern) = match (self.fits(class, at), after) {
                        (false, [b'*' | b'?' | b'-', after @ ..]) => (at, after),
                        (false, _) => return None,
                        (true, [b'?', after @ ..]) => match self.rest(at + 1, after) {
                            Some(end) => return Some(end),
                            None => (at, after),
                        },
                        (true, [b'+', after @ ..]) => return self.longest(class, at + 1, after),
                        (true, [b'*', after @ ..]) => return self.longest(class, at, after),
                        (true, [b'-', after @ ..]) => return self.shortest(class, at, after),
                        (true, _) => (at + 1, after),
                    };
                }
            }
        }
    }

    #[inline(always)]
    fn fits(&mut self, class: Class<'_>, at: usize) -> bool {
        self.steps += class.steps() as u64;
        self.text.get(at).is_some_and(|&byte| class.has(byte))
    }

    fn longest(&mut self, class: Class<'_>, start: usize, after: &'a [u8]) -> Option<usize> {
        let mut end = start;
        if let Class::Set(_) = class {
            // A long set on a long text must be paid for on the way.
            while self.fits(class, end) {
                end += 1;
                if !self.step(0) {
                    return self.stop(Stop::Refused);
                }
            }
        } else {
            end += self.text[start..].iter().take_while(|&&byte| class.has(byte)).count();
            self.steps += (end - start) as u64;
        }
        (start..end + 1).rev().find_map(|at| self.rest(at, after))
    }

    fn shortest(&mut self, class: Class<'_>, mut at: usize, after: &'a [u8]) -> Option<usize> {
        loop {
            let end = self.rest(at, after);
            if end.is_some() || !self.fits(class, at) {
                return end;
            }
            at += 1;
        }
    }

    #[inline(always)]
    fn capture(&mut self, at: usize, kind: usize, after: &'a [u8]) -> Option<usize> {
        let Some(capture) = self.captures.get_mut(self.capture_count) else {
            return self.stop(Stop::Malformed("too many captures"));
        };
        *capture = (at, kind);
        self.capture_count += 1;
        let end = self.rest(at, after);
        if end.is_none() {
            self.capture_count -= 1;
        }
        end
    }

    #[inline(always)]
    fn close_capture(&mut self, at: usize, after: &'a [u8]) -> Option<usize> {
        let Some(index) = self.captures[..self.capture_count].iter().rposition(|&(_, end)| end == OPEN)
        else {
            return self.stop(Stop::Malformed("invalid pattern capture"));
        };
        self.captures[index].1 = at;
        let end = self.rest(at, after);
        if end.is_none() {
            self.captures[index].1 = OPEN;
        }
        end
    }

    /// Matches `%b()`, `%f[..]` or `%1`, and gives the offset and the pattern that come after it.
    #[inline(never)]
    fn special(&mut self, at: usize, name: u8, after: &'a [u8]) -> Result<Option<(usize, &'a [u8])>, Stop> {
        match (name, after) {
            (b'b', [open, close, after @ ..]) => Ok(self.balanced(at, *open, *close).map(|end| (end, after))),
            (b'b', _) => Err(Stop::Malformed("malformed pattern (missing arguments to '%b')")),
            (b'f', [b'[', ..]) => {
                let (set, length) = Class::parse(after).map_err(Stop::Malformed)?;
                self.steps += 2 * set.steps() as u64;
                let has = |at: usize| set.has(self.text.get(at).copied().unwrap_or(0));
                Ok((!has(at.wrapping_sub(1)) && has(at)).then(|| (at, &after[length..])))
            }
            (b'f', _) => Err(Stop::Malformed("missing '[' after '%f' in pattern")),
            _ => match self.captures[..self.capture_count].get(usize::from(name.wrapping_sub(b'1'))) {
                None | Some((_, OPEN)) => Err(Stop::NoCapture(name - b'0')),
                Some((_, POSITION)) => Ok(None),
                Some(&(start, end)) => {
                    self.steps += ((end - start) / BYTES_IN_A_STEP) as u64;
                    Ok(self.text[at..]
                        .starts_with(&self.text[start..end])
                        .then_some((at + end - start, after)))
                }
            },
        }
    }

    fn balanced(&mut self, start: usize, open: u8, close: u8) -> Option<usize> {
        let (inside, mut level) = (self.text[start..].strip_prefix(&[open])?, 1_usize);
        let length = inside.iter().position(|&byte| {
            level = if byte == close { level - 1 } else { level + usize::from(byte == open) };
            level == 0
        });
        self.steps += length.unwrap_or(inside.len()) as u64;
        Some(start + length? + 2)
    }
}
