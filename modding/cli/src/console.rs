//! `run --console MOD`: runs each line of standard input as that mod.

use std::cell::RefCell;
use std::io::{self, BufRead, IsTerminal};

use anno_core::__private::words::printable;
use anno_derive::Reflect;
use anno_mods::{Diagnostic, Diagnostics};
use anno_play::{Headless, Holds, Simulation};
use rustyline::error::ReadlineError;
use rustyline::history::DefaultHistory;
use rustyline::{Behavior, CompletionType, Config, Editor};

use super::{Failure, Terminal};

/// No Lua begins with a slash.
const PLAY: &str = "/play";

/// Each line has one of these in JSON. The report of an error goes to stderr too.
#[derive(Reflect)]
#[anno(crate = anno_core)]
struct Answer {
    values: Option<Vec<String>>,
    error: Option<String>,
}

/// An error in a line is shown, and is no failure of the command. `advance` plays so many ticks.
pub(crate) fn run<'a, G: Simulation<W, C>, W: Holds<C>, C>(
    terminal: &Terminal,
    play: &mut Headless<'a, G, W, C>,
    mod_name: &str,
    mut advance: impl FnMut(&mut Headless<'a, G, W, C>, u64) -> Result<(), Diagnostics>,
) -> Result<(), Failure> {
    let play = RefCell::new(play);
    let mut answer = |line: &str| {
        let play = &mut **play.borrow_mut();
        let outcome = match ticks_asked_for(line) {
            Some(ticks) => ticks.and_then(|ticks| advance(play, ticks)).map(|()| Vec::new()),
            None => play.run_line(mod_name, line),
        };
        show(terminal, outcome)
    };
    if terminal.is_json || !io::stdin().is_terminal() {
        return io::stdin().lock().split(b'\n').try_for_each(|line| {
            match str::from_utf8(&line.map_err(unreadable)?) {
                Ok(line) => answer(line.trim_start_matches('\u{feff}').trim_end_matches('\r')),
                Err(_) => show(terminal, Err(mistake("this line is not valid UTF-8"))),
            }
        });
    }

    let complete = |start: &str| play.borrow().runtime.completions(mod_name, start);
    let config = Config::builder().auto_add_history(true).completion_type(CompletionType::List);
    let mut editor = Editor::<_, DefaultHistory>::with_config(config.behavior(Behavior::PreferTerm).build())
        .map_err(unreadable)?;
    editor.set_helper(Some(Completion(&complete)));
    terminal.status(&format!(
        "Type Lua, or `{PLAY} N` to play some ticks. Tab completes a name, and Ctrl-D ends."
    ));
    loop {
        match editor.readline(&format!("{}> ", printable(mod_name.into()))) {
            Ok(line) => answer(&line)?,
            Err(ReadlineError::Interrupted) => {}
            Err(ReadlineError::Eof) => return Ok(()),
            Err(error) => return Err(unreadable(error)),
        }
    }
}

/// `None` if the line is Lua.
fn ticks_asked_for(line: &str) -> Option<Result<u64, Diagnostics>> {
    let ticks = match line.split_whitespace().collect::<Vec<_>>()[..] {
        [PLAY] => Some(1),
        [PLAY, ticks] => ticks.parse().ok(),
        [other, ..] if other.starts_with('/') => None,
        _ => return None,
    };
    Some(ticks.ok_or_else(|| mistake(&format!("the only command is `{PLAY} N`, with a number of ticks"))))
}

fn show(terminal: &Terminal, outcome: Result<Vec<String>, Diagnostics>) -> Result<(), Failure> {
    let error = outcome.as_ref().err().and_then(|report| {
        terminal.report(report);
        report.iter().next().map(|first| first.message().to_owned())
    });
    match outcome.ok() {
        values if terminal.is_json => terminal.output_json(&Answer { values, error }),
        Some(values) if !values.is_empty() => {
            let safe = |value: &String| {
                value.split('\n').map(|line| printable(line.into())).collect::<Vec<_>>().join("\n")
            };
            terminal.output(&values.iter().map(safe).collect::<Vec<_>>().join("\t"))
        }
        _ => Ok(()),
    }
}

fn mistake(message: &str) -> Diagnostics {
    Diagnostics::from(Diagnostic::error(message)).without_summary()
}

fn unreadable(error: impl std::fmt::Display) -> Failure {
    Failure::Other(format!("cannot read the input: {error}"))
}

/// Gives the line editor what can follow the start of a line.
struct Completion<'a>(&'a dyn Fn(&str) -> (usize, Vec<String>));

impl rustyline::completion::Completer for Completion<'_> {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &rustyline::Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        Ok(self.0(&line[..at]))
    }
}

impl rustyline::hint::Hinter for Completion<'_> {
    type Hint = String;
}

impl rustyline::highlight::Highlighter for Completion<'_> {}
impl rustyline::validate::Validator for Completion<'_> {}
impl rustyline::Helper for Completion<'_> {}
