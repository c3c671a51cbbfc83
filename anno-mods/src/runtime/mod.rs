//! Runs the mods' `control.lua` during play: safely, and with the same result on every peer.
//!
//! The game offers [functions](anno_lua::api) and sends events, which are one reflected enum. Each mod has
//! globals of its own, and keeps its state in `storage`. A [`Save`] holds all of that, and [`check_sync`] finds
//! what one would lose.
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

mod comparison;
mod controls;
mod events;
mod handler;
mod reach;
mod saves;
mod storage;
mod sync_check;

use std::collections::BTreeSet;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use anno_checksum::Checksum;
use anno_core::api::Api;
use anno_core::dynamic::variant_index;
use anno_core::{Reflect, Report};
use anno_lua::api::Functions;
use anno_lua::argument::{Argument, Payload};
use anno_lua::entities::CurrentWorld;
use anno_lua::mlua::{self, Lua, Value};
use anno_lua::played_world::PlayedWorld;
use anno_sandbox::__private::error_text;
use anno_sandbox::{Limits, Sandbox};
use controls::{Controls, Mods};
use events::EventNames;
pub use handler::Handler;
pub(crate) use reach::control_scripts;
#[cfg(feature = "tools")]
pub(crate) use reach::syntax_errors;
use saves::Migration;
pub use saves::{Gone, Remedy, RestoreOptions, Restored, Save};
use storage::StateHasher;
pub use sync_check::{Playthrough, check_sync};

use crate::report::Diagnostic;
use crate::{Diagnostics, LoadedMods};

/// The script that a mod's part in play begins with.
pub(crate) const CONTROL: &str = "control.lua";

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
    /// The names of those that this game has had, or began too late to need.
    migrations: BTreeSet<String>,
    event_type: PhantomData<fn(&E)>,
}

impl<E: Reflect, G: Api> Runtime<E, G> {
    /// Prepares a sandbox with the loader's memory limit and 50 million units of work for each call.
    /// No script runs until [`start`](Self::start).
    pub fn new<T: Reflect + Send + Sync>(loaded: &LoadedMods<Arc<T>>) -> Result<Self, Diagnostics> {
        let memory = loaded.plan.config.memory_limit;
        Self::with_limits(loaded, Limits::new().memory(memory).work(DEFAULT_WORK).time(Duration::MAX))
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
    /// each mod's `on_init`. If it fails, no mod has started.
    pub fn start(&mut self, game: &mut G) -> Result<(), Diagnostics> {
        self.switch_to(game, self.mods.clone())
    }

    /// Runs the control scripts of a new load in place of the old ones. Each mod keeps its `storage`, and only a new
    /// one gets `on_init`. If it fails, the old scripts go on, with `storage` as it was. It also fails if a mod that
    /// keeps something in `storage` has lost its `control.lua`.
    pub fn reload<T: Reflect + Send + Sync>(
        &mut self,
        game: &mut G,
        loaded: &LoadedMods<Arc<T>>,
    ) -> Result<(), Diagnostics> {
        self.switch_to(game, Mods::of(loaded))
    }

    fn switch_to(&mut self, game: &mut G, mods: Mods) -> Result<(), Diagnostics> {
        self.functions.set_prototypes(mods.catalog.clone());
        let started = self.load_controls(&mods).and_then(|mut controls| {
            self.controls.iter().try_for_each(|old| controls.inherit(old, [&self.mods, &mods]))?;
            self.functions.lend(game, || controls.initialize()).map(|()| controls)
        });
        match started {
            Ok(controls) => {
                self.pass_over_migrations(&mods);
                (self.controls, self.mods) = (Some(controls), mods);
            }
            Err(failure) => {
                self.functions.set_prototypes(self.mods.catalog.clone());
                self.controls.iter().try_for_each(Controls::take_over).map_err(set_up_failed)?;
                return Err(failure);
            }
        }
        Ok(())
    }

    /// A mod that starts with the game, or joins it in a reload, has nothing old to mend.
    fn pass_over_migrations(&mut self, mods: &Mods) {
        if self.controls.is_none() {
            self.migrations.clear();
        }
        let is_running = |name: &str| {
            self.controls.is_some() && self.mods.plan.set.mods.iter().any(|it| it.name() == name)
        };
        let mut all = Migration::all(&mods.plan);
        all.retain(|migration| !is_running(mods.plan.set.mods[migration.package].name()));
        self.migrations.extend(all.into_iter().map(|migration| migration.name));
    }

    fn load_controls(&self, mods: &Mods) -> Result<Controls, Diagnostics> {
        Controls::load(&self.sandbox, mods, &self.events, &|| self.functions.table(self.lua()))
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
        let options = anno_lua::SCRIPT_OPTIONS.catalog(self.mods.catalog.clone());
        let read = anno_lua::from_value_with::<R>(self.lua(), &result, &options);
        let wrong = |report: Report| {
            controls.at_callback(callback, unfit(&format!("the result of `{}`", handler.name()), &report))
        };
        Ok(Some(read.map_err(wrong).map_err(in_play)?.value))
    }

    /// Does `work` as one call, with `game` lent and under the limits. It is for other ways into the scripts, such as
    /// `anno::ecs::Scripts::run_systems`.
    pub fn run<R>(&mut self, game: &mut G, work: impl FnOnce() -> R) -> Result<R, Diagnostics> {
        let outcome = self.functions.lend(game, || self.sandbox.run(work));
        outcome.map_err(|limit| in_play(Diagnostic::error(limit.to_string())))
    }

    /// Stops calling a mod's functions, until the next reload. Its `storage` stays. Every peer must do the same.
    pub fn switch_off(&mut self, mod_name: &str) {
        self.controls.iter_mut().for_each(|controls| controls.switch_off(mod_name));
    }

    /// The checksum of all that a [save](Self::save) holds: `game`, each mod's `storage` and random numbers, and the
    /// world of `anno::ecs::Scripts`, which must be lent. An entity counts by its components, and not by its handle.
    ///
    /// It fails, with the path, for a value that is no data, such as a function.
    pub fn checksum(&self, game: &G) -> Result<Checksum, Diagnostics>
    where
        G: Reflect,
    {
        let mut hasher = StateHasher::default();
        hasher.add_value("game", game);
        for (name, state) in self.started()?.states(&self.mods).map_err(in_play)? {
            hasher.add_mod(&name, &state);
        }
        if let Some(world) = self.world() {
            hasher.add_value("world", &world.checksum().map_err(of_world).map_err(in_play)?);
        }
        self.finish_hash(hasher).map_err(in_play)
    }

    fn finish_hash(&self, hasher: StateHasher) -> Result<Checksum, Diagnostic> {
        let world = self.world();
        hasher
            .finish(|entity| world.as_ref().map_or(Ok(entity.0), |world| world.content_of(entity)))
            .map_err(of_world)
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
