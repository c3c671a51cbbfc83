//! The description of one field, and the constructors by which the derive makes it in a constant.

use alloc::boxed::Box;
use core::any::Any;
use core::fmt;

use super::index::{HashedKey, Spellings, ends};
use super::{Check, Enum, Extras, Fields, Kind, Mode, Range, Shape, ShapeRef};
use crate::annotation;
use crate::erased::Part;

/// What a field needs from its type.
pub struct FieldType {
    pub(crate) shape: ShapeRef,
    /// Shows a value of the field's own type as backends see it.
    pub(crate) part: fn(&mut dyn Any) -> Option<Part<'_>>,
    /// A flattened parent also gives its shape directly, so that collisions show at compile time.
    pub(crate) parent: Option<&'static Shape>,
    /// The size of the box that this parent is in, if any.
    pub(crate) boxed: usize,
}

/// The [`ends`] of a key, and then the key padded with zeros. A key that is not plain has [`NOT_PLAIN`] there.
///
/// The derive computes this and the key's hash, since rustc interprets constants a thousand times more slowly.
type KeyBytes = [u8; 48];

const PADDED_AT: usize = 16;
const NOT_PLAIN: u8 = 0xFF;

/// The bits of `Field::flags`.
pub(super) mod flag {
    pub(crate) const REQUIRED: u8 = 1;
    /// The field's slot holds its default from the start of a read.
    pub(crate) const HELD: u8 = 2;
    pub(crate) const PARENT: u8 = 4;
    pub(crate) const REST: u8 = 8;
    pub(crate) const NAME: u8 = 16;
    pub(crate) const ODD_KEY: u8 = 32;
    pub(crate) const ALIASED: u8 = 64;
    pub(crate) const CUSTOM_DEFAULT: u8 = 128;
}

/// One declared field of a struct, a tuple or a variant.
///
/// ```
/// use anno::Reflect;
///
/// #[derive(Reflect)]
/// struct Lamp {
///     /// In tiles.
///     #[anno(required, rename = "range", range = 1..=20)]
///     radius: u8,
/// }
///
/// let radius = &Lamp::SHAPE.fields().unwrap().declared()[0];
/// assert_eq!((radius.key(), radius.docs(), radius.is_required()), ("range", "In tiles.", true));
/// assert_eq!(radius.range().unwrap().to_string(), "a number from 1 to 20");
/// ```
//
// A game has thousands of fields. rustc validates every member of each, and each pointer takes 32 bytes of the
// executable. So a rare attribute belongs in `Extras`.
pub struct Field {
    key: &'static str,
    key_bytes: KeyBytes,
    pub(super) hash: u32,
    pub(crate) ty: &'static FieldType,
    docs: &'static str,
    pub(super) extras: Option<&'static Extras>,
    /// Checks the bounds, and then runs the validator.
    pub(crate) check: Option<Check>,
    pub(crate) mode: Mode,
    pub(super) flags: u8,
}

impl Field {
    /// The key that is written, after `rename` and `rename_all`. In a tuple it is the position.
    #[inline]
    pub const fn key(&self) -> &'static str {
        self.key
    }

    /// The key followed by zeros, for a backend that copies or compares it in one step.
    ///
    /// It is `None` unless the key fits and is only ASCII letters, digits, `_` and `-`, which need no escapes.
    #[doc(hidden)]
    #[inline]
    pub const fn plain_key(&self) -> Option<&[u8; 32]> {
        if self.flags & flag::ODD_KEY == 0 { self.key_bytes.last_chunk() } else { None }
    }

    /// The other keys that are read.
    #[inline]
    pub const fn aliases(&self) -> &'static [&'static str] {
        if let Some(extras) = self.extras { extras.aliases } else { &[] }
    }

    /// The field's type, or that of its stand-in.
    #[inline]
    pub fn shape(&self) -> &'static Shape {
        self.ty.shape.get()
    }

    /// The field's doc comment.
    pub const fn docs(&self) -> &'static str {
        self.docs
    }

    /// The annotation of type `A` on the field.
    #[inline]
    pub fn get<A: Any>(&self) -> Option<&'static A> {
        annotation::find(self.extras?.annotations)
    }

    /// Whether absence is an error.
    #[inline]
    pub const fn is_required(&self) -> bool {
        self.flags & flag::REQUIRED != 0
    }

    /// Whether the field is `single_or_list`.
    pub const fn is_single_or_list(&self) -> bool {
        self.mode.has(Mode::SINGLE_OR_LIST)
    }

    /// Whether the field is `sparse`.
    pub const fn is_sparse(&self) -> bool {
        self.mode.has(Mode::SPARSE)
    }

    /// Whether the field has a `validate` function.
    pub const fn is_validated(&self) -> bool {
        matches!(self.extras, Some(Extras { validator: Some(_), .. }))
    }

    /// Whether the field is `writable`, so that an event's handlers may change it.
    pub const fn is_writable(&self) -> bool {
        matches!(self.extras, Some(Extras { is_writable: true, .. }))
    }

    /// Whether the field names its prototype.
    pub const fn is_name(&self) -> bool {
        self.flags & flag::NAME != 0
    }

    /// The field's `range`.
    pub fn range(&self) -> Option<Range> {
        self.extras.filter(|extras| !extras.bounds_length)?.range.map(|range| range())
    }

    /// The least and the greatest length that the field's `len` allows.
    pub fn len_bounds(&self) -> Option<(usize, Option<usize>)> {
        self.extras.filter(|extras| extras.bounds_length)?.range.map(|range| range().lengths())
    }

    /// Whether the field is the `rest` map, whose entries stand among the other fields' keys.
    #[inline]
    pub const fn is_rest(&self) -> bool {
        self.flags & flag::REST != 0
    }

    #[doc(hidden)]
    #[inline]
    pub const fn takes_empty_as_none(&self) -> bool {
        self.mode.has(Mode::EMPTY_IS_NONE)
    }

    /// Whether the field stands under its own key, unlike a flattened one or the `rest` map.
    #[inline]
    pub(crate) const fn has_key(&self) -> bool {
        self.flags & (flag::PARENT | flag::REST) == 0
    }

    /// Whether the default is in the field's slot from the start of a read.
    pub(crate) const fn holds_default(&self) -> bool {
        self.flags & flag::HELD != 0
    }

    /// The default, if it is made only where the key is absent, or if a child has chosen it.
    pub(crate) fn make_default(&self) -> Option<Box<dyn Any>> {
        self.extras?.default.map(|default| default())
    }

    #[inline(always)]
    pub(super) const fn names(&self) -> Spellings {
        let (words, _) = self.key_bytes.as_chunks();
        let ends = (u64::from_le_bytes(words[0]), u64::from_le_bytes(words[1]));
        Spellings { written: self.key, ends, aliases: self.aliases() }
    }

    pub(super) const fn duplicate(&self) -> Self {
        Self { ..*self }
    }

    /// The fields that this one stands for, if it flattens a struct.
    #[inline]
    pub const fn flattened(&self) -> Option<&'static Fields> {
        match self.ty.parent {
            Some(shape) => shape.fields(),
            None => None,
        }
    }

    /// The tagged enum whose keys stand among those of the other fields, if this field flattens one.
    #[inline]
    pub const fn flattened_enum(&self) -> Option<&'static Enum> {
        match self.ty.parent {
            Some(shape) if let Kind::Enum(choices) = shape.kind() => Some(choices),
            _ => None,
        }
    }
}

/// Defines a function by which the derive makes one sort of field in one call.
macro_rules! constructor {
    ($(#[$docs:meta])* $name:ident, $flags:expr) => {
        $(#[$docs])*
        pub const fn $name(
            key: &'static str,
            key_bytes: &KeyBytes,
            hash: u32,
            ty: &'static FieldType,
            docs: &'static str,
        ) -> Field {
            let flags = if key_bytes[PADDED_AT] == NOT_PLAIN { $flags | flag::ODD_KEY } else { $flags };
            Field { key, key_bytes: *key_bytes, hash, ty, docs, extras: None, check: None, mode: Mode::PLAIN, flags }
        }
    };
}

constructor!(
    /// A field whose absence is an error.
    required, flag::REQUIRED
);
constructor!(
    /// A field whose slot holds its default from the start of a read.
    held, flag::HELD
);
constructor!(
    /// A field whose default is in its `Extras`, or in the default of its struct.
    optional, 0
);
constructor!(
    /// A `flatten` field.
    parent, flag::PARENT
);

#[doc(hidden)]
impl Field {
    /// A required field of one of the library's own types.
    pub const fn new(key: &'static str, ty: &'static FieldType) -> Self {
        let (mut bytes, mut rest, mut len) = ([0; 48], key.as_bytes(), PADDED_AT);
        let (head, tail) = ends(rest);
        bytes.split_at_mut(len).0.copy_from_slice(&(head as u128 | (tail as u128) << 64).to_le_bytes());
        while let ([byte @ (b'a'..=b'z' | b'_' | b'0'..=b'9' | b'A'..=b'Z' | b'-'), tail @ ..], ..48) =
            (rest, len)
        {
            bytes[len] = *byte;
            (rest, len) = (tail, len + 1);
        }
        if !rest.is_empty() {
            bytes[PADDED_AT] = NOT_PLAIN;
        }
        required(key, &bytes, HashedKey::new(key.as_bytes()).hash as u32, ty, "")
    }

    pub const fn with_docs(mut self, docs: &'static str) -> Self {
        self.docs = docs;
        self
    }

    pub const fn with(mut self, extras: &'static Extras) -> Self {
        (self.extras, self.check) = (Some(extras), extras.check);
        if let [_, ..] = extras.aliases {
            self.flags |= flag::ALIASED;
        }
        if extras.is_default_custom {
            self.flags |= flag::CUSTOM_DEFAULT;
        }
        self
    }

    pub const fn rest(mut self) -> Self {
        self.flags |= flag::REST;
        self
    }

    pub const fn truncate(mut self) -> Self {
        self.mode = self.mode.with(Mode::TRUNCATE);
        self
    }

    pub const fn empty_is_none(mut self) -> Self {
        self.mode = self.mode.with(Mode::EMPTY_IS_NONE);
        self
    }

    pub const fn name(mut self) -> Self {
        self.flags |= flag::NAME;
        self
    }

    pub const fn single_or_list(mut self) -> Self {
        self.mode = self.mode.with(Mode::SINGLE_OR_LIST);
        self
    }

    pub const fn sparse(mut self) -> Self {
        self.mode = self.mode.with(Mode::SPARSE);
        self
    }

    pub const fn lenient(mut self) -> Self {
        self.mode = self.mode.with(Mode::LENIENT);
        self
    }
}

impl fmt::Debug for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {:?}", self.key(), self.ty.shape)
    }
}
