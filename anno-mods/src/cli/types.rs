//! `types --out DIR`: what an editor needs to complete and check mods.

use anno_core::Reflect;
use clap::{ArgMatches, Command};

use super::folder::{self, Folder};
use super::{Context, Failure};
use crate::editor::luarc;

const SETTINGS: &str = ".luarc.json";

pub(super) fn command() -> Command {
    Command::new("types")
        .about("Write definitions for the Lua language server")
        .arg(folder::argument().help("The folder that you open in your editor"))
}

pub(super) fn run<T: Reflect + Send>(context: &Context<T>, arguments: &ArgMatches) -> Result<(), Failure> {
    let folder = Folder::from(arguments);
    folder.write("prototypes.d.lua", &context.loader.definitions(), &context.console)?;
    if folder.has(SETTINGS) {
        context.console.status(&format!("kept the {SETTINGS} that was there"));
        return Ok(());
    }
    folder.write(SETTINGS, &(luarc() + "\n"), &context.console)
}
