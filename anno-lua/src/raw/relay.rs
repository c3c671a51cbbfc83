//! Getting a panic or an error out of one of our C functions.
//!
//! Only mlua's own callbacks can raise these in the form that mlua expects. So the C function puts
//! the failure aside, and calls a callback that takes it up again.

use std::any::Any;
use std::cell::Cell;
use std::ffi::c_int;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use mlua::{Error, Function, Lua, ffi};

enum Failure {
    Panic(Box<dyn Any + Send>),
    Error(Error),
}

thread_local! {
    static PENDING: Cell<Option<Failure>> = const { Cell::new(None) };
}

/// Says that a failure has been put aside for [`raise`].
#[derive(Clone, Copy)]
pub(super) struct Failed;

/// Runs code that may panic or fail. Nothing with a destructor is left when it returns.
#[inline(always)]
pub(super) fn guard<R: Copy>(run: impl FnOnce() -> mlua::Result<R>) -> Result<R, Failed> {
    let run = AssertUnwindSafe(|| run().map_err(|error| put_aside(Failure::Error(error))));
    catch_unwind(run).unwrap_or_else(|panic| Err(put_aside(Failure::Panic(panic))))
}

#[cold]
#[inline(never)]
fn put_aside(failure: Failure) -> Failed {
    // The cell is gone only while the thread ends, and the callback then has a message of its own.
    let _ = PENDING.try_with(|pending| pending.set(Some(failure)));
    Failed
}

/// Makes the callback for [`raise`].
pub(super) fn callback(lua: &Lua) -> mlua::Result<Function> {
    lua.create_function(|_, ()| match PENDING.try_with(Cell::take).ok().flatten() {
        Some(Failure::Panic(panic)) => resume_unwind(panic),
        Some(Failure::Error(error)) => Err::<(), _>(error),
        None => Err(Error::runtime("a call into the game has failed")),
    })
}

/// Raises the failure that was put aside.
///
/// # Safety
/// `callback` must be the index of a [`callback`], one slot must be free, and the error must skip no destructor.
#[cold]
pub(super) unsafe fn raise(state: *mut ffi::lua_State, callback: c_int, _: Failed) -> c_int {
    // SAFETY: the caller vouches for all of this.
    unsafe {
        ffi::lua_pushvalue(state, callback);
        ffi::lua_call(state, 0, 0);
    }
    0
}
