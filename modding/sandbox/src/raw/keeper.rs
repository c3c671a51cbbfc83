//! Keeps the objects of a sandbox's snapshots alive, through the hook in `c/keeping.c`.
//!
//! One peer has snapshots where another has none, and both must reach the memory limit at the same point. So each
//! collection raises the limit by the size of what only snapshots keep. Lua collects before it gives up on an allocation.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, RwLock, Weak};

use anno_lua::__private::ViewStates;
use anno_lua::mlua::ffi::lua_State;
use anno_lua::mlua::{self, Lua, WeakLua};

use super::layout::Slot;
use super::walk::{Loaded, Reached};

unsafe extern "C" {
    fn anno_set_keeper(state: *mut lua_State, keeper: *const c_void);
    fn anno_keep(state: *mut lua_State, value: *const Slot, is_refilled: c_int);
    fn anno_keep_their_parts(state: *mut lua_State);
}

/// What a snapshot holds. It is locked only under the lock of its Lua state.
pub(super) struct Content {
    /// Once the baseline is gone, the snapshot keeps nothing alive.
    pub(super) loaded: Weak<Loaded>,
    pub(super) reached: Reached,
    pub(super) views: ViewStates,
}

/// A sandbox has one, as its app data.
pub(crate) struct Keeper {
    lua: WeakLua,
    snapshots: Mutex<Vec<Weak<RwLock<Content>>>>,
    /// How much of mlua's memory limit is for what only snapshots keep.
    allowance: AtomicUsize,
    most_for_one_snapshot: usize,
    /// The address of the [`Loaded`] that the marks on unchanged tables refer to. A reload has two for a while.
    pub(super) owner_of_marks: AtomicUsize,
}

impl Keeper {
    /// `lua` must be a sandbox's.
    #[allow(clippy::arc_with_non_send_sync, reason = "it must be both with mlua's `send` feature")]
    pub(crate) fn install(lua: &Lua, memory_limit: usize) -> mlua::Result<()> {
        let keeper = Arc::new(Self {
            lua: lua.weak(),
            snapshots: Mutex::default(),
            allowance: 0.into(),
            most_for_one_snapshot: memory_limit,
            owner_of_marks: 0.into(),
        });
        lua.set_app_data(keeper.clone());
        // SAFETY: the state is one of ours, and holds the keeper until it closes.
        unsafe { lua.exec_raw((), |state| anno_set_keeper(state, Arc::as_ptr(&keeper).cast())) }
    }

    /// Only a sandbox has one.
    pub(crate) fn of(lua: &Lua) -> Option<Arc<Self>> {
        lua.app_data_ref::<Arc<Self>>().map(|keeper| keeper.clone())
    }

    pub(super) fn keep(&self, snapshot: &Arc<RwLock<Content>>) {
        let mut snapshots = self.snapshots.lock().unwrap_or_else(PoisonError::into_inner);
        snapshots.retain(|snapshot| snapshot.strong_count() > 0);
        snapshots.push(Arc::downgrade(snapshot));
    }

    /// The limit for the scripts.
    pub(crate) fn memory_limit(&self) -> usize {
        let Some(lua) = self.lua.try_upgrade() else { return usize::MAX };
        // mlua tells its limit only when it is given another. To mlua, a limit of 0 is no limit.
        let whole = lua.set_memory_limit(1).and_then(|whole| lua.set_memory_limit(whole).map(|_| whole));
        whole
            .ok()
            .filter(|it| *it > 0)
            .map_or(usize::MAX, |it| it.saturating_sub(self.allowance.load(Relaxed)))
    }

    pub(crate) fn set_memory_limit(&self, bytes: usize) {
        let whole = bytes.saturating_add(self.allowance.load(Relaxed)).clamp(1, isize::MAX as usize);
        self.lua.try_upgrade().inspect(|lua| _ = lua.set_memory_limit(whole));
    }

    pub(super) fn set_allowance(&self, bytes: usize) {
        if bytes != self.allowance.load(Relaxed) {
            let limit = self.memory_limit();
            self.allowance.store(bytes, Relaxed);
            self.set_memory_limit(limit);
        }
    }

    /// Shows `see` each snapshot that can still be rewound to, and gives their number.
    fn each(&self, mut see: impl FnMut(&Loaded, &Reached)) -> usize {
        let snapshots = self.snapshots.lock().unwrap_or_else(PoisonError::into_inner);
        let seen = snapshots.iter().filter_map(Weak::upgrade).filter_map(|snapshot| {
            let content = snapshot.read().ok()?;
            content.loaded.upgrade().map(|loaded| see(&loaded, &content.reached))
        });
        seen.count()
    }
}

/// Marks the objects of each snapshot, and gives the number of snapshots.
#[unsafe(no_mangle)]
unsafe extern "C" fn anno_mark_snapshots(state: *mut lua_State, keeper: *const Keeper) -> usize {
    // SAFETY: the collector is in its atomic phase. Each object of a snapshot has been alive since it was taken.
    unsafe {
        // No rewind refills what a foreign object holds, so that is marked before anything is emptied.
        (*keeper)
            .each(|loaded, reached| reached.each_foreign(loaded).for_each(|(_, it)| anno_keep(state, it, 0)));
        anno_keep_their_parts(state);
        let count = (*keeper).each(|loaded, Reached { objects, texts, changed, unchanged, .. }| {
            let loaded = changed.iter().chain(unchanged).map(|it| &loaded.objects[*it as usize].slot);
            loaded.chain(objects).chain(texts).for_each(|value| anno_keep(state, value, 1));
        });
        anno_keep_their_parts(state);
        count
    }
}

/// Raises the memory limit by the `bytes` that only snapshots keep. That is capped, since none held more than the limit when
/// it was taken, and only the stacks of its coroutines can have grown since.
#[unsafe(no_mangle)]
unsafe extern "C" fn anno_allow_for_snapshots(keeper: *const Keeper, snapshots: usize, bytes: usize) {
    // SAFETY: the state holds its keeper. Setting the limit touches neither Lua's stack nor its objects.
    let keeper = unsafe { &*keeper };
    keeper.set_allowance(bytes.min(keeper.most_for_one_snapshot.saturating_mul(snapshots)));
}
