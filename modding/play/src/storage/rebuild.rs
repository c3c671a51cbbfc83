//! From plain data back to a mod's `storage` in Lua.

use std::collections::{HashMap, HashSet};

use anno_lua::__private::{Kept, Staleness};
use anno_lua::mlua::{self, Lua, Table, Value};
use anno_lua::view::View;
use anno_sandbox::__private::end_list_with;

use super::homes::value_at;
use super::{Datum, Home, ModState, Object, Step};

/// Gives the saved `storage`, and the numbers of the objects that this game has no place for.
///
/// `fresh` is the `storage` that `control.lua` has left on loading. Its tables are filled in place of new ones, so a
/// local that was set to one of them means what it did in the game that was saved. In a reload, `originals` has the
/// objects as they were, from 1.
pub(crate) fn rebuild(
    lua: &Lua,
    state: &ModState,
    fresh: Value,
    (prototypes, read_only): (&View, &Table),
    originals: Option<&Table>,
) -> mlua::Result<(Value, Vec<usize>)> {
    let made = Made { lua, read_only, values: lua.create_table()? };
    let at_home = made.adopt_tables(state, fresh)?;
    let mut gone = Vec::new();
    let is_retired = |object: &Object| matches!(object, Object::Component { is_removed: Some(_), .. });
    let (retired, others): (Vec<_>, Vec<_>) =
        state.objects.iter().enumerate().partition(|(_, it)| is_retired(it));
    for (number, object) in retired.into_iter().chain(others) {
        let value = match (object, made.get(number)?) {
            (Object::Table { .. }, Value::Table(adopted)) => {
                empty(lua, &adopted, at_home.get(&number)).map(|()| Some(Value::Table(adopted)))?
            }
            (Object::Table { .. }, _) => Some(Value::Table(lua.create_table()?)),
            (Object::Entity(_) | Object::Component { .. } | Object::Gone, _) if let Some(all) = originals => {
                Some(all.raw_get(number + 1)?)
            }
            (Object::Gone, _) => continue,
            _ => kept(object).map(|kept| kept.to_lua(lua, prototypes)).transpose()?.flatten(),
        };
        gone.extend(value.is_none().then_some(number));
        made.values.raw_set(number + 1, value)?;
    }
    for (number, object) in state.objects.iter().enumerate() {
        if let (Object::Table { entries, length, metatable }, Value::Table(table)) =
            (object, made.get(number)?)
        {
            if let Some((_, last)) = entries.iter().find(|(key, _)| *key == Datum::Integer((*length).into()))
            {
                end_list_with(lua, &table, *length, made.value(last)?)?;
            }
            entries.iter().try_for_each(|entry| made.fill(&table, entry))?;
            if let Some(metatable) = metatable {
                table.set_metatable(made.get(*metatable)?.as_table().cloned())?;
            }
        }
    }
    Ok((made.values.raw_get::<Table>(1)?.raw_get("storage")?, gone))
}

/// The names that a table had when the scripts of the saved game had loaded.
type Names<'a> = HashSet<&'a str>;

/// Makes room for a table's saved entries. What only a newer script puts there stays, if `known` can tell that.
fn empty(lua: &Lua, table: &Table, known: Option<&Names<'_>>) -> mlua::Result<()> {
    let newer = lua.create_table()?;
    table.for_each(|key: Value, value: Value| match (Datum::of_scalar(&key), known) {
        (Some(Datum::Text(name)), Some(known)) if !known.contains(&*name) => newer.raw_set(key, value),
        _ => Ok(()),
    })?;
    table.clear()?;
    table.set_metatable(None)?;
    newer.for_each(|key: Value, value: Value| table.raw_set(key, value))
}

/// Such a table is a class or a module. No save has one, and a reload must not give it its old functions back.
fn holds_a_function(table: &Table) -> mlua::Result<bool> {
    let mut holds_one = false;
    table.for_each(|_: Value, value: Value| {
        holds_one |= value.is_function();
        Ok(())
    })?;
    Ok(holds_one)
}

fn kept(object: &Object) -> Option<Kept> {
    Some(match object {
        Object::Entity(entity) => Kept::Entity(*entity),
        Object::Component { entity, path, is_removed } => {
            let fate = is_removed
                .map_or(Staleness::Untouched, |it| if it { Staleness::Removed } else { Staleness::Replaced });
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
    /// Has each of the sandbox's read-only tables as a key.
    read_only: &'a Table,
    /// From 1.
    values: Table,
}

impl Made<'_> {
    fn get(&self, object: usize) -> mlua::Result<Value> {
        self.values.raw_get(object.saturating_add(1))
    }

    /// Takes each table of `fresh` for the saved one that had its home, or else for the one that has its path. Gives
    /// the names of the former.
    fn adopt_tables<'a>(&self, state: &'a ModState, fresh: Value) -> mlua::Result<HashMap<usize, Names<'a>>> {
        let root = self.lua.create_table_from([("storage", fresh)])?;
        self.values.raw_set(1, &root)?;
        // By the number of each home, from 1 for the root: its table in `fresh`, and the object that has taken that.
        let (found, mut adopters) = (self.lua.create_sequence_from([root])?, HashMap::new());
        let (mut taken, mut at_home) = (HashSet::new(), HashMap::<_, Names<'_>>::new());
        for (Home { outer, key, object }, home) in state.homes.iter().zip(1_usize..) {
            if let (Some(Datum::Text(name)), Some(adopter)) = (key, adopters.get(outer)) {
                at_home.entry(*adopter).or_default().insert(name);
            }
            let Some(table) = self.table_in(found.raw_get(outer.saturating_add(1))?, key.as_ref())? else {
                continue;
            };
            if taken.insert(table.to_pointer())
                && !holds_a_function(&table)?
                && let Some(object) = *object
                && let (Some(Object::Table { .. }), Value::Nil) =
                    (state.objects.get(object), self.get(object)?)
            {
                self.values.raw_set(object + 1, &table)?;
                adopters.insert(home, object);
                at_home.insert(object, Names::new());
            }
            found.raw_set(home + 1, table)?;
        }

        let routes = state.routes();
        for &number in &routes.order {
            if let (Object::Table { .. }, Some((outer, Step::Under(key))), Value::Nil) =
                (&state.objects[number], routes.steps[number], self.get(number)?)
                && let Some(table) = self.table_in(self.get(outer)?, Some(key))?
                && taken.insert(table.to_pointer())
                && !holds_a_function(&table)?
            {
                self.values.raw_set(number + 1, table)?;
            }
        }
        Ok(at_home)
    }

    /// The table that `key` leads to, unless it is read-only.
    fn table_in(&self, outer: Value, key: Option<&Datum>) -> mlua::Result<Option<Table>> {
        let Value::Table(outer) = outer else { return Ok(None) };
        let Value::Table(table) = value_at(self.lua, &outer, key)? else { return Ok(None) };
        Ok((!self.read_only.contains_key(&table)?).then_some(table))
    }

    fn fill(&self, table: &Table, (key, value): &(Datum, Datum)) -> mlua::Result<()> {
        let key = self.value(key)?;
        if key.is_nil() { Ok(()) } else { table.raw_set(key, self.value(value)?) }
    }

    fn value(&self, datum: &Datum) -> mlua::Result<Value> {
        if let Datum::Object(number) = datum { self.get(*number) } else { datum.to_scalar(self.lua) }
    }
}
