//! `checksum`: the 16 hex digits alone.

use anno_core::Reflect;
use clap::{ArgMatches, Command};

use super::{Context, Failure};

pub(crate) fn command() -> Command {
    Command::new("checksum").about("Print the checksum of all prototypes")
}

pub(crate) fn run<T: Reflect + Send>(context: &Context<T>, _: &ArgMatches) -> Result<(), Failure> {
    context.terminal.output(&anno_checksum::of(&context.load()?.data).to_string())
}
