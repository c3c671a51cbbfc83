//! The components that the benchmarks of a world share.

use anno::Reflect;
use bevy_ecs::component::Component;

#[derive(Reflect, Component, Clone, Copy)]
pub(crate) struct Position {
    pub(crate) x: f32,
    pub(crate) y: f32,
}

#[derive(Reflect, Component, Clone, Copy)]
pub(crate) struct Velocity {
    pub(crate) x: f32,
    pub(crate) y: f32,
}

#[derive(Reflect, Component, Clone, Copy)]
pub(crate) struct Health {
    pub(crate) points: u32,
    pub(crate) armor: u32,
}

#[derive(Reflect, Component, Clone, Copy)]
pub(crate) struct Enemy;
