//! Presents a free-form [`Value`] to the reader as a [`Source`]. A mark is the number of open tables.

use alloc::{
    string::{String, ToString},
    vec::Vec,
};

use super::{Key, Value};
use crate::read::{Cursor, Order, Source, Token};
use crate::{Problem, Segment};

pub(crate) struct ValueSource<'v> {
    current: &'v Value,
    /// Each open table, and for a map its entries with integer keys first.
    open: Vec<(&'v Value, Vec<(&'v Key, &'v Value)>)>,
    digits: String,
}

impl<'v> ValueSource<'v> {
    pub(crate) fn new(value: &'v Value) -> Self {
        Self { current: value, open: Vec::new(), digits: String::new() }
    }
}

impl Source for ValueSource<'_> {
    fn value(&mut self) -> Token<'_> {
        match self.current {
            Value::Null => Token::Null,
            Value::Bool(value) => Token::Bool(*value),
            Value::Int(value) if let Ok(value) = i64::try_from(*value) => Token::Int(value),
            Value::Int(value) => {
                self.digits = value.to_string();
                Token::Digits(&self.digits)
            }
            Value::Float(value) => Token::Float(*value),
            Value::String(text) => Token::Str(text),
            Value::List(_) => Token::List,
            Value::Map(entries) if entries.keys().any(|key| key.as_int().is_some()) => Token::Table,
            Value::Map(_) => Token::Map,
        }
    }

    fn open(&mut self, cursor: &mut Cursor, _: Order) -> Result<(), &Problem> {
        let mut entries = Vec::new();
        if let Value::Map(map) = self.current {
            entries.extend(map);
            entries.sort_by_key(|&(key, _)| key.segment());
        }
        cursor.start = self.mark();
        cursor.len = Some(self.current.as_list().map_or(entries.len(), <[Value]>::len));
        self.open.push((self.current, entries));
        Ok(())
    }

    fn entry(&mut self, cursor: &mut Cursor) -> Option<Token<'_>> {
        let next = match &self.open[cursor.start] {
            (Value::List(items), _) => items.get(cursor.seen),
            (_, entries) => entries.get(cursor.seen).map(|&(_, value)| value),
        };
        let Some(next) = next else {
            self.rewind(cursor.start);
            return None;
        };
        (self.current, cursor.entry) = (next, cursor.seen);
        Some(self.key(cursor))
    }

    fn key(&mut self, cursor: &Cursor) -> Token<'_> {
        let named = self.open[cursor.start].1.get(cursor.entry).map(|(key, _)| key.segment());
        named.unwrap_or(Segment::position(cursor.entry)).into()
    }

    fn mark(&self) -> usize {
        self.open.len()
    }

    fn rewind(&mut self, mark: usize) {
        if let Some((table, _)) = self.open.drain(mark..).next() {
            self.current = table;
        }
    }

    fn has_integer_keys(&self) -> bool {
        true
    }

    fn is_tree(&self) -> bool {
        true
    }

    fn identity(&self) -> usize {
        core::ptr::from_ref(self.current).addr()
    }
}
