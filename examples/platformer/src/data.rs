//! The components and prototypes. `F` is the peer's own sort of fireball.

use std::collections::BTreeMap;

use anno::{Prototypes, Ref, Reflect};

/// Where an entity's feet are, in tiles from the top left.
#[derive(Reflect, Clone, Copy)]
pub(crate) struct Position {
    pub(crate) x: f32,
    pub(crate) y: f32,
}

/// In tiles a tick.
#[derive(Reflect, Clone)]
pub(crate) struct Velocity {
    pub(crate) x: f32,
    pub(crate) y: f32,
}

#[derive(Reflect, Clone)]
pub(crate) struct Weight {
    pub(crate) gravity: f32,
    pub(crate) grounded: bool,
}

#[derive(Reflect, Clone)]
pub(crate) struct Legs {
    pub(crate) speed: f32,
    pub(crate) jump: f32,
}

#[derive(Reflect, Clone)]
pub(crate) struct Health {
    pub(crate) hearts: u8,
}

#[derive(Reflect, Clone)]
pub(crate) struct Patrol {
    #[anno(required, range = 1..)]
    ticks_per_leg: u32,
    ticks: u32,
}

/// Lets the player throw something.
#[derive(Reflect, Clone)]
pub(crate) struct Flame<F> {
    #[anno(required)]
    pub(crate) shoots: Ref<Components<F>>,
    pub(crate) reload_ticks: u32,
    pub(crate) ready_in: u32,
}

#[derive(Reflect, Clone)]
pub(crate) struct PowerUp<F> {
    #[anno(required)]
    grants: Flame<F>,
}

#[derive(Reflect, Clone)]
pub(crate) struct Animation {
    #[anno(required, range = 1..)]
    pub(crate) frames: u32,
    #[anno(required, range = 1..)]
    pub(crate) ticks_per_frame: u32,
    pub(crate) frame: u32,
}

#[derive(Reflect, Clone)]
pub(crate) struct Camera {
    pub(crate) x: f32,
}

#[derive(Reflect, Clone)]
pub(crate) struct Player;

#[derive(Reflect, Clone)]
pub(crate) struct Enemy;

#[derive(Reflect, Clone)]
pub(crate) struct Goal;

#[derive(Reflect, Clone)]
pub(crate) struct Finished;

/// One set of rules over either peer's parent.
#[derive(Reflect, Clone)]
pub(crate) struct Fireball<P> {
    #[anno(flatten)]
    pub(crate) parent: P,
    pub(crate) reach: f32,
    pub(crate) ticks_left: u32,
}

/// The server's parent, which passes over what only a client needs.
#[derive(Reflect, Clone)]
#[anno(allow_unknown)]
pub(crate) struct Simulated {}

/// The client's parent.
#[derive(Reflect, Clone)]
pub(crate) struct Drawn {
    #[anno(checksum(omit))]
    pub(crate) color: String,
}

anno::ecs::components! {
    pub(crate) struct Components<F> {
        position: Position,
        velocity: Velocity,
        weight: Weight,
        legs: Legs,
        health: Health,
        patrol: Patrol,
        power_up: PowerUp<F>,
        flame: Flame<F>,
        fireball: F,
        player: Player,
        enemy: Enemy,
        goal: Goal,
        finished: Finished,
        #[anno(checksum(omit))]
        animation: Animation,
        #[anno(checksum(omit))]
        camera: Camera,
    }
}

#[derive(Reflect, Clone, Copy, PartialEq)]
#[anno(rename_all = "snake_case")]
pub(crate) enum Key {
    Left,
    Right,
    Jump,
    Fire,
}

/// Keys that are held for a while.
#[derive(Reflect)]
pub(crate) struct Hold {
    pub(crate) ticks: usize,
    #[anno(single_or_list)]
    pub(crate) keys: Vec<Key>,
}

#[derive(Reflect)]
pub(crate) struct Level<F> {
    /// `#` is solid, and the legend gives the other characters.
    pub(crate) rows: Vec<String>,
    pub(crate) legend: BTreeMap<char, Ref<Components<F>>>,
    pub(crate) replay: Vec<Hold>,
}

impl<F> Level<F> {
    /// Each character with the middle of its tile's floor.
    pub(crate) fn tiles(&self) -> impl Iterator<Item = (char, Position)> {
        (0_u16..).zip(&self.rows).flat_map(|(y, row)| {
            let at = move |x| Position { x: f32::from(x) + 0.5, y: f32::from(y) + 1.0 };
            (0_u16..).zip(row.chars()).map(move |(x, tile)| (tile, at(x)))
        })
    }

    pub(crate) fn is_solid(&self, x: f32, y: f32) -> bool {
        self.rows.get(y as usize).is_some_and(|row| row.chars().nth(x as usize) == Some('#'))
    }
}

#[derive(Reflect)]
pub(crate) struct Data<F> {
    pub(crate) entity: Prototypes<Components<F>>,
    pub(crate) level: Prototypes<Level<F>>,
}
