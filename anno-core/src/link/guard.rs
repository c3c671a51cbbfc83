//! Lets a validator index a table of prototypes with a reference that dangles, and get a report instead of a panic.
//!
//! Indexing with a missing name normally panics. Inside [`guarded`] it unwinds without a panic message, and the
//! reader reports the name.

use crate::Report;

/// Whether [`guarded`] can catch anything in this build.
pub(crate) const CAN_CATCH: bool = cfg!(all(feature = "std", panic = "unwind"));

/// Unwraps the result of looking up a prototype. A failure unwinds to [`guarded`], or else panics.
#[inline]
#[track_caller]
pub(super) fn found<T>(result: Result<T, Report>) -> T {
    match result {
        Ok(value) => value,
        Err(report) => not_found(report),
    }
}

#[cold]
#[track_caller]
fn not_found(report: Report) -> ! {
    #[cfg(all(feature = "std", panic = "unwind"))]
    if IS_GUARDED.get() {
        std::panic::resume_unwind(alloc::boxed::Box::new(NotFound(report)));
    }
    panic!("{report}")
}

#[cfg(all(feature = "std", panic = "unwind"))]
struct NotFound(Report);

#[cfg(all(feature = "std", panic = "unwind"))]
std::thread_local!(static IS_GUARDED: core::cell::Cell<bool> = const { core::cell::Cell::new(false) });

/// Runs `validator`. The error is the report of a prototype that it did not find. Any real panic goes on.
#[cfg(all(feature = "std", panic = "unwind"))]
#[inline]
pub(crate) fn guarded<R>(validator: impl FnOnce() -> R) -> Result<R, Report> {
    use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

    let outer = IS_GUARDED.replace(true);
    // A validator only has a shared borrow of the value.
    let result = catch_unwind(AssertUnwindSafe(validator));
    IS_GUARDED.set(outer);
    result.map_err(|payload| payload.downcast::<NotFound>().unwrap_or_else(|panic| resume_unwind(panic)).0)
}

#[cfg(not(all(feature = "std", panic = "unwind")))]
#[inline]
pub(crate) fn guarded<R>(validator: impl FnOnce() -> R) -> Result<R, Report> {
    Ok(validator())
}
