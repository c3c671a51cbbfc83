//! What `#[derive(Reflect)]` expands to. None of it is stable.

mod bounds;
mod inherited;
mod length;
mod markers;
mod probes;

pub use alloc::boxed::Box;
pub use core::option::Option::{self, None, Some};
pub use core::primitive::{bool, i128, usize};
pub use core::{any::Any, default::Default, result::Result::Ok};

use alloc::string::{String, ToString};
use core::fmt::Display;

pub use self::{bounds::*, inherited::*, length::*, markers::*, probes::*};

pub use crate::annotation::ChecksumOmit;
pub use crate::api::call as api;
pub use crate::edit::fill_in_place;
pub use crate::erased::{CompoundRef, Part, PartMut, View, ViewMut};
pub use crate::read::{Driver, Frame, FromToken, Reader, read_compound, read_text, transparent_from_token};
pub use crate::reflect::{Compound, Record};
pub use crate::shape::{Enum, Field, Fields, Indexed, Mode, Override, Shape, Tagging, Variant, buckets};
use crate::visit::Visit;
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

        const __FROM_TOKEN: $crate::__private::FromToken<Self> = $crate::__private::transparent_from_token();

        $crate::__private::unpack_method!();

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

/// The one of those methods that depends on a feature of this crate, which the user's crate cannot test.
#[cfg(feature = "packed")]
#[doc(hidden)]
#[macro_export]
macro_rules! __unpack_method {
    () => {
        #[inline]
        fn __unpack(
            unpacker: &mut $crate::read::packed::Unpacker<'_, '_>,
            op: $crate::read::packed::Op,
        ) -> $crate::__private::Option<Self> {
            $crate::read::packed::unpack_compound(unpacker, op)
        }
    };
}

#[cfg(not(feature = "packed"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __unpack_method {
    () => {};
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

pub use {
    __compound_methods as compound_methods, __text_methods as text_methods, __unpack_method as unpack_method,
};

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

/// A part of a map or a tuple that needs no stand-in, where `with` names one for another part.
///
/// A type cannot stand in for itself in general, since that would overlap with the impls for containers.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Itself<T>(pub(crate) T);

/// Holds the initializer of a type's static shape, where a user's expressions can name `Self`.
pub trait Described {
    /// The shape.
    const DESCRIPTION: Shape;
}

/// Runs a typed check on a value that a shape holds as `Any`.
pub fn check<T: Any>(value: &dyn Any, check: fn(&T) -> Result<(), String>) -> Result<(), String> {
    check(declared_type(value))
}

fn declared_type<T: Any>(value: &dyn Any) -> &T {
    value.downcast_ref().expect("a check receives the type that it was declared on")
}

/// Turns a validator's error into text.
pub fn validated<E: Display>(result: Result<(), E>) -> Result<(), String> {
    result.map_err(|error| error.to_string())
}

/// The value of a required field, after a driver has succeeded.
#[inline]
pub fn filled<T>(slot: Option<T>) -> T {
    slot.expect("the driver fails without a required field")
}

/// Shows a visitor a field that is not written as its key and its value, so that other fields need no test.
pub struct Unusual<'a, V>(pub &'a mut V);

impl<V: FieldVisitor> FieldVisitor for Unusual<'_, V> {
    #[inline]
    fn field<T: Visit + ?Sized>(&mut self, field: &'static Field, value: &T) {
        self.0.__unusual_field(field, value);
    }
}
