//! The fast path by which a script reads a view or assigns a scalar to one of its fields.
//!
//! An owner or a store is handed a [`Probe`] or an [`Assignment`], and shows it the value with its type. So a
//! struct's own fields are reached by code that is compiled for that struct. No Lua call is made while the value is
//! borrowed. Whatever the fast path declines goes to the general path in `view`, which also gives every error.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use anno_core::__private::edit::{
    Shallow, set_field, set_plain, shallow, shallow_field, shallow_named, shallow_part,
};
use anno_core::dynamic::Dynamic;
use anno_core::read::Token;
use anno_core::shape::Layout;
use anno_core::{Reflect, Segment};

use crate::tape::exact_integer;

/// A longer string takes the general path.
const LONGEST_TEXT: usize = 256;

/// The way from an owner's whole value to the part of it that a view shows.
pub(crate) trait Part {
    fn within<'a>(&self, root: &'a dyn Dynamic) -> Option<&'a dyn Dynamic>;

    /// It is also `None` if a value on the way must be validated after a change.
    fn within_mut<'a>(&self, root: &'a mut dyn Dynamic) -> Option<&'a mut dyn Dynamic>;
}

/// A string on its way to Lua. Pushing one may raise, so it is copied here while the value is borrowed.
pub(crate) struct TextBuffer([MaybeUninit<u8>; LONGEST_TEXT]);

impl TextBuffer {
    #[inline(always)]
    pub(crate) fn new() -> Self {
        Self([MaybeUninit::uninit(); LONGEST_TEXT])
    }

    #[inline(always)]
    pub(crate) fn as_ptr(&self) -> *const c_char {
        self.0.as_ptr().cast()
    }

    #[inline(never)]
    fn hold(&mut self, text: &str) -> Seen {
        let Some(room) = self.0.get_mut(..text.len()) else { return Seen::Declined };
        room.write_copy_of_slice(text.as_bytes());
        Seen::Text(text.len())
    }
}

/// The answer to a [`Question`]. It borrows nothing and has no destructor.
///
/// With a whole word for its tag, it is copied as two words and not piece by piece.
#[derive(Clone, Copy)]
#[repr(usize)]
pub(crate) enum Seen {
    /// Only the general path can tell.
    Declined,
    /// The entity lacks the component, or no longer exists.
    NoComponent,
    Nil,
    False,
    True,
    Int(mlua::Integer),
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
    pub(crate) fn of(shallow: Option<Shallow<'_>>, buffer: &mut TextBuffer) -> Self {
        let Some(shallow) = shallow else { return Self::Declined };
        match shallow {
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
    pub(crate) fn is_table(self) -> bool {
        matches!(self, Self::List(_) | Self::Table | Self::Prototype | Self::Struct)
    }
}

/// What is to be found out about a view's value.
#[derive(Clone, Copy)]
pub(crate) enum Question<'a> {
    /// What stands under this name.
    Named(&'a [u8]),
    /// What stands under this number.
    Numbered(i64),
    /// What the value itself is.
    Whole,
    /// The same, but a struct is told from other tables.
    WholeOrStruct,
}

/// A script's read, on its way to the value.
pub struct Probe<'a> {
    /// The view that is asked about, unless it shows all of the value.
    part: Option<&'a dyn Part>,
    question: Question<'a>,
    text: &'a mut TextBuffer,
    pub(crate) seen: Seen,
}

impl<'a> Probe<'a> {
    #[inline(always)]
    pub(crate) fn new(part: Option<&'a dyn Part>, question: Question<'a>, text: &'a mut TextBuffer) -> Self {
        Self { part, question, text, seen: Seen::Declined }
    }

    /// Finds the answer in the owner's value, or in the component.
    #[inline(always)]
    pub fn look<T: Reflect>(&mut self, root: &T) {
        if let (None, Question::Named(name)) = (self.part, self.question)
            && let Some(seen) = shallow_field(
                root,
                name,
                #[inline(always)]
                |found| Seen::of(found, self.text),
            )
        {
            self.seen = seen;
        } else {
            self.look_erased(root);
        }
    }

    /// As [`look`](Self::look), for a value whose type is not known.
    #[inline(never)]
    pub fn look_erased(&mut self, root: &dyn Dynamic) {
        let Some(value) = self.part.map_or(Some(root), |part| part.within(root)) else { return };
        let is_struct = || {
            !value.shape().is_object()
                && value
                    .shape()
                    .fields()
                    .is_some_and(|it| matches!(it.layout(), Layout::Named | Layout::Unit))
        };
        self.seen = match self.question {
            Question::Named(name) => shallow_named(
                value,
                name,
                #[inline(always)]
                |found| Seen::of(found, self.text),
            ),
            Question::Numbered(index) => Seen::of(shallow_part(value, Segment::Index(index)), self.text),
            Question::WholeOrStruct if is_struct() => Seen::Struct,
            Question::Whole | Question::WholeOrStruct => Seen::of(shallow(value), self.text),
        };
    }

    /// Says that the entity lacks the component, or no longer exists.
    #[inline]
    pub fn find_no_component(&mut self) {
        self.seen = Seen::NoComponent;
    }

    /// Leaves the read to the general way, which gives the error.
    pub(crate) fn decline(&mut self) {
        self.seen = Seen::Declined;
    }
}

/// A script's write of a scalar, on its way to the value.
pub struct Assignment<'a> {
    /// The view whose field is set, unless it shows all of the value.
    part: Option<&'a dyn Part>,
    name: &'a [u8],
    value: &'a Token<'a>,
    pub(crate) is_done: bool,
}

impl<'a> Assignment<'a> {
    #[inline(always)]
    pub(crate) fn new(part: Option<&'a dyn Part>, name: &'a [u8], value: &'a Token<'a>) -> Self {
        Self { part, name, value, is_done: false }
    }

    /// Changes the owner's value or the component, and says whether it has.
    #[inline(always)]
    pub fn apply<T: Reflect>(&mut self, root: &mut T) -> bool {
        if self.part.is_none()
            && let Some(is_done) = set_field(root, self.name, self.value)
        {
            self.is_done = is_done;
            return is_done;
        }
        self.apply_erased(root)
    }

    #[inline(never)]
    pub(crate) fn apply_erased(&mut self, root: &mut dyn Dynamic) -> bool {
        let holder = if let Some(part) = self.part { part.within_mut(root) } else { Some(root) };
        let Some(holder) = holder else { return false };
        self.is_done = set_plain(holder, self.name, self.value);
        self.is_done
    }
}
