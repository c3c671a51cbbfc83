//! What the sandbox needs in order to count work: a counter that scripts share, and checks in front of
//! Lua's own functions.

use std::ffi::c_int;

use mlua::{Error, Function, Lua, ffi};

pub use super::searches::{Answer, Cursor, Matcher, Piece, answered};

/// Makes the first upvalue of the Lua function `function` the same variable as that of `other`.
pub fn share_first_upvalue(lua: &Lua, function: &Function, other: &Function) -> mlua::Result<()> {
    let mut is_shared = false;
    // SAFETY: both are checked to be Lua functions that have an upvalue.
    unsafe {
        lua.exec_raw::<()>((function, other), |state| {
            let has_upvalue =
                |at| ffi::lua_iscfunction(state, at) == 0 && !ffi::lua_getupvalue(state, at, 1).is_null();
            is_shared = has_upvalue(1) && has_upvalue(2);
            if is_shared {
                ffi::lua_upvaluejoin(state, 1, 1, 2, 1);
            }
            ffi::lua_settop(state, 0);
        })?;
    }
    if is_shared { Ok(()) } else { Err(Error::runtime("only Lua functions with upvalues can share one")) }
}

/// A function that calls `check` with its first four arguments, and then goes on as `original`, which must
/// be a C function with no upvalues. A result of `check` other than nil replaces the first argument.
///
/// `original` runs in the same frame, so its errors name the script's line as they did before.
pub fn preceded(lua: &Lua, original: Function, check: Function) -> mlua::Result<Function> {
    // SAFETY: this holds only references, and the closure gets the upvalues that `run_preceded` expects.
    let made: Option<Function> = unsafe {
        lua.exec_raw((original, check), |state| {
            if is_plain_c_function(state, 1) {
                ffi::lua_pushcclosure(state, run_preceded, 2);
            } else {
                ffi::lua_settop(state, 0);
            }
        })
    }?;
    made.ok_or_else(|| Error::runtime("only a C function with no upvalues can be preceded"))
}

/// Whether the value at `index` is a C function with no upvalues. If it has one, that is left on the stack.
///
/// # Safety
/// `index` must be on the stack, and one slot free.
pub(super) unsafe fn is_plain_c_function(state: *mut ffi::lua_State, index: c_int) -> bool {
    // SAFETY: the caller vouches for both.
    unsafe { ffi::lua_iscfunction(state, index) != 0 && ffi::lua_getupvalue(state, index, 1).is_null() }
}

/// # Safety
/// It must run as a C function whose upvalues begin with those that [`preceded`] gives, in a frame that
/// holds only the arguments.
pub(super) unsafe extern "C-unwind" fn run_preceded(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: this frame owns nothing, and uses five of the slots that every C function has. It leaves the
    // stack as Lua would for a call of the original, which has no upvalues to confuse with ours.
    unsafe {
        let count = ffi::lua_gettop(state).min(4);
        ffi::lua_pushvalue(state, ffi::lua_upvalueindex(2));
        (1..=count).for_each(|index| ffi::lua_pushvalue(state, index));
        ffi::lua_call(state, count, 1);
        if count > 0 && ffi::lua_type(state, -1) != ffi::LUA_TNIL {
            ffi::lua_replace(state, 1);
        } else {
            ffi::lua_pop(state, 1);
        }
        match ffi::lua_tocfunction(state, ffi::lua_upvalueindex(1)) {
            Some(original) => original(state),
            None => 0,
        }
    }
}
