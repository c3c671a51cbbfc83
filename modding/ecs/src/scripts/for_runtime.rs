//! What `anno-play` asks of a world, to compare it, save it and run the mods' systems in it.
//!
//! A runtime is not generic over the engine or the components, so the traits here hide those two types.

use std::any::TypeId;
use std::sync::Arc;

use anno_core::__private::AnyEntity;
use anno_core::dynamic::Dynamic;
use anno_lua::mlua::{AnyUserData, Lua, MaybeSend, MaybeSync, Result};
use anno_lua::view::View;

use super::systems::{List, SystemCaller, Systems};
use crate::places::Places;
use crate::rewind::WorldMemory;
use crate::{MovedEntities, Snapshot};

/// The name in Lua's registry of the [`CurrentWorld`].
const CURRENT_WORLD: &str = "anno.world";

/// The world that `Scripts` has opened in a Lua state. A state has at most one.
#[derive(Clone)]
pub struct CurrentWorld {
    /// The type of the engine's world.
    pub(super) engine: TypeId,
    /// How to compare and save it.
    pub played: Arc<dyn PlayedWorld>,
    pub(super) systems: Arc<Systems>,
}

impl CurrentWorld {
    /// The world that was opened last in `lua`.
    pub fn of(lua: &Lua) -> Option<Self> {
        let world: AnyUserData = lua.named_registry_value(CURRENT_WORLD).ok()?;
        world.borrow_scoped(Self::clone).ok()
    }

    pub(super) fn set(self, lua: &Lua) -> Result<()> {
        lua.set_named_registry_value(CURRENT_WORLD, lua.create_any_userdata(self)?)
    }

    /// A new list for `world:add_system`, which holds only the game's own systems so far.
    pub fn new_systems(self, caller: Box<dyn SystemCaller>) -> ModSystems {
        ModSystems { list: self.systems.new_list(caller), world: self }
    }
}

/// The world of a Lua state. A method that uses it fails unless the game has lent it to the scripts.
pub trait PlayedWorld: MaybeSend + MaybeSync + 'static {
    /// Fixes the places of the entities that Rust has spawned. Every peer must do so at the same moment.
    fn settle_order(&self) -> Result<()>;

    /// Forgets the order of an earlier game, and settles a new one.
    fn begin_order(&self) -> Result<()>;

    /// What each handle counts as in a checksum.
    fn places(&self) -> Result<Places>;

    /// The checksum of all its entities in their order, and the places to hash the other handles by.
    fn checksum(&self) -> Result<(u64, Places)>;

    /// Fills `memory` with the shared entities and their order.
    fn remember(&self, memory: &mut WorldMemory) -> Result<()>;

    /// Whether `memory` is of this world, with no restore since.
    fn can_rewind_to(&self, memory: &WorldMemory) -> bool;

    /// Makes the world what it was, and has the entities in `lua` follow those that get new handles.
    fn rewind(&self, lua: &Lua, memory: &WorldMemory) -> Result<MovedEntities>;

    /// A record of all its entities, to compare with another world's.
    fn snapshot(&self) -> Result<Snapshot>;

    /// All that a save needs.
    fn save(&self) -> Result<Box<dyn Dynamic>>;

    /// What [`save`](Self::save) gives for an empty world, to read a save into.
    fn blank(&self) -> Result<Box<dyn Dynamic>>;

    /// Begins a change to the world. With a value like [`blank`](Self::blank), its entities replace the world's.
    fn begin_change(&self, saved: Option<Box<dyn Dynamic>>) -> Result<Box<dyn WorldChange + '_>>;

    /// If references in components lead to the data at the address `old`, has them lead to `new`, which is another
    /// address and a view of the data there.
    fn replace_prototypes(&self, lua: &Lua, old: usize, new: (usize, &View)) -> Result<()>;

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
    list: Arc<List>,
    world: CurrentWorld,
}

impl ModSystems {
    /// The mod, the name and the function of each that a mod has added.
    pub fn of_mods(&self) -> Vec<(String, String, anno_lua::mlua::Function)> {
        self.list.those_of_mods()
    }

    /// Makes these the systems that run.
    pub fn take_over(&self) {
        self.world.systems.switch_to(&self.list);
    }

    /// Calls `load`, in which a mod can add and remove systems, and cannot reach any entity.
    pub fn while_loading(&self, mod_name: &str, load: &mut dyn FnMut()) {
        self.list.set_loading(Some(mod_name));
        self.world.played.withhold(load);
        self.list.set_loading(None);
    }

    /// Removes the systems that a mod has added.
    pub fn switch_off(&self, mod_name: &str) {
        self.list.remove_those_of(mod_name);
    }
}
