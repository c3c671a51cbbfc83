//! Notices when Lua is refused memory.
//!
//! The error itself cannot be relied on. A `__close` handler can replace it, and some library functions
//! turn it into another, such as "too many results to unpack".

use std::cell::Cell;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering};

use mlua::{Lua, ffi};

/// Stands between Lua and its allocator.
struct Witness<'a> {
    allocate: ffi::lua_Alloc,
    allocator: *mut c_void,
    /// The block and the size of the latest request, if that was refused and Lua may yet repeat it.
    refused: Cell<Option<(*mut c_void, usize)>>,
    is_short: &'a AtomicBool,
}

/// Runs `work`, and sets `is_short` as soon as Lua has to do without memory that it asked for.
///
/// After most refusals Lua collects garbage and asks again. If that succeeds, the flag is cleared before
/// any script goes on. Meanwhile mlua's `set_memory_limit` fails, since it does not find its allocator.
pub fn watching_for_shortage<R>(
    lua: &Lua,
    is_short: &AtomicBool,
    work: impl FnOnce() -> R,
) -> mlua::Result<R> {
    let (mut work, mut outcome) = (Some(work), None);
    // SAFETY: neither call of Lua's API can raise, and a panic is caught before it reaches Lua's frames.
    // The witness outlives its time as the allocator. `exec_raw` holds the state's lock throughout, so no
    // other thread can use the witness or restore another allocator out of turn.
    unsafe {
        lua.exec_raw::<()>((), |state| {
            let mut allocator = ptr::null_mut();
            let allocate = ffi::lua_getallocf(state, &mut allocator);
            let witness = Witness { allocate, allocator, refused: Cell::new(None), is_short };
            ffi::lua_setallocf(state, pass_on, ptr::from_ref(&witness).cast_mut().cast());
            outcome = work.take().map(|work| catch_unwind(AssertUnwindSafe(work)));
            ffi::lua_setallocf(state, allocate, allocator);
        })?;
    }
    Ok(outcome.expect("the function has run unless Lua failed").unwrap_or_else(|panic| resume_unwind(panic)))
}

/// # Safety
/// `witness` points to a live [`Witness`], and the rest is a request of Lua's.
unsafe extern "C" fn pass_on(
    witness: *mut c_void,
    block: *mut c_void,
    old: usize,
    new: usize,
) -> *mut c_void {
    // SAFETY: the request goes unchanged to the allocator that made every block of this state.
    let (witness, given) = unsafe {
        let witness = &*witness.cast::<Witness<'_>>();
        (witness, (witness.allocate)(witness.allocator, block, old, new))
    };
    if new == 0 {
        return given;
    }
    match (given.is_null(), witness.refused.take()) {
        (true, _) => {
            let is_first = !witness.is_short.swap(true, Ordering::Relaxed);
            witness.refused.set(is_first.then_some((block, new)));
        }
        (false, Some(refused)) if refused == (block, new) => witness.is_short.store(false, Ordering::Relaxed),
        (false, _) => {}
    }
    given
}
