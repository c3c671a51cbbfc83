//! A value with its type erased: what linking, editing and diffs walk over.

mod boxed;
mod same;
mod view;
mod visit;

use alloc::boxed::Box;
use core::any::Any;
use core::mem::needs_drop;

pub(crate) use boxed::{erased_put, fill_empty, read_boxed, slot_in};
pub(crate) use same::is_same;
pub(crate) use view::{Collection, EachMut, List, Map, NumberMut, Proxy};
pub use view::{CompoundRef, Part, PartMut, View, ViewMut};

use crate::Reflect;
use crate::read::Reader;
#[cfg(feature = "packed")]
use crate::read::packed::{Op, Unpacker};
use crate::shape::{Kind, Mode, Shape};
use crate::visit::sealed;

/// Any [`Reflect`] type, with the type erased. Every backend can write a `dyn Dynamic`.
pub trait Dynamic: Any + sealed::Visit {
    /// The shape of the value's type.
    fn shape(&self) -> &'static Shape;

    #[doc(hidden)]
    fn __erased(&self) -> View<'_>;

    #[doc(hidden)]
    fn __erased_mut(&mut self) -> ViewMut<'_>;

    /// Replaces the value with one from `reader`, and gives the old one if `keep` is set.
    #[doc(hidden)]
    fn __assign(&mut self, reader: &mut Reader<'_>, mode: Mode, keep: bool) -> Option<Option<Box<dyn Any>>>;

    /// Replaces the value with one from packed bytes.
    #[cfg(feature = "packed")]
    #[doc(hidden)]
    fn __unpack_over(&mut self, unpacker: &mut Unpacker<'_, '_>, op: Op) -> bool;

    #[doc(hidden)]
    fn __swap(&mut self, boxed: &mut dyn Any);
}

impl<T: Reflect> Dynamic for T {
    fn shape(&self) -> &'static Shape {
        T::SHAPE
    }

    #[inline]
    fn __erased(&self) -> View<'_> {
        self.__view()
    }

    #[inline]
    fn __erased_mut(&mut self) -> ViewMut<'_> {
        self.__view_mut()
    }

    fn __assign(&mut self, reader: &mut Reader<'_>, mode: Mode, keep: bool) -> Option<Option<Box<dyn Any>>> {
        // Assigning in place would compile one more copy of the type's drop code. For structs, enums and lists
        // that code is large, so they are swapped with a box, which is dropped by code that exists already.
        if const {
            !matches!(T::SHAPE.kind(), Kind::Struct(_) | Kind::Enum(_) | Kind::List(_)) || !needs_drop::<T>()
        } && !keep
        {
            *self = T::__read(reader, mode)?;
            return Some(None);
        }
        assign_through_box(self, read_boxed::<T>(reader, mode), keep)
    }

    fn __swap(&mut self, boxed: &mut dyn Any) {
        if let Some(other) = slot_in(boxed) {
            core::mem::swap(self, other);
        }
    }

    #[cfg(feature = "packed")]
    fn __unpack_over(&mut self, unpacker: &mut Unpacker<'_, '_>, op: Op) -> bool {
        T::__unpack(unpacker, op).map(|value| *self = value).is_some()
    }
}

#[inline(never)]
fn assign_through_box(
    value: &mut dyn Dynamic,
    new: Option<Box<dyn Any>>,
    keep: bool,
) -> Option<Option<Box<dyn Any>>> {
    let mut boxed = new?;
    value.__swap(&mut *boxed);
    Some(keep.then_some(boxed))
}

impl dyn Dynamic {
    /// The value, if it is a `T`.
    #[inline]
    pub fn downcast_ref<T: Any>(&self) -> Option<&T> {
        (self as &dyn Any).downcast_ref()
    }

    /// The value to change, if it is a `T`.
    #[inline]
    pub fn downcast_mut<T: Any>(&mut self) -> Option<&mut T> {
        (self as &mut dyn Any).downcast_mut()
    }

    /// The value inside any `Box`, `Rc` or `Arc`.
    pub(crate) fn unboxed(&self) -> &dyn Dynamic {
        if let View::Pointer(inner) = self.__erased() { inner.unboxed() } else { self }
    }

    pub(crate) fn compound(&self) -> Option<CompoundRef<'_>> {
        match self.unboxed().__erased() {
            View::Compound(compound) | View::Text(_, compound) => Some(compound),
            _ => None,
        }
    }
}
