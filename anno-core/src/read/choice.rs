//! Reads a value that has several possible readings, such as the variants of an untagged enum, by trying each and
//! rewinding.
//!
//! If no candidate fits, the closest is read again, so that the report has its problems alone.

use alloc::vec::Vec;

use super::expect::{TokenClass, Unexpected};
use super::table::TableKind;
use super::{Mode, Order, Reader, Token};
use crate::ProblemKind;
use crate::log::Draft;
use crate::path::Step;
use crate::shape::Shape;

/// What the current value looks like, seen without taking it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Peek {
    Scalar,
    Empty,
    /// A table with items, and perhaps named keys too.
    Items,
    Named,
}

/// How far an attempt was from fitting. Less is closer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Distance {
    /// How many of the table's own entries suggest that it was meant for another candidate.
    foreign: usize,
    /// How many of the table's own keys are misspelt or missing. They weigh more than problems further in.
    misspelt_or_missing: usize,
    failed: bool,
    problems: usize,
}

/// An attempt that did not fit. Its [`Distance`] is computed only if no candidate fits.
struct Miss {
    candidate: usize,
    failed: bool,
    problems: usize,
    drafts: Vec<Draft>,
}

type Attempt<'a> = &'a mut dyn FnMut(&mut Reader<'_>, usize) -> bool;

impl Reader<'_> {
    pub(crate) fn peek(&mut self) -> Option<Peek> {
        let mark = self.source.mark();
        let kind = match self.source.value() {
            Token::List => TableKind::List,
            Token::Map => TableKind::Map,
            Token::Table => TableKind::Table,
            _ => {
                self.source.rewind(mark);
                return Some(Peek::Scalar);
            }
        };
        let mut open = self.enter(kind, Order::Sorted)?;
        let peek = match self.next_key(&mut open) {
            Some(Token::Int(_)) => Peek::Items,
            Some(_) => Peek::Named,
            None => Peek::Empty,
        };
        if peek == Peek::Empty {
            self.source.rewind(mark);
        } else {
            self.abandon(open);
        }
        (!self.state.log.is_stopped()).then_some(peek)
    }

    /// Whether the current value is a table with one key, a name that `wanted` accepts. It stays current.
    pub(crate) fn peek_only_key(&mut self, wanted: impl Fn(&[u8]) -> bool) -> Option<bool> {
        let mark = self.source.mark();
        let Ok(kind) = TableKind::of(self.source.value()) else {
            self.source.rewind(mark);
            return Some(false);
        };
        let mut open = self.enter(kind, Order::Sorted)?;
        let mut seen = false;
        while let Some(key) = self.next_key(&mut open) {
            if seen || !key.as_bytes().is_some_and(&wanted) {
                self.abandon(open);
                return (!self.state.log.is_stopped()).then_some(false);
            }
            seen = true;
            self.skip();
        }
        if self.state.log.is_stopped() {
            return None;
        }
        self.source.rewind(mark);
        Some(seen)
    }

    /// Reads the value as the first candidate that fits it, or else as the closest. A candidate fits if it gives no
    /// error and no warning. `stored` is the candidate that the value was written as, which fits even with warnings.
    pub(super) fn choose(
        &mut self,
        shape: &Shape,
        mode: Mode,
        class: TokenClass,
        stored: Option<usize>,
        candidates: &mut dyn Iterator<Item = usize>,
        attempt: Attempt<'_>,
    ) -> bool {
        // Without remembering the winner for each table, unions inside unions take exponential time.
        let memo = (class == TokenClass::Table && self.state.trials > 0)
            .then(|| (self.source.identity(), shape.id(), mode));
        if let Some(&winner) = memo.and_then(|key| self.state.winners.get(&key)) {
            return self.read_as_winner(winner, shape, mode, attempt);
        }
        self.state.trials += 1;
        let (winner, ok) = self.try_each(shape, mode, stored, candidates, attempt);
        self.state.trials -= 1;
        if self.state.trials == 0 {
            self.state.winners.clear();
        } else if let Some(key) = memo {
            self.state.winners.insert(key, winner);
        }
        ok
    }

    fn try_each(
        &mut self,
        shape: &Shape,
        mode: Mode,
        stored: Option<usize>,
        candidates: &mut dyn Iterator<Item = usize>,
        attempt: Attempt<'_>,
    ) -> (Option<usize>, bool) {
        let (start, log, names) = (self.source.mark(), self.state.log.mark(), self.state.references.mark());
        let mut misses = Vec::new();
        for candidate in candidates {
            let failed = !attempt(self, candidate);
            let now = self.state.log.mark();
            let is_clean = now.warnings - now.advice == log.warnings - log.advice;
            if self.state.log.is_stopped() || (!failed && (is_clean || stored == Some(candidate))) {
                return (Some(candidate), !failed);
            }
            let problems = (now.errors - log.errors) + (now.warnings - log.warnings);
            misses.push(Miss { candidate, failed, problems, drafts: self.state.log.take_since(log) });
            self.source.rewind(start);
            self.state.references.rewind(names);
        }
        misses.retain(|miss| !miss.drafts.iter().any(has_wrong_type_at_root));
        let closest = misses.iter().min_by_key(|miss| (misses.len() > 1).then(|| self.distance(miss)));
        let winner = closest.map(|miss| miss.candidate);
        (winner, !self.state.log.is_stopped() && self.read_as_winner(winner, shape, mode, attempt))
    }

    /// Reads the value as `winner`, or reports that no candidate takes its type.
    fn read_as_winner(
        &mut self,
        winner: Option<usize>,
        shape: &Shape,
        mode: Mode,
        attempt: Attempt<'_>,
    ) -> bool {
        if let Some(winner) = winner {
            return attempt(self, winner);
        }
        let found = match self.peek() {
            Some(Peek::Scalar) => Unexpected::new(self.source.value()),
            Some(Peek::Empty) => Unexpected::Table("an empty table"),
            Some(Peek::Items) => Unexpected::Table("a list"),
            Some(Peek::Named) => Unexpected::Table("a table with named keys"),
            None => return false,
        };
        self.wrong_type::<()>(found, shape, mode).is_some()
    }

    #[cold]
    fn distance(&mut self, miss: &Miss) -> Distance {
        use ProblemKind::{Dangling, Missing, UnknownKey, UnknownName, WrongType};

        let mut distance =
            Distance { foreign: 0, misspelt_or_missing: 0, failed: miss.failed, problems: miss.problems };
        for draft in &miss.drafts {
            match (draft.problem.kind, &draft.problem.path.steps[..]) {
                (Dangling, _) => distance.problems -= 1,
                (WrongType, [Step::Index(_)]) => distance.foreign += 1,
                (kind, [_]) if kind == UnknownKey || draft.picks_variant => {
                    let (is_near, names_tried) = draft.is_near_miss();
                    self.state.spend_values(names_tried);
                    *if is_near { &mut distance.misspelt_or_missing } else { &mut distance.foreign } += 1;
                }
                (UnknownName | Missing, [_]) => distance.misspelt_or_missing += 1,
                _ => {}
            }
        }
        distance
    }
}

fn has_wrong_type_at_root(draft: &Draft) -> bool {
    draft.problem.kind == ProblemKind::WrongType && draft.problem.path.is_empty()
}
