//! `manifest`: the mods, and a checksum for each prototype.

use anno_core::Reflect;
use clap::{ArgMatches, Command};

use super::{Context, Failure};

pub(crate) fn command() -> Command {
    Command::new("manifest").about("Print the mods and each prototype's checksum, for `diff`")
}

pub(crate) fn run<T: Reflect + Send>(context: &Context<T>, _: &ArgMatches) -> Result<(), Failure> {
    context.terminal.output(context.load()?.manifest().to_json().trim_end())
}
