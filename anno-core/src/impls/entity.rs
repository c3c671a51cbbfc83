//! `Reflect` for an entity's handle.

use crate::Reflect;
use crate::any_entity::AnyEntity;
use crate::erased::View;
use crate::read::Reader;
use crate::shape::{Kind, Mode, Shape};
use crate::visit::Visitor;

impl Reflect for AnyEntity {
    const SHAPE: &'static Shape = &Shape::new::<Self>("Entity", Kind::String);

    fn __read(reader: &mut Reader<'_>, _: Mode) -> Option<Self> {
        reader.entity()
    }

    #[inline]
    fn __visit<V: Visitor>(&self, visitor: &mut V) {
        visitor.__entity(*self);
    }

    fn __view(&self) -> View<'_> {
        View::Entity(*self)
    }
}
