//! Watches running scripts for the sandbox: notices when Lua is refused memory, and stops them on request.
//!
//! A memory error itself cannot be relied on. A `__close` handler can replace it, and some library functions
//! turn it into another, such as "too many results to unpack". Nor can mlua's hooks: before they raise an
//! error they clear the stack, which runs `__close` handlers at a time when no hook can stop them.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use mlua::{Function, Lua, RegistryKey, ffi};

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
    /// The Lua function whose first upvalue is the counter.
    counter: RegistryKey,
    /// Where a value waits for mlua to take it. It holds `false` at other times.
    mailbox: RegistryKey,
    /// The block and the size of the latest request, if that was refused and Lua may yet repeat it.
    refused: Cell<Option<(*mut c_void, usize)>>,
    /// The innermost watch that is being kept, or null.
    watch: Cell<*const Watch<'static>>,
}

// SAFETY: a witness is used only under its state's lock, and dropping it does not touch the state.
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

/// A state that is being watched, and is locked meanwhile.
pub struct Watched<'a> {
    /// The thread that is running, or the main one. That is then inside the C function which has resumed the
    /// running one, and so may be called on too. It has two free slots.
    pub(super) state: *mut ffi::lua_State,
    pub(super) mailbox: &'a RegistryKey,
    pub(super) lua: &'a Lua,
}

impl Watcher {
    /// Prepares `lua`, whose app data must not be borrowed. The first upvalue of the Lua function `counter`
    /// is the counter.
    pub fn new(lua: &Lua, counter: &Function) -> mlua::Result<Self> {
        if counter.info().what == "C" {
            return Err(mlua::Error::runtime("the counter must be the upvalue of a Lua function"));
        }
        let (counter, mailbox) = (lua.create_registry_value(counter)?, lua.create_registry_value(false)?);
        let (mut allocate, mut allocator, mut main_thread) = (None, ptr::null_mut(), ptr::null_mut());
        // SAFETY: this holds only references, and the registry always has the main thread.
        unsafe {
            lua.exec_raw::<()>((), |state| {
                allocate = Some(ffi::lua_getallocf(state, &mut allocator));
                ffi::lua_rawgeti(state, ffi::LUA_REGISTRYINDEX, ffi::LUA_RIDX_MAINTHREAD);
                main_thread = ffi::lua_tothread(state, -1);
            })?;
        }
        let allocate = allocate.expect("the function has run unless Lua failed");
        let (refused, watch) = (Cell::new(None), Cell::new(ptr::null()));
        let witness =
            Arc::new(Witness { allocate, allocator, main_thread, counter, mailbox, refused, watch });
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
    #[inline(always)]
    pub fn watch<R>(
        &self,
        watch: &Watch<'_>,
        work: impl FnOnce(&Watched<'_>) -> R,
    ) -> Result<R, Box<mlua::Error>> {
        let Self { witness, lua } = self;
        let run =
            |state| witness.during(state, watch, || work(&Watched { state, mailbox: &witness.mailbox, lua }));
        let outcome = if watch.has_hook {
            with_hook(lua, run)?
        } else if Probe::<Lua>::IS_SEND {
            // A scope holds the state's lock, and costs far less than a protected call.
            lua.scope(|_| Ok(run(witness.main_thread)))?
        } else {
            run(witness.main_thread)
        };
        match outcome {
            Some(Ok(result)) => Ok(result),
            Some(Err(panic)) => resume_unwind(panic),
            None => Err(stack_is_full().into()),
        }
    }
}

#[cold]
fn stack_is_full() -> mlua::Error {
    mlua::Error::MemoryError("Lua's stack is full".into())
}

/// Tells whether mlua has its `send` feature, which any crate may turn on. Without it, a state stays on one
/// thread and its lock does nothing. An inherent constant wins over a trait's where its bound is met.
struct Probe<T>(PhantomData<T>);

#[allow(dead_code, reason = "one of the two is used")]
impl<T: Send> Probe<T> {
    const IS_SEND: bool = true;
}

#[allow(dead_code, reason = "one of the two is used")]
trait NotSend {
    const IS_SEND: bool = false;
}

impl<T> NotSend for Probe<T> {}

/// Gives `run` the thread that is running, with the hook set. `run` must not unwind.
#[inline(never)]
fn with_hook<R>(lua: &Lua, run: impl FnOnce(*mut ffi::lua_State) -> Option<R>) -> mlua::Result<Option<R>> {
    let (mut run, mut outcome) = (Some(run), None);
    // SAFETY: no call here can raise or unwind, and `exec_raw` holds the state's lock.
    unsafe {
        lua.exec_raw::<()>((), |state| {
            let outer = (ffi::lua_gethook(state), ffi::lua_gethookmask(state), ffi::lua_gethookcount(state));
            ffi::lua_sethook(state, Some(stop_if_told), ffi::LUA_MASKCOUNT, HOOK_INTERVAL);
            outcome = run.take().and_then(|run| run(state));
            ffi::lua_sethook(state, outer.0, outer.1, outer.2);
        })?;
    }
    Ok(outcome)
}

impl Witness {
    /// Stands in as the allocator while `work` runs. Only the state's [`Watcher`] calls it, and holds the
    /// lock, so that no other thread can use the witness or restore another allocator out of turn.
    ///
    /// Gives `None` if the stack of `state`, which is as in [`Watched`], has no room for two values.
    #[inline(always)]
    fn during<R>(
        &self,
        state: *mut ffi::lua_State,
        watch: &Watch<'_>,
        work: impl FnOnce() -> R,
    ) -> Option<std::thread::Result<R>> {
        let mut allocator = ptr::null_mut();
        // SAFETY: the state is open and locked, and none of these calls can raise. The stack is left as it
        // was, and a Lua function takes any value in an upvalue. A panic is caught, so the witness has `watch`
        // only during this call.
        unsafe {
            if ffi::lua_checkstack(state, 2) == 0 {
                return None;
            }
            if let Some(number) = watch.counter {
                ffi::lua_rawgeti(state, ffi::LUA_REGISTRYINDEX, self.counter.id().into());
                ffi::lua_pushinteger(state, number);
                let is_set = !ffi::lua_setupvalue(state, -2, 1).is_null();
                ffi::lua_pop(state, if is_set { 1 } else { 2 });
            }
            let allocate = ffi::lua_getallocf(state, &mut allocator);
            let outer_watch = self.watch.replace(ptr::from_ref(watch).cast());
            ffi::lua_setallocf(state, pass_on, ptr::from_ref(self).cast_mut().cast());
            let outcome = catch_unwind(AssertUnwindSafe(work));
            ffi::lua_setallocf(state, allocate, allocator);
            self.watch.set(outer_watch);
            self.refused.set(None);
            Some(outcome)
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
    unsafe {
        let witness = &*witness.cast::<Witness>();
        if new == 0 {
            return (witness.allocate)(witness.allocator, block, old, new);
        }
        if new >= LONG_STRING || witness.refused.get().is_some() {
            return pass_on_with_care(witness, block, old, new);
        }
        let given = (witness.allocate)(witness.allocator, block, old, new);
        if given.is_null() {
            witness.note(given, block, new);
        }
        given
    }
}

impl Witness {
    /// Notes a refusal, or that Lua has got what it was refused at first.
    #[cold]
    fn note(&self, given: *mut c_void, block: *mut c_void, size: usize) {
        // SAFETY: the witness has a watch only while that lives.
        let Some(watch) = (unsafe { self.watch.get().as_ref() }) else { return };
        match (given.is_null(), self.refused.take()) {
            (true, _) => {
                let is_first = !watch.is_short.swap(true, Ordering::Relaxed);
                self.refused.set(is_first.then_some((block, size)));
            }
            (false, Some(refused)) if refused == (block, size) => {
                watch.is_short.store(false, Ordering::Relaxed)
            }
            (false, _) => {}
        }
    }
}

/// For a request that may be for a long string, or may repeat a refused one.
///
/// # Safety
/// It must be a request of Lua's for some memory.
#[inline(never)]
unsafe extern "C" fn pass_on_with_care(
    witness: &Witness,
    block: *mut c_void,
    old: usize,
    new: usize,
) -> *mut c_void {
    // SAFETY: as in `pass_on`.
    let given = unsafe { (witness.allocate)(witness.allocator, block, old, new) };
    if given.is_null() || witness.refused.get().is_some() {
        witness.note(given, block, new);
    }
    // SAFETY: the witness has a watch only while that lives.
    let Some(watch) = (unsafe { witness.watch.get().as_ref() }) else { return given };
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
