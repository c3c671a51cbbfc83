//! A userdata that owns a Rust value for our C functions. An [`Origin`] has one in each Lua state, so
//! that its views need no finalizers.
//!
//! The `unsafe` functions here have the conditions of those in [`links`](super::links).

use std::any::Any;
use std::cell::{Ref, RefCell};
use std::ffi::c_int;
use std::sync::Arc;

use mlua::ffi::{self, lua_State};
use mlua::{Lua, MaybeSend, MaybeSync, Value};

use super::links::{Link, Shared};
use crate::origin::Origin;

/// The finalizer knows only the first field, whose type is the same for every `T`.
#[repr(C)]
pub(super) struct Anchor<T> {
    owner: Ownership,
    value: *const T,
}

/// It is empty once the anchor has been finalized. A script's own finalizer can still reach it after that.
type Ownership = RefCell<Option<Arc<dyn Any>>>;

impl<T> Anchor<T> {
    #[inline(always)]
    pub(super) fn value(&self) -> Option<Ref<'_, T>> {
        let owner = self.owner.try_borrow().ok().filter(|owner| owner.is_some())?;
        // SAFETY: the owner holds the value, and stays for as long as it is borrowed.
        Some(Ref::map(owner, |_| unsafe { &*self.value }))
    }

    pub(super) fn share(&self) -> Option<Arc<T>> {
        let _alive = self.value()?;
        // SAFETY: the pointer is that of an `Arc<T>` which is alive.
        unsafe {
            Arc::increment_strong_count(self.value);
            Some(Arc::from_raw(self.value))
        }
    }
}

/// What a new anchor must keep alive.
///
/// Luau drops userdata in the middle of a collection, where only mlua can keep a `Drop` from calling
/// into Lua. So there a userdata of mlua's owns the value, and the anchor's `Arc` is not counted.
pub(super) fn keeper<T: 'static>(lua: &Lua, value: &Arc<T>) -> mlua::Result<Value>
where
    Arc<T>: MaybeSend + MaybeSync,
{
    if cfg!(feature = "luau") {
        lua.create_any_userdata(value.clone()).map(Value::UserData)
    } else {
        Ok(Value::Nil)
    }
}

/// Pushes a new anchor.
///
/// # Safety
/// See the module. `keeper` must be the index of the value's [`keeper`].
pub(super) unsafe fn push_new<T: 'static>(state: *mut lua_State, value: &Arc<T>, keeper: c_int) {
    // SAFETY: the anchor is empty until it has its finalizer, so an error leaks nothing. Luau has no
    // finalizers that a script could use, so there the keeper lives as long as the anchor can be reached.
    unsafe {
        let anchor = Link::Displaced.new_userdata(state, size_of::<Anchor<T>>()).cast::<Anchor<T>>();
        anchor.write(Anchor { owner: RefCell::new(None), value: Arc::as_ptr(value) });
        let at = ffi::lua_gettop(state);
        ffi::lua_pushvalue(state, keeper);
        Link::Parent.set(state, at);
        push_metatable(state);
        ffi::lua_setmetatable(state, at);
        let owner: Arc<T> = if cfg!(feature = "luau") { std::ptr::read(value) } else { value.clone() };
        (&raw mut (*anchor).owner).write(RefCell::new(Some(owner)));
    }
}

/// Pushes the origin's anchor, or nil, and says whether it has one.
///
/// # Safety
/// See the module.
pub(super) unsafe fn push_existing(state: *mut lua_State, origin: &Origin) -> bool {
    // SAFETY: the table of anchors is just below the key, and the result takes its place.
    unsafe {
        if Shared::Anchors.push(state) != ffi::LUA_TTABLE {
            return false;
        }
        push_identity(state, origin);
        let exists = ffi::lua_rawget(state, -2) == ffi::LUA_TUSERDATA;
        ffi::lua_replace(state, -2);
        exists
    }
}

/// Pushes the origin's anchor, which is made if there is none.
///
/// # Safety
/// See the module. Views must have been installed, and `keeper` be the index of the origin's [`keeper`].
pub(super) unsafe fn push(state: *mut lua_State, origin: &Arc<Origin>, keeper: c_int) {
    // SAFETY: the stack is the anchor, the table of anchors, the key, and the anchor again.
    unsafe {
        if push_existing(state, origin) {
            return;
        }
        ffi::lua_pop(state, 1);
        push_new(state, origin, keeper);
        Shared::Anchors.push(state);
        push_identity(state, origin);
        ffi::lua_pushvalue(state, -3);
        ffi::lua_rawset(state, -3);
        ffi::lua_pop(state, 1);
    }
}

unsafe fn push_identity(state: *mut lua_State, origin: &Origin) {
    // SAFETY: these are the bytes of two integers.
    unsafe { ffi::lua_pushlstring(state, origin.identity.as_ptr().cast(), size_of_val(&origin.identity)) };
}

/// Pushes the metatable of anchors, which is made on first use.
unsafe fn push_metatable(state: *mut lua_State) {
    // SAFETY: a new table is just below the function.
    unsafe {
        if Shared::AnchorMetatable.push(state) == ffi::LUA_TTABLE {
            return;
        }
        ffi::lua_pop(state, 1);
        ffi::lua_createtable(state, 0, 1);
        if !cfg!(feature = "luau") {
            ffi::lua_pushvalue(state, -1);
            ffi::lua_pushcclosure(state, finalize, 1);
            ffi::lua_setfield(state, -2, c"__gc".as_ptr());
        }
        ffi::lua_pushvalue(state, -1);
        Shared::AnchorMetatable.set(state);
    }
}

/// `__gc`, with the metatable as its upvalue.
unsafe extern "C-unwind" fn finalize(state: *mut lua_State) -> c_int {
    // SAFETY: only an anchor has this metatable.
    let owner = unsafe {
        if ffi::lua_getmetatable(state, 1) == 0 || ffi::lua_rawequal(state, -1, ffi::lua_upvalueindex(1)) == 0
        {
            return 0;
        }
        &*ffi::lua_touserdata(state, 1).cast::<Ownership>()
    };
    // A view that a script's finalizer has revived may be in use just now. Its value is then never freed.
    let value = owner.try_borrow_mut().ok().and_then(|mut owner| owner.take());
    // A panic cannot pass through the collector. Its payload may panic too when it is dropped.
    std::mem::forget(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| drop(value))));
    0
}
