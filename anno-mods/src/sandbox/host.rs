//! What the sandbox's Lua asks of Rust.
//!
//! A function returns its complaint for Lua to raise, so that scripts only ever catch plain strings.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use anno_core::suggest;
use anno_core::words::clip;
use anno_lua::mlua::{self, FromLuaMulti, Function, IntoLuaMulti, Lua, LuaString, Table, Value};

use crate::run::{self, Run, ScriptId};
use crate::settings::Settings;

const LONGEST_PRINT: usize = 1 << 20;

fn function<A: FromLuaMulti, R: IntoLuaMulti>(
    lua: &Lua,
    run: &Arc<Run>,
    body: impl Fn(&Run, &Lua, A) -> mlua::Result<R> + Send + 'static,
) -> mlua::Result<Function> {
    let run = run.clone();
    lua.create_function(move |lua, arguments| body(&run, lua, arguments))
}

pub(super) fn functions(lua: &Lua, run: &Arc<Run>) -> mlua::Result<Table> {
    let host = lua.create_table_from([
        ("is_fatal", function(lua, run, |run, _, error: Value| Ok(run::is_fatal(run, &error)))?),
        ("print", function(lua, run, print)?),
        ("resolve", function(lua, run, resolve)?),
        ("fallback", function(lua, run, fallback)?),
        ("enter", function(lua, run, |run, lua, script: ScriptId| Ok(run.enter(lua, script)))?),
        ("leave", function(lua, run, leave)?),
        ("no_such_key", lua.create_function(no_such_key)?),
    ])?;
    let kinds = lua.create_table()?;
    for kind in &run.plan.kinds {
        let entry =
            lua.create_table_from([("reads_type", kind.reads_type), ("reads_name", kind.reads_name)])?;
        entry.set("key", kind.key)?;
        kinds.push(entry)?;
    }
    host.set("kinds", kinds)?;
    host.set("root", lua.create_sequence_from(run.plan.settings.root.split('.'))?)?;
    host.set("longest_loop", run.plan.settings.memory_limit)?;
    Ok(host)
}

fn print(run: &Run, _: &Lua, text: LuaString) -> mlua::Result<()> {
    if run.observer.is_none() && !run.is_out_of_time.load(Ordering::Relaxed) {
        (run.plan.settings.print)(
            run.running().unwrap_or("prelude"),
            &clip(&text.to_string_lossy(), LONGEST_PRINT),
        );
    }
    Ok(())
}

fn resolve(run: &Run, lua: &Lua, name: LuaString) -> mlua::Result<(Option<ScriptId>, Option<String>, bool)> {
    Ok(match run::resolve(run, lua, &name.to_string_lossy()) {
        Ok(script) => (Some(script), None, false),
        Err(unresolved) => (None, Some(unresolved.message), unresolved.is_absent),
    })
}

fn fallback(run: &Run, lua: &Lua, name: LuaString) -> mlua::Result<Option<Value>> {
    run.plan.settings.fallback.as_ref().map_or(Ok(None), |fallback| fallback(lua, &name.to_string_lossy()))
}

fn leave(run: &Run, _: &Lua, (): ()) -> mlua::Result<()> {
    run.leave();
    Ok(())
}

fn no_such_key(_: &Lua, (table_name, key, content): (String, Value, Table)) -> mlua::Result<String> {
    let key = key.as_string().map_or_else(|| format!("<{}>", key.type_name()), LuaString::to_string_lossy);
    let mut known: Vec<String> = content.pairs::<String, Value>().flatten().map(|(name, _)| name).collect();
    known.sort();
    Ok(match suggest(&key, known.iter().map(String::as_str)) {
        Some(closest) => format!("`{table_name}` has no `{key}`; did you mean `{closest}`?"),
        None => format!("`{table_name}` has no `{key}`; it has {}", known.join(", ")),
    })
}

/// The host's constants as nested tables.
pub(super) fn defines(lua: &Lua, settings: &Settings) -> mlua::Result<Table> {
    let defines = lua.create_table()?;
    for (name, value) in &settings.defines {
        let mut keys = name.split('.');
        let last = keys.next_back();
        let mut table = defines.clone();
        for key in keys {
            if !table.contains_key(key)? {
                table.set(key, lua.create_table()?)?;
            }
            let clash = |_| {
                mlua::Error::runtime(format!("the define `{name}` is inside `{key}`, which is a constant"))
            };
            table = table.get(key).map_err(clash)?;
        }
        table.set(last, anno_lua::to_value(lua, value).map_err(mlua::Error::external)?)?;
    }
    Ok(defines)
}
