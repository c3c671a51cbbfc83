//! `types --out DIR`: what an editor needs to complete and check mods.

use anno_core::Reflect;
use anno_mods::__private::{EditorFile, HEADER, definitions_name};
use clap::{ArgMatches, Command};

use super::folder::{self, Folder};
use super::{Context, Failure};

pub(crate) fn command() -> Command {
    Command::new("types")
        .about("Write what an editor needs to complete and check mods")
        .arg(folder::argument().help("The folder that you open in your editor"))
}

pub(crate) fn run<T: Reflect + Send>(context: &Context<T>, arguments: &ArgMatches) -> Result<(), Failure> {
    write(context, &Folder::from(arguments))
}

pub(crate) fn write<T: Reflect + Send>(context: &Context<T>, folder: &Folder<'_>) -> Result<(), Failure> {
    let files = context.loader.editor_files();
    for EditorFile { name, text, points_to } in &files {
        match points_to.filter(|_| folder.has(name)) {
            None => folder.write(name, text, &context.terminal)?,
            Some(target) if folder.read(name).contains(target) => {}
            Some(target) => context.terminal.status(&format!(
                "kept the {name} that was there; to use {target}, add to it what you lack of this:\n{}",
                text.trim_end()
            )),
        }
    }
    let written = files.iter().filter(|file| file.text.starts_with(HEADER)).count();
    folder.remove_stale((written + 1..).map(definitions_name), HEADER);
    Ok(())
}
