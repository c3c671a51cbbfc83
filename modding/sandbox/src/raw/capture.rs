//! The one walk over all that scripts can reach. It reads Lua's own memory through `c/objects.c`, and needs no deep stack.

use std::collections::VecDeque;
use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::slice;

use anno_lua::mlua::ffi::{self, lua_State};
use anno_lua::mlua::{self, Lua, Table};
use hashbrown::HashMap;

use super::SHARED;
use crate::heap::record::{END, write_number};
use crate::heap::{ImageWriter, Kind, Part};

/// Lua's `TValue`.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Slot {
    value: Payload,
    tag: u8,
}

#[derive(Clone, Copy)]
#[repr(C)]
union Payload {
    address: usize,
    integer: i64,
    float: f64,
}

/// The tags that `lobject.h` makes of a type, a variant, and a bit for what is collected.
const FALSE: u8 = 0x01;
const TRUE: u8 = 0x11;
const LIGHT_USERDATA: u8 = 0x02;
const INTEGER: u8 = 0x03;
const FLOAT: u8 = 0x13;
const SHORT_STRING: u8 = 0x44;
const LONG_STRING: u8 = 0x54;
const TABLE: u8 = 0x45;

#[repr(C)]
struct Visitor {
    visit: unsafe extern "C" fn(*mut c_void, *const Slot),
    context: *mut c_void,
}

unsafe extern "C" {
    fn anno_describe(object: *const Slot, visitor: *const Visitor) -> c_int;
    fn anno_bytes_of(string: *const Slot, length: *mut usize) -> *const u8;
    fn anno_top_value(state: *mut lua_State) -> *const Slot;
}

unsafe extern "C-unwind" {
    pub(super) fn anno_push_object(state: *mut lua_State, object: *const Slot);
}

/// The objects that could be reached from a root when the scripts had loaded.
pub struct Baseline {
    root: Table,
    image: Vec<u8>,
    /// For each object: its address, and where its kind and parts are in `image`.
    records: Vec<(usize, Range<usize>)>,
    /// Each object, from 1. The values are weak, so that a table which play has let go of is freed.
    pub(super) objects: Table,
    /// Each string from 1, and then each object that is no table. The host's caches would make some of those anew.
    pub(super) pinned: Table,
    pub(super) texts: Vec<Slot>,
}

/// The state of one walk. Every address in it is of a value that the root reaches, or that the baseline holds.
#[derive(Default)]
struct Walk {
    writer: ImageWriter,
    /// The number of each object and string that is known, by its address.
    numbers: HashMap<usize, u32>,
    text_numbers: HashMap<usize, u32>,
    /// Lua keeps a long string as often as it is made.
    long_texts: HashMap<&'static [u8], u32>,
    texts: Vec<Slot>,
    /// For each loaded object, whether the walk has met it.
    is_met: Vec<bool>,
    object_count: u32,
    pending: VecDeque<(u32, Slot)>,
    /// The new objects that are foreign. In the first walk, all objects and their records.
    listed: Vec<(u32, Slot, Range<usize>)>,
}

/// # Safety
/// The slot must hold a string, which outlives the result.
unsafe fn bytes_of<'a>(string: &Slot) -> &'a [u8] {
    let mut length = 0;
    // SAFETY: the caller vouches for the string.
    unsafe { slice::from_raw_parts(anno_bytes_of(string, &mut length), length) }
}

impl Walk {
    /// # Safety
    /// The value must stay alive while the walk is used.
    #[inline(always)]
    unsafe fn part(&mut self, slot: &Slot) -> Part {
        // SAFETY: the tag says which field of the value is set.
        unsafe {
            match slot.tag {
                SHORT_STRING | LONG_STRING => Part::Text(match self.text_numbers.get(&slot.value.address) {
                    Some(&number) => number,
                    None => self.add_text(slot),
                }),
                INTEGER => Part::Integer(slot.value.integer),
                // No script can tell one NaN from another, and processors differ in them.
                FLOAT if slot.value.float.is_nan() => Part::Float(0x7FF8 << 48),
                FLOAT => Part::Float(slot.value.float.to_bits()),
                FALSE | TRUE => Part::Bool(slot.tag == TRUE),
                LIGHT_USERDATA if slot.value.address == 0 => Part::Null,
                tag if tag & 0x0F == 0 => Part::Nil,
                _ => Part::Object(self.meet(slot, slot.value.address)),
            }
        }
    }

    /// # Safety
    /// As for [`part`](Self::part), and the slot must hold a string.
    unsafe fn add_text(&mut self, slot: &Slot) -> u32 {
        let next = self.texts.len() as u32;
        // SAFETY: the caller vouches for the string.
        let (address, bytes) = unsafe { (slot.value.address, bytes_of(slot)) };
        let number =
            if slot.tag == LONG_STRING { *self.long_texts.entry(bytes).or_insert(next) } else { next };
        self.texts.extend((number == next).then_some(slot));
        self.text_numbers.insert(address, number);
        number
    }

    fn meet(&mut self, slot: &Slot, address: usize) -> u32 {
        let number = *self.numbers.entry(address).or_insert(self.object_count);
        let is_new = number == self.object_count;
        self.object_count += u32::from(is_new);
        if is_new || self.is_met.get_mut(number as usize).is_some_and(|met| !std::mem::replace(met, true)) {
            self.pending.push_back((number, *slot));
        }
        number
    }

    /// Records each object that the value on top of the stack reaches, unless it is as in the baseline.
    ///
    /// # Safety
    /// The state must be a sandbox's, and no script may run while the walk is used.
    unsafe fn record_all(&mut self, state: *mut lua_State, baseline: Option<&Baseline>) {
        unsafe extern "C" fn visit(walk: *mut c_void, slot: *const Slot) {
            // SAFETY: `anno_describe` passes on the walk, and a part of an object that the walk has met.
            unsafe {
                let walk = &mut *walk.cast::<Walk>();
                walk.part(&*slot).write(&mut walk.writer.0);
            }
        }
        // SAFETY: the root is on the stack.
        unsafe { self.part(&*anno_top_value(state)) };
        while let Some((number, object)) = self.pending.pop_front() {
            let loaded = baseline.and_then(|it| Some(&it.image[it.records.get(number as usize)?.1.clone()]));
            let start = self.writer.0.len();
            write_number(&mut self.writer.0, loaded.map_or(0, |_| u64::from(number) + 1));
            let kind_at = self.writer.0.len();
            self.writer.0.push(0);
            // SAFETY: the object is alive, and nothing else uses the walk during the call.
            let kind =
                unsafe { anno_describe(&object, &Visitor { visit, context: (&raw mut *self).cast() }) };
            let bytes = &mut self.writer.0;
            bytes[kind_at] = kind as u8;
            if loaded == Some(&bytes[kind_at..]) {
                bytes.truncate(start);
                continue;
            }
            if baseline.is_none() || kind == Kind::Foreign as c_int {
                self.listed.push((number, object, kind_at..bytes.len()));
            }
            bytes.push(END);
        }
    }

    /// The bytes, with the strings from `first` on.
    ///
    /// # Safety
    /// As for [`record_all`](Self::record_all).
    unsafe fn finish(&mut self, first: usize) -> Vec<u8> {
        // SAFETY: the walk has met these strings.
        std::mem::take(&mut self.writer)
            .finish(self.texts[first..].iter().map(|text| unsafe { bytes_of(text) }))
    }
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

impl Baseline {
    /// Records what `root` reaches. Also gives a table of the [foreign](Kind::Foreign) objects, by their numbers.
    pub fn take(lua: &Lua, root: Table) -> mlua::Result<(Self, Table)> {
        let (mut walk, mut image) = (Walk::default(), Vec::new());
        // Only a sandbox has this, and so only our own Lua gets past it.
        let shared: Table = lua.named_registry_value(&SHARED.to_string_lossy())?;
        let (objects, pinned, foreign) = (lua.create_table()?, lua.create_table()?, lua.create_table()?);
        // SAFETY: no script runs, and the root keeps all that the walk meets alive. The closure owns nothing when it
        // calls Lua.
        unsafe {
            lua.exec_raw::<()>((&objects, &pinned, &foreign, &root), |state| {
                walk.record_all(state, None);
                image = walk.finish(0);
                (1..).zip(&walk.texts).for_each(|(key, text)| store(state, 2, key, text));
                for (number, object, record) in &walk.listed {
                    store(state, 1, *number as usize + 1, object);
                    if object.tag != TABLE {
                        ffi::lua_rawgeti(state, 1, ffi::lua_Integer::from(*number) + 1);
                        ffi::lua_rawseti(state, 2, ffi::lua_rawlen(state, 2) as ffi::lua_Integer + 1);
                    }
                    if image[record.start] == Kind::Foreign as u8 {
                        store(state, 3, *number as usize, object);
                    }
                }
            })?;
        }
        objects.set_metatable(Some(shared.get("weak_values")?))?;
        // SAFETY: an object's value is an address.
        let records =
            walk.listed.into_iter().map(|(_, object, record)| (unsafe { object.value.address }, record));
        Ok((Self { root, image, records: records.collect(), objects, pinned, texts: walk.texts }, foreign))
    }

    /// The first run of bytes of an [`Image`](crate::heap::Image).
    pub fn image(&self) -> &[u8] {
        &self.image
    }

    pub(super) fn len(&self) -> usize {
        self.records.len()
    }

    /// The second run of bytes, and a table of the new foreign objects by their numbers.
    pub fn changes(&self, lua: &Lua) -> mlua::Result<(Vec<u8>, Table)> {
        let mut image = Vec::new();
        let mut walk =
            Walk { is_met: vec![false; self.len()], object_count: self.len() as u32, ..Walk::default() };
        let foreign = lua.create_table()?;
        // SAFETY: as in `take`. mlua has checked that the tables are of this state. An object that is still in the weak
        // table has not been freed, so no other has its address.
        unsafe {
            lua.exec_raw::<()>((&self.objects, &foreign, &self.root), |state| {
                for (number, (address, _)) in (0..).zip(&self.records) {
                    if ffi::lua_rawgeti(state, 1, ffi::lua_Integer::from(number) + 1) != ffi::LUA_TNIL {
                        walk.numbers.insert(*address, number);
                    }
                    ffi::lua_pop(state, 1);
                }
                self.texts.iter().for_each(|text| _ = walk.add_text(text));
                walk.record_all(state, Some(self));
                image = walk.finish(self.texts.len());
                walk.listed.iter().for_each(|(number, object, _)| store(state, 2, *number as usize, object));
            })?;
        }
        Ok((image, foreign))
    }
}
