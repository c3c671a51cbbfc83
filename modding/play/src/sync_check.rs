//! Finding state that a save would lose, by playing beside a twin that is restored at every tick.

use std::rc::Rc;

use anno_core::context;
use anno_mods::{Diagnostic, Diagnostics};

use super::comparison::Side;
use super::controls::{Muted, placed};
use super::{Headless, Holds, RestoreOptions, Simulation, in_play};

/// Plays `ticks` ticks, each beside a twin that is restored from a save made just before, and compares the two.
///
/// The error names the first tick and path that differ. Its cause is in the game's own Rust, such as a `skip` field. If
/// none differs, the result has a warning for each variable of a script that a change of the mods would reset.
///
/// ```
/// use anno::mods::{Diagnostics, Loader, Source};
/// use anno::runtime::{Headless, Runtime, Simulation, check_sync};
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
/// impl Simulation for Bank {
///     type Data = Data;
///     type Event = Event;
///
///     fn new(_: &Data) -> Self {
///         Self::default()
///     }
///
///     fn tick(&mut self, _: &Data, runtime: &mut Runtime<Event, Bank>) -> Result<(), Diagnostics> {
///         runtime.emit(self, &Event::Tick)
///     }
/// }
///
/// let wages = Source::embedded([
///     ("info.json", r#"{"name": "wages", "version": "1.0.0"}"#),
///     ("control.lua", "script.on_event('tick', function() game.pay() end)"),
/// ]);
/// let mods = Loader::new().source(wages).load()?.into_shared();
///
/// let report = check_sync(&mut Headless::<Bank>::start(&mods)?, 100).unwrap_err().to_string();
/// assert!(report.contains("tick 2") && report.contains("game.coins"));
/// # Ok::<(), anno::mods::Diagnostics>(())
/// ```
pub fn check_sync<G: Simulation<W, C>, W: Holds<C>, C>(
    game: &mut Headless<'_, G, W, C>,
    ticks: u64,
) -> Result<Diagnostics, Diagnostics> {
    for tick in 1..=ticks {
        let save = game.save()?;
        let (mut twin, _) =
            context::provide(Rc::new(Muted), || Headless::restore(game.mods, &save, RestoreOptions::new()))?;
        game.tick()?;
        let errors = match context::provide(Rc::new(Muted), || twin.tick()) {
            Ok(()) => differences(game, &twin, tick)?,
            Err(report) => {
                let failed =
                    Diagnostic::error(format!("at tick {tick}, only a game restored just before it fails"));
                [failed].into_iter().chain(report.iter().cloned()).collect()
            }
        };
        if !errors.is_empty() {
            return Err(Diagnostics::new(errors).headed("a save would lose state"));
        }
    }
    let controls = game.runtime.started()?;
    let state = controls.state(true).map_err(in_play)?;
    let resets = controls.plan(&state, false).map_err(in_play)?.plan.resets;
    let warnings = resets.iter().filter_map(|reset| controls.warn_of(reset, "when the mods change"));
    Ok(Diagnostics::new(warnings.collect()).headed("a save keeps everything, but an update would not"))
}

fn differences<G: Simulation<W, C>, W: Holds<C>, C>(
    game: &Headless<'_, G, W, C>,
    twin: &Headless<'_, G, W, C>,
    tick: u64,
) -> Result<Vec<Diagnostic>, Diagnostics> {
    if game.checksum()? == twin.checksum()? {
        return Ok(Vec::new());
    }
    let compare =
        || Side(&game.runtime, &game.game).divergences(&Side(&twin.runtime, &twin.game)).map_err(in_play);
    let found = game.runtime.showing(&game.world, || twin.runtime.showing(&twin.world, compare))?;
    let error =
        || Diagnostic::error(format!("at tick {tick}, this differs in a game restored just before it"));
    let described = found
        .into_iter()
        .map(|(mod_name, (path, line))| placed(error().note(line), mod_name.as_deref(), &path));
    let mut errors: Vec<_> = described.collect();
    if errors.is_empty() {
        errors.push(error().note("the game and the mods do not keep the same entities in the same places"));
    }
    Ok(errors)
}
