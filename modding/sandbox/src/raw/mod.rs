//! The Rust side of the C in `c/`, and the library functions that use Lua's C API.
//!
//! A Lua error unwinds with `longjmp`, which must not skip a Rust destructor. So a function that Lua calls here owns
//! nothing while it makes a call that can raise.

pub(crate) mod capture;
pub(crate) mod closures;
pub(crate) mod keeper;
mod layout;
pub(crate) mod library;
mod numbers;
pub(crate) mod profiling;
pub(crate) mod rebuild;
pub(crate) mod rewind;
pub(crate) mod state;
mod walk;

use std::ffi::CStr;

use anno_lua::mlua::ffi::{self, lua_State};

/// The name in Lua's registry of the table that anno's own Lua files share.
pub(crate) const SHARED: &CStr = c"anno.shared";

/// Pushes a value of the shared table, and says whether it is a function.
///
/// # Safety
/// Two slots must be free, and an error must skip no destructor.
unsafe fn push_shared(state: *mut lua_State, name: &CStr) -> bool {
    // SAFETY: the caller vouches for the stack. A value that is no table is not indexed.
    unsafe {
        if ffi::lua_getfield(state, ffi::LUA_REGISTRYINDEX, SHARED.as_ptr()) != ffi::LUA_TTABLE {
            return false;
        }
        let kind = ffi::lua_getfield(state, -1, name.as_ptr());
        ffi::lua_remove(state, -2);
        kind == ffi::LUA_TFUNCTION
    }
}
