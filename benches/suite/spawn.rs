//! Spawning into hecs and Bevy: a prototype's blueprint beside a hand-written tuple.

use std::hint::black_box;

use anno::Reflect;
use anno_benches::{Goal, race, report, time};
use anno_ecs::{Blueprint, ComponentSet};
use bevy_ecs::component::Component;
use bevy_ecs::entity::Entity as BevyEntity;
use bevy_ecs::query::With;
use bevy_ecs::world::World as BevyWorld;
use hecs::World;
use mlua::Lua;

use crate::components::{Enemy, Health, Position, Velocity};

#[derive(Reflect, Component, Clone, Copy)]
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

fn fill_bevy(world: &mut BevyWorld, spawn: impl Fn(&mut BevyWorld) -> BevyEntity) -> std::time::Duration {
    let old: Vec<_> = world.query_filtered::<BevyEntity, With<Enemy>>().iter(world).collect();
    old.into_iter().for_each(|entity| assert!(world.despawn(entity)));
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

    let blueprint = Blueprint::new(&goblin);
    let (mut ours, mut theirs) = (BevyWorld::new(), BevyWorld::new());
    let times = race(
        || fill_bevy(&mut ours, |world| blueprint.spawn(world)),
        || fill_bevy(&mut theirs, |world| world.spawn(tuple).id()),
    );
    assert_eq!(Components::checksum(&ours), Components::checksum(&theirs));
    report("10,000 spawns in Bevy", "a native bundle", times, Goal::Within(2.0));

    // Bevy has no other way to spawn components that are chosen at run time.
    let times = race(
        || fill_bevy(&mut ours, |world| blueprint.spawn(world)),
        || fill_bevy(&mut theirs, |world| world.spawn_empty().insert(tuple).id()),
    );
    report("the same", "spawn_empty, then insert", times, Goal::Within(2.0));
}
