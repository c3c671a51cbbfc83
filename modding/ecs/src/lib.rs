//! Prototypes, Lua scripting and world checksums for an engine's own ECS: `hecs::World` with the
//! feature `hecs`, and `bevy_ecs::world::World` with the feature `bevy`.
//!
//! [`components!`] names the reflected component types. Its struct is what a prototype lists in Lua.
//! From it a [`Blueprint`] spawns entities, [`Scripts`] lets Lua read and change them, and
//! [`ComponentSet`] saves the world, and gives its checksum and the [`Snapshot`] that finds a desync.
//!
//! ```
//! use anno::Reflect;
//! use anno::ecs::{Blueprint, ComponentSet, Scripts};
//! use anno::lua::mlua::Lua;
//!
//! #[derive(Reflect, Clone)]
//! struct Health {
//!     points: u32,
//! }
//!
//! #[derive(Reflect, Clone)]
//! struct Burning;
//!
//! anno::ecs::components! {
//!     struct Components {
//!         health: Health,
//!         burning: Burning,
//!     }
//! }
//!
//! let (lua, mut world) = (Lua::new(), hecs::World::new());
//! let torch = lua.load("{health = {points = 10}, burning = {}}").eval()?;
//! let torch: Components = anno::lua::from_value(&lua, &torch)?;
//! let entity = Blueprint::new(&torch).spawn(&mut world);
//! let before = Components::checksum(&world);
//!
//! let burn = "for _, health in world:find('health', 'burning') do health.points = health.points - 1 end";
//! Scripts::new::<Components>(&lua)?.with_world(&mut world, || lua.load(burn).exec())?;
//! assert_eq!(world.get::<&Health>(entity)?.points, 9);
//! assert_ne!(Components::checksum(&world), before);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(feature = "bevy")]
pub mod bevy;

mod blueprint;
mod checksum;
mod column;
mod component_hashes;
mod components;
mod declaration;
mod engine;
mod entity_list;
mod handle;
#[cfg(feature = "hecs")]
mod hecs;
mod hierarchy;
mod mod_components;
mod moves;
mod order;
mod places;
mod rewind;
mod scripts;
mod set;
mod snapshot;

pub use blueprint::Blueprint;
pub use engine::{Engine, Stores};
pub use handle::EntityHandle;
pub use mod_components::ModComponents;
pub use moves::MovedEntities;
pub use scripts::{ScriptError, Scripts};
pub use set::{ComponentSet, NewHandles, SavedWorld};
pub use snapshot::{Desync, Snapshot};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/engines.md")]
struct EnginesPage;

/// What [`components!`] expands to, and what `anno-play` builds on. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use anno_core as core;
    pub use anno_derive::Reflect;

    pub use crate::components::Slot;
    pub use crate::engine::cloned;
    pub use crate::mod_components::{gather, insert};
    pub use crate::places::Places;
    pub use crate::rewind::WorldCheckpoint;
    pub use crate::scripts::for_runtime::{ModSystems, PlayedWorld, WorldChange, reserve_for_runtime};
    pub use crate::scripts::world::METHODS as WORLD_METHODS;
    pub use crate::set::Insert;
}
