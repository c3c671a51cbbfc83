//! What a modder is told about a call that has failed.

use std::any::Any;

use anno_core::__private::words::{printable, quoted};
use anno_core::api::Function;
use anno_core::{Problem, ProblemKind, Report, suggest};
use mlua::{Error, Lua, Value};

use crate::traceback::is_in_a_script;

/// An error that begins with the script's file and line, and the function's name.
pub(super) fn error(lua: &Lua, function: &str, lines: &[String]) -> Error {
    let separator = if lines.len() > 1 { "\n  " } else { " " };
    let lines: String = lines.iter().map(|line| format!("{separator}{}", printable(line.clone()))).collect();
    Error::runtime(format!("{}{function}:{lines}", caller(lua)))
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

/// A line for each problem with the argument that is described by `which`.
pub(super) fn of_argument(which: &str, report: &Report) -> Vec<String> {
    let mut lines: Vec<_> =
        report.problems().iter().map(|problem| format!("argument {which}: {problem}")).collect();
    if let more @ 1.. = report.error_count().saturating_sub(lines.len()) {
        lines.push(format!("argument {which}: and {more} more"));
    }
    lines
}

pub(super) fn of_panic(panic: &(dyn Any + Send)) -> String {
    let text =
        panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
    format!("the game panicked: {}", text.unwrap_or("no message was given"))
}

/// The error for a key that the table of functions lacks.
pub(super) fn unknown(lua: &Lua, table: &str, key: &Value, functions: &[Function]) -> Error {
    let problem = match key.as_string().map(|name| name.to_string_lossy()) {
        Some(name) => {
            Problem::new(ProblemKind::UnknownName, format!("no function is named {}", quoted(&name)))
                .with_suggestion(suggest(&name, functions.iter().map(Function::name)))
        }
        None => Problem::new(
            ProblemKind::WrongType,
            format!("expected a function's name, found {}", key.type_name()),
        ),
    };
    error(lua, table, &[problem.to_string()])
}
