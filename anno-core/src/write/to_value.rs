//! Writing into a free-form [`Value`].

use alloc::{
    collections::BTreeMap,
    format,
    string::{String, ToString},
    vec::Vec,
};

use super::{Sink, to_sink};
use crate::erased::Dynamic;
use crate::free_form::Key;
use crate::visit::Int;
use crate::{Options, Report, Segment, Value};

pub(crate) fn erased_to_value(value: &dyn Dynamic) -> Result<Value, Report> {
    to_sink(value, ValueSink::default(), &Options::new()).map(|sink| sink.root)
}

#[derive(Default)]
struct ValueSink {
    /// Each unfinished table, with the key of its next value.
    open: Vec<(Value, Option<Key>)>,
    root: Value,
}

impl ValueSink {
    fn put(&mut self, value: Value) {
        match self.open.last_mut() {
            Some((Value::List(items), _)) => items.push(value),
            Some((Value::Map(entries), key)) => entries.extend(key.take().map(|key| (key, value))),
            _ => self.root = value,
        }
    }

    fn close(&mut self) {
        if let Some((table, _)) = self.open.pop() {
            self.put(table);
        }
    }
}

impl Sink for ValueSink {
    const HAS_INTEGER_KEYS: bool = true;

    fn null(&mut self) {
        self.put(Value::Null);
    }

    fn bool(&mut self, value: bool) {
        self.put(value.into());
    }

    fn int(&mut self, value: Int) -> Result<(), String> {
        let value = value.to_i128().ok_or_else(|| format!("{value} is too large for a free-form value"))?;
        self.put(value.into());
        Ok(())
    }

    fn f64(&mut self, value: f64) {
        self.put(value.into());
    }

    /// People read these values, so `0.1` must not become `0.10000000149011612`.
    fn f32(&mut self, value: f32) {
        let short = value.to_string().parse::<f64>().ok().filter(|&short| short as f32 == value);
        self.f64(short.unwrap_or(value.into()));
    }

    fn str(&mut self, value: &str) {
        self.put(value.into());
    }

    fn begin_list(&mut self) {
        self.open.push((Value::List(Vec::new()), None));
    }

    fn end_list(&mut self) {
        self.close();
    }

    fn begin_map(&mut self) {
        self.open.push((Value::Map(BTreeMap::new()), None));
    }

    fn key(&mut self, key: Segment<'_>) -> Result<(), String> {
        if let Some((_, next)) = self.open.last_mut() {
            *next = Some(key.into());
        }
        Ok(())
    }

    fn end_map(&mut self) {
        self.close();
    }
}
