//! What the output of `#[derive(Reflect)]` names. The crate's hidden module `__private` exports all of it.

mod bounds;
mod inherited;
mod length;
mod markers;
mod probes;

pub use alloc::boxed::Box;
pub use core::option::Option::{self, None, Some};
pub use core::primitive::{bool, i128, usize};
pub use core::{any::Any, clone::Clone, default::Default, hint::cold_path, result::Result::Ok};

use alloc::string::{String, ToString};
use core::fmt::Display;

pub use self::{bounds::*, inherited::*, length::*, markers::*, probes::*};

pub use crate::annotation::ChecksumOmit;
pub use crate::edit::fill_in_place;
pub use crate::erased::{CompoundRef, ObjectType, ObjectValue, Part, PartMut, View, ViewMut};
pub use crate::read::compound::transparent_from_token;
pub use crate::read::reader::Reader;
pub use crate::read::scalar::read_text;
pub use crate::read::slots::MaybeFilled::{self, Empty, Filled};
pub use crate::read::slots::{Driver, FromToken, with_parents};
pub use crate::reflect::{HasFields, Record};
pub use crate::shape::extras::Extras;
pub use crate::shape::field::{held, optional, parent, required};
pub use crate::shape::inherited::{Override, OverrideDraft};
pub use crate::shape::mode::Mode;
pub use crate::shape::{Enum, Field, Fields, Shape, Tagging, Variant};
use crate::visit::Visit;
pub use crate::visit::{FieldVisitor, Visitor};
pub use crate::{Reflect, StandIn, Value};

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
            $crate::__private::View::Text(
                $display(self),
                $crate::__private::CompoundRef::new(<Self as $crate::__private::Reflect>::SHAPE, self),
            )
        }

        fn __view_mut(&mut self) -> $crate::__private::ViewMut<'_> {
            $crate::__private::ViewMut::Compound(self)
        }
    };
}

pub use __text_methods as text_methods;

/// The declared fields of one variant.
#[inline]
pub fn declared<const N: usize>(shape: &Shape, variant: usize) -> &'static [Field; N] {
    let Some(fields) = shape.variant_fields(variant).declared().first_chunk() else { unreachable!() };
    fields
}

/// Gives back `T`, unless the length of the array fails to compile. That silences follow-up errors; see the derive's
/// `expand/gate.rs`.
pub trait Gate<T> {
    /// `T` itself.
    type Passed;
}

impl<T> Gate<T> for [(); 0] {
    type Passed = T;
}

/// Always 0, as the length for [`Gate`]. It reads `shape`, so it fails to compile if the shape does.
pub const fn zero(shape: &Shape) -> usize {
    shape.ignores_name_case() as usize / 2
}

/// A part of a map or a tuple that needs no stand-in, where `with` names one for another part.
///
/// A type cannot stand in for itself in general, since that would overlap with the impls for containers.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Itself<T>(pub(crate) T);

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

/// Panics. The derive calls it for a required field that has no value after a successful read, which cannot happen.
#[cold]
pub fn unfilled() -> ! {
    unreachable!("the driver fails without a required field")
}

/// Routes a field to `FieldVisitor::__unusual_field`. The derive knows which fields need that, so others need no test
/// at run time.
pub struct Unusual<'a, V>(pub &'a mut V);

impl<V: FieldVisitor> FieldVisitor for Unusual<'_, V> {
    #[inline]
    fn field<T: Visit + ?Sized>(&mut self, field: &'static Field, value: &T) {
        self.0.__unusual_field(field, value);
    }
}
