//! `run`: plays a game without a screen, to try the mods' control scripts and migrations.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::ExitCode;

use anno_core::__private::words::printable;
use anno_core::{Reflect, Value};
use anno_derive::Reflect;
use anno_mods::{Diagnostics, Loader};
use anno_play::{Headless, Holds, NoWorld, Profile, Remedy, RestoreOptions, Save, Simulation, check_sync};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use super::profile::ProfileKeys;
use super::{Context, Failure, check, console, dispatch, rollback, subcommands, test};

/// Like [`run`](super::run), with the subcommands `test` and `run` too. The latter plays some ticks, and prints the summary and then
/// the checksum of the game's state and of the scripts'. It can also save, load, and look for state that
/// a save would lose. `check` also starts the control scripts, loads the client scripts, and tries to save the game.
pub fn run_game<G: Simulation>(name: &'static str, loader: Loader<G::Data>) -> ExitCode {
    dispatch_game::<G, NoWorld, ()>(name, loader)
}

/// Like [`run_game`], for a game with an ECS: `run_game_with_world::<Game, World, Components>(name, loader)`.
pub fn run_game_with_world<G: Simulation<W, C>, W: Holds<C>, C: Reflect>(
    name: &'static str,
    loader: Loader<G::Data>,
) -> ExitCode {
    dispatch_game::<G, W, C>(name, loader.world::<C>())
}

fn dispatch_game<G: Simulation<W, C>, W: Holds<C>, C>(
    name: &'static str,
    loader: Loader<G::Data>,
) -> ExitCode {
    let mut loader = loader.runtime::<G::Event, G>();
    loader.config.has_run_command = true;
    let mut all = subcommands();
    all[0] = (check::command(), |context, arguments| {
        check::run_and_start(context, arguments, |mods| {
            let mut play = Headless::<G, W, C>::start(mods)?;
            play.save().and_then(|_| play.runtime.__check_client())
        })
    });
    all.push((command(), run::<G, W, C>));
    all.push((test::command(), test::run::<G, W, C>));
    dispatch(name, loader, &all, std::env::args_os().skip(1))
}

/// Ten seconds of a game at 60 ticks.
const TICKS_TO_CHECK: u64 = 600;

fn command() -> Command {
    let option = |name, value, help| Arg::new(name).long(name).value_name(value).help(help);
    let file = |name, help| option(name, "FILE", help).value_parser(value_parser!(PathBuf));
    let flag = |name, help| Arg::new(name).long(name).action(ArgAction::SetTrue).help(help);
    Command::new("run")
        .about("Play with the mods' control scripts, and print the state and its checksum")
        .args([
            option(
                "ticks",
                "N",
                "How many ticks to play: none by default, or 600 with --check-sync or --profile",
            )
            .value_parser(value_parser!(u64)),
            file("load", "Go on from this save"),
            flag(
                "drop-gone",
                "Load a save with prototypes or functions that are gone, and list what that loses",
            )
            .requires("load"),
            file("save", "Save to this file after the ticks"),
            flag("check-sync", "Look for state that a save would lose, or an update reset"),
            option("rollback", "N", "After each tick, go back N ticks and play them again")
                .value_parser(value_parser!(u64).range(1..))
                .conflicts_with("check-sync"),
            flag("client", "Also run each client.lua").conflicts_with("check-sync"),
            option("console", "MOD", "After the ticks, run each line of standard input as this mod"),
            flag("profile", "List what each handler has cost, the costliest first"),
        ])
}

#[derive(Reflect)]
#[anno(crate = anno_core)]
struct FinalState {
    state: Value,
    checksum: String,
    profile: Option<ProfileKeys>,
}

fn run<G: Simulation<W, C>, W: Holds<C>, C>(
    context: &Context<G::Data>,
    arguments: &ArgMatches,
) -> Result<(), Failure> {
    let save = arguments.get_one::<PathBuf>("load").map(Save::read).transpose()?;
    let mods = &context.load()?.into_shared();
    let (mut runtime, has_client) = (G::runtime(mods)?, arguments.get_flag("client"));
    has_client.then(|| runtime.start_client()).transpose()?;
    let mut play = if let Some(save) = save {
        let dropping =
            arguments.get_flag("drop-gone").then(|| RestoreOptions::new().when_gone(|_| Remedy::Drop));
        let (play, report) =
            Headless::<G, W, C>::__restore(mods, runtime, &save, dropping.unwrap_or_default())?;
        context.report_or_deny(report).map(|()| play)?
    } else {
        Headless::__start(mods, runtime)?
    };
    // A client script's failure does not stop the game, and may come again in each tick.
    let mut client_failures = BTreeSet::new();
    let mut tell = |report: Diagnostics| {
        let each = report.iter().map(|it| Diagnostics::from(it.clone()).without_summary());
        each.filter(|it| client_failures.insert(it.to_string())).for_each(|it| context.terminal.report(&it));
    };
    let run_client = |play: &mut Headless<'_, G, W, C>| {
        has_client.then(|| play.game.show(&mut play.runtime, &play.world).err()).flatten()
    };
    match run_client(&mut play) {
        // The fault is the game's, and no client script would ever run.
        Some(report) if report.iter().all(|it| it.mod_name().is_none()) => return Err(report.into()),
        report => report.into_iter().for_each(&mut tell),
    }
    let mut show = |play: &mut Headless<'_, G, W, C>| run_client(play).into_iter().for_each(&mut tell);

    let console = arguments.get_one::<String>("console");
    // A wrong name should not wait for the ticks.
    console.map(|mod_name| play.run_line(mod_name, "")).transpose()?;
    let (is_checked, is_profiled) = (arguments.get_flag("check-sync"), arguments.get_flag("profile"));
    play.runtime.set_profiling(is_profiled);

    let usual_ticks = if is_checked || is_profiled { TICKS_TO_CHECK } else { 0 };
    let ticks = arguments.get_one::<u64>("ticks").copied().unwrap_or(usual_ticks);
    let mut advance = |play: &mut Headless<'_, G, W, C>, ticks| match arguments.get_one::<u64>("rollback") {
        Some(depth) => rollback::play(play, ticks, *depth, &mut show),
        None => (0..ticks).try_for_each(|_| play.tick().map(|()| show(play))),
    };
    if is_checked {
        context.report_or_deny(check_sync(&mut play, ticks)?)?;
    } else {
        advance(&mut play, ticks)?;
    }
    console.map(|mod_name| console::run(&context.terminal, &mut play, mod_name, advance)).transpose()?;
    show(&mut play);
    if context.loader.config.deny_warnings && !client_failures.is_empty() {
        return Err(Failure::Other("a client script has failed".into()));
    }
    if let Some(file) = arguments.get_one::<PathBuf>("save") {
        play.save()?.write(file)?;
    }
    print(context, &play, is_profiled.then(|| play.runtime.profile()))
}

impl<T> Context<T> {
    /// Prints the warnings, or fails with them under `--deny-warnings`.
    fn report_or_deny(&self, mut report: Diagnostics) -> Result<(), Diagnostics> {
        if self.loader.config.deny_warnings && report.warning_count() > 0 {
            report.deny_warnings();
            return Err(report.headed("warnings are denied"));
        }
        self.terminal.report(&report);
        Ok(())
    }
}

fn print<G: Simulation<W, C>, W: Holds<C>, C>(
    context: &Context<G::Data>,
    play: &Headless<'_, G, W, C>,
    profile: Option<Profile>,
) -> Result<(), Failure> {
    let (game, checksum) = (&play.game, play.checksum()?.to_string());
    if context.terminal.is_json {
        let state = anno_core::value::to_value(game).map_err(|report| Failure::Other(report.to_string()))?;
        return context.terminal.output_json(&FinalState {
            state,
            checksum,
            profile: profile.map(Into::into),
        });
    }
    let summary = game.summary().into_iter().map(printable).chain([checksum]);
    let lines: Vec<_> = profile.map(|profile| format!("{profile}\n")).into_iter().chain(summary).collect();
    context.terminal.output(&lines.join("\n"))
}
