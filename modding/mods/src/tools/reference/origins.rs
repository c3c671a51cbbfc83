//! Finds the mod that adds each prototype, by looking at the kinds between the mods' turns, and keeps each prototype
//! as the scripts wrote it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use anno_core::outline::Syntax;
use anno_docs::Origin;
use anno_lua::__private::{index, tables_on_the_way};
use anno_lua::mlua::{self, Function, Lua, Table, Value};

use crate::Diagnostics;
use crate::run::{Chunk, Finished, Observer, Plan, Run};

/// For each kind, the origin of each prototype, by the prototype's name.
pub(super) type Origins = Vec<HashMap<String, Origin>>;

/// Where scripts keep one kind.
struct KindLocation {
    /// The spellings of each key from the root on.
    path: Vec<Vec<&'static str>>,
    /// The keys by which a prototype in a list names itself.
    name_keys: Vec<&'static str>,
}

/// A prototype in the scripts' tables.
struct Found {
    name: String,
    /// The Lua expression that gives it.
    place: String,
    value: Value,
}

struct OriginLog {
    plan: Arc<Plan>,
    kinds: Vec<KindLocation>,
    state: Mutex<LogState>,
}

#[derive(Default)]
struct LogState {
    /// The name of the mod whose turn it is. The game's set-up has none.
    running: Option<String>,
    origins: Origins,
}

/// Runs the scripts, and then `finish` on what they built.
pub(super) fn run<R: Send + 'static>(
    plan: &Arc<Plan>,
    finish: impl FnOnce(&Finished) -> R + Send + 'static,
) -> Result<(Origins, R), Diagnostics> {
    let outline = plan.root.outline();
    let kinds = outline.kinds().into_iter().map(|kind| {
        let name_keys = match kind.path.last().map(|entry| outline.resolve(&entry.syntax)) {
            Some(Syntax::Prototypes { name_keys, .. }) => name_keys.clone(),
            _ => Vec::new(),
        };
        KindLocation { path: kind.path.iter().map(|entry| entry.names.all().collect()).collect(), name_keys }
    });
    let log = Arc::new(OriginLog { plan: plan.clone(), kinds: kinds.collect(), state: Mutex::default() });
    let result = plan.run_observed(Some(log.clone()), finish)?;
    let origins = std::mem::take(&mut log.state.lock().unwrap_or_else(PoisonError::into_inner).origins);
    Ok((origins, result))
}

impl OriginLog {
    /// Credits each new name to the mod whose turn has ended. After the last turn there is no `next`.
    fn end_turn(&self, lua: &Lua, next: Option<usize>) {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let next = next.map(|package| self.plan.set.packages[package].name.clone());
        let is_last = next.is_none();
        let ended = std::mem::replace(&mut state.running, next);
        state.origins.resize_with(self.kinds.len(), HashMap::new);
        for (kind, origins) in self.kinds.iter().zip(&mut state.origins) {
            let origin = |Found { name, place, value }| {
                let author = origins.remove(&name).map_or_else(|| ended.clone(), |earlier| earlier.author);
                (name, Origin { author, place, written: is_last.then(|| copy(lua, &value)).flatten() })
            };
            *origins = kind.prototypes(lua, &self.plan.config.root).into_iter().map(origin).collect();
        }
    }
}

/// A prototype as plain data. A field that is not, such as a function under an ignored key, is left out.
fn copy(lua: &Lua, prototype: &Value) -> Option<anno_core::Value> {
    let read = |value: &Value| anno_lua::from_value::<anno_core::Value>(lua, value).ok();
    read(prototype).or_else(|| {
        let fields = prototype.as_table()?.pairs::<String, Value>().flatten();
        Some(anno_core::Value::Map(
            fields.filter_map(|(key, value)| Some((key.into(), read(&value)?))).collect(),
        ))
    })
}

impl KindLocation {
    /// The kind's table, and the Lua expression that gives it.
    fn table(&self, lua: &Lua, root: &str) -> Option<(Table, String)> {
        let table = root.split('.').try_fold(lua.globals(), |table, key| table.raw_get::<Table>(key).ok())?;
        self.path.iter().try_fold((table, tables_on_the_way(root).1), |(table, place), keys| {
            keys.iter().find_map(|key| Some((table.raw_get(*key).ok()?, format!("{place}{}", index(key)))))
        })
    }

    fn prototypes(&self, lua: &Lua, root: &str) -> Vec<Found> {
        let Some((table, place)) = self.table(lua, root) else { return Vec::new() };
        let found = |(key, value): (Value, Value)| {
            let (name, step) = match (key, &value) {
                (Value::String(name), _) => (name.to_string_lossy(), index(&name.to_string_lossy())),
                (Value::Integer(position), Value::Table(prototype)) => (
                    self.name_keys.iter().find_map(|key| prototype.raw_get(*key).ok())?,
                    format!("[{position}]"),
                ),
                _ => return None,
            };
            Some(Found { name, place: format!("{place}{step}"), value })
        };
        table.pairs().flatten().filter_map(found).collect()
    }
}

impl Observer for OriginLog {
    fn install(self: Arc<Self>, _: &Lua, _: &Table, _: &Arc<Run>) -> mlua::Result<()> {
        Ok(())
    }

    fn begin_stage(&self, lua: &Lua, package: usize) -> mlua::Result<()> {
        self.end_turn(lua, Some(package));
        Ok(())
    }

    fn end_stages(&self, lua: &Lua) {
        self.end_turn(lua, None);
    }

    fn set_loading(&self, _: &Lua, _: Option<usize>) -> mlua::Result<()> {
        Ok(())
    }

    fn compile(&self, _: &Lua, _: &Chunk<'_>) -> Result<Option<Function>, String> {
        Ok(None)
    }
}
