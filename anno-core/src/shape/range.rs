//! The bounds of a `range` or `len` attribute, with their type erased, for messages and tools.

use core::fmt;
use core::ops::Bound;

use crate::Value;

/// The numbers that a field's `range` allows. It displays as words: "a number from 0 to 100".
#[derive(Clone, Debug)]
pub struct Range {
    pub(crate) start: Bound<Value>,
    pub(crate) end: Bound<Value>,
}

impl Range {
    /// The lower end.
    pub fn start(&self) -> Bound<&Value> {
        self.start.as_ref()
    }

    /// The upper end.
    pub fn end(&self) -> Bound<&Value> {
        self.end.as_ref()
    }

    /// The least and the greatest integer in the range, where it has such an end.
    pub(crate) fn integers(&self) -> (Option<i128>, Option<i128>) {
        let inclusive = |bound: Bound<&Value>, inward: i128| match bound {
            Bound::Included(end) => end.as_int(),
            Bound::Excluded(end) => end.as_int()?.checked_add(inward),
            Bound::Unbounded => None,
        };
        (inclusive(self.start(), 1), inclusive(self.end(), -1))
    }

    /// The least and the greatest length in the range.
    pub(crate) fn lengths(&self) -> (usize, Option<usize>) {
        let (min, max) = self.integers();
        let length = |end: i128| usize::try_from(end).unwrap_or(0);
        (min.map_or(0, length), max.map(length))
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use Bound::{Excluded, Included, Unbounded};
        match (&self.start, &self.end) {
            (Unbounded, Unbounded) => f.write_str("any number"),
            (Unbounded, Included(end)) => write!(f, "a number of at most {end}"),
            (Unbounded, Excluded(end)) => write!(f, "a number below {end}"),
            (Included(start), Unbounded) => write!(f, "a number of at least {start}"),
            (Included(start), Included(end)) => write!(f, "a number from {start} to {end}"),
            (Included(start), Excluded(end)) => write!(f, "a number of at least {start} and below {end}"),
            (Excluded(start), Unbounded) => write!(f, "a number above {start}"),
            (Excluded(start), Included(end)) => write!(f, "a number above {start} and at most {end}"),
            (Excluded(start), Excluded(end)) => write!(f, "a number above {start} and below {end}"),
        }
    }
}
