//! `Reflect` for the free-form [`Value`] and its keys.

use alloc::string::String;

use crate::erased::{View, ViewMut};
use crate::free_form::Key;
use crate::read::Reader;
use crate::shape::{Kind, Mode, Shape};
use crate::visit::Visitor;
use crate::{Reflect, Value};

impl Reflect for Value {
    const SHAPE: &'static Shape = &Shape::new::<Self>("Value", Kind::Value);

    fn __read(reader: &mut Reader<'_>, _: Mode) -> Option<Self> {
        reader.dynamic()
    }

    fn __visit<V: Visitor>(&self, visitor: &mut V) {
        visitor.value(self);
    }

    fn __view(&self) -> View<'_> {
        match self {
            Self::Null => View::None,
            Self::Bool(value) => value.__view(),
            Self::Int(value) => value.__view(),
            Self::Float(value) => value.__view(),
            Self::String(text) => text.__view(),
            Self::List(items) => items.__view(),
            Self::Map(entries) => entries.__view(),
        }
    }

    fn __view_mut(&mut self) -> ViewMut<'_> {
        match self {
            Self::List(items) => items.__view_mut(),
            Self::Map(entries) => entries.__view_mut(),
            _ => ViewMut::Leaf,
        }
    }

    fn __is_none(&self) -> bool {
        matches!(self, Self::Null)
    }
}

impl Reflect for Key {
    const SHAPE: &'static Shape = &Shape::new::<Self>("Key", Kind::String);

    fn __read(reader: &mut Reader<'_>, mode: Mode) -> Option<Self> {
        reader.take_int().map(Self::from).or_else(|| String::__read(reader, mode).map(Self::from_spelling))
    }

    fn __visit<V: Visitor>(&self, visitor: &mut V) {
        visitor.str(self.spelling());
    }

    fn __view(&self) -> View<'_> {
        View::Str(self.spelling())
    }
}
