//! What a modder is told about a call, a method or a property that has failed.

use std::any::Any;

use anno_core::__private::words::{printable, quoted};
use anno_core::{Problem, ProblemKind, Report, suggest};
use mlua::{Error, Lua, Value};

use crate::traceback::is_in_a_script;

/// An error that begins with the script's file and line, and the function's name.
pub(crate) fn error(lua: &Lua, function: &str, lines: &[String]) -> Error {
    let separator = if lines.len() > 1 { "\n  " } else { " " };
    let lines: String = lines.iter().map(|line| format!("{separator}{}", printable(line.clone()))).collect();
    Error::runtime(format!("{}{function}:{lines}", caller(lua)))
}

/// An error that begins with the script's file and line.
pub(crate) fn at_caller(lua: &Lua, message: &str) -> Error {
    Error::runtime(format!("{}{message}", caller(lua)))
}

/// The innermost line of a script that is running, as Lua's own errors begin.
fn caller(lua: &Lua) -> String {
    let place = |frame: &mlua::debug::Debug<'_>| {
        let (source, line) = (frame.source(), frame.current_line()?);
        Some(format!("{}:{line}: ", printable(source.short_src?.into_owned())))
    };
    (1..)
        .map_while(|level| lua.inspect_stack(level, place))
        .flatten()
        .find(|place| is_in_a_script(place))
        .unwrap_or_default()
}

/// A line for each problem with the argument that is described by `which`, which each line begins with.
pub(crate) fn of_argument(which: &str, report: &Report) -> Vec<String> {
    let mut lines: Vec<_> = report.problems().iter().map(|problem| format!("{which}{problem}")).collect();
    if let more @ 1.. = report.error_count().saturating_sub(lines.len()) {
        lines.push(format!("{which}and {more} more"));
    }
    lines
}

pub(crate) fn of_panic(panic: &(dyn Any + Send)) -> String {
    let text =
        panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
    format!("the game panicked: {}", text.unwrap_or("no message was given"))
}

/// The error for a key that `owner` lacks. `what` says what its `names` are, as in "function".
pub(crate) fn unknown(lua: &Lua, owner: &str, what: &str, key: &Value, names: &[&str]) -> Error {
    let problem = match key.as_string().map(|name| name.to_string_lossy()) {
        Some(name) => Problem::new(ProblemKind::UnknownName, format!("no {what} is named {}", quoted(&name)))
            .with_suggestion(suggest(&name, names.iter().copied())),
        None => Problem::new(
            ProblemKind::WrongType,
            format!("expected a {what}'s name, found {}", key.type_name()),
        ),
    };
    error(lua, owner, &[problem.to_string()])
}
