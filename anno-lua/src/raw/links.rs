//! Lua values that our userdata keep alive, and those that a whole Lua state shares.
//!
//! Neither a script nor safe Rust can reach any of them, so they are always what we put there.
//!
//! Every function here may raise, so no frame that an error would skip may own anything. Each needs
//! absolute indices of the types that it names, and six free slots.

use std::ffi::{CStr, c_int, c_void};

use mlua::ffi::{self, lua_State};

/// Whether a userdata can hold Lua values. Otherwise they stand in tables with the userdata as a weak key.
const HAS_USER_VALUES: bool = cfg!(any(feature = "lua54", feature = "lua55"));

/// One of the values that a userdata keeps alive.
#[derive(Clone, Copy)]
pub(super) enum Link {
    /// What the userdata's pointers lead into.
    Parent = 1,
    /// A table of the views that lie directly below it.
    Children,
    /// For a store, the metatable of its entities.
    EntityMetatable,
    /// For a store, a weak table of the entities whose slot in `Children` another with the same index has taken.
    Displaced,
}

/// An entry in Lua's registry.
#[derive(Clone, Copy)]
pub(super) enum Shared {
    ViewMetatable = 5,
    AnchorMetatable,
    /// The metatable that makes a table's values weak.
    WeakValues,
    /// A weak table of anchors by their origins' identities.
    Anchors,
    /// Not an entry, but a key in every entity's metatable.
    EntityMark,
    /// The metatable of the entities that handles stand for.
    CurrentEntities,
    /// The methods and properties of entities.
    EntityMembers,
    /// A weak list of objects by their slots.
    Objects,
    /// The address of those slots.
    ObjectSlots,
    /// The metatables of objects by the numbers of their types.
    ObjectMetatables,
    /// The methods and properties of views: by name, and then by type.
    ViewMembers,
    VectorMetatable,
}

/// Only the addresses of these bytes matter. Those for a [`Link`] come first.
static KEYS: [u8; 17] = [0; 17];

impl Shared {
    pub(super) fn key(self) -> *const c_void {
        (&raw const KEYS[self as usize]).cast()
    }

    /// Pushes the entry, or nil, and returns its type.
    ///
    /// # Safety
    /// See the module.
    #[inline]
    pub(super) unsafe fn push(self, state: *mut lua_State) -> c_int {
        // SAFETY: the registry is a table.
        unsafe { ffi::lua_rawgetp(state, ffi::LUA_REGISTRYINDEX, self.key()) }
    }

    /// Pops a value into the entry.
    ///
    /// # Safety
    /// See the module.
    pub(super) unsafe fn set(self, state: *mut lua_State) {
        // SAFETY: the registry is a table.
        unsafe { ffi::lua_rawsetp(state, ffi::LUA_REGISTRYINDEX, self.key()) }
    }
}

/// Pushes a metatable that makes a table weak.
///
/// # Safety
/// See the module.
pub(super) unsafe fn push_weak_metatable(state: *mut lua_State, mode: &CStr) {
    // SAFETY: the table is new, and just below the string.
    unsafe {
        ffi::lua_createtable(state, 1, 1);
        // A Lua that ignores the `__mode` of scripts knows the host's by this address.
        ffi::lua_pushlightuserdata(state, Shared::WeakValues.key().cast_mut());
        ffi::lua_rawseti(state, -2, 1);
        ffi::lua_pushstring(state, mode.as_ptr());
        ffi::lua_setfield(state, -2, c"__mode".as_ptr());
    }
}

/// Pushes a new table whose values are weak.
///
/// # Safety
/// See the module. [`Shared::WeakValues`] must be set.
pub(super) unsafe fn push_weak_table(state: *mut lua_State) {
    // SAFETY: both values are tables.
    unsafe {
        ffi::lua_createtable(state, 0, 0);
        Shared::WeakValues.push(state);
        ffi::lua_setmetatable(state, -2);
    }
}

/// Pushes the userdata's table of children, which is made on first use.
///
/// A table that `keeps` its children saves making them again in each frame. It is weak all the same
/// where links stand in tables, since a child and its parent would there keep each other for ever.
///
/// # Safety
/// As for [`push_weak_table`].
#[inline]
pub(super) unsafe fn push_children(state: *mut lua_State, userdata: c_int, keeps: bool) {
    // SAFETY: this leaves exactly one value, a table.
    unsafe {
        if Link::Children.push(state, userdata) != ffi::LUA_TTABLE {
            ffi::lua_pop(state, 1);
            if keeps && HAS_USER_VALUES {
                ffi::lua_createtable(state, 0, 0)
            } else {
                push_weak_table(state)
            }
            ffi::lua_pushvalue(state, -1);
            Link::Children.set(state, userdata);
        }
    }
}

#[cfg(any(feature = "lua54", feature = "lua55"))]
impl Link {
    /// Pushes a userdata of `size` bytes, with room for the links up to this one.
    ///
    /// # Safety
    /// See the module.
    pub(super) unsafe fn new_userdata(self, state: *mut lua_State, size: usize) -> *mut c_void {
        // SAFETY: there is a free slot.
        unsafe { ffi::lua_newuserdatauv(state, size, self as c_int) }
    }

    /// Pushes the linked value, or nil, and returns its type.
    ///
    /// # Safety
    /// See the module.
    #[inline]
    pub(super) unsafe fn push(self, state: *mut lua_State, userdata: c_int) -> c_int {
        // SAFETY: the caller vouches that this is a full userdata.
        unsafe { ffi::lua_getiuservalue(state, userdata, self as c_int) }
    }

    /// Pops a value into the link.
    ///
    /// # Safety
    /// See the module.
    pub(super) unsafe fn set(self, state: *mut lua_State, userdata: c_int) {
        // SAFETY: as in `push`.
        unsafe { ffi::lua_setiuservalue(state, userdata, self as c_int) };
    }
}

/// The same methods, with the same conditions, for LuaJIT and Luau.
#[cfg(not(any(feature = "lua54", feature = "lua55")))]
impl Link {
    pub(super) unsafe fn new_userdata(self, state: *mut lua_State, size: usize) -> *mut c_void {
        // SAFETY: there is a free slot.
        unsafe { ffi::lua_newuserdata(state, size) }
    }

    pub(super) unsafe fn push(self, state: *mut lua_State, userdata: c_int) -> c_int {
        // SAFETY: the table is just below the key, and the result takes its place.
        unsafe {
            self.push_table(state);
            ffi::lua_pushvalue(state, userdata);
            let kind = ffi::lua_rawget(state, -2);
            ffi::lua_replace(state, -2);
            kind
        }
    }

    pub(super) unsafe fn set(self, state: *mut lua_State, userdata: c_int) {
        // SAFETY: the stack is the value, the table, the key, and the value again.
        unsafe {
            self.push_table(state);
            ffi::lua_pushvalue(state, userdata);
            ffi::lua_pushvalue(state, -3);
            ffi::lua_rawset(state, -3);
            ffi::lua_pop(state, 2);
        }
    }

    unsafe fn push_table(self, state: *mut lua_State) {
        let key = (&raw const KEYS[self as usize]).cast();
        // SAFETY: the registry is a table. A finalizer may make and fill our table while a new one is
        // being made, so the entry is looked up again before it is set.
        unsafe {
            if ffi::lua_rawgetp(state, ffi::LUA_REGISTRYINDEX, key) == ffi::LUA_TTABLE {
                return;
            }
            ffi::lua_pop(state, 1);
            ffi::lua_createtable(state, 0, 0);
            push_weak_metatable(state, c"k");
            ffi::lua_setmetatable(state, -2);
            if ffi::lua_rawgetp(state, ffi::LUA_REGISTRYINDEX, key) != ffi::LUA_TTABLE {
                ffi::lua_pop(state, 1);
                ffi::lua_pushvalue(state, -1);
                ffi::lua_pushvalue(state, -1);
                ffi::lua_rawsetp(state, ffi::LUA_REGISTRYINDEX, key);
            }
            ffi::lua_replace(state, -2);
        }
    }
}

/// Makes the shared tables that views need.
///
/// # Safety
/// See the module.
pub(super) unsafe fn make_tables(state: *mut lua_State) {
    // SAFETY: each step pops what it has pushed.
    unsafe {
        push_weak_metatable(state, c"v");
        Shared::WeakValues.set(state);
        push_weak_table(state);
        Shared::Anchors.set(state);
    }
}
