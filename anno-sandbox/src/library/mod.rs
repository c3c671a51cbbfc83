//! Lua's standard library, without what is unsafe or differs between machines.
//!
//! The Lua files beside this one make the changes. Each is given two tables: `host`, with what it needs
//! from Rust, and `shared`, through which the files call each other.

mod classes;
mod costs;
mod maths;
mod patterns;
mod searches;

use std::sync::Arc;

use anno_core::suggest;
use anno_lua::mlua::{self, IntoLuaMulti, Lua, LuaOptions, LuaString, StdLib, Table, Value};

use crate::LimitReached;
use crate::guard::Guard;

/// The file name of anno's own Lua, which reports leave out.
pub const CHUNK: &str = "[sandbox]";

/// In this order, because each takes the originals that later ones replace.
const PARTS: [&str; 8] = [
    include_str!("meter.lua"),
    include_str!("read_only.lua"),
    include_str!("steady.lua"),
    include_str!("order.lua"),
    include_str!("costs.lua"),
    include_str!("tables.lua"),
    include_str!("confine.lua"),
    include_str!("globals.lua"),
];

/// Runs a Lua file of anno's own.
pub fn run_part(lua: &Lua, source: &str, arguments: impl IntoLuaMulti) -> mlua::Result<()> {
    lua.load(source).set_name(format!("={CHUNK}")).call(arguments)
}

/// A state with the changed library, and its `shared` table.
pub(crate) fn open(guard: &Arc<Guard>, is_for_play: bool) -> mlua::Result<(Lua, Table)> {
    let libraries = StdLib::COROUTINE | StdLib::MATH | StdLib::STRING | StdLib::TABLE | StdLib::UTF8;
    let lua = Lua::new_with(libraries, LuaOptions::new())?;
    fix_function_names(&lua)?;
    let (host, shared) = (host(&lua, guard)?, lua.create_table()?);
    host.set("is_for_play", is_for_play)?;
    if is_for_play {
        maths::replace(&lua)?;
    }
    for part in PARTS {
        run_part(&lua, part, (&host, &shared))?;
    }
    Ok((lua, shared))
}

/// To name a function in a message, Lua searches its libraries in hash order. After `unpack = table.unpack`
/// it would find either name, so it gets copies that no script can change.
fn fix_function_names(lua: &Lua) -> mlua::Result<()> {
    let (libraries, copies) = (lua.named_registry_value::<Table>("_LOADED")?, lua.create_table()?);
    for library in libraries.pairs::<Value, Table>() {
        let (name, functions) = library?;
        copies.set(name, lua.create_table_from(functions.pairs::<Value, Value>().flatten())?)?;
    }
    lua.set_named_registry_value("_LOADED", copies)
}

fn host(lua: &Lua, guard: &Arc<Guard>) -> mlua::Result<Table> {
    let (asked, told) = (guard.clone(), guard.clone());
    // Taking the error as an argument lets a Rust panic that `pcall` has caught unwind again.
    let is_halted = lua.create_function(move |_, _error: Value| Ok(asked.reached().is_some()))?;
    let halt = lua.create_function(move |_, message: String| {
        told.halt(LimitReached::Other(message));
        Ok(())
    })?;
    let host = lua.create_table_from([
        ("is_halted", is_halted),
        ("halt", halt),
        ("as_text", lua.create_function(as_text)?),
        ("is_called_by_loop", lua.create_function(is_called_by_loop)?),
        ("quick_walks", lua.create_function(anno_lua::quick_walks)?),
        ("no_such_key", lua.create_function(no_such_key)?),
    ])?;
    host.set("views", anno_lua::view::table_functions(lua)?)?;
    host.set("memory_limit", guard.limits.memory)?;
    costs::add_to(&host, lua, guard)?;
    Ok(host)
}

fn as_text(lua: &Lua, raised: Value) -> mlua::Result<Value> {
    match raised {
        Value::Error(error) => lua.pack(error_text(&error)),
        other => Ok(other),
    }
}

/// An error from Rust, without the calls that it has passed through.
pub fn root_cause(error: &mlua::Error) -> &mlua::Error {
    match error {
        mlua::Error::CallbackError { cause, .. } => root_cause(cause),
        other => other,
    }
}

/// What the [`root_cause`] says, without a traceback.
pub fn error_text(error: &mlua::Error) -> String {
    let text = match root_cause(error) {
        mlua::Error::RuntimeError(message) => message.clone(),
        other => other.to_string(),
    };
    text.split("\nstack traceback:").next().unwrap_or_default().into()
}

/// Whether the function at a level of the stack is running as the iterator of a `for` loop.
fn is_called_by_loop(lua: &Lua, level: usize) -> mlua::Result<bool> {
    Ok(lua
        .inspect_stack(level, |level| level.names().name.as_deref() == Some("for iterator"))
        .unwrap_or(false))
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
