//! Runs scripts under a [`Guard`], through the counter of work that `c/state.h` adds to a Lua state.

use std::cell::Cell;
use std::ffi::{c_char, c_int, c_void};
use std::ptr::{self, NonNull};

use anno_lua::mlua::ffi::{self, lua_State};
use anno_lua::mlua::{self, LightUserData, Lua, LuaString};

use super::push_shared;
use crate::guard::Guard;
use crate::{LimitReached, Limits};

/// As in `c/state.h`, which explains the fields. C changes them too, on the thread that holds the state's lock.
#[repr(C)]
struct Fields {
    work: Cell<i64>,
    guard: Cell<*const c_void>,
    own_source: Cell<*const c_void>,
    run: Cell<u32>,
    cursor: Cell<u32>,
    is_short_of_memory: Cell<c_int>,
    is_for_play: Cell<c_int>,
}

const UNLIMITED_WORK: i64 = i64::MAX / 2;

unsafe extern "C" {
    pub(super) safe static anno_no_address: c_char;
    fn anno_state(state: *mut lua_State) -> NonNull<Fields>;
    fn anno_put_off_collection(state: *mut lua_State, bytes: isize);
}

/// The counter of one sandbox. It is kept as that state's app data, and beside a handle to the state.
#[derive(Clone, Copy)]
pub(crate) struct Meter(NonNull<Fields>);

// SAFETY: the fields are used only under the lock of their state.
unsafe impl Send for Meter {}
// SAFETY: as for `Send`.
unsafe impl Sync for Meter {}

impl Fields {
    /// The guard of the run that is going on.
    fn guard(&self) -> Option<&Guard<'_>> {
        // SAFETY: `Meter::run` clears the pointer before its guard ends, and whoever asks is inside that call.
        unsafe { self.guard.get().cast::<Guard>().as_ref() }
    }

    /// Hands Lua its next portion of work, and says whether there is one.
    fn refill(&self, guard: &Guard<'_>) -> bool {
        if self.is_short_of_memory.get() != 0 {
            guard.halt_for_memory();
        }
        self.work.set(guard.settle(-self.work.get()).unwrap_or(-1));
        self.work.get() >= 0
    }

    /// What is left of the budget of the run that is going on.
    #[inline]
    fn work_left(&self) -> i64 {
        self.guard().map_or(0, |guard| guard.work_left().saturating_add(self.work.get()))
    }

    /// Whenever a limit has been reached, or may have been, the counter is negative.
    #[inline]
    fn reached(&self) -> Option<LimitReached> {
        let guard = self.guard().filter(|guard| self.work.get() < 0 && !self.refill(guard))?;
        guard.reached().cloned()
    }
}

/// Ends a run, also when a panic unwinds through it.
struct Ending<'a>(&'a Fields);

impl Drop for Ending<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.guard.set(ptr::null());
        self.0.work.set(UNLIMITED_WORK);
        self.0.is_short_of_memory.set(0);
        self.0.run.set(self.0.run.get().checked_add(1).unwrap_or(1));
    }
}

impl Meter {
    /// Makes `lua` a sandbox, in which `own_source` is the chunk name of anno's own Lua.
    pub(crate) fn install(lua: &Lua, own_source: &LuaString, is_for_play: bool) -> mlua::Result<Self> {
        let mark = lua.named_registry_value::<Option<LightUserData>>("anno.lua")?;
        if mark.is_none_or(|mark| !ptr::eq(mark.0.cast(), &anno_no_address)) {
            return Err(mlua::Error::runtime(
                "the sandbox needs the Lua that anno builds, and mlua is linked to another one; \
                 link mlua into the same binary as anno, and leave its feature `module` off",
            ));
        }
        lua.set_named_registry_value("anno.own_source", own_source)?;
        let mut meter = None;
        // SAFETY: the mark shows that the state is one of ours. The registry keeps the string alive.
        unsafe {
            lua.exec_raw::<()>(own_source, |state| {
                let fields = anno_state(state);
                fields.as_ref().own_source.set(ffi::lua_topointer(state, 1));
                fields.as_ref().is_for_play.set(is_for_play.into());
                meter = Some(Self(fields));
            })?;
        }
        let meter = meter.expect("the function has run unless Lua failed");
        lua.set_app_data(meter);
        anno_lua::__private::count_work_with(lua, |lua, units| {
            with_fields(lua, |fields| fields.work.update(|work| work.saturating_sub_unsigned(units)));
        });
        Ok(meter)
    }

    /// Has the collector wait until `bytes` more are in use. `lua` must be this meter's state.
    pub(crate) fn put_off_collection(self, lua: &Lua, bytes: usize) -> mlua::Result<()> {
        let bytes = bytes.try_into().unwrap_or(isize::MAX);
        // SAFETY: the state is one of ours, and the function only sets the collector's debt.
        unsafe { lua.exec_raw((), |state| anno_put_off_collection(state, bytes)) }
    }

    /// Does `work`, which runs no script, without counting it. `lua` must be this meter's state.
    pub(crate) fn uncounted<R>(self, lua: &Lua, work: impl FnOnce() -> R) -> R {
        locked(lua, || {
            // SAFETY: the state is open and locked.
            let fields = unsafe { self.0.as_ref() };
            let (left, result) = (fields.work.replace(UNLIMITED_WORK), work());
            // A negative counter says that a limit has been reached meanwhile.
            fields.work.update(|now| if now < 0 { now } else { left });
            result
        })
    }

    /// Does `work` as one run, or as a part of the run that is going on. `lua` must be this meter's state.
    ///
    /// `used` gets the units that it has taken.
    #[inline(always)]
    pub(crate) fn run<R>(
        self,
        lua: &Lua,
        limits: &Limits,
        used: Option<&mut u64>,
        work: impl FnOnce() -> R,
    ) -> Result<R, LimitReached> {
        locked(lua, || {
            // SAFETY: the state is open and locked.
            let fields = unsafe { self.0.as_ref() };
            let guard = fields.guard().is_none().then(|| Guard::new(limits));
            let _ending = guard.as_ref().map(|guard| {
                fields.guard.set(ptr::from_ref(guard).cast());
                fields.work.set(guard.take_portion());
                Ending(fields)
            });
            let used = used.map(|used| (used, fields.work_left()));
            let result = work();
            if let Some((used, before)) = used {
                *used = before.saturating_sub(fields.work_left()).max(0).unsigned_abs();
            }
            fields.reached().map_or(Ok(result), Err)
        })
    }
}

/// With mlua's feature `send`, another thread waits here until `work` has ended.
#[inline(always)]
fn locked<R>(lua: &Lua, work: impl FnOnce() -> R) -> R {
    lua.scope(|_| Ok(work())).expect("a scope fails only if its function does")
}

fn with_fields<R>(lua: &Lua, then: impl FnOnce(&Fields) -> R) -> Option<R> {
    let meter = *lua.app_data_ref::<Meter>()?;
    // SAFETY: the meter is this state's own, and the state is open and locked.
    Some(locked(lua, || then(unsafe { meter.0.as_ref() })))
}

/// The number of the run that is going on, which is never 0.
///
/// # Safety
/// The state must be a sandbox's, and running.
pub(super) unsafe fn run_number(state: *mut lua_State) -> u32 {
    // SAFETY: the caller vouches for the state.
    unsafe { anno_state(state).as_ref().run.get() }
}

/// Ends the run that is going on, at the scripts' next call or loop.
pub fn halt(lua: &Lua, limit: LimitReached) {
    with_fields(lua, |fields| {
        if let Some(guard) = fields.guard() {
            guard.halt(limit);
            fields.work.set(-1);
        }
    });
}

#[cfg(test)]
#[test]
fn a_state_of_another_lua_is_refused() {
    let lua = Lua::new();
    lua.unset_named_registry_value("anno.lua").unwrap();
    let error = Meter::install(&lua, &lua.create_string("=own").unwrap(), false).err().unwrap();
    assert!(error.to_string().contains("mlua is linked to another"), "{error}");
}

/// Is called by C when the counter is negative. Gives 0 if the scripts must stop, and C then raises an error.
#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn anno_next_portion(state: *mut lua_State) -> c_int {
    // SAFETY: the state is one of ours, and is running. Its stack may move only if 0 is given.
    unsafe {
        let fields = anno_state(state).as_ref();
        let Some(guard) = fields.guard() else {
            fields.work.set(UNLIMITED_WORK);
            return 1;
        };
        if fields.refill(guard) {
            return 1;
        }
        if !guard.has_raised.replace(true) && ffi::lua_checkstack(state, 2) != 0 {
            fields.work.set(UNLIMITED_WORK);
            ffi::lua_pushcfunction(state, tell_of_limit);
            if ffi::lua_pcall(state, 0, 0, 0) != ffi::LUA_OK {
                ffi::lua_pop(state, 1);
            }
            fields.work.set(-1);
        }
        0
    }
}

/// No message handler sees the error of a limit, so `shared.on_limit` is called while the stack is still there.
unsafe extern "C-unwind" fn tell_of_limit(state: *mut lua_State) -> c_int {
    // SAFETY: this is a C function that owns nothing.
    unsafe {
        if push_shared(state, c"on_limit") {
            ffi::lua_call(state, 0, 0);
        }
    }
    0
}
