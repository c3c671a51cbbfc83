//! Keeps the time limit from outside, since no hook interrupts Lua's C functions.

use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use super::{Run, failure};
use crate::config::Progress;
use crate::report::{Diagnostic, Diagnostics};

const TICK: Duration = Duration::from_millis(100);
/// How long the scripts get to stop by themselves, which tells the line that they were on.
const GRACE: Duration = Duration::from_millis(150);
/// Room for Lua's 200 nested C calls and for the reader, in a debug build too.
const STACK: usize = 16 << 20;

/// Does `work` on a thread of its own, and gives up on the thread if the scripts do not stop.
pub(super) fn supervise<R: Send + 'static>(
    run: &Arc<Run>,
    work: impl FnOnce(Arc<Run>) -> Result<R, Diagnostics> + Send + 'static,
) -> Result<R, Diagnostics> {
    let (alive, ended) = mpsc::channel::<()>();
    let shared = run.clone();
    let worker = thread::Builder::new().name("anno-mods".into()).stack_size(STACK).spawn(move || {
        let _alive = alive;
        work(shared)
    });
    let worker =
        worker.map_err(|error| Diagnostic::error(format!("cannot start a thread for the mods: {error}")))?;

    loop {
        if ended.recv_timeout(TICK) != Err(RecvTimeoutError::Timeout) {
            return worker.join().unwrap_or_else(|panic| resume_unwind(panic));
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
