//! The entities, views and objects that a walk over Lua's memory has met: what each stands for, and its state for a rewind.
//!
//! A walk meets thousands in each frame, so they are read from their memory, without a call into Lua.

use std::ffi::c_void;
use std::ptr;

use anno_core::__private::object::AnyObject;
use mlua::ffi::{self, lua_State};
use mlua::{Lua, Result};

use super::anchor;
use super::links::{Link, Shared, push_children};
use super::node::{self, Node};
use super::object;
use crate::address::{Address, Staleness};
use crate::origin::Origin;

/// A full userdata of any type.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Userdata {
    pub memory: *const c_void,
    /// As `lua_topointer` gives it, or null.
    pub metatable: *const c_void,
}

/// An entity of the current store, a view of anything, or an object.
pub enum Held {
    /// The entity's number.
    Entity(u64),
    /// It becomes a [`Kept`](crate::kept::Kept).
    View(HeldView),
    #[allow(missing_docs)]
    Object(AnyObject),
}

/// The place that a view names.
pub struct HeldView(pub(crate) Box<Address>);

/// Tells nodes and objects from other userdata by their metatables. It is valid until Lua next runs a script.
pub struct NodeReader {
    of_views: Option<*const c_void>,
    of_entities: Option<*const c_void>,
    /// Sorted.
    of_objects: Vec<*const c_void>,
}

impl NodeReader {
    /// For the views of this Lua state, and the entities of its current store.
    pub fn new(lua: &Lua) -> Result<Self> {
        let (store, mut reader) =
            (Origin::current_store(lua), Self { of_views: None, of_entities: None, of_objects: Vec::new() });
        // SAFETY: the closure owns nothing, and asks for a link only of an anchor.
        unsafe {
            lua.exec_raw::<()>((), |state| {
                let table_on_top = |kind| (kind == ffi::LUA_TTABLE).then(|| ffi::lua_topointer(state, -1));
                reader.of_views = table_on_top(Shared::ViewMetatable.push(state));
                if store.as_ref().is_some_and(|store| anchor::push_existing(state, store)) {
                    reader.of_entities = table_on_top(Link::EntityMetatable.push(state, 2));
                }
                ffi::lua_settop(state, 0);
                if Shared::ObjectMetatables.push(state) == ffi::LUA_TTABLE {
                    ffi::lua_pushnil(state);
                    while ffi::lua_next(state, 1) != 0 {
                        reader.of_objects.push(ffi::lua_topointer(state, -1));
                        ffi::lua_pop(state, 1);
                    }
                }
                ffi::lua_settop(state, 0);
            })?;
        }
        reader.of_objects.sort_unstable();
        Ok(reader)
    }

    /// `None` for any other userdata. It runs none of the game's code.
    ///
    /// # Safety
    /// The userdata must be alive in the reader's state, which must be locked.
    #[inline]
    pub unsafe fn read(&self, Userdata { memory, metatable }: Userdata) -> Option<Held> {
        // SAFETY: only nodes have these metatables.
        let node = || unsafe { &*memory.cast::<Node>() };
        if Some(metatable) == self.of_entities {
            Some(Held::Entity(node().root().entity))
        } else if Some(metatable) == self.of_views {
            Some(Held::View(HeldView(node().address()?.into())))
        } else if self.of_objects.binary_search(&metatable).is_ok() {
            // SAFETY: only objects have these metatables.
            unsafe { object::in_memory(memory) }.map(|object| Held::Object(object.clone()))
        } else {
            None
        }
    }
}

/// What could change in the views that scripts held at one time, and in the views that contain those.
#[derive(Default)]
pub struct ViewStates(Vec<ViewState>);

struct ViewState {
    /// The address of the node.
    node: usize,
    /// The caller's index of a view that scripts held, and how many steps lead up from that to this one.
    held: u32,
    steps_up: u8,
    staleness: Staleness,
    is_prototype: bool,
}

impl ViewStates {
    /// Forgets all views, and keeps the memory.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Notes the state of a userdata that is a view, under the caller's `index` for it.
    ///
    /// # Safety
    /// As for [`NodeReader::read`].
    #[inline]
    pub unsafe fn note(&mut self, reader: &NodeReader, index: u32, userdata: Userdata) {
        // SAFETY: only nodes have this metatable.
        let view = (Some(userdata.metatable) == reader.of_views)
            .then(|| unsafe { &*userdata.memory.cast::<Node>() });
        for (node, steps_up) in std::iter::successors(view, |node| node.outer()).zip(0..=u8::MAX) {
            self.0.push(ViewState {
                node: ptr::from_ref(node).expose_provenance(),
                held: index,
                steps_up,
                staleness: node.staleness.get(),
                is_prototype: node.is_prototype.get(),
            });
        }
    }

    /// Gives each view its noted state. `push_held` pushes the view that has an index.
    ///
    /// # Safety
    /// Each noted view must be alive in `state`. Ten slots must be free, and an error must skip no destructor.
    pub unsafe fn rewind(&self, state: *mut lua_State, push_held: &dyn Fn(u32)) {
        for was in &self.0 {
            // SAFETY: a view keeps the views that contain it alive, each through its link to its parent.
            unsafe {
                let node = &*ptr::with_exposed_provenance::<Node>(was.node);
                node.is_prototype.set(was.is_prototype);
                if node.staleness.get() != was.staleness {
                    push_held(was.held);
                    let view = ffi::lua_gettop(state);
                    for _ in 0..was.steps_up {
                        Link::Parent.push(state, view);
                        ffi::lua_replace(state, view);
                    }
                    set_staleness(state, was.staleness);
                    ffi::lua_settop(state, view - 1);
                }
            }
        }
    }
}

/// Changes the staleness of the view on top of the stack. A parent lists a view exactly while that is `Untouched`, so
/// a newer view of the same place becomes stale.
unsafe fn set_staleness(state: *mut lua_State, staleness: Staleness) {
    // SAFETY: the stack is the view, its parent, the table of children, the key, and the view that is listed there.
    unsafe {
        let view = ffi::lua_gettop(state);
        let node = node::at(state, view);
        Link::Parent.push(state, view);
        push_children(state, view + 1, node.depth == 0);
        match node.depth {
            0 => ffi::lua_pushinteger(state, node::root_key(node.root())),
            _ => node::push_key(state, node.key()),
        }
        ffi::lua_pushvalue(state, -1);
        let listed = (ffi::lua_rawget(state, view + 2) == ffi::LUA_TUSERDATA).then(|| node::at(state, -1));
        if staleness == Staleness::Untouched {
            listed.inspect(|newer| newer.staleness.set(Staleness::Removed));
            ffi::lua_settop(state, view + 3);
            ffi::lua_pushvalue(state, view);
            ffi::lua_rawset(state, view + 2);
        } else if listed.is_some_and(|listed| ptr::eq(listed, node)) {
            ffi::lua_settop(state, view + 3);
            ffi::lua_pushnil(state);
            ffi::lua_rawset(state, view + 2);
        }
        node.staleness.set(staleness);
    }
}
