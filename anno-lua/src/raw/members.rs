//! The fast paths by which a script finds a method, and reads or assigns a property.
//!
//! Each looks the name up in a table that only it can reach, and leaves the rest, and every error, to a general function
//! in safe Rust. These frames own nothing, so any Lua call in them may raise.

use std::ffi::c_int;
use std::sync::Arc;

use mlua::ffi::{self, lua_State};
use mlua::{Function, Lua, Result, Table};

use super::function::{Given, QuickFunction, general, run};
use super::links::Shared;
use super::{anchor, relay};

/// By its name, each method, and the anchor of each property's quick function.
const MEMBERS: c_int = ffi::lua_upvalueindex(1);
const GENERAL: c_int = ffi::lua_upvalueindex(2);
const RELAY: c_int = ffi::lua_upvalueindex(3);

/// An `__index` for these methods and getters.
pub(crate) fn reader<F: QuickFunction>(
    lua: &Lua,
    methods: &[(&str, Function)],
    getters: &[(&str, Arc<F>)],
    general: Function,
) -> Result<Function> {
    metamethod(lua, lua.create_table_from(methods.iter().cloned())?, getters, general, index::<F>)
}

/// A `__newindex` for these setters.
pub(crate) fn writer<F: QuickFunction>(
    lua: &Lua,
    setters: &[(&str, Arc<F>)],
    general: Function,
) -> Result<Function> {
    metamethod(lua, lua.create_table()?, setters, general, new_index::<F>)
}

/// `members` must hold no userdata yet.
fn metamethod<F: QuickFunction>(
    lua: &Lua,
    members: Table,
    accessors: &[(&str, Arc<F>)],
    general: Function,
    body: ffi::lua_CFunction,
) -> Result<Function> {
    // SAFETY: `exec_raw` runs these under `pcall`, in a new frame with the arguments from index 1, and they hold only
    // references.
    unsafe {
        for (name, quick) in accessors {
            lua.exec_raw::<()>((anchor::keeper(lua, quick)?, &members, *name), |state| {
                anchor::push_new(state, quick, 1);
                ffi::lua_rawset(state, 2);
                ffi::lua_settop(state, 0);
            })?;
        }
        lua.exec_raw((members, general, relay::callback(lua)?), |state| ffi::lua_pushcclosure(state, body, 3))
    }
}

unsafe extern "C-unwind" fn index<F: QuickFunction>(state: *mut lua_State) -> c_int {
    // SAFETY: see the module. With a key that is found there are two arguments, and each userdata there is an anchor.
    unsafe {
        ffi::lua_pushvalue(state, 2);
        match ffi::lua_rawget(state, MEMBERS) {
            ffi::LUA_TFUNCTION => Some(1),
            ffi::LUA_TUSERDATA => {
                run::<F>(ffi::lua_touserdata(state, -1).cast(), Given::new(state, 3, 2), RELAY)
            }
            _ => None,
        }
        .unwrap_or_else(|| general(state, GENERAL, 2))
    }
}

unsafe extern "C-unwind" fn new_index<F: QuickFunction>(state: *mut lua_State) -> c_int {
    // SAFETY: as in `index`.
    unsafe {
        ffi::lua_settop(state, 3);
        ffi::lua_pushvalue(state, 2);
        match ffi::lua_rawget(state, MEMBERS) {
            ffi::LUA_TUSERDATA => {
                run::<F>(ffi::lua_touserdata(state, -1).cast(), Given::new(state, 3, 3), RELAY)
            }
            _ => None,
        }
        .unwrap_or_else(|| general(state, GENERAL, 3))
    }
}

/// Gives the entities of a Lua state these methods and getters.
pub(crate) fn set_of_entities(
    lua: &Lua,
    methods: &[(&str, Function)],
    getters: &[(&str, Function)],
) -> Result<()> {
    let members = lua.create_table_from(methods.iter().cloned())?;
    // A getter stands in a list, which tells it from a method.
    getters
        .iter()
        .try_for_each(|(name, getter)| members.raw_set(*name, lua.create_sequence_from([getter])?))?;
    // SAFETY: the table is the one value on the stack.
    unsafe { lua.exec_raw(members, |state| Shared::EntityMembers.set(state)) }
}

/// Pushes the method or the property of the entity at index 1 whose name is at index 2, or says that there is none.
///
/// # Safety
/// Five slots must be free, and an error must skip no destructor.
#[inline(never)]
pub(super) unsafe fn push_of_entity(state: *mut lua_State) -> bool {
    // SAFETY: the table is as `set_of_entities` has made it.
    unsafe {
        if Shared::EntityMembers.push(state) != ffi::LUA_TTABLE {
            return false;
        }
        ffi::lua_pushvalue(state, 2);
        let kind = ffi::lua_rawget(state, -2);
        if kind == ffi::LUA_TTABLE {
            ffi::lua_rawgeti(state, -1, 1);
            ffi::lua_pushvalue(state, 1);
            ffi::lua_call(state, 1, 1);
        }
        kind != ffi::LUA_TNIL
    }
}
