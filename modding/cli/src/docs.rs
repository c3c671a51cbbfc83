//! `docs --out DIR`: the modder's reference.

use anno_core::__private::words::printable;
use anno_core::Reflect;
use anno_docs::PROTOTYPES_FOLDER;
use clap::{ArgMatches, Command};

use super::folder::{self, Folder};
use super::{Context, Failure};

/// Up to this many bytes of prototypes stay in the page, so that a small game's reference is one file.
const MOST_INLINE: usize = 500_000;

pub(crate) fn command() -> Command {
    Command::new("docs")
        .about("Write an HTML reference of every kind, type and prototype")
        .arg(folder::argument().help("Where to write index.html"))
}

pub(crate) fn run<T: Reflect + Send>(context: &Context<T>, arguments: &ArgMatches) -> Result<(), Failure> {
    let (load, folder) = (context.loader.load_partly(), Folder::from(arguments));
    if load.report.error_count() > 0 && context.loader.fails_for_chosen_settings() {
        return Err(load.report.into());
    }
    context.terminal.report(&load.report);
    if load.report.error_count() > 0 {
        let loss = match &load.left_out[..] {
            [] => "the prototypes that do not load".into(),
            names => format!("`{}`", names.join("`, `")),
        };
        context.terminal.status(&printable(format!("the reference is written all the same, without {loss}")));
    }
    let reference = context.loader.reference_of(context.name, &load, load.data.as_ref(), MOST_INLINE);
    let script_name = |kind: usize| format!("{PROTOTYPES_FOLDER}/{kind}.js");
    for (kind, script) in reference.scripts.iter().enumerate() {
        folder.write_quietly(&script_name(kind), script)?;
    }
    folder.write("index.html", &reference.page, &context.terminal)?;
    folder.remove_stale((reference.scripts.len()..).map(script_name), "addPrototypes(");
    Ok(())
}
