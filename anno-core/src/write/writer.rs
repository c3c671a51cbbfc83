use alloc::{format, string::String, vec::Vec};
use core::fmt::{Display, Write};
use core::mem;

use hashbrown::HashMap;

use super::key::{Spellings, as_text_keys};
use super::{Sink, key_of};
use crate::dynamic::Dynamic;
use crate::options::StackGauge;
use crate::report::{Draft, words};
use crate::shape::{Field, Fields, Kind, Layout, Shape, Tagging, Variant};
use crate::visit::{FieldVisitor, Int, Visit, VisitFields, Visitor};
use crate::{Options, ProblemKind, Reflect, Report, Segment, Value};

/// The group of fields that is being written.
#[derive(Clone, Copy)]
struct Group {
    layout: Layout,
    position: usize,
    /// Which of `Writer::explicit_nulls` applies, if the fields have defaults of their own.
    explicit_nulls: Option<usize>,
}

/// What [`Writer::close`] needs to end a compound.
struct Opened {
    outer: Group,
    /// The name in `{Name = ..}`.
    wrapper: Option<&'static str>,
}

pub(super) struct Writer<S> {
    sink: S,
    failure: Option<alloc::boxed::Box<Draft>>,
    group: Group,
    depth: usize,
    /// The depth of the innermost `Some`, where a null would read back as `None`.
    some_at: Option<usize>,
    options: Options,
    stack: StackGauge,
    text: String,
    /// For each struct, the keys whose absence would not read back as `None`.
    explicit_nulls: Vec<Vec<&'static str>>,
    known_structs: HashMap<*const Fields, usize>,
}

impl<S: Sink> Writer<S> {
    pub(super) fn new(sink: S, options: &Options) -> Self {
        Self {
            sink,
            failure: None,
            group: Group { layout: Layout::Newtype, position: 0, explicit_nulls: None },
            depth: 0,
            some_at: None,
            options: options.clone(),
            stack: StackGauge::here(),
            text: String::new(),
            explicit_nulls: Vec::new(),
            known_structs: HashMap::new(),
        }
    }

    pub(super) fn finish(self) -> Result<S, Report> {
        self.failure.map_or(Ok(self.sink), |draft| Err((*draft).into()))
    }

    #[cold]
    fn fail(&mut self, kind: ProblemKind, message: &str) {
        self.failure.get_or_insert_with(|| Draft::new(kind, message).into());
    }

    #[inline]
    fn attempt(&mut self, result: Result<(), String>) -> bool {
        result.map_err(|message| self.fail(ProblemKind::Unwritable, &message)).is_ok()
    }

    /// If the value just written failed, notes that it stands at `segment`.
    #[inline]
    fn failed_at(&mut self, segment: Segment<'_>) -> bool {
        self.failure.is_some() && self.blame(segment)
    }

    #[cold]
    fn blame(&mut self, segment: Segment<'_>) -> bool {
        self.failure = self.failure.take().map(|draft| draft.under(segment).into());
        true
    }

    fn index(position: usize) -> Segment<'static> {
        Segment::Index(S::FIRST_INDEX.saturating_add_unsigned(position as u64))
    }

    #[inline(always)]
    fn begin(&mut self, is_list: bool) -> bool {
        if self.depth >= self.options.max_depth || self.stack.used() > self.options.max_stack {
            self.too_deep();
            return false;
        }
        self.depth += 1;
        if is_list {
            self.sink.begin_list()
        } else {
            self.sink.begin_map()
        }
        true
    }

    #[cold]
    fn too_deep(&mut self) {
        let Options { max_depth, max_stack, .. } = self.options;
        let message = if self.depth >= max_depth {
            words::too_deep(max_depth)
        } else {
            words::too_much_stack(max_stack)
        };
        self.fail(ProblemKind::Limit, &message);
    }

    #[inline(always)]
    fn end(&mut self, is_list: bool) {
        if self.failure.is_none() {
            self.depth -= 1;
            if is_list { self.sink.end_list() } else { self.sink.end_map() }
        }
    }

    // These stay out of line, as `open` and `close` do, or each type would get a copy of them.

    #[inline(never)]
    fn begin_list(&mut self) -> bool {
        self.begin(true)
    }

    #[inline(never)]
    fn end_list(&mut self) {
        self.end(true);
    }

    fn key(&mut self, segment: Segment<'_>) -> bool {
        let result = self.sink.key(segment);
        self.attempt(result)
    }

    #[inline(never)]
    fn open_any(&mut self, shape: &'static Shape, variant: Option<&'static Variant>) -> Option<Opened> {
        let fields = variant.map_or_else(|| shape.variant_fields(0), Variant::fields);
        let (layout, mut wrapper, mut tag) = (fields.layout(), None, None);
        if let (Kind::Enum(choices), Some(variant)) = (shape.kind(), variant) {
            match choices.tagging() {
                Tagging::Tag(key) => tag = Some((key, variant.name())),
                _ if layout == Layout::Unit => {
                    self.sink.str(variant.name());
                    return None;
                }
                Tagging::ByName => wrapper = Some(variant.name()),
                Tagging::Untagged => {}
            }
        }
        if wrapper.is_some_and(|name| !(self.begin(false) && self.key(Segment::Name(name)))) {
            return None;
        }
        if layout != Layout::Newtype && !self.begin(layout == Layout::Tuple) {
            return None;
        }
        if let Some((key, name)) = tag {
            self.key(Segment::Name(key)).then(|| self.sink.str(name))?;
        }
        let explicit_nulls = fields.custom_defaults.then(|| self.explicit_nulls_of(fields));
        Some(Opened {
            outer: mem::replace(&mut self.group, Group { layout, position: 0, explicit_nulls }),
            wrapper,
        })
    }

    /// Writes whatever comes before the fields. `None` means that there are none to write.
    #[inline(never)]
    fn open(&mut self, shape: &'static Shape, variant: Option<&'static Variant>) -> Option<Opened> {
        if !shape.fields().is_some_and(|plain| plain.layout() == Layout::Named && !plain.custom_defaults) {
            return self.open_any(shape, variant);
        }
        let group = Group { layout: Layout::Named, position: 0, explicit_nulls: None };
        self.begin(false).then(|| Opened { outer: mem::replace(&mut self.group, group), wrapper: None })
    }

    #[inline(never)]
    fn close(&mut self, opened: Opened) {
        let layout = mem::replace(&mut self.group, opened.outer).layout;
        if layout != Layout::Newtype {
            self.end(layout == Layout::Tuple);
        }
        if opened.wrapper.is_some_and(|name| !self.failed_at(Segment::Name(name))) {
            self.end(false);
        }
    }

    fn explicit_nulls_of(&mut self, fields: &'static Fields) -> usize {
        *self.known_structs.entry(fields).or_insert_with(|| {
            let keys = (fields.flat().into_iter())
                .filter(|field| field.with_default(Visit::__omissible) != Some(true))
                .filter(|field| matches!(field.shape().kind(), Kind::Option(_) | Kind::Value))
                .map(|field| field.key());
            self.explicit_nulls.push(keys.collect());
            self.explicit_nulls.len() - 1
        })
    }

    /// Whether the absence of this field reads back as `None`.
    #[inline]
    fn may_omit(&self, field: &Field) -> bool {
        self.group.layout == Layout::Named
            && !field.is_required()
            && self.group.explicit_nulls.is_none_or(|list| !self.needs_null(list, field))
    }

    fn needs_null(&self, list: usize, field: &Field) -> bool {
        self.explicit_nulls[list].contains(&field.key())
    }

    /// Kept out of line, so that a struct's visitor is one call for each field.
    #[inline(never)]
    fn write_field<T: Visit + ?Sized>(&mut self, field: &'static Field, value: &T) {
        if self.begin_field(field) {
            value.visit(self);
            if self.failure.is_some() {
                self.blame_field(field);
            }
        }
    }

    /// Writes what comes before a field's value, and says whether the value is wanted.
    fn begin_field(&mut self, field: &'static Field) -> bool {
        match self.group.layout {
            _ if self.failure.is_some() => false,
            Layout::Named => {
                self.sink.includes(field) && {
                    let result = self.sink.field(field);
                    self.attempt(result)
                }
            }
            Layout::Tuple => {
                self.sink.item();
                self.group.position += 1;
                true
            }
            _ => true,
        }
    }

    #[cold]
    fn blame_field(&mut self, field: &Field) {
        match self.group.layout {
            Layout::Tuple => self.blame(Self::index(self.group.position - 1)),
            Layout::Newtype => false,
            _ => self.blame(Segment::Name(field.key())),
        };
    }

    #[cold]
    fn not_finite(&mut self, value: f64) {
        if value.is_nan() {
            self.fail(ProblemKind::Unwritable, "NaN cannot be written");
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
                self.fail(ProblemKind::Unwritable, &message);
            }
        }
    }

    fn entry(
        &mut self,
        key: &dyn Dynamic,
        spellings: &mut Spellings,
        write_value: &mut dyn FnMut(&mut Self),
    ) -> bool {
        let Some(text) = key_of(key) else {
            let message =
                format!("a `{}` cannot be a key, which must be a string or an integer", key.shape().name());
            self.fail(ProblemKind::Unwritable, &message);
            return false;
        };
        if !spellings.insert(&text) {
            self.fail(ProblemKind::Unwritable, "two keys are written alike, so one would be lost");
        } else if self.key(text.segment()) {
            write_value(self);
        }
        !self.failed_at(text.segment())
    }
}

impl<S: Sink> FieldVisitor for Writer<S> {
    #[inline]
    fn field<T: Visit + ?Sized>(&mut self, field: &'static Field, value: &T) {
        if !(value.__omissible() && self.may_omit(field)) {
            self.write_field(field, value);
        }
    }

    #[inline]
    fn flattened<P: VisitFields>(&mut self, field: &'static Field, parent: &P) {
        if self.sink.includes(field) {
            parent.visit_fields(self);
        }
    }
}

/// Writes the one field of a `transparent` struct as if it stood alone.
struct Unwrapped<'a, S>(&'a mut Writer<S>);

impl<S: Sink> FieldVisitor for Unwrapped<'_, S> {
    #[inline]
    fn field<T: Visit + ?Sized>(&mut self, _: &'static Field, value: &T) {
        value.visit(self.0);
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
            self.fail(ProblemKind::Unwritable, "`Some` of a null would read back as `None`");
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

    fn list<'a, T: Visit + ?Sized + 'a>(
        &mut self,
        _: &'static Shape,
        mut items: impl ExactSizeIterator<Item = &'a T>,
    ) {
        if !self.begin_list() {
            return;
        }
        let len = items.len();
        while let Some(item) = items.next() {
            self.sink.item();
            item.visit(self);
            if self.failure.is_some() {
                self.blame(Self::index(len - items.len() - 1));
                return;
            }
        }
        self.end_list();
    }

    fn map<'a, K: Visit + ?Sized + 'a, V: Visit + ?Sized + 'a>(
        &mut self,
        shape: &'static Shape,
        mut entries: impl ExactSizeIterator<Item = (&'a K, &'a V)>,
    ) {
        let spellings = &mut Spellings::of(shape);
        if self.begin(false)
            && entries.all(|(key, value)| {
                self.entry(key.as_dynamic(), spellings, &mut |writer| value.visit(writer))
            })
        {
            self.end(false);
        }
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
                self.fail(
                    ProblemKind::Unwritable,
                    "infinity in a free-form value would read back as a string",
                );
            }
            Value::Float(value) => self.f64(*value),
            Value::String(value) => self.str(value),
            Value::List(items) => items.visit(self),
            Value::Map(entries) if let Some(entries) = as_text_keys(entries) => {
                self.map(Value::SHAPE, entries.iter().map(|(key, value)| (key, *value)));
            }
            Value::Map(entries) => entries.visit(self),
        }
    }

    #[inline]
    fn text<F: VisitFields>(&mut self, shape: &'static Shape, text: &dyn Display, _: &F) {
        self.write_text(shape, text);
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
            unknown => self.fail(ProblemKind::Unwritable, &format!("the bits {unknown:#x} are no flag")),
        }
    }
}
