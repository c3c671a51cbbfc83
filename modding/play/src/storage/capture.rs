//! From a mod's `storage` in Lua to plain data.

use std::collections::HashMap;

use anno_core::Path;
use anno_lua::__private::{Kept, Staleness};
use anno_lua::mlua::{self, IntoLua, Lua, Table, Value};
use anno_lua::view::View;

use super::{Datum, Homes, ModState, Object};

/// A mod's state, and what it was made from.
pub(crate) struct Captured {
    pub(crate) state: ModState,
    /// The number of each object, by its address in Lua.
    pub(crate) numbers: HashMap<usize, usize>,
    /// The objects in Lua, from 1. They wait there because mlua can hold only so many values.
    pub(crate) values: Table,
}

/// Anything that is no data is listed as [`Object::Gone`], and so are the keys of `read_only`. `random` is the state of
/// the mod's `math.random`.
pub(crate) fn capture(
    lua: &Lua,
    (storage, homes): (Value, &Homes),
    (prototypes, read_only): (&View, &Table),
    (is_off, random): (bool, i64),
) -> mlua::Result<Captured> {
    let values = lua.create_sequence_from([lua.create_table_from([("storage", storage)])?])?;
    let state = ModState { is_off, random, objects: Vec::new(), homes: Vec::new() };
    let mut captured = Captured { state, numbers: HashMap::new(), values };
    while captured.state.objects.len() <= captured.numbers.len() {
        let object = match captured.values.raw_get(captured.state.objects.len() + 1)? {
            Value::Table(table) if !read_only.contains_key(&table)? => captured.table(&table)?,
            other => Kept::of(lua, &other, prototypes)?.map_or(Object::Gone, of_kept),
        };
        captured.state.objects.push(object);
    }
    captured.state.homes = homes.saved(&captured.numbers);
    Ok(captured)
}

fn of_kept(kept: Kept) -> Object {
    match kept {
        Kept::Entity(entity) => Object::Entity(entity),
        Kept::Component { entity, path, fate } => {
            let is_removed = (fate != Staleness::Untouched).then_some(fate == Staleness::Removed);
            Object::Component { entity, path: path.to_string(), is_removed }
        }
        Kept::Prototypes { path, is_prototype } => {
            Object::Prototypes { path: path.to_string(), is_prototype }
        }
    }
}

impl Datum {
    /// `None` for a value that has an identity.
    pub(crate) fn of_scalar(value: &Value) -> Option<Self> {
        Some(match value {
            Value::Boolean(flag) => Self::Bool(*flag),
            Value::Integer(number) => Self::Integer(*number),
            Value::Number(number) if number.is_nan() => Self::NotANumber(number.to_bits()),
            Value::Number(number) => Self::Float(*number),
            Value::String(text) => String::from_utf8(text.as_bytes().to_vec())
                .map_or_else(|raw| Self::Bytes(raw.into_bytes()), Self::Text),
            _ if value.is_null() => Self::Null,
            _ => return None,
        })
    }

    /// Nil for an object.
    pub(super) fn to_scalar(&self, lua: &Lua) -> mlua::Result<Value> {
        Ok(match self {
            Self::Integer(number) => number.into_lua(lua)?,
            Self::Float(number) => Value::Number(*number),
            Self::Text(text) => Value::String(lua.create_string(text)?),
            Self::Bytes(bytes) => Value::String(lua.create_string(bytes)?),
            Self::Bool(flag) => Value::Boolean(*flag),
            Self::NotANumber(bits) => Value::Number(f64::from_bits(*bits)),
            Self::Null => Value::NULL,
            Self::Object(_) => Value::Nil,
        })
    }
}

impl Captured {
    fn table(&mut self, table: &Table) -> mlua::Result<Object> {
        let mut entries = Vec::new();
        table.for_each(|key: Value, value: Value| {
            entries.push((self.datum(key)?, self.datum(value)?));
            Ok(())
        })?;
        let metatable =
            table.metatable().map(|metatable| self.number(Value::Table(metatable))).transpose()?;
        Ok(Object::Table { entries, length: table.raw_len() as u32, metatable })
    }

    fn datum(&mut self, value: Value) -> mlua::Result<Datum> {
        Datum::of_scalar(&value).map_or_else(|| self.number(value).map(Datum::Object), Ok)
    }

    fn number(&mut self, value: Value) -> mlua::Result<usize> {
        let next = self.numbers.len() + 1;
        let number = *self.numbers.entry(value.to_pointer().addr()).or_insert(next);
        if number == next {
            self.values.raw_set(number + 1, value)?;
        }
        Ok(number)
    }

    /// The nearest value that is no data, with its path.
    pub(crate) fn first_misfit(&self) -> Option<(Path, Value)> {
        let is_misfit = |object: &Object| matches!(object, Object::Gone);
        let routes = self.state.objects.iter().any(is_misfit).then(|| self.state.routes())?;
        let &misfit = routes.order.iter().find(|&&at| is_misfit(&self.state.objects[at]))?;
        Some((routes.path_of(misfit), self.values.raw_get(misfit + 1).ok()?))
    }
}
