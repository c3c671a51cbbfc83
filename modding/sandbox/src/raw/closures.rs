//! The C closures that the sandbox makes around a script's functions. `c/objects.c` knows each by its body, to save it.

use std::ffi::c_int;
use std::ptr;

use anno_lua::mlua::ffi::{self, lua_CFunction, lua_State};
use anno_lua::mlua::{self, Function, Lua, MultiValue};

use super::library::{PRICE_OF_HOST_ERROR, anno_pay, call_with_arguments, closure};
use super::push_shared;
use super::state::run_number;

/// Calls the first `count` upvalues, a function and its first arguments, with the frame's arguments after them.
///
/// # Safety
/// The frame must own nothing, and its closure must have so many upvalues.
unsafe fn pass_on(state: *mut lua_State, count: c_int) -> c_int {
    // SAFETY: room is made for the upvalues.
    unsafe {
        ffi::luaL_checkstack(state, count, ptr::null());
        (1..=count).for_each(|upvalue| ffi::lua_pushvalue(state, ffi::lua_upvalueindex(upvalue)));
        ffi::lua_rotate(state, 1, count);
        ffi::lua_call(state, ffi::lua_gettop(state) - 1, ffi::LUA_MULTRET);
        ffi::lua_gettop(state)
    }
}

/// A function that calls the first of `values` with the others and then its own arguments.
///
/// A tail call to it leaves the caller on the stack, so an error can name the caller's line. No coroutine can yield
/// through it.
pub(super) fn bind(lua: &Lua, values: MultiValue) -> mlua::Result<Function> {
    assert!((1..8).contains(&values.len()), "only anno's own Lua binds functions");
    closure(lua, anno_bound_body, values)
}

#[unsafe(no_mangle)]
pub(super) unsafe extern "C-unwind" fn anno_bound_body(state: *mut lua_State) -> c_int {
    // SAFETY: this frame owns nothing. The index of an upvalue that the closure lacks is acceptable, and has no type.
    unsafe {
        let is_there =
            |upvalue: &c_int| ffi::lua_type(state, ffi::lua_upvalueindex(*upvalue)) != ffi::LUA_TNONE;
        pass_on(state, (1..).take_while(is_there).count() as c_int)
    }
}

/// Gives the values that its argument was made from, if that is from [`bind`].
pub(super) unsafe extern "C-unwind" fn bound_values(state: *mut lua_State) -> c_int {
    // SAFETY: this frame owns nothing, and has room for the few upvalues that such a function has.
    unsafe {
        ffi::lua_settop(state, 1);
        if ffi::lua_tocfunction(state, 1)
            .is_some_and(|it| ptr::fn_addr_eq(it, anno_bound_body as lua_CFunction))
        {
            while !ffi::lua_getupvalue(state, 1, ffi::lua_gettop(state)).is_null() {}
        }
        ffi::lua_gettop(state) - 1
    }
}

/// Has one of the host's iterators end with the run that is going on. No save holds its place, so no game may use that.
pub(crate) fn expiring(lua: &Lua, iterator: Function) -> mlua::Result<Function> {
    // SAFETY: the state is a sandbox's, and this owns nothing.
    unsafe {
        lua.exec_raw(iterator, |state| {
            ffi::lua_pushinteger(state, run_number(state).into());
            ffi::lua_pushcclosure(state, anno_expiring_body, 2);
        })
    }
}

/// Pushes an iterator whose run has ended.
///
/// # Safety
/// Two slots must be free, and an error must skip no destructor.
pub(super) unsafe fn push_expired(state: *mut lua_State) {
    // SAFETY: the caller vouches for the stack. No run has the number 0.
    unsafe {
        ffi::lua_pushnil(state);
        ffi::lua_pushinteger(state, 0);
        ffi::lua_pushcclosure(state, anno_expiring_body, 2);
    }
}

#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn anno_expiring_body(state: *mut lua_State) -> c_int {
    // SAFETY: this frame owns nothing, and the closure has two upvalues.
    unsafe {
        if ffi::lua_tointeger(state, ffi::lua_upvalueindex(2)) != run_number(state).into() {
            let message = c"this loop over the game's data began in an earlier call; collect its values in a list first";
            return ffi::luaL_error(state, message.as_ptr());
        }
        pass_on(state, 1)
    }
}

/// Has the message handler at `index` get its error as `pcall` would give it.
#[unsafe(export_name = "anno_wrap_handler")]
pub(super) unsafe extern "C-unwind" fn wrap_handler(state: *mut lua_State, index: c_int) {
    // SAFETY: the caller has two free slots, and owns nothing. The first upvalue marks the closure as the library's.
    unsafe {
        anno_pay(state, 12);
        ffi::lua_pushcfunction(state, anno_handler_body);
        ffi::lua_pushvalue(state, index);
        ffi::lua_pushcclosure(state, anno_handler_body, 2);
        ffi::lua_replace(state, index);
    }
}

#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn anno_handler_body(state: *mut lua_State) -> c_int {
    // SAFETY: this frame owns nothing. It is left with one argument.
    unsafe {
        ffi::lua_settop(state, 1);
        if ffi::lua_type(state, 1) == ffi::LUA_TUSERDATA {
            push_shared(state, c"caught");
            ffi::lua_insert(state, 1);
            // A panic passes the handler by, and `xpcall` raises it again.
            if ffi::lua_pcall(state, 1, 1, 0) != ffi::LUA_OK {
                return 1;
            }
            anno_pay(state, PRICE_OF_HOST_ERROR);
        }
        call_with_arguments(state, ffi::lua_upvalueindex(2));
    }
    1
}
