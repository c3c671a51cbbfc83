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

#[cfg(feature = "bevy")]
pub mod bevy;

mod client;
mod comparison;
mod completion;
mod console;
mod controls;
mod cost;
mod events;
mod handler;
mod lending;
mod mod_tests;
mod play;
mod profile;
mod restore;
mod rollback;
mod saves;
mod sending;
mod simulation;
mod stage;
mod state;
mod switch;
mod sync_check;

use std::collections::BTreeSet;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use anno_checksum::Checksum;
use anno_core::__private::api::Around;
use anno_core::Reflect;
use anno_core::api::Api;
use anno_ecs::__private::{PlayedWorld, reserve_for_runtime};
use anno_ecs::Engine;
pub use anno_ecs::MovedEntities;
use anno_lua::__private::error_text;
use anno_lua::api::Functions;
use anno_lua::mlua::{self, IntoLuaMulti, Lua};
use anno_mods::{Diagnostic, Diagnostics, LoadedMods};
use anno_sandbox::{Limits, Sandbox};
pub use client::Client;
use client::ClientStage;
use controls::{Controls, Mods};
pub use cost::{Cost, HandlerCost, Profile, WorstTick};
use events::Events;
pub use handler::Handler;
use lending::Played;
pub use lending::{Holds, NoWorld, WorldOrNone};
pub use mod_tests::ModTest;
pub use play::Play;
pub use restore::Restored;
pub use rollback::Checkpoint;
pub use saves::{Gone, Remedy, RestoreOptions, Save};
pub use simulation::{Headless, Simulation};
use stage::Stage;
use state::{State, StateHasher};
use switch::{Game, Past};
pub use sync_check::check_sync;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/runtime.md")]
struct RuntimePage;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/objects.md")]
struct ObjectsPage;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/events.md")]
struct EventsPage;

const SCRIPTS_FAILED: &str = "the control scripts failed";

/// Well under a second's work, and far more than any one call should need.
const DEFAULT_WORK: u64 = 50_000_000;

/// The mods' control scripts. `E` is the game's enum of events, and `G` has the functions that scripts find in `game`.
///
/// `W` is the world of a game that has an ECS. Where another game passes `&mut game`, that one passes
/// `(&mut game, &mut world)`; see [`with_world`](Self::with_world).
///
/// A call that fails gives a report with the mod, the line and the callers. The game can then stop, or
/// [switch that mod off](Self::switch_off) and go on. The [module](self) has an example.
pub struct Runtime<E, G: Api, W: WorldOrNone = NoWorld> {
    sandbox: Arc<Sandbox>,
    stage: Stage<G, W>,
    world: Played,
    events: Arc<Events>,
    mods: Mods,
    /// `None` until the scripts have started.
    controls: Option<Controls>,
    /// The names of the migrations that have run for this game, or that its mods had when it began.
    migrations: BTreeSet<String>,
    is_profiling: bool,
    limits: Limits,
    /// Whether this peer runs client scripts, and what those need beside `controls`.
    wants_client: bool,
    client: Option<ClientStage<G, W>>,
    event_type: PhantomData<fn(&E)>,
}

/// The loader's memory limit, and 50 million units of work and 30 seconds for each call.
fn default_limits<T>(loaded: &LoadedMods<T>) -> Limits {
    Limits::new().memory(loaded.plan.config.memory_limit).work(DEFAULT_WORK)
}

impl<E: Reflect, G: Api> Runtime<E, G> {
    /// Prepares a sandbox with the loader's memory limit, and with 50 million units of work and 30 seconds for each call.
    /// No script runs until [`start`](Self::start).
    pub fn new<T: Reflect + Send + Sync>(loaded: &LoadedMods<Arc<T>>) -> Result<Self, Diagnostics> {
        Self::with_limits(loaded, default_limits(loaded))
    }

    /// The same with other limits. Peers agree on where work runs out, but not on where time does.
    pub fn with_limits<T: Reflect + Send + Sync>(
        loaded: &LoadedMods<Arc<T>>,
        limits: Limits,
    ) -> Result<Self, Diagnostics> {
        Self::open::<()>(Mods::of(loaded), limits)
    }
}

impl<E: Reflect, G: Api, W: Engine> Runtime<E, G, W> {
    /// As [`new`](Runtime::new), for a game with an ECS. Scripts get the global `world`, which knows the components that `C`
    /// names, and saves and checksums cover the world.
    ///
    /// ```
    /// use anno::mods::{Loader, Source};
    /// use anno::runtime::Runtime;
    /// # use anno::Reflect;
    /// # #[derive(Reflect)] struct Data {}
    /// # #[derive(Reflect)] #[anno(rename_all = "snake_case")] enum Event { Tick }
    /// # #[derive(Reflect)] struct Game {}
    /// # #[anno::api] impl Game {}
    ///
    /// #[derive(Reflect, Clone)]
    /// struct Tree {
    ///     height: u32,
    /// }
    /// anno::ecs::components! { struct Components { tree: Tree } }
    ///
    /// let forest = Source::embedded([
    ///     ("info.json", r#"{"name": "forest", "version": "1.0.0"}"#),
    ///     ("control.lua", "script.on_event('tick', function() world:spawn{tree = {height = 1}} end)"),
    /// ]);
    /// let loaded = Loader::<Data>::new().source(forest).load()?.into_shared();
    /// let (mut game, mut world) = (Game {}, hecs::World::new());
    ///
    /// let mut runtime = Runtime::<Event, Game, hecs::World>::with_world::<Components>(&loaded)?;
    /// runtime.start((&mut game, &mut world))?;
    /// runtime.emit((&mut game, &mut world), &Event::Tick)?;
    /// let save = runtime.save((&game, &world))?;
    ///
    /// world.clear();
    /// game = runtime.restore(&mut world, &save)?.game;
    /// assert_eq!(world.len(), 1);
    /// # Ok::<(), anno::mods::Diagnostics>(())
    /// ```
    pub fn with_world<C>(loaded: &LoadedMods<Arc<impl Reflect + Send + Sync>>) -> Result<Self, Diagnostics>
    where
        W: Holds<C>,
    {
        Self::with_world_and_limits::<C>(loaded, default_limits(loaded))
    }

    /// The same with other limits, as for [`with_limits`](Runtime::with_limits).
    pub fn with_world_and_limits<C>(
        loaded: &LoadedMods<Arc<impl Reflect + Send + Sync>>,
        limits: Limits,
    ) -> Result<Self, Diagnostics>
    where
        W: Holds<C>,
    {
        Self::open::<C>(Mods::of(loaded), limits)
    }

    /// Puts entities in the order in which `world:find` gives them, which is the same on every peer. Stale ones come last.
    ///
    /// The order of the engine's own queries differs between peers, and after a restore or a rewind. So sort their entities
    /// wherever that order has an effect, as when each gets an event.
    pub fn sort(&self, world: &W, entities: &mut [W::Entity]) {
        self.stage.scripts.sort(world, entities);
    }

    /// Calls each function that a mod has given to `world:add_system`, in load order, with `arguments`.
    ///
    /// One that fails does not keep the later ones from running. The report has an error for each that did.
    pub fn run_systems(
        &mut self,
        game: (&mut G, &mut W),
        arguments: impl IntoLuaMulti + Clone,
    ) -> Result<(), Diagnostics> {
        let controls = self.started()?;
        self.stage.perform(controls, game, || controls.run_systems(arguments))
    }
}

impl<E: Reflect, G: Api, W: WorldOrNone> Runtime<E, G, W> {
    #[allow(clippy::arc_with_non_send_sync, reason = "it must be both with mlua's `send` feature")]
    fn open<C>(mods: Mods, limits: Limits) -> Result<Self, Diagnostics>
    where
        W: Holds<C>,
    {
        let (sandbox, functions) =
            (Sandbox::for_play(limits).map_err(set_up_failed)?, Functions::new("game"));
        let (id, name) = (Play::<E, G, W>::id(), Play::<E, G, W>::name());
        if let Some((function, _, other, _)) =
            functions.host_types().into_iter().find(|(_, other, _, is_client)| *other != id && !is_client)
        {
            return Err(set_up_failed(format!(
                "`{function}` takes a `{other}`, and this runtime has a `{name}`"
            )));
        }
        let (scripts, world) = W::__open(sandbox.lua()).map_err(set_up_failed)?;
        reserve_for_runtime(sandbox.lua());
        let roots = [E::SHAPE, mods.data.shape(), W::__COMPONENTS];
        functions.install(sandbox.lua(), &roots).map_err(|error| set_up_failed(error_text(&error)))?;
        Ok(Self {
            sandbox: sandbox.into(),
            stage: Stage { functions, scripts, controls: Arc::default() },
            world,
            events: Events::of::<E>().map_err(set_up_failed)?.into(),
            mods,
            controls: None,
            migrations: BTreeSet::new(),
            is_profiling: false,
            limits,
            wants_client: false,
            client: None,
            event_type: PhantomData,
        })
    }

    /// The Lua state. Each mod gets a copy of the globals that the game adds here before the start.
    pub fn lua(&self) -> &Lua {
        self.sandbox.lua()
    }

    /// Runs each mod's `control.lua`, checks that every [`Handler`] of the prototypes is registered, and then calls
    /// each mod's `on_init`. If it fails, no mod has started, and what they did to the world and to a reflected `game`
    /// is undone.
    ///
    /// On a running runtime it begins a new game for the scripts, so pass a new `game` and a new world.
    pub fn start(&mut self, game: W::Lent<'_, G>) -> Result<(), Diagnostics> {
        let ((game, world), options) = (W::__split(game), &mut RestoreOptions::new());
        self.switch(self.mods.clone(), (Game::of(game), world), Past::default(), options).map(drop)
    }

    /// Runs the control scripts of a new load in place of the old ones. The game goes on as if it were saved and then
    /// [restored](Self::restore) under the new mods, but `game` and the world's entities stay where they are.
    ///
    /// It fails if anything would be lost: a prototype that the game, the world or a `storage` names, or the `storage`
    /// of a mod that has no `control.lua` any more. The old scripts then go on, and nothing has changed. References in
    /// `game` are found, and changes to it undone, only if it is `Reflect`.
    pub fn reload<T: Reflect + Send + Sync>(
        &mut self,
        game: W::Lent<'_, G>,
        loaded: &LoadedMods<Arc<T>>,
    ) -> Result<(), Diagnostics> {
        let (game, world) = W::__split(game);
        self.reload_in((Game::of(game), world), Mods::of(loaded), RestoreOptions::new()).map(drop)
    }

    /// As [`reload`](Self::reload), with the game's choices about what is gone. Gives a report like that of a
    /// [restore](Restored::report).
    pub fn reload_with<T: Reflect + Send + Sync>(
        &mut self,
        game: W::Lent<'_, G>,
        loaded: &LoadedMods<Arc<T>>,
        options: RestoreOptions<'_>,
    ) -> Result<Diagnostics, Diagnostics>
    where
        G: Reflect,
    {
        let (game, world) = W::__split(game);
        self.reload_in((Game::reflected(game), world), Mods::of(loaded), options)
    }

    fn reload_in(
        &mut self,
        game: (Game<'_, G>, &mut W),
        mods: Mods,
        mut options: RestoreOptions<'_>,
    ) -> Result<Diagnostics, Diagnostics> {
        let mut past = Past::default();
        if let Some(controls) = &self.controls {
            past.origin = Some(self.origin(&self.mods, &controls.progress().settings));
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

    fn world(&self) -> Option<Arc<dyn PlayedWorld>> {
        self.world.clone()
    }

    /// Does `work`, which may read the world.
    fn showing<R>(&self, world: &W, work: impl FnOnce() -> Result<R, Diagnostics>) -> Result<R, Diagnostics> {
        world.__show(&self.stage.scripts, work).map_err(set_up_failed)?
    }

    /// The value that a `runtime-global` setting has in the running game. After a restore it is the save's.
    pub fn setting(&self, name: &str) -> Option<anno_core::Value> {
        self.controls.as_ref()?.setting(name)
    }

    /// Stops calling a mod's functions, until the next reload. Its `storage` stays. Every peer must do the same.
    pub fn switch_off(&mut self, mod_name: &str) {
        self.controls.iter().for_each(|controls| controls.switch_off(mod_name));
    }

    /// The checksum of all that a [save](Self::save) holds: the game, all that the scripts have, and any world. An entity
    /// counts by its place in the order of `find`.
    ///
    /// It fails, with the path, if scripts hold a userdata or a function that the game has made during play.
    pub fn checksum(&self, game: W::Shown<'_, G>) -> Result<Checksum, Diagnostics>
    where
        G: Reflect,
    {
        let (game, world) = W::__split_shown(game);
        let controls = self.started()?;
        let hash_world =
            || self.world().map(|world| world.checksum()).transpose().map_err(of_world).map_err(in_play);
        let (world, places) = self.showing(world, hash_world)?.unzip();
        let mut hasher = StateHasher::new(places);
        hasher.add_value(&world);
        hasher.add_value(game);
        controls.add_to(&mut hasher).map_err(in_play)?;
        Ok(hasher.finish())
    }
}

fn of_world(error: mlua::Error) -> Diagnostic {
    Diagnostic::error(error_text(&error))
}

/// An error that is no script's.
fn host_error(error: impl fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("the game's set-up failed: {error}"))
}

fn set_up_failed(error: impl fmt::Display) -> Diagnostics {
    in_play(host_error(error))
}

fn not_started() -> Diagnostics {
    set_up_failed("the runtime has not been started")
}

fn in_play(error: Diagnostic) -> Diagnostics {
    Diagnostics::from(error).headed(SCRIPTS_FAILED)
}

impl<E, G: Api, W: WorldOrNone> fmt::Debug for Runtime<E, G, W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runtime").field("is_started", &self.controls.is_some()).finish_non_exhaustive()
    }
}
