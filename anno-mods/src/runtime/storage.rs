//! A mod's `storage` as plain data, in a form that is the same on every peer.

use std::cmp::Ordering;
use std::collections::HashMap;

use anno_core::{Path, Segment};
use anno_derive::Reflect;
use anno_lua::entities::Entities;
use anno_lua::mlua::{Lua, Table, Value};
use anno_sandbox::Sandbox;

use crate::report::Diagnostic;

/// All that a mod keeps from one call to the next.
#[derive(Reflect)]
#[anno(crate = anno_core)]
pub(super) struct ModState {
    is_off: bool,
    /// The state of its `math.random`.
    random: i64,
    /// Each table's entries, in the order of their keys. Tables are numbered as they are first met, so those that
    /// are shared or circular stay so. The first holds only `storage`.
    tables: Vec<Vec<(Datum, Datum)>>,
}

#[derive(PartialEq, PartialOrd, Reflect)]
#[anno(crate = anno_core)]
enum Datum {
    Bool(bool),
    Integer(i64),
    Float(f64),
    Text(Vec<u8>),
    Table(u64),
    Entity(u64),
    /// What a view shows.
    Viewed(String),
}

struct Capture<'a> {
    lua: &'a Lua,
    /// Each table that has been met, with the number and the key of the one in which it was found.
    met: Vec<(Table, usize, Value)>,
    numbers: HashMap<usize, usize>,
}

pub(super) fn capture(sandbox: &Sandbox, globals: &Table, is_off: bool) -> Result<ModState, Diagnostic> {
    let lua = sandbox.lua();
    let failed = |error| Diagnostic::error(format!("cannot read `storage`: {error}"));
    let storage: Value = globals.raw_get("storage").map_err(failed)?;
    let top = lua.create_table_from([("storage", storage)]).map_err(failed)?;
    let mut capture = Capture { lua, met: vec![(top, 0, Value::Nil)], numbers: HashMap::new() };
    let mut tables = Vec::new();
    while tables.len() < capture.met.len() {
        tables.push(capture.entries(tables.len())?);
    }
    Ok(ModState { is_off, random: sandbox.random_state(globals).map_err(failed)?, tables })
}

fn scalar(value: &Value) -> Option<Datum> {
    Some(match value {
        Value::Boolean(flag) => Datum::Bool(*flag),
        Value::Integer(number) => Datum::Integer(*number),
        Value::Number(number) => Datum::Float(*number),
        Value::String(text) => Datum::Text(text.as_bytes().to_vec()),
        _ => return None,
    })
}

impl Capture<'_> {
    fn entries(&mut self, number: usize) -> Result<Vec<(Datum, Datum)>, Diagnostic> {
        let mut entries = Vec::new();
        for (key, value) in self.met[number].0.pairs::<Value, Value>().flatten() {
            let item = scalar(&key).or_else(|| self.entity(&key));
            let item = item
                .ok_or_else(|| self.refusal(number, &Value::Nil, "this table has a key that is no data"))?;
            entries.push((item, key, value));
        }
        entries.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(Ordering::Equal));
        entries.into_iter().map(|(item, key, value)| Ok((item, self.item(number, key, value)?))).collect()
    }

    fn entity(&self, value: &Value) -> Option<Datum> {
        Entities::of(self.lua, value).ok().flatten().map(|(_, entity)| Datum::Entity(entity))
    }

    fn item(&mut self, parent: usize, key: Value, value: Value) -> Result<Datum, Diagnostic> {
        if let Value::Table(table) = value {
            let number = *self.numbers.entry(table.to_pointer().addr()).or_insert_with(|| {
                self.met.push((table, parent, key));
                self.met.len() - 1
            });
            return Ok(Datum::Table(number as u64));
        }
        let viewed = || {
            anno_lua::from_value::<anno_core::Value>(self.lua, &value)
                .ok()
                .map(|it| Datum::Viewed(it.to_string()))
        };
        let item = scalar(&value).or_else(|| self.entity(&value)).or_else(viewed);
        item.ok_or_else(|| {
            self.refusal(parent, &key, &format!("a {} cannot be kept in `storage`", value.type_name()))
        })
    }

    fn refusal(&self, mut number: usize, key: &Value, message: &str) -> Diagnostic {
        let mut keys = vec![key];
        while number > 0 {
            keys.push(&self.met[number].2);
            number = self.met[number].1;
        }
        let mut path = Path::default();
        for key in keys.into_iter().rev().filter(|key| !key.is_nil()) {
            match key {
                Value::Integer(index) => path.push(Segment::Index(*index)),
                Value::String(name) => path.push(Segment::Name(&name.to_string_lossy())),
                other => path.push(Segment::Name(&other.to_string().unwrap_or_default())),
            }
        }
        Diagnostic::error(message)
            .about(&path)
            .help("keep only data there, such as a name that stands for it")
    }
}
