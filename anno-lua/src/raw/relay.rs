//! Finishing one of our C functions in a callback of mlua's.
//!
//! Only such a callback can use mlua's API freely, and raise an error or a panic in the form that mlua
//! expects. So the C function puts the work aside, and calls a callback that takes it up again.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ffi::c_int;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use mlua::{Error, Function, Lua, Result, Value, ffi};

pub(super) type Work = Box<dyn FnOnce(&Lua) -> Result<Value>>;

/// A finalizer or a hook may defer work of its own before the callback runs, so there can be several.
/// Work stays behind if Lua cannot make the call, and this bounds how much.
const MOST_WAITING: usize = 16;

#[derive(Default)]
struct Waiting {
    work: VecDeque<(Deferred, Work)>,
    last: u16,
}

thread_local! {
    static WAITING: RefCell<Waiting> = RefCell::default();
}

/// The ticket of some work that has been put aside for [`finish`].
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Deferred(u16);

pub(super) fn defer(work: impl FnOnce(&Lua) -> Result<Value> + 'static) -> Deferred {
    put_aside(Box::new(work))
}

#[inline(never)]
fn put_aside(work: Work) -> Deferred {
    let added = WAITING.try_with(|waiting| {
        let Waiting { work: all, last } = &mut *waiting.borrow_mut();
        *last = last.wrapping_add(1);
        let oldest = if all.len() == MOST_WAITING { all.pop_front() } else { None };
        all.push_back((Deferred(*last), work));
        (Deferred(*last), oldest)
    });
    // The list is gone only while the thread ends, and the callback then has a message of its own.
    added.map(|(ticket, _oldest)| ticket).unwrap_or_default()
}

/// Runs the game's code, and defers a panic. Nothing with a destructor is left when it returns.
#[inline(always)]
pub(super) fn guard<R: Copy>(run: impl FnOnce() -> R) -> std::result::Result<R, Deferred> {
    catch_unwind(AssertUnwindSafe(run)).map_err(|panic| defer(|_| resume_unwind(panic)))
}

/// Makes the callback for [`finish`].
pub(super) fn callback(lua: &Lua) -> Result<Function> {
    lua.create_function(|lua, ticket: u16| {
        let taken = WAITING.try_with(|waiting| {
            let all = &mut waiting.borrow_mut().work;
            all.remove(all.iter().rposition(|(known, _)| *known == Deferred(ticket))?)
        });
        let (_, work) =
            taken.ok().flatten().ok_or_else(|| Error::runtime("a call into the game was cut short"))?;
        work(lua)
    })
}

/// Does the deferred work, which raises an error or pushes one value. Returns 1.
///
/// # Safety
/// `callback` must be the index of a [`callback`], two slots must be free, and an error must skip no destructor.
#[cold]
pub(super) unsafe fn finish(state: *mut ffi::lua_State, callback: c_int, ticket: Deferred) -> c_int {
    // SAFETY: the caller vouches for all of this.
    unsafe {
        ffi::lua_pushvalue(state, callback);
        ffi::lua_pushinteger(state, ticket.0.into());
        ffi::lua_call(state, 1, 1);
    }
    1
}
