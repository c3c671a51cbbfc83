//! One peer's game, and the systems that are written in Rust.

use std::error::Error;
use std::sync::Arc;

use anno::Reflect;
use anno::ecs::Blueprint;
use anno::mods::{Loader, Source};
use anno::runtime::{Runtime, Save};
use hecs::{Entity, World};

use crate::data::*;

/// What the control script can handle.
#[derive(Reflect)]
#[anno(rename_all = "snake_case")]
enum Event {
    #[anno(tick)]
    Tick,
    LevelEnded,
}

/// What the control script has for the player to read.
#[derive(Default, Reflect)]
struct Screen {
    lines: Vec<String>,
}

#[anno::api]
impl Screen {
    /// Shows a line of text.
    fn announce(&mut self, text: String) {
        self.lines.push(text);
    }
}

pub(crate) struct Game<P> {
    pub(crate) world: World,
    pub(crate) data: Arc<Data<Fireball<P>>>,
    runtime: Runtime<Event, Screen, World>,
    screen: Screen,
}

impl<P: Clone + Send + Sync + 'static> Game<P>
where
    Fireball<P>: Reflect,
{
    /// Loads the content. No script has run yet.
    fn load(world: World) -> Result<Self, Box<dyn Error>> {
        let content = Source::embedded([
            ("info.json", include_str!("../content/info.json")),
            ("data.lua", include_str!("../content/data.lua")),
            ("control.lua", include_str!("../content/control.lua")),
        ]);
        let loaded = Loader::<Data<Fireball<P>>>::new().source(content).load()?.into_shared();
        let runtime = Runtime::with_world::<Components<Fireball<P>>>(&loaded)?;
        Ok(Self { world, data: loaded.data, runtime, screen: Screen::default() })
    }

    /// Spawns the level into `world`.
    pub(crate) fn start(world: World) -> Result<Self, Box<dyn Error>> {
        let mut game = Self::load(world)?;
        let level = &game.data.level["meadow"];
        for (tile, position) in level.tiles() {
            if let Some(prototype) = level.legend.get(&tile) {
                let entity = Blueprint::new(&game.data.entity[prototype]).spawn(&mut game.world);
                game.world.insert_one(entity, position)?;
            }
        }
        game.runtime.start((&mut game.screen, &mut game.world))?;
        Ok(game)
    }

    /// Goes on from the bytes that another peer has [saved](Self::save).
    pub(crate) fn join(received: &[u8]) -> Result<Self, Box<dyn Error>> {
        let (mut game, save) = (Self::load(World::new())?, Save::from_bytes(received)?);
        game.screen = game.runtime.restore(&mut game.world, &save)?.game;
        Ok(game)
    }

    pub(crate) fn save(&mut self) -> Result<Save, Box<dyn Error>> {
        Ok(self.runtime.save((&self.screen, &self.world))?)
    }

    fn emit(&mut self, event: Event) -> Result<(), Box<dyn Error>> {
        Ok(self.runtime.emit((&mut self.screen, &mut self.world), &event)?)
    }

    pub(crate) fn tick(&mut self, keys: &[Key]) -> Result<(), Box<dyn Error>> {
        self.steer(keys);
        self.shoot(keys)?;
        self.physics();
        self.burn()?;
        self.emit(Event::Tick)
    }

    /// Ends the level, and gives all that the control script has announced.
    pub(crate) fn end(&mut self) -> Result<String, Box<dyn Error>> {
        self.emit(Event::LevelEnded)?;
        Ok(self.screen.lines.join("\n"))
    }

    fn steer(&mut self, keys: &[Key]) {
        let held = |key| f32::from(keys.contains(&key));
        for (legs, weight, velocity) in self.world.query_mut::<(&Legs, &Weight, &mut Velocity)>() {
            velocity.x = legs.speed * (held(Key::Right) - held(Key::Left));
            if weight.grounded && keys.contains(&Key::Jump) {
                velocity.y = -legs.jump;
            }
        }
    }

    fn shoot(&mut self, keys: &[Key]) -> Result<(), Box<dyn Error>> {
        let mut shots = Vec::new();
        for (flame, position) in self.world.query_mut::<(&mut Flame<Fireball<P>>, &Position)>() {
            flame.ready_in = flame.ready_in.saturating_sub(1);
            if flame.ready_in == 0 && keys.contains(&Key::Fire) {
                flame.ready_in = flame.reload_ticks;
                shots.push((Blueprint::new(&self.data.entity[&flame.shoots]), *position));
            }
        }
        for (shot, Position { x, y }) in shots {
            let entity = shot.spawn(&mut self.world);
            self.world.insert_one(entity, Position { x, y: y - 0.4 })?;
        }
        Ok(())
    }

    fn physics(&mut self) {
        let level = &self.data.level["meadow"];
        for (position, velocity, weight) in
            self.world.query_mut::<(&mut Position, &mut Velocity, Option<&mut Weight>)>()
        {
            if !level.is_solid(position.x + velocity.x, position.y - 0.1) {
                position.x += velocity.x;
            }
            let Some(weight) = weight else { continue };
            velocity.y += weight.gravity;
            position.y += velocity.y;
            weight.grounded = velocity.y > 0.0 && level.is_solid(position.x, position.y);
            if weight.grounded {
                (position.y, velocity.y) = (position.y.floor(), 0.0);
            }
        }
    }

    /// A fireball takes every enemy in reach, so that the order of a query cannot matter.
    fn burn(&mut self) -> Result<(), hecs::NoSuchEntity> {
        let mut gone = Vec::new();
        for (entity, fireball, at) in &mut self.world.query::<(Entity, &mut Fireball<P>, &Position)>() {
            let before = gone.len();
            for (enemy, there, _) in &mut self.world.query::<(Entity, &Position, &Enemy)>() {
                gone.extend(
                    ((at.x - there.x).abs().max((at.y - there.y).abs()) < fireball.reach).then_some(enemy),
                );
            }
            fireball.ticks_left = fireball.ticks_left.saturating_sub(1);
            gone.extend((fireball.ticks_left == 0 || gone.len() > before).then_some(entity));
        }
        gone.sort();
        gone.dedup();
        gone.into_iter().try_for_each(|entity| self.world.despawn(entity))
    }
}

/// The animation and camera systems, which only a client runs.
pub(crate) fn present(world: &mut World, tick: u32) {
    for animation in world.query_mut::<&mut Animation>() {
        animation.frame = tick / animation.ticks_per_frame % animation.frames;
    }
    for (position, _) in &mut world.query::<(&Position, &Player)>() {
        for camera in &mut world.query::<&mut Camera>() {
            camera.x += (position.x - camera.x) / 8.0;
        }
    }
}
