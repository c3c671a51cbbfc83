//! One of Lua's `table` functions, with another in its place when the list to change is a view.

use std::ffi::c_int;

use mlua::{Function, Lua, Result, ffi};

use super::links::Shared;

/// A function that is `stock`, unless the list is a view and it calls `for_view`. The list is the argument at
/// `position`, or the first if that is nil. Gives `None` unless `stock` is a plain C function, as Lua's own are.
pub(crate) fn list_function(
    lua: &Lua,
    stock: &Function,
    for_view: Function,
    position: c_int,
) -> Result<Option<Function>> {
    // SAFETY: the three values on the stack become the upvalues. The closure owns nothing if this raises.
    unsafe {
        lua.exec_raw((stock, for_view, position), |state| {
            if ffi::lua_iscfunction(state, 1) != 0 && ffi::lua_getupvalue(state, 1, 1).is_null() {
                ffi::lua_pushcclosure(state, choose, 3);
            } else {
                ffi::lua_settop(state, 0);
            }
        })
    }
}

unsafe extern "C-unwind" fn choose(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: a C function has free slots, and this one has the upvalues above. It owns nothing if a call raises. The
    // stock function has no upvalues, so it can run in this frame, which keeps its messages as they are.
    unsafe {
        let (count, position) =
            (ffi::lua_gettop(state), ffi::lua_tointeger(state, ffi::lua_upvalueindex(3)) as c_int);
        let list = if ffi::lua_isnoneornil(state, position) != 0 { 1 } else { position };
        let is_view = ffi::lua_type(state, list) == ffi::LUA_TUSERDATA
            && ffi::lua_getmetatable(state, list) != 0
            && Shared::ViewMetatable.push(state) == ffi::LUA_TTABLE
            && ffi::lua_rawequal(state, -1, -2) != 0;
        ffi::lua_settop(state, count);
        if !is_view && let Some(stock) = ffi::lua_tocfunction(state, ffi::lua_upvalueindex(1)) {
            return stock(state);
        }
        ffi::lua_pushvalue(state, ffi::lua_upvalueindex(2));
        ffi::lua_insert(state, 1);
        ffi::lua_call(state, count, ffi::LUA_MULTRET);
        ffi::lua_gettop(state)
    }
}
