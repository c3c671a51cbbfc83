//! `new DIR`: a mod that loads, with its editor set-up.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anno_core::__private::words::printable;
use anno_core::Reflect;
use anno_mods::{Description, Loader, Source};
use clap::{Arg, ArgMatches, Command, value_parser};

use super::folder::Folder;
use super::{Context, Failure, types};

pub(crate) fn command() -> Command {
    let folder = Arg::new("folder").value_name("DIR").required(true).value_parser(value_parser!(PathBuf));
    Command::new("new")
        .about("Write a mod that loads, with the files for an editor")
        .arg(folder.help("A new or empty folder, whose name becomes the mod's"))
}

pub(crate) fn run<T: Reflect + Send>(context: &Context<T>, arguments: &ArgMatches) -> Result<(), Failure> {
    let path = arguments.get_one::<PathBuf>("folder").expect("clap requires it");
    let shown = printable(path.display().to_string());
    let refuse =
        |reason: String| Failure::Other(format!("cannot make a mod in {shown}: {}", printable(reason)));
    let name = name_of(path).map_err(refuse)?;
    check_room(path).map_err(refuse)?;
    check_name(&context.loader, &name).map_err(refuse)?;

    // The new mod depends only on the game's own, so its example must not draw on any other.
    let mut mods = context.loader.base_mods();
    let mut loader = context.loader.clone().on_print(|_, _| {});
    loader.config.chosen_settings.clear();
    let load = loader.only(&mods).load_partly();
    let files = loader.first_mod(context.name, &load, &name);
    if load.report.error_count() == 0 {
        mods.push(name);
        loader.only(&mods).source(Source::embedded(files.clone())).load()?;
    }

    let folder = Folder::at(path);
    files.iter().try_for_each(|(name, text)| folder.write(name, text, &context.terminal))?;
    types::write(context, &folder)?;
    let argument = if shown.contains(' ') { format!("\"{shown}\"") } else { shown };
    context.terminal.status(&format!("check it with `{} check --mods {argument}`", context.name));
    Ok(())
}

/// The folder's own name, also where the path is `.` or ends in `..`.
fn name_of(path: &Path) -> Result<String, String> {
    let whole = if path.file_name().is_some() {
        path.into()
    } else {
        path.canonicalize().map_err(|it| it.to_string())?
    };
    Ok(whole.file_name().ok_or("that folder has no name")?.to_string_lossy().into())
}

/// Names that begin with a dot, such as `.git`, are no part of a mod and may be there.
fn check_room(path: &Path) -> Result<(), String> {
    let entries = match fs::read_dir(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        other => other.map_err(|error| error.to_string())?,
    };
    let names = entries.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned());
    names
        .filter(|name| !name.starts_with('.'))
        .min()
        .map_or(Ok(()), |name| Err(format!("it holds {name} already")))
}

fn check_name<T>(loader: &Loader<T>, name: &str) -> Result<(), String> {
    let describer = &loader.config.describer;
    if describer.read.is_some() {
        return Err(format!("this game describes its mods in {}, which only it can write", describer.file));
    } else if name.starts_with('.') {
        return Err("a folder whose name begins with a dot is never loaded".into());
    }
    let empty = Source::embedded::<&str, &str>([]).described(Description::new(name).version("0.1.0"));
    let alone = Loader::<T>::new().source(empty).installed().unwrap_or_default();
    if let Some(problem) = alone.iter().flat_map(|found| found.problems()).find(|it| !it.is_warning()) {
        return Err(problem.message().into());
    }
    let installed = loader.installed().unwrap_or_default();
    match installed.iter().find(|found| found.name() == name && found.info().is_some()) {
        Some(found) => Err(format!("there is a mod named `{name}` already, in {}", found.location())),
        None => Ok(()),
    }
}
