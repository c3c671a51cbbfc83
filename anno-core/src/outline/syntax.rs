//! The ways in which a value can be written.

use alloc::{boxed::Box, string::String, vec, vec::Vec};

use crate::shape::{FlagsShape, FlatField, Range, Shape, Variant};

/// What is accepted at one place.
#[derive(Debug)]
#[non_exhaustive]
pub enum Syntax {
    /// Any value.
    Any,
    /// `true` or `false`.
    Bool,
    /// A whole number.
    #[non_exhaustive]
    Integer {
        /// The smallest that the type and its `range` allow.
        min: i128,
        /// The largest, unless it is beyond an `i128`.
        max: Option<i128>,
    },
    /// A number.
    #[non_exhaustive]
    Float {
        /// Whether it is an `f32`.
        is_single: bool,
        /// The field's `range`.
        range: Option<Range>,
    },
    /// A string that spells a number, which `lenient` allows.
    #[non_exhaustive]
    Digits {
        /// Whether the number must be whole.
        is_integer: bool,
    },
    /// One fixed integer.
    Number(i64),
    /// A number with a fraction, which `truncate` cuts off.
    #[non_exhaustive]
    Fraction {
        /// The smallest integer that may be left.
        min: i128,
        /// The largest, unless it is beyond an `i128`.
        max: Option<i128>,
    },
    /// A string, a list or a table whose length is bounded by `len`.
    #[non_exhaustive]
    Bounded {
        /// What is written.
        inner: Box<Syntax>,
        /// The fewest characters, items or entries.
        min: usize,
        /// The most.
        max: Option<usize>,
    },
    /// A string of one character.
    Char,
    /// Any string.
    String,
    /// An entity's handle, which a script has as a value of its own, and other formats as text such as `3v1`.
    Entity,
    /// A string that a type parses.
    #[non_exhaustive]
    Text {
        /// One such string.
        example: &'static str,
        /// A regular expression that they all match, where one is known.
        pattern: Option<String>,
    },
    /// One fixed string.
    Word(Names),
    /// The name of a prototype of this type or family.
    Ref(&'static Shape),
    /// A list of flag names, or their bits as an integer.
    Flags(&'static FlagsShape),
    /// This, or null.
    Nullable(Box<Syntax>),
    /// A list.
    #[non_exhaustive]
    List {
        /// Each item.
        item: Box<Syntax>,
        /// The length, if it is fixed.
        len: Option<usize>,
        /// Whether a repeated item is an error.
        is_set: bool,
        /// Whether it may have holes.
        is_sparse: bool,
    },
    /// A table with keys of the writer's choice.
    #[non_exhaustive]
    Map {
        /// Each key.
        key: Box<Syntax>,
        /// Each value.
        value: Box<Syntax>,
    },
    /// Prototypes by name.
    #[non_exhaustive]
    Prototypes {
        /// Their type.
        shape: &'static Shape,
        /// Each prototype.
        prototype: Box<Syntax>,
        /// The keys by which a prototype names itself. If there are any, a list is read too.
        name_keys: Vec<&'static str>,
    },
    /// Fixed entries, by key or by position.
    Table(Table),
    /// Any of these. The first is the one that is written.
    Either(Vec<Syntax>),
    /// Each variant of an enum, as it is written with its tag or name.
    Variants(Vec<(&'static Variant, Syntax)>),
    /// The type at this index of [`Outline::types`](super::Outline::types).
    Named(usize),
}

impl Syntax {
    /// This syntax without the bounds on its length.
    pub fn unbounded(&self) -> &Self {
        if let Self::Bounded { inner, .. } = self { inner } else { self }
    }

    /// The syntax that stands directly inside this one.
    pub fn parts(&self) -> Vec<&Syntax> {
        match self {
            Self::Nullable(only)
            | Self::Bounded { inner: only, .. }
            | Self::List { item: only, .. }
            | Self::Prototypes { prototype: only, .. } => {
                vec![only]
            }
            Self::Map { key, value } => vec![key, value],
            Self::Table(table) => {
                table.entries.iter().chain(table.rest.as_deref()).map(|entry| &entry.syntax).collect()
            }
            Self::Either(ways) => ways.iter().collect(),
            Self::Variants(variants) => variants.iter().map(|(_, syntax)| syntax).collect(),
            _ => Vec::new(),
        }
    }
}

/// The spellings of a key or of a variant's name.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Names {
    /// The one that is written.
    pub written: &'static str,
    /// The others that are read.
    pub aliases: &'static [&'static str],
    /// Whether each is read in any ASCII case.
    pub ignores_case: bool,
}

impl Names {
    /// The written spelling, and then the aliases.
    pub fn all(&self) -> impl Iterator<Item = &'static str> + Clone + use<> {
        [self.written].into_iter().chain(self.aliases.iter().copied())
    }
}

/// A struct, a tuple or a variant.
#[derive(Debug)]
#[non_exhaustive]
pub struct Table {
    /// The entries in order, with a tag first.
    pub entries: Vec<Entry>,
    /// Whether entries are given by their keys.
    pub by_key: bool,
    /// Whether entries are given by position. A tag has no position.
    pub by_position: bool,
    /// Whether unknown keys pass.
    pub allows_unknown: bool,
    /// The other keys that pass, by `allow_unknown(..)`.
    pub allowed_keys: Vec<Names>,
    /// The map that takes every other key. Its `names` are those of the Rust field, and are not written.
    pub rest: Option<Box<Entry>>,
    /// The structs that are flattened directly into it, as indices of the outline's types.
    pub(super) flattened: Vec<usize>,
    pub(super) holds_prototypes: bool,
}

/// One entry of a [`Table`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Entry {
    /// Its key.
    pub names: Names,
    /// Its value.
    pub syntax: Syntax,
    /// Whether absence is an error.
    pub is_required: bool,
    /// The field, unless the entry is a tag or stands under a variant's name.
    pub field: Option<FlatField>,
    /// The flattened struct that declares the field, as an index of
    /// [`Outline::types`](super::Outline::types).
    pub parent: Option<usize>,
}
