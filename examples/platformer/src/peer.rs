//! One machine's game.

use std::sync::Arc;

use anno::checksum::Checksum;
use anno::mods::Diagnostics;
use anno::runtime::{RestoreOptions, Save};
use hecs::World;

use crate::data::{Art, Components, Data, Mods};
use crate::game::{Event, Game, Player, Press};
use crate::input::{Key, Keys};
use crate::physics;

pub(crate) type Runtime = anno::runtime::Runtime<Event, Game, World>;

/// The scripts, the game's own state and the world.
pub struct Peer<S> {
    pub(crate) data: Arc<Data<S>>,
    pub(crate) runtime: Runtime,
    pub(crate) game: Game,
    pub(crate) world: World,
}

impl<S: Art> Peer<S> {
    fn unstarted(mods: &Mods<S>) -> Result<Self, Diagnostics> {
        let runtime = Runtime::with_world::<Components<S>>(mods)?;
        Ok(Self { data: mods.data.clone(), runtime, game: Game::default(), world: World::new() })
    }

    /// Begins a new game.
    pub fn start(mods: &Mods<S>) -> Result<Self, Diagnostics> {
        let mut peer = Self::unstarted(mods)?;
        peer.runtime.start((&mut peer.game, &mut peer.world))?;
        Ok(peer)
    }

    /// Goes on from another peer's [save](Self::save).
    pub fn join(mods: &Mods<S>, save: &Save) -> Result<Self, Diagnostics> {
        let (mut peer, options) = (Self::unstarted(mods)?, RestoreOptions::new().refuse_broken_rules());
        peer.game = peer.runtime.restore_with(&mut peer.world, save, options)?.game;
        Ok(peer)
    }

    /// Plays one tick.
    pub fn tick(&mut self, input: [Keys; 2]) -> Result<(), Diagnostics> {
        tick(&self.data, &mut self.runtime, &mut self.game, &mut self.world, input)
    }

    /// Goes on with edited mods. If that fails, nothing has changed.
    pub fn reload(&mut self, mods: &Mods<S>) -> Result<(), Diagnostics> {
        self.runtime.reload((&mut self.game, &mut self.world), mods)?;
        self.data = mods.data.clone();
        Ok(())
    }

    /// All that another peer needs to [join](Self::join).
    pub fn save(&self) -> Result<Save, Diagnostics> {
        self.runtime.save((&self.game, &self.world))
    }

    /// Equal on all peers that are in step.
    pub fn checksum(&self) -> Result<Checksum, Diagnostics> {
        self.runtime.checksum((&self.game, &self.world))
    }
}

/// The whole tick is played even if a script fails.
pub(crate) fn tick<S>(
    data: &Data<S>,
    runtime: &mut Runtime,
    game: &mut Game,
    world: &mut World,
    input: [Keys; 2],
) -> Result<(), Diagnostics> {
    let played = runtime.with_play((game, world), |game, play| {
        game.tick += 1;
        let held = game.seats.each_ref().map(|seat| seat.keys);
        for (seat, keys) in input.into_iter().enumerate() {
            game.seats[seat].keys = keys;
            if let Some(hero) = game.seats[seat].hero {
                physics::steer(play.world_mut(game), hero.into(), keys);
            }
        }
        physics::move_bodies(play.world_mut(game), &data.level);
        for ((player, keys), held) in Player::BOTH.into_iter().zip(input).zip(held) {
            for key in Key::ALL.into_iter().filter(|key| key.is_in(keys & !held)) {
                play.emit(game, &Event::Pressed(Press { player, key }))?;
            }
        }
        play.emit(game, &Event::Tick)
    });
    played.and(runtime.run_systems((game, world), 1.0 / 60.0))
}
