//! Memory that Lua's collector counts and that nothing touches, so that the system need not provide it.

use mlua::{Lua, Value, ffi};

/// A userdata of this many bytes. It has no metatable, so nothing can read them.
pub fn ballast(lua: &Lua, bytes: usize) -> mlua::Result<Value> {
    // SAFETY: the closure owns nothing if this raises.
    unsafe { lua.exec_raw((), |state| _ = ffi::lua_newuserdatauv(state, bytes, 0)) }
}
