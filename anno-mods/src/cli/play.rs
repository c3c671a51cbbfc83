//! `run`: plays a game without a screen, to try the mods' control scripts.

use std::process::ExitCode;

use anno_core::api::Api;
use anno_core::words::printable;
use anno_core::{Reflect, Value};
use anno_derive::Reflect;
use clap::{Arg, ArgMatches, Command, value_parser};

use super::{Context, Failure, dispatch, subcommands};
use crate::runtime::Runtime;
use crate::{Diagnostics, Loader};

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
/// the checksum of the game's state and of every mod's `storage`.
pub fn run_game<G: Simulation>(name: &'static str, loader: Loader<G::Data>) -> ExitCode {
    let loader = loader.runtime::<G::Event, G>();
    let mut all = subcommands();
    all.push((command(), run::<G>));
    dispatch(name, loader, &all, std::env::args_os().skip(1))
}

fn command() -> Command {
    let ticks =
        Arg::new("ticks").long("ticks").value_name("N").default_value("0").value_parser(value_parser!(u64));
    Command::new("run")
        .about("Play with the mods' control scripts, and print the state and its checksum")
        .arg(ticks.help("How many ticks to play"))
}

#[derive(Reflect)]
#[anno(crate = anno_core)]
struct FinalState {
    state: Value,
    checksum: String,
}

fn run<G: Simulation>(context: &Context<G::Data>, arguments: &ArgMatches) -> Result<(), Failure> {
    let loaded = context.load()?.into_shared();
    let (mut runtime, mut game) = (Runtime::new(&loaded)?, G::new(&loaded.data));
    runtime.start(&mut game)?;
    for _ in 0..*arguments.get_one::<u64>("ticks").expect("it has a default") {
        game.tick(&loaded.data, &mut runtime)?;
    }
    let parts = [anno_checksum::of(&game), runtime.checksum()?].map(u64::from);
    let checksum = anno_checksum::of(&parts).to_string();
    if context.console.is_json {
        let state = anno_core::value::to_value(&game).map_err(|report| Failure::Other(report.to_string()))?;
        return context.console.output_json(&FinalState { state, checksum });
    }
    let lines: Vec<_> = game.summary().into_iter().map(printable).chain([checksum]).collect();
    context.console.output(&lines.join("\n"))
}
