//! The data model: each sort of type that a shape can describe.

use alloc::string::String;
use core::fmt;

use super::{Enum, Fields, IntType, Shape};

/// The sorts of type in the data model.
#[derive(Debug)]
#[non_exhaustive]
pub enum Kind {
    /// `bool`.
    Bool,
    /// Any integer type.
    Int(IntType),
    /// `f32`.
    F32,
    /// `f64`.
    F64,
    /// `char`, written as a string of one character.
    Char,
    /// Any string type.
    String,
    /// A struct that text formats see as a string, such as [`Watts`](crate::units::Watts).
    Text(TextShape),
    /// Bit flags, written as a list of names and also read from an integer.
    Flags(FlagsShape),
    /// An `Option` of this type.
    Option(ShapeRef),
    /// A list, an array or a set.
    List(ListShape),
    /// A map.
    Map(MapShape),
    /// A struct or a tuple.
    Struct(&'static Fields),
    /// An enum.
    Enum(Enum),
    /// A [`Ref`](crate::Ref) to this type.
    Ref(ShapeRef),
    /// [`Prototypes`](crate::Prototypes) of this type.
    Prototypes(ShapeRef),
    /// A free-form [`Value`](crate::Value).
    Value,
}

/// Leads to another shape. It is a function inside, so that types can be recursive.
#[derive(Clone, Copy)]
pub struct ShapeRef(pub(crate) fn() -> &'static Shape);

impl ShapeRef {
    /// The shape.
    #[inline]
    pub fn get(self) -> &'static Shape {
        (self.0)()
    }
}

impl fmt::Debug for ShapeRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.get().name())
    }
}

/// Describes a list, an array or a set.
#[derive(Debug)]
pub struct ListShape {
    pub(crate) item: ShapeRef,
    pub(crate) len: Option<usize>,
    pub(crate) is_set: bool,
}

impl ListShape {
    /// The type of the items.
    pub fn item(&self) -> &'static Shape {
        self.item.get()
    }

    /// The length, if this is an array.
    #[inline]
    pub const fn fixed_len(&self) -> Option<usize> {
        self.len
    }

    /// Whether this is a set, in which a repeated item is an error.
    #[inline]
    pub const fn is_set(&self) -> bool {
        self.is_set
    }
}

/// Describes a map.
#[derive(Debug)]
pub struct MapShape {
    pub(crate) key: ShapeRef,
    pub(crate) value: ShapeRef,
}

impl MapShape {
    /// The type of the keys.
    pub fn key(&self) -> &'static Shape {
        self.key.get()
    }

    /// The type of the values.
    pub fn value(&self) -> &'static Shape {
        self.value.get()
    }
}

/// Describes a struct with a text form.
#[derive(Debug)]
pub struct TextShape {
    pub(crate) example: &'static str,
    pub(crate) check: fn(&str) -> Result<(), String>,
    pub(crate) fields: &'static Fields,
    pub(crate) unit: Option<char>,
}

impl TextShape {
    /// The spelling that error messages and docs show.
    pub const fn example(&self) -> &'static str {
        self.example
    }

    /// The symbol of the unit in which a running script computes with the type: `s`, `W` or `J`.
    pub const fn unit(&self) -> Option<char> {
        self.unit
    }

    /// Whether `text` reads as the type.
    #[doc(hidden)]
    pub fn parses(&self, text: &str) -> bool {
        (self.check)(text).is_ok()
    }
}

/// Describes a set of bit flags.
#[derive(Debug)]
pub struct FlagsShape {
    pub(crate) nth: fn(usize) -> Option<(&'static str, u64)>,
}

impl FlagsShape {
    /// Each flag's name and bits. A flag with an empty name allows its bits as an integer only.
    pub fn flags(&self) -> impl Iterator<Item = (&'static str, u64)> + Clone + use<> {
        (0..).map_while(self.nth)
    }
}
