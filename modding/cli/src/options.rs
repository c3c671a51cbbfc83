//! The options that every subcommand takes.

use std::path::PathBuf;
use std::time::Duration;

use anno_core::Value;
use anno_mods::{Loader, Source};
use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches};

use super::{Context, Terminal};

pub(crate) fn arguments() -> [Arg; 7] {
    let option = |name: &'static str, help: &'static str| Arg::new(name).long(name).help(help);
    [
        option("mods", "A folder of further mods, or one mod; may be repeated")
            .value_name("DIR")
            .value_parser(PathBufValueParser::new().try_map(|path| path.metadata().map(|_| path)))
            .action(ArgAction::Append),
        option("set", "Give a mod's setting a value; may be repeated")
            .value_name("NAME=VALUE")
            .value_parser(setting)
            .action(ArgAction::Append),
        option("deny-warnings", "Fail on a warning, such as an unknown key").action(ArgAction::SetTrue),
        option("format", "How to write reports and results")
            .value_name("FORMAT")
            .value_parser(["human", "json"]),
        option("time-limit", "How long the scripts may run").value_name("SECONDS").value_parser(seconds),
        option("memory-limit", "How much memory Lua may hold").value_name("MIB").value_parser(mebibytes),
        option("file-size-limit", "How large a script may be").value_name("MIB").value_parser(mebibytes),
    ]
}

fn setting(text: &str) -> Result<(String, Value), &'static str> {
    text.split_once('=').map(|(name, value)| (name.trim().into(), value.into())).ok_or("expected NAME=VALUE")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0")
}

fn mebibytes(text: &str) -> Result<usize, &'static str> {
    let bytes = text.parse::<usize>().ok().and_then(|mebibytes| mebibytes.checked_mul(1 << 20));
    bytes.filter(|bytes| *bytes > 0).ok_or("expected a whole number of MiB above 0")
}

/// Applies the options that stand before the subcommand, and then those after it.
pub(crate) fn apply<'a, T>(
    name: &'static str,
    mut loader: Loader<T>,
    levels: impl Iterator<Item = &'a ArgMatches>,
) -> Context<T> {
    let mut is_json = false;
    for matches in levels {
        let folders = matches.get_many::<PathBuf>("mods").into_iter().flatten();
        loader = folders.map(Source::all_in).fold(loader, Loader::source);
        let mut named = std::collections::BTreeSet::new();
        for (name, value) in matches.get_many::<(String, Value)>("set").into_iter().flatten() {
            loader.config.settings_given_twice.extend((!named.insert(name)).then(|| name.clone()));
            loader = loader.set(name, value.clone());
        }
        if matches.get_flag("deny-warnings") {
            loader = loader.deny_warnings(true);
        }
        loader = matches.get_one("time-limit").into_iter().copied().fold(loader, Loader::time_limit);
        loader = matches.get_one("memory-limit").into_iter().copied().fold(loader, Loader::memory_limit);
        loader =
            matches.get_one("file-size-limit").into_iter().copied().fold(loader, Loader::file_size_limit);
        is_json = matches.get_one::<String>("format").map_or(is_json, |format| format == "json");
    }
    let terminal = Terminal::new(is_json);
    Context { name, loader: terminal.attach(loader), terminal }
}
