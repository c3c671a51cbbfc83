//! A fast path for writing a struct or a variant whose fields are all numbers, booleans, strings and objects.

use core::fmt::Display;

use crate::any_entity::AnyEntity;
use crate::erased::Dynamic;
use crate::shape::{Field, Layout, Shape, Variant};
use crate::visit::{FieldVisitor, Int, Visit, VisitFields, Visitor};
use crate::write::Sink;
use crate::{AnyRef, Reflect, Value};

/// Writes the fields of a struct, or of an enum's variant, as a map with nothing around it.
///
/// Setting up the general writer would cost more than writing such a value. If a writing rule might apply, this gives
/// `None`, and the caller must discard what the sink has received.
#[inline(always)]
pub fn write_plain_fields<T: Reflect>(value: &T, sink: impl Sink) -> Option<()> {
    let mut writer = PlainWriter { sink, is_inside: false, is_declined: false };
    value.__visit(&mut writer);
    (writer.is_inside && !writer.is_declined).then_some(())
}

struct PlainWriter<S> {
    sink: S,
    /// Whether the fields have been reached.
    is_inside: bool,
    is_declined: bool,
}

impl<S: Sink> FieldVisitor for PlainWriter<S> {
    #[inline(always)]
    fn field<T: Visit + ?Sized>(&mut self, field: &'static Field, value: &T) {
        if !self.is_declined && self.sink.includes(field) && self.sink.field(field).is_ok() {
            value.visit(self);
        } else {
            self.is_declined = true;
        }
    }

    fn flattened<P: VisitFields>(&mut self, _: &'static Field, _: &P) {
        self.is_declined = true;
    }

    fn __unusual_field<T: Visit + ?Sized>(&mut self, _: &'static Field, _: &T) {
        self.is_declined = true;
    }
}

/// Methods of a visitor that leave the value to the general writer.
macro_rules! declines {
    ($(fn $name:ident $([$($generics:tt)*])? ($($argument:ty),*);)*) => {$(
        fn $name $(<$($generics)*>)? (&mut self, $(_: $argument),*) {
            self.is_declined = true;
        }
    )*};
}

impl<S: Sink> Visitor for PlainWriter<S> {
    #[inline]
    fn compound<F: VisitFields>(
        &mut self,
        shape: &'static Shape,
        variant: Option<&'static Variant>,
        values: &F,
    ) {
        let fields = variant.map_or_else(|| shape.variant_fields(0), Variant::fields);
        self.is_declined |=
            self.is_inside || fields.layout() != Layout::Named || fields.has_write_rules || shape.is_vector();
        if !self.is_declined {
            self.is_inside = true;
            self.sink.begin_map();
            values.visit_fields(self);
            self.sink.end_map();
        }
    }

    #[inline]
    fn bool(&mut self, value: bool) {
        self.sink.bool(value);
    }

    #[inline]
    fn int(&mut self, value: Int) {
        self.is_declined |= self.sink.int(value).is_err();
    }

    #[inline]
    fn f32(&mut self, value: f32) {
        if value.is_finite() { self.sink.f32(value) } else { self.is_declined = true }
    }

    #[inline]
    fn f64(&mut self, value: f64) {
        if value.is_finite() { self.sink.f64(value) } else { self.is_declined = true }
    }

    #[inline]
    fn str(&mut self, value: &str) {
        self.sink.str(value);
    }

    #[inline]
    fn __object(&mut self, object: &dyn Dynamic) -> bool {
        self.is_declined |= !(self.is_inside && self.sink.__object(object));
        true
    }

    declines! {
        fn none();
        fn some[T: Visit + ?Sized](&T);
        fn list['a, T: Visit + ?Sized + 'a](&'static Shape, impl ExactSizeIterator<Item = &'a T>);
        fn map['a, K: Visit + ?Sized + 'a, V: Visit + ?Sized + 'a](
            &'static Shape, impl ExactSizeIterator<Item = (&'a K, &'a V)>
        );
        fn value(&Value);
        fn text[F: VisitFields](&'static Shape, &dyn Display, &F);
        fn transparent[F: VisitFields](&'static Shape, &F);
        fn reference(&AnyRef);
        fn flags(&'static Shape, u64);
        fn __entity(AnyEntity);
        fn __unwritable(&str);
    }
}
