//! A snapshot of the scripts' objects, and the rewind to it.
//!
//! A snapshot is what one walk has found: the same records as a save has, and beside them the address of each object
//! and string. The [keeper](super::keeper) has those stay alive. A rewind writes each record back into its own object.

use std::ptr;
use std::sync::{Arc, PoisonError, RwLock};

use anno_lua::__private::{NodeReader, ViewStates};
use anno_lua::mlua::ffi::{lua_Integer, lua_State};
use anno_lua::mlua::{self, Lua};

use super::capture::Baseline;
use super::keeper::Content;
use super::layout::{RawTable, Slot, anno_push_object, tag};
use super::walk::{Loaded, Reached, can_change, walk};
use crate::heap::record::read_number;
use crate::heap::{Part, Parts};

unsafe extern "C-unwind" {
    fn anno_rewind_table(state: *mut lua_State, table: *mut RawTable, parts: *const Slot, count: usize);
    fn anno_fill_object(state: *mut lua_State, object: *const Slot, parts: *const Slot, count: lua_Integer);
}

/// All that a baseline's root reached at one time. The default is of no baseline.
#[derive(Default)]
pub struct HeapSnapshot(Option<Arc<RwLock<Content>>>);

impl HeapSnapshot {
    /// Whether it was taken from this baseline, and so can be rewound to.
    pub fn is_of(&self, baseline: &Baseline) -> bool {
        self.content_for(baseline).is_some()
    }

    fn content_for(&self, baseline: &Baseline) -> Option<&RwLock<Content>> {
        let is_same = |it: &Content| ptr::eq(it.loaded.as_ptr(), Arc::as_ptr(&baseline.loaded));
        self.0.as_deref().filter(|content| content.read().is_ok_and(|it| is_same(&it)))
    }

    /// Replaces it with what the root reaches now. After an error it is empty.
    pub fn take(&mut self, lua: &Lua, baseline: &Baseline) -> mlua::Result<()> {
        let is_reused = self.is_of(baseline);
        let content = self.0.take().filter(|_| is_reused).unwrap_or_else(|| {
            let (loaded, views) = (Arc::downgrade(&baseline.loaded), ViewStates::default());
            let content = Arc::new(RwLock::new(Content { loaded, reached: Reached::default(), views }));
            baseline.keeper.keep(&content);
            content
        });
        let (reader, scratch) = (NodeReader::new(lua)?, &mut baseline.buffers().1);
        // SAFETY: nothing here calls into Lua. So nothing raises, and the collector does not ask for the lock.
        unsafe {
            baseline.enter(lua, [None; 2], |_, root, living| {
                let Content { reached, views, .. } =
                    &mut *content.write().unwrap_or_else(PoisonError::into_inner);
                walk(root, (&baseline.loaded, &*living), reached, scratch);
                views.clear();
                for (number, object) in reached.each_foreign(&baseline.loaded) {
                    object.userdata().inspect(|it| views.note(&reader, number - baseline.len() as u32, *it));
                }
            })?;
        }
        self.0 = Some(content);
        Ok(())
    }

    /// The sandbox's function of this name explains it. The memory limit must be lifted.
    pub(crate) fn rewind(&self, lua: &Lua, baseline: &Baseline) -> mlua::Result<()> {
        let content = self.content_for(baseline).expect("the snapshot is of this baseline");
        let Content { reached, views, .. } = &*content.read().unwrap_or_else(PoisonError::into_inner);
        let mut rewind = Rewind { loaded: &baseline.loaded, reached, parts: Vec::new() };
        // What only snapshots have kept may be the scripts' own again. The next collection tells.
        baseline.keeper.set_allowance(0);
        // SAFETY: the keeper has kept each object alive. Without a limit, the collector cannot run until the objects hold
        // each other again. The closure owns nothing.
        unsafe {
            baseline.enter(lua, [None; 2], |state, _, _| {
                rewind.refill_all(state);
                views.rewind(state, &|index| anno_push_object(state, &reached.objects[index as usize]));
            })
        }
    }
}

/// Its methods may raise a Lua error. They are safe while the snapshot's objects are alive.
struct Rewind<'a> {
    loaded: &'a Loaded,
    reached: &'a Reached,
    /// The parts of one object.
    parts: Vec<Slot>,
}

impl Rewind<'_> {
    unsafe fn refill_all(&mut self, state: *mut lua_State) {
        let (loaded, reached) = (self.loaded, self.reached);
        // SAFETY: each object gets the record that a walk has made of it.
        unsafe {
            for object in reached.unchanged.iter().map(|number| &loaded.objects[*number as usize]) {
                if !object.is_unchanged_table() {
                    self.refill(state, &object.slot, loaded.record(object));
                    if object.slot.tag == tag::TABLE {
                        RawTable::mark_unchanged(object.slot.table(), true);
                    }
                }
            }
            let (mut records, mut new) = (reached.records.records(), reached.objects.iter());
            while let Some(number) = read_number(&mut records) {
                let object = match number.checked_sub(1) {
                    Some(number) => &loaded.objects[number as usize].slot,
                    None => new.next().expect("each new object has one record"),
                };
                records = &self.refill(state, object, records)[1..];
            }
        }
    }

    /// `record` begins with the object's kind. Gives the bytes after its parts.
    #[inline(always)]
    unsafe fn refill<'r>(&mut self, state: *mut lua_State, object: &Slot, record: &'r [u8]) -> &'r [u8] {
        let (kind, mut parts) = (record[0], Parts(&record[1..]));
        if !can_change(kind, parts) {
            parts.by_ref().for_each(drop);
            return parts.0;
        }
        self.parts.clear();
        for part in &mut parts {
            self.parts.push(self.value_of(part));
        }
        let (first, count) = (self.parts.as_ptr(), self.parts.len());
        // SAFETY: the parts are those of this object, and are alive.
        unsafe {
            match object.tag {
                tag::TABLE => anno_rewind_table(state, object.table(), first, count),
                _ => anno_fill_object(state, object, first, count as lua_Integer),
            }
        }
        parts.0
    }

    #[inline(always)]
    fn value_of(&self, part: Part) -> Slot {
        let (loaded, reached) = (self.loaded, self.reached);
        match part {
            Part::Nil => Slot::new(tag::NIL, 0),
            Part::Bool(flag) => Slot::new(if flag { tag::TRUE } else { tag::FALSE }, 0),
            Part::Null => Slot::new(tag::LIGHT_USERDATA, 0),
            Part::Integer(number) => Slot::new(tag::INTEGER, number),
            Part::Float(bits) => Slot::new(tag::FLOAT, bits as i64),
            Part::Text(number) => match loaded.texts.get(number as usize) {
                Some(text) => *text,
                None => reached.texts[number as usize - loaded.texts.len()],
            },
            Part::Object(number) => match loaded.objects.get(number as usize) {
                Some(object) => object.slot,
                None => reached.objects[number as usize - loaded.objects.len()],
            },
        }
    }
}
