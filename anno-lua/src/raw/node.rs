//! The userdata of a view or an entity: a few words of plain data, with no finalizer.
//!
//! Nodes form a tree. At its top is an [`Anchor`], below that the owner's value or a store's entities,
//! below an entity its components, and below any view those of its parts. A node keeps its parent
//! alive, and the parent lists it in a table. So a place has one node, which can be a table's key.
//!
//! The `unsafe` functions here have the conditions of those in [`links`](super::links), with ten
//! free slots, and need views to have been installed.

use std::cell::Cell;
use std::ffi::c_int;

use anno_core::__private::object::find_layer;
use anno_core::dynamic::Dynamic;
use anno_core::{Path, Segment};
use mlua::ffi::{self, lua_State};

use super::anchor::Anchor;
use super::links::{Link, Shared, push_children, push_weak_table};
use crate::address::{Address, Staleness};
use crate::origin::{Origin, Root};
use crate::probe::Part;

/// Lua runs on one thread at a time, so the cells are safe.
pub(super) struct Node {
    anchor: *const Anchor<Origin>,
    /// The view that this one is a part of, or null.
    outer: *const Node,
    /// Its key in `outer`. The bytes of a name follow the node, in the same userdata.
    key: Segment<'static>,
    /// In an entity, its number. A view reads that through `holder`, so it follows when the entity is renumbered.
    entity: Cell<u64>,
    /// The entity that a view belongs to, or null.
    holder: *const Node,
    component: u32,
    /// The length of its path.
    pub(super) depth: u8,
    pub(super) is_prototype: Cell<bool>,
    pub(super) staleness: Cell<Staleness>,
}

impl Node {
    /// Shows `see` the viewed value, and then what that wraps or flattens, if the fast path can reach it.
    pub(super) fn each_layer(&self, see: &mut dyn FnMut(&dyn Dynamic)) {
        let mut look = |layer: &dyn Dynamic| {
            see(layer);
            false
        };
        if let Some(origin) = self.anchor().value().filter(|_| self.worst_staleness() != Staleness::Removed) {
            _ = origin.read(self.root(), &mut |root| {
                _ = self.within(root).map(|value| find_layer(value, &mut look))
            });
        }
    }

    fn of_root(anchor: *const Anchor<Origin>, Root { entity, component }: Root) -> Self {
        let (outer, key, staleness) = (std::ptr::null(), Segment::Index(0), Cell::new(Staleness::Untouched));
        Self {
            anchor,
            outer,
            key,
            entity: Cell::new(entity),
            holder: std::ptr::null(),
            component,
            depth: 0,
            is_prototype: Cell::new(false),
            staleness,
        }
    }

    #[inline(always)]
    pub(super) fn anchor(&self) -> &Anchor<Origin> {
        // SAFETY: a node's links keep its anchor alive.
        unsafe { &*self.anchor }
    }

    #[inline(always)]
    pub(super) fn root(&self) -> Root {
        // SAFETY: a view's links keep its entity alive.
        let holder = unsafe { self.holder.as_ref() }.unwrap_or(self);
        Root { entity: holder.entity.get(), component: self.component }
    }

    /// The view that this one is a part of.
    #[inline(always)]
    pub(super) fn outer(&self) -> Option<&Self> {
        // SAFETY: a node's link keeps the outer one alive.
        unsafe { self.outer.as_ref() }
    }

    /// Its key in the [outer](Self::outer) view.
    #[inline(always)]
    pub(super) fn key(&self) -> Segment<'_> {
        self.key
    }

    /// The greatest staleness of this view and of the views that contain it.
    #[inline(always)]
    pub(super) fn worst_staleness(&self) -> Staleness {
        let (mut node, mut staleness) = (self, self.staleness.get());
        while let Some(outer) = node.outer() {
            (node, staleness) = (outer, staleness.max(outer.staleness.get()));
        }
        staleness
    }

    /// It is `None` once the anchor has been finalized.
    pub(super) fn address(&self) -> Option<Address> {
        let parts = std::iter::successors(Some(self), |node| node.outer()).take(self.depth.into());
        let keys: Vec<_> = parts.map(Self::key).collect();
        let (staleness, origin) = (self.worst_staleness(), self.anchor().share()?);
        let (path, is_prototype) = (Path::from_iter(keys.into_iter().rev()), self.is_prototype.get());
        Some(Address { origin, root: self.root(), path, is_prototype, staleness })
    }
}

/// The node at `index`. It may be used while it is on the stack.
///
/// # Safety
/// The value there must be a node.
#[inline(always)]
pub(super) unsafe fn at<'a>(state: *mut lua_State, index: c_int) -> &'a Node {
    // SAFETY: Lua never moves a userdata.
    unsafe { &*ffi::lua_touserdata(state, index).cast() }
}

/// Pushes a new node that has no metatable yet, and keeps the userdata at `parent` alive.
#[cold]
unsafe fn push_new(state: *mut lua_State, mut node: Node, key: Segment<'_>, parent: c_int) {
    let name = if let Segment::Name(name) = key { name } else { "" };
    // SAFETY: every Lua aligns userdata to at least eight bytes, and there is room for the name.
    unsafe {
        let memory = Link::Children.new_userdata(state, size_of::<Node>() + name.len()).cast::<Node>();
        let bytes = memory.add(1).cast::<u8>();
        bytes.copy_from_nonoverlapping(name.as_ptr(), name.len());
        node.key = match key {
            Segment::Index(index) => Segment::Index(index),
            Segment::Name(_) => {
                Segment::Name(str::from_utf8_unchecked(std::slice::from_raw_parts(bytes, name.len())))
            }
        };
        memory.write(node);
        let new = ffi::lua_gettop(state);
        ffi::lua_pushvalue(state, parent);
        Link::Parent.set(state, new);
    }
}

/// Pushes a key as a script would write it.
///
/// # Safety
/// See the module.
pub(super) unsafe fn push_key(state: *mut lua_State, key: Segment<'_>) {
    // SAFETY: each arm pushes one value.
    unsafe {
        match key {
            Segment::Name(name) => drop(ffi::lua_pushlstring(state, name.as_ptr().cast(), name.len())),
            Segment::Index(index) if let Some(index) = crate::tape::exact_integer(index) => {
                ffi::lua_pushinteger(state, index);
            }
            // No name is spelt like this, since it is not UTF-8.
            Segment::Index(index) => {
                let bytes = [[u8::MAX; 8], index.to_le_bytes()];
                ffi::lua_pushlstring(state, bytes.as_ptr().cast(), size_of_val(&bytes));
            }
        }
    }
}

/// Replaces `key`, which is on top of the stack, with the view of that part of the view at `outer`.
///
/// # Safety
/// See the module.
#[inline]
pub(super) unsafe fn key_to_part(state: *mut lua_State, outer: c_int, key: Segment<'_>) {
    // SAFETY: the stack is the key, the table of children, and the part.
    unsafe {
        push_children(state, outer, false);
        ffi::lua_pushvalue(state, -2);
        if ffi::lua_rawget(state, -2) != ffi::LUA_TUSERDATA {
            ffi::lua_pop(state, 1);
            let whole = at(state, outer);
            let depth = whole.depth.saturating_add(1);
            push_new(
                state,
                Node {
                    outer: whole,
                    holder: whole.holder,
                    depth,
                    ..Node::of_root(whole.anchor, whole.root())
                },
                key,
                outer,
            );
            Shared::ViewMetatable.push(state);
            ffi::lua_setmetatable(state, -2);
            ffi::lua_pushvalue(state, -3);
            ffi::lua_pushvalue(state, -2);
            ffi::lua_rawset(state, -4);
        }
        ffi::lua_replace(state, -3);
        ffi::lua_pop(state, 1);
    }
}

/// The key of a component among an entity's children, or of an owner's value among its anchor's.
pub(super) fn root_key(root: Root) -> ffi::lua_Integer {
    (root.component & 0x3FFF_FFFF) as ffi::lua_Integer + 1
}

/// Pushes the view of a component of the entity at `parent`, or of the value of the anchor at `parent`.
///
/// # Safety
/// See the module. `anchor` must be that anchor, or the entity's.
#[inline]
pub(super) unsafe fn push_root(
    state: *mut lua_State,
    parent: c_int,
    anchor: *const Anchor<Origin>,
    root: Root,
) {
    // SAFETY: the stack is the table of children and the view.
    unsafe {
        push_children(state, parent, true);
        if ffi::lua_rawgeti(state, -1, root_key(root)) != ffi::LUA_TUSERDATA {
            ffi::lua_pop(state, 1);
            let above = ffi::lua_touserdata(state, parent).cast_const();
            let holder = if above == anchor.cast() { std::ptr::null() } else { above.cast() };
            push_new(state, Node { holder, ..Node::of_root(anchor, root) }, Segment::Index(0), parent);
            Shared::ViewMetatable.push(state);
            ffi::lua_setmetatable(state, -2);
            ffi::lua_pushvalue(state, -1);
            ffi::lua_rawseti(state, -3, root_key(root));
        }
        ffi::lua_replace(state, -2);
    }
}

/// The key of an entity among its anchor's children. Engines use an index again after a despawn, so a table
/// by index stays as small as the world.
pub(super) fn entity_key(entity: u64) -> ffi::lua_Integer {
    (entity & 0x3FFF_FFFF) as ffi::lua_Integer + 1
}

/// Pushes an entity of the store whose anchor is at `anchor`.
///
/// # Safety
/// See the module. The anchor must have the links of a store.
#[inline]
pub(super) unsafe fn push_entity(state: *mut lua_State, anchor: c_int, entity: u64) {
    let slot = entity_key(entity);
    // SAFETY: the stack is the table of children and an entity, and that table holds only entities.
    unsafe {
        push_children(state, anchor, true);
        if ffi::lua_rawgeti(state, -1, slot) != ffi::LUA_TUSERDATA || at(state, -1).entity.get() != entity {
            displace(state, anchor, entity);
            ffi::lua_pushvalue(state, -1);
            ffi::lua_rawseti(state, -3, slot);
        }
        ffi::lua_replace(state, -2);
    }
}

/// Whether the store whose anchor is at `anchor` has a node for `entity`. It leaves up to four values on the stack.
///
/// # Safety
/// See the module. The anchor must have the links of a store.
pub(super) unsafe fn has_entity(state: *mut lua_State, anchor: c_int, entity: u64) -> bool {
    // SAFETY: each key is looked up in a table that holds only entities.
    unsafe {
        push_children(state, anchor, true);
        let is_listed = ffi::lua_rawgeti(state, -1, entity_key(entity)) == ffi::LUA_TUSERDATA;
        is_listed && at(state, -1).entity.get() == entity || {
            Link::Displaced.push(state, anchor);
            push_number(state, entity);
            ffi::lua_rawget(state, -2) == ffi::LUA_TUSERDATA
        }
    }
}

/// Pushes an entity's key among the displaced. It is a string, because not every Lua has a number that holds 64 bits.
unsafe fn push_number(state: *mut lua_State, entity: u64) {
    // SAFETY: the pointer leads to that many bytes.
    unsafe { ffi::lua_pushlstring(state, (&raw const entity).cast(), size_of::<u64>()) };
}

/// Replaces the nil or the other entity on top of the stack with `entity`.
#[cold]
unsafe fn displace(state: *mut lua_State, anchor: c_int, entity: u64) {
    // SAFETY: the stack is the old value, the table of displaced entities, and the new one.
    unsafe {
        Link::Displaced.push(state, anchor);
        if ffi::lua_type(state, -2) == ffi::LUA_TUSERDATA {
            push_number(state, at(state, -2).entity.get());
            ffi::lua_pushvalue(state, -3);
            ffi::lua_rawset(state, -3);
        }
        push_number(state, entity);
        if ffi::lua_rawget(state, -2) != ffi::LUA_TUSERDATA {
            ffi::lua_pop(state, 1);
            let node =
                Node::of_root(ffi::lua_touserdata(state, anchor).cast(), Root { entity, component: 0 });
            push_new(state, node, Segment::Index(0), anchor);
            Link::EntityMetatable.push(state, anchor);
            ffi::lua_setmetatable(state, -2);
        }
        ffi::lua_replace(state, -3);
        ffi::lua_pop(state, 1);
    }
}

/// Gives each entity of the store whose anchor is at `anchor` the number that `renumber` has for it.
/// `renumber` may be called again with one of its own results, and must not panic.
///
/// # Safety
/// See the module. The anchor must have the links of a store.
pub(super) unsafe fn renumber_entities(
    state: *mut lua_State,
    anchor: c_int,
    renumber: &mut dyn FnMut(u64) -> u64,
) {
    // SAFETY: the stack is the new table of displaced entities, one of the old tables, a key, and an entity. The old
    // tables hold only entities, and do not change while they are walked.
    unsafe {
        push_weak_table(state);
        for link in [Link::Children, Link::Displaced] {
            if link.push(state, anchor) == ffi::LUA_TTABLE {
                ffi::lua_pushnil(state);
                while ffi::lua_next(state, -2) != 0 {
                    let number = renumber(at(state, -1).entity.get());
                    at(state, -1).entity.set(number);
                    push_number(state, number);
                    ffi::lua_insert(state, -2);
                    ffi::lua_rawset(state, -5);
                }
            }
            ffi::lua_pop(state, 1);
        }
        Link::Displaced.set(state, anchor);
        ffi::lua_pushnil(state);
        Link::Children.set(state, anchor);
    }
}

/// Gives one entity of the store whose anchor is at `anchor` the number `new`, which no other has.
///
/// # Safety
/// See the module. The anchor must have the links of a store.
pub(super) unsafe fn renumber_entity(state: *mut lua_State, anchor: c_int, old: u64, new: u64) {
    // SAFETY: the stack is the entity, the table of displaced entities, and the table of children.
    unsafe {
        push_entity(state, anchor, old);
        Link::Displaced.push(state, anchor);
        push_number(state, new);
        ffi::lua_pushvalue(state, -3);
        ffi::lua_rawset(state, -3);
        push_number(state, old);
        ffi::lua_pushnil(state);
        ffi::lua_rawset(state, -3);
        push_children(state, anchor, true);
        ffi::lua_pushnil(state);
        ffi::lua_rawseti(state, -2, entity_key(old));
        at(state, -3).entity.set(new);
        ffi::lua_pop(state, 3);
    }
}

/// Gives the anchor at `anchor` the links of a store, with the table at `metatable` for its entities.
///
/// # Safety
/// See the module.
pub(super) unsafe fn make_store(state: *mut lua_State, anchor: c_int, metatable: c_int) {
    // SAFETY: each step pops what it has pushed.
    unsafe {
        ffi::lua_pushboolean(state, 1);
        ffi::lua_rawsetp(state, metatable, Shared::EntityMark.key());
        push_weak_table(state);
        Link::Displaced.set(state, anchor);
        // This comes last, since it is the sign that the anchor is ready.
        ffi::lua_pushvalue(state, metatable);
        Link::EntityMetatable.set(state, anchor);
    }
}
