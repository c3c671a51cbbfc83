//! Copies a table's entries, with those that it inherits, into a list that can be read in any order.

use std::ffi::c_int;

use mlua::ffi;

/// The longest chain of `__index` tables, which is also how a circular one ends.
pub(super) const LONGEST_CHAIN: usize = 100;

/// What [`snapshot`] returns in place of a count.
pub(super) const INDEX_IS_NO_TABLE: f64 = -1.0;
pub(super) const CHAIN_IS_TOO_LONG: f64 = -2.0;

const TABLE: c_int = 1;
const INDEX_KEY: c_int = 2;
const LIST: c_int = 3;
const SEEN: c_int = 4;

/// Takes a table and the string `"__index"`, or nil to read the table raw.
/// Returns `{key, value, key, value, ..}` and the number of pairs.
///
/// # Safety
/// Only Lua may call it. A hook can get hold of it and call it with anything, so it checks its arguments.
pub(super) unsafe extern "C-unwind" fn snapshot(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: this frame owns nothing, so any call may raise. It uses fewer slots than Lua gives every
    // C function, and each raw access is to a value that has been checked to be a table.
    unsafe {
        ffi::luaL_checktype(state, TABLE, ffi::LUA_TTABLE);
        ffi::lua_settop(state, INDEX_KEY);
        ffi::lua_createtable(state, 0, 0);
        ffi::lua_createtable(state, 0, 0);
        let (mut len, mut outcome) = (0, CHAIN_IS_TOO_LONG);
        for link in 0..=LONGEST_CHAIN {
            let base = push_base(state, TABLE, INDEX_KEY);
            if base != ffi::LUA_TNIL && base != ffi::LUA_TTABLE {
                outcome = INDEX_IS_NO_TABLE;
                break;
            }
            let inherits = link > 0 || base == ffi::LUA_TTABLE;
            ffi::lua_pushnil(state);
            while ffi::lua_next(state, TABLE) != 0 {
                // An inherited function is a method. It still hides what lies further up the chain.
                let is_method = link > 0 && ffi::lua_type(state, -1) == ffi::LUA_TFUNCTION;
                if (inherits && !is_first_sight(state, link > 0)) || is_method {
                    ffi::lua_pop(state, 1);
                    continue;
                }
                ffi::lua_pushvalue(state, -2);
                ffi::lua_rawseti(state, LIST, len + 1);
                ffi::lua_rawseti(state, LIST, len + 2);
                len += 2;
            }
            if base == ffi::LUA_TNIL {
                outcome = (len / 2) as f64;
                break;
            }
            ffi::lua_replace(state, TABLE);
        }
        ffi::lua_settop(state, LIST);
        ffi::lua_pushnumber(state, outcome);
        2
    }
}

/// Notes the key below the top of the stack, and says whether it is a new key of the data.
///
/// # Safety
/// As for [`snapshot`], whose stack this uses.
unsafe fn is_first_sight(state: *mut ffi::lua_State, is_inherited: bool) -> bool {
    // SAFETY: `SEEN` is a table, and a key from `lua_next` is neither nil nor NaN.
    unsafe {
        // In the usual `Base.__index = Base`, that key is the mechanism and not data.
        if is_inherited && ffi::lua_rawequal(state, -2, INDEX_KEY) != 0 {
            return false;
        }
        ffi::lua_pushvalue(state, -2);
        let is_new = ffi::lua_rawget(state, SEEN) == ffi::LUA_TNIL;
        ffi::lua_pop(state, 1);
        ffi::lua_pushvalue(state, -2);
        ffi::lua_pushboolean(state, 1);
        ffi::lua_rawset(state, SEEN);
        is_new
    }
}

/// Pushes the `__index` of the table's metatable, or nil, and returns its type. It cannot raise.
///
/// # Safety
/// `table` and `index_key` must be absolute indices of a table and of `"__index"` or nil, with two
/// slots free. No table has the key nil, so with that nothing inherits.
#[inline]
pub(super) unsafe fn push_base(state: *mut ffi::lua_State, table: c_int, index_key: c_int) -> c_int {
    // SAFETY: a metatable is always a table, and none of these calls allocates.
    unsafe {
        if ffi::lua_getmetatable(state, table) == 0 {
            ffi::lua_pushnil(state);
            return ffi::LUA_TNIL;
        }
        // A vector inherits only methods, so it is read like any plain table.
        if super::vector::is_metatable(state) {
            ffi::lua_pushnil(state);
        } else {
            ffi::lua_pushvalue(state, index_key);
        }
        let kind = ffi::lua_rawget(state, -2);
        ffi::lua_replace(state, -2);
        kind
    }
}
