//! `check`: the counts by kind and the checksum, once or after every change.

use std::collections::BTreeMap;
use std::sync::Arc;

use anno_core::__private::words::{count, printable};
use anno_core::{Difference, Reflect};
use anno_derive::Reflect;
use anno_mods::{Diagnostics, LoadedMods, Loader};
use clap::{Arg, ArgAction, ArgMatches, Command};

use super::{Context, Failure, Terminal};

pub(crate) const WATCH: &str = "watch";
const CHANGES_SHOWN: usize = 20;

pub(crate) fn command() -> Command {
    let watch = Arg::new(WATCH).long(WATCH).action(ArgAction::SetTrue);
    Command::new("check")
        .about("Report what is wrong, or print the counts by kind and the checksum")
        .arg(watch.help("Check again whenever a mod changes, and say what changed"))
}

pub(crate) fn run<T: Reflect + Send>(context: &Context<T>, arguments: &ArgMatches) -> Result<(), Failure> {
    run_and_start(context, arguments, |_| Ok(()))
}

/// Starts a game with mods that have loaded.
type Start<T> = fn(&LoadedMods<Arc<T>>) -> Result<(), Diagnostics>;

pub(crate) fn run_and_start<T: Reflect + Send>(
    context: &Context<T>,
    arguments: &ArgMatches,
    start: Start<T>,
) -> Result<(), Failure> {
    let mut loader = context.loader.clone().locate_warnings(true);
    loader.config.is_checking = true;
    if arguments.get_flag(WATCH) {
        return watch(&loader, start, &context.terminal);
    }
    show(&load(&loader, start)?, None, &context.terminal)
}

/// Also compiles the control scripts and reads the migrations, in a game that runs those.
fn load<T: Reflect + Send>(loader: &Loader<T>, start: Start<T>) -> Result<LoadedMods<Arc<T>>, Diagnostics> {
    let mut loaded = loader.load()?.into_shared();
    #[cfg(feature = "runtime")]
    if loader.config.play.events.is_some() {
        loaded.warnings = loaded.warnings.and(anno_mods::__private::syntax_errors(&loaded.plan));
    }
    if loaded.warnings.error_count() == 0
        && let Err(failure) = start(&loaded)
    {
        loaded.warnings = failure.and(loaded.warnings);
    }
    if loaded.warnings.error_count() == 0 { Ok(loaded) } else { Err(loaded.warnings) }
}

fn watch<T: Reflect + Send>(loader: &Loader<T>, start: Start<T>, terminal: &Terminal) -> Result<(), Failure> {
    if loader.config.watched().next().is_none() {
        return Err(Failure::BadUsage("there is nothing on disk to watch: add --mods DIR".into()));
    }
    let mut watcher =
        loader.watch().map_err(|error| Failure::Other(format!("cannot watch the mods: {error}")))?;
    let mut good: Option<LoadedMods<Arc<T>>> = None;
    loop {
        match load(loader, start) {
            Ok(loaded) => {
                let differences = good.as_ref().map(|before| anno_core::diff(&*before.data, &*loaded.data));
                show(good.insert(loaded), differences, terminal)?;
            }
            Err(diagnostics) => terminal.report(&diagnostics),
        }
        terminal.status("watching for changes; press Ctrl-C to stop");
        watcher.wait();
    }
}

#[derive(Reflect)]
#[anno(crate = anno_core)]
struct Summary {
    mods: Vec<ModVersion>,
    counts: BTreeMap<String, usize>,
    checksum: String,
    /// What differs from the last good load, when watching.
    changes: Option<Vec<String>>,
}

#[derive(Reflect)]
#[anno(crate = anno_core)]
struct ModVersion {
    name: String,
    version: String,
}

fn show<T: Reflect>(
    loaded: &LoadedMods<Arc<T>>,
    differences: Option<Vec<Difference>>,
    terminal: &Terminal,
) -> Result<(), Failure> {
    terminal.report(&loaded.warnings);
    let summary = Summary {
        mods: loaded
            .mods
            .iter()
            .map(|found| ModVersion { name: found.name().into(), version: found.version().into() })
            .collect(),
        counts: anno_core::kinds(&*loaded.data)
            .iter()
            .map(|kind| (kind.path().to_string(), kind.len()))
            .collect(),
        checksum: anno_checksum::of(&*loaded.data).to_string(),
        changes: differences.map(|differences| differences.iter().map(ToString::to_string).collect()),
    };
    if terminal.is_json {
        terminal.output_json(&summary)
    } else {
        terminal.output(&summary.lines().join("\n"))
    }
}

impl Summary {
    fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if let Some(changes) = &self.changes {
            lines.push(format!("reloaded with {}", count(changes.len(), "change")));
            lines.extend(changes.iter().take(CHANGES_SHOWN).map(|change| printable(format!("  {change}"))));
            lines.extend(
                (changes.len() > CHANGES_SHOWN)
                    .then(|| format!("  and {} more", changes.len() - CHANGES_SHOWN)),
            );
        }
        let mods: Vec<_> = self
            .mods
            .iter()
            .map(|found| format!("{} {}", found.name, found.version).trim_end().to_owned())
            .collect();
        let counts = self.counts.iter().map(|(kind, number)| (kind.as_str(), number.to_string()));
        let rows: Vec<_> = [("mods", mods.join(", "))]
            .into_iter()
            .chain(counts)
            .chain([("checksum", self.checksum.clone())])
            .collect();
        let width = rows.iter().map(|(label, _)| label.chars().count()).max().unwrap_or(0);
        lines.extend(rows.iter().map(|(label, value)| format!("{label:width$}  {value}")));
        lines
    }
}
