//! Spawning into hecs: a prototype's blueprint beside a hand-written tuple.

use std::hint::black_box;

use anno::Reflect;
use anno_benches::{Goal, race, report, time};
use anno_ecs::{Blueprint, ComponentSet};
use hecs::World;
use mlua::Lua;

#[derive(Reflect, Clone, Copy)]
struct Position {
    x: f32,
    y: f32,
}

#[derive(Reflect, Clone, Copy)]
struct Velocity {
    x: f32,
    y: f32,
}

#[derive(Reflect, Clone, Copy)]
struct Health {
    points: u32,
    armor: u32,
}

#[derive(Reflect, Clone, Copy)]
struct Enemy;

#[derive(Reflect, Clone, Copy)]
struct Player;

anno_ecs::components! {
    struct Components {
        position: Position,
        velocity: Velocity,
        health: Health,
        enemy: Enemy,
        player: Player,
    }
}

const GOBLIN: &str = "{position = {x = 1, y = 2}, velocity = {x = -1}, health = {points = 30}, enemy = {}}";

/// Each round refills one world, so that neither side is timed on growing its storage.
fn fill(world: &mut World, spawn: impl Fn(&mut World) -> hecs::Entity) -> std::time::Duration {
    world.clear();
    time(|| {
        for _ in 0..10_000 {
            black_box(spawn(world));
        }
    })
}

pub(crate) fn run() {
    let lua = Lua::new();
    let goblin: Components = anno::lua::from_value(&lua, &lua.load(GOBLIN).eval().unwrap()).unwrap();
    let blueprint = Blueprint::new(&goblin);
    let tuple =
        (Position { x: 1.0, y: 2.0 }, Velocity { x: -1.0, y: 0.0 }, Health { points: 30, armor: 0 }, Enemy);

    let (mut ours, mut theirs) = (World::new(), World::new());
    let from_prototype = |world: &mut World| blueprint.spawn(world);
    let by_hand = |world: &mut World| world.spawn(tuple);
    fill(&mut ours, from_prototype);
    fill(&mut theirs, by_hand);
    assert_eq!(Components::checksum(&ours), Components::checksum(&theirs));

    let times = race(|| fill(&mut ours, from_prototype), || fill(&mut theirs, by_hand));
    report("10,000 spawns", "hand-written hecs spawn", times, Goal::Within(2.0));
}
