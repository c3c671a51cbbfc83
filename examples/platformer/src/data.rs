//! The components and prototypes. `S` is what a peer knows of a sprite: [`Sprite`] on a client, and [`Unseen`] on a server.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use anno::mods::{LoadedMods, Loader, Source};
use anno::{Prototypes, Ref, Reflect};

/// Where an entity's feet are, in tiles from the top left.
#[derive(Reflect, Clone, Copy)]
pub(crate) struct Position {
    pub(crate) x: f32,
    pub(crate) y: f32,
}

/// In tiles a tick.
#[derive(Reflect, Clone, Copy)]
pub(crate) struct Velocity {
    pub(crate) x: f32,
    pub(crate) y: f32,
}

/// A box that stands on the entity's position, and can touch others.
#[derive(Reflect, Clone, Copy)]
pub(crate) struct Body {
    #[anno(default = 0.7, range = 0.1..=1.0)]
    pub(crate) width: f32,
    #[anno(default = 0.8, range = 0.1..=1.0)]
    pub(crate) height: f32,
    pub(crate) faces_left: bool,
    pub(crate) is_grounded: bool,
    /// The speed with which it leaves the ground again when it lands.
    pub(crate) bounce: f32,
}

/// How a hero runs and jumps, in tiles a tick.
#[derive(Reflect, Clone)]
pub(crate) struct Legs {
    pub(crate) speed: f32,
    pub(crate) jump: f32,
}

#[derive(Reflect, Clone)]
pub(crate) struct Health {
    pub(crate) hearts: u8,
}

/// What a player gets who takes or defeats this.
#[derive(Reflect, Clone)]
pub(crate) struct Prize {
    pub(crate) points: u32,
}

/// Hurts a hero who touches it, and walks to and fro.
#[derive(Reflect, Clone)]
pub(crate) struct Enemy {
    #[anno(required, range = 1..)]
    ticks_per_leg: u32,
}

/// Lets a hero throw something. A hero gets it from a prize that has it.
#[derive(Reflect, Clone)]
pub(crate) struct Flame<S> {
    #[anno(required)]
    throws: Ref<Components<S>>,
}

/// Defeats an enemy for the player of this number.
#[derive(Reflect, Clone)]
pub(crate) struct Fireball {
    thrower: u8,
}

/// Nothing but a fall hurts this.
#[derive(Reflect, Clone)]
pub(crate) struct Shield;

/// Ends the level.
#[derive(Reflect, Clone)]
pub(crate) struct Goal;

anno::ecs::components! {
    /// What an entity can have. A prototype of one is a table of these.
    pub struct Components<S> {
        position: Position,
        velocity: Velocity,
        body: Body,
        legs: Legs,
        health: Health,
        prize: Prize,
        enemy: Enemy,
        flame: Flame<S>,
        fireball: Fireball,
        shield: Shield,
        goal: Goal,
        sprite: Ref<S>,
    }
}

/// A picture that is made of shapes. An entity only names it, so an edit shows at once.
#[derive(Reflect, Clone)]
pub struct Sprite {
    /// From the back to the front.
    #[anno(checksum(omit))]
    pub(crate) shapes: Vec<Shape>,
    /// A higher one is in front.
    #[anno(checksum(omit))]
    pub(crate) layer: i8,
    /// Whether it turns like a coin.
    #[anno(checksum(omit))]
    pub(crate) spins: bool,
}

/// A server's sprite, which passes over all that only a client needs.
#[derive(Reflect, Clone)]
#[anno(allow_unknown)]
pub struct Unseen {}

/// A part of a sprite that faces right.
#[derive(Reflect, Clone)]
pub(crate) struct Shape {
    #[anno(required)]
    pub(crate) form: Form,
    /// Its middle, in tiles to the right of the feet and above them, and then its width and its height.
    #[anno(required)]
    pub(crate) place: [f32; 4],
    /// As in `0xff8800`.
    #[anno(range = ..=0xff_ffff)]
    pub(crate) color: u32,
    /// How far it swings back and forth while the entity moves.
    pub(crate) stride: f32,
}

#[derive(Reflect, Clone, Copy)]
#[anno(rename_all = "snake_case")]
pub(crate) enum Form {
    Oval,
    Block,
    /// A triangle that points up.
    Peak,
    /// A triangle that points forward.
    Pennant,
}

#[derive(Reflect)]
pub(crate) struct Level<S> {
    /// `#` is earth and `=` is brick. The legend has the other characters.
    #[anno(required, len = 1..)]
    pub(crate) rows: Vec<String>,
    legend: BTreeMap<char, Ref<Components<S>>>,
    /// What a tick adds to the speed of a fall.
    #[anno(required, range = 0.0..=0.5)]
    pub(crate) gravity: f32,
}

impl<S> Level<S> {
    pub(crate) fn width(&self) -> f32 {
        self.rows.iter().map(String::len).max().unwrap_or(0) as f32
    }

    /// Walls close the level on the left and on the right.
    pub(crate) fn is_solid(&self, x: f32, y: f32) -> bool {
        let tile = self.rows.get(y as usize).and_then(|row| row.as_bytes().get(x as usize));
        x < 0.0 || x >= self.width() || matches!(tile, Some(b'#' | b'='))
    }
}

/// All that the mods define.
#[derive(Reflect)]
pub struct Data<S> {
    entity: Prototypes<Components<S>>,
    pub(crate) sprite: Prototypes<S>,
    #[anno(required)]
    pub(crate) level: Level<S>,
}

/// What `S` must be.
pub trait Art: Reflect + Clone + Send + Sync {}

impl Art for Sprite {}
impl Art for Unseen {}

/// The result of a load.
pub type Mods<S> = LoadedMods<Arc<Data<S>>>;

/// A loader of each mod in `folder`.
pub fn loader<S: Art>(folder: impl Into<PathBuf>) -> Loader<Data<S>> {
    Loader::new().source(Source::all_in(folder.into()))
}
