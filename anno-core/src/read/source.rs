//! The interface that a format implements in order to be read: a [`Source`] of [`Token`]s.

use crate::any_entity::AnyEntity;
use crate::erased::AnyObject;
use crate::shape::Shape;
use crate::{Position, Problem, Segment};

/// A scalar, a key, or the start of a table.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Token<'a> {
    /// No value: JSON's `null`, or Lua's `nil`.
    Null,
    /// A boolean.
    Bool(bool),
    /// An integer.
    Int(i64),
    /// A float.
    Float(f64),
    /// A number as decimal text, which the target type then parses exactly.
    Digits(&'a str),
    /// A string.
    Str(&'a str),
    /// A string that has yet to be checked for UTF-8.
    Bytes(&'a [u8]),
    /// A list. Its keys are [`Int`](Self::Int)s that count up from 0.
    List,
    /// A table that is no list, and in which an integer key may be written as its digits, as in JSON.
    Map,
    /// A table with keys of any type, as in Lua. It is a list if its keys are 1, 2, 3 and so on.
    Table,
    /// Something that no type reads, described for a message: "a function".
    Other(&'static str),
    /// Input that cannot be read. A syntax error or a limit ends the whole read.
    Broken(&'a Problem),
}

/// The order in which a table's entries are wanted. A source whose input has an order of its own,
/// as a text has, always keeps to that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Whatever is fastest.
    Any,
    /// Integer keys ascending, then string keys by their bytes, then the rest.
    Sorted,
}

/// A source's place in one open table. The driver keeps it between calls.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Cursor {
    /// The [mark](Source::mark) of the table itself.
    pub start: usize,
    /// How many entries the source has given. The driver counts this.
    pub seen: usize,
    /// How many entries there are, if that is known.
    pub len: Option<usize>,
    /// Where the current entry begins. [`Source::entry`] may set it, for [`Source::key`] and for positions.
    pub entry: usize,
}

/// Input, presented one value at a time.
///
/// The source always stands at one value. The driver takes it with [`value`](Self::value). If that
/// is a table, the driver then opens it and takes each entry's key and value in turn, to the end.
/// It may go back to a value that it has marked, until it moves to the entry after that value.
///
/// "The driver" is the reading loop of [`from_source`](super::from_source). `docs/writing-a-backend.md` in the
/// repository walks through a whole source.
pub trait Source {
    /// Takes the current value if it is a scalar. A table is only announced, and stays current.
    fn value(&mut self) -> Token<'_>;

    /// Enters the current table, and sets the new cursor's `start` and, if it is known, its `len`. Fails if the table
    /// cannot be read.
    fn open(&mut self, cursor: &mut Cursor, order: Order) -> Result<(), &Problem>;

    /// Moves to the table's next value and gives its key, or else leaves the table.
    fn entry(&mut self, cursor: &mut Cursor) -> Option<Token<'_>>;

    /// Gives the key of the table's current entry again, without moving.
    fn key(&mut self, cursor: &Cursor) -> Token<'_>;

    /// Names the place of the current value.
    fn mark(&self) -> usize;

    /// Goes back to a marked value, leaving any tables opened since.
    fn rewind(&mut self, mark: usize);

    /// Takes the current value if it is null.
    fn take_null(&mut self) -> bool {
        let mark = self.mark();
        let is_null = matches!(self.value(), Token::Null);
        if !is_null {
            self.rewind(mark);
        }
        is_null
    }

    /// Whether a value can be left unread, as in a tree. From a stream the driver reads past it.
    fn is_tree(&self) -> bool {
        false
    }

    /// Whether an integer key was written as one. If not, the string `"$int:7"` stands for the key 7 in a
    /// free-form [`Value`](crate::Value). It must agree with
    /// [`Sink::HAS_INTEGER_KEYS`](crate::write::Sink::HAS_INTEGER_KEYS).
    fn has_integer_keys(&self) -> bool {
        false
    }

    /// A number that tells the current table from every other in the input.
    fn identity(&self) -> usize {
        self.mark()
    }

    /// The number of a list's first item in paths.
    fn first_index(&self) -> i64 {
        0
    }

    /// For a text, where the last value or fault begins.
    fn offset(&self) -> Option<usize> {
        None
    }

    /// For a text, the line and column of an [`offset`](Self::offset) or a [`Cursor::entry`].
    fn locate(&mut self, offset: usize) -> Option<Position> {
        let _ = offset;
        None
    }

    /// If the current value is a table that holds a prototype, its name, which is read where text is wanted.
    #[doc(hidden)]
    fn table_name(&self) -> Option<&str> {
        None
    }

    /// If the current value is a script's own value for an entity, that entity.
    #[doc(hidden)]
    fn __entity(&self) -> Option<AnyEntity> {
        None
    }

    /// If the current value is a script's own value for an object, that object.
    #[doc(hidden)]
    fn __object(&self) -> Option<AnyObject> {
        None
    }

    /// The types of the objects that are keys of the innermost open table.
    #[doc(hidden)]
    fn __types_of_keys(&self) -> &[&'static Shape] {
        &[]
    }

    /// Asks for [`Order::Sorted`] in every table from now on. Returns whether that changes anything.
    fn sort_everything(&mut self) -> bool {
        false
    }

    /// Fails if anything follows the root value.
    fn end(&mut self) -> Result<(), &Problem> {
        Ok(())
    }

    /// For a [`Direct`](super::direct::Direct) source: `job.run(self)`.
    #[doc(hidden)]
    fn __fields(&mut self, _job: &mut super::FieldsJob<'_, '_>) -> Option<bool> {
        None
    }

    /// For a [`Direct`](super::direct::Direct) source: `job.run(self)`.
    #[doc(hidden)]
    fn __items(&mut self, _job: &mut super::ItemsJob<'_>) -> Option<bool> {
        None
    }

    /// For a source that stores variants: the name of the one that the current value was written as. Enums
    /// can stand directly inside each other, and `depth` counts them from the outermost.
    #[cfg(feature = "packed")]
    #[doc(hidden)]
    fn __variant_name(&mut self, _depth: usize) -> Option<&str> {
        None
    }

    /// For a source that stores options: if the current value was written as `Some` of a null or of an empty text,
    /// makes that content current and gives `true`.
    #[cfg(feature = "packed")]
    #[doc(hidden)]
    fn __enter_empty_some(&mut self) -> bool {
        false
    }

    /// Has `unpack` take the current value, if there is a plan to read it as `shape`, and says whether it did.
    #[cfg(feature = "packed")]
    #[doc(hidden)]
    fn __unpack(&mut self, _shape: &'static Shape, _unpack: super::packed::Unpack<'_>) -> bool {
        false
    }
}

/// One scalar as a whole input. A token for a table stands for an empty one.
impl Source for Token<'_> {
    #[inline]
    fn value(&mut self) -> Token<'_> {
        *self
    }

    fn open(&mut self, _: &mut Cursor, _: Order) -> Result<(), &Problem> {
        Ok(())
    }

    fn entry(&mut self, _: &mut Cursor) -> Option<Token<'_>> {
        None
    }

    fn key(&mut self, _: &Cursor) -> Token<'_> {
        Token::Null
    }

    fn mark(&self) -> usize {
        0
    }

    fn rewind(&mut self, _: usize) {}
}

impl<'a> From<Segment<'a>> for Token<'a> {
    #[inline]
    fn from(key: Segment<'a>) -> Self {
        match key {
            Segment::Index(index) => Self::Int(index),
            Segment::Name(name) => Self::Str(name),
        }
    }
}

impl<'a> Token<'a> {
    #[inline]
    pub(crate) fn as_bytes(self) -> Option<&'a [u8]> {
        match self {
            Self::Str(text) => Some(text.as_bytes()),
            Self::Bytes(bytes) => Some(bytes),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn as_text(self) -> Option<&'a str> {
        match self {
            Self::Str(text) => Some(text),
            Self::Bytes(bytes) => core::str::from_utf8(bytes).ok(),
            _ => None,
        }
    }
}
