//! Keeps the limits of one run.
//!
//! A limit that has been reached is a state of the run and not an error value, because a script can catch or replace
//! any error.

use std::cell::{Cell, OnceCell};
use std::time::{Duration, Instant};

use crate::{LimitReached, Limits};

/// How much work Lua is handed at a time. The clock is read between two portions.
const PORTION: i64 = 4096;

pub(crate) struct Guard<'a> {
    limits: &'a Limits,
    /// `None` if there is no clock.
    start: Option<Instant>,
    /// The part of the budget that Lua has not been handed.
    work_left: Cell<i64>,
    reached: OnceCell<LimitReached>,
    /// Whether the scripts have been stopped once, which is when their line is noted.
    pub(crate) has_raised: Cell<bool>,
}

impl<'a> Guard<'a> {
    #[inline]
    pub(crate) fn new(limits: &'a Limits) -> Self {
        Self {
            limits,
            start: (limits.time != Duration::MAX).then(Instant::now),
            work_left: limits.work.map_or(i64::MAX, |units| units.try_into().unwrap_or(i64::MAX)).into(),
            reached: OnceCell::new(),
            has_raised: false.into(),
        }
    }

    /// The first limit that the run has reached.
    #[inline]
    pub(crate) fn reached(&self) -> Option<&LimitReached> {
        self.reached.get()
    }

    pub(crate) fn halt(&self, limit: LimitReached) {
        _ = self.reached.set(limit);
    }

    pub(crate) fn halt_for_memory(&self) {
        self.halt(LimitReached::Memory(self.limits.memory));
    }

    #[inline]
    pub(crate) fn work_left(&self) -> i64 {
        self.work_left.get()
    }

    #[inline]
    pub(crate) fn take_portion(&self) -> i64 {
        let portion = self.work_left.get().min(PORTION);
        self.work_left.update(|left| left - portion);
        portion
    }

    /// Settles the work that Lua has done beyond its portion. Gives the next one, unless a limit has been reached.
    pub(crate) fn settle(&self, debt: i64) -> Option<i64> {
        self.work_left.update(|left| left.saturating_sub(debt));
        if let Some(budget) = self.limits.work.filter(|_| self.work_left.get() < 0) {
            self.halt(LimitReached::Work(budget));
        } else if self.start.is_some_and(|start| start.elapsed() > self.limits.time) {
            self.halt(LimitReached::Time(self.limits.time));
        }
        self.reached().is_none().then(|| self.take_portion())
    }
}
