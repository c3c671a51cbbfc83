//! Input for the games that nobody plays: those of the tests, of the command line and of the sessions without a window.

use anno::checksum::Checksum;
use anno::mods::Diagnostics;
use anno::runtime::Simulation;
use hecs::World;

use crate::data::{Body, Components, Data, Enemy, Level, Mods, Position, Sprite, Velocity};
use crate::game::{Event, Game};
use crate::input::{Key, Keys};
use crate::peer::{self, Peer, Runtime};
use crate::screen::Screen;

/// Long enough to reach the flag and to begin the next round.
pub(crate) const TICKS: u64 = 800;

/// Both players run right, jump over what is in the way, and throw now and then. The second sets off later.
pub(crate) fn input<S>(level: &Level<S>, game: &Game, world: &World) -> [Keys; 2] {
    [(0, 0), (1, 48)].map(|(seat, delay)| {
        let Some(ticks) = game.tick.checked_sub(delay) else { return 0 };
        let jumps = game.seats[seat].hero.and_then(|hero| wants_to_jump(level, world, hero.into()));
        let held = [(Key::Right, true), (Key::Jump, jumps == Some(true)), (Key::Throw, ticks % 16 < 4)];
        held.into_iter().filter(|&(_, is_held)| is_held).map(|(key, _)| key.bit()).sum()
    })
}

fn wants_to_jump<S>(level: &Level<S>, world: &World, hero: hecs::Entity) -> Option<bool> {
    let hero = world.entity(hero).ok()?;
    let Position { x, y } = *hero.get::<&Position>()?;
    if !hero.get::<&Body>()?.is_grounded {
        return Some(hero.get::<&Velocity>()?.y < 0.0);
    }
    let is_near = |enemy: &Position| (0.0..2.5).contains(&(enemy.x - x)) && enemy.y == y;
    let sees_enemy = world.query::<&Position>().with::<&Enemy>().iter().any(is_near);
    let sees_pit = !level.is_solid(x + 0.3, level.rows.len() as f32 - 0.5);
    Some(sees_enemy || sees_pit || level.is_solid(x + 1.5, y - 0.5))
}

/// A game of the autopilot's that has never gone back.
pub struct Recording {
    /// The input of each tick.
    pub inputs: Vec<[Keys; 2]>,
    /// The checksum before each tick.
    pub checksums: Vec<Checksum>,
}

impl Recording {
    /// Plays that game.
    pub fn of(mods: &Mods<Sprite>) -> Result<Self, Diagnostics> {
        let (mut peer, mut inputs, mut checksums) = (Peer::start(mods)?, Vec::new(), Vec::new());
        for _ in 0..TICKS {
            let input = input(&mods.data.level, &peer.game, &peer.world);
            inputs.push(input);
            checksums.push(peer.checksum()?);
            peer.tick(input)?;
        }
        Ok(Self { inputs, checksums })
    }
}

/// Lets the modder's command line play the game, for `run` and `test`.
impl Simulation<World, Components<Sprite>> for Game {
    type Data = Data<Sprite>;
    type Event = Event;

    fn new(_: &Self::Data) -> Self {
        Self::default()
    }

    fn tick(
        &mut self,
        data: &Self::Data,
        (runtime, world): (&mut Runtime, &mut World),
    ) -> Result<(), Diagnostics> {
        let input = input(&data.level, self, world);
        peer::tick(data, runtime, self, world, input)
    }

    fn show(&self, runtime: &mut Runtime, world: &World) -> Result<(), Diagnostics> {
        runtime.emit_to_client((self, world), &mut Screen::default(), &Event::Draw)
    }

    fn summary(&self) -> Vec<String> {
        (1..)
            .zip(&self.seats)
            .map(|(number, seat)| format!("player {number} has {} points", seat.score))
            .collect()
    }
}
