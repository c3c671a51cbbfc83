//! Runs the mods' `control.lua` during play: safely, and with the same result on every peer.
//!
//! The game offers [functions](anno_lua::api) and sends events, which are one reflected enum. Each mod has
//! globals of its own. A [`Save`] holds all that the scripts have, and [`check_sync`] finds what the game's own
//! state leaves out of one.
//!
//! ```
//! use anno::mods::{Loader, Source};
//! use anno::runtime::Runtime;
//! use anno::Reflect;
//!
//! #[derive(Reflect)]
//! struct Data {}
//!
//! #[derive(Reflect)]
//! #[anno(rename_all = "snake_case")]
//! enum Event {
//!     Harvest { sacks: u32 },
//! }
//!
//! #[derive(Reflect)]
//! struct Game {
//!     coins: u32,
//! }
//!
//! #[anno::api]
//! impl Game {
//!     fn pay(&mut self, coins: u32) {
//!         self.coins += coins;
//!     }
//! }
//!
//! let market = Source::embedded([
//!     ("info.json", r#"{"name": "market", "version": "1.0.0"}"#),
//!     ("control.lua", "script.on_event('harvest', function(event) game.pay(event.sacks * 3) end)"),
//! ]);
//! let loaded = Loader::<Data>::new().source(market).load()?.into_shared();
//!
//! let (mut runtime, mut game) = (Runtime::<Event, Game>::new(&loaded)?, Game { coins: 0 });
//! runtime.start(&mut game)?;
//! runtime.emit(&mut game, &Event::Harvest { sacks: 2 })?;
//! assert_eq!(game.coins, 6);
//!
//! // Another player joins.
//! let save = runtime.save(&game)?;
//! let mut theirs = Runtime::<Event, Game>::new(&loaded)?;
//! let joined = theirs.restore(&save)?.game;
//! assert_eq!(theirs.checksum(&joined)?, runtime.checksum(&game)?);
//! # Ok::<(), anno::mods::Diagnostics>(())
//! ```
// Without Lua 5.4, the facade says so in one message.
#![cfg(feature = "lua54")]

mod comparison;
mod controls;
mod events;
mod handler;
mod restore;
mod saves;
mod state;
mod switch;
mod sync_check;

use std::collections::BTreeSet;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use anno_checksum::Checksum;
use anno_core::__private::edit::variant_index;
use anno_core::api::Api;
use anno_core::{Reflect, Report};
use anno_ecs::__private::{CurrentWorld, PlayedWorld};
use anno_lua::__private::error_text;
use anno_lua::__private::{Argument, Payload};
use anno_lua::api::Functions;
use anno_lua::mlua::{self, Lua, Value};
use anno_mods::{Diagnostic, Diagnostics, LoadedMods};
use anno_sandbox::{Limits, Sandbox};
use controls::{Controls, Mods};
use events::EventNames;
pub use handler::Handler;
pub use restore::Restored;
pub use saves::{Gone, Remedy, RestoreOptions, Save};
use state::{State, StateHasher};
use switch::{Game, Past};
pub use sync_check::{Playthrough, check_sync};

const SCRIPTS_FAILED: &str = "the control scripts failed";

/// Well under a second's work, and far more than any one call should need.
const DEFAULT_WORK: u64 = 50_000_000;

/// The mods' control scripts. `E` is the game's enum of events, and `G` has the functions that scripts find in `game`.
///
/// A call that fails gives a report with the mod, the line and the callers. The game can then stop, or
/// [switch that mod off](Self::switch_off) and go on. The [module](self) has an example.
pub struct Runtime<E, G: Api> {
    sandbox: Arc<Sandbox>,
    functions: Functions<G>,
    events: EventNames,
    mods: Mods,
    argument: Argument,
    /// `None` until the scripts have started.
    controls: Option<Controls>,
    /// The names of the migrations that have run for this game, or that its mods had when it began.
    migrations: BTreeSet<String>,
    event_type: PhantomData<fn(&E)>,
}

impl<E: Reflect, G: Api> Runtime<E, G> {
    /// Prepares a sandbox with the loader's memory limit, and with 50 million units of work and 30 seconds for each call.
    /// No script runs until [`start`](Self::start).
    pub fn new<T: Reflect + Send + Sync>(loaded: &LoadedMods<Arc<T>>) -> Result<Self, Diagnostics> {
        let memory = loaded.plan.config.memory_limit;
        Self::with_limits(loaded, Limits::new().memory(memory).work(DEFAULT_WORK))
    }

    /// The same with other limits. Peers agree on where work runs out, but not on where time does.
    pub fn with_limits<T: Reflect + Send + Sync>(
        loaded: &LoadedMods<Arc<T>>,
        limits: Limits,
    ) -> Result<Self, Diagnostics> {
        Ok(Self {
            sandbox: Sandbox::for_play(limits).map_err(set_up_failed)?.into(),
            functions: Functions::new("game"),
            events: EventNames::of(E::SHAPE).map_err(set_up_failed)?,
            mods: Mods::of(loaded),
            argument: Argument::default(),
            controls: None,
            migrations: BTreeSet::new(),
            event_type: PhantomData,
        })
    }

    /// The Lua state. Each mod gets a copy of the globals that the game adds here before the start, such as the
    /// `world` of `anno::ecs::Scripts`.
    pub fn lua(&self) -> &Lua {
        self.sandbox.lua()
    }

    /// Runs each mod's `control.lua`, checks that every [`Handler`] of the prototypes is registered, and then calls
    /// each mod's `on_init`. If it fails, no mod has started, and what they did to the world and to a reflected `game`
    /// is undone.
    pub fn start(&mut self, game: &mut G) -> Result<(), Diagnostics> {
        self.switch(self.mods.clone(), Game::of(game), Past::default(), &mut RestoreOptions::new()).map(drop)
    }

    /// Runs the control scripts of a new load in place of the old ones. The game goes on as if it were saved and then
    /// [restored](Self::restore) under the new mods, but `game` and the world's entities stay where they are.
    ///
    /// It fails if anything would be lost: a prototype that the game, the world or a `storage` names, or the `storage`
    /// of a mod that has no `control.lua` any more. The old scripts then go on, and nothing has changed. References in
    /// `game` are found, and changes to it undone, only if it is `Reflect`.
    pub fn reload<T: Reflect + Send + Sync>(
        &mut self,
        game: &mut G,
        loaded: &LoadedMods<Arc<T>>,
    ) -> Result<(), Diagnostics> {
        self.reload_in(Game::of(game), Mods::of(loaded), RestoreOptions::new()).map(drop)
    }

    /// As [`reload`](Self::reload), with the game's choices about what is gone. Gives a report like that of a
    /// [restore](Restored::report).
    pub fn reload_with<T: Reflect + Send + Sync>(
        &mut self,
        game: &mut G,
        loaded: &LoadedMods<Arc<T>>,
        options: RestoreOptions<'_>,
    ) -> Result<Diagnostics, Diagnostics>
    where
        G: Reflect,
    {
        self.reload_in(Game::reflected(game), Mods::of(loaded), options)
    }

    fn reload_in(
        &mut self,
        game: Game<'_, G>,
        mods: Mods,
        mut options: RestoreOptions<'_>,
    ) -> Result<Diagnostics, Diagnostics> {
        let mut past = Past::default();
        if let Some(controls) = &self.controls {
            past.origin = Some(self.origin(&self.mods));
            let captured = controls.capture(true).map_err(in_play)?;
            let State { notes, loaded, played } = captured.state;
            past.scripts =
                Some(State { notes, loaded: loaded.into_owned().into(), played: played.into_owned().into() });
            past.originals = Some(captured.foreign);
        }
        Ok(self.switch(mods, game, past, &mut options)?.headed("the mods are reloaded"))
    }

    fn started(&self) -> Result<&Controls, Diagnostics> {
        self.controls.as_ref().ok_or_else(not_started)
    }

    /// That of `anno::ecs::Scripts`.
    fn world(&self) -> Option<Arc<dyn PlayedWorld>> {
        CurrentWorld::of(self.lua()).map(|world| world.played)
    }

    /// Calls the handlers of an event in load order, each with a table of its own that holds the variant's fields.
    ///
    /// One that fails does not keep the later ones from running. The report has an error for each that did.
    pub fn emit(&mut self, game: &mut G, event: &E) -> Result<(), Diagnostics> {
        let controls = self.controls.as_ref().ok_or_else(not_started)?;
        let Some(variant) = variant_index(event).filter(|variant| !controls.events[*variant].is_empty())
        else {
            return Ok(());
        };
        self.argument
            .set(event, self.events.payload(variant))
            .map_err(|report| in_play(unfit("the event", &report)))?;
        let mut failures = Vec::new();
        self.functions.lend(game, || {
            for callback in &controls.events[variant] {
                if let Err(failure) = controls.call(callback, &self.argument) {
                    failures.push(failure);
                }
            }
        });
        if failures.is_empty() { Ok(()) } else { Err(Diagnostics::new(failures).headed(SCRIPTS_FAILED)) }
    }

    /// Calls the function that a prototype names, and reads its result. Gives `None` if its mod is switched off.
    pub fn call<A: Reflect, R: Reflect>(
        &mut self,
        game: &mut G,
        handler: &Handler<A, R>,
        argument: &A,
    ) -> Result<Option<R>, Diagnostics> {
        let controls = self.controls.as_ref().ok_or_else(not_started)?;
        let Some(callback) = controls.handler(handler.name()).map_err(in_play)? else { return Ok(None) };
        self.argument
            .set(argument, Payload::Whole)
            .map_err(|report| in_play(unfit("the argument", &report)))?;
        let result =
            self.functions.lend(game, || controls.call(callback, &self.argument)).map_err(in_play)?;
        // A function that the game wants nothing from may return anything.
        let result = if R::SHAPE.id() == <()>::SHAPE.id() {
            anno_lua::to_value(self.lua(), &()).unwrap_or(Value::Nil)
        } else {
            result
        };
        let options = anno_lua::__private::SCRIPT_OPTIONS.catalog(self.mods.catalog.clone());
        let read = anno_lua::from_value_with::<R>(self.lua(), &result, &options);
        let wrong = |report: Report| {
            controls.at_callback(callback, unfit(&format!("the result of `{}`", handler.name()), &report))
        };
        Ok(Some(read.map_err(wrong).map_err(in_play)?.value))
    }

    /// Does `work` as one call, with `game` lent and under the limits. It is for other ways into the scripts, such as
    /// systems that call the game's functions.
    pub fn run<R>(&mut self, game: &mut G, work: impl FnOnce() -> R) -> Result<R, Diagnostics> {
        let outcome = self.functions.lend(game, || self.sandbox.run(work));
        outcome.map_err(|limit| in_play(Diagnostic::of_limit(&limit)))
    }

    /// Stops calling a mod's functions, until the next reload. Its `storage` stays. Every peer must do the same.
    pub fn switch_off(&mut self, mod_name: &str) {
        self.controls.iter_mut().for_each(|controls| controls.switch_off(mod_name));
    }

    /// The checksum of all that a [save](Self::save) holds: `game`, all that the scripts have, and the
    /// world of `anno::ecs::Scripts`, which must be lent. An entity counts by its place in the order of `find`.
    ///
    /// It fails, with the path, if scripts hold a userdata or a function that the game has made during play.
    pub fn checksum(&self, game: &G) -> Result<Checksum, Diagnostics>
    where
        G: Reflect,
    {
        let scripts = self.started()?.state(false).map_err(in_play)?;
        let world = self.world().map(|world| world.checksum()).transpose();
        let (world, places) = world.map_err(of_world).map_err(in_play)?.unzip();
        let mut hasher = StateHasher::new(places);
        hasher.add_value(&world);
        hasher.add_value(game);
        hasher.add_scripts(&scripts);
        Ok(hasher.finish())
    }
}

fn of_world(error: mlua::Error) -> Diagnostic {
    Diagnostic::error(error_text(&error))
}

fn set_up_failed(error: impl fmt::Display) -> Diagnostics {
    in_play(Diagnostic::error(format!("the game's set-up failed: {error}")))
}

fn not_started() -> Diagnostics {
    set_up_failed("the runtime has not been started")
}

fn in_play(error: Diagnostic) -> Diagnostics {
    Diagnostics::from(error).headed(SCRIPTS_FAILED)
}

fn unfit(what: &str, report: &Report) -> Diagnostic {
    Diagnostic::error(format!("{what} does not fit: {report}"))
}

impl<E, G: Api> fmt::Debug for Runtime<E, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runtime").field("is_started", &self.controls.is_some()).finish_non_exhaustive()
    }
}
