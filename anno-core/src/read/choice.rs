//! Reading a value that has several possible meanings, by trying each.

use super::expect::{Class, Unexpected};
use super::table::TableKind;
use super::{Mode, Order, Reader, Token};
use crate::ProblemKind;
use crate::report::LogMark;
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
    wrong_type: bool,
    /// The table's own unknown and missing keys, which say more than faults deeper in.
    misfit_keys: usize,
    failed: bool,
    problems: usize,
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

    /// Reads the value as the first candidate that fits it, or else as the closest.
    pub(super) fn choose(
        &mut self,
        shape: &Shape,
        mode: Mode,
        class: Class,
        candidates: &mut dyn Iterator<Item = usize>,
        attempt: Attempt<'_>,
    ) -> bool {
        // Without this memory, unions inside unions take exponential time.
        let memo = (class == Class::Table && self.state.trials > 0)
            .then(|| (self.source.identity(), shape.id(), mode));
        if let Some(&winner) = memo.and_then(|key| self.state.winners.get(&key)) {
            return attempt(self, winner);
        }
        self.state.trials += 1;
        let (winner, ok) = self.try_each(shape, mode, candidates, attempt);
        self.state.trials -= 1;
        if self.state.trials == 0 {
            self.state.winners.clear();
        } else if let (Some(key), Some(winner)) = (memo, winner) {
            self.state.winners.insert(key, winner);
        }
        ok
    }

    fn try_each(
        &mut self,
        shape: &Shape,
        mode: Mode,
        candidates: &mut dyn Iterator<Item = usize>,
        attempt: Attempt<'_>,
    ) -> (Option<usize>, bool) {
        let (start, log, names) = (self.source.mark(), self.state.log.mark(), self.state.references.mark());
        let mut closest: Option<(Distance, usize)> = None;
        let mut candidates = candidates.peekable();
        while let Some(candidate) = candidates.next() {
            let ok = attempt(self, candidate);
            if self.state.log.is_stopped() || (ok && self.state.log.mark().warnings == log.warnings) {
                return (Some(candidate), ok);
            }
            let distance = self.distance(ok, log);
            if !distance.wrong_type && closest.is_none_or(|(least, _)| distance < least) {
                if candidates.peek().is_none() {
                    return (Some(candidate), ok);
                }
                closest = Some((distance, candidate));
            }
            self.source.rewind(start);
            self.state.log.rewind(log);
            self.state.references.rewind(names);
        }
        match closest {
            Some((_, candidate)) => (Some(candidate), attempt(self, candidate)),
            None => {
                let found = Unexpected::new(self.source.value());
                (None, self.wrong_type::<()>(found, shape, mode).is_some())
            }
        }
    }

    fn distance(&mut self, ok: bool, since: LogMark) -> Distance {
        let now = self.state.log.mark();
        let mut distance = Distance {
            wrong_type: false,
            misfit_keys: 0,
            failed: !ok,
            problems: (now.errors - since.errors) + (now.warnings - since.warnings),
        };
        for draft in self.state.log.settle(since.len) {
            match (draft.problem.kind, draft.problem.path.steps.len()) {
                (ProblemKind::WrongType, 0) => distance.wrong_type = true,
                (ProblemKind::UnknownKey | ProblemKind::UnknownName | ProblemKind::Missing, 1) => {
                    distance.misfit_keys += 1
                }
                (ProblemKind::Dangling, _) => distance.problems -= 1,
                _ => {}
            }
        }
        distance
    }
}
