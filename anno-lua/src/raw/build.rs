//! Builds the value that a [`Tape`] has recorded.
//!
//! What the tape says comes from the user's code, so no step relies on it for safety.

use std::ffi::{CStr, c_int};

use anno_core::__private::AnyEntity;
use anno_core::__private::object::AnyObject;
use anno_core::Report;
use mlua::{Lua, Value, ffi};

use super::links::Shared;
use super::object;
use crate::tape::{Op, Tape, malformed};
use crate::work::{self, BYTES_IN_A_UNIT, PRICE_OF_GENERAL_PATH, PRICE_OF_VALUE};

/// The name in Lua's registry of the function that makes an entity from its index and generation.
pub(crate) const ENTITY_MAKER: &CStr = c"anno.entity";

/// The stack index of the table that holds the key strings.
const KEYS: c_int = 1;

/// Restarting the collector disturbs its pace, which only a value of this many steps is worth.
const LONG_TAPE: usize = 50_000;

/// More than any Lua has stack for, and little enough that twice as many slots can be counted.
const DEEPEST: usize = 1 << 20;

pub(crate) fn build(lua: &Lua, tape: &Tape) -> Result<Value, Report> {
    if !tape.is_whole() {
        return Err(malformed());
    }
    work::count(
        lua,
        PRICE_OF_GENERAL_PATH + PRICE_OF_VALUE * tape.ops.len() + tape.text.len() / BYTES_IN_A_UNIT,
    );
    // A table under construction holds itself and one key on the stack.
    let (mut is_whole, levels) = (false, tape.deepest.min(DEEPEST));
    let slots = 2 * levels as c_int + 4;
    // Nothing built here is garbage, so collecting would only mark the growing result again and again.
    let pauses = tape.ops.len() > LONG_TAPE && is_collecting(lua);
    if pauses {
        lua.gc_stop();
    }
    // SAFETY: `exec_raw` runs this under `pcall`, in a new frame whose stack is grown here for as
    // many levels as the builder will enter. Any call may raise, but these frames hold only references and integers. The new
    // tables have no metatables and nothing else can reach them, so a `__gc` function cannot interfere.
    let built = unsafe {
        lua.exec_raw((), |state| {
            ffi::luaL_checkstack(state, slots, c"the value is nested too deeply".as_ptr());
            ffi::lua_createtable(state, size_hint(tape.keys.len()), 0);
            for (key, index) in tape.keys.iter().zip(1..) {
                ffi::lua_pushlstring(state, key.name.as_ptr().cast(), key.name.len());
                ffi::lua_rawseti(state, KEYS, index);
            }
            let mut builder = Builder {
                state,
                ops: tape.ops.iter(),
                text: tape.text.as_bytes(),
                objects: tape.objects.iter(),
                levels,
                is_whole: true,
            };
            builder.push();
            is_whole = builder.is_whole && builder.ops.next().is_none();
            ffi::lua_remove(state, KEYS);
        })
    };
    if pauses {
        lua.gc_restart();
    }
    built.map_err(super::lua_failed).and_then(|value| if is_whole { Ok(value) } else { Err(malformed()) })
}

/// Pushes the value that `ops` and `text` begin with, which are parts of a tape that is `deepest` deep.
///
/// # Safety
/// A table of the tape's keys must be at index 1 of a C function's stack, with at most one value above it.
/// A Lua error must skip no destructor.
#[cfg(any(feature = "lua54", feature = "lua55"))]
#[inline]
pub(super) unsafe fn push_part(
    state: *mut ffi::lua_State,
    (ops, text): (&[Op], &[u8]),
    objects: &[AnyObject],
    deepest: usize,
) {
    let levels = deepest.clamp(1, DEEPEST);
    // SAFETY: as in `build`. A C function starts with room for a few levels.
    unsafe {
        if 2 * levels + 6 > ffi::LUA_MINSTACK as usize {
            ffi::luaL_checkstack(state, 2 * levels as c_int + 4, c"the value is nested too deeply".as_ptr());
        }
        Builder { state, ops: ops.iter(), text, objects: objects.iter(), levels, is_whole: true }.push();
    }
}

#[cfg(not(feature = "luajit"))]
fn is_collecting(lua: &Lua) -> bool {
    lua.gc_is_running()
}

/// mlua cannot ask LuaJIT, and a collector that the host has stopped must stay so.
#[cfg(feature = "luajit")]
fn is_collecting(_: &Lua) -> bool {
    false
}

fn size_hint(len: usize) -> c_int {
    len.try_into().unwrap_or(0)
}

/// Pushes what the function for entities gives, which raises if the state has none.
///
/// # Safety
/// A Lua error must skip no destructor.
#[cold]
unsafe fn push_entity(state: *mut ffi::lua_State, AnyEntity(number): AnyEntity) {
    // SAFETY: this makes its own room, and the call leaves one value. The function is safe Rust.
    unsafe {
        ffi::luaL_checkstack(state, 3, std::ptr::null());
        if ffi::lua_getfield(state, ffi::LUA_REGISTRYINDEX, ENTITY_MAKER.as_ptr()) != ffi::LUA_TFUNCTION {
            ffi::lua_pushstring(state, c"an entity needs a Lua state that has `Scripts`".as_ptr());
            ffi::lua_error(state);
        }
        // Not every Lua has 64-bit integers.
        ffi::lua_pushnumber(state, f64::from(number as u32));
        ffi::lua_pushnumber(state, f64::from((number >> 32) as u32));
        ffi::lua_call(state, 2, 1);
    }
}

struct Builder<'a> {
    state: *mut ffi::lua_State,
    ops: std::slice::Iter<'a, Op>,
    text: &'a [u8],
    objects: std::slice::Iter<'a, AnyObject>,
    /// How many more tables may be open at once.
    levels: usize,
    is_whole: bool,
}

impl Builder<'_> {
    /// Pushes the next value.
    ///
    /// # Safety
    /// The stack must be as `build` sets it up, and a Lua error must skip no destructor.
    #[inline(always)]
    unsafe fn push(&mut self) {
        let state = self.state;
        // SAFETY: each arm pushes one value, for which `build` has made room.
        unsafe {
            match *self.ops.next().unwrap_or(&Op::Null) {
                Op::Null => ffi::lua_pushlightuserdata(state, std::ptr::null_mut()),
                Op::Bool(value) => ffi::lua_pushboolean(state, value.into()),
                Op::Int(value) => ffi::lua_pushinteger(state, value),
                Op::Float(value) => ffi::lua_pushnumber(state, value),
                Op::Str(len) => {
                    let text = self.text.split_off(..len).unwrap_or_default();
                    ffi::lua_pushlstring(state, text.as_ptr().cast(), text.len());
                }
                Op::Entity(entity) => push_entity(state, entity),
                Op::Object(len) => self.push_object(len),
                Op::Key(index) => {
                    ffi::lua_rawgeti(state, KEYS, index as ffi::lua_Integer + 1);
                }
                Op::List(_) | Op::Map(_) | Op::Vector(_) if self.levels == 0 => {
                    self.is_whole = false;
                    ffi::lua_pushboolean(state, 0);
                }
                Op::List(len) => self.push_list(len),
                Op::Map(len) => self.push_map(len),
                Op::Vector(len) => {
                    self.push_map(len);
                    // In a state that has no such metatable, this sets none.
                    Shared::VectorMetatable.push(state);
                    ffi::lua_setmetatable(state, -2);
                }
            }
        }
    }

    /// # Safety
    /// As for [`push`](Self::push).
    #[inline(never)]
    unsafe fn push_object(&mut self, len: usize) {
        // SAFETY: each arm pushes one value.
        unsafe {
            match self.text.split_off(..len).zip(self.objects.next()) {
                Some((identity, object)) => object::push(self.state, identity, object),
                None => {
                    self.is_whole = false;
                    ffi::lua_pushboolean(self.state, 0);
                }
            }
        }
    }

    /// # Safety
    /// As for [`push`](Self::push).
    unsafe fn push_list(&mut self, len: usize) {
        // SAFETY: the table is just below the item that `push` leaves.
        unsafe {
            ffi::lua_createtable(self.state, size_hint(len), 0);
            self.levels -= 1;
            for index in (1..).take(len) {
                self.push();
                ffi::lua_rawseti(self.state, -2, index);
            }
            self.levels += 1;
        }
    }

    /// # Safety
    /// As for [`push`](Self::push).
    unsafe fn push_map(&mut self, len: usize) {
        // SAFETY: the table is just below the key and value. Lua raises an error for a bad key.
        unsafe {
            ffi::lua_createtable(self.state, 0, size_hint(len));
            self.levels -= 1;
            for _ in 0..len {
                self.push();
                self.push();
                ffi::lua_rawset(self.state, -3);
            }
            self.levels += 1;
        }
    }
}
