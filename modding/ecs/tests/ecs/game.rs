//! A small game that either engine can run.

use std::sync::Arc;

use anno::ecs::{ComponentSet, Engine, Scripts, Snapshot, Stores};
use anno::lua::mlua::{self, Lua};
use anno::{Options, Prototypes, Ref, Reflect, Report};
use bevy_ecs::component::Component;

#[derive(Component, Reflect, Clone, Debug, PartialEq)]
pub(crate) struct Position {
    pub(crate) x: f32,
    pub(crate) y: f32,
}

#[derive(Component, Reflect, Clone)]
pub(crate) struct Health {
    #[anno(required, range = 0..=100)]
    points: u8,
    #[anno(checksum(omit))]
    flash: u8,
    wounds: Vec<u8>,
}

#[derive(Component, Reflect, Clone)]
pub(crate) struct Loot {
    #[anno(required)]
    item: Ref<Item>,
}

#[derive(Component, Reflect, Clone)]
#[anno(transparent)]
pub(crate) struct Score(u32);

#[derive(Component, Reflect, Clone)]
pub(crate) struct Enemy;

#[derive(Component, Reflect, Clone)]
pub(crate) struct Sparkle;

anno::ecs::components! {
    pub(crate) struct Components {
        position: Position,
        health: Health,
        loot: Loot,
        #[anno(rename = "score", alias = "points")]
        tally: Score,
        /// Fights the player.
        enemy: Enemy,
        #[anno(checksum(omit))]
        sparkle: Sparkle,
    }
}

#[derive(Reflect)]
pub(crate) struct Item {
    price: u32,
}

#[derive(Reflect)]
pub(crate) struct Data {
    pub(crate) entity: Prototypes<Components>,
    item: Prototypes<Item>,
}

pub(crate) const DATA: &str = "{
    item = {coin = {price = 3}, gem = {price = 50}},
    entity = {goblin = {position = {x = 1, y = 2}, health = {points = 30}, loot = {item = 'coin'}, enemy = {}}},
}";

pub(crate) fn load(source: &str) -> Result<Data, Report> {
    let lua = Lua::new();
    let data =
        anno::lua::from_value_with(&lua, &lua.load(source).eval().unwrap(), &Options::new().link(true));
    data.map(|loaded| loaded.value)
}

pub(crate) trait World:
    Engine
    + Default
    + Stores<Position>
    + Stores<Health>
    + Stores<Loot>
    + Stores<Score>
    + Stores<Enemy>
    + Stores<Sparkle>
{
}

impl World for hecs::World {}
impl World for bevy_ecs::world::World {}

pub(crate) struct Game<W: World> {
    pub(crate) world: W,
    pub(crate) scripts: Scripts<W>,
}

impl<W: World> Game<W> {
    pub(crate) fn after(script: &str) -> Self {
        let scripts = Scripts::new::<Components>(&Lua::new()).unwrap();
        scripts.set_prototypes(&Arc::new(load(DATA).unwrap())).unwrap();
        scripts.lua().load("goblin = prototypes.entity.goblin").exec().unwrap();
        let mut game = Self { world: W::default(), scripts };
        game.text(script);
        game
    }

    fn run(&mut self, script: &str) -> mlua::Result<String> {
        let chunk = self.scripts.lua().load(script);
        self.scripts.with_world(&mut self.world, || chunk.eval::<mlua::Value>()?.to_string())
    }

    #[track_caller]
    pub(crate) fn text(&mut self, script: &str) -> String {
        self.run(script).unwrap_or_else(|error| panic!("{script}: {error}"))
    }

    #[track_caller]
    pub(crate) fn fails(&mut self, script: &str, expected: &str) {
        let error = self.run(script).expect_err(script).to_string();
        assert!(error.contains(expected), "{script}: {error}");
    }

    pub(crate) fn checksum(&self) -> anno::checksum::Checksum {
        Components::checksum(&self.world)
    }

    pub(crate) fn snapshot(&self) -> Snapshot {
        Components::snapshot(&self.world)
    }
}
