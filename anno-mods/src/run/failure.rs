//! Turns a script that ended badly into a diagnostic.

use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};

use anno_core::suggest;
use anno_core::words::size;
use anno_lua::mlua::{self, Value};

use super::{Frame, Quotes, Run, ScriptId};
use crate::report::Diagnostic;
use crate::sandbox::{self, Sandbox};

/// What Lua raises when an allocation fails.
const NO_MEMORY: &str = "not enough memory";
const CALLERS_SHOWN: usize = 3;

/// Whether a script may not catch this error. It would run on past its time, or take a turn that
/// depends on how its machine counts memory.
pub(crate) fn is_fatal(run: &Run, error: &Value) -> bool {
    run.is_out_of_time.load(Ordering::Relaxed) || is_out_of_memory(error)
}

fn is_out_of_memory(error: &Value) -> bool {
    match error {
        Value::String(message) => *message == NO_MEMORY,
        Value::Error(error) => matches!(root_cause(error), mlua::Error::MemoryError(_)),
        _ => false,
    }
}

fn root_cause(error: &mlua::Error) -> &mlua::Error {
    match error {
        mlua::Error::CallbackError { cause, .. } => root_cause(cause),
        other => other,
    }
}

pub(super) fn run_script(run: &Arc<Run>, sandbox: &Sandbox, script: ScriptId) -> Result<(), Diagnostic> {
    let frames = Arc::new(OnceLock::new());
    let (shared_run, shared_frames) = (run.clone(), frames.clone());
    let outcome =
        sandbox.run(script, move |lua| _ = shared_frames.set(shared_run.frames(lua).collect::<Vec<_>>()));
    let Some(error) = outcome.unwrap_or_else(|error| Some(Value::Error(error.into()))) else { return Ok(()) };

    let message = message_of(&error);
    let (named, message) = without_positions(run, &message);
    let mut frames = frames.get().cloned().unwrap_or_default();
    if let Some(named) = named {
        // `error(message, 2)` blames a caller, and a file that does not compile is on no stack.
        match frames.iter().position(|frame| *frame == named) {
            Some(place) => drop(frames.drain(..place)),
            None => frames.insert(0, named),
        }
    }
    frames.dedup();

    let mut diagnostic = past_limit(run, &error)
        .or_else(|| unknown_kind(run, sandbox, message))
        .unwrap_or_else(|| Diagnostic::error(message));
    let mut quotes = Quotes::new(run);
    diagnostic = diagnostic.at(frames.first().map_or(quotes.file(script), |frame| quotes.line(*frame)));
    for caller in frames.iter().skip(1).take(CALLERS_SHOWN) {
        diagnostic = diagnostic.see("called from here", quotes.line(*caller));
    }
    Err(blame(run, diagnostic))
}

/// An error outside any script, as in the host's set-up.
pub(super) fn of_host(run: &Run, error: &mlua::Error) -> Diagnostic {
    let error = Value::Error(error.clone().into());
    let failed = || {
        Diagnostic::error(format!(
            "the game's set-up failed: {}",
            without_positions(run, &message_of(&error)).1
        ))
    };
    blame(run, past_limit(run, &error).unwrap_or_else(failed))
}

/// The scripts are past their time and have not stopped.
pub(super) fn stuck(run: &Run) -> Diagnostic {
    let diagnostic = blame(run, out_of_time(run))
        .help("it is in a call that cannot be interrupted, such as a string pattern that backtracks");
    let script = run.state().loading.last().copied();
    match script {
        Some(script) => diagnostic.at(Quotes::new(run).file(script)),
        None => diagnostic,
    }
}

fn blame(run: &Run, diagnostic: Diagnostic) -> Diagnostic {
    match run.running() {
        Some(name) => diagnostic.in_mod(name),
        None => diagnostic,
    }
}

fn out_of_time(run: &Run) -> Diagnostic {
    Diagnostic::error(format!("the scripts ran past the time limit of {:?}", run.plan.settings.time_limit))
}

fn past_limit(run: &Run, error: &Value) -> Option<Diagnostic> {
    if run.is_out_of_time.load(Ordering::Relaxed) {
        return Some(out_of_time(run));
    }
    let limit = size(run.plan.settings.memory_limit);
    is_out_of_memory(error)
        .then(|| Diagnostic::error(format!("the scripts need more than the memory limit of {limit}")))
}

fn message_of(error: &Value) -> String {
    match error {
        Value::String(message) => message.to_string_lossy(),
        Value::Integer(number) => number.to_string(),
        Value::Number(number) => number.to_string(),
        Value::Error(error) => {
            let text = match root_cause(error) {
                mlua::Error::RuntimeError(message) => message.clone(),
                other => other.to_string(),
            };
            text.split("\nstack traceback:").next().unwrap_or_default().into()
        }
        other => format!("the script raised a {} value as an error", other.type_name()),
    }
}

/// Takes each leading `file:line:` off a message, and gives the innermost that is in a mod.
fn without_positions<'a>(run: &Run, mut message: &'a str) -> (Option<Frame>, &'a str) {
    let mut innermost = None;
    while let Some((position, rest)) = message.split_once(": ")
        && let Some((file, line)) = position.rsplit_once(':')
        && let Ok(line) = line.parse()
    {
        match run.state().scripts.named_in_message(file) {
            Some(script) => innermost = Some(Frame { script, line }),
            None if file == sandbox::CHUNK => {}
            None => break,
        }
        message = rest;
    }
    (innermost, message)
}

/// `data.machin` is nil, so that scripts can ask whether a kind exists. Using it fails like any nil.
fn unknown_kind(run: &Run, sandbox: &Sandbox, message: &str) -> Option<Diagnostic> {
    let kind = sandbox.last_absent_kind()?;
    let is_indexed = message.contains(&format!("a nil value (field '{kind}')"));
    let closest = suggest(&kind, run.plan.kinds.iter().map(|known| known.key).chain(["extend"]));
    // A nil that is passed on has lost its name, so only a near miss is taken for the cause.
    let is_iterated = closest.is_some() && message.contains("(table expected, got nil)");
    (is_indexed || is_iterated).then(|| {
        let diagnostic = Diagnostic::error(format!("unknown kind of prototype `{kind}`"));
        let kinds: Vec<_> = run.plan.kinds.iter().map(|known| known.key).collect();
        diagnostic.help(format!("the kinds are {}", kinds.join(", "))).suggest(closest)
    })
}
