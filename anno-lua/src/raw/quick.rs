//! The Lua side of the fast path: it sends a [`Probe`] or an [`Assignment`] to a view's owner, and pushes the answer.
//!
//! Nothing here has a destructor, and no call can raise while the owner's value is borrowed.

use std::ffi::c_int;
use std::mem::MaybeUninit;

use anno_core::__private::edit::{part, part_mut};
use anno_core::dynamic::Dynamic;
use anno_core::read::Token;
use mlua::ffi::{self, lua_State};

use super::anchor::Anchor;
use super::node::Node;
use crate::address::Staleness;
use crate::origin::{Origin, Root, Values};
use crate::probe::{Assignment, Part, Probe, Question, Seen, TextBuffer};

/// The argument at `index`, if it is a string. It may be used while it is on the stack.
///
/// # Safety
/// A C function must be running, and `index` be among its first twenty slots.
#[inline(always)]
pub(super) unsafe fn string_at<'a>(state: *mut lua_State, index: c_int) -> Option<&'a [u8]> {
    let mut length = MaybeUninit::uninit();
    // SAFETY: a string is not converted, so nothing can raise.
    unsafe {
        (ffi::lua_type(state, index) == ffi::LUA_TSTRING).then(|| {
            let bytes = ffi::lua_tolstring(state, index, length.as_mut_ptr());
            std::slice::from_raw_parts(bytes.cast(), length.assume_init())
        })
    }
}

impl Seen {
    /// Pushes a scalar, or else says that this is none.
    ///
    /// # Safety
    /// `buffer` must be the one that this was made with. One slot must be free, and an error must
    /// skip no destructor.
    #[inline(always)]
    pub(super) unsafe fn push_scalar(&self, state: *mut lua_State, buffer: &TextBuffer) -> bool {
        // SAFETY: only `TextBuffer::hold` makes a `Text`, once it has filled that many bytes.
        unsafe {
            match *self {
                Self::Float(value) => ffi::lua_pushnumber(state, value),
                Self::Int(value) => ffi::lua_pushinteger(state, value),
                Self::False => ffi::lua_pushboolean(state, 0),
                Self::True => ffi::lua_pushboolean(state, 1),
                Self::Nil => ffi::lua_pushnil(state),
                Self::Text(len) => drop(ffi::lua_pushlstring(state, buffer.as_ptr(), len)),
                _ => return false,
            }
        }
        true
    }
}

impl Part for Node {
    fn within<'a>(&self, root: &'a dyn Dynamic) -> Option<&'a dyn Dynamic> {
        let Some(outer) = self.outer() else { return Some(root) };
        part(outer.within(root)?, self.key())
    }

    fn within_mut<'a>(&self, root: &'a mut dyn Dynamic) -> Option<&'a mut dyn Dynamic> {
        let Some(outer) = self.outer() else { return Some(root) };
        part_mut(outer.within_mut(root)?, self.key())
    }
}

/// `node`, if it is a part of another view.
#[inline(always)]
fn as_part(node: &Node) -> Option<&dyn Part> {
    node.outer().and(Some(node as &dyn Part))
}

#[inline(always)]
fn send(mut probe: Probe<'_>, anchor: &Anchor<Origin>, root: Root) -> Seen {
    match anchor.value().as_deref().map(|origin| &origin.values) {
        Some(Values::Owner(owner)) => owner.__probe(&mut probe),
        Some(Values::Store(store)) => store.probe(root.entity, root.component, &mut probe),
        None => {}
    }
    probe.seen
}

/// Asks about one of an anchor's values.
#[inline(always)]
pub(super) fn ask_root(
    anchor: &Anchor<Origin>,
    root: Root,
    question: Question<'_>,
    text: &mut TextBuffer,
) -> Seen {
    send(Probe::new(None, question, text), anchor, root)
}

/// Asks about a view's value.
#[inline(always)]
pub(super) fn ask(node: &Node, question: Question<'_>, text: &mut TextBuffer) -> Seen {
    let staleness = node.worst_staleness();
    if staleness == Staleness::Removed {
        return Seen::Declined;
    }
    match send(Probe::new(as_part(node), question, text), node.anchor(), node.root()) {
        // A view of the part must be a child of the place's current node, which only the general path finds.
        seen if staleness == Staleness::Replaced && seen.is_table() => Seen::Declined,
        seen => seen,
    }
}

/// Sets a view's field, or changes nothing and gives `false`.
///
/// After `false` the general path tries again, and gives any error with its path.
#[inline(always)]
pub(super) fn set(node: &Node, name: &[u8], value: &Token<'_>) -> bool {
    let Some(origin) = node.anchor().value().filter(|_| node.worst_staleness() != Staleness::Removed) else {
        return false;
    };
    let (mut assignment, root) = (Assignment::new(as_part(node), name, value), node.root());
    match &origin.values {
        Values::Owner(owner) => owner.__set_field(&mut assignment),
        Values::Store(store) => store.assign(root.entity, root.component, &mut assignment),
    }
    assignment.is_done
}
