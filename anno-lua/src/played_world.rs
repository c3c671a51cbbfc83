//! What the runtime asks of a world, to compare and save it. The two meet in the Lua state and know nothing else of
//! each other.

use std::any::Any;

use anno_core::dynamic::{AnyEntity, Dynamic};
use mlua::{MaybeSend, MaybeSync, Result};

/// Gives the handle in a restored world of an entity of the saved one.
pub type Renumber<'a> = Box<dyn FnMut(AnyEntity) -> AnyEntity + 'a>;

/// The world of a Lua state. A method that uses it fails unless the game has lent it to the scripts.
pub trait PlayedWorld: MaybeSend + MaybeSync + 'static {
    /// The checksum of all its entities.
    fn checksum(&self) -> Result<u64>;

    /// A hash of one entity's components, which is the same on every peer. It is 0 if it has none that count.
    fn content_of(&self, entity: AnyEntity) -> Result<u64>;

    /// A record for [`differences`](Self::differences).
    fn snapshot(&self) -> Result<Box<dyn Any>>;

    /// A line for each place where this world differs from another's snapshot.
    fn differences(&self, other: &dyn Any) -> Result<Vec<String>>;

    /// All that a save needs.
    fn save(&self) -> Result<Box<dyn Dynamic>>;

    /// What [`save`](Self::save) gives for an empty world, to read a save into.
    fn blank(&self) -> Result<Box<dyn Dynamic>>;

    /// Replaces the entities with those of a value like [`blank`](Self::blank).
    fn restore(&self, saved: Box<dyn Dynamic>) -> Result<Renumber<'_>>;

    /// A new list for `world:add_system`, which holds only the game's own systems so far.
    fn new_systems(&self) -> Box<dyn ModSystems>;
}

/// The systems of one load of the control scripts. They stop when this is dropped.
pub trait ModSystems: MaybeSend + MaybeSync {
    /// Makes these the ones that run.
    fn take_over(&self);

    /// Calls `load`, in which a mod can add and remove systems, and cannot reach any entity.
    fn while_loading(&self, mod_name: &str, load: &mut dyn FnMut());

    /// Removes those that a mod has added.
    fn switch_off(&self, mod_name: &str);
}
