//! Writes a value's bare bytes, in the order that its schema describes.
//!
//! A `Sink` is not told of options and variants, so the encoder is a `Visitor`, and gets none of the writing rules.
//! It only notes when a rule may apply, as for a NaN. The value is then *reviewed*: written by the rules to a sink
//! that discards it, so that a refusal has the usual message and path.

use std::fmt::{Display, Write};

use anno_core::__private::StackGauge;
use anno_core::__private::edit::{Form, inspect};
use anno_core::dynamic::Dynamic;
use anno_core::shape::{Field, Kind, Shape, Variant};
use anno_core::visit::{FieldVisitor, Int, Visit, VisitFields, Visitor};
use anno_core::write::{Sink, to_sink};
use anno_core::{Options, Problem, ProblemKind, Report, Segment, Value};

use crate::schema::{any, put_signed, put_text, put_unsigned};

/// From this depth on, each table checks the limits on depth and stack. Shallower tables skip the check.
const WATCHED_DEPTH: usize = 8;

/// How an `IndexMap` or an `IndexSet` is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum EntryOrder {
    ByKey,
    Own,
}

/// Appends `value` to `out`.
pub(crate) fn append<T: Visit + ?Sized>(
    value: &T,
    needs_review: bool,
    order: EntryOrder,
    out: Vec<u8>,
    options: &Options,
) -> Result<Vec<u8>, Report> {
    let [max_depth, max_stack, ..] = options.limits();
    let mut encoder = Encoder {
        out,
        needs_review,
        order,
        keeps_broken_values: options.keeps_broken_values(),
        is_cut_short: false,
        depth: 0,
        watched_depth: max_depth.min(WATCHED_DEPTH),
        max_depth,
        max_stack,
        stack: StackGauge::here(),
        text: String::new(),
    };
    value.visit(&mut encoder);
    encoder.finish(value.as_dynamic(), options)
}

struct Encoder {
    out: Vec<u8>,
    needs_review: bool,
    order: EntryOrder,
    keeps_broken_values: bool,
    /// Whether something was left out, so that the bytes are useless even if the review passes.
    is_cut_short: bool,
    /// An upper bound of the depth that the writing rules would count.
    depth: usize,
    watched_depth: usize,
    max_depth: usize,
    max_stack: usize,
    stack: StackGauge,
    text: String,
}

impl Encoder {
    fn finish(self, value: &dyn Dynamic, options: &Options) -> Result<Vec<u8>, Report> {
        if self.needs_review || self.is_cut_short {
            to_sink(value, Discard, options)?;
        }
        if self.is_cut_short {
            let message = "this value passes the stack limit (max_stack), or changed while it was written";
            return Err(Problem::new(ProblemKind::Limit, message).into());
        }
        Ok(self.out)
    }

    /// Runs `write` this many tables deeper.
    #[inline(always)]
    fn nested(&mut self, levels: usize, write: impl FnOnce(&mut Self)) {
        self.depth += levels;
        if self.depth <= self.watched_depth || self.may_go_on() {
            write(self);
        }
        self.depth -= levels;
    }

    #[inline(never)]
    fn may_go_on(&mut self) -> bool {
        self.needs_review |= self.depth > self.max_depth;
        self.is_cut_short |= self.stack.used() > self.max_stack;
        !self.is_cut_short
    }

    #[inline]
    fn count(&mut self, count: usize) {
        put_unsigned(&mut self.out, count as u128);
    }

    #[inline]
    fn variant(&mut self, shape: &Shape, variant: &Variant) {
        let Kind::Enum(choices) = shape.kind() else { return };
        // One type's shape can be at two addresses, and then only the name finds the variant.
        let index = (choices.variants().element_offset(variant))
            .or_else(|| choices.variants().iter().position(|other| other.name() == variant.name()));
        self.count(index.expect("a value has one of its enum's variants"));
    }

    fn text_form(&mut self, shape: &Shape, text: &dyn Display, append_numbers: &dyn Fn(&mut Numbers<'_>)) {
        self.text.clear();
        let is_printed = write!(self.text, "{text}").is_ok();
        if !(is_printed && matches!(shape.kind(), Kind::Text(form) if form.parses(&self.text))) {
            self.is_cut_short |= !self.keeps_broken_values;
            self.text.push('\0');
            append_numbers(&mut Numbers(&mut self.text));
        }
        put_text(&mut self.out, &self.text);
    }
}

/// Appends the numbers in the fields of a value whose text would not read back, from which the reader can build it.
struct Numbers<'a>(&'a mut String);

impl FieldVisitor for Numbers<'_> {
    fn field<T: Visit + ?Sized>(&mut self, _: &'static Field, value: &T) {
        _ = inspect(value.as_dynamic(), &[], 0, |place| match place.form() {
            Form::Int(number) => write!(self.0, "{number} "),
            Form::Float(number) => write!(self.0, "{number:?} "),
            _ => Ok(()),
        });
    }
}

impl FieldVisitor for Encoder {
    #[inline]
    fn field<T: Visit + ?Sized>(&mut self, _: &'static Field, value: &T) {
        value.visit(self);
    }
}

impl Visitor for Encoder {
    #[inline]
    fn bool(&mut self, value: bool) {
        self.out.push(value.into());
    }

    #[inline(always)]
    fn int(&mut self, value: Int) {
        let bits = u128::from_le_bytes(value.to_le_bytes());
        match (value.ty().bytes(), value.ty().min() < 0) {
            (1, _) => self.out.push(bits as u8),
            (_, true) => put_signed(&mut self.out, bits.cast_signed()),
            (_, false) => put_unsigned(&mut self.out, bits),
        }
    }

    #[inline]
    fn f32(&mut self, value: f32) {
        if value.is_nan() {
            self.needs_review = true;
        }
        self.out.extend_from_slice(&value.to_le_bytes());
    }

    #[inline]
    fn f64(&mut self, value: f64) {
        if value.is_nan() {
            self.needs_review = true;
        }
        self.out.extend_from_slice(&value.to_le_bytes());
    }

    #[inline]
    fn str(&mut self, value: &str) {
        put_text(&mut self.out, value);
    }

    #[inline]
    fn none(&mut self) {
        self.bool(false);
    }

    #[inline]
    fn some<T: Visit + ?Sized>(&mut self, value: &T) {
        self.bool(true);
        value.visit(self);
    }

    #[inline]
    fn list<'a, T: Visit + ?Sized + 'a>(
        &mut self,
        shape: &'static Shape,
        items: impl ExactSizeIterator<Item = &'a T>,
    ) {
        if matches!(shape.kind(), Kind::List(list) if list.fixed_len().is_none()) {
            self.count(items.len());
        }
        self.nested(1, |encoder| items.for_each(|item| item.visit(encoder)));
    }

    fn map<'a, K: Visit + ?Sized + 'a, V: Visit + ?Sized + 'a>(
        &mut self,
        _: &'static Shape,
        entries: impl ExactSizeIterator<Item = (&'a K, &'a V)>,
    ) {
        self.count(entries.len());
        self.nested(1, |encoder| {
            for (key, value) in entries {
                key.visit(encoder);
                value.visit(encoder);
            }
        });
    }

    #[inline]
    fn compound<S: VisitFields>(
        &mut self,
        shape: &'static Shape,
        variant: Option<&'static Variant>,
        fields: &S,
    ) {
        if let Some(variant) = variant {
            self.variant(shape, variant);
        }
        // A variant may stand in a table under its name.
        self.nested(1 + usize::from(variant.is_some()), |encoder| fields.visit_fields(encoder));
    }

    #[inline]
    fn transparent<S: VisitFields>(&mut self, _: &'static Shape, field: &S) {
        field.visit_fields(self);
    }

    #[inline]
    fn text<S: VisitFields>(&mut self, shape: &'static Shape, text: &dyn Display, fields: &S) {
        self.text_form(shape, text, &|numbers| fields.visit_fields(numbers));
    }

    fn flags(&mut self, shape: &'static Shape, bits: u64) {
        let Kind::Flags(flags) = shape.kind() else { return };
        self.needs_review |= flags.flags().fold(bits, |unknown, (_, flag)| unknown & !flag) != 0;
        put_unsigned(&mut self.out, bits.into());
        self.nested(1, |_| {});
    }

    fn value(&mut self, value: &Value) {
        let mut tagged = |tag: u8, write: &dyn Fn(&mut Self)| {
            self.out.push(tag);
            write(self);
        };
        match value {
            Value::Null => tagged(any::NULL, &|_| {}),
            Value::Bool(value) => tagged(any::BOOL, &|encoder| value.visit(encoder)),
            Value::Int(value) => tagged(any::INT, &|encoder| value.visit(encoder)),
            Value::Float(value) => tagged(any::FLOAT, &|encoder| value.visit(encoder)),
            Value::String(text) => tagged(any::STRING, &|encoder| text.visit(encoder)),
            Value::List(items) => tagged(any::LIST, &|encoder| items.visit(encoder)),
            Value::Map(entries) => tagged(any::MAP, &|encoder| {
                encoder.count(entries.len());
                encoder.nested(1, |encoder| {
                    for (key, value) in entries {
                        encoder.value(&key.as_int().map_or_else(|| key.as_str().into(), Value::from));
                        encoder.value(value);
                    }
                });
            }),
            other => unreachable!("the binary format has no type for {other:?}"),
        }
    }

    fn __wants_own_order(&self) -> bool {
        self.order == EntryOrder::Own
    }

    fn __unwritable(&mut self, _: &str) {
        self.is_cut_short = true;
    }
}

/// Takes whatever the writing rules let through, and keeps nothing.
struct Discard;

impl Sink for Discard {
    fn null(&mut self) {}
    fn bool(&mut self, _: bool) {}
    fn f64(&mut self, _: f64) {}
    fn str(&mut self, _: &str) {}
    fn begin_list(&mut self) {}
    fn end_list(&mut self) {}
    fn begin_map(&mut self) {}
    fn end_map(&mut self) {}

    fn int(&mut self, _: Int) -> Result<(), String> {
        Ok(())
    }

    fn key(&mut self, _: Segment<'_>) -> Result<(), String> {
        Ok(())
    }
}
