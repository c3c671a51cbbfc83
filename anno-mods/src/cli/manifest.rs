//! `manifest`: the mods, and a checksum for each prototype.

use anno_core::Reflect;
use clap::{ArgMatches, Command};

use super::{Context, Failure};
use crate::Manifest;

pub(super) fn command() -> Command {
    Command::new("manifest").about("Print the mods and each prototype's checksum, for `diff`")
}

pub(super) fn run<T: Reflect + Send>(context: &Context<T>, _: &ArgMatches) -> Result<(), Failure> {
    let loaded = context.load()?;
    context.console.output(Manifest::new(&loaded.data, &loaded.mods).to_json().trim_end())
}
