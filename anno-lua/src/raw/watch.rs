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

use mlua::{Function, Lua, ffi};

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
    /// A number to put in the watcher's counter before the work begins.
    pub counter: Option<mlua::Integer>,
}

/// Stands between Lua and its allocator, where the hook can find it too.
///
/// Lua 5.5 frees a long string through whichever allocator it had when it made the string. So a witness
/// lives until the state has been closed.
struct Witness {
    allocate: ffi::lua_Alloc,
    allocator: *mut c_void,
    main_thread: *mut ffi::lua_State,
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
    /// Prepares `lua`, whose app data must not be borrowed. The first upvalue of the Lua function `counter`
    /// is the counter.
    pub fn new(lua: &Lua, counter: &Function) -> mlua::Result<Self> {
        let mut witness = None;
        // SAFETY: the witness is kept outside, since the last call may raise. Its address is a key in the
        // registry that no other code has. Lua code takes any value in an upvalue, which a C function may not.
        unsafe {
            lua.exec_raw::<()>(counter, |state| {
                let mut allocator = ptr::null_mut();
                let allocate = ffi::lua_getallocf(state, &mut allocator);
                ffi::lua_rawgeti(state, ffi::LUA_REGISTRYINDEX, ffi::LUA_RIDX_MAINTHREAD);
                let (main_thread, refused, watch) =
                    (ffi::lua_tothread(state, -1), Cell::new(None), Cell::new(ptr::null()));
                let witness =
                    witness.insert(Arc::new(Witness { allocate, allocator, main_thread, refused, watch }));
                ffi::lua_settop(state, 1);
                if ffi::lua_iscfunction(state, 1) == 0 {
                    ffi::lua_rawsetp(state, ffi::LUA_REGISTRYINDEX, Arc::as_ptr(witness).cast());
                }
            })?;
        }
        let witness = witness.expect("the function has run unless Lua failed");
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
        if !watch.has_hook {
            // A scope holds the state's lock, and costs far less than a protected call.
            let outcome = self.lua.scope(|_| Ok(self.witness.during(watch, work)))?;
            return outcome.unwrap_or_else(|panic| resume_unwind(panic));
        }
        let (mut work, mut outcome) = (Some(work), None);
        // SAFETY: no call here can raise or unwind, and `exec_raw` holds the state's lock.
        unsafe {
            self.lua.exec_raw::<()>((), |state| {
                let outer =
                    (ffi::lua_gethook(state), ffi::lua_gethookmask(state), ffi::lua_gethookcount(state));
                ffi::lua_sethook(state, Some(stop_if_told), ffi::LUA_MASKCOUNT, HOOK_INTERVAL);
                outcome = work.take().map(|work| self.witness.during(watch, work));
                ffi::lua_sethook(state, outer.0, outer.1, outer.2);
            })?;
        }
        outcome.expect("the function has run unless Lua failed").unwrap_or_else(|panic| resume_unwind(panic))
    }
}

impl Witness {
    /// Stands in as the allocator while `work` runs. Only the state's [`Watcher`] calls it, and holds the
    /// lock, so that no other thread can use the witness or restore another allocator out of turn.
    #[inline]
    fn during<R>(&self, watch: &Watch<'_>, work: impl FnOnce() -> R) -> std::thread::Result<mlua::Result<R>> {
        let (state, mut allocator) = (self.main_thread, ptr::null_mut());
        // SAFETY: the state is open and locked, and none of these calls can raise. The stack is left as it
        // was. A panic is caught, so the witness has `watch` only during this call.
        unsafe {
            if let Some(number) = watch.counter {
                if ffi::lua_checkstack(state, 2) == 0 {
                    return Ok(Err(mlua::Error::MemoryError("Lua's stack is full".into())));
                }
                let top = ffi::lua_gettop(state);
                if ffi::lua_rawgetp(state, ffi::LUA_REGISTRYINDEX, ptr::from_ref(self).cast())
                    == ffi::LUA_TFUNCTION
                {
                    ffi::lua_pushinteger(state, number);
                    ffi::lua_setupvalue(state, -2, 1);
                }
                ffi::lua_settop(state, top);
            }
            let allocate = ffi::lua_getallocf(state, &mut allocator);
            let outer_watch = self.watch.replace(ptr::from_ref(watch).cast());
            ffi::lua_setallocf(state, pass_on, ptr::from_ref(self).cast_mut().cast());
            let outcome = catch_unwind(AssertUnwindSafe(|| Ok(work())));
            ffi::lua_setallocf(state, allocate, allocator);
            self.watch.set(outer_watch);
            self.refused.set(None);
            outcome
        }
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
