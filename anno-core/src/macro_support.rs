//! What `#[derive(Reflect)]` expands to. None of it is stable.

pub use alloc::boxed::Box;
pub use core::option::Option::{self, None, Some};
pub use core::primitive::{bool, usize};
pub use core::{any::Any, default::Default, result::Result::Ok};

use alloc::string::{String, ToString};
use core::{fmt::Display, marker::PhantomData, ops::RangeBounds, str::FromStr};

pub use crate::annotation::ChecksumOmit;
use crate::annotation::{AppliesTo, Restricted};
pub use crate::edit::fill_in_place;
pub use crate::erased::{CompoundRef, Part, PartMut, View, ViewMut};
pub use crate::read::{Driver, Frame, Reader, read_compound, read_text};
pub use crate::reflect::{Compound, Record};
use crate::shape::Range;
pub use crate::shape::{Enum, Field, Fields, Indexed, Mode, Shape, Tagging, Variant, buckets};
pub use crate::visit::{FieldVisitor, Visitor};
pub use crate::{Reflect, StandIn, Value};

/// The methods of `Reflect` that are the same for every struct, tuple and enum.
#[doc(hidden)]
#[macro_export]
macro_rules! __compound_methods {
    () => {
        #[inline]
        fn __read(
            reader: &mut $crate::__private::Reader<'_>,
            mode: $crate::__private::Mode,
        ) -> $crate::__private::Option<Self> {
            $crate::__private::read_compound(reader, mode)
        }

        #[inline]
        fn __visit<__V: $crate::__private::Visitor>(&self, visitor: &mut __V) {
            $crate::__private::visit_compound(self, visitor);
        }

        #[inline]
        fn __view(&self) -> $crate::__private::View<'_> {
            $crate::__private::View::Compound($crate::__private::CompoundRef::of(self))
        }

        #[inline]
        fn __view_mut(&mut self) -> $crate::__private::ViewMut<'_> {
            $crate::__private::ViewMut::Compound(self)
        }
    };
}

/// The methods of `Reflect` for a struct with a text form.
#[doc(hidden)]
#[macro_export]
macro_rules! __text_methods {
    ($parse:expr, $display:expr) => {
        fn __read(
            reader: &mut $crate::__private::Reader<'_>,
            _: $crate::__private::Mode,
        ) -> $crate::__private::Option<Self> {
            $crate::__private::read_text(reader, $parse)
        }

        #[inline]
        fn __visit<__V: $crate::__private::Visitor>(&self, visitor: &mut __V) {
            visitor.text(<Self as $crate::__private::Reflect>::SHAPE, $display(self), self);
        }

        fn __view(&self) -> $crate::__private::View<'_> {
            $crate::__private::View::Text($display(self), $crate::__private::CompoundRef::of(self))
        }

        fn __view_mut(&mut self) -> $crate::__private::ViewMut<'_> {
            $crate::__private::ViewMut::Compound(self)
        }
    };
}

pub use {__compound_methods as compound_methods, __text_methods as text_methods};

/// Shows `visitor` a struct, a tuple or an enum.
#[inline]
pub fn visit_compound<T: Reflect + Compound, V: Visitor>(value: &T, visitor: &mut V) {
    if const { T::SHAPE.is_transparent() } {
        visitor.transparent(T::SHAPE, value);
    } else if const { T::SHAPE.fields().is_some() } {
        visitor.compound(T::SHAPE, None, value);
    } else {
        visitor.compound(T::SHAPE, T::SHAPE.variant(value.__variant()), value);
    }
}

/// The `count` declared fields of one variant. Knowing their number spares a check for each.
#[inline]
pub fn declared(shape: &Shape, variant: usize, count: usize) -> &'static [Field] {
    &shape.variant_fields(variant).declared()[..count]
}

/// Holds the initializer of a type's static shape, where a user's expressions can name `Self`.
pub trait Described {
    /// The shape.
    const DESCRIPTION: Shape;
}

/// The type of a field that may be absent.
#[diagnostic::on_unimplemented(
    message = "this field may be absent, but `{Self}` has no default",
    label = "`{Self}` does not implement `Default`",
    note = "mark the field `#[anno(required)]` or `#[anno(default = ..)]`, or make it an `Option`"
)]
pub trait Optional: Sized + 'static {
    /// Builds the default, for shapes.
    const __BOXED: fn() -> Box<dyn Any> = boxed_default::<Self>;

    /// The value that was read, or else the default.
    fn __or_default(slot: Option<Self>) -> Self;
}

fn boxed_default<T: Optional>() -> Box<dyn Any> {
    Box::new(T::__or_default(None))
}

#[diagnostic::do_not_recommend]
impl<T: Default + 'static> Optional for T {
    #[inline]
    #[allow(clippy::manual_unwrap_or_default, reason = "one function less to compile for each type")]
    fn __or_default(slot: Option<Self>) -> Self {
        if let Some(value) = slot { value } else { T::default() }
    }
}

/// The type of a skipped field that has no `default = ..`.
#[diagnostic::on_unimplemented(
    message = "this field is skipped, but `{Self}` has no default",
    label = "`{Self}` does not implement `Default`",
    note = "write `#[anno(skip, default = ..)]`, or make the field an `Option`"
)]
pub trait Skipped {
    /// `Default`.
    fn __default() -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Default> Skipped for T {
    fn __default() -> Self {
        Self::default()
    }
}

/// A type that `single_or_list` and `sparse` apply to.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list",
    label = "this attribute is for a list of any length",
    note = "make the field a `Vec`, `VecDeque`, `SmallVec` or set, or remove the attribute"
)]
pub trait List {
    /// Does nothing; naming it is the check.
    fn __check() {}
}

/// A type that `lenient` changes.
#[diagnostic::on_unimplemented(
    message = "`lenient` would change nothing for `{Self}`",
    label = "this attribute is for numbers and booleans, alone or in containers",
    note = "remove it; for a type of your own, put `lenient` on that type or on its fields"
)]
pub trait Lenient {
    /// Does nothing; naming it is the check.
    fn __check() {}
}

/// A type that `name` applies to.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot name a prototype",
    label = "`name` is for a string, a `Ref`, or an `Option` of one"
)]
pub trait Name {
    /// Does nothing; naming it is the check.
    fn __check() {}
}

/// A type that `range` applies to.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a number",
    label = "`range` is for an integer, a float, or an `Option` of one",
    note = "check any other type with `#[anno(validate = ..)]`"
)]
pub trait Number {
    /// The type of the range's ends.
    type Bound: Reflect + PartialOrd + Display;

    /// The number, unless it is `None`.
    fn __number(&self) -> Option<&Self::Bound>;

    /// The range, for shapes.
    fn __range(range: impl RangeOf<Self::Bound>) -> Range {
        erased_range(&range)
    }

    /// Checks the number against the range.
    fn __within(&self, range: impl RangeOf<Self::Bound>) -> Result<(), String> {
        match self.__number() {
            Some(number) if !range.contains(number) => {
                Err(alloc::format!("expected {}, found {number}", erased_range(&range)))
            }
            _ => Ok(()),
        }
    }
}

fn erased_range<N: Reflect>(range: &impl RangeBounds<N>) -> Range {
    let erase = |number: &N| crate::value::to_value(number).unwrap_or_default();
    Range { start: range.start_bound().map(erase), end: range.end_bound().map(erase) }
}

/// The value of a `range` attribute.
#[diagnostic::on_unimplemented(
    message = "this is not a range of `{N}`",
    label = "write `a..=b`, `a..b`, `a..` or `..=b` with ends of type `{N}`",
    note = "the ends of a range of floats need a point, as in `0.0..=1.0`"
)]
pub trait RangeOf<N>: RangeBounds<N> {}

#[diagnostic::do_not_recommend]
impl<N, R: RangeBounds<N>> RangeOf<N> for R {}

/// A type that `text` applies to.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no text form",
    label = "`text` reads with `FromStr` and writes with `Display`",
    note = "implement both for `{Self}`, with a `FromStr::Err` that implements `Display`"
)]
pub trait TextForm: Sized {
    /// `FromStr`, with the error as text.
    fn __parse(text: &str) -> Result<Self, String>;

    /// `Display`.
    fn __display(&self) -> &dyn Display;

    /// Whether `text` parses.
    fn __check(text: &str) -> Result<(), String> {
        Self::__parse(text).map(drop)
    }
}

#[diagnostic::do_not_recommend]
impl<T: FromStr<Err: Display> + Display> TextForm for T {
    fn __parse(text: &str) -> Result<Self, String> {
        text.parse().map_err(|error: T::Err| error.to_string())
    }

    fn __display(&self) -> &dyn Display {
        self
    }
}

/// Runs a typed check on a value that a shape holds as `Any`.
pub fn check<T: Any>(value: &dyn Any, check: fn(&T) -> Result<(), String>) -> Result<(), String> {
    check(value.downcast_ref().expect("a check receives the type that it was declared on"))
}

/// Turns a validator's error into text.
pub fn validated<E: Display>(result: Result<(), E>) -> Result<(), String> {
    result.map_err(|error| error.to_string())
}

/// The types of two annotations, or of one twice. An inherent method shadows the one from
/// [`Unchecked`] just where there is something to check.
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

/// Implemented by nothing.
#[diagnostic::on_unimplemented(
    message = "there is already an annotation of type `{Self}` here",
    label = "a backend finds an annotation by its type, so keep one of them"
)]
pub trait Repeatable<Never> {}

/// The value of a required field, after a driver has succeeded.
#[inline]
pub fn filled<T>(slot: Option<T>) -> T {
    slot.expect("the driver fails without a required field")
}

/// Asks whether `lenient` changes a `T`: the inherent method shadows that of [`Unreached`] if so.
pub struct LenientProbe<T>(PhantomData<T>);
/// `lenient` changes one of the fields so far.
pub struct Reached;
/// `lenient` changes none of the fields so far.
pub struct NoField;

impl<T: Lenient> LenientProbe<T> {
    /// Adds this field to the answer for those before it.
    pub fn after<Before>(&self, _: Before) -> Reached {
        Reached
    }
}

impl<T> LenientProbe<T> {
    /// The probe for `T`.
    pub const ASK: Self = Self(PhantomData);
}

/// The answer for a type that `lenient` does not change.
pub trait Unreached {
    /// Leaves the answer as it was.
    fn after<Before>(&self, before: Before) -> Before {
        before
    }
}

impl<T> Unreached for LenientProbe<T> {}

/// The answer that `lenient` on a struct, an enum or a variant needs.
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
