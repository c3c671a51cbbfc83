//! A value recorded as the steps that build it in Lua.
//!
//! Building tables can raise a Lua error, which must not pass through a user's code. So the whole
//! value is recorded first, in safe Rust. That also tells each table's size before it is made.
//!
//! A hand-written `Reflect` can send a sink anything, so the tape checks that it is given one value
//! for each item and key.

use std::hash::BuildHasher;

use anno_core::__private::AnyEntity;
use anno_core::__private::object::{AnyObject, append_identity};
use anno_core::dynamic::Dynamic;
use anno_core::shape::Field;
use anno_core::visit::{Int, Visit};
use anno_core::write::{Sink, to_sink};
use anno_core::{Options, Problem, ProblemKind, Report, Segment};

/// One step, which makes one value.
#[derive(Clone, Copy)]
pub(crate) enum Op {
    Null,
    Bool(bool),
    Int(mlua::Integer),
    Float(f64),
    Entity(AnyEntity),
    /// This many bytes of [`Tape::text`], after those of earlier steps.
    Str(usize),
    /// The next of [`Tape::objects`]. Its identity is this many bytes of the text, so equal objects make equal steps.
    Object(usize),
    /// A list of this many values, which follow.
    List(usize),
    /// A table of this many keys, each followed by its value.
    Map(usize),
    /// A [`Map`](Self::Map) that gets the metatable of vectors.
    Vector(usize),
    /// The string at this index of [`Tape::keys`].
    Key(usize),
}

/// The key of a struct's field.
pub(crate) struct Key {
    pub(crate) name: &'static str,
    /// The index of the key that followed this one last time. It is tried before the hash table.
    next: usize,
}

/// The steps that build one value, in the order of a depth-first walk. `raw::build` follows them.
#[derive(Default)]
pub(crate) struct Tape {
    pub(crate) ops: Vec<Op>,
    pub(crate) text: String,
    pub(crate) objects: Vec<AnyObject>,
    /// The fields' keys, so that Lua interns each once.
    pub(crate) keys: Vec<Key>,
    last_key: usize,
    key_indices: hashbrown::HashTable<usize>,
    hasher: hashbrown::DefaultHashBuilder,
    /// For each open table, the index of its step, and the `count` of the table around it.
    open: Vec<(usize, usize)>,
    /// How many entries the innermost open table has so far.
    count: usize,
    /// How many steps and bytes of text come before the value of the outermost map's last key.
    #[cfg_attr(
        not(any(feature = "lua54", feature = "lua55")),
        allow(dead_code, reason = "only events use it")
    )]
    last_entry: (usize, usize),
    pub(crate) deepest: usize,
    /// Whether the last item or key, or else the root, has been given its value.
    is_filled: bool,
    is_malformed: bool,
}

/// Whether this Lua has integers, or only floats.
pub(crate) const HAS_INTEGERS: bool = cfg!(any(feature = "lua54", feature = "lua55"));

/// The integer as this Lua's, unless that would change it.
#[inline]
pub(crate) fn exact_integer(value: i64) -> Option<mlua::Integer> {
    mlua::Integer::try_from(value).ok().filter(|_| HAS_INTEGERS || value.unsigned_abs() < 1 << 53)
}

impl Tape {
    pub(crate) fn of<T: Visit + ?Sized>(value: &T, options: &Options) -> Result<Self, Report> {
        let mut tape = Self::default();
        to_sink(value, &mut tape, options)?;
        Ok(tape)
    }

    /// Forgets the value and keeps the memory. The keys stay too, since the next value of a type has the same.
    #[cfg(any(feature = "lua54", feature = "lua55"))]
    #[inline]
    pub(crate) fn clear(&mut self) {
        self.ops.clear();
        self.text.clear();
        self.objects.clear();
        self.open.clear();
        (self.deepest, self.count, self.last_entry, self.is_filled, self.is_malformed) = Default::default();
    }

    /// The steps and the text of what an enum has written under its variant's name, or beside its tag.
    /// If only its fields were written, that is everything.
    #[cfg(any(feature = "lua54", feature = "lua55"))]
    #[inline]
    pub(crate) fn content(&self) -> Option<(&[Op], &[u8])> {
        Some((self.ops.get(self.last_entry.0..)?, self.text.as_bytes().get(self.last_entry.1..)?))
    }

    /// Whether the steps make exactly one value.
    #[inline]
    pub(crate) fn is_whole(&self) -> bool {
        self.is_filled && !self.is_malformed && self.open.is_empty()
    }

    #[inline]
    fn value(&mut self, op: Op) {
        self.is_malformed |= std::mem::replace(&mut self.is_filled, true);
        self.ops.push(op);
    }

    /// Counts an item or a key, whose value comes next.
    #[inline]
    fn entry(&mut self) {
        self.is_malformed |= !std::mem::take(&mut self.is_filled);
        self.count += 1;
    }

    #[inline]
    fn begin(&mut self) {
        self.open.push((self.ops.len(), std::mem::take(&mut self.count)));
        self.deepest = self.deepest.max(self.open.len());
        self.value(Op::Null);
    }

    #[inline]
    fn end(&mut self, table: fn(usize) -> Op) {
        match self.open.pop() {
            Some((step, outer)) if self.is_filled => {
                self.ops[step] = table(std::mem::replace(&mut self.count, outer));
            }
            _ => self.is_malformed = true,
        }
    }

    /// The index of a key that was not expected here.
    #[inline(never)]
    fn find_key(&mut self, name: &'static str) -> usize {
        let Self { keys, key_indices, hasher, .. } = self;
        let hash = |name: &str| hasher.hash_one(name.as_ptr());
        let index = match key_indices.find(hash(name), |&index| std::ptr::eq(keys[index].name, name)) {
            Some(&index) => index,
            None => {
                keys.push(Key { name, next: 0 });
                *key_indices.insert_unique(hash(name), keys.len() - 1, |&index| hash(keys[index].name)).get()
            }
        };
        keys[self.last_key].next = index;
        index
    }

    fn object(&mut self, object: &dyn Dynamic) -> Option<Op> {
        let (object, start) = (AnyObject::of(object)?, self.text.len());
        append_identity(object.value(), &mut self.text);
        self.objects.push(object);
        Some(Op::Object(self.text.len() - start))
    }

    /// Notes a key, whose value comes next.
    #[inline]
    fn add_key(&mut self, op: Op) {
        self.entry();
        self.ops.push(op);
        if self.open.len() == 1 {
            self.last_entry = (self.ops.len(), self.text.len());
        }
    }

    #[inline]
    fn text(&mut self, text: &str) -> Op {
        self.text.push_str(text);
        Op::Str(text.len())
    }
}

/// The error for a tape that is not [whole](Tape::is_whole).
#[cold]
pub(crate) fn malformed() -> Report {
    let message = "a hand-written `Reflect` did not show its visitor exactly one value";
    Problem::new(ProblemKind::Unwritable, message).into()
}

#[cold]
fn inexact(digits: impl std::fmt::Display) -> String {
    format!("this Lua cannot hold the integer {digits} exactly")
}

impl Sink for &mut Tape {
    const HAS_INTEGER_KEYS: bool = true;
    const FIRST_INDEX: i64 = 1;

    #[inline]
    fn null(&mut self) {
        self.value(Op::Null);
    }

    #[inline]
    fn bool(&mut self, value: bool) {
        self.value(Op::Bool(value));
    }

    #[inline]
    fn int(&mut self, value: Int) -> Result<(), String> {
        let Some(exact) = value.to_i64().and_then(exact_integer) else { return Err(inexact(value)) };
        self.value(Op::Int(exact));
        Ok(())
    }

    #[inline]
    fn f64(&mut self, value: f64) {
        self.value(Op::Float(value));
    }

    fn str(&mut self, value: &str) {
        let op = self.text(value);
        self.value(op);
    }

    fn __entity(&mut self, entity: AnyEntity) {
        self.value(Op::Entity(entity));
    }

    fn __object(&mut self, object: &dyn Dynamic) -> bool {
        self.object(object).map(|op| self.value(op)).is_some()
    }

    fn __object_key(&mut self, object: &dyn Dynamic) -> bool {
        self.object(object).map(|op| self.add_key(op)).is_some()
    }

    fn __vector(&mut self) {
        if let Some(&(step, _)) = self.open.last() {
            self.ops[step] = Op::Vector(0);
        }
    }

    fn begin_list(&mut self) {
        self.begin();
    }

    #[inline]
    fn item(&mut self) {
        self.entry();
    }

    fn end_list(&mut self) {
        self.end(Op::List);
    }

    #[inline]
    fn begin_map(&mut self) {
        self.begin();
    }

    #[inline]
    fn key(&mut self, key: Segment<'_>) -> Result<(), String> {
        let op = match key {
            Segment::Index(index) => Op::Int(exact_integer(index).ok_or_else(|| inexact(index))?),
            Segment::Name(name) => self.text(name),
        };
        self.add_key(op);
        Ok(())
    }

    #[inline]
    fn field(&mut self, field: &'static Field) -> Result<(), String> {
        let expected = self.keys.get(self.last_key).map_or(0, |last| last.next);
        let is_expected = self.keys.get(expected).is_some_and(|key| std::ptr::eq(key.name, field.key()));
        let index = if is_expected { expected } else { self.find_key(field.key()) };
        self.last_key = index;
        self.entry();
        self.ops.push(Op::Key(index));
        Ok(())
    }

    #[inline]
    fn end_map(&mut self) {
        let is_vector = self.open.last().is_some_and(|(step, _)| matches!(self.ops[*step], Op::Vector(_)));
        if is_vector { self.end(Op::Vector) } else { self.end(Op::Map) }
    }
}
