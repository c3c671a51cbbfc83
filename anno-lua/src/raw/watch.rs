//! Watches running scripts for the sandbox: notices when Lua is refused memory, and stops them on request.
//!
//! A memory error itself cannot be relied on. A `__close` handler can replace it, and some library functions
//! turn it into another, such as "too many results to unpack". Nor can mlua's hooks: before they raise an
//! error they clear the stack, which runs `__close` handlers at a time when no hook can stop them.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use mlua::{Error, Function, Lua, ffi};

/// How many instructions run between two calls of the hook.
const HOOK_INTERVAL: c_int = 1000;

/// Lua keeps one copy of each short string, so whether making one allocates depends on the collector.
/// A string of this many bytes is always allocated.
const LONG_STRING: usize = 256;
/// What Lua allocates for a string beside its bytes. Leaving it out makes the length the same on every machine.
const STRING_OVERHEAD: usize =
    if cfg!(feature = "lua54") { 9 + 2 * size_of::<usize>() } else { 9 + 3 * size_of::<usize>() };

/// What [`Watcher::watch`] does.
pub struct Watch<'a> {
    /// Is set as soon as Lua has to do without memory that it asked for.
    pub is_short: &'a AtomicBool,
    /// Once it says so, an error is raised at every instruction. Only a hook asks it.
    pub must_stop: &'a (dyn Fn() -> bool + Sync),
    /// Whether to set that hook, which halves Lua's speed.
    pub has_hook: bool,
    /// Is told the length of each long string that Lua has room for, and may refuse it. One instruction
    /// can join strings of any size.
    pub allows_string: &'a (dyn Fn(usize) -> bool + Sync),
    /// A Lua function, and a number to put in its first upvalue before the work begins.
    pub counter: Option<(&'a Function, mlua::Integer)>,
}

/// Stands between Lua and its allocator, where the hook can find it too.
///
/// Lua 5.5 frees a long string through whichever allocator it had when it made the string. So a witness
/// lives until the state has been closed.
struct Witness {
    allocate: ffi::lua_Alloc,
    allocator: *mut c_void,
    /// The block and the size of the latest request, if that was refused and Lua may yet repeat it.
    refused: Cell<Option<(*mut c_void, usize)>>,
    /// The innermost watch that is being kept, or null.
    watch: Cell<*const Watch<'static>>,
}

// SAFETY: a witness is used only under its state's lock, and dropping it does nothing.
unsafe impl Send for Witness {}
// SAFETY: as for `Send`.
unsafe impl Sync for Witness {}

/// A state's witnesses, as its app data. mlua drops that after it has closed the state.
#[derive(Default)]
struct Witnesses(Vec<Arc<Witness>>);

/// A Lua state that can be watched.
#[derive(Clone)]
pub struct Watcher {
    witness: Arc<Witness>,
    lua: Lua,
}

impl Watcher {
    /// Prepares `lua`, whose app data must not be borrowed.
    pub fn new(lua: &Lua) -> mlua::Result<Self> {
        let (mut allocate, mut allocator) = (None, ptr::null_mut());
        // SAFETY: this only asks.
        unsafe {
            lua.exec_raw::<()>((), |state| allocate = Some(ffi::lua_getallocf(state, &mut allocator)))
        }?;
        let allocate = allocate.expect("the function has run unless Lua failed");
        let witness = Arc::new(Witness {
            allocate,
            allocator,
            refused: Cell::new(None),
            watch: Cell::new(ptr::null()),
        });
        // The scope holds the state's lock, so that no other thread's witness is lost in between.
        lua.scope(|_| {
            if lua.app_data_ref::<Witnesses>().is_none() {
                lua.set_app_data(Witnesses::default());
            }
            lua.app_data_mut::<Witnesses>().expect("it has just been set").0.push(witness.clone());
            Ok(Self { witness, lua: lua.clone() })
        })
    }

    /// Runs `work` under a watch.
    ///
    /// After most refusals Lua collects garbage and asks again. If that succeeds, the flag is cleared before
    /// any script goes on. Meanwhile mlua's `set_memory_limit` fails, since it does not find its allocator.
    pub fn watch<R>(&self, watch: &Watch<'_>, work: impl FnOnce() -> R) -> mlua::Result<R> {
        let (mut work, mut outcome, witness) = (Some(work), None, &*self.witness);
        // SAFETY: no call of Lua's API can raise, and a panic is caught before it reaches Lua's frames. So
        // the witness has `watch` only during this call. `exec_raw` holds the state's lock throughout, so no
        // other thread can use the witness or restore another allocator out of turn.
        unsafe {
            self.lua.exec_raw::<()>(watch.counter.map(|(function, _)| function), |state| {
                // Lua code takes any value in an upvalue, which a C function may not.
                if let (Some((_, number)), 0) = (watch.counter, ffi::lua_iscfunction(state, 1)) {
                    ffi::lua_pushinteger(state, number);
                    ffi::lua_setupvalue(state, 1, 1);
                }
                ffi::lua_settop(state, 0);
                let mut allocator = ptr::null_mut();
                let allocate = ffi::lua_getallocf(state, &mut allocator);
                let outer_watch = witness.watch.replace(ptr::from_ref(watch).cast());
                ffi::lua_setallocf(state, pass_on, ptr::from_ref(witness).cast_mut().cast());
                let outer_hook = watch.has_hook.then(|| {
                    let outer =
                        (ffi::lua_gethook(state), ffi::lua_gethookmask(state), ffi::lua_gethookcount(state));
                    ffi::lua_sethook(state, Some(stop_if_told), ffi::LUA_MASKCOUNT, HOOK_INTERVAL);
                    outer
                });
                outcome = work.take().map(|work| catch_unwind(AssertUnwindSafe(work)));
                if let Some((hook, mask, count)) = outer_hook {
                    ffi::lua_sethook(state, hook, mask, count);
                }
                ffi::lua_setallocf(state, allocate, allocator);
                witness.watch.set(outer_watch);
                witness.refused.set(None);
            })?;
        }
        Ok(outcome
            .expect("the function has run unless Lua failed")
            .unwrap_or_else(|panic| resume_unwind(panic)))
    }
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
            && let Some(watch) = (*witness.cast::<Witness>()).watch.get().as_ref()
            && catch_unwind(AssertUnwindSafe(watch.must_stop)).unwrap_or(true)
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
        let witness = &*witness.cast::<Witness>();
        (witness, (witness.allocate)(witness.allocator, block, old, new))
    };
    // SAFETY: the witness has a watch only while that lives.
    let (1.., Some(watch)) = (new, unsafe { witness.watch.get().as_ref() }) else { return given };
    match (given.is_null(), witness.refused.take()) {
        (true, _) => {
            let is_first = !watch.is_short.swap(true, Ordering::Relaxed);
            witness.refused.set(is_first.then_some((block, new)));
        }
        (false, Some(refused)) if refused == (block, new) => watch.is_short.store(false, Ordering::Relaxed),
        (false, _) => {}
    }
    // For a new block, `old` is the type of the object.
    let is_long_string =
        block.is_null() && old == ffi::LUA_TSTRING as usize && new >= LONG_STRING + STRING_OVERHEAD;
    let allows = AssertUnwindSafe(|| (watch.allows_string)(new - STRING_OVERHEAD));
    if is_long_string && !given.is_null() && !catch_unwind(allows).unwrap_or(false) {
        // SAFETY: this frees the block that has just been made, which Lua has not seen.
        unsafe { (witness.allocate)(witness.allocator, given, new, 0) };
        return ptr::null_mut();
    }
    given
}

/// Makes the first upvalue of the Lua function `function` the same variable as that of `other`.
pub fn share_first_upvalue(lua: &Lua, function: &Function, other: &Function) -> mlua::Result<()> {
    let mut is_shared = false;
    // SAFETY: both are checked to be Lua functions that have an upvalue.
    unsafe {
        lua.exec_raw::<()>((function, other), |state| {
            let has_upvalue =
                |at| ffi::lua_iscfunction(state, at) == 0 && !ffi::lua_getupvalue(state, at, 1).is_null();
            is_shared = has_upvalue(1) && has_upvalue(2);
            if is_shared {
                ffi::lua_upvaluejoin(state, 1, 1, 2, 1);
            }
            ffi::lua_settop(state, 0);
        })?;
    }
    if is_shared { Ok(()) } else { Err(Error::runtime("only Lua functions with upvalues can share one")) }
}

/// A function that calls `check` with its first four arguments, and then goes on as `original`, which must
/// be a C function with no upvalues. A result of `check` other than nil replaces the first argument.
///
/// `original` runs in the same frame, so its errors name the script's line as they did before.
pub fn preceded(lua: &Lua, original: Function, check: Function) -> mlua::Result<Function> {
    // SAFETY: this holds only references, and the closure gets the upvalues that `run_preceded` expects.
    let made: Option<Function> = unsafe {
        lua.exec_raw((original, check), |state| {
            if ffi::lua_iscfunction(state, 1) != 0 && ffi::lua_getupvalue(state, 1, 1).is_null() {
                ffi::lua_pushcclosure(state, run_preceded, 2);
            } else {
                ffi::lua_settop(state, 0);
            }
        })
    }?;
    made.ok_or_else(|| Error::runtime("only a C function with no upvalues can be preceded"))
}

unsafe extern "C-unwind" fn run_preceded(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: this frame owns nothing, and uses five of the slots that every C function has. It leaves the
    // stack as Lua would for a call of the original, which has no upvalues to confuse with ours.
    unsafe {
        let count = ffi::lua_gettop(state).min(4);
        ffi::lua_pushvalue(state, ffi::lua_upvalueindex(2));
        (1..=count).for_each(|index| ffi::lua_pushvalue(state, index));
        ffi::lua_call(state, count, 1);
        if count > 0 && ffi::lua_type(state, -1) != ffi::LUA_TNIL {
            ffi::lua_replace(state, 1);
        } else {
            ffi::lua_pop(state, 1);
        }
        match ffi::lua_tocfunction(state, ffi::lua_upvalueindex(1)) {
            Some(original) => original(state),
            None => 0,
        }
    }
}
