//! The safe way into the tree of [nodes](super::node): from an address to a Lua value and back.
//!
//! Each closure here runs under `pcall` in a new C frame, which has twenty free slots and the
//! arguments from index 1. It holds only references, so any call in it may raise.

use std::ffi::c_int;
use std::sync::Arc;

use mlua::ffi::{self, lua_State};
use mlua::{AnyUserData, Error, Function, Lua, Result, Table, Value};

use super::links::{self, Link, Shared};
use super::rows::MOST_COLUMNS;
use super::{access, anchor, node, relay, rows};
use crate::address::{Address, MAX_DEPTH, Staleness};
use crate::origin::{Origin, Store};

/// Makes a new table of general metamethods. Nothing else may keep the table.
pub(crate) type MakeMetatable = fn(&Lua) -> Result<Table>;

/// Prepares a Lua state for views.
fn install(lua: &Lua, metatable: MakeMetatable) -> Result<()> {
    // SAFETY: see the module. From here on, only nodes get the metatable.
    unsafe {
        lua.exec_raw((metatable(lua)?, relay::callback(lua)?), |state| {
            links::make_tables(state);
            access::add_fast_paths(state, 1, 2, access::OF_VIEWS);
            ffi::lua_settop(state, 1);
            Shared::ViewMetatable.set(state);
        })
    }
}

/// Pushes the anchor of a store, and says whether [`open_store`] has prepared it.
unsafe fn push_store(state: *mut lua_State, origin: &Origin) -> bool {
    // SAFETY: the link is asked for only if the value on top is an anchor.
    unsafe {
        anchor::push_existing(state, origin) && {
            let is_ready = Link::EntityMetatable.push(state, ffi::lua_gettop(state)) == ffi::LUA_TTABLE;
            ffi::lua_pop(state, 1);
            is_ready
        }
    }
}

/// Leaves only the value on top of the stack, or nothing.
unsafe fn give(state: *mut lua_State, has_result: bool) {
    // SAFETY: there is a value on the stack if there is a result.
    unsafe {
        if has_result {
            ffi::lua_insert(state, 1);
        }
        ffi::lua_settop(state, has_result.into());
    }
}

#[cold]
fn no_store() -> Error {
    Error::runtime("this entity's world has no scripts in this Lua state")
}

/// The userdata of a view.
pub(crate) fn view(lua: &Lua, address: &Address, metatable: MakeMetatable) -> Result<AnyUserData> {
    let Address { origin, root, path, is_prototype, .. } = address;
    assert!(path.segments().len() <= MAX_DEPTH, "a node counts its depth in one byte");
    let keeper = anchor::keeper(lua, origin)?;
    // SAFETY: see the module. Nothing is made unless views are installed, and a store is ready.
    let push = || unsafe {
        lua.exec_raw::<Option<AnyUserData>>(&keeper, |state| {
            if Shared::ViewMetatable.push(state) != ffi::LUA_TTABLE {
                return give(state, false);
            }
            if origin.store().is_none() {
                anchor::push(state, origin, 1);
            } else if !push_store(state, origin) {
                return give(state, false);
            }
            let top = ffi::lua_gettop(state);
            let anchor = ffi::lua_touserdata(state, top).cast();
            if origin.store().is_some() {
                node::push_entity(state, top, root.entity);
                ffi::lua_replace(state, top);
            }
            node::push_root(state, top, anchor, *root);
            for key in path.segments() {
                ffi::lua_replace(state, top);
                node::push_key(state, key);
                node::key_to_part(state, top, key);
            }
            if *is_prototype {
                node::at(state, -1).is_prototype.set(true);
            }
            give(state, true);
        })
    };
    if let Some(view) = push()? {
        return Ok(view);
    }
    if origin.store().is_none() {
        install(lua, metatable)?;
    }
    push()?.ok_or_else(no_store)
}

/// Which sort of node is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sort {
    View,
    Entity,
}

/// The address of a view or an entity, if `value` is one. It may come from another Lua state.
pub(crate) fn address(lua: &Lua, value: &Value, sort: Sort) -> Result<Option<Address>> {
    let (true, Some(home)) = (value.is_userdata(), value.weak_lua()) else { return Ok(None) };
    if *home != lua.weak() {
        return home.try_upgrade().map_or(Ok(None), |home| address(&home, value, sort));
    }
    let mut found = None;
    // SAFETY: see the module; only nodes have these metatables. The address is built after the last
    // call that can raise, and is kept outside.
    unsafe {
        lua.exec_raw::<()>(value, |state| {
            let is_node = ffi::lua_getmetatable(state, 1) != 0
                && match sort {
                    Sort::View => {
                        Shared::ViewMetatable.push(state) == ffi::LUA_TTABLE
                            && ffi::lua_rawequal(state, 2, 3) != 0
                    }
                    Sort::Entity => ffi::lua_rawgetp(state, 2, Shared::EntityMark.key()) != ffi::LUA_TNIL,
                };
            if is_node {
                found = Some(node::at(state, 1).address());
            }
            give(state, false);
        })?;
    }
    let collected = || Error::runtime("this value has been collected, and only a finalizer has kept it");
    found.map(|address| address.ok_or_else(collected)).transpose()
}

/// Pushes the table that lists the node at `address`, its key there, and the node, if it has one.
unsafe fn push_listing(state: *mut lua_State, address: &Address) -> bool {
    let Address { origin, root, path, .. } = address;
    // SAFETY: each round starts with an anchor or a node at index 1, and goes on only with a table at 2.
    unsafe {
        ffi::lua_settop(state, 0);
        if origin.store().is_none() {
            if !anchor::push_existing(state, origin) {
                return false;
            }
        } else if push_store(state, origin) {
            node::push_entity(state, 1, root.entity);
        } else {
            return false;
        }
        for key in [None].into_iter().chain(path.segments().map(Some)) {
            give(state, true);
            if Link::Children.push(state, 1) != ffi::LUA_TTABLE {
                return false;
            }
            match key {
                None => ffi::lua_pushinteger(state, node::root_key(*root)),
                Some(key) => node::push_key(state, key),
            }
            ffi::lua_pushvalue(state, 3);
            if ffi::lua_rawget(state, 2) != ffi::LUA_TUSERDATA {
                return false;
            }
        }
        true
    }
}

/// Marks the node on top as stale, and takes it out of the table at `table`, whose key is just below it.
unsafe fn unlist(state: *mut lua_State, table: c_int, staleness: Staleness) {
    // SAFETY: the key exists, so this allocates nothing and may be done during a traversal.
    unsafe {
        node::at(state, -1).staleness.set(staleness);
        ffi::lua_pop(state, 1);
        ffi::lua_pushvalue(state, -1);
        ffi::lua_pushnil(state);
        ffi::lua_rawset(state, table);
    }
}

/// Marks the view of a place as stale, if Lua has one. The next view of that place is a new node.
pub(crate) fn retire(lua: &Lua, address: &Address, staleness: Staleness) -> Result<()> {
    // SAFETY: see the module.
    unsafe {
        lua.exec_raw((), |state| {
            if push_listing(state, address) {
                unlist(state, 2, staleness);
            }
            give(state, false);
        })
    }
}

/// Retires the views of these items of a list. The iterator must not panic, and owns nothing.
pub(crate) fn retire_items(lua: &Lua, list: &Address, moved: &mut dyn Iterator<Item = i64>) -> Result<()> {
    // SAFETY: see the module. A table of children holds only nodes.
    unsafe {
        lua.exec_raw((), |state| {
            if push_listing(state, list) && Link::Children.push(state, 4) == ffi::LUA_TTABLE {
                for index in moved {
                    ffi::lua_pushinteger(state, index as ffi::lua_Integer);
                    ffi::lua_pushvalue(state, -1);
                    if ffi::lua_rawget(state, 5) == ffi::LUA_TUSERDATA {
                        unlist(state, 5, Staleness::Removed);
                    }
                    ffi::lua_settop(state, 5);
                }
            }
            give(state, false);
        })
    }
}

/// Prepares a Lua state for a store's entities, which get `entity_metatable`. Nothing else may keep
/// that table. The store stays open while the result or one of its entities lives.
pub(crate) fn open_store(
    lua: &Lua,
    origin: &Arc<Origin>,
    entity_metatable: Table,
    view_metatable: MakeMetatable,
) -> Result<AnyUserData> {
    // SAFETY: see the module. From here on, only nodes get the metatable.
    unsafe {
        let has_views = |state| {
            ffi::lua_pushboolean(state, (Shared::ViewMetatable.push(state) == ffi::LUA_TTABLE).into())
        };
        if !lua.exec_raw::<(Value, bool)>((), has_views)?.1 {
            install(lua, view_metatable)?;
        }
        lua.exec_raw((entity_metatable, relay::callback(lua)?, anchor::keeper(lua, origin)?), |state| {
            access::add_fast_paths(state, 1, 2, access::OF_ENTITIES);
            anchor::push(state, origin, 3);
            node::make_store(state, 4, 1);
            give(state, true);
        })
    }
}

/// Has the fast path of a call take the entities of this store for handles.
pub(crate) fn make_current(lua: &Lua, origin: &Origin) -> Result<()> {
    // SAFETY: see the module.
    unsafe {
        lua.exec_raw((), |state| {
            if push_store(state, origin) {
                Link::EntityMetatable.push(state, 1);
            } else {
                ffi::lua_pushnil(state);
            }
            Shared::CurrentEntities.set(state);
            give(state, false);
        })
    }
}

/// The userdata of an entity.
pub(crate) fn entity(lua: &Lua, origin: &Origin, entity: u64) -> Result<AnyUserData> {
    // SAFETY: see the module.
    let found: Option<_> = unsafe {
        lua.exec_raw((), |state| {
            let is_ready = push_store(state, origin);
            if is_ready {
                node::push_entity(state, 1, entity);
            }
            give(state, is_ready);
        })
    }?;
    found.ok_or_else(no_store)
}

/// Sets the flag of each entity that has a userdata.
pub(crate) fn flag_entities(lua: &Lua, origin: &Origin, entities: &mut [(u64, bool)]) -> Result<()> {
    // SAFETY: see the module.
    unsafe {
        lua.exec_raw((), |state| {
            if push_store(state, origin) {
                for (entity, flag) in entities {
                    *flag |= node::has_entity(state, 1, *entity);
                    ffi::lua_settop(state, 1);
                }
            }
            give(state, false);
        })
    }
}

/// Gives each entity that Lua has, with its views, another number. See [`node::renumber_entities`].
pub(crate) fn renumber(lua: &Lua, origin: &Origin, renumber: &mut dyn FnMut(u64) -> u64) -> Result<()> {
    // SAFETY: see the module.
    unsafe {
        lua.exec_raw((), |state| {
            if push_store(state, origin) {
                node::renumber_entities(state, 1, renumber);
            }
            give(state, false);
        })
    }
}

/// Gives some entities other numbers. Each pair is an old one and a new one.
pub(crate) fn renumber_some(lua: &Lua, origin: &Origin, pairs: &[(u64, u64)]) -> Result<()> {
    // SAFETY: see the module.
    unsafe {
        lua.exec_raw((), |state| {
            if push_store(state, origin) {
                for &(old, new) in pairs {
                    node::renumber_entity(state, 1, old, new);
                }
            }
            give(state, false);
        })
    }
}

/// An iterator over those of `entities` that still have all the `columns`, each a name and any number for it.
/// They must all have them now.
pub(crate) fn rows(
    lua: &Lua,
    origin: &Origin,
    columns: &[(&str, Option<u32>)],
    entities: &[u64],
) -> Result<Function> {
    if columns.len() > MOST_COLUMNS {
        return Err(Error::runtime(format!("a loop can ask for at most {MOST_COLUMNS} components")));
    }
    let (names, numbers): (Vec<_>, Vec<_>) = columns.iter().copied().unzip();
    let revision = origin.store().and_then(Store::revision);
    // SAFETY: see the module.
    let found: Option<_> = unsafe {
        lua.exec_raw((relay::callback(lua)?, lua.create_sequence_from(names)?), |state| {
            let is_ready = push_store(state, origin);
            if is_ready {
                rows::push_iterator(state, [3, 1, 2], &numbers, entities, revision);
            }
            give(state, is_ready);
        })
    }?;
    found.ok_or_else(no_store)
}
