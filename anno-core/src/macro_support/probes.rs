//! Compile-time checks that apply only to types with some trait, and pass for all others.
//!
//! Each has an inherent method with a bound, and a trait method of the same name with none. Rust calls
//! the inherent one where its bound holds, and falls back to the trait's otherwise.

use core::marker::PhantomData;

use super::Lenient;
use crate::annotation::{AppliesTo, Restricted};

/// The types of two annotations, or of one twice.
pub struct Probe<A, B>(PhantomData<(A, B)>);

/// Names the types of two annotations.
pub fn probe<A, B>(_: &A, _: &B) -> Probe<A, B> {
    Probe(PhantomData)
}

impl<A: Restricted> Probe<A, A> {
    /// Fails to compile where the annotation does not apply to `T`.
    pub fn applies_to<T>(&self)
    where
        A: AppliesTo<T>,
    {
    }
}

impl<A> Probe<A, A> {
    /// Fails to compile, because both annotations have one type.
    pub fn distinct<Never>(&self)
    where
        A: Repeatable<Never>,
    {
    }
}

/// The checks of a [`Probe`] that has nothing to refuse.
pub trait Unchecked {
    /// Accepts an annotation that is not restricted.
    fn applies_to<T>(&self) {}

    /// Accepts annotations of two types.
    fn distinct<Never>(&self) {}
}

impl<A, B> Unchecked for Probe<A, B> {}

/// No type implements this, so asking for it gives the message below.
#[diagnostic::on_unimplemented(
    message = "there is already an annotation of type `{Self}` here",
    label = "a backend finds an annotation by its type, so keep one of them"
)]
pub trait Repeatable<Never> {}

/// Finds out whether `lenient` changes a field of type `T`.
pub struct LenientProbe<T>(PhantomData<T>);
/// `lenient` changes one of the fields so far.
pub struct Reached;
/// `lenient` changes none of the fields so far.
pub struct NoField;

impl<T: Lenient> LenientProbe<T> {
    /// `lenient` changes this field, whatever it does to those before it.
    pub fn after<Before>(&self, _: Before) -> Reached {
        Reached
    }
}

impl<T> LenientProbe<T> {
    /// The probe for `T`.
    pub const ASK: Self = Self(PhantomData);
}

/// The fallback of [`LenientProbe`], for a type that `lenient` does not change.
pub trait Unreached {
    /// Gives what was found for the fields before this one.
    fn after<Before>(&self, before: Before) -> Before {
        before
    }
}

impl<T> Unreached for LenientProbe<T> {}

/// Holds if `lenient` on a struct, an enum or a variant changes one of its fields.
#[diagnostic::on_unimplemented(
    message = "`lenient` would change none of these fields",
    label = "this attribute is for numbers and booleans, alone or in containers",
    note = "remove it; it does not reach into another struct or enum, so put it on that type"
)]
pub trait Reaches: Sized {}

#[diagnostic::do_not_recommend]
impl Reaches for Reached {}

/// Does nothing; its bound is the check.
pub fn reaches(_: impl Reaches) {}
