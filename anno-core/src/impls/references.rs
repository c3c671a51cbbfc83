//! `Reflect` for [`Ref`] and [`Prototypes`].

use alloc::{boxed::Box, sync::Arc, vec::Vec};
use core::any::Any;

use crate::erased::{Collection, Dynamic, EachMut, List, Map, View, ViewMut, erased_put, read_boxed};
use crate::names::SortedNames;
use crate::read::{Reader, key_from_segment};
use crate::shape::{Kind, Mode, Shape, ShapeRef};
use crate::visit::Visitor;
use crate::{Prototypes, Ref, Reflect, Report, Segment};

impl<T: Reflect> Reflect for Ref<T> {
    const SHAPE: &'static Shape = &Shape::new::<Self>("Ref", Kind::Ref(ShapeRef::of::<T>()));

    fn __read(reader: &mut Reader<'_>, _: Mode) -> Option<Self> {
        reader.reference(Self::SHAPE, T::SHAPE).map(Self::typed)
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
        reader.prototypes(Self::SHAPE).map(|(names, values)| Self { names: Arc::new(names), values })
    }

    fn __visit<V: Visitor>(&self, visitor: &mut V) {
        visitor.map(Self::SHAPE, self.names.iter().zip(&self.values));
    }

    fn __view(&self) -> View<'_> {
        View::Map(self)
    }

    fn __view_mut(&mut self) -> ViewMut<'_> {
        ViewMut::Collection(self)
    }
}

impl<T: Reflect> Map for Prototypes<T> {
    fn lookup(&self, key: Segment<'_>) -> Option<&dyn Dynamic> {
        let Segment::Name(name) = key else { return None };
        self.get(name).map(|value| value as _)
    }

    fn entries(&self) -> Vec<(&dyn Dynamic, &dyn Dynamic)> {
        self.names.iter().zip(&self.values).map(|(name, value)| (name as _, value as _)).collect()
    }

    fn as_prototypes(&self) -> Option<(&SortedNames, &dyn List)> {
        Some((&self.names, &self.values))
    }
}

impl<T: Reflect> Collection for Prototypes<T> {
    fn each_mut(&mut self, visit: EachMut<'_>) {
        for (position, (name, value)) in self.names.iter().zip(&mut self.values).enumerate() {
            visit(Some(name), position, value);
        }
    }

    fn get_mut(&mut self, key: Segment<'_>) -> Option<&mut dyn Dynamic> {
        let Segment::Name(name) = key else { return None };
        Prototypes::get_mut(self, name).map(|value| value as _)
    }

    fn read_item(&self, reader: &mut Reader<'_>, mode: Mode) -> Option<Box<dyn Any>> {
        read_boxed::<T>(reader, mode)
    }

    fn put(&mut self, key: Segment<'_>, item: Option<Box<dyn Any>>) -> Result<Option<Box<dyn Any>>, Report> {
        let name: Arc<str> = key_from_segment(key)?;
        Ok(erased_put(item, |item| match item {
            Some(prototype) => self.insert(name, prototype),
            None => self.remove(&name),
        }))
    }
}
