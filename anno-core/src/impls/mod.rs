//! `Reflect` for the types of the standard library and of optional dependencies.

#[cfg(feature = "bitflags")]
pub(crate) mod flags;
#[cfg(feature = "glam")]
mod glam;
mod lists;
mod maps;
mod scalars;
mod sets;
mod tuples;
mod wrappers;

use alloc::boxed::Box;
use core::any::Any;

use crate::Reflect;
use crate::read::{Mode, Reader};

// An erased value travels as a boxed `Option<T>`. It moves in and out of that by swaps, so that
// these functions, which are compiled for every type, need no code to drop one.

pub(crate) fn read_boxed<T: Reflect>(reader: &mut Reader<'_>, mode: Mode) -> Option<Box<dyn Any>> {
    let mut boxed: Box<dyn Any> = Box::new(None::<T>);
    let slot = slot_in::<T>(&mut *boxed);
    fill_empty(slot, T::__read(reader, mode));
    if slot.is_some() { Some(boxed) } else { None }
}

pub(crate) fn slot_in<T: Any>(boxed: &mut dyn Any) -> &mut Option<T> {
    let Some(slot) = boxed.downcast_mut() else {
        unreachable!("a value is only given what has its own type")
    };
    slot
}

#[inline(always)]
pub(crate) fn fill_empty<T>(slot: &mut Option<T>, value: Option<T>) {
    core::mem::forget(core::mem::replace(slot, value));
}

/// Runs a typed `put` on an erased item, and erases what it gives back.
pub(crate) fn erased_put<T: Any>(
    item: Option<Box<dyn Any>>,
    put: impl FnOnce(Option<T>) -> Option<T>,
) -> Option<Box<dyn Any>> {
    Some(Box::new(Some(put(item.and_then(|mut item| slot_in(&mut *item).take()))?)))
}

/// Implements `Compound` for a type whose fields are all required, as the derive would.
macro_rules! compound {
    ([$($generics:tt)*] $ty:ty, |$($slot:ident),*| $build:expr, $($index:tt => $member:tt: $field:ty),*) => {
        #[allow(unused_variables)]
        impl<$($generics)*> $crate::__private::Compound for $ty {
            fn __build(_: usize, driver: $crate::__private::Driver<'_>) -> Option<Self> {
                $(let mut $slot = None::<$field>;)*
                driver(&mut [$(&mut $slot),*]).then_some(())?;
                $(let $slot = $slot?;)*
                Some($build)
            }

            #[inline]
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
        }
    };
}

pub(crate) use compound;
