use alloc::boxed::Box;
use core::any::Any;
use core::fmt;

use super::index::Spellings;
use super::{Check, Fields, Mode, Range, Shape, ShapeRef};
use crate::annotation::{self, Annotations};
use crate::erased::Part;

/// What a field needs from its type.
pub struct FieldType {
    pub(crate) shape: ShapeRef,
    pub(crate) part: fn(&dyn Any) -> Option<Part<'_>>,
}

/// One declared field of a struct, a tuple or a variant.
pub struct Field {
    pub(super) names: Spellings,
    pub(crate) ty: &'static FieldType,
    docs: &'static str,
    annotations: Annotations,
    pub(crate) default: Option<fn() -> Box<dyn Any>>,
    /// The `range`, or the `len` if `bounds_length` is set.
    range: Option<fn() -> Range>,
    /// Checks the bounds, and then runs the validator.
    pub(crate) check: Option<Check>,
    pub(super) validator: Option<Check>,
    pub(super) parent: Option<&'static Shape>,
    /// The index of the next `flatten` field, if this is one.
    pub(super) next_parent: Option<u16>,
    /// The size of the box that this parent is in, if any.
    pub(super) boxed: u32,
    pub(crate) mode: Mode,
    pub(super) required: bool,
    pub(super) custom_default: bool,
    bounds_length: bool,
    is_rest: bool,
    is_name: bool,
    is_plain: bool,
    padded_key: [u8; 32],
}

impl Field {
    /// The key that is written, after `rename` and `rename_all`. In a tuple it is the position.
    #[inline]
    pub const fn key(&self) -> &'static str {
        self.names.written
    }

    /// The key followed by zeros, for a backend that copies or compares it in one step.
    ///
    /// It is `None` unless the key fits and is only ASCII letters, digits, `_` and `-`, which need no escapes.
    #[inline]
    pub const fn plain_key(&self) -> Option<&[u8; 32]> {
        if self.is_plain { Some(&self.padded_key) } else { None }
    }

    /// The other keys that are read.
    pub const fn aliases(&self) -> &'static [&'static str] {
        self.names.aliases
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
        annotation::find(self.annotations)
    }

    /// Whether absence is an error.
    #[inline]
    pub const fn is_required(&self) -> bool {
        self.required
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
        self.validator.is_some()
    }

    /// Whether the field names its prototype.
    pub const fn is_name(&self) -> bool {
        self.is_name
    }

    /// The field's `range`.
    pub fn range(&self) -> Option<Range> {
        self.range.filter(|_| !self.bounds_length).map(|range| range())
    }

    /// The least and the greatest length that the field's `len` allows.
    pub fn len_bounds(&self) -> Option<(usize, Option<usize>)> {
        self.range.filter(|_| self.bounds_length).map(|range| range().lengths())
    }

    /// Whether the field is the `rest` map, whose entries stand among the other fields' keys.
    #[inline]
    pub const fn is_rest(&self) -> bool {
        self.is_rest
    }

    #[doc(hidden)]
    #[inline]
    pub const fn takes_empty_as_none(&self) -> bool {
        self.mode.has(Mode::EMPTY_IS_NONE)
    }

    /// Whether the field stands under its own key, unlike a parent or the `rest` map.
    #[inline]
    pub(crate) const fn has_key(&self) -> bool {
        self.parent.is_none() && !self.is_rest
    }

    pub(super) const fn duplicate(&self) -> Self {
        Self { ..*self }
    }

    /// The fields that this one stands for, if it is flattened.
    #[inline]
    pub const fn flattened(&self) -> Option<&'static Fields> {
        match self.parent {
            Some(shape) => shape.fields(),
            None => None,
        }
    }
}

#[doc(hidden)]
impl Field {
    pub const fn new(key: &'static str, ty: &'static FieldType) -> Self {
        let (mut rest, mut padded_key, mut len) = (key.as_bytes(), [0; 32], 0);
        while let ([byte @ (b'a'..=b'z' | b'_' | b'0'..=b'9' | b'A'..=b'Z' | b'-'), tail @ ..], ..32) =
            (rest, len)
        {
            padded_key[len] = *byte;
            (rest, len) = (tail, len + 1);
        }
        Self {
            names: Spellings::new(key),
            ty,
            docs: "",
            annotations: &[],
            default: None,
            range: None,
            check: None,
            parent: None,
            next_parent: None,
            boxed: 0,
            mode: Mode::PLAIN,
            required: false,
            custom_default: false,
            validator: None,
            bounds_length: false,
            is_rest: false,
            is_name: false,
            is_plain: rest.is_empty(),
            padded_key,
        }
    }

    pub const fn flatten(key: &'static str, parent: (&'static FieldType, &'static Shape, usize)) -> Self {
        let mut field = Self::new(key, parent.0);
        (field.parent, field.boxed) = (Some(parent.1), parent.2 as u32);
        field
    }

    pub const fn with_aliases(mut self, aliases: &'static [&'static str]) -> Self {
        self.names.aliases = aliases;
        self
    }

    pub const fn with_docs(mut self, docs: &'static str) -> Self {
        self.docs = docs;
        self
    }

    pub const fn with_annotations(mut self, annotations: Annotations) -> Self {
        self.annotations = annotations;
        self
    }

    pub const fn optional(mut self, type_default: fn() -> Box<dyn Any>) -> Self {
        self.default = Some(type_default);
        self
    }

    pub const fn with_default(mut self, default: fn() -> Box<dyn Any>) -> Self {
        self.custom_default = true;
        self.optional(default)
    }

    pub const fn with_validator(mut self, validator: Check) -> Self {
        (self.validator, self.check) = (Some(validator), Some(validator));
        self
    }

    /// `check` replaces the validator's own, so it must end by running that.
    pub const fn with_range(mut self, range: fn() -> Range, check: Check) -> Self {
        (self.range, self.check) = (Some(range), Some(check));
        self
    }

    pub const fn with_len(mut self, range: fn() -> Range, check: Check) -> Self {
        self.bounds_length = true;
        self.with_range(range, check)
    }

    pub const fn rest(mut self) -> Self {
        self.is_rest = true;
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

    pub const fn required(mut self) -> Self {
        self.required = true;
        self
    }

    pub const fn name(mut self) -> Self {
        self.is_name = true;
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
