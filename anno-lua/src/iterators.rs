//! Lets the owner of a Lua state wrap each iterator that we make for scripts, since those keep their place outside Lua.

use mlua::{Function, Lua, Result};

struct Wrapper(fn(&Lua, Function) -> Result<Function>);

/// Has scripts get what `wrap` makes of each iterator from now on.
pub fn wrap_iterators_with(lua: &Lua, wrap: fn(&Lua, Function) -> Result<Function>) {
    lua.set_app_data(Wrapper(wrap));
}

pub(crate) fn wrapped(lua: &Lua, iterator: Function) -> Result<Function> {
    match lua.app_data_ref::<Wrapper>().map(|wrapper| wrapper.0) {
        Some(wrap) => wrap(lua, iterator),
        None => Ok(iterator),
    }
}
