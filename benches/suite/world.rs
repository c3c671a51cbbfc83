//! A world's checksum, beside hand-written hashes that ignore the order of entities too.

use std::hash::Hasher;

use anno::Reflect;
use anno_benches::{Goal, race, report, time};
use anno_ecs::ComponentSet;
use hecs::World;
use twox_hash::XxHash3_64;

#[derive(Reflect, Clone)]
struct Position {
    x: f32,
    y: f32,
}

#[derive(Reflect, Clone)]
struct Velocity {
    x: f32,
    y: f32,
}

#[derive(Reflect, Clone)]
struct Health {
    points: u32,
    armor: u32,
}

#[derive(Reflect, Clone)]
struct Enemy;

anno_ecs::components! {
    struct Components {
        position: Position,
        velocity: Velocity,
        health: Health,
        enemy: Enemy,
    }
}

/// 10,000 entities in four archetypes, with three components on average.
fn world() -> World {
    let mut world = World::new();
    for number in 0..10_000_u16 {
        let x = f32::from(number);
        let entity = world.spawn((Position { x, y: -x }, Health { points: number.into(), armor: 3 }));
        if number % 2 == 0 {
            world.insert_one(entity, Velocity { x: 1.0, y: x }).unwrap();
        }
        if number % 4 < 2 {
            world.insert_one(entity, Enemy).unwrap();
        }
    }
    world
}

/// Adds up a hash of each entity's bytes.
fn by_hand(world: &World, hash: impl Fn(&[u8]) -> u64) -> u64 {
    let (mut sum, mut bytes) = (0_u64, Vec::new());
    for (position, velocity, health, enemy) in
        &mut world.query::<(Option<&Position>, Option<&Velocity>, Option<&Health>, Option<&Enemy>)>()
    {
        bytes.clear();
        bytes.extend(
            [position.is_some(), velocity.is_some(), health.is_some(), enemy.is_some()].map(u8::from),
        );
        let pairs = [
            position.map(|it| [it.x, it.y].map(f32::to_bits)),
            velocity.map(|it| [it.x, it.y].map(f32::to_bits)),
            health.map(|it| [it.points, it.armor]),
        ];
        pairs.into_iter().flatten().for_each(|pair| bytes.extend(pair.map(u32::to_le_bytes).as_flattened()));
        sum = sum.wrapping_add(hash(&bytes));
    }
    sum
}

fn sip(bytes: &[u8]) -> u64 {
    let mut hasher = std::hash::DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}

pub(crate) fn run() {
    let world = world();
    let ours = || time(|| Components::checksum(&world));
    let times = race(ours, || time(|| by_hand(&world, sip)));
    report("checksum of 10,000 entities", "by hand, std's hasher", times, Goal::Faster(0.7));
    let times = race(ours, || time(|| by_hand(&world, XxHash3_64::oneshot)));
    report("checksum of 10,000 entities", "by hand, one XXH3 each", times, Goal::Faster(0.7));
}
