//! What the quick paths carry between a value and Lua's stack. None of it has a destructor.

use std::ffi::c_int;
use std::mem::MaybeUninit;

use anno_core::__private::edit::Shallow;
use mlua::ffi::{self, lua_State};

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

    #[inline(never)]
    fn hold(&mut self, text: &str) -> Seen {
        let Some(room) = self.0.get_mut(..text.len()) else { return Seen::Declined };
        room.write_copy_of_slice(text.as_bytes());
        Seen::Text(text.len())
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
    /// A table, as every value of its type is.
    Struct,
}

impl Seen {
    #[inline(always)]
    pub(super) fn of(glance: Option<Shallow<'_>>, buffer: &mut TextBuffer) -> Self {
        let Some(glance) = glance else { return Self::Declined };
        match glance {
            Shallow::None => Self::Nil,
            Shallow::Bool(false) => Self::False,
            Shallow::Bool(true) => Self::True,
            Shallow::Int(value) => exact_integer(value).map_or(Self::Declined, Self::Int),
            Shallow::Float(value) => Self::Float(value),
            Shallow::Str(text) => buffer.hold(text),
            Shallow::List(len) => Self::List(len),
            Shallow::Table => Self::Table,
            Shallow::Prototype => Self::Prototype,
        }
    }

    #[inline(always)]
    pub(super) fn is_table(self) -> bool {
        matches!(self, Self::List(_) | Self::Table | Self::Prototype | Self::Struct)
    }

    /// Pushes a scalar, or else says that this is none.
    ///
    /// # Safety
    /// `buffer` must be the one that this was made with. One slot must be free, and an error must
    /// skip no destructor.
    #[inline(always)]
    pub(super) unsafe fn push_scalar(&self, state: *mut lua_State, buffer: &TextBuffer) -> bool {
        // SAFETY: `hold` has filled the first `len` bytes.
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
