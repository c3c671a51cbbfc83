//! A value recorded as the steps that build it in Lua.
//!
//! Building tables can raise a Lua error, which must not pass through a user's code. So the whole
//! value is recorded first, in safe Rust. That also tells each table's size before it is made.

use std::hash::BuildHasher;

use anno_core::Segment;
use anno_core::shape::Field;
use anno_core::visit::Int;
use anno_core::write::Sink;

/// One step, which makes one value.
#[derive(Clone, Copy)]
pub(crate) enum Op {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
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
}

/// Whether this Lua has integers, or only floats.
pub(crate) const HAS_INTEGERS: bool = cfg!(any(feature = "lua54", feature = "lua55"));

impl Tape {
    #[inline]
    fn begin(&mut self) {
        self.open.push((self.ops.len(), std::mem::take(&mut self.count)));
        self.deepest = self.deepest.max(self.open.len());
        self.ops.push(Op::Null);
    }

    #[inline]
    fn end(&mut self, table: fn(usize) -> Op) {
        if let Some((step, outer)) = self.open.pop() {
            self.ops[step] = table(std::mem::replace(&mut self.count, outer));
        }
    }

    #[inline]
    fn integer(&mut self, value: Option<i64>, digits: &dyn std::fmt::Display) -> Result<(), String> {
        let fits = |value: &i64| {
            if HAS_INTEGERS {
                mlua::Integer::try_from(*value).is_ok()
            } else {
                value.unsigned_abs() < 1 << 53
            }
        };
        let value =
            value.filter(fits).ok_or_else(|| format!("this Lua cannot hold the integer {digits} exactly"))?;
        self.ops.push(Op::Int(value));
        Ok(())
    }
}

impl Sink for Tape {
    const FIRST_INDEX: i64 = 1;

    #[inline]
    fn null(&mut self) {
        self.ops.push(Op::Null);
    }

    #[inline]
    fn bool(&mut self, value: bool) {
        self.ops.push(Op::Bool(value));
    }

    #[inline]
    fn int(&mut self, value: Int) -> Result<(), String> {
        self.integer(value.to_i64(), &value)
    }

    #[inline]
    fn f64(&mut self, value: f64) {
        self.ops.push(Op::Float(value));
    }

    fn str(&mut self, value: &str) {
        self.text.push_str(value);
        self.ops.push(Op::Str(value.len()));
    }

    fn begin_list(&mut self) {
        self.begin();
    }

    #[inline]
    fn item(&mut self) {
        self.count += 1;
    }

    fn end_list(&mut self) {
        self.end(Op::List);
    }

    fn begin_map(&mut self) {
        self.begin();
    }

    fn key(&mut self, key: Segment<'_>) -> Result<(), String> {
        self.count += 1;
        match key {
            Segment::Index(index) => return self.integer(Some(index), &index),
            Segment::Name(name) => self.str(name),
        }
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
        self.count += 1;
        self.ops.push(Op::Key(index));
        Ok(())
    }

    fn end_map(&mut self) {
        self.end(Op::Map);
    }
}
