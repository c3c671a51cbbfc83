//! `Reflect` for lists and arrays.
#![allow(clippy::question_mark, reason = "two functions less to compile for each type of item")]

use alloc::{boxed::Box, collections::VecDeque, vec::Vec};
use core::any::Any;

use crate::__private::{self, Lenient};
use crate::erased::{
    Changes, Collection, Dynamic, EachMut, Entries, GrowableList, List, View, ViewMut, position, read_boxed,
};
#[cfg(feature = "packed")]
use crate::read::packed::{Op, Unpacker};
use crate::read::{ListBuilder, Reader, Token};
use crate::shape::{Kind, ListShape, Mode, Shape, ShapeRef};
use crate::visit::Visitor;
use crate::{Reflect, Segment};

pub(super) const fn list_shape<L: 'static, T: Reflect>(
    name: &'static str,
    len: Option<usize>,
    is_set: bool,
) -> Shape {
    Shape::new::<L>(name, Kind::List(ListShape { item: ShapeRef::of::<T>(), len, is_set }))
}

// Generic code here is compiled again for each type of item, so it is kept to plain statements, and the rest works on
// erased lists. Methods are inline so that they share a codegen unit with the item's drop code.

/// Implements the traits that all ordered lists share. Items are indexed through the type `$items`, which is a slice
/// where possible, since indexing a slice compiles to no call.
macro_rules! sequence {
    ([$($generics:tt)*] $ty:ty as $items:ty, $name:literal, $len:expr, |$reader:ident, $mode:ident| $read:expr, |$unpacker:ident, $op:ident| $unpack:expr, { $($read_over:tt)* }, $changes:ident) => {
        impl<T: Reflect, $($generics)*> Reflect for $ty {
            const SHAPE: &'static Shape = &list_shape::<Self, T>($name, $len, false);

            #[inline]
            fn __read($reader: &mut Reader<'_>, $mode: Mode) -> Option<Self> {
                $read
            }

            $($read_over)*

            #[cfg(feature = "packed")]
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn __unpack($unpacker: &mut Unpacker<'_, '_>, $op: Op) -> Option<Self> {
                $unpack
            }

            #[inline]
            fn __visit<V: Visitor>(&self, visitor: &mut V) {
                visitor.list(Self::SHAPE, self.iter());
            }

            #[inline]
            fn __view(&self) -> View<'_> {
                View::List(self)
            }

            #[inline]
            fn __view_mut(&mut self) -> ViewMut<'_> {
                ViewMut::Collection(self)
            }
        }

        impl<T: Reflect, $($generics)*> List for $ty {
            #[inline]
            fn count(&self) -> usize {
                let items: &$items = self;
                items.len()
            }

            #[inline]
            fn item(&self, index: usize) -> Option<&dyn Dynamic> {
                let items: &$items = self;
                if index < items.len() { Some(&items[index]) } else { None }
            }
        }

        impl<T: Reflect, $($generics)*> Collection for $ty {
            #[inline]
            fn get_mut(&mut self, key: Segment<'_>) -> Option<&mut dyn Dynamic> {
                let (items, index): (&mut $items, _) = (self, position(key));
                if index < items.len() { Some(&mut items[index]) } else { None }
            }

            #[inline]
            fn swap_items(&mut self, a: usize, b: usize) {
                self.swap(a, b);
            }

            #[inline]
            fn changes(&mut self) -> Changes<'_> {
                Changes::$changes(self)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: Lenient, $($generics)*> Lenient for $ty {}
    };
}

macro_rules! growable {
    ([$($generics:tt)*] $ty:ty as $items:ty, $name:literal, $push:ident, $pop:ident) => {
        sequence!([$($generics)*] $ty as $items, $name, None, |reader, mode| {
            let mut list = Self::new();
            if reader.list(Self::SHAPE, mode, &mut list as &mut dyn GrowableList) { Some(list) } else { None }
        }, |unpacker, op| {
            let Some((len, plan)) = unpacker.enter(op, false, const { size_of::<T>() }) else { return None };
            let mut list = Self::with_capacity(Unpacker::room_for(len, const { size_of::<T>() }));
            for _ in 0..len {
                let Some(item) = T::__unpack(unpacker, plan.item) else { return None };
                list.$push(item);
            }
            unpacker.leave();
            Some(list)
        }, {
            const __GROWS: bool = true;

            #[inline]
            fn __read_over(&mut self, reader: &mut Reader<'_>, mode: Mode) -> bool {
                reader.list(Self::SHAPE, mode, self as &mut dyn GrowableList)
            }
        }, AtEnd);

        impl<T: Reflect, $($generics)*> GrowableList for $ty {
            #[inline]
            fn length(&self) -> usize {
                self.count()
            }

            #[inline]
            fn empty(&self) -> Box<dyn GrowableList> {
                Box::new(Self::new())
            }

            #[inline]
            fn move_last(&mut self, other: &mut dyn Any, inward: bool) {
                let Some(other) = other.downcast_mut::<Self>() else { return };
                let (from, to) = if inward { (other, self) } else { (self, other) };
                if let Some(item) = from.$pop() {
                    to.$push(item);
                }
            }
        }

        impl<T: Reflect, $($generics)*> ListBuilder for $ty {
            #[inline]
            fn restart(&mut self, len: usize) {
                if self.count() > 0 {
                    core::hint::cold_path();
                    *self = Self::new();
                }
                // Unlike `reserve_exact` this is one call. If it fails, so will a push.
                _ = self.try_reserve_exact(len);
            }

            #[inline]
            fn read_item(&mut self, reader: &mut Reader<'_>, mode: Mode) -> bool {
                let Some(item) = T::__read(reader, mode) else { return false };
                self.$push(item);
                reader.state.spend_memory(const { size_of::<T>() })
            }

            #[inline]
            fn put_item(&mut self, token: &Token<'_>) -> Option<usize> {
                if const { T::__FROM_TOKEN.is_some() } {
                    self.$push(T::__FROM_TOKEN?(token)?);
                    return Some(const { size_of::<T>() });
                }
                None
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T, $($generics)*> __private::VariableList for $ty {}
    };
}

growable!([] Vec<T> as [T], "Vec", push, pop);
growable!([] VecDeque<T> as Self, "VecDeque", push_back, pop_back);
#[cfg(feature = "smallvec")]
growable!([const N: usize] smallvec::SmallVec<[T; N]> as [T], "SmallVec", push, pop);

sequence!([] Box<[T]> as [T], "slice", None, |reader, mode| Vec::__read(reader, mode).map(Vec::into_boxed_slice),
    |unpacker, op| Vec::__unpack(unpacker, op).map(Vec::into_boxed_slice), {}, Own);

#[diagnostic::do_not_recommend]
impl<T> __private::VariableList for Box<[T]> {}

sequence!([const N: usize] [T; N] as [T], "array", Some(N), |reader, mode| {
    let mut array = ArrayBuilder { items: [const { None }; N], len: 0 };
    reader.list(Self::SHAPE, mode, &mut array).then(|| array.items.map(|item| item.expect("the driver checks the length")))
}, |unpacker, op| {
    let (_, plan) = unpacker.enter(op, false, 0).filter(|&(len, _)| len == N)?;
    let mut items = [const { None }; N];
    for item in &mut items {
        *item = Some(T::__unpack(unpacker, plan.item)?);
    }
    unpacker.leave();
    Some(items.map(|item| item.expect("each was read")))
}, {}, Own);

/// A list whose length is fixed. A new item is read only to report what is wrong with it.
macro_rules! fixed {
    ($([$($generics:tt)*] $ty:ty),*) => {$(
        impl<T: Reflect, $($generics)*> Entries for $ty {
            fn each_mut(&mut self, visit: EachMut<'_>) {
                <dyn Collection>::each_by_position(self, visit);
            }

            fn read_item(&mut self, reader: &mut Reader<'_>, mode: Mode) -> Option<Box<dyn Any>> {
                read_boxed::<T>(reader, mode)
            }
        }
    )*};
}

fixed!([] Box<[T]>, [const N: usize] [T; N]);

struct ArrayBuilder<T, const N: usize> {
    items: [Option<T>; N],
    len: usize,
}

impl<T: Reflect, const N: usize> ListBuilder for ArrayBuilder<T, N> {
    fn restart(&mut self, _: usize) {
        self.len = 0;
    }

    fn read_item(&mut self, reader: &mut Reader<'_>, mode: Mode) -> bool {
        let slot = &mut self.items[self.len];
        self.len += 1;
        *slot = T::__read(reader, mode);
        slot.is_some()
    }

    fn put_item(&mut self, token: &Token<'_>) -> Option<usize> {
        self.items[self.len] = Some(T::__FROM_TOKEN?(token)?);
        self.len += 1;
        Some(0)
    }
}
