//! Support for a child's `default(..)`, `range(..)` and the like beside `flatten`.
//!
//! The derive sees only the child, so it cannot name the type of the parent's field. These types let the compiler
//! infer it.

use alloc::string::String;
use core::{any::Any, marker::PhantomData};

use super::{Length, LengthRange, Number, Optional, RangeOf};
use crate::read::MaybeFilled;
use crate::shape::{Check, Range};

/// Stands for the type `F` of an inherited field.
pub struct Inherited<F>(PhantomData<F>);

impl<F: 'static> Inherited<F> {
    /// Takes the type from a function that reaches the field.
    pub fn at<Parent>(_: fn(&Parent) -> &F) -> Self {
        Self(PhantomData)
    }

    /// Does nothing, once the compiler has found the field.
    pub fn exists(self) {}

    /// The child's default.
    pub fn value(self, value: impl SameType<F>) -> F {
        value.__same()
    }

    /// The type's own default.
    pub fn default(self) -> F
    where
        F: Optional,
    {
        F::__or_default(MaybeFilled::Empty)
    }

    /// The child's `range`.
    pub fn number<R: RangeOf<F::Bound>>(self, range: R) -> Bounds<F, R>
    where
        F: Number,
    {
        Bounds { range, describe: F::__range, within: F::__within }
    }

    /// The child's `len`.
    pub fn length<R: LengthRange>(self, range: R) -> Bounds<F, R>
    where
        F: Length,
    {
        Bounds { range, describe: F::__range, within: F::__within }
    }
}

/// The `range` or `len` that a child gives a field of type `F`.
pub struct Bounds<F, R> {
    range: R,
    describe: fn(R) -> Range,
    within: fn(&F, R) -> Result<(), String>,
}

impl<F: 'static, R> Bounds<F, R> {
    /// The bounds, for shapes.
    pub fn range(self) -> Range {
        (self.describe)(self.range)
    }

    /// Checks the bounds, and then runs the parent's `validator`.
    pub fn check(self, value: &dyn Any, validator: Option<Check>) -> Result<(), String> {
        (self.within)(super::declared_type(value), self.range)?;
        validator.map_or(Ok(()), |validator| validator(value))
    }
}

/// The value of a child's `default(..)`.
#[diagnostic::on_unimplemented(
    message = "the parent's field is a `{F}`, not a `{Self}`",
    label = "a child cannot change the type of a field",
    note = "give a value of the field's type; for another type in each child, make it a type parameter of the parent"
)]
pub trait SameType<F> {
    /// The value itself.
    fn __same(self) -> F;
}

#[diagnostic::do_not_recommend]
impl<F> SameType<F> for F {
    fn __same(self) -> F {
        self
    }
}

/// Stores `value` in a field, or in the `MaybeFilled` that stands for the field while it is read.
pub fn preset<F: 'static>(place: &mut dyn Any, value: F) {
    if let Some(slot) = place.downcast_mut::<MaybeFilled<F>>() {
        *slot = MaybeFilled::Filled(value);
    } else if let Some(field) = place.downcast_mut() {
        *field = value;
    }
}
