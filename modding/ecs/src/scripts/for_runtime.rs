//! What `anno-play` asks of a world, to compare it, save it and run the mods' systems in it.
//!
//! A runtime is not generic over the components, so the traits here hide their type.

use std::sync::Arc;

use anno_core::__private::AnyEntity;
use anno_core::dynamic::Dynamic;
use anno_lua::mlua::{Lua, MaybeSend, MaybeSync, Result};
use anno_lua::view::View;

use super::systems::List;
use crate::places::Places;
use crate::rewind::WorldCheckpoint;
use crate::{MovedEntities, Snapshot};

/// Marks a runtime's Lua state.
pub(super) struct Reserved;

/// Has a Lua state refuse any `Scripts` from now on, since its runtime would not save that world.
pub fn reserve_for_runtime(lua: &Lua) {
    lua.set_app_data(Reserved);
}

/// A runtime's world. A method that uses it fails unless the game has lent it.
pub trait PlayedWorld: MaybeSend + MaybeSync + 'static {
    /// Fixes the places of the entities that Rust has spawned. Every peer must do so at the same moment.
    fn settle_order(&self) -> Result<()>;

    /// Forgets the order of an earlier game, and settles a new one.
    fn begin_order(&self) -> Result<()>;

    /// What each handle counts as in a checksum.
    fn places(&self) -> Result<Places>;

    /// The checksum of all its entities in their order, and the places to hash the other handles by.
    fn checksum(&self) -> Result<(u64, Places)>;

    /// Fills `checkpoint` with the shared entities and their order. Any that `lua` or `game` points at is shared.
    fn fill_checkpoint(&self, lua: &Lua, game: &dyn Dynamic, checkpoint: &mut WorldCheckpoint) -> Result<()>;

    /// Whether `checkpoint` is of this world, with no restore since.
    fn can_rewind_to(&self, checkpoint: &WorldCheckpoint) -> bool;

    /// Makes the world what it was, and has the entities in `lua` follow those that get new handles. `game` is not rewound yet.
    fn rewind(&self, lua: &Lua, game: &dyn Dynamic, checkpoint: &WorldCheckpoint) -> Result<MovedEntities>;

    /// How often the entities in Lua have got other handles, by a rewind or because the world was cleared.
    fn handle_changes(&self) -> u64;

    /// A record of all its entities, to compare with another world's.
    fn snapshot(&self) -> Result<Snapshot>;

    /// All that a save needs.
    fn save(&self, lua: &Lua, game: &dyn Dynamic) -> Result<Box<dyn Dynamic>>;

    /// What [`save`](Self::save) gives for an empty world, to read a save into.
    fn blank(&self) -> Box<dyn Dynamic>;

    /// Begins a change to the world. With a value like [`blank`](Self::blank), its entities replace the world's.
    fn begin_change(&self, saved: Option<Box<dyn Dynamic>>) -> Result<Box<dyn WorldChange + '_>>;

    /// Has the references in components lead to the data at this address, which `view` shows.
    fn set_prototypes(&self, lua: &Lua, address: usize, view: &View) -> Result<()>;

    /// Gives another Lua state the globals `world` and `prototypes`, for reading only. It can use the world whenever
    /// that is lent to the runtime, for reading or not. Its entities follow a rewind, and are stale after a restore.
    fn open_read_only(&self, lua: &Lua, prototypes: &View) -> Result<()>;

    /// Has `world:add_system` add to these.
    fn switch_systems(&self, systems: &ModSystems);

    /// Calls `run`, during which scripts cannot reach any entity.
    fn withhold(&self, run: &mut dyn FnMut());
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

/// The systems of one load of the control scripts. They stop when this is dropped.
pub struct ModSystems {
    pub(super) list: Arc<List>,
    world: Arc<dyn PlayedWorld>,
}

impl ModSystems {
    /// A new list for `world:add_system`.
    pub fn new(world: Arc<dyn PlayedWorld>) -> Self {
        Self { list: Arc::default(), world }
    }

    /// The mod, the name and the function of each that a mod has added.
    pub fn of_mods(&self) -> Vec<(String, String, anno_lua::mlua::Function)> {
        self.list.those_of_mods()
    }

    /// Has `world:add_system` add to these.
    pub fn take_over(&self) {
        self.world.switch_systems(self);
    }

    /// Calls `load`, in which a mod can add and remove systems, and cannot reach any entity.
    pub fn while_loading(&self, mod_name: &str, load: &mut dyn FnMut()) {
        self.list.set_loading(Some(mod_name));
        self.world.withhold(load);
        self.list.set_loading(None);
    }
}
