//! `schema`: a JSON Schema of the data.

use anno_core::Reflect;
use clap::{ArgMatches, Command};

use super::{Context, Failure};

pub(crate) fn command() -> Command {
    Command::new("schema").about("Print a JSON Schema of the data")
}

pub(crate) fn run<T: Reflect + Send>(context: &Context<T>, _: &ArgMatches) -> Result<(), Failure> {
    context.terminal.output(anno_json::schema(T::SHAPE).trim_end())
}
