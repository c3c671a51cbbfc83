//! `Reflect` for [`Ref`] and [`Prototypes`].
//!
//! A game has hundreds of kinds, so what is generic here is kept to plain statements.
#![allow(clippy::manual_map, clippy::question_mark)]

use alloc::{boxed::Box, sync::Arc, vec::Vec};
use core::any::Any;

use crate::erased::{Changes, Collection, Dynamic, EachMut, Entries, List, Map, View, ViewMut};
use crate::names::{SortedNames, search};
#[cfg(feature = "packed")]
use crate::read::packed::{Op, Unpacker};
use crate::read::{Reader, key_from_segment};
use crate::shape::{Kind, Mode, Shape, ShapeRef};
use crate::visit::Visitor;
use crate::{Prototypes, Ref, Reflect, Report, Segment};

impl<T: Reflect> Reflect for Ref<T> {
    const SHAPE: &'static Shape = &Shape::new::<Self>("Ref", Kind::Ref(ShapeRef::of::<T>()));

    fn __read(reader: &mut Reader<'_>, _: Mode) -> Option<Self> {
        if let Some(any) = reader.reference(Self::SHAPE, T::SHAPE) { Some(Self::typed(any)) } else { None }
    }

    #[cfg(feature = "packed")]
    #[inline]
    fn __unpack(unpacker: &mut Unpacker<'_, '_>, op: Op) -> Option<Self> {
        if let Some(any) = unpacker.reference(op, T::SHAPE) { Some(Self::typed(any)) } else { None }
    }

    #[inline]
    fn __visit<V: Visitor>(&self, visitor: &mut V) {
        visitor.reference(&self.any);
    }

    fn __view(&self) -> View<'_> {
        View::Ref(&self.any)
    }

    fn __view_mut(&mut self) -> ViewMut<'_> {
        ViewMut::Ref(&mut self.any)
    }
}

impl<T: Reflect> Reflect for Prototypes<T> {
    const SHAPE: &'static Shape = &Shape::new::<Self>("Prototypes", Kind::Prototypes(ShapeRef::of::<T>()));

    fn __read(reader: &mut Reader<'_>, _: Mode) -> Option<Self> {
        let mut values = Vec::new();
        let Some(names) = reader.prototypes(Self::SHAPE, T::SHAPE, &mut values) else { return None };
        Some(Self { names: Arc::new(names), values })
    }

    fn __visit<V: Visitor>(&self, visitor: &mut V) {
        visitor.map(Self::SHAPE, Named { names: &self.names, values: &self.values });
    }

    fn __view(&self) -> View<'_> {
        View::Map(self)
    }

    fn __view_mut(&mut self) -> ViewMut<'_> {
        ViewMut::Collection(self)
    }
}

/// An iterator over each name with its prototype. `Zip` would compile a dozen functions for each kind.
struct Named<'a, T> {
    names: &'a [Arc<str>],
    values: &'a [T],
}

impl<'a, T> Iterator for Named<'a, T> {
    type Item = (&'a Arc<str>, &'a T);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let ([name, names @ ..], [value, values @ ..]) = (self.names, self.values) else { return None };
        *self = Self { names, values };
        Some((name, value))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.values.len(), Some(self.values.len()))
    }
}

impl<T> ExactSizeIterator for Named<'_, T> {}

/// The position of the prototype that `key` names, or `usize::MAX` if there is none. `of` is the prototypes' shape.
fn position(names: &SortedNames, of: &Shape, key: Segment<'_>) -> usize {
    let Segment::Name(name) = key else { return usize::MAX };
    search(names, name, of.ignores_name_case()).unwrap_or(usize::MAX)
}

fn entries<'a>(names: &'a SortedNames, values: &'a dyn List) -> Vec<(&'a dyn Dynamic, &'a dyn Dynamic)> {
    names.iter().map(|name| name as _).zip(values.items()).collect()
}

fn each_named(names: &SortedNames, values: &mut dyn Collection, visit: EachMut<'_>) {
    values.each_mut(&mut |_, position, value| visit(Some(&names[position]), position, value));
}

/// [`Entries::put`] for the names and the values of a `Prototypes`, whose prototypes have the shape `of`.
fn put(
    names: &mut SortedNames,
    values: &mut dyn Collection,
    of: &Shape,
    key: Segment<'_>,
    item: Option<Box<dyn Any>>,
) -> Result<Option<Box<dyn Any>>, Report> {
    let (name, len): (Arc<str>, _) = (key_from_segment(key)?, names.len());
    match (search(names, &name, of.ignores_name_case()), item) {
        (Ok(index), Some(item)) => {
            values.put(Segment::position(len), Some(item))?;
            values.swap_items(index, len);
            values.put(Segment::position(len), None)
        }
        (Ok(index), None) => {
            Arc::make_mut(names).remove(index);
            (index + 1..len).for_each(|later| values.swap_items(later - 1, later));
            values.put(Segment::position(len - 1), None)
        }
        (Err(index), Some(item)) => {
            values.put(Segment::position(len), Some(item))?;
            Arc::make_mut(names).insert(index, name);
            (index..len).rev().for_each(|later| values.swap_items(later, later + 1));
            Ok(None)
        }
        (Err(_), None) => Ok(None),
    }
}

impl<T: Reflect> Map for Prototypes<T> {
    fn lookup(&self, key: Segment<'_>) -> Option<&dyn Dynamic> {
        self.values.item(position(&self.names, T::SHAPE, key))
    }

    fn entries(&self) -> Vec<(&dyn Dynamic, &dyn Dynamic)> {
        entries(&self.names, &self.values)
    }

    fn as_prototypes(&self) -> Option<(&SortedNames, &dyn List)> {
        Some((&self.names, &self.values))
    }
}

impl<T: Reflect> Collection for Prototypes<T> {
    fn get_mut(&mut self, key: Segment<'_>) -> Option<&mut dyn Dynamic> {
        let (values, index): (&mut [T], _) = (&mut self.values, position(&self.names, T::SHAPE, key));
        if index < values.len() { Some(&mut values[index]) } else { None }
    }

    fn changes(&mut self) -> Changes<'_> {
        Changes::Own(self)
    }
}

impl<T: Reflect> Entries for Prototypes<T> {
    fn each_mut(&mut self, visit: EachMut<'_>) {
        each_named(&self.names, &mut self.values, visit);
    }

    fn read_item(&mut self, reader: &mut Reader<'_>, mode: Mode) -> Option<Box<dyn Any>> {
        <dyn Collection>::read_item(&mut self.values, reader, mode)
    }

    fn put(&mut self, key: Segment<'_>, item: Option<Box<dyn Any>>) -> Result<Option<Box<dyn Any>>, Report> {
        put(&mut self.names, &mut self.values, T::SHAPE, key, item)
    }
}
