//! Runs the control scripts in a Bevy app.
//!
//! The game's state is a resource. Events go in as [`Emit`] messages, and failures come out as [`RuntimeReport`]s.
//!
//! ```
//! use anno::Reflect;
//! use anno::mods::{Loader, Source};
//! use anno::runtime::Runtime;
//! use anno::runtime::bevy::{Emit, RuntimePlugin, with_runtime};
//! use bevy_app::{App, Update};
//! use bevy_ecs::prelude::*;
//! # #[derive(Reflect)] struct Data {}
//!
//! #[derive(Reflect)]
//! #[anno(rename_all = "snake_case")]
//! enum Event {
//!     Rain { litres: u32 },
//! }
//!
//! #[derive(Resource, Reflect)]
//! struct Farm {}
//!
//! #[anno::api]
//! impl Farm {}
//!
//! #[derive(Component, Reflect, Clone)]
//! struct Puddle {
//!     litres: u32,
//! }
//! anno::ecs::components! { struct Components { puddle: Puddle } }
//!
//! let weather = Source::embedded([
//!     ("info.json", r#"{"name": "weather", "version": "1.0.0"}"#),
//!     ("control.lua", "script.on_event('rain', function(rain) world:spawn{puddle = {litres = rain.litres}} end)"),
//! ]);
//! let loaded = Loader::<Data>::new().source(weather).load()?.into_shared();
//!
//! let mut app = App::new();
//! app.add_plugins(RuntimePlugin::<Event, _, _>::new::<Components>(loaded, Farm {}).in_schedule(Update));
//! app.world_mut().write_message(Emit(Event::Rain { litres: 3 }));
//! app.update();
//!
//! let world = app.world_mut();
//! assert_eq!(world.query::<&Puddle>().single(world).unwrap().litres, 3);
//! let checksum = with_runtime(world, |runtime: &mut Runtime<Event, Farm, World>, farm, world| {
//!     runtime.checksum((farm, world))
//! })?;
//! # Ok::<(), anno::mods::Diagnostics>(())
//! ```

mod access;
mod messages;

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

pub use access::with_runtime;
use anno_core::__private::edit::variant_index;
use anno_core::Reflect;
use anno_core::api::Api;
use anno_ecs::ComponentSet;
use anno_mods::{Diagnostic, Diagnostics, LoadedMods};
use anno_sandbox::Limits;
use bevy_app::{App, First, FixedUpdate, Last, Plugin, PostStartup};
use bevy_ecs::message::MessageRegistry;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
pub use messages::{Answer, Emit, RuntimeReport, RuntimeRequest};

use crate::{RestoreOptions, Runtime, default_limits};

type Open<E, G, D> = fn(&LoadedMods<Arc<D>>, Limits) -> Result<Runtime<E, G, World>, Diagnostics>;

/// Gives an app a [`Runtime`] with the events `E`, the game's state `G` as a resource, and the prototypes `D` as the resource
/// [`GameData`](anno_ecs::bevy::GameData). The [module](self) has an example.
///
/// The scripts start in `PostStartup`. At each run of its schedule, the plugin sends the waiting events in their order, then
/// any [`tick`](Self::tick), and then calls the mods' systems. Last it sends the events that observers have written meanwhile.
///
/// While the runtime works it has `G`, so an observer that it triggers does not find that resource.
pub struct RuntimePlugin<E, G: Api, D> {
    loaded: LoadedMods<Arc<D>>,
    /// Bevy builds a plugin through a shared reference, and only once.
    game: Mutex<Option<G>>,
    /// A Lua state stays on its thread, so the runtime is made only when the plugin is built.
    open: Open<E, G, D>,
    limits: Limits,
    schedule: InternedScheduleLabel,
    tick: Option<fn(&G) -> E>,
    starts: bool,
}

/// Where the plugin's systems run, for ordering others around them. Write events before it, and read answers after it.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RuntimeSystems;

impl<E: Reflect, G: Api, D: Reflect + Send + Sync> RuntimePlugin<E, G, D> {
    /// A plugin that runs in `FixedUpdate`, for a world with the components that `C` names.
    pub fn new<C: ComponentSet<World>>(loaded: LoadedMods<Arc<D>>, game: G) -> Self {
        Self {
            limits: default_limits(&loaded),
            loaded,
            game: Mutex::new(Some(game)),
            open: |loaded, limits| Runtime::with_world_and_limits::<C>(loaded, limits),
            schedule: FixedUpdate.intern(),
            tick: None,
            starts: true,
        }
    }

    /// Runs in another schedule.
    #[must_use]
    pub fn in_schedule(self, schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern(), ..self }
    }

    /// Sends this event at each run, after the waiting ones. It is usually the variant that is marked `tick`.
    #[must_use]
    pub fn tick(self, event: fn(&G) -> E) -> Self {
        Self { tick: Some(event), ..self }
    }

    /// Other limits than those of [`Runtime::new`].
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Runs no script until a [request](RuntimeRequest) starts or restores a game, as from a menu. Events wait until then.
    #[must_use]
    pub fn without_start(self) -> Self {
        Self { starts: false, ..self }
    }
}

impl<E, G, D> Plugin for RuntimePlugin<E, G, D>
where
    E: Reflect + Send + Sync,
    G: Api + Reflect + Resource,
    D: Reflect + Send + Sync,
{
    /// # Panics
    /// If the game's types do not fit together, as when `E` is no enum.
    fn build(&self, app: &mut App) {
        let (world, tick) = (app.world_mut(), self.tick);
        let runtime = (self.open)(&self.loaded, self.limits).unwrap_or_else(|report| panic!("{report}"));
        access::keep::<E, G, D>(world, runtime);
        let game = self.game.lock().unwrap_or_else(PoisonError::into_inner).take();
        world.insert_resource(game.expect("Bevy builds a plugin once"));
        world.init_resource::<Status>();
        add_lasting_message::<Emit<E>>(world);
        add_lasting_message::<RuntimeRequest<D>>(world);
        add_lasting_message::<Answer<E>>(world);
        add_lasting_message::<RuntimeReport>(world);
        app.add_systems(First, age_answers::<E>)
            .add_systems(self.schedule, (move |world: &mut World| play(world, tick)).in_set(RuntimeSystems))
            .add_systems(Last, serve_requests::<E, G, D>.after(RuntimeSystems));
        if self.starts {
            app.add_systems(PostStartup, |world: &mut World| serve::<E, G, D>(world, RuntimeRequest::Start));
        }
    }
}

/// Bevy drops an ordinary message after two frames, in which a fixed or paused schedule may not have run at all.
fn add_lasting_message<M: Message>(world: &mut World) {
    let written = world.remove_resource::<Messages<M>>();
    MessageRegistry::deregister_messages::<M>(world);
    world.insert_resource(written.unwrap_or_default());
}

fn take_all<M: Message>(world: &mut World) -> Vec<M> {
    world.resource_mut::<Messages<M>>().drain().collect()
}

#[derive(Resource, Default)]
struct Status {
    /// Whether the runtime's schedule has run in this frame.
    has_run: bool,
    /// Whether a start has been tried.
    wants_to_play: bool,
}

/// A message lasts for two frames in which that schedule runs, so a reader in it or in `Update` sees each.
fn age_answers<E: Send + Sync + 'static>(
    mut status: ResMut<Status>,
    mut answers: ResMut<Messages<Answer<E>>>,
    mut reports: ResMut<Messages<RuntimeReport>>,
) {
    if std::mem::take(&mut status.has_run) {
        answers.update();
        reports.update();
    }
}

fn play<E: Reflect + Send + Sync, G: Api + Resource>(world: &mut World, tick: Option<fn(&G) -> E>) {
    world.resource_mut::<Status>().has_run = true;
    let outcome = with_runtime(world, |runtime: &mut Runtime<E, G, World>, game, world| {
        if runtime.controls.is_none() {
            return Ok(());
        }
        send_waiting(runtime, game, world);
        if let Some(event) = tick.map(|tick| tick(game)) {
            send(runtime, game, world, event);
        }
        let outcome = runtime.run_systems((game, world), ());
        send_waiting(runtime, game, world);
        outcome
    });
    world.write_message_batch(outcome.err().map(RuntimeReport::Failed));
}

/// How many events may follow from those that were waiting. A mod can make that chain endless.
const MOST_FOLLOWING: usize = 100_000;

/// An event that an observer writes meanwhile is sent too, since no save or snapshot would hold it.
fn send_waiting<E: Reflect + Send + Sync, G: Api>(
    runtime: &mut Runtime<E, G, World>,
    game: &mut G,
    world: &mut World,
) {
    let mut waiting = take_all(world);
    let mut room = waiting.len() + MOST_FOLLOWING;
    while !waiting.is_empty() {
        let Some(left) = room.checked_sub(waiting.len()) else {
            let message = format!(
                "observers and handlers have set off more than {MOST_FOLLOWING} events in a row, so the rest are dropped"
            );
            world.write_message(RuntimeReport::Failed(Diagnostic::error(message).into()));
            return;
        };
        waiting.into_iter().for_each(|Emit(event)| send(runtime, game, world, event));
        (waiting, room) = (take_all(world), left);
    }
}

fn send<E: Reflect + Send + Sync, G: Api>(
    runtime: &mut Runtime<E, G, World>,
    game: &mut G,
    world: &mut World,
    mut event: E,
) {
    let outcome = if variant_index(&event).is_some_and(|it| runtime.events.kinds[it].has_writable_fields) {
        let outcome = runtime.ask((game, world), &mut event);
        world.write_message(Answer(event));
        outcome
    } else {
        runtime.emit((game, world), &event)
    };
    if let Err(report) = outcome {
        world.write_message(RuntimeReport::Failed(report));
    }
}

fn serve_requests<E, G, D>(world: &mut World)
where
    E: Reflect + Send + Sync,
    G: Api + Reflect + Resource,
    D: Reflect + Send + Sync,
{
    take_all(world).into_iter().for_each(|request| serve::<E, G, D>(world, request));
}

fn serve<E, G, D>(world: &mut World, request: RuntimeRequest<D>)
where
    E: Reflect + Send + Sync,
    G: Api + Reflect + Resource,
    D: Reflect + Send + Sync,
{
    // These are set apart from the events that observers write while the request is served.
    let mut waiting = take_all::<Emit<E>>(world);
    let outcome = with_runtime(world, |runtime: &mut Runtime<E, G, World>, game, world| match request {
        RuntimeRequest::Start => {
            let is_first = runtime.controls.is_none();
            world.resource_mut::<Status>().wants_to_play = true;
            runtime.start((game, world))?;
            waiting.retain(|_| is_first);
            take_all::<Answer<E>>(world);
            Ok(RuntimeReport::Started)
        }
        RuntimeRequest::Save => runtime.save((game, world)).map(RuntimeReport::Saved),
        RuntimeRequest::Restore(save) => {
            let restored = runtime.restore(world, &save)?;
            *game = restored.game;
            waiting.clear();
            take_all::<Answer<E>>(world);
            Ok(RuntimeReport::Restored(restored.report))
        }
        // A reload would start the scripts, but the game may be in its menu. After a failed start, that is just what is wanted.
        RuntimeRequest::Reload(loaded)
            if runtime.controls.is_none() && !world.resource::<Status>().wants_to_play =>
        {
            runtime.mods = crate::controls::Mods::of(&loaded);
            Ok(RuntimeReport::Reloaded(Diagnostics::new(Vec::new())))
        }
        RuntimeRequest::Reload(loaded) => {
            runtime.reload_with((game, world), &loaded, RestoreOptions::new()).map(RuntimeReport::Reloaded)
        }
    });
    // What a refused request has done to the world is undone, and so are its events.
    waiting.extend(take_all(world).into_iter().filter(|_| outcome.is_ok()));
    world.write_message_batch(waiting);
    world.write_message(outcome.unwrap_or_else(RuntimeReport::Refused));
}

impl<E, G: Api, D> fmt::Debug for RuntimePlugin<E, G, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RuntimePlugin").field("schedule", &self.schedule).finish_non_exhaustive()
    }
}
