//! Watches running scripts for the sandbox: notices when Lua is refused memory, and stops them on request.
//!
//! A memory error itself cannot be relied on. A `__close` handler can replace it, and some library functions
//! turn it into another, such as "too many results to unpack". Nor can mlua's hooks: before they raise an
//! error they clear the stack, which runs `__close` handlers at a time when no hook can stop them.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering};

use mlua::{Lua, ffi};

/// How many instructions run between two calls of the hook.
const HOOK_INTERVAL: c_int = 1000;

/// Stands between Lua and its allocator, where the hook can find it too.
struct Witness<'a> {
    allocate: ffi::lua_Alloc,
    allocator: *mut c_void,
    /// The block and the size of the latest request, if that was refused and Lua may yet repeat it.
    refused: Cell<Option<(*mut c_void, usize)>>,
    is_short: &'a AtomicBool,
    must_stop: &'a (dyn Fn() -> bool + Sync),
}

/// Runs `work`. Sets `is_short` as soon as Lua has to do without memory that it asked for, and raises an
/// error at every instruction once `must_stop` has said so.
///
/// After most refusals Lua collects garbage and asks again. If that succeeds, the flag is cleared before
/// any script goes on. Meanwhile mlua's `set_memory_limit` fails, since it does not find its allocator.
pub fn watching<R>(
    lua: &Lua,
    is_short: &AtomicBool,
    must_stop: &(dyn Fn() -> bool + Sync),
    work: impl FnOnce() -> R,
) -> mlua::Result<R> {
    let (mut work, mut outcome) = (Some(work), None);
    // SAFETY: no call of Lua's API can raise, and a panic is caught before it reaches Lua's frames.
    // The witness outlives its time as the allocator. `exec_raw` holds the state's lock throughout, so no
    // other thread can use the witness or restore another allocator out of turn.
    unsafe {
        lua.exec_raw::<()>((), |state| {
            let mut allocator = ptr::null_mut();
            let allocate = ffi::lua_getallocf(state, &mut allocator);
            let witness = Witness { allocate, allocator, refused: Cell::new(None), is_short, must_stop };
            ffi::lua_setallocf(state, pass_on, ptr::from_ref(&witness).cast_mut().cast());
            let outer_hook =
                (ffi::lua_gethook(state), ffi::lua_gethookmask(state), ffi::lua_gethookcount(state));
            ffi::lua_sethook(state, Some(stop_if_told), ffi::LUA_MASKCOUNT, HOOK_INTERVAL);
            outcome = work.take().map(|work| catch_unwind(AssertUnwindSafe(work)));
            ffi::lua_sethook(state, outer_hook.0, outer_hook.1, outer_hook.2);
            ffi::lua_setallocf(state, allocate, allocator);
        })?;
    }
    Ok(outcome.expect("the function has run unless Lua failed").unwrap_or_else(|panic| resume_unwind(panic)))
}

/// Coroutines inherit this hook, so it may also run when nothing is being watched.
///
/// # Safety
/// Only Lua may call it, as a hook.
unsafe extern "C-unwind" fn stop_if_told(state: *mut ffi::lua_State, _: *mut ffi::lua_Debug) {
    // SAFETY: while `pass_on` is the allocator, its argument is a live witness. Lua gives a hook room on the
    // stack, and this frame owns nothing when it raises.
    unsafe {
        let mut witness = ptr::null_mut();
        if ptr::fn_addr_eq(ffi::lua_getallocf(state, &mut witness), pass_on as ffi::lua_Alloc)
            && catch_unwind(AssertUnwindSafe((*witness.cast::<Witness<'_>>()).must_stop)).unwrap_or(true)
        {
            ffi::lua_sethook(state, Some(stop_if_told), ffi::LUA_MASKCOUNT, 1);
            ffi::lua_pushboolean(state, 0);
            ffi::lua_error(state);
        }
    }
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
