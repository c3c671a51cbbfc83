//! Finds the mod that adds each prototype, by looking at the kinds between the mods' turns.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use anno_core::outline::{Outline, Syntax};
use anno_lua::mlua::{self, Function, Lua, Table, Value};

use crate::Diagnostics;
use crate::run::{Chunk, Finished, Observer, Plan, Run};

/// For each kind, the mod that added each prototype, by the prototype's name.
pub(super) type Authors = Vec<HashMap<String, String>>;

/// Where scripts keep one kind.
struct KindLocation {
    /// The spellings of each key from the globals on.
    path: Vec<Vec<String>>,
    /// The keys by which a prototype in a list names itself.
    name_keys: Vec<&'static str>,
}

struct AuthorLog {
    kinds: Vec<KindLocation>,
    state: Mutex<LogState>,
}

#[derive(Default)]
struct LogState {
    /// The mod whose turn it is.
    running: Option<usize>,
    /// For each kind, each name with its mod. What the game's set-up made has none.
    added: Vec<HashMap<String, Option<usize>>>,
}

/// Runs the scripts, and then `finish` on what they built.
pub(super) fn run<R: Send + 'static>(
    plan: &Arc<Plan>,
    outline: &Outline,
    finish: impl FnOnce(&Finished) -> R + Send + 'static,
) -> Result<(Authors, R), Diagnostics> {
    let kinds = outline.kinds().into_iter().map(|kind| {
        let root = plan.config.root.split('.').map(|key| vec![key.to_owned()]);
        let path =
            root.chain(kind.path.iter().map(|entry| entry.names.all().map(Into::into).collect())).collect();
        let name_keys = match kind.path.last().map(|entry| outline.resolve(&entry.syntax)) {
            Some(Syntax::Prototypes { name_keys, .. }) => name_keys.clone(),
            _ => Vec::new(),
        };
        KindLocation { path, name_keys }
    });
    let log = Arc::new(AuthorLog { kinds: kinds.collect(), state: Mutex::default() });
    let last = log.clone();
    let result = plan.run_observed(Some(log.clone()), move |finished| {
        last.count(&finished.lua, None);
        finish(finished)
    })?;
    let named = |(name, package): (&String, &Option<usize>)| {
        Some((name.clone(), plan.set.packages[(*package)?].name.clone()))
    };
    let state = log.state.lock().unwrap_or_else(PoisonError::into_inner);
    Ok((state.added.iter().map(|kind| kind.iter().filter_map(named).collect()).collect(), result))
}

impl AuthorLog {
    /// Credits each new name to the mod whose turn has ended. It is now the turn of `next`.
    fn count(&self, lua: &Lua, next: Option<usize>) {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let ended = std::mem::replace(&mut state.running, next);
        state.added.resize_with(self.kinds.len(), HashMap::new);
        for (kind, added) in self.kinds.iter().zip(&mut state.added) {
            let author = |name: String| (added.get(&name).copied().unwrap_or(ended), name);
            *added = kind.names(lua).into_iter().map(author).map(|(author, name)| (name, author)).collect();
        }
    }
}

impl KindLocation {
    fn names(&self, lua: &Lua) -> Vec<String> {
        let inside = |table: Table, keys: &Vec<String>| {
            keys.iter().find_map(|key| table.raw_get::<Table>(&**key).ok())
        };
        let name = |(key, prototype): (Value, Value)| match (key, prototype) {
            (Value::String(name), _) => Some(name.to_string_lossy()),
            (_, Value::Table(prototype)) => {
                self.name_keys.iter().find_map(|key| prototype.raw_get(*key).ok())
            }
            _ => None,
        };
        let table = self.path.iter().try_fold(lua.globals(), inside);
        table.map(|table| table.pairs().flatten().filter_map(name).collect()).unwrap_or_default()
    }
}

impl Observer for AuthorLog {
    fn install(self: Arc<Self>, _: &Lua, _: &Table, _: &Arc<Run>) -> mlua::Result<()> {
        Ok(())
    }

    fn begin_stage(&self, lua: &Lua, package: usize) -> mlua::Result<()> {
        self.count(lua, Some(package));
        Ok(())
    }

    fn set_loading(&self, _: &Lua, _: Option<usize>) -> mlua::Result<()> {
        Ok(())
    }

    fn compile(&self, _: &Lua, _: &Chunk<'_>) -> Result<Option<Function>, String> {
        Ok(None)
    }
}
