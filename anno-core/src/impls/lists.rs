use alloc::{boxed::Box, collections::VecDeque, format, vec::Vec};
use core::any::Any;

use crate::__private::{self, Lenient};
use crate::erased::{Collection, Dynamic, EachMut, List, View, ViewMut, fill_empty, read_boxed, slot_in};
#[cfg(feature = "packed")]
use crate::read::packed::{Op, Unpacker};
use crate::read::{ListBuilder, Reader, Token};
use crate::shape::{Kind, ListShape, Mode, Shape, ShapeRef};
use crate::visit::Visitor;
use crate::{Problem, ProblemKind, Reflect, Report, Segment, words};

pub(super) const fn list_shape<L: 'static, T: Reflect>(
    name: &'static str,
    len: Option<usize>,
    is_set: bool,
) -> Shape {
    Shape::new::<L>(name, Kind::List(ListShape { item: ShapeRef::of::<T>(), len, is_set }))
}

// Whatever is generic here is compiled again for each type of item, so it is kept to plain
// statements, and the rest works on erased lists.

/// Past the end of any list, if `key` is no position.
fn position(key: Segment<'_>) -> usize {
    if let Segment::Index(index) = key { index.try_into().unwrap_or(usize::MAX) } else { usize::MAX }
}

fn items_by_position(list: &dyn List) -> Vec<&dyn Dynamic> {
    (0..list.count()).filter_map(|index| list.item(index)).collect()
}

fn each_by_position(list: &mut dyn Collection, visit: EachMut<'_>) {
    let mut position = 0;
    while let Some(item) = list.get_mut(Segment::position(position)) {
        visit(None, position, item);
        position += 1;
    }
}

/// The end of a list, with its items boxed.
trait End: List {
    fn push_from(&mut self, boxed: &mut dyn Any);
    fn pop_boxed(&mut self) -> Box<dyn Any>;
}

/// A list changes its length only at the end, since anything else would leave a hole.
#[inline(never)]
fn put_at_end(
    list: &mut dyn End,
    key: Segment<'_>,
    item: Option<Box<dyn Any>>,
) -> Result<Option<Box<dyn Any>>, Report> {
    let (position, len) = (position(key), list.count());
    match item {
        Some(mut item) if position == len => list.push_from(&mut *item),
        None if position >= len => {}
        None if position == len - 1 => return Ok(Some(list.pop_boxed())),
        _ => {
            let message = format!("this would leave a hole in a list of {}", words::count(len, "item"));
            return Err(Problem::new(ProblemKind::Invalid, message).into());
        }
    }
    Ok(None)
}

/// The parts that every list with items in order shares.
macro_rules! sequence {
    ([$($generics:tt)*] $ty:ty, $name:literal, $len:expr, |$reader:ident, $mode:ident| $read:expr, |$unpacker:ident, $op:ident| $unpack:expr, { $($put:tt)* }) => {
        impl<T: Reflect, $($generics)*> Reflect for $ty {
            const SHAPE: &'static Shape = &list_shape::<Self, T>($name, $len, false);

            fn __read($reader: &mut Reader<'_>, $mode: Mode) -> Option<Self> {
                $read
            }

            #[cfg(feature = "packed")]
            #[inline]
            fn __unpack($unpacker: &mut Unpacker<'_, '_>, $op: Op) -> Option<Self> {
                $unpack
            }

            #[inline]
            fn __visit<V: Visitor>(&self, visitor: &mut V) {
                visitor.list(Self::SHAPE, self.iter());
            }

            fn __view(&self) -> View<'_> {
                View::List(self)
            }

            fn __view_mut(&mut self) -> ViewMut<'_> {
                ViewMut::Collection(self)
            }
        }

        impl<T: Reflect, $($generics)*> List for $ty {
            fn count(&self) -> usize {
                self.len()
            }

            fn item(&self, index: usize) -> Option<&dyn Dynamic> {
                if index < self.len() { Some(&self[index]) } else { None }
            }

            fn items(&self) -> Vec<&dyn Dynamic> {
                items_by_position(self)
            }
        }

        impl<T: Reflect, $($generics)*> Collection for $ty {
            fn each_mut(&mut self, visit: EachMut<'_>) {
                each_by_position(self, visit);
            }

            fn get_mut(&mut self, key: Segment<'_>) -> Option<&mut dyn Dynamic> {
                let index = position(key);
                if index < self.len() { Some(&mut self[index]) } else { None }
            }

            fn swap_items(&mut self, a: usize, b: usize) {
                self.swap(a, b);
            }

            fn read_item(&self, reader: &mut Reader<'_>, mode: Mode) -> Option<Box<dyn Any>> {
                read_boxed::<T>(reader, mode)
            }

            $($put)*
        }

        #[diagnostic::do_not_recommend]
        impl<T: Lenient, $($generics)*> Lenient for $ty {}
    };
}

macro_rules! growable {
    ([$($generics:tt)*] $ty:ty, $name:literal, $push:ident, $pop:ident) => {
        sequence!([$($generics)*] $ty, $name, None, |reader, mode| {
            let mut list = Self::new();
            if reader.list(Self::SHAPE, mode, &mut list) { Some(list) } else { None }
        }, |unpacker, op| {
            let (len, plan) = unpacker.enter(op, false, size_of::<T>())?;
            let mut list = Self::with_capacity(Unpacker::room_for::<T>(len));
            for _ in 0..len {
                list.$push(T::__unpack(unpacker, plan.item)?);
            }
            unpacker.leave();
            Some(list)
        }, {
            fn put(&mut self, key: Segment<'_>, item: Option<Box<dyn Any>>) -> Result<Option<Box<dyn Any>>, Report> {
                put_at_end(self, key, item)
            }
        });

        impl<T: Reflect, $($generics)*> End for $ty {
            fn push_from(&mut self, boxed: &mut dyn Any) {
                if let Some(item) = slot_in(boxed).take() {
                    self.$push(item);
                }
            }

            fn pop_boxed(&mut self) -> Box<dyn Any> {
                let mut boxed = Box::new(None);
                fill_empty(&mut boxed, self.$pop());
                boxed
            }
        }

        impl<T: Reflect, $($generics)*> ListBuilder for $ty {
            fn restart(&mut self, len: usize) {
                self.clear();
                self.reserve_exact(len);
            }

            fn read_item(&mut self, reader: &mut Reader<'_>, mode: Mode) -> bool {
                let Some(item) = T::__read(reader, mode) else { return false };
                self.$push(item);
                reader.state.spend_memory(size_of::<T>())
            }

            fn put_item(&mut self, token: &Token<'_>) -> Option<usize> {
                if const { T::__FROM_TOKEN.is_some() } {
                    self.$push(T::__FROM_TOKEN?(token)?);
                    return Some(size_of::<T>());
                }
                None
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T, $($generics)*> __private::VariableList for $ty {}
    };
}

growable!([] Vec<T>, "Vec", push, pop);
growable!([] VecDeque<T>, "VecDeque", push_back, pop_back);
#[cfg(feature = "smallvec")]
growable!([const N: usize] smallvec::SmallVec<[T; N]>, "SmallVec", push, pop);

sequence!([] Box<[T]>, "slice", None, |reader, mode| Vec::__read(reader, mode).map(Vec::into_boxed_slice),
    |unpacker, op| Vec::__unpack(unpacker, op).map(Vec::into_boxed_slice), {});

#[diagnostic::do_not_recommend]
impl<T> __private::VariableList for Box<[T]> {}

sequence!([const N: usize] [T; N], "array", Some(N), |reader, mode| {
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
}, {});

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
