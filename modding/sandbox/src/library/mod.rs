//! Lua's standard library, without what is unsafe or differs between machines.
//!
//! The Lua files beside this one make the changes. Each is given two tables: `host`, with what it needs
//! from Rust, and `shared`, through which the files call each other.

use std::ptr;

use anno_core::suggest;
use anno_lua::__private::error_text;
use anno_lua::mlua::{self, IntoLuaMulti, LightUserData, Lua, LuaOptions, LuaString, StdLib, Table, Value};

use crate::raw::state::Meter;
use crate::raw::{self, SHARED};

/// The file name of anno's own Lua, which reports leave out.
pub const CHUNK: &str = "[sandbox]";

/// In this order, because each takes the originals that later ones replace.
const PARTS: [&str; 5] = [
    include_str!("tables.lua"),
    include_str!("confine.lua"),
    include_str!("debug.lua"),
    include_str!("inspect.lua"),
    include_str!("globals.lua"),
];

/// Runs a Lua file of anno's own.
pub fn run_part(lua: &Lua, source: &str, arguments: impl IntoLuaMulti) -> mlua::Result<()> {
    lua.load(source).set_name(format!("={CHUNK}")).call(arguments)
}

/// A state with the changed library, its counter of work, and its `shared` table.
pub(crate) fn open(is_for_play: bool) -> mlua::Result<(Lua, Meter, Table)> {
    let libraries = StdLib::COROUTINE | StdLib::MATH | StdLib::STRING | StdLib::TABLE | StdLib::UTF8;
    let lua = Lua::new_with(libraries, LuaOptions::new())?;
    let meter = Meter::install(&lua, &lua.create_string(format!("={CHUNK}"))?, is_for_play)?;
    if is_for_play {
        anno_lua::__private::wrap_iterators_with(&lua, raw::closures::expiring);
    }
    let (host, shared) = (host(&lua, is_for_play)?, lua.create_table()?);
    lua.set_named_registry_value(&SHARED.to_string_lossy(), &shared)?;
    for part in PARTS {
        run_part(&lua, part, (&host, &shared))?;
    }
    fix_function_names(&lua)?;
    Ok((lua, meter, shared))
}

/// To name a function in a message, Lua searches its libraries. After `unpack = table.unpack` it would find the
/// script's name first, so it gets copies that no script can change.
fn fix_function_names(lua: &Lua) -> mlua::Result<()> {
    let (libraries, copies) = (lua.named_registry_value::<Table>("_LOADED")?, lua.create_table()?);
    for library in libraries.pairs::<Value, Table>() {
        let (name, functions) = library?;
        copies.set(name, lua.create_table_from(functions.pairs::<Value, Value>().flatten())?)?;
    }
    lua.set_named_registry_value("_LOADED", copies)
}

fn host(lua: &Lua, is_for_play: bool) -> mlua::Result<Table> {
    // Taking the error as an argument lets a Rust panic that `pcall` has caught unwind again. During play, a script
    // gets an error from Rust as its message, which it can join, compare and save.
    let caught = move |lua: &Lua, raised: Value| if is_for_play { as_text(lua, raised) } else { Ok(raised) };
    let host = lua.create_table_from([
        ("caught", lua.create_function(caught)?),
        ("no_such", lua.create_function(no_such)?),
    ])?;
    host.set("is_for_play", is_for_play)?;
    host.set("mark", LightUserData(ptr::dangling_mut()))?;
    host.set("vectors", anno_lua::__private::extend_library(lua)?)?;
    host.set("views", anno_lua::__private::table_functions(lua)?)?;
    raw::library::add_to(&host, lua)?;
    Ok(host)
}

fn as_text(lua: &Lua, raised: Value) -> mlua::Result<Value> {
    match raised {
        Value::Error(error) => lua.pack(error_text(&error)),
        other => Ok(other),
    }
}

/// The message for a name that the table `known` lacks. `what` says what its keys name, as in "event".
pub fn no_such(_: &Lua, (what, name, known): (LuaString, Value, Table)) -> mlua::Result<String> {
    let name = name.as_string().map_or_else(|| format!("<{}>", name.type_name()), LuaString::to_string_lossy);
    let mut names: Vec<_> = known.pairs::<String, Value>().flatten().map(|(name, _)| name).collect();
    names.sort();
    let advice = match suggest(&name, names.iter().map(String::as_str)) {
        Some(closest) => format!("did you mean {closest:?}?"),
        None if names.is_empty() => "there is none at all".into(),
        None => format!("there are {}", names.join(", ")),
    };
    Ok(format!("no {} is named {name:?}; {advice}", what.to_string_lossy()))
}
