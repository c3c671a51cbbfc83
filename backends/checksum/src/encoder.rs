//! The canonical encoding that is hashed, as `docs/checksum.md` specifies it. A change here changes every stored
//! checksum.

use alloc::{collections::BTreeMap, sync::Arc, vec::Vec};

use anno_core::__private::AnyEntity;
use anno_core::annotation::ChecksumOmit;
use anno_core::shape::{Field, Kind, Shape, Variant};
use anno_core::value::Key;
use anno_core::visit::{FieldVisitor, Int, Visit, VisitFields, Visitor};
use anno_core::{AnyRef, Value};

use crate::Checksum;
use crate::output::Output;

#[derive(Default)]
#[repr(C)]
pub(crate) struct Encoder {
    output: Output,
    /// Whether entities are collected in `entities`, and left out of the hash.
    collects_entities: bool,
    entities: Vec<AnyEntity>,
    /// Whether an integer key of a `Value` counts as its digits, as in version 1.
    is_version_1: bool,
}

/// The checksum that version 1 gives. It differs only for a value that holds a `Value` with integer keys.
pub fn of_version_1<T: Visit + ?Sized>(value: &T) -> Checksum {
    let mut encoder = Encoder { is_version_1: true, ..Encoder::default() };
    value.visit(&mut encoder);
    encoder.finish().into()
}

/// Hashes many small values, one at a time. Entity handles differ between peers, so they are collected and not
/// hashed.
pub struct PartHasher(Encoder);

impl Default for PartHasher {
    fn default() -> Self {
        Self(Encoder { collects_entities: true, ..Encoder::default() })
    }
}

impl PartHasher {
    /// The checksum of `value`, and the entities in it in their order.
    #[inline(always)]
    pub fn hash<T: Visit + ?Sized>(&mut self, value: &T) -> (u64, &[AnyEntity]) {
        self.0.entities.clear();
        self.0.output.restart();
        value.visit(&mut self.0);
        (self.0.output.finish_small(), &self.0.entities)
    }

    /// The checksum of `name` as a `String`.
    pub fn hash_name(&mut self, name: &str) -> u64 {
        self.0.output.restart();
        self.0.str(name);
        self.0.finish()
    }
}

/// Whether keys of this type are hashed in the order in which they are visited. Any other key may
/// have omitted fields, which must not decide the order.
fn has_plain_order(key: &Shape) -> bool {
    matches!(key.kind(), Kind::Bool | Kind::Int(_) | Kind::Char | Kind::String | Kind::Ref(_))
}

impl Encoder {
    #[inline]
    pub(crate) fn finish(&mut self) -> u64 {
        self.output.finish()
    }

    #[inline(always)]
    fn count(&mut self, count: usize) {
        self.output.put((count as u64).to_le_bytes());
    }

    fn name(&mut self, name: &str, any_case: bool) {
        if any_case {
            self.count(name.len());
            name.bytes().for_each(|byte| self.output.put([byte.to_ascii_lowercase()]));
        } else {
            self.str(name);
        }
    }

    /// Writes a list's count if it has one, and says whether its items must be [`sorted`](Self::sorted).
    #[inline]
    fn begin_list(&mut self, shape: &Shape, len: usize) -> bool {
        let Kind::List(list) = shape.kind() else { return false };
        if list.fixed_len().is_none() {
            self.count(len);
        }
        list.is_set() && !has_plain_order(list.item())
    }

    /// Kept out of line, or each field that holds such a list would get a copy of the code for its items.
    #[inline(never)]
    fn items<'a, T: Visit + ?Sized + 'a>(&mut self, items: impl Iterator<Item = &'a T>) {
        for item in items {
            item.visit(self);
        }
    }

    /// Encodes a map of `len` entries, each by a call of `encode_next`, which is told whether the keys are names that
    /// ignore case.
    fn entries(&mut self, shape: &Shape, len: usize, encode_next: &mut dyn FnMut(&mut Self, bool)) {
        self.count(len);
        let any_case = matches!(shape.kind(), Kind::Prototypes(of) if of.get().ignores_name_case());
        match shape.kind() {
            Kind::Map(map) if !has_plain_order(map.key()) => {
                self.sorted(len, &mut |encoder| encode_next(encoder, false))
            }
            _ => (0..len).for_each(|_| encode_next(self, any_case)),
        }
    }

    /// Encodes a map of a `Value` that is not a list.
    fn free_form_map(&mut self, entries: &BTreeMap<Key, Value>) {
        let mut entries: Vec<_> = entries.iter().collect();
        let has_integers = !self.is_version_1 && entries.iter().any(|(key, _)| key.as_int().is_some());
        if has_integers {
            entries.sort_by_key(|(key, _)| key.segment());
        } else {
            entries.sort_by_key(|(key, _)| key.as_str());
        }
        self.output.put([if has_integers { 7 } else { 6 }]);
        self.count(entries.len());
        for (key, value) in entries {
            match key.as_int() {
                _ if !has_integers => self.str(key.as_str()),
                Some(index) => self.value(&index.into()),
                None => {
                    self.output.put([4]);
                    self.str(key.as_str());
                }
            }
            self.value(value);
        }
    }

    /// Encodes each of `len` entries by itself, and hashes them in the order of their bytes.
    fn sorted(&mut self, len: usize, encode_next: &mut dyn FnMut(&mut Self)) {
        let capture = |_| {
            self.output.begin_capture();
            encode_next(self);
            self.output.end_capture()
        };
        let mut encoded: Vec<Vec<u8>> = (0..len).map(capture).collect();
        encoded.sort_unstable();
        encoded.iter().for_each(|bytes| self.output.put_slice(bytes));
    }
}

impl FieldVisitor for Encoder {
    // Unoptimised builds would only grow by inlining this.
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn field<T: Visit + ?Sized>(&mut self, field: &'static Field, value: &T) {
        if field.get::<ChecksumOmit>().is_none() {
            value.visit(self);
        }
    }

    #[inline]
    fn flattened<P: VisitFields>(&mut self, field: &'static Field, parent: &P) {
        if field.get::<ChecksumOmit>().is_none() {
            parent.visit_fields(self);
        }
    }
}

impl Visitor for Encoder {
    #[inline]
    fn bool(&mut self, value: bool) {
        self.output.put([value.into()]);
    }

    #[inline(always)]
    fn int(&mut self, value: Int) {
        let bits = u128::from_le_bytes(value.to_le_bytes());
        match value.ty().bytes() {
            1 => self.output.put([bits as u8]),
            2 => self.output.put((bits as u16).to_le_bytes()),
            4 => self.output.put((bits as u32).to_le_bytes()),
            8 => self.output.put((bits as u64).to_le_bytes()),
            _ => self.output.put(bits.to_le_bytes()),
        }
    }

    // Adding zero turns `-0.0` into `0.0`, which Lua's versions do not keep apart.

    #[inline]
    fn f32(&mut self, value: f32) {
        self.output.put(if value.is_nan() { 0x7FC0_0000 } else { (value + 0.0).to_bits() }.to_le_bytes());
    }

    #[inline]
    fn f64(&mut self, value: f64) {
        self.output.put(if value.is_nan() { 0x7FF8 << 48 } else { (value + 0.0).to_bits() }.to_le_bytes());
    }

    fn char(&mut self, value: char) {
        self.output.put(u32::from(value).to_le_bytes());
    }

    fn str(&mut self, value: &str) {
        self.output.put_counted(value.as_bytes());
    }

    #[inline]
    fn none(&mut self) {
        self.output.put([0]);
    }

    #[inline]
    fn some<T: Visit + ?Sized>(&mut self, value: &T) {
        self.output.put([1]);
        value.visit(self);
    }

    #[inline]
    fn list<'a, T: Visit + ?Sized + 'a>(
        &mut self,
        shape: &'static Shape,
        mut items: impl ExactSizeIterator<Item = &'a T>,
    ) {
        if self.begin_list(shape, items.len()) {
            self.sorted(items.len(), &mut |encoder| {
                if let Some(item) = items.next() {
                    item.visit(encoder);
                }
            });
        } else if matches!(shape.kind(), Kind::List(list) if list.fixed_len().is_some()) {
            for item in items {
                item.visit(self);
            }
        } else {
            self.items(items);
        }
    }

    fn map<'a, K: Visit + ?Sized + 'a, V: Visit + ?Sized + 'a>(
        &mut self,
        shape: &'static Shape,
        mut entries: impl ExactSizeIterator<Item = (&'a K, &'a V)>,
    ) {
        let len = entries.len();
        self.entries(shape, len, &mut |encoder, any_case| {
            let Some((key, value)) = entries.next() else { return };
            match key.as_dynamic().downcast_ref::<Arc<str>>().filter(|_| any_case) {
                Some(name) => encoder.name(name, true),
                None => key.visit(encoder),
            }
            value.visit(encoder);
        });
    }

    #[inline]
    fn compound<S: VisitFields>(
        &mut self,
        shape: &'static Shape,
        variant: Option<&'static Variant>,
        fields: &S,
    ) {
        if let (Some(variant), Kind::Enum(choices)) = (variant, shape.kind()) {
            self.name(variant.name(), choices.ignores_case());
        }
        fields.visit_fields(self);
    }

    #[inline]
    fn reference(&mut self, reference: &AnyRef) {
        self.name(reference.name(), reference.target().ignores_name_case());
    }

    fn __entity(&mut self, entity: AnyEntity) {
        if self.collects_entities {
            self.entities.push(entity)
        } else {
            self.output.put(entity.0.to_le_bytes())
        }
    }

    fn value(&mut self, value: &Value) {
        match value {
            Value::Bool(value) => self.output.put([1, (*value).into()]),
            _ if let Some(whole) = value.as_int() => (2_u8, whole).visit(self),
            Value::Float(value) => (3_u8, *value).visit(self),
            Value::String(text) => {
                self.output.put([4]);
                self.str(text);
            }
            Value::Map(entries) if self.is_version_1 && !entries.is_empty() => self.free_form_map(entries),
            _ if let Some(items) = value.to_sequence() => {
                self.output.put([5]);
                self.count(items.len());
                items.iter().for_each(|item| self.value(item));
            }
            Value::Map(entries) => self.free_form_map(entries),
            _ => self.output.put([0]),
        }
    }
}
