//! A C function in front of a Lua function.

use std::ffi::c_int;

use mlua::{Function, Lua, Result, ffi};

/// A function that passes its arguments to `function`, and gives its results or its error unchanged.
///
/// A tail call to it leaves the caller on the stack, as one to any C function does, so an error can name the caller's
/// line. No coroutine can yield through it.
pub fn gate(lua: &Lua, function: Function) -> Result<Function> {
    unsafe extern "C-unwind" fn pass_on(state: *mut ffi::lua_State) -> c_int {
        // SAFETY: a C function has free slots, and this one has its upvalue. It owns nothing if the call raises.
        unsafe {
            ffi::lua_pushvalue(state, ffi::lua_upvalueindex(1));
            ffi::lua_insert(state, 1);
            ffi::lua_call(state, ffi::lua_gettop(state) - 1, ffi::LUA_MULTRET);
            ffi::lua_gettop(state)
        }
    }
    // SAFETY: the one value on the stack becomes the upvalue. The closure owns nothing if this raises.
    unsafe { lua.exec_raw(function, |state| ffi::lua_pushcclosure(state, pass_on, 1)) }
}
