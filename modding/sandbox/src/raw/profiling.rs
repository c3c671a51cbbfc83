//! What a profile asks for at every call, and so must get in a few nanoseconds.

use std::ffi::{CStr, c_char, c_int};

use anno_lua::mlua::{self, Function, Lua, ffi};

unsafe extern "C" {
    fn anno_pop_definition(state: *mut ffi::lua_State, line: *mut c_int) -> *const c_char;
}

/// The processor's count of cycles, which takes a third as long to read as the system's clock.
#[cfg(target_arch = "x86_64")]
#[inline]
pub fn clock() -> u64 {
    // SAFETY: every x86-64 processor has the instruction, and it touches no memory.
    unsafe { std::arch::x86_64::_rdtsc() }
}

/// Nanoseconds since the first call.
#[cfg(not(target_arch = "x86_64"))]
pub fn clock() -> u64 {
    static START: std::sync::OnceLock<std::time::Instant> = std::sync::OnceLock::new();
    START.get_or_init(std::time::Instant::now).elapsed().as_nanos() as u64
}

/// Shows `see` the name of a function's chunk and its first line. Unlike `Function::info`, it allocates nothing.
pub fn with_definition<R>(
    lua: &Lua,
    function: &Function,
    see: impl FnOnce(&[u8], i32) -> R,
) -> mlua::Result<R> {
    lua.exec_raw_lua(|raw| {
        // SAFETY: there is room for the function, and nothing here raises. `function` keeps its chunk's name alive, and that
        // ends in a zero byte.
        unsafe {
            if ffi::lua_checkstack(raw.state(), 1) == 0 {
                return Err(mlua::Error::StackError);
            }
            raw.push(function)?;
            let mut line = 0;
            let name = CStr::from_ptr(anno_pop_definition(raw.state(), &mut line));
            Ok(see(name.to_bytes(), line))
        }
    })
}
