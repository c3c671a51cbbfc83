//! What the runtime asks of a world, to compare and save it. The two meet in the Lua state and know nothing else of
//! each other.

use std::any::Any;

use anno_core::dynamic::{AnyEntity, Dynamic};
use mlua::{Lua, MaybeSend, MaybeSync, Result};

use crate::view::View;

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

    /// Begins a change to the world. With a value like [`blank`](Self::blank), its entities replace the world's.
    fn begin_change(&self, saved: Option<Box<dyn Dynamic>>) -> Result<Box<dyn WorldChange + '_>>;

    /// If references in components lead to the data at the address `old`, has them lead to `new`, which is another
    /// address and a view of the data there.
    fn replace_prototypes(&self, lua: &Lua, old: usize, new: (usize, &View)) -> Result<()>;

    /// A new list for `world:add_system`, which holds only the game's own systems so far.
    fn new_systems(&self, caller: Box<dyn SystemCaller>) -> Box<dyn ModSystems>;
}

/// All that a restore, a reload or their scripts do to a world. Dropping it undoes that, unless it is committed.
pub trait WorldChange {
    /// The handle that an entity of the saved world has got.
    fn renumber(&mut self, saved: AnyEntity) -> AnyEntity;

    /// A copy of the entities as they were at the beginning, for [`update`](Self::update).
    fn copy(&self) -> Box<dyn Dynamic>;

    /// Gives each entity the components that it has in a changed copy.
    fn update(&mut self, copy: Box<dyn Dynamic>);

    /// Makes the change last.
    fn commit(self: Box<Self>);
}

/// Puts each call of a system under a runtime's limits.
pub trait SystemCaller: MaybeSend + MaybeSync {
    /// Runs `system`, which the game or this mod has added. The error is the limit that it has met.
    fn call(&self, mod_name: Option<&str>, system: &mut dyn FnMut()) -> std::result::Result<(), String>;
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
