//! Walking a table's entries, which is where limits are counted and paths are built.
//!
//! A debug build inlines none of these functions, since their stack frames would add to that of every level of
//! nesting.

use alloc::{collections::BTreeMap, format, string::String};

use super::expect::Unexpected;
use super::{Cursor, Order, Reader, State, Token};
use crate::log::{Draft, Log};
use crate::path::Step;
use crate::{Path, ProblemKind, Segment, words};

/// A length that the input only claims must not decide how much is allocated.
const MOST_RESERVED: usize = 1024;

/// Which of the three tokens for a table announced one.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(usize)]
pub enum TableKind {
    /// [`Token::List`].
    List,
    /// [`Token::Map`].
    Map,
    /// [`Token::Table`].
    Table,
}

impl TableKind {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn of(token: Token<'_>) -> Result<Self, Unexpected> {
        match token {
            Token::List => Ok(Self::List),
            Token::Map => Ok(Self::Map),
            Token::Table => Ok(Self::Table),
            other => Err(Unexpected::new(other)),
        }
    }

    #[inline]
    pub(super) fn first_index(self) -> i64 {
        i64::from(self == Self::Table)
    }

    #[cold]
    pub(super) fn before_the_start(self) -> Draft {
        Draft::new(ProblemKind::UnknownKey, format!("a list starts at [{}]", self.first_index()))
    }
}

/// A table that is being read.
pub(crate) struct OpenTable {
    pub(super) cursor: Cursor,
    pub(super) kind: TableKind,
    /// Where this table's problems begin in the log.
    pub(super) first_problem: usize,
    /// Where the current entry's problems begin.
    placed: usize,
}

impl OpenTable {
    /// A table that has yet to be [entered](Reader::enter_in_place).
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new(kind: TableKind) -> Self {
        Self { cursor: Cursor { start: 0, seen: 0, len: None, entry: 0 }, kind, first_problem: 0, placed: 0 }
    }

    /// Notes that the source has opened the table.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn begin(&mut self, state: &mut State) {
        state.depth += 1;
        self.placed = state.log.len();
        self.first_problem = self.placed;
    }

    /// Counts an entry for which [`State::has_values_left`] has found room.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn count_entry(&mut self, state: &mut State) {
        self.cursor.seen += 1;
        state.count_value();
    }

    /// How many items a list should reserve room for.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn room(&self) -> usize {
        self.cursor.len.unwrap_or(0).min(MOST_RESERVED)
    }
}

impl Reader<'_> {
    pub(super) fn enter(&mut self, kind: TableKind, order: Order) -> Option<OpenTable> {
        let mut open = OpenTable::new(kind);
        self.enter_in_place(&mut open, order).then_some(open)
    }

    /// As [`enter`](Self::enter), but fills `open` where it is. In the hot loops a copy of it is costly.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn enter_in_place(&mut self, open: &mut OpenTable, order: Order) -> bool {
        if self.state.depth >= self.state.options.max_depth {
            return self.state.stop(|options| words::too_deep(options.max_depth));
        }
        if !self.state.has_stack() {
            return false;
        }
        if let Err(problem) = self.source.open(&mut open.cursor, order) {
            let draft = problem.clone().into();
            return self.refuse::<()>(draft).is_some();
        }
        open.begin(self.state);
        true
    }

    /// Moves to the next entry. Whatever was logged since the last call goes under the last key.
    ///
    /// A key that is neither text nor an integer comes as [`Token::Null`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn next_key(&mut self, open: &mut OpenTable) -> Option<Token<'_>> {
        if self.state.log.len() != open.placed && !self.place_problems(open) {
            return None;
        }
        // Rebuilding the token keeps it in registers; copying it whole stalls the processor.
        let key = match self.source.entry(&mut open.cursor) {
            Some(Token::Bytes(name)) => Token::Bytes(name),
            Some(Token::Int(index)) => Token::Int(index),
            None => {
                self.state.depth -= 1;
                return None;
            }
            Some(other) => unusual_key(other, &mut self.state.log, open.cursor.entry)?,
        };
        open.cursor.seen += 1;
        self.state.spend_values(1).then_some(key)
    }

    #[cold]
    fn place_problems(&mut self, open: &mut OpenTable) -> bool {
        let (step, offset) = (self.step(open), self.entry_offset(open));
        let log = &mut self.state.log;
        log.nest(open.placed, step.segment(), offset);
        log.trim(open.first_problem);
        open.placed = log.len();
        !log.is_stopped()
    }

    /// The current entry's key, as a step of a path.
    pub(crate) fn step(&mut self, open: &OpenTable) -> Step {
        let step = match self.source.key(&open.cursor) {
            Token::Int(index) => return Step::Index(index),
            Token::Str(name) => name.into(),
            Token::Bytes(name) => String::from_utf8_lossy(name).into_owned(),
            other => match Unexpected::new(other) {
                Unexpected::Scalar(text) => format!("({text})"),
                Unexpected::Null => "(null)".into(),
                _ => "(a table)".into(),
            },
        };
        self.state.spend_memory(step.len());
        Step::Name(step)
    }

    pub(super) fn entry_offset(&self, open: &OpenTable) -> Option<usize> {
        self.source.offset().map(|_| open.cursor.entry)
    }

    /// Leaves a table early, and stands at it again.
    pub(super) fn abandon(&mut self, open: OpenTable) {
        if !self.state.log.is_stopped() {
            // The source may already have sorted the unread entries, so they count toward the limit too.
            self.state.spend_values(open.cursor.len.unwrap_or(0).saturating_sub(open.cursor.seen));
            self.state.depth -= 1;
            self.source.rewind(open.cursor.start);
        }
    }

    /// Moves past the current value, whatever it is.
    pub(super) fn skip(&mut self) {
        if self.source.is_tree() || self.state.log.is_stopped() {
            return;
        }
        let kind = match self.source.value() {
            Token::Broken(problem) => {
                let draft = problem.clone().into();
                self.refuse::<()>(draft);
                return;
            }
            Token::List => TableKind::List,
            Token::Map | Token::Table => TableKind::Map,
            _ => return,
        };
        if let Some(mut open) = self.enter(kind, Order::Any) {
            while self.next_key(&mut open).is_some() {
                self.skip();
            }
        }
    }

    /// Logs a problem with the current entry as a whole, and moves past its value.
    #[cold]
    pub(crate) fn reject_entry(&mut self, draft: Draft) {
        self.state.log.push(draft);
        self.skip();
    }

    /// Reads a finished table again, to report each repeated key with the position of its first use.
    ///
    /// Two keys are the same if `identify` gives the same step for both. `known` lists further entries that repeat a
    /// key in another spelling, by their [`Cursor::seen`] in ascending order.
    #[cold]
    pub(super) fn report_repeats(
        &mut self,
        finished: &OpenTable,
        known: &[usize],
        identify: &dyn Fn(Segment<'_>) -> Option<Step>,
    ) {
        if self.state.log.is_stopped() {
            return;
        }
        self.source.rewind(finished.cursor.start);
        let Some(mut open) = self.enter(finished.kind, Order::Sorted) else { return };
        let mut firsts: BTreeMap<Step, (Step, Option<usize>)> = BTreeMap::new();
        while self.next_key(&mut open).is_some() {
            let (step, offset) = (self.step(&open), self.entry_offset(&open));
            let identity = identify(step.segment());
            if let Some((first, first_offset)) = identity.as_ref().and_then(|id| firsts.get(id)) {
                let mut draft = Draft::new(ProblemKind::Repeated, repeat_message(first, &step));
                draft.first_offset = *first_offset;
                self.state.log.push(draft);
            } else if known.binary_search(&open.cursor.seen).is_ok() {
                let message = "this key means the same as an earlier one";
                self.state.log.push(Draft::new(ProblemKind::Repeated, message));
            } else {
                firsts.extend(identity.map(|identity| (identity, (step, offset))));
            }
            self.skip();
        }
    }
}

/// Handles a key that is neither bytes nor an integer. `offset` is where it stands, which comes from the
/// cursor because `key` still borrows the source.
#[inline(never)]
fn unusual_key<'a>(key: Token<'a>, log: &mut Log, offset: usize) -> Option<Token<'a>> {
    match key {
        Token::Str(name) => Some(Token::Bytes(name.as_bytes())),
        Token::Broken(problem) => {
            log.stop_at(problem, offset);
            None
        }
        _ => Some(Token::Null),
    }
}

pub(super) fn repeat_message(first: &Step, second: &Step) -> String {
    let spell = |step: &Step| match step {
        Step::Name(name) => words::quoted(name),
        Step::Index(_) => format!("item {}", Path::from_iter([step.segment()])),
    };
    if first == second {
        format!("{} is given twice", spell(first))
    } else {
        format!("this is given twice, as {} and as {}", spell(first), spell(second))
    }
}
