//! The common cases of the sandbox's ordered `next` and `pairs`, as C functions.
//!
//! A count hook makes each of Lua's instructions slow, and copying a table is little else than these two. The
//! rules are in the sandbox's `order.lua`, whose tables these functions share. They serve a small table that has
//! no metatable and no new key, and hand every other call to their Lua twin.

use std::ffi::c_int;

use mlua::ffi::{self, LUA_TNIL, LUA_TTABLE, lua_State, lua_upvalueindex};
use mlua::{Function, Lua, Table};

// The upvalues of both functions, as `order.lua` names them.
const SMALL_ORDERS: c_int = lua_upvalueindex(1);
const ORDERS: c_int = lua_upvalueindex(2);
const OPEN_LOOPS: c_int = lua_upvalueindex(3);
const TREE: c_int = lua_upvalueindex(4);
const FIRST: c_int = lua_upvalueindex(5);
const SUCCESSORS: c_int = lua_upvalueindex(6);
const TWIN: c_int = lua_upvalueindex(7);
/// Only `pairs` has this one.
const NEXT: c_int = lua_upvalueindex(8);

// The stack of `next`.
const TABLE: c_int = 1;
const KEY: c_int = 2;
const ORDER: c_int = 3;

/// The first six upvalues, and the twins of `next` and of `pairs`.
type Parts = (Table, Table, Table, Table, Table, Table, Function, Function);

/// Gives `next` and `pairs`.
pub fn quick_walks(lua: &Lua, parts: Parts) -> mlua::Result<(Function, Function)> {
    // SAFETY: this owns nothing that an error would skip. Each closure gets the upvalues that it expects, and
    // at most 17 of the frame's 28 slots are in use.
    unsafe {
        lua.exec_raw(parts, |state| {
            (1..=7).for_each(|index| ffi::lua_pushvalue(state, index));
            ffi::lua_pushcclosure(state, next, 7);
            [1, 2, 3, 4, 5, 6, 8, 9].into_iter().for_each(|index| ffi::lua_pushvalue(state, index));
            ffi::lua_pushcclosure(state, pairs, 8);
            ffi::lua_rotate(state, 1, 2);
            ffi::lua_settop(state, 2);
        })
    }
}

/// Pushes `table[key]` for two indices, and gives its type.
///
/// # Safety
/// `table` is the absolute index of a table, and one slot is free.
#[inline(always)]
unsafe fn push_entry(state: *mut lua_State, table: c_int, key: c_int) -> c_int {
    // SAFETY: the caller vouches for both.
    unsafe {
        ffi::lua_pushvalue(state, key);
        ffi::lua_rawget(state, table)
    }
}

/// Hands the first `count` arguments to the twin. A `__pairs` may yield meanwhile.
///
/// # Safety
/// Only `next` and `pairs` may call it, and must return its result at once.
unsafe fn call_twin(state: *mut lua_State, count: c_int) -> c_int {
    unsafe extern "C-unwind" fn all_results(state: *mut lua_State, _: c_int, _: ffi::lua_KContext) -> c_int {
        // SAFETY: Lua calls this in place of the function that has yielded.
        unsafe { ffi::lua_gettop(state) }
    }
    // SAFETY: no frame from here to Lua's owns anything.
    unsafe {
        ffi::lua_settop(state, count);
        ffi::lua_pushvalue(state, TWIN);
        ffi::lua_insert(state, 1);
        ffi::lua_callk(state, count, ffi::LUA_MULTRET, 0, Some(all_results));
        ffi::lua_gettop(state)
    }
}

unsafe extern "C-unwind" fn pairs(state: *mut lua_State) -> c_int {
    // SAFETY: this frame owns nothing and uses five slots, and the upvalues are as `quick_walks` has checked.
    unsafe {
        if ffi::lua_type(state, TABLE) != LUA_TTABLE
            || ffi::lua_getmetatable(state, TABLE) != 0
            || push_entry(state, OPEN_LOOPS, TABLE) != LUA_TNIL
        {
            return call_twin(state, 1);
        }
        set_open_loops(state, 1);
        ffi::lua_pushvalue(state, NEXT);
        ffi::lua_pushvalue(state, TABLE);
        ffi::lua_pushnil(state);
        3
    }
}

unsafe extern "C-unwind" fn next(state: *mut lua_State) -> c_int {
    // SAFETY: this frame owns nothing and uses eight slots. `ORDER` is indexed only once it is known to be a table.
    unsafe {
        if ffi::lua_gettop(state) != KEY {
            ffi::lua_settop(state, KEY);
        }
        // Only a table can have an order, but that does not depend on `order.lua`.
        if ffi::lua_type(state, TABLE) != LUA_TTABLE || ffi::lua_getmetatable(state, TABLE) != 0 {
            return call_twin(state, 2);
        }
        let has_order = push_entry(state, SMALL_ORDERS, TABLE) == LUA_TTABLE;
        let mut found = match (ffi::lua_type(state, KEY) == LUA_TNIL, has_order) {
            (false, true) => push_entry(state, ORDER, KEY),
            (true, true) if !has_new_key(state) => push_entry(state, ORDER, FIRST),
            (true, false) if adopt_order(state) => push_entry(state, ORDER, FIRST),
            _ => LUA_TNIL,
        };
        // The only table among the successors marks their end.
        while found != LUA_TTABLE {
            if found == LUA_TNIL {
                return call_twin(state, 2);
            } else if push_entry(state, TABLE, -1) != LUA_TNIL {
                return 2;
            }
            ffi::lua_pop(state, 1);
            found = ffi::lua_rawget(state, ORDER);
        }
        if push_entry(state, OPEN_LOOPS, TABLE) != LUA_TNIL {
            set_open_loops(state, ffi::lua_tointeger(state, -1).saturating_sub(1));
        }
        ffi::lua_pushnil(state);
        1
    }
}

/// # Safety
/// As in `next`, with two slots free.
unsafe fn set_open_loops(state: *mut lua_State, count: ffi::lua_Integer) {
    // SAFETY: the key is a table, and the callers own nothing if there is no memory for it.
    unsafe {
        ffi::lua_pushvalue(state, TABLE);
        if count > 0 {
            ffi::lua_pushinteger(state, count)
        } else {
            ffi::lua_pushnil(state)
        }
        ffi::lua_rawset(state, OPEN_LOOPS);
    }
}

/// Leaves the stack as it was if it gives `false`.
///
/// # Safety
/// As in `next`, with a table at `ORDER`.
unsafe fn has_new_key(state: *mut lua_State) -> bool {
    // SAFETY: nothing changes the table during the walk.
    unsafe {
        ffi::lua_pushnil(state);
        while ffi::lua_next(state, TABLE) != 0 {
            if push_entry(state, ORDER, -2) == LUA_TNIL {
                return true;
            }
            ffi::lua_pop(state, 2);
        }
        false
    }
}

/// Gives the table the successors of an earlier one with the same keys, if there are any, and puts them at `ORDER`.
///
/// # Safety
/// As in `next`, with `ORDER` on top.
unsafe fn adopt_order(state: *mut lua_State) -> bool {
    // SAFETY: `ORDER` holds each node of the tree in turn, and each is checked to be a table.
    unsafe {
        if push_entry(state, ORDERS, TABLE) != LUA_TNIL {
            return false;
        }
        ffi::lua_copy(state, TREE, ORDER);
        // The nil that has just been pushed starts the walk.
        while ffi::lua_next(state, TABLE) != 0 {
            if push_entry(state, ORDER, -2) != LUA_TTABLE {
                return false;
            }
            ffi::lua_copy(state, -1, ORDER);
            ffi::lua_pop(state, 2);
        }
        if push_entry(state, ORDER, SUCCESSORS) != LUA_TTABLE {
            return false;
        }
        ffi::lua_copy(state, -1, ORDER);
        ffi::lua_copy(state, TABLE, -1);
        ffi::lua_pushvalue(state, ORDER);
        ffi::lua_rawset(state, SMALL_ORDERS);
        true
    }
}
