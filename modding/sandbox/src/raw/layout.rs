//! Lua's values and tables as they lie in memory. `lobject.h` has the same structs, and `c/tables.h` explains a table.

use std::ffi::{c_int, c_uint, c_void};
use std::{ptr, slice};

use anno_lua::__private::Userdata;
use anno_lua::mlua::ffi::lua_State;

/// Lua's `TValue`. A walk also makes one for an upvalue.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Slot {
    pub(super) value: Payload,
    pub(super) tag: u8,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) union Payload {
    pub(super) address: usize,
    pub(super) integer: i64,
    pub(super) float: f64,
}

/// The tags that `lobject.h` makes of a type, a variant, and a bit for what is collected.
pub(super) mod tag {
    pub(in crate::raw) const NIL: u8 = 0x00;
    pub(in crate::raw) const FALSE: u8 = 0x01;
    pub(in crate::raw) const TRUE: u8 = 0x11;
    pub(in crate::raw) const LIGHT_USERDATA: u8 = 0x02;
    pub(in crate::raw) const INTEGER: u8 = 0x03;
    pub(in crate::raw) const FLOAT: u8 = 0x13;
    pub(in crate::raw) const SHORT_STRING: u8 = 0x44;
    pub(in crate::raw) const LONG_STRING: u8 = 0x54;
    pub(in crate::raw) const TABLE: u8 = 0x45;
    pub(in crate::raw) const USERDATA: u8 = 0x47;
    pub(in crate::raw) const UPVALUE: u8 = 0x49;
    pub(in crate::raw) const IS_COLLECTED: u8 = 0x40;

    /// Lua has several tags for nil.
    #[inline(always)]
    pub(in crate::raw) fn is_nil(tag: u8) -> bool {
        tag & 0x0F == NIL
    }
}

/// Lua's `Table`.
#[repr(C)]
pub(super) struct RawTable {
    next: usize,
    tag: u8,
    marked: u8,
    flags: u8,
    size_bits: u8,
    length: c_uint,
    items: *const Slot,
    nodes: *const Node,
    end_of_nodes: *const Node,
    pub(super) metatable: usize,
}

/// Lua's `Node`: one of a table's entries.
#[repr(C)]
pub(super) struct Node {
    value: Payload,
    value_tag: u8,
    key_tag: u8,
    next: c_int,
    key: Payload,
}

/// As in `c/state.h`.
const IS_READ_ONLY: u8 = 1 << 7;
const IS_UNCHANGED: u8 = 1 << 7;

unsafe extern "C" {
    fn anno_bytes_of(string: *const Slot, length: *mut usize) -> *const u8;
    fn anno_memory_of(userdata: *const Slot, metatable: *mut *const c_void) -> *const c_void;
    pub(super) fn anno_top_value(state: *mut lua_State) -> *const Slot;
}

unsafe extern "C-unwind" {
    pub(super) fn anno_push_object(state: *mut lua_State, object: *const Slot);
}

/// Has the processor begin to load the memory at any address. A large game's objects are not in its cache.
#[inline(always)]
fn prefetch(address: usize) {
    // SAFETY: every x86-64 processor has this instruction, and it cannot fault.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(ptr::without_provenance(address));
    }
    _ = address;
}

impl Slot {
    /// Says that the string or the object in this slot will soon be read.
    #[inline(always)]
    pub(super) fn prefetch(&self) {
        if self.tag & tag::IS_COLLECTED != 0 {
            // SAFETY: it is a string or an object.
            prefetch(unsafe { self.address() });
        }
    }

    #[inline(always)]
    pub(super) fn new(tag: u8, integer: i64) -> Self {
        Self { value: Payload { integer }, tag }
    }

    /// # Safety
    /// The slot must hold a string or an object.
    #[inline(always)]
    pub(super) unsafe fn address(&self) -> usize {
        // SAFETY: the value of a string or an object is an address.
        unsafe { self.value.address }
    }

    /// # Safety
    /// The slot must hold a string, which outlives the result.
    pub(super) unsafe fn bytes<'a>(&self) -> &'a [u8] {
        let mut length = 0;
        // SAFETY: the caller vouches for the string.
        unsafe { slice::from_raw_parts(anno_bytes_of(self, &mut length), length) }
    }

    /// # Safety
    /// An object in the slot must be alive.
    #[inline]
    pub(super) unsafe fn userdata(&self) -> Option<Userdata> {
        let mut metatable = ptr::null();
        // SAFETY: the tag says that it is a userdata.
        let memory = (self.tag == tag::USERDATA).then(|| unsafe { anno_memory_of(self, &mut metatable) })?;
        Some(Userdata { memory, metatable })
    }

    /// # Safety
    /// The slot must hold a table.
    #[inline(always)]
    pub(super) unsafe fn table(&self) -> *mut RawTable {
        // SAFETY: a table is an object.
        ptr::with_exposed_provenance_mut(unsafe { self.address() })
    }
}

/// A walk writes to the header of any table that it meets, so these take pointers and leave no reference to one.
///
/// Each is safe for a table that is alive. The slices are valid until the table changes.
impl RawTable {
    #[inline(always)]
    pub(super) unsafe fn items<'a>(table: *const Self) -> &'a [Slot] {
        // SAFETY: a table with a length has a list.
        unsafe {
            match (*table).length {
                0 => &[],
                length => slice::from_raw_parts((*table).items, length as usize),
            }
        }
    }

    /// Tombstones are among them.
    #[inline(always)]
    pub(super) unsafe fn nodes<'a>(table: *const Self) -> &'a [Node] {
        // SAFETY: both pointers lead into one block, even in a table without entries.
        unsafe {
            slice::from_raw_parts((*table).nodes, (*table).end_of_nodes.offset_from_unsigned((*table).nodes))
        }
    }

    /// Says that the first of its items and entries will soon be read.
    #[inline(always)]
    pub(super) unsafe fn prefetch_parts(table: *const Self) {
        const LINE: usize = 64;
        // SAFETY: the table is alive.
        let (items, nodes) = unsafe { ((*table).items.addr(), (*table).nodes.addr()) };
        [if items == 0 { nodes + 2 * LINE } else { items }, nodes, nodes + LINE]
            .into_iter()
            .for_each(prefetch);
    }

    #[inline(always)]
    pub(super) unsafe fn is_read_only(table: *const Self) -> bool {
        // SAFETY: the table is alive.
        unsafe { (*table).flags & IS_READ_ONLY != 0 }
    }

    /// Lua clears this mark at any change, apart from the removal of the metatable.
    #[inline(always)]
    pub(super) unsafe fn is_marked_unchanged(table: *const Self) -> bool {
        // SAFETY: the table is alive.
        unsafe { (*table).marked & IS_UNCHANGED != 0 }
    }

    #[inline(always)]
    pub(super) unsafe fn mark_unchanged(table: *mut Self, is_unchanged: bool) {
        // SAFETY: the table is alive, and the collector has no use for this bit.
        unsafe {
            (*table).marked = (*table).marked & !IS_UNCHANGED | if is_unchanged { IS_UNCHANGED } else { 0 }
        };
    }
}

impl Node {
    /// The key and the value, unless it is a tombstone.
    #[inline(always)]
    pub(super) fn entry(&self) -> Option<[Slot; 2]> {
        (!tag::is_nil(self.value_tag)).then_some([
            Slot { value: self.key, tag: self.key_tag },
            Slot { value: self.value, tag: self.value_tag },
        ])
    }
}
