//! `docs --out DIR`: the modder's reference.

use anno_core::Reflect;
use clap::{ArgMatches, Command};

use super::folder::{self, Folder};
use super::{Context, Failure};

pub(super) fn command() -> Command {
    Command::new("docs")
        .about("Write an HTML reference of every kind and type")
        .arg(folder::argument().help("Where to write index.html"))
}

pub(super) fn run<T: Reflect + Send>(context: &Context<T>, arguments: &ArgMatches) -> Result<(), Failure> {
    let page = context.loader.reference(context.name, Some(&context.load()?.data));
    Folder::from(arguments).write("index.html", &page, &context.console)
}
