//! A whole game that anno can play by itself, with no screen and no player.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use anno_checksum::Checksum;
use anno_core::Reflect;
use anno_core::api::Api;
use anno_mods::{Diagnostics, LoadedMods};

use crate::controls::Mods;
use crate::{Holds, NoWorld, RestoreOptions, Runtime, Save, default_limits};

/// A game's state during play, with the rules that move it on. The command line, the mods' tests and
/// [`check_sync`](crate::check_sync), which has an example, play it without a screen. Scripts find its functions in `game`.
///
/// A game with an ECS implements `Simulation<World, Components>`. Its `tick` gets `(&mut runtime, &mut world)`.
pub trait Simulation<W: Holds<C> = NoWorld, C = ()>: Api + Reflect {
    /// The game's prototypes.
    type Data: Reflect + Send + Sync;
    /// The game's enum of events.
    type Event: Reflect;

    /// The state before any script has run.
    fn new(data: &Self::Data) -> Self;

    /// Spawns the entities that a new game has before any script has run.
    fn populate(&mut self, _data: &Self::Data, _world: &mut W) {}

    /// Plays one tick, and sends its events. Any input must follow from the saved state, such as from the number of the tick.
    fn tick(
        &mut self,
        data: &Self::Data,
        runtime: W::Lent<'_, Runtime<Self::Event, Self, W>>,
    ) -> Result<(), Diagnostics>;

    /// The lines that the command line prints after the last tick.
    fn summary(&self) -> Vec<String> {
        Vec::new()
    }

    /// Runs the client scripts after a tick, for `run --client`. Write this if any function takes a [`Client`](crate::Client).
    fn show(&self, runtime: &mut Runtime<Self::Event, Self, W>, world: &W) -> Result<(), Diagnostics> {
        runtime.run_client(W::__shown(self, world), &mut ())
    }

    /// A runtime that has not started. Write this to give it other limits, or globals of the game's own.
    fn runtime(mods: &LoadedMods<Arc<Self::Data>>) -> Result<Runtime<Self::Event, Self, W>, Diagnostics> {
        Runtime::open::<C>(Mods::of(mods), default_limits(mods))
    }
}

/// A [`Simulation`] that is being played, with its runtime and its world.
#[non_exhaustive]
pub struct Headless<'a, G: Simulation<W, C>, W: Holds<C> = NoWorld, C = ()> {
    /// The mods that it is played with.
    pub mods: &'a LoadedMods<Arc<G::Data>>,
    /// Their scripts.
    pub runtime: Runtime<G::Event, G, W>,
    /// The game's own state.
    pub game: G,
    /// Its entities.
    pub world: W,
    components: PhantomData<fn(C)>,
}

impl<'a, G: Simulation<W, C>, W: Holds<C>, C> Headless<'a, G, W, C> {
    /// Begins a new game.
    pub fn start(mods: &'a LoadedMods<Arc<G::Data>>) -> Result<Self, Diagnostics> {
        Self::__start(mods, G::runtime(mods)?)
    }

    /// The same, in a runtime that the command line has prepared.
    #[doc(hidden)]
    pub fn __start(
        mods: &'a LoadedMods<Arc<G::Data>>,
        mut runtime: Runtime<G::Event, G, W>,
    ) -> Result<Self, Diagnostics> {
        let (mut game, mut world) = (G::new(&mods.data), W::default());
        game.populate(&mods.data, &mut world);
        runtime.start(W::__lent(&mut game, &mut world))?;
        Ok(Self { mods, runtime, game, world, components: PhantomData })
    }

    /// Goes on from a save. Also gives the [report](crate::Restored::report) of the restore.
    pub fn restore(
        mods: &'a LoadedMods<Arc<G::Data>>,
        save: &Save,
        options: RestoreOptions<'_>,
    ) -> Result<(Self, Diagnostics), Diagnostics> {
        Self::__restore(mods, G::runtime(mods)?, save, options)
    }

    /// The same, in a runtime that the command line has prepared.
    #[doc(hidden)]
    pub fn __restore(
        mods: &'a LoadedMods<Arc<G::Data>>,
        mut runtime: Runtime<G::Event, G, W>,
        save: &Save,
        options: RestoreOptions<'_>,
    ) -> Result<(Self, Diagnostics), Diagnostics> {
        let mut world = W::default();
        let restored = runtime.restore_in(&mut world, save, options)?;
        Ok((Self { mods, runtime, game: restored.game, world, components: PhantomData }, restored.report))
    }

    /// Plays one [tick](Simulation::tick).
    pub fn tick(&mut self) -> Result<(), Diagnostics> {
        self.game.tick(&self.mods.data, W::__lent(&mut self.runtime, &mut self.world))
    }

    /// As [`Runtime::save`].
    pub fn save(&self) -> Result<Save, Diagnostics> {
        self.runtime.save(W::__shown(&self.game, &self.world))
    }

    /// As [`Runtime::checksum`].
    pub fn checksum(&self) -> Result<Checksum, Diagnostics> {
        self.runtime.checksum(W::__shown(&self.game, &self.world))
    }
}

impl<G: Simulation<W, C>, W: Holds<C>, C> fmt::Debug for Headless<'_, G, W, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Headless").field("runtime", &self.runtime).finish_non_exhaustive()
    }
}
