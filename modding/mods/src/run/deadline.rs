//! Enforces the time limit from another thread, since the sandbox cannot interrupt the game's own functions.

use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use super::{Finished, Run, failure};
use crate::config::Progress;
use crate::report::{Diagnostic, Diagnostics};

const TICK: Duration = Duration::from_millis(100);
/// How long the scripts get to stop by themselves, which tells the line that they were on.
const GRACE: Duration = Duration::from_millis(150);
/// Room for Lua's 200 nested C calls and for the reader, in a debug build too.
const STACK: usize = 16 << 20;
/// A smaller state is closed in a moment.
const SLOW_TO_CLOSE: usize = 4 << 20;

/// A thread with the stack that a load needs.
pub(crate) fn loading_thread() -> thread::Builder {
    thread::Builder::new().name("anno-mods".into()).stack_size(STACK)
}

/// Runs the scripts and then `finish` on a thread of their own, and gives up on that if the scripts do not stop.
pub(super) fn supervise<R: Send + 'static>(
    run: &Arc<Run>,
    finish: impl FnOnce(&Finished) -> R + Send + 'static,
) -> Result<R, Diagnostics> {
    let (sender, early_result) = mpsc::channel();
    let shared = run.clone();
    let worker = loading_thread().spawn(move || {
        let finished = match shared.execute() {
            Ok(finished) => finished,
            Err(failure) => return Some(Err(failure)),
        };
        let result = finish(&finished);
        // Freeing every table takes a fifth of a load, so the caller does not wait for that. It waits
        // if the state is so large that the next run could double the peak memory.
        if (SLOW_TO_CLOSE..finished.plan().config.memory_limit / 4).contains(&finished.lua.used_memory()) {
            _ = sender.send(result);
            return None;
        }
        Some(Ok(result))
    });
    let worker =
        worker.map_err(|error| Diagnostic::error(format!("cannot start a thread for the mods: {error}")))?;

    loop {
        match early_result.recv_timeout(TICK) {
            Ok(result) => return Ok(result),
            Err(RecvTimeoutError::Disconnected) => {
                let result = worker.join().unwrap_or_else(|panic| resume_unwind(panic));
                return result.expect("the thread either sends its result or returns it");
            }
            Err(RecvTimeoutError::Timeout) => {}
        }
        let (start, is_finished) = {
            let state = run.state();
            (state.start, state.is_finished)
        };
        // Reading has limits of its own.
        let allowed = run.plan.config.time_limit.saturating_add(GRACE);
        if !is_finished && start.is_some_and(|start| start.elapsed() > allowed) {
            return Err(failure::stuck(run).into());
        }
        if let Some(show) = &run.plan.config.progress {
            show(&progress(run));
        }
    }
}

fn progress(run: &Run) -> Progress {
    let state = run.state();
    let activity = match state.loading.last() {
        _ if run.observer.is_some() => "finding the lines".into(),
        Some(&script) => format!("running {}", state.scripts.name(script)),
        None if state.is_finished => "reading the prototypes".into(),
        None => "preparing".into(),
    };
    Progress { activity, done: state.done, total: run.plan.turns().count() }
}
