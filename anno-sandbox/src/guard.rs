//! Whether a limit has been reached.
//!
//! That is a state of the run and not an error value, because a script can catch or replace any error.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::{LimitReached, Limits};

/// How much work Lua is handed at a time. It counts that down by itself, and then asks for more.
const PORTION: i64 = 10_000;

/// Keeps the limits of one sandbox. A run without a clock that reaches no limit takes no lock.
#[derive(Debug)]
pub struct Guard {
    pub(crate) limits: Limits,
    /// Set by Lua's allocator.
    pub(crate) is_short_of_memory: AtomicBool,
    is_running: AtomicBool,
    /// Whether Lua has yet to be told that a new run has begun.
    is_new: AtomicBool,
    /// Whether the library holds something that it must forget before the next run.
    pub(crate) has_leftovers: AtomicBool,
    /// The part of the budget that Lua has not been handed.
    work_left: AtomicI64,
    /// Whether `current` holds a limit.
    is_halted: AtomicBool,
    current: Mutex<Current>,
}

/// The run that is going on.
#[derive(Debug, Default)]
struct Current {
    start: Option<Instant>,
    reached: Option<LimitReached>,
}

/// Ends a run, also when a panic unwinds through it.
pub(crate) struct Ending<'a>(&'a Guard);

impl Drop for Ending<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.0.is_halted.load(Relaxed) {
            self.0.forget_limit();
        }
        for flag in [&self.0.is_halted, &self.0.is_running, &self.0.is_short_of_memory] {
            flag.store(false, Relaxed);
        }
    }
}

impl Guard {
    pub(crate) fn new(limits: Limits) -> Self {
        let [is_short_of_memory, is_running, is_new, has_leftovers, is_halted] = Default::default();
        let (work_left, current) = Default::default();
        Self { limits, is_short_of_memory, is_running, is_new, has_leftovers, work_left, is_halted, current }
    }

    fn current(&self) -> MutexGuard<'_, Current> {
        self.current.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    pub(crate) fn has_clock(&self) -> bool {
        self.limits.time != Duration::MAX
    }

    /// The work that Lua has in hand when a run begins.
    #[inline]
    pub(crate) fn first_portion(&self) -> i64 {
        self.budget().min(PORTION)
    }

    #[inline]
    fn budget(&self) -> i64 {
        self.limits.work.map_or(i64::MAX, |units| units.try_into().unwrap_or(i64::MAX))
    }

    /// Does `work` as one run, or as a part of the run that is going on.
    #[inline(always)]
    pub fn timed<R>(&self, work: impl FnOnce() -> R) -> Result<R, LimitReached> {
        let _run = self.enter();
        let result = work();
        self.reached().map_or(Ok(result), Err)
    }

    /// Begins a run that lasts until the result is dropped, unless one is going on.
    #[inline(always)]
    pub(crate) fn enter(&self) -> Option<Ending<'_>> {
        (!self.is_running.load(Relaxed)).then(|| self.begin())
    }

    #[inline]
    fn begin(&self) -> Ending<'_> {
        if self.has_clock() {
            self.start_clock();
        }
        self.work_left.store(self.budget() - self.first_portion(), Relaxed);
        self.is_short_of_memory.store(false, Relaxed);
        self.is_running.store(true, Relaxed);
        self.is_new.store(true, Relaxed);
        Ending(self)
    }

    fn start_clock(&self) {
        self.current().start = Some(Instant::now());
    }

    #[cold]
    fn forget_limit(&self) {
        self.current().reached = None;
    }

    /// Gives `true` once for each run.
    #[inline]
    pub(crate) fn take_is_new(&self) -> bool {
        let is_new = self.is_new.load(Relaxed);
        self.is_new.store(false, Relaxed);
        is_new
    }

    /// The first limit that this run has reached.
    #[inline]
    pub fn reached(&self) -> Option<LimitReached> {
        let may_have =
            self.is_short_of_memory.load(Relaxed) | self.is_halted.load(Relaxed) | self.has_clock();
        if may_have { self.check_limits() } else { None }
    }

    fn check_limits(&self) -> Option<LimitReached> {
        if self.is_short_of_memory.load(Relaxed) {
            self.halt(LimitReached::Memory(self.limits.memory));
        } else if self.has_clock() && self.is_overdue() {
            self.halt(LimitReached::Time(self.limits.time));
        }
        if self.is_halted.load(Relaxed) { self.current().reached.clone() } else { None }
    }

    fn is_overdue(&self) -> bool {
        self.current().start.is_some_and(|start| start.elapsed() > self.limits.time)
    }

    /// Ends the run at the scripts' next error. The caller then raises one.
    pub fn halt(&self, limit: LimitReached) {
        if self.is_running.load(Relaxed) {
            self.current().reached.get_or_insert(limit);
            self.is_halted.store(true, Relaxed);
        }
    }

    /// Takes work from the budget, and says whether the run may go on.
    #[inline]
    pub(crate) fn spend(&self, units: u64) -> bool {
        if let (Some(budget), true) = (self.limits.work, self.is_running.load(Relaxed)) {
            let left = self.work_left.load(Relaxed).saturating_sub_unsigned(units);
            self.work_left.store(left, Relaxed);
            if left < 0 {
                self.halt(LimitReached::Work(budget));
            }
        }
        self.reached().is_none()
    }

    /// Settles the `debt` that Lua has run up, and gives its next portion, unless a limit has been reached.
    pub(crate) fn next_portion(&self, debt: u64) -> Option<i64> {
        if !self.spend(debt) {
            return None;
        }
        if self.limits.work.is_none() || !self.is_running.load(Relaxed) {
            return Some(PORTION);
        }
        let left = self.work_left.load(Relaxed);
        self.work_left.store(left - left.min(PORTION), Relaxed);
        Some(left.min(PORTION))
    }
}
