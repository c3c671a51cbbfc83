//! Lets a [`Visitor`] walk a `dyn Dynamic`, so that a backend needs no second implementation for erased values.

use super::Dynamic;
use super::view::{CompoundRef, View};
use crate::Value;
use crate::shape::Kind;
use crate::visit::{FieldVisitor, Visit, VisitFields, Visitor, sealed};

impl Visit for dyn Dynamic {
    fn visit<V: Visitor>(&self, visitor: &mut V) {
        if let Some(value) = self.downcast_ref::<Value>() {
            return visitor.value(value);
        }
        let shape = self.shape();
        match self.__erased() {
            View::None => visitor.none(),
            View::Bool(value) => visitor.bool(value),
            View::Int(value) => visitor.int(value),
            View::F32(value) => visitor.f32(value),
            View::F64(value) => visitor.f64(value),
            View::Char(value) => visitor.char(value),
            View::Str(value) => visitor.str(value),
            View::Unwritable(reason) => visitor.__unwritable(reason),
            View::Flags(bits) => visitor.flags(shape, bits),
            View::Ref(reference) => visitor.reference(reference),
            View::Entity(entity) => visitor.__entity(entity),
            View::Some(inner) => visitor.some(inner),
            View::Pointer(inner) => inner.visit(visitor),
            View::Text(text, compound) => visitor.text(shape, text, &compound),
            View::Compound(_) if shape.is_object() && visitor.__object(self) => {}
            View::Compound(compound) if shape.is_transparent() => visitor.transparent(shape, &compound),
            View::Compound(compound) => visitor.compound(shape, compound.variant(), &compound),
            View::List(list) => visitor.list(shape, list.items().into_iter()),
            View::Map(map) => visitor.map(shape, map.entries().into_iter()),
        }
    }

    fn as_dynamic(&self) -> &dyn Dynamic {
        self
    }

    fn __omissible(&self) -> bool {
        matches!(self.shape().kind(), Kind::Option(_) | Kind::Value)
            && matches!(self.unboxed().__erased(), View::None)
    }
}

impl sealed::VisitFields for CompoundRef<'_> {}

impl VisitFields for CompoundRef<'_> {
    fn visit_fields<V: FieldVisitor>(&self, visitor: &mut V) {
        for (field, part) in self.parts() {
            match field.flattened().and(part.compound()) {
                Some(parent) => visitor.flattened(field, &parent),
                None if !field.has_key() || field.takes_empty_as_none() => {
                    visitor.__unusual_field(field, &*part)
                }
                None => visitor.field(field, &*part),
            }
        }
    }
}
