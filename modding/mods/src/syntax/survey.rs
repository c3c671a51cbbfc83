//! What the parser finds in a script. A span is a range of the source's bytes.

use std::ops::Range;

use anno_core::Segment;
use anno_lua::mlua::{self, FromLua, Lua, Value};

/// The parts of a script that matter for tracing values and globals.
#[derive(Default)]
pub(crate) struct Survey<'a> {
    pub(crate) constructors: Vec<Constructor>,
    pub(crate) assignments: Vec<Assignment<'a>>,
    /// The call statements that begin with `(`. Lua would take one for an argument if `)` came before it.
    pub(crate) bracketed_calls: Vec<Range<usize>>,
    pub(crate) globals_read: Vec<(&'a str, Range<usize>)>,
    pub(crate) globals_written: Vec<&'a str>,
}

/// A `{..}`.
pub(crate) struct Constructor {
    pub(crate) span: Range<usize>,
    /// Whether it stands in place of an argument list, or directly after `return`.
    pub(crate) is_argument_or_result: bool,
    /// How many constructors it is inside.
    pub(crate) depth: usize,
}

/// A statement that assigns to at least one field or global. `function a.b() end` is one.
pub(crate) struct Assignment<'a> {
    pub(crate) span: Range<usize>,
    pub(crate) targets: Vec<Target<'a>>,
}

/// The `table[key]` that is assigned to. A global is a field of `_ENV`.
pub(crate) struct Target<'a> {
    /// The target, and its value too if that is a constructor.
    pub(crate) span: Range<usize>,
    pub(crate) table: Operand<'a>,
    pub(crate) key: Operand<'a>,
}

/// An expression.
pub(crate) struct Operand<'a> {
    pub(crate) span: Range<usize>,
    pub(crate) form: Form<'a>,
}

/// What an expression is, apart from any brackets around it.
pub(crate) enum Form<'a> {
    /// A local variable or an upvalue.
    Local(&'a str),
    /// A number or a string, as it is spelt.
    Literal(&'a str),
    /// The name after a dot, as a key.
    Name(&'a str),
    /// A variable followed by names that cannot be put in brackets: a global is `_ENV` and its name, and
    /// the table of `function a.b.c() end` is `a` and `b`.
    Names(&'a str, Vec<&'a str>),
    /// A table and a key.
    Index(Box<[Operand<'a>; 2]>),
    Call,
    Other,
}

/// A constructor's key that can be told from the source alone.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FieldKey {
    Index(i64),
    Name(String),
}

impl FieldKey {
    pub(crate) fn of(value: &Value) -> Option<Self> {
        match value {
            Value::Integer(index) => Some(Self::Index(*index)),
            Value::String(name) => Some(Self::Name(name.to_string_lossy())),
            _ => None,
        }
    }
}

impl From<Segment<'_>> for FieldKey {
    fn from(segment: Segment<'_>) -> Self {
        match segment {
            Segment::Index(index) => Self::Index(index),
            Segment::Name(name) => Self::Name(name.into()),
        }
    }
}

impl FromLua for FieldKey {
    fn from_lua(value: Value, _: &Lua) -> mlua::Result<Self> {
        Self::of(&value).ok_or_else(|| mlua::Error::runtime("a key is a string or an integer"))
    }
}
