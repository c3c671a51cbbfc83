//! `Result`, as the derive would reflect it: `{"Ok": ..}` or `{"Err": ..}`.

use crate::__private::{Driver, HasFields, Part, PartMut};
use crate::Reflect;
use crate::shape::{Enum, Field, Fields, Shape, ShapeRef, Tagging, Variant, buckets};
use crate::visit::FieldVisitor;

impl<T: Reflect, E: Reflect> Reflect for Result<T, E> {
    const SHAPE: &'static Shape = &Shape::enumeration::<Self>(
        "Result",
        Enum::new(
            &[
                Variant::new("Ok", &Fields::newtype(&[Field::new("0", T::__TYPE)])),
                Variant::new("Err", &Fields::newtype(&[Field::new("0", E::__TYPE)])),
            ],
            &buckets(&["Ok", "Err"]),
            Tagging::ByName,
            false,
        ),
    )
    .with_arguments(&[ShapeRef::of::<T>(), ShapeRef::of::<E>()]);

    fn __build(variant: usize, driver: Driver<'_>) -> Option<Self> {
        match variant {
            0 => <(T,)>::__build(0, driver).map(|(value,)| Ok(value)),
            _ => <(E,)>::__build(0, driver).map(|(error,)| Err(error)),
        }
    }

    fn __visit_fields<V: FieldVisitor>(&self, visitor: &mut V) {
        let field = &Self::SHAPE.variant_fields(self.__variant()).declared()[0];
        match self {
            Ok(value) => visitor.field(field, value),
            Err(error) => visitor.field(field, error),
        }
    }

    fn __variant(&self) -> usize {
        self.is_err().into()
    }

    fn __field(&self, index: usize) -> Option<Part<'_>> {
        (index == 0).then_some(match self {
            Ok(value) => Part::Plain(value),
            Err(error) => Part::Plain(error),
        })
    }

    fn __field_mut(&mut self, index: usize) -> Option<PartMut<'_>> {
        (index == 0).then_some(match self {
            Ok(value) => PartMut::Plain(value),
            Err(error) => PartMut::Plain(error),
        })
    }
}

impl<T: Reflect, E: Reflect> HasFields for Result<T, E> {}
