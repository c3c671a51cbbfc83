//! Whether a limit has been reached.
//!
//! That is a state of the run and not an error value, because a script can catch or replace any error.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use crate::{LimitReached, Limits};

/// Keeps the limits of one sandbox.
#[derive(Debug)]
pub struct Guard {
    pub(crate) limits: Limits,
    /// Set by Lua's allocator.
    pub(crate) is_short_of_memory: AtomicBool,
    current: Mutex<Option<Current>>,
}

/// The run that is going on.
#[derive(Debug)]
struct Current {
    start: Instant,
    reached: Option<LimitReached>,
}

/// Ends a run, also when a panic unwinds through it.
struct Ending<'a>(&'a Guard);

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        *self.0.current() = None;
        self.0.is_short_of_memory.store(false, Ordering::Relaxed);
    }
}

impl Guard {
    pub(crate) fn new(limits: Limits) -> Self {
        Self { limits, is_short_of_memory: false.into(), current: Mutex::default() }
    }

    fn current(&self) -> MutexGuard<'_, Option<Current>> {
        self.current.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Does `work` as one run, or as a part of the run that is going on.
    pub fn timed<R>(&self, work: impl FnOnce() -> R) -> Result<R, LimitReached> {
        let is_outermost = self.current().is_none();
        let _ending = is_outermost.then(|| {
            *self.current() = Some(Current { start: Instant::now(), reached: None });
            Ending(self)
        });
        let result = work();
        self.reached().map_or(Ok(result), Err)
    }

    /// The first limit that this run has reached.
    pub fn reached(&self) -> Option<LimitReached> {
        let mut current = self.current();
        let current = current.as_mut()?;
        if self.is_short_of_memory.load(Ordering::Relaxed) {
            current.reached.get_or_insert(LimitReached::Memory(self.limits.memory));
        } else if current.start.elapsed() > self.limits.time {
            current.reached.get_or_insert(LimitReached::Time(self.limits.time));
        }
        current.reached.clone()
    }

    /// Ends the run at the scripts' next error. The caller then raises one.
    pub fn halt(&self, limit: LimitReached) {
        if let Some(current) = &mut *self.current() {
            current.reached.get_or_insert(limit);
        }
    }
}
