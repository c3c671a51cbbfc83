//! Values with their types erased, which linking, editing and diffs walk over.
//!
//! A [`Dynamic`] shows one level of itself as a [`View`] or a [`ViewMut`], whose parts are `Dynamic` again. Code over
//! these is compiled once, where a [`Visitor`](crate::visit::Visitor) is compiled for each type.

mod collection;
mod layers;
mod object;
mod same;
mod view;
mod visit;

use alloc::boxed::Box;
use core::any::Any;
use core::mem::needs_drop;

pub(crate) use collection::{Changes, Collection, EachMut, Entries, GrowableList, position};
pub use layers::{as_object, find_layer, take_layer};
pub(crate) use object::clone_object;
pub use object::{
    AnyObject, ObjectType, ObjectValue, append_identity, check_parts, identity_of, type_name, type_number,
};
pub use same::is_same;
pub use view::{CompoundRef, Part, PartMut, View, ViewMut};
pub(crate) use view::{List, Map, NumberMut, Proxy, Set};

use crate::Reflect;
use crate::read::Reader;
#[cfg(feature = "packed")]
use crate::read::packed::{Op, Unpacker};
use crate::shape::{Kind, Mode, Shape};
use crate::visit::sealed;

/// Any [`Reflect`] type, with the type erased. Every backend can write a `dyn Dynamic`.
///
/// ```
/// use anno::dynamic::Dynamic;
///
/// let values: [Box<dyn Dynamic>; 2] = [Box::new(7_u8), Box::new(vec![true])];
/// assert_eq!(values[0].downcast_ref::<u8>(), Some(&7));
/// assert_eq!(values[1].shape().name(), "Vec");
/// assert_eq!(anno::json::to_string(&*values[1])?, "[true]");
/// # Ok::<(), anno::Report>(())
/// ```
pub trait Dynamic: Any + sealed::Visit {
    /// The shape of the value's type.
    fn shape(&self) -> &'static Shape;

    #[doc(hidden)]
    fn __erased(&self) -> View<'_>;

    #[doc(hidden)]
    fn __erased_mut(&mut self) -> ViewMut<'_>;

    /// Reads a replacement for this value. Unless the caller wants to `keep` the old value, it may be overwritten at
    /// once.
    #[doc(hidden)]
    fn __read_replacement(&mut self, reader: &mut Reader<'_>, mode: Mode, keep: bool) -> Replacement;

    /// Replaces the value with one from packed bytes.
    #[cfg(feature = "packed")]
    #[doc(hidden)]
    fn __unpack_over(&mut self, unpacker: &mut Unpacker<'_, '_>, op: Op) -> bool;

    /// Exchanges this value with another of its type.
    #[doc(hidden)]
    fn __swap(&mut self, other: &mut dyn Any);
}

/// The outcome of reading a replacement for a value.
#[allow(missing_docs)]
pub enum Replacement {
    Failed,
    InPlace,
    Boxed(Box<dyn Any>),
    /// Nothing was read. The value is a growable list, which the caller reads with code that all such lists share.
    LeftToList,
}

// rustc compiles an inline method in the codegen unit that uses it, which for a container is that of the struct that
// holds it. In any other unit it would need one more copy of that struct's drop code.
#[allow(
    clippy::manual_map,
    clippy::question_mark,
    reason = "each call of `Option` is compiled again for each type"
)]
impl<T: Reflect> Dynamic for T {
    #[inline]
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

    #[inline]
    fn __read_replacement(&mut self, reader: &mut Reader<'_>, mode: Mode, keep: bool) -> Replacement {
        if T::__GROWS {
            return Replacement::LeftToList;
        }
        // Assigning in place would compile one more copy of the type's drop code. For structs, enums and lists
        // that code is large, so they are swapped with a box, which is dropped by code that exists already.
        if const {
            !matches!(T::SHAPE.kind(), Kind::Struct(_) | Kind::Enum(_) | Kind::List(_)) || !needs_drop::<T>()
        } && !keep
        {
            let Some(new) = T::__read(reader, mode) else { return Replacement::Failed };
            *self = new;
            return Replacement::InPlace;
        }
        if let Some(new) = T::__read(reader, mode) {
            Replacement::Boxed(Box::new(new))
        } else {
            Replacement::Failed
        }
    }

    #[inline]
    fn __swap(&mut self, other: &mut dyn Any) {
        if let Some(other) = other.downcast_mut() {
            core::mem::swap(self, other);
        }
    }

    #[cfg(feature = "packed")]
    #[inline]
    fn __unpack_over(&mut self, unpacker: &mut Unpacker<'_, '_>, op: Op) -> bool {
        let Some(new) = T::__unpack(unpacker, op) else { return false };
        *self = new;
        true
    }
}

/// Reads an item for a collection.
#[inline]
#[allow(clippy::manual_map, reason = "one function less to compile for each type")]
pub(crate) fn read_boxed<T: Reflect>(reader: &mut Reader<'_>, mode: Mode) -> Option<Box<dyn Any>> {
    if let Some(item) = T::__read(reader, mode) { Some(Box::new(item)) } else { None }
}

/// The item that [`read_boxed`] gave.
#[inline]
pub(crate) fn unboxed<T: Any>(item: Box<dyn Any>) -> T {
    let Ok(item) = item.downcast() else { unreachable!("a collection is only given items of its own type") };
    *item
}

impl dyn Dynamic {
    /// Replaces the value with one from `reader`, and gives the old one if `keep` is set.
    #[inline]
    pub(crate) fn __assign(
        &mut self,
        reader: &mut Reader<'_>,
        mode: Mode,
        keep: bool,
    ) -> Option<Option<Box<dyn Any>>> {
        let mut boxed = match self.__read_replacement(reader, mode, keep) {
            Replacement::Failed => return None,
            Replacement::InPlace => return Some(None),
            Replacement::Boxed(boxed) => boxed,
            Replacement::LeftToList => self.read_replacement_list(reader, mode)?,
        };
        self.__swap(&mut *boxed);
        Some(keep.then_some(boxed))
    }

    fn read_replacement_list(&mut self, reader: &mut Reader<'_>, mode: Mode) -> Option<Box<dyn Any>> {
        let shape = self.shape();
        let ViewMut::Collection(list) = self.__erased_mut() else { return None };
        let Changes::AtEnd(list) = list.changes() else { return None };
        let mut new = list.empty();
        reader.list(shape, mode, &mut *new).then_some(new)
    }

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
