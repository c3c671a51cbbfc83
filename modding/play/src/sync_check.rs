//! Finding state that a save would lose, by playing beside a twin that is restored at every tick.

use std::error::Error;
use std::rc::Rc;

use anno_core::api::Api;
use anno_core::{Reflect, context};
use anno_mods::{Diagnostic, Diagnostics};

use super::comparison::Side;
use super::controls::{Muted, placed};
use super::{Runtime, Save, in_play};

/// A whole game with its runtime, which [`check_sync`] can play and copy. That has an example.
pub trait Playthrough: Sized {
    /// The game's enum of events.
    type Event: Reflect;
    /// The game's own state.
    type Game: Api + Reflect;

    /// Plays one tick. Any input must follow from the saved state, such as from the number of the tick.
    fn tick(&mut self) -> Result<(), Box<dyn Error>>;

    /// Another game with the same mods, and with a runtime and a world of its own, which goes on from `save`.
    fn restored(&self, save: &Save) -> Result<Self, Box<dyn Error>>;

    /// Shows `see` the runtime and the game's state, with any world lent.
    fn inspect<R>(&mut self, see: impl FnOnce(&Runtime<Self::Event, Self::Game>, &Self::Game) -> R) -> R;
}

/// Plays `ticks` ticks, each beside a twin that is restored from a save made just before, and compares the two.
///
/// The error names the first tick and path that differ. Its cause is in the game's own Rust, such as a `skip` field. If
/// none differs, the result has a warning for each variable of a script that a change of the mods would reset.
///
/// ```
/// use anno::mods::{LoadedMods, Loader, Source};
/// use anno::runtime::{Playthrough, Runtime, Save, check_sync};
/// use std::{error::Error, sync::Arc};
/// # #[derive(anno::Reflect)] struct Data {}
/// # #[derive(anno::Reflect)] #[anno(rename_all = "snake_case")] enum Event { Tick }
///
/// #[derive(anno::Reflect, Default)]
/// struct Bank {
///     coins: u32,
///     #[anno(skip)]
///     wage: u32,
/// }
///
/// #[anno::api]
/// impl Bank {
///     fn pay(&mut self) {
///         self.wage += 1;
///         self.coins += self.wage;
///     }
/// }
///
/// struct Play<'a> {
///     mods: &'a LoadedMods<Arc<Data>>,
///     runtime: Runtime<Event, Bank>,
///     bank: Bank,
/// }
///
/// impl Playthrough for Play<'_> {
///     type Event = Event;
///     type Game = Bank;
///
///     fn tick(&mut self) -> Result<(), Box<dyn Error>> {
///         Ok(self.runtime.emit(&mut self.bank, &Event::Tick)?)
///     }
///
///     fn restored(&self, save: &Save) -> Result<Self, Box<dyn Error>> {
///         let mut runtime = Runtime::new(self.mods)?;
///         Ok(Self { mods: self.mods, bank: runtime.restore(save)?.game, runtime })
///     }
///
///     fn inspect<R>(&mut self, see: impl FnOnce(&Runtime<Event, Bank>, &Bank) -> R) -> R {
///         see(&self.runtime, &self.bank)
///     }
/// }
///
/// let wages = Source::embedded([
///     ("info.json", r#"{"name": "wages", "version": "1.0.0"}"#),
///     ("control.lua", "script.on_event('tick', function() game.pay() end)"),
/// ]);
/// let mods = &Loader::new().source(wages).load()?.into_shared();
/// let mut play = Play { mods, runtime: Runtime::new(mods)?, bank: Bank::default() };
/// play.runtime.start(&mut play.bank)?;
///
/// let report = check_sync(&mut play, 100).unwrap_err().to_string();
/// assert!(report.contains("tick 2") && report.contains("game.coins"));
/// # Ok::<(), anno::mods::Diagnostics>(())
/// ```
pub fn check_sync<P: Playthrough>(game: &mut P, ticks: u64) -> Result<Diagnostics, Diagnostics> {
    for tick in 1..=ticks {
        let save = game.inspect(Runtime::save)?;
        let mut twin = context::provide(Rc::new(Muted), || game.restored(&save)).map_err(reported)?;
        game.tick().map_err(reported)?;
        let errors = match context::provide(Rc::new(Muted), || twin.tick()) {
            Ok(()) => differences(game, &mut twin, tick)?,
            Err(error) => {
                let failed =
                    Diagnostic::error(format!("at tick {tick}, only a game restored just before it fails"));
                [failed].into_iter().chain(reported(error).iter().cloned()).collect()
            }
        };
        if !errors.is_empty() {
            return Err(Diagnostics::new(errors).headed("a save would lose state"));
        }
    }
    let warnings = game.inspect(|runtime, _| {
        let controls = runtime.started()?;
        let state = controls.state(true).map_err(in_play)?;
        let resets = controls.plan(&state, false).map_err(in_play)?.plan.resets;
        Ok::<_, Diagnostics>(
            resets.iter().filter_map(|reset| controls.warn_of(reset, "when the mods change")).collect(),
        )
    })?;
    Ok(Diagnostics::new(warnings).headed("no restored game has differed"))
}

fn reported(error: Box<dyn Error>) -> Diagnostics {
    error.downcast().map_or_else(|other| in_play(Diagnostic::error(other.to_string())), |report| *report)
}

fn differences<P: Playthrough>(
    game: &mut P,
    twin: &mut P,
    tick: u64,
) -> Result<Vec<Diagnostic>, Diagnostics> {
    if game.inspect(Runtime::checksum)? == twin.inspect(Runtime::checksum)? {
        return Ok(Vec::new());
    }
    let found = game.inspect(|runtime, game| {
        twin.inspect(|other, twin| Side(runtime, game).divergences(&Side(other, twin)))
    });
    let error =
        || Diagnostic::error(format!("at tick {tick}, this differs in a game restored just before it"));
    let described = found
        .map_err(in_play)?
        .into_iter()
        .map(|(mod_name, (path, line))| placed(error().note(line), mod_name.as_deref(), &path));
    let mut errors: Vec<_> = described.collect();
    if errors.is_empty() {
        errors.push(error().note("the game and the mods do not keep the same entities in the same places"));
    }
    Ok(errors)
}
