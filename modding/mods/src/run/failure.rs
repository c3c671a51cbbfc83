//! Turns a script that ended badly into a diagnostic.

use anno_core::__private::words::quoted;
use anno_core::__private::words::size;
use anno_lua::__private::{error_text, root_cause};
use anno_lua::mlua::{self, Value};
use anno_sandbox::__private::CHUNK;
use anno_sandbox::LimitReached;

use super::{Environment, Frame, Quotes, Run, ScriptId, unknown_kind};
use crate::report::Diagnostic;

const CALLERS_SHOWN: usize = 3;

/// Of a table that is raised as an error.
const ENTRIES_SHOWN: usize = 4;

/// The stack at an error.
#[derive(Default)]
pub(super) struct CallStack {
    /// Innermost first.
    pub(super) frames: Vec<Frame>,
    /// The first of them that is not in a helper from elsewhere.
    pub(super) own: Option<Frame>,
}

pub(super) fn run_script(run: &Run, environment: &Environment, script: ScriptId) -> Result<(), Diagnostic> {
    match environment.sandbox.run(|| environment.call("run_stage", script)) {
        Ok(Ok((true, _))) => Ok(()),
        outcome => Err(run.describe_failure(outcome, script)),
    }
}

impl Run {
    /// Describes a protected call that did not succeed. Any `script` is named if no line is known.
    pub fn describe_failure(
        &self,
        outcome: Result<mlua::Result<(bool, Value)>, LimitReached>,
        script: impl Into<Option<ScriptId>>,
    ) -> Diagnostic {
        let script = script.into();
        let stack = self.state().stack.take().unwrap_or_default();
        let raised = match outcome {
            Ok(Ok((_, raised))) => raised,
            Ok(Err(error)) => Value::Error(error.into()),
            Err(limit) => return past_limit(self, &limit, stack, script),
        };
        of_script(self, &message_of(&raised), stack, script)
    }

    /// Notes that a mod holds so many more bytes than was known.
    pub fn note_held(&self, package: usize, bytes: usize) {
        *self.state().held.entry(package).or_default() += bytes;
    }

    /// The mod that meets the memory limit may not be the one that has used the memory up.
    fn name_largest_holder(&self, diagnostic: Diagnostic) -> Diagnostic {
        let largest = std::mem::take(&mut self.state().held).into_iter().max_by_key(|(_, bytes)| *bytes);
        match largest.filter(|(package, _)| Some(*package) != self.running_package()) {
            Some((package, bytes)) => {
                let name = &self.plan.set.packages[package].name;
                let rounded = bytes.next_multiple_of(if bytes >> 20 > 0 { 1 << 20 } else { 1 << 10 });
                diagnostic.note(format!("mod `{name}` holds about {} of that", size(rounded)))
            }
            None => diagnostic,
        }
    }
}

fn past_limit(run: &Run, limit: &LimitReached, stack: CallStack, script: Option<ScriptId>) -> Diagnostic {
    let mut diagnostic = Diagnostic::of_limit(limit);
    if stack.frames.is_empty() && matches!(limit, LimitReached::Memory(_)) {
        diagnostic = diagnostic.note("no line is shown, because Lua gives none when memory runs out");
    }
    if let LimitReached::Memory(_) = limit {
        diagnostic = run.name_largest_holder(diagnostic);
    }
    with_lines(run, diagnostic, stack, script)
}

fn of_script(run: &Run, message: &str, mut stack: CallStack, script: Option<ScriptId>) -> Diagnostic {
    let (named, message) = without_positions(run, message);
    if let Some(named) = named {
        // `error(message, 2)` blames a caller, and a file that does not compile is on no stack.
        match stack.frames.iter().position(|frame| *frame == named) {
            Some(level) => drop(stack.frames.drain(..level)),
            None => {
                stack.frames.insert(0, named);
                stack.own = Some(named);
            }
        }
    }
    let explained = stack.frames.first().and_then(|failed| unknown_kind::explain(run, message, *failed));
    with_lines(run, explained.unwrap_or_else(|| Diagnostic::error(message)), stack, script)
}

/// The running mod's own line comes first, even if a helper from elsewhere raised the error.
fn with_lines(
    run: &Run,
    diagnostic: Diagnostic,
    mut stack: CallStack,
    script: Option<ScriptId>,
) -> Diagnostic {
    stack.frames.dedup();
    let own = stack.frames.iter().position(|frame| Some(*frame) == stack.own).unwrap_or(0);
    let mut quotes = Quotes::new(run);
    let location = stack.frames.get(own).map(|it| quotes.line(*it)).or_else(|| Some(quotes.file(script?)));
    let mut diagnostic = location.into_iter().fold(diagnostic, Diagnostic::at);
    if own > 0 {
        diagnostic = diagnostic.see("raised in this helper", quotes.line(stack.frames[0]));
    }
    for caller in stack.frames.iter().skip(own + 1).take(CALLERS_SHOWN) {
        diagnostic = diagnostic.see("called from here", quotes.line(*caller));
    }
    // An error in a required file names that file's mod, whichever mod has required it.
    let owner = stack.own.filter(|own| stack.frames.contains(own)).map(|own| run.script(own.script).package);
    match owner.and_then(|package| run.plan.set.mods.get(package)) {
        Some(owner) => diagnostic.in_mod(owner.name()),
        None => run.blame(diagnostic),
    }
}

/// An error's message, without positions or a traceback.
pub(super) fn summary(run: &Run, error: &mlua::Error) -> String {
    without_positions(run, &error_text(error)).1.into()
}

/// An error outside any script, as in the game's set-up.
pub(super) fn of_host(run: &Run, error: &mlua::Error) -> Diagnostic {
    let limit = match root_cause(error) {
        mlua::Error::MemoryError(_) => Some(&LimitReached::Memory(run.plan.config.memory_limit)),
        other => other.downcast_ref(),
    };
    let failed = || Diagnostic::error(format!("the game's set-up failed: {}", summary(run, error)));
    run.blame(limit.map_or_else(failed, Diagnostic::of_limit))
}

/// The scripts are past their time and have not stopped.
pub(super) fn stuck(run: &Run) -> Diagnostic {
    let diagnostic = Diagnostic::of_limit(&LimitReached::Time(run.plan.config.time_limit)).note(
        "no line is shown, because it is in a call that cannot be interrupted, such as one of the game's own functions",
    );
    run.loading().into_iter().fold(run.blame(diagnostic), |it, script| it.at(Quotes::new(run).file(script)))
}

fn message_of(error: &Value) -> String {
    match error {
        Value::String(message) => message.to_string_lossy(),
        Value::Integer(number) => number.to_string(),
        Value::Number(number) => number.to_string(),
        Value::Error(error) => error_text(error),
        Value::Table(table) => {
            // Its `__tostring` would run outside the limits.
            let shown = |(key, value): (String, Value)| match value {
                Value::String(text) => Some(format!(", with {key} = {}", quoted(&text.to_string_lossy()))),
                Value::Integer(_) | Value::Number(_) => {
                    Some(format!(", with {key} = {}", message_of(&value)))
                }
                _ => None,
            };
            let entries = table.pairs().map_while(Result::ok).filter_map(shown).take(ENTRIES_SHOWN);
            entries.fold("the script raised a table value as an error".into(), |text, entry| text + &entry)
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
            None if file == CHUNK => {}
            None => break,
        }
        message = rest;
    }
    (innermost, message)
}
