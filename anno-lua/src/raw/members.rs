//! The fast paths by which a script finds a method, and reads or assigns a property.
//!
//! Each looks the name up in a table that only it can reach, and leaves the rest, and every error, to a general function
//! in safe Rust. These frames own nothing, so any Lua call in them may raise.

use std::any::TypeId;
use std::ffi::c_int;
use std::sync::Arc;

use mlua::ffi::{self, lua_State};
use mlua::{Function, Lua, Result, Table, Value};

use super::function::{Given, QuickFunction, general, run};
use super::links::Shared;
use super::node::Node;
use super::object::key_of_type;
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
            ffi::LUA_TFUNCTION => 1,
            ffi::LUA_TUSERDATA => read_property::<F>(state),
            _ => general(state, GENERAL, 2),
        }
    }
}

/// It stands apart so that finding a method needs no room for a call.
#[inline(never)]
unsafe fn read_property<F: QuickFunction>(state: *mut lua_State) -> c_int {
    // SAFETY: as in `index`, which has left the getter's anchor on top.
    unsafe {
        run::<F>(ffi::lua_touserdata(state, -1).cast(), Given::new(state, 3, 2), RELAY)
            .unwrap_or_else(|| general(state, GENERAL, 2))
    }
}

unsafe extern "C-unwind" fn new_index<F: QuickFunction>(state: *mut lua_State) -> c_int {
    // SAFETY: as in `index`.
    unsafe {
        if ffi::lua_gettop(state) != 3 {
            return general(state, GENERAL, 3);
        }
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

/// A member of views or entities. Those share their `__index`, which looks for members only after it has found no field.
pub(crate) enum Quick<'a> {
    Method(&'a Function),
    Getter(&'a Function),
}

impl Quick<'_> {
    /// A getter stands in a list, which tells it from a method.
    fn to_lua(&self, lua: &Lua) -> Result<Value> {
        match *self {
            Self::Method(method) => lua.pack(method),
            Self::Getter(getter) => lua.pack([getter]),
        }
    }
}

/// The table in an entry of the registry, which is made on first use.
fn shared_table(lua: &Lua, entry: Shared) -> Result<Table> {
    // SAFETY: this runs under `pcall` in a new frame. The table ends up on top.
    unsafe {
        lua.exec_raw((), |state| {
            if entry.push(state) != ffi::LUA_TTABLE {
                ffi::lua_pop(state, 1);
                ffi::lua_createtable(state, 0, 0);
                ffi::lua_pushvalue(state, -1);
                entry.set(state);
            }
        })
    }
}

pub(crate) fn add_to_entities(lua: &Lua, name: &str, member: Quick<'_>) -> Result<()> {
    shared_table(lua, Shared::EntityMembers)?.raw_set(name, member.to_lua(lua)?)
}

/// The key of every vector among the types that have a member.
const VECTORS: f64 = 0.0;

/// Gives the views of one type a member, or with `None` those of vectors.
pub(crate) fn add_to_views(lua: &Lua, of: Option<TypeId>, name: &str, member: Quick<'_>) -> Result<()> {
    let by_name = shared_table(lua, Shared::ViewMembers)?;
    let by_type = by_name.raw_get::<Option<Table>>(name)?.map_or_else(|| lua.create_table(), Ok)?;
    by_type.raw_set(of.map_or(VECTORS, key_of_type), member.to_lua(lua)?)?;
    by_name.raw_set(name, by_type)
}

/// Pushes what the table in an entry of the registry has under the name at index 2, and gives its type.
unsafe fn push_named(state: *mut lua_State, entry: Shared) -> c_int {
    // SAFETY: the key is looked up only in a table.
    unsafe {
        if entry.push(state) != ffi::LUA_TTABLE {
            return ffi::LUA_TNIL;
        }
        ffi::lua_pushvalue(state, 2);
        ffi::lua_rawget(state, -2)
    }
}

/// The value on top is a [`Quick`] of this `kind`, or nil. Leaves on top what it gives for the value at index 1.
unsafe fn resolve(state: *mut lua_State, kind: c_int) -> bool {
    // SAFETY: a table there is a list of one function.
    unsafe {
        if kind == ffi::LUA_TTABLE {
            ffi::lua_rawgeti(state, -1, 1);
            ffi::lua_pushvalue(state, 1);
            ffi::lua_call(state, 1, 1);
        }
    }
    kind != ffi::LUA_TNIL
}

/// Pushes the method or the property of the entity at index 1 whose name is at index 2, or says that there is none.
///
/// # Safety
/// Six slots must be free, and an error must skip no destructor.
#[inline(never)]
pub(super) unsafe fn push_of_entity(state: *mut lua_State) -> bool {
    // SAFETY: the caller vouches for the stack.
    unsafe { resolve(state, push_named(state, Shared::EntityMembers)) }
}

/// The same for a view, which is `node`. After `false`, the general path may yet find one.
///
/// # Safety
/// As for [`push_of_entity`]. `relay` must be the index of the relay's callback.
#[inline(never)]
pub(super) unsafe fn push_of_view(state: *mut lua_State, node: &Node, relay: c_int) -> bool {
    // SAFETY: the table of types stays just below each key that is tried.
    unsafe {
        if push_named(state, Shared::ViewMembers) != ffi::LUA_TTABLE {
            return false;
        }
        let keys = match relay::guard(|| keys_of_types(node)) {
            Ok(keys) => keys,
            Err(panic) => return relay::finish(state, relay, panic) != 0,
        };
        for key in keys.into_iter().flatten() {
            ffi::lua_pushnumber(state, key);
            let kind = ffi::lua_rawget(state, -2);
            if resolve(state, kind) {
                return true;
            }
            ffi::lua_pop(state, 1);
        }
        false
    }
}

/// The keys of the first few layers of a view's value, if the fast path can reach that.
fn keys_of_types(node: &Node) -> [Option<f64>; 8] {
    let mut keys = [None; 8];
    let mut free = keys.iter_mut();
    node.each_layer(&mut |layer| {
        let own = [Some(key_of_type(layer.shape().id())), layer.shape().is_vector().then_some(VECTORS)];
        own.into_iter().flatten().zip(&mut free).for_each(|(key, slot)| *slot = Some(key));
    });
    keys
}
