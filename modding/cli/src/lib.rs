//! A command line for modders, which a game embeds in one call.
//!
//! ```no_run
//! # #[derive(anno::Reflect)] struct Data {}
//! use anno::mods::{Loader, Source, cli};
//!
//! fn main() -> std::process::ExitCode {
//!     cli::run("my-game", Loader::<Data>::new().source(Source::path("base")))
//! }
//! ```
#![forbid(unsafe_code)]
// Without Lua 5.4, the facade says so in one message.
#![cfg(feature = "lua54")]

mod check;
mod checksum;
#[cfg(feature = "runtime")]
mod console;
mod context;
mod diff;
mod docs;
mod dump;
mod failure;
mod folder;
mod manifest;
mod new;
mod options;
#[cfg(feature = "runtime")]
mod play;
#[cfg(feature = "runtime")]
mod profile;
#[cfg(feature = "runtime")]
mod rollback;
mod schema;
mod terminal;
#[cfg(feature = "runtime")]
mod test;
mod types;
mod why;

use std::ffi::OsString;
use std::process::ExitCode;

use anno_core::Reflect;
use anno_mods::Loader;
use clap::{ArgMatches, Command};
use context::Context;
use failure::Failure;
use terminal::Terminal;
#[cfg(feature = "runtime")]
pub use {
    anno_play::Simulation,
    play::{run_game, run_game_with_world},
};

type Subcommand<T> = (Command, fn(&Context<T>, &ArgMatches) -> Result<(), Failure>);

/// Each subcommand has a file of its own, and a line here. The first is the default.
fn subcommands<T: Reflect + Send>() -> Vec<Subcommand<T>> {
    vec![
        (check::command(), check::run),
        (dump::command(), dump::run),
        (checksum::command(), checksum::run),
        (why::command(), why::run),
        (manifest::command(), manifest::run),
        (diff::command(), diff::run),
        (new::command(), new::run),
        (types::command(), types::run),
        (schema::command(), schema::run),
        (docs::command(), docs::run),
    ]
}

/// Runs the command line on the process's arguments. `name` is the program's name in the help.
///
/// The exit status is 0, 1 for bad mods, a failed test or checksums that differ, or 2 for bad usage.
pub fn run<T: Reflect + Send>(name: &'static str, loader: Loader<T>) -> ExitCode {
    run_with(name, loader, std::env::args_os().skip(1))
}

/// Like [`run`], for a game that keeps some arguments to itself. `arguments` does not begin with the
/// program's name.
pub fn run_with<T: Reflect + Send>(
    name: &'static str,
    loader: Loader<T>,
    arguments: impl IntoIterator<Item = impl Into<OsString>>,
) -> ExitCode {
    dispatch(name, loader, &subcommands(), arguments.into_iter().map(Into::into))
}

fn dispatch<T>(
    name: &'static str,
    loader: Loader<T>,
    subcommands: &[Subcommand<T>],
    arguments: impl Iterator<Item = OsString>,
) -> ExitCode {
    let command = Command::new(name)
        .about("Loads the game's mods. Without a command, it checks them.")
        .no_binary_name(true)
        .bin_name(name)
        .args(subcommands[0].0.get_arguments())
        .args(options::arguments())
        .subcommands(subcommands.iter().map(|(command, _)| command.clone().args(options::arguments())));
    let outer = match command.try_get_matches_from(arguments) {
        Ok(matches) => matches,
        Err(error) => {
            _ = error.print();
            return ExitCode::from(if error.use_stderr() { 2 } else { 0 });
        }
    };

    let (chosen, inner) = outer.subcommand().unzip();
    let (_, run) =
        subcommands.iter().find(|(command, _)| Some(command.get_name()) == chosen).unwrap_or(&subcommands[0]);
    let context = options::apply(name, loader, [&outer].into_iter().chain(inner));
    let outcome = match chosen {
        Some(_) if outer.get_flag(check::WATCH) => Err(Failure::BadUsage("write `check --watch`".into())),
        _ => run(&context, inner.unwrap_or(&outer)),
    };
    context.terminal.clear_progress();
    match &outcome {
        Err(Failure::BadMods(diagnostics)) => context.terminal.report(diagnostics),
        Err(Failure::Other(message) | Failure::BadUsage(message)) => context.terminal.error(message),
        Err(Failure::Explained) => {}
        Ok(()) | Err(Failure::ClosedPipe) => return ExitCode::SUCCESS,
    }
    ExitCode::from(if matches!(outcome, Err(Failure::BadUsage(_))) { 2 } else { 1 })
}
