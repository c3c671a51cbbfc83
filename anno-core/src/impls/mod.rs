//! `Reflect` for the types of the standard library and of optional dependencies.

mod converted;
pub(crate) mod duration;
mod entity;
#[cfg(feature = "bitflags")]
pub(crate) mod flags;
#[cfg(feature = "glam")]
mod glam;
mod lists;
mod maps;
mod non_zero;
#[cfg(feature = "std")]
mod paths;
mod ranges;
mod references;
mod result;
mod scalars;
mod sets;
mod stand_ins;
pub(crate) mod text;
mod tuples;
mod value;
mod wrappers;

/// The methods of `Reflect` that reach the fields of a type whose fields are all required, as the derive
/// would write them.
macro_rules! compound {
    (|$($slot:ident),*| $build:expr, $($index:tt => $member:tt: $field:ty),*) => {
        fn __build(_: usize, driver: $crate::__private::Driver<'_>) -> Option<Self> {
            $(let mut $slot = $crate::__private::MaybeFilled::<$field>::Empty;)*
            if !driver(&mut [$(&mut $slot),*]) {
                return None;
            }
            $(let $crate::__private::Filled($slot) = $slot else { return None };)*
            Some($build)
        }

        #[inline]
        #[allow(unused_variables)]
        fn __visit_fields<V: $crate::visit::FieldVisitor>(&self, visitor: &mut V) {
            let fields = <Self as $crate::Reflect>::SHAPE.variant_fields(0).declared();
            $(visitor.field(&fields[$index], &self.$member);)*
        }

        fn __field(&self, index: usize) -> Option<$crate::__private::Part<'_>> {
            match index {
                $($index => Some($crate::__private::Part::Plain(&self.$member)),)*
                _ => None,
            }
        }

        fn __field_mut(&mut self, index: usize) -> Option<$crate::__private::PartMut<'_>> {
            match index {
                $($index => Some($crate::__private::PartMut::Plain(&mut self.$member)),)*
                _ => None,
            }
        }
    };
}

pub(crate) use compound;
