//! The userdata of an object, which owns the game's value.
//!
//! A weak table lists each object under its [identity](AnyObject::write_identity), so equal values are one Lua value for
//! as long as a script can tell. The `unsafe` functions here have the conditions of those in [`links`](super::links).

use std::cell::{Ref, RefCell};
use std::ffi::{c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use anno_core::__private::object::{AnyObject, type_number};
use anno_core::shape::Shape;
use mlua::ffi::{self, lua_State};
use mlua::{Lua, Result, Table, Value};

use super::links::{Shared, push_weak_metatable};

/// It is empty once the userdata has been finalized. A script's own finalizer can still reach it after that.
type Held = RefCell<Option<AnyObject>>;

/// The value at `index`, if it is an object. It cannot raise. `likely` is 0, or the address of a metatable of objects.
///
/// # Safety
/// `index` must be absolute, two slots must be free, and the result may be used only while the value is on the stack.
#[inline(always)]
pub(super) unsafe fn at<'a>(
    state: *mut lua_State,
    index: c_int,
    likely: usize,
) -> Option<Ref<'a, AnyObject>> {
    // SAFETY: only objects have a metatable with the mark, and the registry keeps each such metatable for ever.
    unsafe {
        if ffi::lua_getmetatable(state, index) == 0 {
            return None;
        }
        let is_object = ffi::lua_topointer(state, -1).addr() == likely || has_mark(state);
        ffi::lua_pop(state, 1);
        if is_object { in_memory(ffi::lua_touserdata(state, index)) } else { None }
    }
}

/// # Safety
/// `memory` must be that of an object's userdata, which stays alive while the result is used.
#[inline(always)]
pub(super) unsafe fn in_memory<'a>(memory: *const c_void) -> Option<Ref<'a, AnyObject>> {
    // SAFETY: the caller vouches for it.
    let held = unsafe { &*memory.cast::<Held>() };
    Ref::filter_map(held.try_borrow().ok()?, Option::as_ref).ok()
}

/// Whether the table on top is a metatable of objects.
#[inline(never)]
unsafe fn has_mark(state: *mut lua_State) -> bool {
    // SAFETY: this pops what it has pushed.
    unsafe {
        let has_mark = ffi::lua_rawgetp(state, -1, Shared::ObjectMark.key()) != ffi::LUA_TNIL;
        ffi::lua_pop(state, 1);
        has_mark
    }
}

/// Pushes the key of a type among the metatables. That of every other type is 0.
unsafe fn push_type(state: *mut lua_State, shape: Option<&Shape>) {
    // Not every Lua has a number that holds 64 bits.
    let number = shape.map_or(0, |shape| type_number(shape.id()) >> 11);
    // SAFETY: a slot is free.
    unsafe { ffi::lua_pushnumber(state, number as f64) };
}

/// Pushes the one Lua value of an object. It makes its own room.
///
/// # Safety
/// A Lua error must skip no destructor.
pub(super) unsafe fn push(state: *mut lua_State, identity: &[u8], object: &AnyObject) {
    // SAFETY: the stack is the weak table, the identity and the object. A new userdata is empty until it has its
    // finalizer, so an error leaks nothing. Where there is a weak table, there is a metatable under 0.
    unsafe {
        ffi::luaL_checkstack(state, 6, std::ptr::null());
        if Shared::Objects.push(state) != ffi::LUA_TTABLE {
            ffi::lua_pushstring(state, c"this Lua state is not prepared for objects".as_ptr());
            ffi::lua_error(state);
        }
        ffi::lua_pushlstring(state, identity.as_ptr().cast(), identity.len());
        ffi::lua_pushvalue(state, -1);
        if ffi::lua_rawget(state, -3) != ffi::LUA_TUSERDATA {
            ffi::lua_pop(state, 1);
            let held = new_userdata(state);
            held.write(Held::new(None));
            Shared::ObjectMetatables.push(state);
            push_type(state, Some(object.value().shape()));
            if ffi::lua_rawget(state, -2) != ffi::LUA_TTABLE {
                ffi::lua_pop(state, 1);
                push_type(state, None);
                ffi::lua_rawget(state, -2);
            }
            ffi::lua_setmetatable(state, -3);
            held.write(Held::new(Some(object.clone())));
            ffi::lua_pop(state, 1);
            ffi::lua_pushvalue(state, -2);
            ffi::lua_pushvalue(state, -2);
            ffi::lua_rawset(state, -5);
        }
        ffi::lua_replace(state, -3);
        ffi::lua_pop(state, 1);
    }
}

#[cfg(not(feature = "luau"))]
unsafe fn new_userdata(state: *mut lua_State) -> *mut Held {
    // SAFETY: a slot is free.
    unsafe { super::links::Link::Parent.new_userdata(state, size_of::<Held>()).cast() }
}

/// Luau has no `__gc`. An object is plain data, so dropping it cannot call into Lua.
#[cfg(feature = "luau")]
unsafe fn new_userdata(state: *mut lua_State) -> *mut Held {
    unsafe extern "C" fn destroy(_: *mut lua_State, held: *mut c_void) {
        // SAFETY: `push` has filled the userdata before Lua could collect it.
        release(unsafe { &*held.cast() });
    }
    // SAFETY: a slot is free.
    unsafe { ffi::lua_newuserdatadtor(state, size_of::<Held>(), destroy).cast() }
}

fn release(held: &Held) {
    // An object that a script's finalizer has revived may be in use just now. Its value is then never freed.
    let object = held.try_borrow_mut().ok().and_then(|mut held| held.take());
    // A panic cannot pass through the collector. Its payload may panic too when it is dropped.
    std::mem::forget(catch_unwind(AssertUnwindSafe(|| drop(object))));
}

/// `__gc`. A hook can get hold of it and call it with anything.
unsafe extern "C-unwind" fn finalize(state: *mut lua_State) -> c_int {
    // SAFETY: the argument is used as an object only if it is one.
    unsafe {
        if at(state, 1, 0).is_some() {
            release(&*ffi::lua_touserdata(state, 1).cast());
        }
    }
    0
}

/// Makes `metatable` that of the objects of one type from now on, or of every type that has none of its own, which
/// must come first. Each type gets only one, and nothing else may ever be given it.
pub(crate) fn add_metatable(lua: &Lua, shape: Option<&Shape>, metatable: &Table) -> Result<()> {
    // SAFETY: `exec_raw` runs this under `pcall` in a new frame, with the metatable at index 1.
    unsafe {
        lua.exec_raw(metatable, |state| {
            ffi::lua_pushboolean(state, 1);
            ffi::lua_rawsetp(state, 1, Shared::ObjectMark.key());
            if !cfg!(feature = "luau") {
                ffi::lua_pushcfunction(state, finalize);
                ffi::lua_setfield(state, 1, c"__gc".as_ptr());
            }
            if Shared::ObjectMetatables.push(state) != ffi::LUA_TTABLE {
                ffi::lua_createtable(state, 0, 0);
                ffi::lua_pushvalue(state, -1);
                Shared::ObjectMetatables.set(state);
            }
            push_type(state, shape);
            ffi::lua_pushvalue(state, 1);
            ffi::lua_rawset(state, -3);
            if shape.is_none() {
                ffi::lua_createtable(state, 0, 0);
                push_weak_metatable(state, c"v");
                ffi::lua_setmetatable(state, -2);
                Shared::Objects.set(state);
            }
            ffi::lua_settop(state, 0);
        })
    }
}

/// The Lua value of an object.
pub(crate) fn to_lua(lua: &Lua, identity: &str, object: &AnyObject) -> Result<Value> {
    // SAFETY: this runs under `pcall`, and holds only references.
    unsafe { lua.exec_raw((), |state| push(state, identity.as_bytes(), object)) }
}

/// The object that `value` is, if it is one of this Lua state.
pub(crate) fn of(lua: &Lua, value: &Value) -> Result<Option<AnyObject>> {
    let mut found = None;
    if value.is_userdata() && value.weak_lua().is_some_and(|home| *home == lua.weak()) {
        // SAFETY: the value is at index 1 of a new frame, and nothing here raises.
        unsafe {
            lua.exec_raw::<()>(value, |state| {
                found = at(state, 1, 0).map(|object| object.clone());
                ffi::lua_settop(state, 0);
            })?;
        }
    }
    Ok(found)
}

/// Each object that Lua has and that is `wanted`, which must not panic.
pub(crate) fn all(lua: &Lua, wanted: &mut dyn FnMut(&AnyObject) -> bool) -> Result<Vec<AnyObject>> {
    let mut found = Vec::new();
    // SAFETY: the stack is the weak table, a key and an object. Nothing here raises, or changes the table.
    unsafe {
        lua.exec_raw::<()>((), |state| {
            if Shared::Objects.push(state) == ffi::LUA_TTABLE {
                ffi::lua_pushnil(state);
                while ffi::lua_next(state, 1) != 0 {
                    found
                        .extend(at(state, 3, 0).filter(|object| wanted(object)).map(|object| object.clone()));
                    ffi::lua_pop(state, 1);
                }
            }
            ffi::lua_settop(state, 0);
        })?;
    }
    Ok(found)
}

/// Has the Lua value of the object with the identity `old` stand for another of its type, which Lua does not have yet.
pub(crate) fn replace(lua: &Lua, old: &str, (new, object): (&str, &AnyObject)) -> Result<()> {
    // The old value is dropped outside, since that runs the game's code.
    let mut spare = Some(object.clone());
    // SAFETY: the stack is the weak table, the old identity, and an object, since that table holds nothing else.
    unsafe {
        lua.exec_raw((), |state| {
            if Shared::Objects.push(state) == ffi::LUA_TTABLE {
                ffi::lua_pushlstring(state, old.as_ptr().cast(), old.len());
                ffi::lua_pushvalue(state, 2);
                let held =
                    (ffi::lua_rawget(state, 1) == ffi::LUA_TUSERDATA).then(|| ffi::lua_touserdata(state, 3));
                let is_swapped = held.is_some_and(|held| {
                    (*held.cast::<Held>())
                        .try_borrow_mut()
                        .map(|mut held| std::mem::swap(&mut *held, &mut spare))
                        .is_ok()
                });
                if is_swapped {
                    ffi::lua_pushlstring(state, new.as_ptr().cast(), new.len());
                    ffi::lua_insert(state, 3);
                    ffi::lua_rawset(state, 1);
                    ffi::lua_pushnil(state);
                    ffi::lua_rawset(state, 1);
                }
            }
            ffi::lua_settop(state, 0);
        })
    }
}
