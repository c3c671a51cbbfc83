//! The quick way to a value behind a view. It makes no Lua calls while the value is borrowed.

use std::ffi::c_int;
use std::mem::MaybeUninit;

use anno_core::dynamic::{Dynamic, Glance, glance, part, part_mut, set_plain};
use anno_core::read::Token;
use mlua::ffi::{self, lua_State};

use super::anchor::Anchor;
use super::node::Node;
use crate::address::Fate;
use crate::origin::{Origin, Root};
use crate::tape::exact_integer;

/// A longer string goes the general way.
const LONGEST_TEXT: usize = 256;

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

/// A string on its way to Lua. Pushing one may raise, so it is copied here while the value is borrowed.
pub(super) struct TextBuffer([MaybeUninit<u8>; LONGEST_TEXT]);

impl TextBuffer {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self([MaybeUninit::uninit(); LONGEST_TEXT])
    }
}

/// What a glance has found, once nothing is borrowed any more.
///
/// With a whole word for its tag, it is copied as two words and not piece by piece.
#[derive(Clone, Copy)]
#[repr(usize)]
pub(super) enum Seen {
    /// Only the general way can tell.
    Declined,
    /// The entity lacks the component, or no longer exists.
    NoComponent,
    Nil,
    False,
    True,
    Int(ffi::lua_Integer),
    Float(f64),
    /// This many bytes are in the buffer.
    Text(usize),
    List(usize),
    Table,
    Prototype,
}

impl Seen {
    #[inline(always)]
    pub(super) fn of(glance: Option<Glance<'_>>, buffer: &mut TextBuffer) -> Self {
        let Some(glance) = glance else { return Self::Declined };
        match glance {
            Glance::None => Self::Nil,
            Glance::Bool(false) => Self::False,
            Glance::Bool(true) => Self::True,
            Glance::Int(value) => exact_integer(value).map_or(Self::Declined, Self::Int),
            Glance::Float(value) => Self::Float(value),
            Glance::Str(text) => buffer.0.get_mut(..text.len()).map_or(Self::Declined, |room| {
                room.write_copy_of_slice(text.as_bytes());
                Self::Text(text.len())
            }),
            Glance::List(len) => Self::List(len),
            Glance::Table => Self::Table,
            Glance::Prototype => Self::Prototype,
        }
    }

    #[inline(always)]
    pub(super) fn is_table(self) -> bool {
        matches!(self, Self::List(_) | Self::Table | Self::Prototype)
    }

    /// Pushes a scalar, or else says that this is none.
    ///
    /// # Safety
    /// `buffer` must be the one that this was made with. One slot must be free, and an error must
    /// skip no destructor.
    #[inline(always)]
    pub(super) unsafe fn push_scalar(&self, state: *mut lua_State, buffer: &TextBuffer) -> bool {
        // SAFETY: `of` has filled the first `len` bytes.
        unsafe {
            match *self {
                Self::Float(value) => ffi::lua_pushnumber(state, value),
                Self::Int(value) => ffi::lua_pushinteger(state, value),
                Self::False => ffi::lua_pushboolean(state, 0),
                Self::True => ffi::lua_pushboolean(state, 1),
                Self::Nil => ffi::lua_pushnil(state),
                Self::Text(len) => drop(ffi::lua_pushlstring(state, buffer.0.as_ptr().cast(), len)),
                _ => return false,
            }
        }
        true
    }
}

/// Has `see` say what it finds in one of an anchor's values.
#[inline(always)]
pub(super) fn peek(anchor: &Anchor<Origin>, root: Root, mut see: impl FnMut(&dyn Dynamic) -> Seen) -> Seen {
    let Some(origin) = anchor.value() else { return Seen::Declined };
    let mut seen = Seen::Declined;
    let found = &mut seen;
    match origin.peek(root, &mut move |value| *found = see(value)) {
        Some(true) => seen,
        Some(false) => Seen::NoComponent,
        None => Seen::Declined,
    }
}

/// What `value` itself is.
#[inline(always)]
pub(super) fn whole(value: &dyn Dynamic, buffer: &mut TextBuffer) -> Seen {
    Seen::of(glance(value), buffer)
}

/// The value of a view that is a part of `outer`, within `root`.
fn within<'a>(root: &'a dyn Dynamic, outer: &Node, node: &Node) -> Option<&'a dyn Dynamic> {
    part(outer.outer().map_or(Some(root), |next| within(root, next, outer))?, node.key())
}

/// As [`within`], for a change that needs no check on the way.
fn within_mut<'a>(root: &'a mut dyn Dynamic, outer: &Node, node: &Node) -> Option<&'a mut dyn Dynamic> {
    part_mut(if let Some(next) = outer.outer() { within_mut(root, next, outer)? } else { root }, node.key())
}

/// Has `look` glance at a view's value, or at a part of that.
#[inline(always)]
pub(super) fn get(node: &Node, mut look: impl FnMut(&dyn Dynamic) -> Seen) -> Seen {
    let fate = node.worst_fate();
    if fate == Fate::Removed {
        return Seen::Declined;
    }
    let see = move |root: &dyn Dynamic| {
        let value = if let Some(outer) = node.outer() { within(root, outer, node) } else { Some(root) };
        if let Some(value) = value { look(value) } else { Seen::Declined }
    };
    match peek(node.anchor(), node.root(), see) {
        // The part belongs below the node that has taken the place of the replaced one.
        seen if fate == Fate::Replaced && seen.is_table() => Seen::Declined,
        seen => seen,
    }
}

/// Sets a view's field, or changes nothing and gives `false`.
#[inline(always)]
pub(super) fn set(node: &Node, name: &[u8], value: &Token<'_>) -> bool {
    let Some(origin) = node.anchor().value().filter(|_| node.worst_fate() != Fate::Removed) else {
        return false;
    };
    let mut is_set = false;
    // An owner that refuses does so again the general way, where the error gets its path.
    let _ = origin.try_write(node.root(), &mut |root| {
        let holder = if let Some(outer) = node.outer() { within_mut(root, outer, node) } else { Some(root) };
        let Some(holder) = holder else { return false };
        is_set = set_plain(holder, name, value);
        is_set
    });
    is_set
}
