//! Writing and reading the game's state and the world, in which Rust may have broken any rule of reading.

use std::panic::{AssertUnwindSafe, catch_unwind};

use anno_core::dynamic::Dynamic;
use anno_core::visit::Visit;
use anno_core::{Options, Problem, ProblemKind, Report, context};

/// Maps and sets that have an order of their own keep it. Only the stack limits the depth.
pub(crate) fn write<T: Visit + ?Sized>(value: &T) -> Result<Vec<u8>, Report> {
    anno_binary::__private::to_vec_in_own_order(
        value,
        &Options::new().keep_broken_values().max_depth(usize::MAX),
    )
}

/// Raises the limits in step with the size of the input, so that a large game opens and a small file cannot be a bomb.
pub(super) fn with_room(options: &Options, bytes: &[u8]) -> Options {
    let [_, _, values, memory] = options.limits();
    let more = |limit: usize, for_each_byte| limit.saturating_add(bytes.len().saturating_mul(for_each_byte));
    options.clone().max_values(more(values, 16)).max_memory(more(memory, 256))
}

/// What a value that has been read does not follow.
pub(crate) struct Flaws {
    /// One for each broken rule, and for each unknown key that the options let pass.
    pub(crate) warnings: Report,
    /// The first place that lies deeper than `max_depth`.
    pub(crate) too_deep: Option<Problem>,
}

/// Replaces `value` with what [`write`] gave, and links nothing.
pub(crate) fn read_over(value: &mut dyn Dynamic, bytes: &[u8], options: &Options) -> Result<Flaws, Report> {
    let options = with_room(options, bytes).link(false).keep_broken_values();
    // A conversion may rely on the rules of its stand-in, which these bytes need not follow.
    let mut read = |options: &Options| {
        catch_unwind(AssertUnwindSafe(|| anno_binary::__private::read_over(value, bytes, options)))
            .unwrap_or_else(|_| {
                Err(Problem::new(ProblemKind::Invalid, "one of the game's conversions has panicked").into())
            })
    };
    match read(&options) {
        Err(ref report)
            if let [limit] = report.problems()
                && limit.kind() == ProblemKind::Limit =>
        {
            Ok(Flaws { warnings: read(&options.max_depth(usize::MAX))?, too_deep: Some(limit.clone()) })
        }
        outcome => Ok(Flaws { warnings: outcome?, too_deep: None }),
    }
}

/// Writes `value` and reads it back into `room`. Only that shows whether each of its stand-ins converts back, and a save
/// that does not open must not take the place of one that does.
pub(super) fn proven<T: Visit + ?Sized>(value: &T, room: &mut dyn Dynamic) -> Result<Vec<u8>, Report> {
    let bytes = write(value)?;
    // A context that was provided for writing need not suit reading.
    context::if_none_is_needed(|| read_over(room, &bytes, &Options::new())).transpose()?;
    Ok(bytes)
}
