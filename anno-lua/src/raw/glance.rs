//! The quick way to a value behind a view. It makes no Lua calls while the value is borrowed.

use std::ffi::c_int;
use std::mem::MaybeUninit;

use anno_core::Segment;
use anno_core::dynamic::{Glance, glance, set_plain};
use anno_core::read::Token;
use mlua::ffi::{self, lua_State};

use super::anchor::Anchor;
use super::node::Node;
use crate::address::Fate;
use crate::origin::{Origin, Root};
use crate::tape::exact_integer;

/// A longer path or string goes the general way.
const LONGEST_PATH: usize = 6;
const LONGEST_TEXT: usize = 256;

/// A string on its way to Lua. Pushing one may raise, so it is copied here while the value is borrowed.
pub(super) struct TextBuffer([MaybeUninit<u8>; LONGEST_TEXT]);

impl TextBuffer {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self([MaybeUninit::uninit(); LONGEST_TEXT])
    }
}

/// What a glance has found, once nothing is borrowed any more.
#[derive(Clone, Copy)]
pub(super) enum Seen {
    /// Only the general way can tell.
    Declined,
    /// The entity lacks the component, or no longer exists.
    NoComponent,
    Nil,
    Bool(bool),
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
    pub(super) fn of(glance: Glance<'_>, buffer: &mut TextBuffer) -> Self {
        match glance {
            Glance::None => Self::Nil,
            Glance::Bool(value) => Self::Bool(value),
            Glance::Int(value) => value.to_i64().and_then(exact_integer).map_or(Self::Declined, Self::Int),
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
                Self::Bool(value) => ffi::lua_pushboolean(state, c_int::from(value)),
                Self::Nil => ffi::lua_pushnil(state),
                Self::Text(len) => drop(ffi::lua_pushlstring(state, buffer.0.as_ptr().cast(), len)),
                _ => return false,
            }
        }
        true
    }
}

/// Looks at `path` within one of an anchor's values.
#[inline(always)]
pub(super) fn at_path(
    anchor: &Anchor<Origin>,
    root: Root,
    path: &[Segment<'_>],
    buffer: &mut TextBuffer,
) -> Seen {
    let Some(origin) = anchor.value() else { return Seen::Declined };
    let mut seen = Seen::Declined;
    let see =
        &mut |value: &_| seen = glance(value, path).map_or(Seen::Declined, |found| Seen::of(found, buffer));
    match origin.peek(root, see) {
        Some(true) => seen,
        Some(false) => Seen::NoComponent,
        None => Seen::Declined,
    }
}

/// Room for the path of a view that is a part of another.
type PathBuffer<'a> = Option<[Segment<'a>; LONGEST_PATH]>;

/// The node's path followed by any `key`, and the worst fate along it. A removed view has none.
#[inline(always)]
fn path_to<'a, 'b>(
    node: &'a Node,
    key: &'b Option<Segment<'a>>,
    buffer: &'b mut PathBuffer<'a>,
) -> Option<(&'b [Segment<'a>], Fate)> {
    let depth = usize::from(node.depth);
    let (path, fate) = if depth == 0 {
        (key.as_slice(), node.fate.get())
    } else {
        let path = buffer.insert([key.unwrap_or(Segment::Index(0)); LONGEST_PATH]);
        let path = path.get_mut(..depth + usize::from(key.is_some()))?;
        let fate = node.trace(&mut path[..depth]);
        (&*path, fate)
    };
    (fate != Fate::Removed).then_some((path, fate))
}

/// Looks at a view's own value, or at its part `key`.
#[inline(always)]
pub(super) fn get(node: &Node, key: Option<Segment<'_>>, text: &mut TextBuffer) -> Seen {
    let mut buffer = None;
    let Some((path, fate)) = path_to(node, &key, &mut buffer) else { return Seen::Declined };
    match at_path(node.anchor(), node.root(), path, text) {
        // The part belongs below the node that has taken the place of the replaced one.
        seen if fate == Fate::Replaced && seen.is_table() => Seen::Declined,
        seen => seen,
    }
}

/// Sets a view's part `key`, or changes nothing and gives `false`.
#[inline(always)]
pub(super) fn set(node: &Node, key: Segment<'_>, value: &Token<'_>) -> bool {
    let (key, mut buffer, mut is_set) = (Some(key), None, false);
    let (Some(origin), Some((path, _))) = (node.anchor().value(), path_to(node, &key, &mut buffer)) else {
        return false;
    };
    // An owner that refuses does so again the general way, where the error gets its path.
    let _ = origin.try_write(node.root(), &mut |root| {
        is_set = set_plain(root, path, value);
        is_set
    });
    is_set
}
