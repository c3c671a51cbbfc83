//! The writing rules for each sort of value, as the [`Visitor`] that drives a [`Sink`].

use alloc::{format, string::String, vec::Vec};
use core::fmt::{Display, Write};

use super::keys::WrittenKeys;
use super::{Sink, Writer};
use crate::any_entity::AnyEntity;
use crate::erased::{Dynamic, View};
use crate::free_form::Key;
use crate::key_text::{KeyText, key_of};
use crate::shape::{Field, Kind, Shape, Variant};
use crate::visit::{FieldVisitor, Int, Visit, VisitFields, Visitor};
use crate::{ProblemKind, Segment, Value, words};

impl<S: Sink> Writer<S> {
    /// Kept out of line, so that a struct's visitor is one call for each field.
    #[inline(never)]
    fn write_field<T: Visit + ?Sized>(&mut self, field: &'static Field, value: &T) {
        if !(value.__omissible() && self.may_omit(field)) && self.begin_field(field) {
            value.visit(self);
            if self.failure.is_some() {
                self.add_field_to_path(field);
            }
        }
    }

    #[cold]
    fn not_finite(&mut self, value: f64) {
        if value.is_nan() {
            self.fail_unless_kept("NaN cannot be written");
        } else if S::HAS_INFINITY {
            self.sink.f64(value);
        } else {
            self.sink.str(if value > 0.0 { "Infinity" } else { "-Infinity" });
        }
    }

    fn write_text(&mut self, shape: &Shape, text: &dyn Display) {
        self.text.clear();
        let printed = write!(self.text, "{text}").map_err(|_| String::from("its `Display` failed"));
        let Kind::Text(form) = shape.kind() else { return };
        match printed.and_then(|()| (form.check)(&self.text)) {
            Ok(()) => self.sink.str(&self.text),
            Err(reason) => {
                let message = format!("{} would not read back: {reason}", words::quoted(&self.text));
                self.fail_unless_kept(&message);
            }
        }
    }

    /// Writes the entries of a `rest` map among the struct's own.
    fn write_rest(&mut self, field: &'static Field, value: &dyn Dynamic) {
        let View::Map(map) = value.__erased() else { return };
        if self.failure.is_some() || !self.sink.includes(field) {
            return;
        }
        let written = &mut WrittenKeys::of(value.shape());
        for (key, value) in map.entries() {
            if let Some(key) = key_of(key).filter(|key| self.is_reserved(key.segment())) {
                let message = format!(
                    "this key means something else here, so it would not read back into `{}`",
                    field.key()
                );
                self.fail(ProblemKind::Unwritable, &message);
                self.add_to_path(key.segment());
                return;
            }
            if self.begin_entry(key, written) {
                value.visit(self);
            }
            if self.entry_failed(key) {
                return;
            }
        }
    }

    /// Writes a map's key, and says whether its value is wanted.
    #[inline(never)]
    fn begin_entry(&mut self, key: &dyn Dynamic, spellings: &mut WrittenKeys) -> bool {
        if let Some(key) = key.downcast_ref::<Key>().filter(|_| !S::HAS_INTEGER_KEYS) {
            return self.key(Segment::Name(key.spelling()));
        }
        let Some(text) = key_of(key) else {
            let message =
                format!("a `{}` cannot be a key, which must be a string or an integer", key.shape().name());
            self.fail(ProblemKind::Unwritable, &message);
            return false;
        };
        if !spellings.insert(&text) {
            self.fail(ProblemKind::Unwritable, "two keys are written alike, so one would be lost");
            return false;
        }
        (key.shape().is_object() && self.sink.__object_key(key)) || self.key(text.segment())
    }

    /// If the entry just written failed, adds `key` to the failure's path and returns `true`.
    #[inline]
    fn entry_failed(&mut self, key: &dyn Dynamic) -> bool {
        self.failure.is_some() && self.add_key_to_path(key)
    }

    #[cold]
    #[inline(never)]
    fn add_key_to_path(&mut self, key: &dyn Dynamic) -> bool {
        key_of(key).is_none_or(|text| self.add_to_path(text.segment()))
    }
}

impl<S: Sink> FieldVisitor for Writer<S> {
    #[inline]
    fn field<T: Visit + ?Sized>(&mut self, field: &'static Field, value: &T) {
        if !(value.__omissible() && self.plainly_omits(field)) {
            self.write_field(field, value);
        }
    }

    #[inline]
    fn flattened<P: VisitFields>(&mut self, field: &'static Field, parent: &P) {
        if self.sink.includes(field) {
            parent.visit_fields(self);
        }
    }

    fn __unusual_field<T: Visit + ?Sized>(&mut self, field: &'static Field, value: &T) {
        if field.is_rest() {
            self.write_rest(field, value.as_dynamic());
        } else if field.flattened_enum().is_some() {
            if self.failure.is_none() && self.sink.includes(field) {
                self.is_flattening = true;
                value.visit(self);
            }
        } else if self.failure.is_none() && self.sink.includes(field) && is_empty_name(value.as_dynamic()) {
            self.begin_field(field);
            self.fail_unless_kept(EMPTY_NAME);
            self.add_field_to_path(field);
        } else {
            self.field(field, value);
        }
    }
}

const EMPTY_NAME: &str = "an empty name would read back as `None`";

fn is_empty_name(value: &dyn Dynamic) -> bool {
    matches!(key_of(value), Some(KeyText::Text(name)) if name.is_empty())
}

/// Writes the one field of a `transparent` struct as if it stood alone.
struct Unwrapped<'a, S>(&'a mut Writer<S>);

impl<S: Sink> FieldVisitor for Unwrapped<'_, S> {
    #[inline]
    fn field<T: Visit + ?Sized>(&mut self, _: &'static Field, value: &T) {
        value.visit(self.0);
    }

    fn __unusual_field<T: Visit + ?Sized>(&mut self, _: &'static Field, value: &T) {
        if is_empty_name(value.as_dynamic()) {
            self.0.fail_unless_kept(EMPTY_NAME)
        } else {
            value.visit(self.0)
        }
    }
}

impl<S: Sink> Visitor for Writer<S> {
    #[inline]
    fn bool(&mut self, value: bool) {
        self.sink.bool(value);
    }

    #[inline(always)]
    fn int(&mut self, value: Int) {
        let result = self.sink.int(value);
        self.attempt(result);
    }

    #[inline]
    fn f32(&mut self, value: f32) {
        if value.is_finite() { self.sink.f32(value) } else { self.not_finite(value.into()) }
    }

    #[inline]
    fn f64(&mut self, value: f64) {
        if value.is_finite() { self.sink.f64(value) } else { self.not_finite(value) }
    }

    #[inline]
    fn str(&mut self, value: &str) {
        self.sink.str(value);
    }

    fn none(&mut self) {
        if self.some_at == Some(self.depth) {
            self.fail_unless_kept("`Some` of a null would read back as `None`");
        } else {
            self.sink.null();
        }
    }

    #[inline]
    fn some<T: Visit + ?Sized>(&mut self, value: &T) {
        let outer = self.some_at.replace(self.depth);
        value.visit(self);
        self.some_at = outer;
    }

    #[allow(clippy::while_let_on_iterator, reason = "one function less to compile for each type")]
    fn list<'a, T: Visit + ?Sized + 'a>(
        &mut self,
        _: &'static Shape,
        mut items: impl ExactSizeIterator<Item = &'a T>,
    ) {
        if !self.begin_list() {
            return;
        }
        let mut position = 0;
        while let Some(item) = items.next() {
            self.sink.item();
            item.visit(self);
            if self.failure.is_some() {
                return self.add_item_to_path(position);
            }
            position += 1;
        }
        self.end_list();
    }

    #[allow(clippy::while_let_on_iterator, reason = "one function less to compile for each type")]
    fn map<'a, K: Visit + ?Sized + 'a, V: Visit + ?Sized + 'a>(
        &mut self,
        shape: &'static Shape,
        mut entries: impl ExactSizeIterator<Item = (&'a K, &'a V)>,
    ) {
        let spellings = &mut WrittenKeys::of(shape);
        if !self.begin_map() {
            return;
        }
        while let Some((key, value)) = entries.next() {
            let key = key.as_dynamic();
            if self.begin_entry(key, spellings) {
                value.visit(self);
            }
            if self.entry_failed(key) {
                return;
            }
        }
        self.end(false);
    }

    #[inline]
    fn compound<F: VisitFields>(
        &mut self,
        shape: &'static Shape,
        variant: Option<&'static Variant>,
        fields: &F,
    ) {
        if let Some(opened) = self.open(shape, variant) {
            fields.visit_fields(self);
            self.close(opened);
        }
    }

    #[inline]
    fn transparent<F: VisitFields>(&mut self, _: &'static Shape, field: &F) {
        field.visit_fields(&mut Unwrapped(self));
    }

    fn value(&mut self, value: &Value) {
        match value {
            Value::Null => self.none(),
            Value::Bool(value) => self.bool(*value),
            Value::Int(value) => value.visit(self),
            Value::Float(value) if value.is_infinite() && !S::HAS_INFINITY => {
                let result = self.sink.__free_form_infinity(*value < 0.0);
                self.attempt(result);
            }
            Value::Float(value) => self.f64(*value),
            Value::String(value) => self.str(value),
            Value::List(items) => items.visit(self),
            Value::Map(entries) => entries.visit(self),
        }
    }

    #[inline]
    fn text<F: VisitFields>(&mut self, shape: &'static Shape, text: &dyn Display, _: &F) {
        self.write_text(shape, text);
    }

    fn __entity(&mut self, entity: AnyEntity) {
        self.sink.__entity(entity);
    }

    #[inline]
    fn __object(&mut self, object: &dyn Dynamic) -> bool {
        !self.is_flattening && self.sink.__object(object)
    }

    fn __unwritable(&mut self, reason: &str) {
        self.fail(ProblemKind::Unwritable, reason);
    }

    fn flags(&mut self, shape: &'static Shape, bits: u64) {
        let Kind::Flags(flags) = shape.kind() else { return };
        let (mut names, mut unnamed) = (Vec::new(), bits);
        for (name, flag) in flags.flags() {
            if !name.is_empty() && bits & flag == flag && unnamed & flag != 0 {
                names.push(String::from(name));
                unnamed &= !flag;
            }
        }
        match flags.flags().fold(unnamed, |unknown, (_, flag)| unknown & !flag) {
            0 if unnamed == 0 => names.visit(self),
            0 => bits.visit(self),
            unknown => self.fail_unless_kept(&format!("the bits {unknown:#x} are no flag")),
        }
    }
}
