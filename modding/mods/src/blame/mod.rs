//! Finds the lines that wrote a value, by a replay: the scripts run again, with calls added that note each write.
//!
//! The scripts are deterministic, so the second run builds the same tables, and a clean load pays
//! nothing for any of this. `rewrite` marks the source, `recorder` and `record.lua` take notes while it
//! runs, and `answers` and `query.lua` read those notes.

mod answers;
mod recorder;
mod rewrite;

use std::sync::Arc;

use anno_lua::mlua;
pub use answers::Change;
pub(crate) use answers::{Retest, Trace};
use recorder::Recorder;

use crate::report::{Diagnostic, Diagnostics};
use crate::run::{Finished, Plan};

/// Runs the scripts with `print` muted and a deadline of their own, and lets `ask` question the trace.
pub(crate) fn replay<R: Send + 'static>(
    plan: &Arc<Plan>,
    ask: impl FnOnce(&Finished, Trace<'_>) -> mlua::Result<R> + Send + 'static,
) -> Result<R, Diagnostics> {
    let recorder = Arc::new(Recorder::new(plan.config.memory_limit));
    plan.run_observed(Some(recorder.clone()), move |finished| {
        ask(finished, Trace::new(finished, &recorder))
            .map_err(|error| Diagnostic::error(error.to_string()).into())
    })?
}

/// Points each error at the line that wrote the value at its path.
#[cfg(feature = "runtime")]
#[doc(hidden)]
pub fn locate_each(plan: &Arc<Plan>, errors: Vec<(anno_core::Path, Diagnostic)>) -> Vec<Diagnostic> {
    let bare: Vec<_> = errors.iter().map(|(_, error)| error.clone()).collect();
    let located = find_lines(plan, |_, mut trace| {
        errors.into_iter().map(|(path, error)| trace.locate(&path, &[], error)).collect()
    });
    located.unwrap_or_else(|reason| {
        bare.into_iter().map(|error| error.note(format!("no line is shown, because {reason}"))).collect()
    })
}

/// A [`replay`] for a report, which can do without lines. An error is the reason why it has none.
pub(crate) fn find_lines<R: Send + 'static>(
    plan: &Arc<Plan>,
    ask: impl FnOnce(&Finished, Trace<'_>) -> mlua::Result<R> + Send + 'static,
) -> Result<R, String> {
    let answer = replay(plan, move |finished, trace| match trace.unmarked() {
        Some(script) => {
            Ok(Err(format!("`{script}` is too close to Lua's limits on variables and nesting to be traced")))
        }
        None => ask(finished, trace).map(Ok),
    });
    answer.map_err(|failure| {
        let cause = failure.iter().next().map_or("", Diagnostic::message);
        format!("running the scripts again failed: {cause}")
    })?
}
