//! The local variables that a function has captured. A sandbox has no `debug` library to ask.

use mlua::{Function, Lua, Result, Value, ffi};

/// The name and value of each. A function of C or Rust has none.
pub fn upvalues(lua: &Lua, function: &Function) -> Result<Vec<(String, Value)>> {
    let mut found = Vec::new();
    for position in 1.. {
        // SAFETY: this runs under `pcall` in a new frame, which has the function at index 1 and room for two
        // more. It holds only an integer. The name belongs to the function, which stays on the stack.
        let (_, value, name): (Value, Value, Option<String>) = unsafe {
            lua.exec_raw(function, |state| {
                if ffi::lua_iscfunction(state, 1) == 0 {
                    let name = ffi::lua_getupvalue(state, 1, position);
                    ffi::lua_pushstring(state, name);
                }
            })
        }?;
        let Some(name) = name else { break };
        found.push((name, value));
    }
    Ok(found)
}
