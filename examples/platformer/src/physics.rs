//! The rules that are written in Rust.
//!
//! The order of a query differs between peers, and after a rewind. So each rule here changes an entity from nothing but its
//! own components. Rules between entities are in `control.lua`, where `world:find` has one order everywhere.

use hecs::{Entity, World};

use crate::data::{Body, Legs, Level, Position, Velocity};
use crate::input::{Key, Keys};

/// The part of the way to its top speed that a hero makes up in a tick.
const GRIP: f32 = 0.25;
/// A hero who lets go of the key rises no faster than this, so a tap is a small jump.
const HOP: f32 = 0.18;
/// Less than a tile in a tick, so that nothing falls through a floor.
const FASTEST_FALL: f32 = 0.45;
/// Keeps the edge of a body out of the tile that it only rests against.
const SKIN: f32 = 0.01;

pub(crate) fn steer(world: &mut World, hero: Entity, keys: Keys) {
    let Ok((legs, body, velocity)) = world.query_one_mut::<(&Legs, &Body, &mut Velocity)>(hero) else {
        return;
    };
    let direction = f32::from(Key::Right.is_in(keys)) - f32::from(Key::Left.is_in(keys));
    velocity.x += (legs.speed * direction - velocity.x) * GRIP;
    if !Key::Jump.is_in(keys) {
        velocity.y = velocity.y.max(-HOP);
    } else if body.is_grounded {
        velocity.y = -legs.jump;
    }
}

pub(crate) fn move_bodies<S>(world: &mut World, level: &Level<S>) {
    for (position, velocity, body) in world.query_mut::<(&mut Position, &mut Velocity, &mut Body)>() {
        let (half, height) = (body.width / 2.0, body.height);
        let is_blocked = |x: f32, y: f32| {
            [x - half, x + half].iter().any(|&x| level.is_solid(x, y - SKIN) || level.is_solid(x, y - height))
        };
        if velocity.x != 0.0 {
            body.faces_left = velocity.x < 0.0;
        }
        if !is_blocked(position.x + velocity.x, position.y) {
            position.x += velocity.x;
        }

        velocity.y = (velocity.y + level.gravity).min(FASTEST_FALL);
        let y = position.y + velocity.y;
        body.is_grounded = velocity.y > 0.0 && is_blocked(position.x, y + SKIN);
        if body.is_grounded {
            (position.y, velocity.y) = (y.floor(), -body.bounce);
        } else if is_blocked(position.x, y) {
            velocity.y = 0.0;
        } else {
            position.y = y;
        }
    }
}

/// The other entities whose bodies overlap that of `entity`, in no order.
pub(crate) fn overlapping(world: &World, entity: Entity) -> Vec<Entity> {
    let (Ok(here), Ok(ours)) = (world.get::<&Position>(entity), world.get::<&Body>(entity)) else {
        return Vec::new();
    };
    let overlaps = |&(other, there, theirs): &(Entity, &Position, &Body)| {
        other != entity
            && (here.x - there.x).abs() < (ours.width + theirs.width) / 2.0
            && (-theirs.height..ours.height).contains(&(here.y - there.y))
    };
    world.query::<(Entity, &Position, &Body)>().iter().filter(overlaps).map(|(other, ..)| other).collect()
}
