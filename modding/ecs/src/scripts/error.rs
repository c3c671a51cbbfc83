//! What a modder is told when a system fails.

use std::fmt;

use anno_core::__private::words::printable;
use anno_lua::__private::{error_text, script_frames};
use anno_lua::mlua::Error;

/// The failure of one of Lua's systems.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScriptError {
    system: String,
    message: String,
}

impl ScriptError {
    pub(super) fn new(system: String, error: &Error) -> Self {
        let (cause, frames) = (error_text(error), script_frames(error));
        let mut frames = frames.iter();
        // Lua puts the place before its own errors, but not before those that come from Rust.
        let message = match frames.next().and_then(|frame| frame.split_once(": in ")) {
            Some((place, _)) if !cause.starts_with(place) => format!("{place}: {cause}"),
            _ => cause,
        };
        let callers = frames.map(|frame| format!("  called from {frame}"));
        let lines: Vec<_> = message.lines().map(String::from).chain(callers).map(printable).collect();
        Self { system, message: lines.join("\n") }
    }

    /// The name that the system was added under.
    pub fn system(&self) -> &str {
        &self.system
    }

    /// The script's file and line, what went wrong, and then a line for each caller.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for ScriptError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the system {:?} failed: {}", self.system, self.message)
    }
}

impl std::error::Error for ScriptError {}
