//! The one userdata that owns an [`Origin`] in a Lua state, so that views need no finalizers.
//!
//! The `unsafe` functions here have the conditions of those in [`links`](super::links).

use std::cell::{Ref, RefCell};
use std::ffi::c_int;
use std::sync::Arc;

use mlua::ffi::{self, lua_State};
use mlua::{Lua, Value};

use super::links::{Link, Shared};
use crate::origin::Origin;

/// It is empty once it has been finalized. A script's own finalizer can still reach it after that.
pub(super) struct Anchor(RefCell<Option<Arc<Origin>>>);

impl Anchor {
    #[inline(always)]
    pub(super) fn origin(&self) -> Option<Ref<'_, Arc<Origin>>> {
        Ref::filter_map(self.0.try_borrow().ok()?, Option::as_ref).ok()
    }
}

/// What a new anchor must keep alive.
///
/// Luau drops userdata in the middle of a collection, where only mlua can keep a `Drop` from calling
/// into Lua. So there a userdata of mlua's owns the origin, and the anchor's `Arc` is not counted.
pub(super) fn keeper(lua: &Lua, origin: &Arc<Origin>) -> mlua::Result<Value> {
    if cfg!(feature = "luau") {
        lua.create_any_userdata(origin.clone()).map(Value::UserData)
    } else {
        Ok(Value::Nil)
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
    // SAFETY: the anchor is empty until it has its finalizer, so an error leaks nothing. Luau has no
    // finalizers that a script could use, so there the keeper lives as long as the anchor can be reached.
    unsafe {
        if push_existing(state, origin) {
            return;
        }
        ffi::lua_pop(state, 1);
        let anchor = Link::Displaced.new_userdata(state, size_of::<Anchor>()).cast::<Anchor>();
        anchor.write(Anchor(RefCell::new(None)));
        let at = ffi::lua_gettop(state);
        ffi::lua_pushvalue(state, keeper);
        Link::Parent.set(state, at);
        Shared::AnchorMetatable.push(state);
        ffi::lua_setmetatable(state, at);
        let owned = if cfg!(feature = "luau") { std::ptr::read(origin) } else { origin.clone() };
        anchor.write(Anchor(RefCell::new(Some(owned))));
        Shared::Anchors.push(state);
        push_identity(state, origin);
        ffi::lua_pushvalue(state, at);
        ffi::lua_rawset(state, -3);
        ffi::lua_pop(state, 1);
    }
}

unsafe fn push_identity(state: *mut lua_State, origin: &Origin) {
    // SAFETY: these are the bytes of two integers.
    unsafe { ffi::lua_pushlstring(state, origin.identity.as_ptr().cast(), size_of_val(&origin.identity)) };
}

/// Makes the metatable of anchors.
///
/// # Safety
/// See the module.
pub(super) unsafe fn make_metatable(state: *mut lua_State) {
    // SAFETY: the table is new, and just below the function.
    unsafe {
        ffi::lua_createtable(state, 0, 1);
        if !cfg!(feature = "luau") {
            ffi::lua_pushvalue(state, -1);
            ffi::lua_pushcclosure(state, finalize, 1);
            ffi::lua_setfield(state, -2, c"__gc".as_ptr());
        }
        Shared::AnchorMetatable.set(state);
    }
}

/// `__gc`, with the metatable as its upvalue.
unsafe extern "C-unwind" fn finalize(state: *mut lua_State) -> c_int {
    // SAFETY: only an anchor has this metatable.
    let anchor = unsafe {
        if ffi::lua_getmetatable(state, 1) == 0 || ffi::lua_rawequal(state, -1, ffi::lua_upvalueindex(1)) == 0
        {
            return 0;
        }
        &*ffi::lua_touserdata(state, 1).cast::<Anchor>()
    };
    // A view that a script's finalizer has revived may be in use just now. Its origin is then never freed.
    let origin = anchor.0.try_borrow_mut().ok().and_then(|mut origin| origin.take());
    // A panic cannot pass through the collector. Its payload may panic too when it is dropped.
    std::mem::forget(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| drop(origin))));
    0
}
