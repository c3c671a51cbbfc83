//! The userdata of an object: a pointer to its [slot](crate::interned), with no finalizer.
//!
//! A weak list has the userdata of each slot, so equal values are one Lua value for as long as a script can tell.

use std::any::TypeId;
use std::cell::{Ref, RefCell};
use std::ffi::{CStr, c_int, c_void};
use std::ptr::NonNull;

use anno_core::__private::object::{AnyObject, type_number};
use anno_core::shape::Shape;
use mlua::ffi::{self, lua_State};
use mlua::{Lua, Result, Table, Value};

use super::links::{Link, Shared, push_weak_metatable};
use crate::interned::{Interned, Slot};

#[derive(Clone, Copy)]
#[repr(C)]
struct SlotRef {
    /// The address of [`Shared::Objects`].
    mark: usize,
    slot: *const Slot,
    generation: u64,
}

/// The size of the userdata. mlua's own have a whole number of words, and a node is larger, so safe code can make no other
/// userdata of this size. Asking for that takes half as long as comparing metatables.
const SIZE: usize = size_of::<SlotRef>() + 3;

const _: () = assert!(SIZE < size_of::<super::node::Node>());

/// An object with a longer identity takes as much of Lua's memory too, so that a limit on that covers it.
const SMALL: usize = 64;

/// Keeps the slots of a Lua state in its data, which mlua drops after the state. The registry has the pointer too.
struct Slots(NonNull<RefCell<Interned>>);

// SAFETY: the slots are reached only while the Lua state is locked, and move with it. Objects are `Send`.
unsafe impl Send for Slots {}

impl Drop for Slots {
    fn drop(&mut self) {
        // SAFETY: `add_metatable` has leaked this box, and no script runs any more.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}

/// The value at `index`, if it is an object. It cannot raise.
///
/// # Safety
/// `index` must be within the frame's room, and the result may be used only while the value is on the stack.
#[inline(always)]
pub(super) unsafe fn at<'a>(state: *mut lua_State, index: c_int) -> Option<Ref<'a, AnyObject>> {
    // SAFETY: a light userdata has the length 0. One of a C library's could have this size, but not the mark.
    unsafe {
        let memory = ffi::lua_touserdata(state, index);
        let is_object = !memory.is_null()
            && ffi::lua_rawlen(state, index) == SIZE
            && (*memory.cast::<SlotRef>()).mark == Shared::Objects.key().addr();
        if is_object { in_memory(memory) } else { None }
    }
}

/// # Safety
/// `memory` must be that of an object's userdata, in a Lua state that is locked while the result is used.
#[inline(always)]
pub(super) unsafe fn in_memory<'a>(memory: *const c_void) -> Option<Ref<'a, AnyObject>> {
    // SAFETY: a slot lives as long as the state.
    let (SlotRef { generation, .. }, slot) =
        unsafe { (*memory.cast::<SlotRef>(), &*(*memory.cast::<SlotRef>()).slot) };
    let object = slot.object.try_borrow().ok().filter(|_| slot.generation.get() == generation)?;
    Ref::filter_map(object, Option::as_ref).ok()
}

/// The key of a type in Lua's tables. Not every Lua has a number that holds 64 bits.
pub(crate) fn key_of_type(id: TypeId) -> f64 {
    (type_number(id) >> 11) as f64
}

/// The slots, if the state has been prepared for objects. It cannot raise.
///
/// # Safety
/// A slot of the stack must be free, and the state be locked while the result is used.
unsafe fn slots<'a>(state: *mut lua_State) -> Option<&'a RefCell<Interned>> {
    // SAFETY: only `add_metatable` sets this entry.
    unsafe {
        Shared::ObjectSlots.push(state);
        let slots = ffi::lua_touserdata(state, -1).cast::<RefCell<Interned>>();
        ffi::lua_pop(state, 1);
        slots.as_ref()
    }
}

/// An object that has its slot, and may not have a userdata yet. It has no destructor.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    slot_ref: SlotRef,
    /// Its key in the weak list.
    key: ffi::lua_Integer,
    id: TypeId,
    size: usize,
}

impl Placed {
    /// Finds or makes the slot of an object, which `make` gives if it is new. It cannot raise. Gives `None` in a state that
    /// is not prepared for objects.
    ///
    /// # Safety
    /// Two slots of the stack must be free.
    pub(super) unsafe fn new(
        state: *mut lua_State,
        identity: &[u8],
        id: TypeId,
        make: impl FnOnce() -> Option<AnyObject>,
    ) -> Option<Self> {
        // SAFETY: where there are slots, there is the weak list.
        let has_userdata = |index: usize| unsafe {
            Shared::Objects.push(state);
            let kind = ffi::lua_rawgeti(state, -1, index as ffi::lua_Integer + 1);
            ffi::lua_pop(state, 2);
            kind != ffi::LUA_TNIL
        };
        // SAFETY: the caller vouches for the stack.
        let mut slots = unsafe { slots(state) }?.try_borrow_mut().ok()?;
        let (index, slot) = slots.intern(identity, make, has_userdata)?;
        let slot_ref =
            SlotRef { mark: Shared::Objects.key().addr(), slot, generation: slot.generation.get() };
        Some(Self { slot_ref, key: index as ffi::lua_Integer + 1, id, size: identity.len() })
    }

    /// Pushes the object's one Lua value. It makes its own room. Placing another object first may take this one's slot.
    ///
    /// # Safety
    /// The state must be the one that it was placed in. A Lua error must skip no destructor.
    pub(super) unsafe fn push(self, state: *mut lua_State) {
        // SAFETY: the stack is the weak list and the object. Where there is that list, there is a metatable under 0.
        unsafe {
            ffi::luaL_checkstack(state, 9, std::ptr::null());
            Shared::Objects.push(state);
            if ffi::lua_rawgeti(state, -1, self.key) != ffi::LUA_TUSERDATA {
                ffi::lua_pop(state, 1);
                Link::Parent.new_userdata(state, SIZE).cast::<SlotRef>().write(self.slot_ref);
                let object = ffi::lua_gettop(state);
                // Luau's userdata is hardly larger than its place in the weak list, which counts as live memory. Without some
                // more garbage for each, every cycle of the collector would wait longer than the last.
                if cfg!(feature = "luau") {
                    Link::Parent.new_userdata(state, 2 * SMALL);
                    ffi::lua_pop(state, 1);
                }
                if self.size > SMALL {
                    Link::Parent.new_userdata(state, 2 * self.size.next_multiple_of(8));
                    Link::Parent.set(state, object);
                }
                Shared::ObjectMetatables.push(state);
                ffi::lua_pushnumber(state, key_of_type(self.id));
                if ffi::lua_rawget(state, -2) != ffi::LUA_TTABLE {
                    ffi::lua_pop(state, 1);
                    ffi::lua_rawgeti(state, -1, 0);
                }
                ffi::lua_setmetatable(state, object);
                ffi::lua_settop(state, object);
                // Only a script's finalizer, which may run at any allocation, can have taken the slot meanwhile.
                if (*self.slot_ref.slot).generation.get() != self.slot_ref.generation {
                    fail(state, c"a call into the game was cut short");
                }
                ffi::lua_pushvalue(state, object);
                ffi::lua_rawseti(state, -3, self.key);
            }
            ffi::lua_replace(state, -2);
        }
    }
}

#[cold]
unsafe fn fail(state: *mut lua_State, message: &CStr) -> ! {
    // SAFETY: the callers have made room, and own nothing.
    unsafe {
        ffi::lua_pushstring(state, message.as_ptr());
        ffi::lua_error(state)
    }
}

/// Pushes the one Lua value of an object. It makes its own room.
///
/// # Safety
/// A Lua error must skip no destructor.
pub(super) unsafe fn push(state: *mut lua_State, identity: &[u8], object: &AnyObject) {
    // SAFETY: nothing with a destructor is left when Lua is called. A sweep runs the game's `Drop`, which may panic.
    unsafe {
        ffi::luaL_checkstack(state, 2, std::ptr::null());
        let place = || Placed::new(state, identity, object.value().shape().id(), || Some(object.clone()));
        match super::relay::guard(place) {
            Ok(Some(placed)) => placed.push(state),
            _ => fail(state, c"this object cannot be given to Lua now"),
        }
    }
}

/// Makes `metatable` that of the objects of one type from now on, or of every type that has none of its own. That one must
/// come first, and prepares the state. Each type gets only one, and nothing else may ever be given it.
pub(crate) fn add_metatable(lua: &Lua, shape: Option<&Shape>, metatable: &Table) -> Result<()> {
    if lua.app_data_ref::<Slots>().is_none() {
        lua.set_app_data(Slots(Box::leak(Box::<RefCell<Interned>>::default()).into()));
    }
    let slots = lua.app_data_ref::<Slots>().expect("they have just been set").0;
    // SAFETY: `exec_raw` runs this under `pcall` in a new frame, with the metatable at index 1.
    unsafe {
        lua.exec_raw(metatable, |state| {
            if Shared::ObjectMetatables.push(state) != ffi::LUA_TTABLE {
                ffi::lua_createtable(state, 0, 0);
                ffi::lua_pushvalue(state, -1);
                Shared::ObjectMetatables.set(state);
            }
            ffi::lua_pushnumber(state, shape.map_or(0.0, |shape| key_of_type(shape.id())));
            ffi::lua_pushvalue(state, 1);
            ffi::lua_rawset(state, -3);
            if shape.is_none() {
                ffi::lua_createtable(state, 0, 0);
                push_weak_metatable(state, c"v");
                ffi::lua_setmetatable(state, -2);
                Shared::Objects.set(state);
                ffi::lua_pushlightuserdata(state, slots.as_ptr().cast());
                Shared::ObjectSlots.set(state);
            }
            ffi::lua_settop(state, 0);
        })
    }
}

/// The Lua value of an object.
pub(crate) fn to_lua(lua: &Lua, identity: &str, object: &AnyObject) -> Result<Value> {
    // SAFETY: this runs under `pcall`, and holds only references.
    unsafe { lua.exec_raw((), |state| push(state, identity.as_bytes(), object)) }
}

/// The object that `value` is, if it is one of this Lua state.
pub(crate) fn of(lua: &Lua, value: &Value) -> Result<Option<AnyObject>> {
    let mut found = None;
    if value.is_userdata() && value.weak_lua().is_some_and(|home| *home == lua.weak()) {
        // SAFETY: the value is at index 1 of a new frame, and nothing here raises.
        unsafe {
            lua.exec_raw::<()>(value, |state| {
                found = at(state, 1).map(|object| object.clone());
                ffi::lua_settop(state, 0);
            })?;
        }
    }
    Ok(found)
}

/// Lends the objects of a Lua state to `use_them`, if it has been prepared for any.
pub(crate) fn with_all<R>(lua: &Lua, use_them: impl FnOnce(&mut Interned) -> R) -> Option<R> {
    // SAFETY: the state is locked for as long as its data is borrowed.
    lua.app_data_ref::<Slots>()
        .and_then(|slots| Some(use_them(&mut *unsafe { slots.0.as_ref() }.try_borrow_mut().ok()?)))
}
