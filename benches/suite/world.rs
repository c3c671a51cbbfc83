//! A world's checksum, beside hand-written hashes that ignore the order of entities too.

use std::hash::Hasher;

use anno_benches::{Goal, race, report, time};
use anno_ecs::ComponentSet;
use twox_hash::XxHash3_64;

use crate::components::{Enemy, Health, Position, Velocity};

anno_ecs::components! {
    struct Components {
        position: Position,
        velocity: Velocity,
        health: Health,
        enemy: Enemy,
    }
}

/// Each has 10,000 entities in four archetypes, with three components on average.
fn worlds() -> (hecs::World, bevy_ecs::world::World) {
    let (mut hecs, mut bevy) = (hecs::World::new(), bevy_ecs::world::World::new());
    for number in 0..10_000_u16 {
        let x = f32::from(number);
        let both = (Position { x, y: -x }, Health { points: number.into(), armor: 3 });
        let (in_hecs, mut in_bevy) = (hecs.spawn(both), bevy.spawn(both));
        if number % 2 == 0 {
            hecs.insert_one(in_hecs, Velocity { x: 1.0, y: x }).unwrap();
            in_bevy.insert(Velocity { x: 1.0, y: x });
        }
        if number % 4 < 2 {
            hecs.insert_one(in_hecs, Enemy).unwrap();
            in_bevy.insert(Enemy);
        }
    }
    (hecs, bevy)
}

type Row<'a> = (Option<&'a Position>, Option<&'a Velocity>, Option<&'a Health>, Option<&'a Enemy>);

/// Adds up a hash of each entity's bytes.
fn by_hand<'a>(rows: impl Iterator<Item = Row<'a>>, hash: impl Fn(&[u8]) -> u64) -> u64 {
    let (mut sum, mut bytes) = (0_u64, Vec::new());
    for (position, velocity, health, enemy) in rows {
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
    let (hecs, mut bevy) = worlds();
    let mut query = bevy.query::<Row<'_>>();
    assert_eq!(Components::checksum(&hecs), Components::checksum(&bevy));

    let (job, ours) = ("world checksum, hecs", || time(|| Components::checksum(&hecs)));
    let times = race(ours, || time(|| by_hand(hecs.query::<Row<'_>>().iter(), sip)));
    report(job, "by hand, std's hasher", times, Goal::Faster(0.7));
    let times = race(ours, || time(|| by_hand(hecs.query::<Row<'_>>().iter(), XxHash3_64::oneshot)));
    report(job, "by hand, one XXH3 each", times, Goal::Faster(0.7));

    let (job, ours) = ("world checksum, Bevy", || time(|| Components::checksum(&bevy)));
    let times = race(ours, || time(|| by_hand(query.iter(&bevy), sip)));
    report(job, "by hand, std's hasher", times, Goal::Faster(0.7));
    let times = race(ours, || time(|| by_hand(query.iter(&bevy), XxHash3_64::oneshot)));
    report(job, "by hand, one XXH3 each", times, Goal::Faster(0.7));
}
