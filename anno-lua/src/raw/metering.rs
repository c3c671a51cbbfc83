//! What the sandbox needs in order to count work: a counter that scripts share, and checks in front of
//! Lua's own functions.

use std::ffi::c_int;
use std::sync::Arc;

use anno_core::read::Token;
use mlua::{Error, Function, Lua, ffi};

use super::function::{self, QuickFunction, Reply};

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
            if ffi::lua_iscfunction(state, 1) != 0 && ffi::lua_getupvalue(state, 1, 1).is_null() {
                ffi::lua_pushcclosure(state, run_preceded, 2);
            } else {
                ffi::lua_settop(state, 0);
            }
        })
    }?;
    made.ok_or_else(|| Error::runtime("only a C function with no upvalues can be preceded"))
}

unsafe extern "C-unwind" fn run_preceded(state: *mut ffi::lua_State) -> c_int {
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

/// A function with no result. If its arguments are all scalars and `quick` gives `true`, that is all.
/// Otherwise it calls `general`.
pub fn quick_check(
    lua: &Lua,
    quick: impl Fn(&[Token<'_>]) -> bool + Send + Sync + 'static,
    general: Function,
) -> mlua::Result<Function> {
    struct Check<F>(F);

    impl<F: Fn(&[Token<'_>]) -> bool + Send + Sync + 'static> QuickFunction for Check<F> {
        fn call(&self, arguments: &[Token<'_>], _: &mut Reply) -> bool {
            (self.0)(arguments)
        }
    }
    function::create(lua, &Arc::new(Check(quick)), general)
}
