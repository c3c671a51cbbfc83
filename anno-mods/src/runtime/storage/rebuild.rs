//! From plain data back to a mod's `storage` in Lua.

use std::collections::HashSet;

use anno_lua::kept::{Fate, Kept};
use anno_lua::mlua::{self, IntoLua, Lua, Table, Value};
use anno_lua::view::View;

use super::{Datum, ModState, Object, Step};

/// Gives the saved `storage`, and the numbers of the objects that this game has no place for.
///
/// `fresh` is the `storage` that `control.lua` has left on loading. Its tables are filled in place of new ones, so a
/// local that was set to one of them means what it did in the game that was saved.
pub(in crate::runtime) fn rebuild(
    lua: &Lua,
    state: &ModState,
    fresh: Value,
    prototypes: &View,
) -> mlua::Result<(Value, Vec<usize>)> {
    let made = Made { lua, values: lua.create_table()? };
    made.adopt_tables(state, fresh)?;
    let mut gone = Vec::new();
    let is_retired = |object: &Object| matches!(object, Object::Component { is_removed: Some(_), .. });
    let (retired, others): (Vec<_>, Vec<_>) =
        state.objects.iter().enumerate().partition(|(_, it)| is_retired(it));
    for (number, object) in retired.into_iter().chain(others) {
        let value = match (object, made.get(number)?) {
            (Object::Table { .. }, Value::Table(adopted)) => {
                adopted.clear().map(|()| Some(Value::Table(adopted)))?
            }
            (Object::Table { .. }, _) => Some(Value::Table(lua.create_table()?)),
            (Object::Gone, _) => continue,
            _ => kept(object).map(|kept| kept.to_lua(lua, prototypes)).transpose()?.flatten(),
        };
        gone.extend(value.is_none().then_some(number));
        made.values.raw_set(number + 1, value)?;
    }
    // Lua looks for a finalizer when a metatable is set, so all of them are set while they are still empty.
    for fills in [false, true] {
        for (number, object) in state.objects.iter().enumerate() {
            let (Object::Table { entries, metatable }, Value::Table(table)) = (object, made.get(number)?)
            else {
                continue;
            };
            if fills {
                entries.iter().try_for_each(|entry| made.fill(&table, entry))?;
            } else if let Some(metatable) = metatable {
                table.set_metatable(made.get(*metatable)?.as_table().cloned())?;
            }
        }
    }
    Ok((made.values.raw_get::<Table>(1)?.raw_get("storage")?, gone))
}

fn kept(object: &Object) -> Option<Kept> {
    Some(match object {
        Object::Entity(entity) => Kept::Entity(*entity),
        Object::Component { entity, path, is_removed } => {
            let fate =
                is_removed.map_or(Fate::Untouched, |it| if it { Fate::Removed } else { Fate::Replaced });
            Kept::Component { entity: *entity, path: path.parse().ok()?, fate }
        }
        Object::Prototypes { path, is_prototype } => {
            Kept::Prototypes { path: path.parse().ok()?, is_prototype: *is_prototype }
        }
        Object::Table { .. } | Object::Gone => return None,
    })
}

/// The objects that have been made so far.
struct Made<'a> {
    lua: &'a Lua,
    /// From 1.
    values: Table,
}

impl Made<'_> {
    fn get(&self, object: usize) -> mlua::Result<Value> {
        self.values.raw_get(object + 1)
    }

    /// Takes each table of `fresh` for the saved one that has its path.
    fn adopt_tables(&self, state: &ModState, fresh: Value) -> mlua::Result<()> {
        self.values.raw_set(1, self.lua.create_table_from([("storage", fresh)])?)?;
        let (routes, mut taken) = (state.routes(), HashSet::new());
        for &number in &routes.order {
            if let (Object::Table { .. }, Some((outer, Step::Under(key)))) =
                (&state.objects[number], routes.steps[number])
                && let Value::Table(outer) = self.get(outer)?
                && let Value::Table(table) = outer.raw_get(self.value(key)?)?
                && table.metatable().is_none()
                && taken.insert(table.to_pointer())
            {
                self.values.raw_set(number + 1, table)?;
            }
        }
        Ok(())
    }

    fn fill(&self, table: &Table, (key, value): &(Datum, Datum)) -> mlua::Result<()> {
        let key = self.value(key)?;
        if key.is_nil() { Ok(()) } else { table.raw_set(key, self.value(value)?) }
    }

    fn value(&self, datum: &Datum) -> mlua::Result<Value> {
        Ok(match datum {
            Datum::Integer(number) => number.into_lua(self.lua)?,
            Datum::Float(number) => Value::Number(*number),
            Datum::Text(text) => Value::String(self.lua.create_string(text)?),
            Datum::Bytes(bytes) => Value::String(self.lua.create_string(bytes)?),
            Datum::Bool(flag) => Value::Boolean(*flag),
            Datum::NotANumber(bits) => Value::Number(f64::from_bits(*bits)),
            Datum::Null => Value::NULL,
            Datum::Object(number) => self.get(*number)?,
        })
    }
}
