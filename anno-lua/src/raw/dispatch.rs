//! Calling a script's function with a recorded value, as an event does.
//!
//! One protected call both builds the value and runs the function. Through mlua it would take two.

use std::cell::Cell;
use std::ffi::c_int;
use std::ptr;

use mlua::ffi::{self, LUA_REGISTRYINDEX, lua_State};
use mlua::{Result, Value};

use super::play::push_part;
use super::watch::Watched;
use crate::argument::{Callee, Prepared, Returned};

struct Job<'a> {
    function: c_int,
    argument: &'a Prepared<'a>,
}

thread_local! {
    /// The job that [`build_and_call`] is about to take, or null. It is no argument of that function, since
    /// the game can get hold of the function and call it with anything.
    static NEXT: Cell<*const Job<'static>> = const { Cell::new(ptr::null()) };
}

impl Watched<'_> {
    /// Calls a function with a fresh copy of `argument`.
    #[inline(always)]
    pub fn call(&self, callee: &Callee, argument: &Prepared<'_>) -> Returned {
        let (state, job) = (self.state, Job { function: callee.function.id, argument });
        // SAFETY: the state is locked and may be called on, and has two free slots. Only the protected
        // call can raise, the job outlives it, and the stack is left as it was.
        unsafe {
            ffi::lua_rawgeti(state, LUA_REGISTRYINDEX, callee.on_error.id.into());
            ffi::lua_pushcfunction(state, build_and_call);
            let outer = NEXT.replace(ptr::from_ref(&job).cast());
            let is_ok = ffi::lua_pcall(state, 0, 1, -2) == ffi::LUA_OK;
            NEXT.set(outer);
            if is_ok && ffi::lua_type(state, -1) == ffi::LUA_TNIL {
                ffi::lua_pop(state, 2);
                return None;
            }
            Some(Box::new(self.take_outcome().map(|value| (is_ok, value))))
        }
    }

    /// Hands the value on top to mlua, which resumes a panic that the script has passed on.
    ///
    /// # Safety
    /// The message handler and that value must be on top. Both are popped.
    #[inline(never)]
    unsafe fn take_outcome(&self) -> Result<Value> {
        let (state, mailbox) = (self.state, self.mailbox.id().into());
        // SAFETY: the mailbox exists, so setting it needs no memory and cannot raise.
        unsafe {
            ffi::lua_rawseti(state, LUA_REGISTRYINDEX, mailbox);
            ffi::lua_pop(state, 1);
            let value = self.lua.registry_value(self.mailbox);
            ffi::lua_pushboolean(state, 0);
            ffi::lua_rawseti(state, LUA_REGISTRYINDEX, mailbox);
            value
        }
    }
}

unsafe extern "C-unwind" fn build_and_call(state: *mut lua_State) -> c_int {
    // SAFETY: a job lives for as long as the protected call that this frame is in. The frame owns nothing.
    // Whatever the registry has under the job's numbers, only a table is used as one.
    unsafe {
        let Some(Job { function, argument }) = NEXT.replace(ptr::null()).as_ref() else { return 0 };
        if ffi::lua_gettop(state) != 0
            || ffi::lua_rawgeti(state, LUA_REGISTRYINDEX, argument.keys.into()) != ffi::LUA_TTABLE
        {
            return 0;
        }
        ffi::lua_rawgeti(state, LUA_REGISTRYINDEX, (*function).into());
        push_part(state, argument.part, argument.deepest);
        ffi::lua_call(state, 1, 1);
    }
    1
}
