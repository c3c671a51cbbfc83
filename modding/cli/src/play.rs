//! `run`: plays a game without a screen, to try the mods' control scripts and migrations.

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anno_core::__private::words::printable;
use anno_core::api::Api;
use anno_core::{Reflect, Value};
use anno_derive::Reflect;
use anno_mods::{Diagnostics, LoadedMods, Loader};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use super::{Context, Failure, check, dispatch, subcommands};
use anno_play::{Playthrough, Remedy, RestoreOptions, Runtime, Save, check_sync};

/// A game's state during play, which [`run_game`] can play without a screen. Scripts find its functions in `game`.
pub trait Simulation: Api + Reflect {
    /// The game's prototypes.
    type Data: Reflect + Send + Sync;
    /// The game's enum of events.
    type Event: Reflect;

    /// The state before any script has run.
    fn new(data: &Self::Data) -> Self;

    /// Plays one tick, and sends its events.
    fn tick(
        &mut self,
        data: &Self::Data,
        runtime: &mut Runtime<Self::Event, Self>,
    ) -> Result<(), Diagnostics>;

    /// The lines to print after the last tick.
    fn summary(&self) -> Vec<String>;
}

/// Like [`run`](super::run), with the subcommand `run` too. That plays some ticks, and prints the summary and then
/// the checksum of the game's state and of the scripts'. It can also save, load, and look for state that
/// a save would lose. `check` also starts the control scripts, and tries to save the game.
pub fn run_game<G: Simulation>(name: &'static str, loader: Loader<G::Data>) -> ExitCode {
    let mut loader = loader.runtime::<G::Event, G>();
    loader.config.has_run_command = true;
    let mut all = subcommands();
    all[0] = (check::command(), |context, arguments| {
        check::run_and_start(context, arguments, |mods| {
            let (mut runtime, mut game) = (Runtime::<G::Event, G>::new(mods)?, G::new(&mods.data));
            runtime.start(&mut game)?;
            runtime.save(&game).map(drop)
        })
    });
    all.push((command(), run::<G>));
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
            option("ticks", "N", "How many ticks to play: none by default, or 600 with --check-sync")
                .value_parser(value_parser!(u64)),
            file("load", "Go on from this save"),
            flag("drop-gone", "Load a save that names prototypes which are gone, and list what that loses")
                .requires("load"),
            file("save", "Save to this file after the ticks"),
            flag("check-sync", "Look for state that a save would lose, or an update reset"),
        ])
}

#[derive(Reflect)]
#[anno(crate = anno_core)]
struct FinalState {
    state: Value,
    checksum: String,
}

struct Play<'a, G: Simulation> {
    mods: &'a LoadedMods<Arc<G::Data>>,
    runtime: Runtime<G::Event, G>,
    game: G,
}

impl<G: Simulation> Playthrough for Play<'_, G> {
    type Event = G::Event;
    type Game = G;

    fn tick(&mut self) -> Result<(), Box<dyn Error>> {
        Ok(self.game.tick(&self.mods.data, &mut self.runtime)?)
    }

    fn restored(&self, save: &Save) -> Result<Self, Box<dyn Error>> {
        let mut runtime = Runtime::new(self.mods)?;
        Ok(Self { mods: self.mods, game: runtime.restore(save)?.game, runtime })
    }

    fn inspect<R>(&mut self, see: impl FnOnce(&Runtime<G::Event, G>, &G) -> R) -> R {
        see(&self.runtime, &self.game)
    }
}

fn run<G: Simulation>(context: &Context<G::Data>, arguments: &ArgMatches) -> Result<(), Failure> {
    let save = arguments.get_one::<PathBuf>("load").map(Save::read).transpose()?;
    let mods = &context.load()?.into_shared();
    let mut runtime = Runtime::new(mods)?;
    let game = if let Some(save) = save {
        let dropping =
            arguments.get_flag("drop-gone").then(|| RestoreOptions::new().when_gone(|_| Remedy::Drop));
        let restored = runtime.restore_with(&save, dropping.unwrap_or_default())?;
        context.report_or_deny(restored.report)?;
        restored.game
    } else {
        let mut game = G::new(&mods.data);
        runtime.start(&mut game).map(|()| game)?
    };

    let (mut play, ticks) = (Play { mods, runtime, game }, arguments.get_one::<u64>("ticks").copied());
    if arguments.get_flag("check-sync") {
        context.report_or_deny(check_sync(&mut play, ticks.unwrap_or(TICKS_TO_CHECK))?)?;
    } else {
        (0..ticks.unwrap_or(0)).try_for_each(|_| play.game.tick(&mods.data, &mut play.runtime))?;
    }
    if let Some(file) = arguments.get_one::<PathBuf>("save") {
        play.runtime.save(&play.game)?.write(file)?;
    }
    print(context, &play)
}

impl<T> Context<T> {
    /// Prints the warnings, or fails with them under `--deny-warnings`.
    fn report_or_deny(&self, mut report: Diagnostics) -> Result<(), Diagnostics> {
        if self.loader.config.deny_warnings && report.warning_count() > 0 {
            report.deny_warnings();
            return Err(report.headed("warnings are denied"));
        }
        self.console.report(&report);
        Ok(())
    }
}

fn print<G: Simulation>(
    context: &Context<G::Data>,
    Play { runtime, game, .. }: &Play<'_, G>,
) -> Result<(), Failure> {
    let checksum = runtime.checksum(game)?.to_string();
    if context.console.is_json {
        let state = anno_core::value::to_value(game).map_err(|report| Failure::Other(report.to_string()))?;
        return context.console.output_json(&FinalState { state, checksum });
    }
    let lines: Vec<_> = game.summary().into_iter().map(printable).chain([checksum]).collect();
    context.console.output(&lines.join("\n"))
}
