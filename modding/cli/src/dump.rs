//! `dump`: all prototypes as JSON.

use anno_core::Reflect;
use clap::{ArgMatches, Command};

use super::{Context, Failure};

pub(crate) fn command() -> Command {
    Command::new("dump").about("Print all prototypes as JSON")
}

pub(crate) fn run<T: Reflect + Send>(context: &Context<T>, _: &ArgMatches) -> Result<(), Failure> {
    let json = anno_json::to_string_pretty(&context.load()?.data);
    context.terminal.output(json.map_err(|report| Failure::Other(report.to_string()))?.trim_end())
}
