//! A value recorded as the steps that build it in Lua.
//!
//! Building tables can raise a Lua error, which must not pass through a user's code. So the whole
//! value is recorded first, in safe Rust. That also tells each table's size before it is made.
//!
//! A hand-written `Reflect` can send a sink anything, so the tape checks that it is given one value
//! for each item and key.

use std::hash::BuildHasher;

use anno_core::Segment;
use anno_core::dynamic::AnyEntity;
use anno_core::shape::Field;
use anno_core::visit::Int;
use anno_core::write::Sink;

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
    /// A list of this many values, which follow.
    List(usize),
    /// A table of this many keys, each followed by its value.
    Map(usize),
    /// The string at this index of [`Tape::keys`].
    Key(usize),
}

#[derive(Default)]
pub(crate) struct Tape {
    pub(crate) ops: Vec<Op>,
    pub(crate) text: String,
    /// The fields' keys, so that Lua interns each once.
    pub(crate) keys: Vec<&'static str>,
    key_indices: hashbrown::HashTable<usize>,
    hasher: hashbrown::DefaultHashBuilder,
    /// For each open table, its step and the count so far of the table around it.
    open: Vec<(usize, usize)>,
    count: usize,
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
    /// Forgets the value and keeps the memory. The keys stay too, since they are the same for the next value of a type.
    pub(crate) fn clear(&mut self) {
        self.ops.clear();
        self.text.clear();
        self.open.clear();
        self.deepest = 0;
        (self.count, self.is_filled, self.is_malformed) = Default::default();
    }

    /// The steps and the text of what an enum has written under `key`, where only its tag may come before that.
    pub(crate) fn under(&self, key: &str) -> Option<(&[Op], &[u8])> {
        let ([Op::Map(_), ops @ ..], mut text) = (&self.ops[..], self.text.as_bytes()) else { return None };
        let mut ops = ops;
        while let [name, rest @ ..] = ops {
            let name = match *name {
                Op::Str(len) => text.split_off(..len)?,
                Op::Key(index) => self.keys.get(index)?.as_bytes(),
                _ => return None,
            };
            if name == key.as_bytes() {
                return Some((rest, text));
            }
            let [Op::Str(len), rest @ ..] = rest else { return None };
            (text, ops) = (text.get(*len..)?, rest);
        }
        None
    }

    /// Whether the steps make exactly one value.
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

    fn text(&mut self, text: &str) -> Op {
        self.text.push_str(text);
        Op::Str(text.len())
    }
}

#[inline]
fn integer(value: Option<i64>, digits: &dyn std::fmt::Display) -> Result<Op, String> {
    let exact = value.and_then(exact_integer).map(Op::Int);
    exact.ok_or_else(|| format!("this Lua cannot hold the integer {digits} exactly"))
}

impl Sink for Tape {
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
        integer(value.to_i64(), &value).map(|op| self.value(op))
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

    fn begin_map(&mut self) {
        self.begin();
    }

    fn key(&mut self, key: Segment<'_>) -> Result<(), String> {
        let op = match key {
            Segment::Index(index) => integer(Some(index), &index)?,
            Segment::Name(name) => self.text(name),
        };
        self.entry();
        self.ops.push(op);
        Ok(())
    }

    fn field(&mut self, field: &'static Field) -> Result<(), String> {
        let Self { keys, key_indices, hasher, .. } = self;
        let (key, hash) = (field.key(), |key: &str| hasher.hash_one(key.as_ptr()));
        let index = match key_indices.find(hash(key), |&index| std::ptr::eq(keys[index], key)) {
            Some(&index) => index,
            None => {
                keys.push(key);
                *key_indices.insert_unique(hash(key), keys.len() - 1, |&index| hash(keys[index])).get()
            }
        };
        self.entry();
        self.ops.push(Op::Key(index));
        Ok(())
    }

    fn end_map(&mut self) {
        self.end(Op::Map);
    }
}
