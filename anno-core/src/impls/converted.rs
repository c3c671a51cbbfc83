//! Types that backends see through a stand-in, wherever they are used.

use crate::shape::{Fields, Layout};

/// The items of `Reflect` for a type that is read, written and changed as its stand-in.
///
/// Its shape is a `transparent` struct whose one field has no key and is the value itself, `with` the stand-in.
#[doc(hidden)]
#[macro_export]
macro_rules! __reflect_through {
    ([$($generics:tt)*] $ty:ty, $name:literal, $stand_in:ty) => {
        impl<$($generics)*> $crate::Reflect for $ty {
            const SHAPE: &'static $crate::shape::Shape = &$crate::shape::Shape::structure::<Self>(
                $name,
                &$crate::shape::Fields::newtype(&[$crate::shape::Field::new(
                    "",
                    <$stand_in as $crate::StandIn<Self>>::__TYPE,
                )]),
            );

            fn __build(_: usize, driver: $crate::__private::Driver<'_>) -> Option<Self> {
                let mut slot = $crate::__private::Empty;
                driver(&mut [&mut <$stand_in as $crate::StandIn<Self>>::__slot(&mut slot)]).then_some(())?;
                if let $crate::__private::Filled(value) = slot { Some(value) } else { None }
            }

            fn __visit_fields<V: $crate::visit::FieldVisitor>(&self, visitor: &mut V) {
                let [field] = $crate::__private::declared(<Self as $crate::Reflect>::SHAPE, 0);
                <$stand_in as $crate::StandIn<Self>>::__visit_field(self, field, visitor);
            }

            fn __field(&self, index: usize) -> Option<$crate::__private::Part<'_>> {
                (index == 0).then(|| <$stand_in as $crate::StandIn<Self>>::__part(self))
            }

            fn __field_mut(&mut self, index: usize) -> Option<$crate::__private::PartMut<'_>> {
                (index == 0).then(|| <$stand_in as $crate::StandIn<Self>>::__part_mut(self))
            }
        }

        impl<$($generics)*> $crate::__private::HasFields for $ty {}
    };
}

pub(super) use __reflect_through as reflect_through;

impl Fields {
    /// Whether these are the fields of a shape that `reflect_through!` made. Tools show only the stand-in of such a
    /// type.
    pub(crate) fn is_library_wrapper(&self) -> bool {
        matches!((self.layout(), self.declared()), (Layout::Newtype, [only]) if only.key().is_empty())
    }
}
