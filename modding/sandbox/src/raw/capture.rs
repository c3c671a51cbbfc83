//! The objects that the scripts had when they had loaded, and what has become of them.

use std::ffi::c_int;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anno_lua::__private::{Held, NodeReader};
use anno_lua::mlua::ffi::{self, lua_State};
use anno_lua::mlua::{self, Lua, Table};

use super::SHARED;
use super::keeper::Keeper;
use super::layout::{RawTable, Slot, anno_push_object, anno_top_value, tag};
use super::walk::{Loaded, Reached, Scratch, walk};

/// The objects that could be reached from a root when the scripts had loaded.
pub struct Baseline {
    root: Table,
    pub(super) loaded: Arc<Loaded>,
    /// Each object, from 1. The values are weak, so that a table which play has let go of is freed.
    pub(super) objects: Table,
    /// Each string from 1, and then each object that is no table. The host's caches would make some of those anew.
    pub(super) pinned: Table,
    pub(super) keeper: Arc<Keeper>,
    /// Memory that each walk uses again.
    buffers: Mutex<(Reached, Scratch)>,
}

/// What a walk has found beyond the baseline.
pub struct Capture {
    /// The changes since the baseline, as an [`Image`](crate::heap::Image) reads them.
    pub image: Vec<u8>,
    /// The new foreign objects that are entities or views, with their numbers.
    pub held: Vec<(u32, Held)>,
    /// The other new foreign objects, by their numbers.
    pub others: Table,
}

/// Sets `table[key]`, for the table at `index`.
///
/// # Safety
/// The object must be alive, one slot must be free, and an error must skip no destructor.
unsafe fn store(state: *mut lua_State, index: c_int, key: usize, object: &Slot) {
    // SAFETY: the caller vouches for all of it.
    unsafe {
        anno_push_object(state, object);
        ffi::lua_rawseti(state, index, key as ffi::lua_Integer);
    }
}

/// Takes the records out of `reached`, and adds its strings.
///
/// # Safety
/// The strings must be alive.
unsafe fn take_image(reached: &mut Reached) -> Vec<u8> {
    // SAFETY: the caller vouches for the strings.
    std::mem::take(&mut reached.records).finish(reached.texts.iter().map(|text| unsafe { text.bytes() }))
}

impl Baseline {
    /// Records what `root` reaches. Also gives a table of the [foreign](crate::heap::Kind::Foreign) objects, by their
    /// numbers.
    pub fn take(lua: &Lua, root: Table) -> mlua::Result<(Self, Table)> {
        let keeper = Keeper::of(lua).ok_or_else(|| mlua::Error::runtime("this Lua state is no sandbox"))?;
        let shared: Table = lua.named_registry_value(&SHARED.to_string_lossy())?;
        let (objects, pinned, foreign) = (lua.create_table()?, lua.create_table()?, lua.create_table()?);
        let (mut first, mut loaded) = (Reached::default(), None);
        // SAFETY: only our own Lua has a keeper. No script runs, and the root keeps all that the walk meets alive. The
        // closure owns nothing when it calls Lua.
        unsafe {
            lua.exec_raw::<()>((&objects, &pinned, &foreign, &root), |state| {
                walk(*anno_top_value(state), (&Loaded::default(), &[]), &mut first, &mut Scratch::default());
                loaded = Loaded::new(take_image(&mut first), &first);
                (1..).zip(&first.texts).for_each(|(key, text)| store(state, 2, key, text));
                for (key, object) in (1..).zip(&first.objects) {
                    store(state, 1, key, object);
                    if object.tag != tag::TABLE {
                        ffi::lua_rawgeti(state, 1, key as ffi::lua_Integer);
                        ffi::lua_rawseti(state, 2, ffi::lua_rawlen(state, 2) as ffi::lua_Integer + 1);
                    }
                }
                for number in first.foreign.iter().map(|number| *number as usize) {
                    store(state, 3, number, &first.objects[number]);
                }
            })?;
        }
        objects.set_metatable(Some(shared.get("weak_values")?))?;
        let loaded =
            loaded.ok_or_else(|| mlua::Error::runtime("the scripts have made too much while loading"))?;
        // The new baseline may have the address of one that is gone.
        keeper.owner_of_marks.store(0, Relaxed);
        Ok((
            Self { root, loaded: loaded.into(), objects, pinned, keeper, buffers: Mutex::default() },
            foreign,
        ))
    }

    /// The objects as loading left them, as an [`Image`](crate::heap::Image) reads them.
    pub fn image(&self) -> &[u8] {
        &self.loaded.image
    }

    pub(super) fn len(&self) -> usize {
        self.loaded.objects.len()
    }

    pub(super) fn buffers(&self) -> MutexGuard<'_, (Reached, Scratch)> {
        self.buffers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Calls `work` with the root and with the loaded objects that are alive, once the marks on unchanged tables are this
    /// baseline's. Both are valid until Lua allocates. The `tables` are at 1 and 2.
    ///
    /// # Safety
    /// `work` must own nothing when it makes a call that can raise.
    pub(super) unsafe fn enter(
        &self,
        lua: &Lua,
        tables: [Option<&Table>; 2],
        work: impl FnOnce(*mut lua_State, Slot, *const [Slot]),
    ) -> mlua::Result<()> {
        // SAFETY: mlua checks that the tables are of this state. An object that is in the weak table has not been freed.
        unsafe {
            lua.exec_raw((tables[0], tables[1], &self.objects, &self.root), |state| {
                let root = *anno_top_value(state);
                let living = RawTable::items(ffi::lua_topointer(state, 3).cast());
                let address = Arc::as_ptr(&self.loaded).addr();
                if self.keeper.owner_of_marks.swap(address, Relaxed) != address {
                    let tables = living.iter().filter(|object| object.tag == tag::TABLE);
                    tables.for_each(|table| RawTable::mark_unchanged(table.table(), false));
                }
                work(state, root, living);
                ffi::lua_settop(state, 0);
            })
        }
    }

    /// Walks over all that the root reaches now. `foreign` gets each new foreign object, by its number.
    pub fn capture(&self, lua: &Lua, foreign: Option<&Table>) -> mlua::Result<Capture> {
        let (reader, others) = (NodeReader::new(lua)?, lua.create_table()?);
        let (reached, scratch) = &mut *self.buffers();
        let (mut image, mut held) = (Vec::new(), Vec::new());
        // SAFETY: no script runs, and the root keeps all that the walk meets alive. The closure owns nothing when it
        // calls Lua.
        unsafe {
            self.enter(lua, [Some(&others), foreign], |state, root, living| {
                walk(root, (&self.loaded, &*living), reached, scratch);
                image = take_image(reached);
                reached.records.0.reserve(image.len());
                held.reserve(reached.foreign.len());
                for (number, object) in reached.each_foreign(&self.loaded) {
                    let count = held.len();
                    held.extend(object.userdata().and_then(|it| reader.read(it)).map(|it| (number, it)));
                    if held.len() == count {
                        store(state, 1, number as usize, object);
                    }
                    if foreign.is_some() {
                        store(state, 2, number as usize, object);
                    }
                }
            })?;
        }
        Ok(Capture { image, held, others })
    }
}
