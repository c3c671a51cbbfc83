//! What a script puts into `storage` while it loads.
//!
//! Its locals may hold those tables too, as after `local list = storage.list`. A restored game loads the script
//! again, so each saved table must go into the one that the script has made in the same place, wherever play has
//! moved it since. One that play has taken out of `storage`, such as a table of defaults, must be left alone.

use std::collections::{HashMap, HashSet, VecDeque};

use anno_derive::Reflect;
use anno_lua::mlua::{self, Lua, Table, Value};

use super::Datum;

/// An entry that stood in `storage` when the scripts had loaded. Saves hold this type.
#[derive(Clone, Reflect)]
#[anno(crate = anno_core)]
pub(super) struct Home {
    /// The home of the table that had it, counted from 1. For `storage` itself it is 0.
    pub(super) outer: usize,
    /// `None` stands for the metatable of that table.
    pub(super) key: Option<Datum>,
    /// If its value was a table that is still in `storage`, the number of that object.
    pub(super) object: Option<usize>,
}

/// What a [`Home`]'s key leads to in `table`.
pub(super) fn value_at(lua: &Lua, table: &Table, key: Option<&Datum>) -> mlua::Result<Value> {
    match key {
        Some(key) => table.raw_get(key.to_scalar(lua)?),
        None => Ok(table.metatable().map_or(Value::Nil, Value::Table)),
    }
}

/// The homes of one mod in a running game. An outer one comes before those inside it.
#[derive(Default)]
pub(crate) struct Homes {
    /// Each with the address of its table, if it is the first home of one.
    places: Vec<(Home, Option<usize>)>,
    /// Keeps those tables alive, so that no other gets one of their addresses.
    _tables: Option<Table>,
}

impl Homes {
    /// Notes the tables in `storage`, and the entries that have names.
    pub(crate) fn of(lua: &Lua, storage: Value) -> mlua::Result<Self> {
        let tables = lua.create_sequence_from([lua.create_table_from([("storage", storage)])?])?;
        let (mut places, mut met, mut pending) = (Vec::new(), HashSet::new(), VecDeque::from([0]));
        while let Some(outer) = pending.pop_front() {
            let (table, mut keys) = (tables.raw_get::<Table>(outer + 1)?, Vec::new());
            table.for_each(|key: Value, value: Value| {
                keys.extend(Datum::of_scalar(&key).filter(|_| key.is_string() || value.is_table()));
                Ok(())
            })?;
            keys.sort_by(Datum::order);
            for key in keys.into_iter().map(Some).chain(table.metatable().map(|_| None)) {
                let value = value_at(lua, &table, key.as_ref())?;
                let address = value.as_table().map(|it| it.to_pointer().addr()).filter(|it| met.insert(*it));
                places.push((Home { outer, key, object: None }, address));
                if address.is_some() {
                    tables.raw_set(places.len() + 1, value)?;
                    pending.push_back(places.len());
                }
            }
        }
        Ok(Self { places, _tables: Some(tables) })
    }

    /// `numbers` has the objects that are in `storage` now, by their addresses.
    pub(super) fn saved(&self, numbers: &HashMap<usize, usize>) -> Vec<Home> {
        let with_object = |(home, address): &(Home, Option<usize>)| Home {
            object: address.and_then(|address| numbers.get(&address).copied()),
            ..home.clone()
        };
        self.places.iter().map(with_object).collect()
    }
}
