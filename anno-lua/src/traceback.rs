//! Takes an error of mlua's apart into its message and the script lines that were running.

use mlua::Error;

/// What mlua puts between a message and its traceback.
const SEPARATOR: &str = "\nstack traceback:";

/// An error from Rust, without the calls that it has passed through.
pub fn root_cause(error: &Error) -> &Error {
    match error {
        Error::CallbackError { cause, .. } => root_cause(cause),
        other => other,
    }
}

/// What the [`root_cause`] says, without a traceback.
pub fn error_text(error: &Error) -> String {
    let text = match root_cause(error) {
        Error::RuntimeError(message) => message.clone(),
        other => other.to_string(),
    };
    text.split(SEPARATOR).next().unwrap_or_default().into()
}

/// The lines of the error's traceback that are in scripts, innermost first, as in `control.lua:7: in main chunk`.
pub fn script_frames(error: &Error) -> Vec<String> {
    let text = error.to_string();
    let frames = text.rsplit_once(SEPARATOR).unwrap_or_default().1.lines().map(str::trim);
    frames.filter(|frame| frame.contains(": in ") && is_in_a_script(frame)).map(String::from).collect()
}

/// Whether a place in a traceback, such as `control.lua:7`, is in a script. Lua's C functions and anno's
/// own Lua have names in brackets.
pub(crate) fn is_in_a_script(place: &str) -> bool {
    !place.starts_with('[') || place.starts_with("[string ")
}
