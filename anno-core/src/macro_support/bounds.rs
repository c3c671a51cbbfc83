//! What attributes need of a field's type. Each trait carries the compile error for a type that lacks it.

use alloc::{
    boxed::Box,
    string::{String, ToString},
};
use core::{any::Any, fmt::Display, ops::RangeBounds, str::FromStr};

use crate::Reflect;
use crate::read::MaybeFilled;
use crate::shape::{Extras, Range};

/// The type of a field that may be absent.
#[diagnostic::on_unimplemented(
    message = "this field may be absent, but `{Self}` has no default",
    label = "`{Self}` does not implement `Default`",
    note = "mark the field `#[anno(required)]` or `#[anno(default = ..)]`, or make it an `Option`"
)]
pub trait Optional: Sized + 'static {
    /// The default, for shapes.
    const __EXTRAS: Extras = Extras::of_type_default(boxed_default::<Self>);

    /// A reference to `__EXTRAS`, which all fields of this type share if they have no other extras.
    const __SHARED_EXTRAS: &'static Extras = &Self::__EXTRAS;

    /// The value that was read, or else the default.
    fn __or_default(slot: MaybeFilled<Self>) -> Self;
}

fn boxed_default<T: Optional>() -> Box<dyn Any> {
    Box::new(T::__or_default(MaybeFilled::Empty))
}

#[diagnostic::do_not_recommend]
impl<T: Default + 'static> Optional for T {
    #[inline]
    fn __or_default(slot: MaybeFilled<Self>) -> Self {
        if let MaybeFilled::Filled(value) = slot { value } else { T::default() }
    }
}

/// The type of a skipped field that has no `default = ..`.
#[diagnostic::on_unimplemented(
    message = "this field is skipped, but `{Self}` has no default",
    label = "`{Self}` does not implement `Default`",
    note = "write `#[anno(skip, default = ..)]`, or make the field an `Option`"
)]
pub trait Skipped {
    /// The type's `Default`.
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
pub trait VariableList {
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
    #[inline]
    fn __within(&self, range: impl RangeOf<Self::Bound>) -> Result<(), String> {
        match self.__number() {
            Some(number) if !range.contains(number) => Err(outside(number, range)),
            _ => Ok(()),
        }
    }
}

#[cold]
fn outside<N: Reflect + core::fmt::Display>(number: &N, range: impl RangeBounds<N>) -> String {
    alloc::format!("expected {}, found {number}", erased_range(&range))
}

pub(super) fn erased_range<N: Reflect>(range: &impl RangeBounds<N>) -> Range {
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

    /// The value, to be printed.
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
