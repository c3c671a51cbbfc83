//! Calling a script's function with a recorded value, as an event does.

use mlua::ffi::{self, LUA_REGISTRYINDEX};
use mlua::{Lua, Result, Value};

use super::build::push_part;
use crate::argument::{Callee, Prepared};

impl Callee {
    /// Calls the function with a fresh copy of `argument`. Gives whether it succeeded, and its first result or its error.
    #[inline]
    pub fn call(&self, lua: &Lua, argument: &Prepared<'_>) -> Result<(bool, Value)> {
        let mut is_ok = false;
        // SAFETY: this runs under `pcall` in a new frame, and owns nothing. Whatever the registry has under these
        // numbers, only a table is used as one.
        let result = unsafe {
            lua.exec_raw((), |state| {
                if ffi::lua_rawgeti(state, LUA_REGISTRYINDEX, argument.keys.into()) == ffi::LUA_TTABLE {
                    ffi::lua_rawgeti(state, LUA_REGISTRYINDEX, self.function.id.into());
                    push_part(state, argument.part, argument.objects, argument.deepest);
                    ffi::lua_rawgeti(state, LUA_REGISTRYINDEX, self.on_error.id.into());
                    ffi::lua_replace(state, 1);
                    is_ok = ffi::lua_pcall(state, 1, 1, 1) == ffi::LUA_OK;
                    ffi::lua_replace(state, 1);
                }
            })
        }?;
        Ok((is_ok, result))
    }
}
