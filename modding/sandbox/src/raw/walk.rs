//! The one walk over all that scripts can reach, for a checksum, a save or a snapshot. It needs no deep stack.
//!
//! Objects are numbered breadth first. To find a number again without a hash map, the walk keeps it in the object: in
//! place of the pointer with which the collector chains all objects. That is a *stamp*. The pointers are put back before
//! Lua does anything else.
//!
//! Most of what loading has made stays as it is. Such an object is not read again: the walk follows the links that
//! [`Loaded`] has noted for it.

use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::ptr;

use hashbrown::HashMap;

use super::layout::{Node, Payload, RawTable, Slot, tag};
use crate::heap::record::{END, write_number};
use crate::heap::{Builtin, Image, ImageWriter, Kind, Part, Parts};

/// How many objects ahead the walk has the processor load memory. Waiting for that is most of its time otherwise.
const AHEAD: usize = 16;

#[repr(C)]
struct Visitor {
    visit: unsafe extern "C" fn(*mut c_void, *const Slot),
    context: *mut c_void,
}

unsafe extern "C" {
    fn anno_describe(object: *const Slot, visitor: *const Visitor) -> c_int;
}

/// What the first walk has found, when the scripts had loaded. The default, with no objects, is for that walk itself.
///
/// Its strings and its objects are alive, apart from the tables that play has let go of.
#[derive(Default)]
pub(super) struct Loaded {
    pub(super) image: Vec<u8>,
    pub(super) objects: Vec<LoadedObject>,
    pub(super) texts: Vec<Slot>,
    /// The objects that each object held. Those that hold nothing and cannot change are left out.
    links: Vec<u32>,
    /// The number of each object and of each short string, by its address.
    numbers: HashMap<usize, u32>,
    short_texts: HashMap<usize, u32>,
    long_texts: HashMap<&'static [u8], u32>,
}

pub(super) struct LoadedObject {
    pub(super) slot: Slot,
    /// Where its kind and its parts are in the image.
    record: Range<u32>,
    links: Range<u32>,
    can_change: bool,
    had_metatable: bool,
}

/// Whether play can change an object of this kind. Functions hold their variables, and never others.
#[inline(always)]
pub(super) fn can_change(kind: u8, mut parts: Parts<'_>) -> bool {
    const CHANGING: [u8; 3] = [Kind::Table as u8, Kind::Variable as u8, Kind::Coroutine as u8];
    CHANGING.contains(&kind)
        || kind == Kind::Builtin as u8 && parts.take_one() == Part::Integer(Builtin::Gmatch as i64)
}

impl Loaded {
    /// Gives `None` if the image is too large.
    ///
    /// # Safety
    /// `image` must be that of `first`, whose objects must be alive. Its strings must outlive any use of the result.
    pub(super) unsafe fn new(image: Vec<u8>, first: &Reached) -> Option<Self> {
        let (records, mut loaded) = (Image::read(&image, &[])?.loaded, Self::default());
        let changing: Vec<_> = records.iter().map(|it| can_change(it.kind as u8, it.parts())).collect();
        let leads_on = |number: &u32| changing[*number as usize] || records[*number as usize].count > 0;
        for ((record, slot), number) in records.iter().zip(&first.objects).zip(0..) {
            let start = (record.bytes.as_ptr().addr() - image.as_ptr().addr()) as u32;
            let first_link = loaded.links.len() as u32;
            loaded.links.extend(record.parts().filter_map(Part::object).filter(leads_on));
            // SAFETY: the object is alive.
            let (address, had_metatable) =
                unsafe { (slot.address(), slot.tag == tag::TABLE && (*slot.table()).metatable != 0) };
            loaded.numbers.insert(address, number);
            loaded.objects.push(LoadedObject {
                slot: *slot,
                record: start - 1..start + record.bytes.len() as u32,
                links: first_link..loaded.links.len() as u32,
                can_change: changing[number as usize],
                had_metatable,
            });
        }
        for (text, number) in first.texts.iter().zip(0..) {
            // SAFETY: the caller vouches for the strings.
            _ = unsafe {
                match text.tag {
                    tag::LONG_STRING => loaded.long_texts.insert(text.bytes(), number),
                    _ => loaded.short_texts.insert(text.address(), number),
                }
            };
        }
        Some(Self { image, texts: first.texts.clone(), ..loaded })
    }

    /// An object's kind, and then its parts.
    #[inline(always)]
    pub(super) fn record(&self, object: &LoadedObject) -> &[u8] {
        &self.image[object.record.start as usize..object.record.end as usize]
    }
}

impl LoadedObject {
    /// Whether it is a table that nothing has changed since it was marked as being like its record.
    ///
    /// # Safety
    /// The object must be alive, and the marks must be those of its baseline.
    #[inline(always)]
    pub(super) unsafe fn is_unchanged_table(&self) -> bool {
        // SAFETY: the caller vouches for the table.
        self.slot.tag == tag::TABLE
            && unsafe {
                RawTable::is_marked_unchanged(self.slot.table())
                    && self.had_metatable == ((*self.slot.table()).metatable != 0)
            }
    }
}

/// What one walk has found. The next walk uses the same memory.
#[derive(Default)]
pub(super) struct Reached {
    /// A record of each object that is new or has changed.
    pub(super) records: ImageWriter,
    /// The new objects and strings, whose numbers count on from the loaded ones.
    pub(super) objects: Vec<Slot>,
    pub(super) texts: Vec<Slot>,
    /// The numbers of the new objects that are foreign.
    pub(super) foreign: Vec<u32>,
    /// The numbers of the loaded objects that can change.
    pub(super) changed: Vec<u32>,
    pub(super) unchanged: Vec<u32>,
}

impl Reached {
    /// Each new foreign object, with its number.
    #[inline(always)]
    pub(super) fn each_foreign(&self, loaded: &Loaded) -> impl Iterator<Item = (u32, &Slot)> {
        let first = loaded.objects.len();
        let object = move |number: &u32| &self.objects[*number as usize - first];
        self.foreign.iter().enumerate().map(move |(at, number)| {
            self.foreign.get(at + AHEAD).inspect(|later| object(later).prefetch());
            (*number, object(number))
        })
    }
}

/// The memory that a walk needs only while it lasts.
#[derive(Default)]
pub(super) struct Scratch {
    /// The number of each object, as it was met.
    queue: Vec<u32>,
    /// For each loaded object, whether it is in the queue.
    is_met: Vec<bool>,
    /// The address of each object with a stamp, and the pointer that the stamp has replaced.
    stamped: Vec<[usize; 2]>,
    /// The numbers of light userdata and of C functions without upvalues, which have no room for a stamp.
    light: HashMap<usize, u32>,
    /// Lua keeps a long string as often as it is made.
    long_texts: HashMap<&'static [u8], u32>,
}

/// The methods of a walk are safe for the values that the root reaches.
struct Walk<'a> {
    loaded: &'a Loaded,
    /// The list of the baseline's weak table: each loaded object that has not been freed.
    living: &'a [Slot],
    reached: &'a mut Reached,
    scratch: &'a mut Scratch,
}

/// Records each object that `root` reaches, unless it is as it was loaded.
///
/// # Safety
/// The root must be alive, in a sandbox that is locked. `living` must be as [`Walk`] says, and the marks on unchanged
/// tables must be those of `loaded`.
pub(super) unsafe fn walk(
    root: Slot,
    (loaded, living): (&Loaded, &[Slot]),
    reached: &mut Reached,
    scratch: &mut Scratch,
) {
    reached.records.clear();
    [&mut reached.objects, &mut reached.texts].into_iter().for_each(Vec::clear);
    [&mut reached.foreign, &mut reached.changed, &mut reached.unchanged].into_iter().for_each(Vec::clear);
    scratch.is_met.resize(loaded.objects.len(), false);
    let (mut walk, mut done) = (Walk { loaded, living, reached, scratch }, 0);
    // SAFETY: nothing here calls into Lua, so each object that is met stays alive and as it is.
    unsafe {
        walk.part(root);
        while let Some(&number) = walk.scratch.queue.get(done) {
            walk.look_ahead(done);
            match loaded.objects.get(number as usize) {
                Some(object) => walk.visit_loaded(number, object),
                None => walk.visit_new(number),
            }
            done += 1;
        }
    }
}

impl Drop for Walk<'_> {
    fn drop(&mut self) {
        let Scratch { queue, is_met, stamped, light, long_texts } = self.scratch;
        for [address, next] in stamped.drain(..) {
            // SAFETY: the object is alive, and begins with this pointer.
            unsafe { ptr::with_exposed_provenance_mut::<usize>(address).write(next) };
        }
        queue.clear();
        is_met.clear();
        light.clear();
        long_texts.clear();
    }
}

impl Walk<'_> {
    /// Prefetches one object further down the queue, and the parts of a nearer one.
    #[inline(always)]
    unsafe fn look_ahead(&self, done: usize) {
        let Some(ahead) = self.scratch.queue.get(done..=done + AHEAD) else { return };
        let new =
            |number: u32| self.reached.objects.get((number as usize).wrapping_sub(self.loaded.objects.len()));
        match self.loaded.objects.get(ahead[AHEAD] as usize) {
            Some(object) if object.can_change => object.slot.prefetch(),
            _ => _ = new(ahead[AHEAD]).inspect(|object| object.prefetch()),
        }
        if let Some(table) = new(ahead[AHEAD / 2]).filter(|object| object.tag == tag::TABLE) {
            // SAFETY: the walk has met the table.
            unsafe { RawTable::prefetch_parts(table.table()) };
        }
    }

    #[inline(always)]
    unsafe fn visit_new(&mut self, number: u32) {
        let object = self.reached.objects[number as usize - self.loaded.objects.len()];
        self.reached.records.0.push(0);
        // SAFETY: the walk has met the object.
        if unsafe { self.write_record(object) } == Kind::Foreign as u8 {
            self.reached.foreign.push(number);
        }
        self.reached.records.0.push(END);
    }

    #[inline(always)]
    unsafe fn visit_loaded(&mut self, number: u32, object: &LoadedObject) {
        // SAFETY: the walk has met the object.
        unsafe {
            if object.can_change {
                if !object.is_unchanged_table() && !self.is_unchanged_variable(object) {
                    return self.compare_loaded(number, object);
                }
                self.reached.unchanged.push(number);
            }
        }
        for &link in &self.loaded.links[object.links.start as usize..object.links.end as usize] {
            self.meet_loaded(link);
        }
    }

    /// Whether it is a variable that holds the same object as it did. Most of a library's variables are.
    #[inline(always)]
    unsafe fn is_unchanged_variable(&self, object: &LoadedObject) -> bool {
        if object.slot.tag != tag::UPVALUE {
            return false;
        }
        let Part::Object(was) = Parts(&self.loaded.record(object)[1..]).take_one() else { return false };
        // SAFETY: an upvalue has the pointer to its value after its header of two words.
        unsafe {
            let value = **ptr::with_exposed_provenance::<*const Slot>(object.slot.address()).add(2);
            self.is_loaded_as(was, value)
        }
    }

    /// Another object may have got the address of a loaded table that has been freed.
    #[inline(always)]
    unsafe fn is_loaded_as(&self, number: u32, value: Slot) -> bool {
        let loaded = &self.loaded.objects[number as usize].slot;
        // SAFETY: values of one tag are both objects.
        (loaded.tag == value.tag && unsafe { loaded.address() == value.address() })
            && (value.tag != tag::TABLE
                || self.living.get(number as usize).is_some_and(|it| it.tag == tag::TABLE))
    }

    /// Writes the record of a loaded object, and takes it back if it is as it was.
    #[inline(never)]
    unsafe fn compare_loaded(&mut self, number: u32, object: &LoadedObject) {
        let start = self.reached.records.0.len();
        write_number(&mut self.reached.records.0, u64::from(number) + 1);
        let kind_at = self.reached.records.0.len();
        // SAFETY: the walk has met the object.
        unsafe { self.write_record(object.slot) };
        let bytes = &mut self.reached.records.0;
        let is_unchanged = bytes[kind_at..] == *self.loaded.record(object);
        if is_unchanged {
            bytes.truncate(start);
            self.reached.unchanged.push(number);
        } else {
            bytes.push(END);
            self.reached.changed.push(number);
        }
        if object.slot.tag == tag::TABLE {
            // SAFETY: as above.
            unsafe { RawTable::mark_unchanged(object.slot.table(), is_unchanged) };
        }
    }

    /// Writes an object's kind and parts, and gives the kind.
    #[inline(always)]
    unsafe fn write_record(&mut self, object: Slot) -> u8 {
        unsafe extern "C" fn visit(walk: *mut c_void, slot: *const Slot) {
            // SAFETY: `anno_describe` passes on the walk, and a part of an object that the walk has met.
            unsafe {
                let walk = &mut *walk.cast::<Walk<'_>>();
                walk.part(*slot).write(&mut walk.reached.records.0);
            }
        }
        let kind_at = self.reached.records.0.len();
        self.reached.records.0.push(Kind::Table as u8);
        // SAFETY: the object is alive, and nothing else uses the walk during the call to C.
        unsafe {
            if object.tag == tag::TABLE {
                self.write_table(object.table());
                return Kind::Table as u8;
            }
            let kind = anno_describe(&object, &Visitor { visit, context: (&raw mut *self).cast() }) as u8;
            self.reached.records.0[kind_at] = kind;
            kind
        }
    }

    #[inline(always)]
    unsafe fn write_table(&mut self, table: *const RawTable) {
        // SAFETY: the table is alive. There is room for every part, and `part` leaves the records alone.
        unsafe {
            let (items, nodes) = (RawTable::items(table), RawTable::nodes(table));
            let metatable = match (*table).metatable {
                _ if RawTable::is_read_only(table) => Part::Bool(true),
                0 => Part::Nil,
                address => self.part(Slot { value: Payload { address }, tag: tag::TABLE }),
            };
            self.reached.records.0.reserve((2 + items.len() + 2 * nodes.len()) * Part::LONGEST);
            let start = self.reached.records.0.as_mut_ptr();
            let mut end = put(start.add(self.reached.records.0.len()), metatable);
            end = put(end, Part::Integer(items.len() as i64));
            for (at, item) in items.iter().enumerate() {
                items.get(at + AHEAD).inspect(|later| later.prefetch());
                end = self.put_value(end, *item);
            }
            for (at, node) in nodes.iter().enumerate() {
                nodes
                    .get(at + AHEAD)
                    .and_then(Node::entry)
                    .inspect(|later| later.iter().for_each(Slot::prefetch));
                let Some([key, value]) = node.entry() else { continue };
                end = self.put_value(end, key);
                end = self.put_value(end, value);
            }
            self.reached.records.0.set_len(end.offset_from_unsigned(start));
        }
    }

    /// [`put`] for a value. The commonest tags each get code of their own.
    #[inline(always)]
    unsafe fn put_value(&mut self, to: *mut u8, slot: Slot) -> *mut u8 {
        // SAFETY: the caller vouches for the value and for the room.
        unsafe {
            if slot.tag == tag::SHORT_STRING {
                put(to, Part::Text(self.number_of(slot)))
            } else if slot.tag == tag::INTEGER {
                put(to, Part::Integer(slot.value.integer))
            } else {
                put(to, self.part(slot))
            }
        }
    }

    #[inline(always)]
    unsafe fn part(&mut self, slot: Slot) -> Part {
        // SAFETY: the tag says which field of the value is set.
        unsafe {
            match slot.tag {
                tag::SHORT_STRING | tag::LONG_STRING => Part::Text(self.number_of(slot)),
                tag if tag & tag::IS_COLLECTED != 0 => Part::Object(self.number_of(slot)),
                tag::INTEGER => Part::Integer(slot.value.integer),
                // No script can tell one NaN from another, and processors differ in them.
                tag::FLOAT if slot.value.float.is_nan() => Part::Float(0x7FF8 << 48),
                tag::FLOAT => Part::Float(slot.value.float.to_bits()),
                tag::FALSE | tag::TRUE => Part::Bool(slot.tag == tag::TRUE),
                tag::LIGHT_USERDATA if slot.address() == 0 => Part::Null,
                tag if tag::is_nil(tag) => Part::Nil,
                _ => Part::Object(self.number_of_light(slot)),
            }
        }
    }

    /// The number of a string or of an object that is collected. A stamp is odd, and no pointer to an object is.
    #[inline(always)]
    unsafe fn number_of(&mut self, slot: Slot) -> u32 {
        // SAFETY: whatever is collected begins with a pointer.
        unsafe {
            let word = ptr::with_exposed_provenance::<usize>(slot.address()).read();
            if word & 1 == 1 { (word >> 1) as u32 } else { self.stamp(slot) }
        }
    }

    #[inline(never)]
    unsafe fn stamp(&mut self, slot: Slot) -> u32 {
        // SAFETY: the value is collected. Dropping the walk takes the stamp away.
        unsafe {
            let number = match slot.tag {
                tag::SHORT_STRING | tag::LONG_STRING => self.meet_text(slot),
                _ => self.meet(slot),
            };
            let first_word = ptr::with_exposed_provenance_mut::<usize>(slot.address());
            self.scratch.stamped.push([slot.address(), first_word.read()]);
            first_word.write((number as usize) << 1 | 1);
            number
        }
    }

    #[inline(never)]
    unsafe fn number_of_light(&mut self, slot: Slot) -> u32 {
        // SAFETY: the value is an address.
        let address = unsafe { slot.address() };
        self.scratch.light.get(&address).copied().unwrap_or_else(|| {
            // SAFETY: as above.
            let number = unsafe { self.meet(slot) };
            self.scratch.light.insert(address, number);
            number
        })
    }

    #[inline(always)]
    unsafe fn meet_text(&mut self, slot: Slot) -> u32 {
        let next = (self.loaded.texts.len() + self.reached.texts.len()) as u32;
        // SAFETY: the string is alive, and so is each loaded one.
        let number = unsafe {
            if slot.tag == tag::LONG_STRING {
                let loaded = self.loaded.long_texts.get(slot.bytes()).copied();
                loaded.unwrap_or_else(|| *self.scratch.long_texts.entry(slot.bytes()).or_insert(next))
            } else {
                self.loaded.short_texts.get(&slot.address()).copied().unwrap_or(next)
            }
        };
        if number == next {
            self.reached.texts.push(slot);
        }
        number
    }

    #[inline(always)]
    unsafe fn meet(&mut self, slot: Slot) -> u32 {
        // SAFETY: the value is an object.
        unsafe {
            if let Some(&number) = self.loaded.numbers.get(&slot.address())
                && self.is_loaded_as(number, slot)
            {
                self.meet_loaded(number);
                return number;
            }
        }
        let number = (self.loaded.objects.len() + self.reached.objects.len()) as u32;
        self.reached.objects.push(slot);
        self.scratch.queue.push(number);
        number
    }

    #[inline(always)]
    fn meet_loaded(&mut self, number: u32) {
        if !std::mem::replace(&mut self.scratch.is_met[number as usize], true) {
            self.scratch.queue.push(number);
        }
    }
}

/// Writes a part as [`Part::write`] does, and gives its end.
///
/// # Safety
/// There must be room for [`Part::LONGEST`] bytes.
#[inline(always)]
unsafe fn put(mut to: *mut u8, part: Part) -> *mut u8 {
    let (mut first, bits) = part.encode();
    // SAFETY: the caller vouches for the room.
    unsafe {
        while first > 0x7F {
            to.write(first as u8 | 0x80);
            (to, first) = (to.add(1), first >> 7);
        }
        to.write(first as u8);
        let Some(bits) = bits else { return to.add(1) };
        to.add(1).cast::<[u8; 8]>().write(bits.to_le_bytes());
        to.add(9)
    }
}
