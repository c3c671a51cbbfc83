//! What `meter.lua` and `costs.lua` need from Rust.

use std::sync::Arc;

use anno_lua::mlua::{self, Function, Lua, LuaString, Table, Value};
use anno_lua::watch;

use super::patterns::{Search, Stop};
use crate::guard::Guard;
use crate::marks::marked;

/// A matcher's step is cheaper than an instruction, but is taken twice.
const STEPS_IN_A_UNIT: u64 = 2;

pub(super) fn add_to(host: &Table, lua: &Lua, guard: &Arc<Guard>) -> mlua::Result<()> {
    let asked = guard.clone();
    host.set("next_portion", lua.create_function(move |_, debt: u64| Ok(asked.next_portion(debt)))?)?;
    host.set("first_portion", guard.first_portion())?;
    host.set("has_budget", guard.limits.work.is_some())?;
    host.set(
        "marked",
        lua.create_function(|lua, source: LuaString| lua.create_string(marked(&source.as_bytes())))?,
    )?;
    let join =
        |lua: &Lua, (script, meter): (Function, Function)| watch::share_first_upvalue(lua, &script, &meter);
    host.set("share_counter", lua.create_function(join)?)?;
    host.set("precede", lua.create_function(precede)?)?;

    let searches = lua.create_table()?;
    for name in ["find", "match", "gmatch", "gsub"] {
        let guard = guard.clone();
        let check =
            lua.create_function(move |lua, arguments| pay_for_search(lua, &guard, name, arguments))?;
        searches.set(name, check)?;
    }
    host.set("searches", searches)
}

/// Puts `check` in front of one of Lua's own functions, which keeps its name and its messages.
fn precede(lua: &Lua, (library, name, check): (String, String, Function)) -> mlua::Result<()> {
    let functions: Table = lua.globals().get(&*library)?;
    let checked = watch::preceded(lua, functions.get(&*name)?, check)?;
    lua.named_registry_value::<Table>("_LOADED")?.get::<Table>(library)?.set(&*name, &checked)?;
    functions.set(name, checked)
}

/// Tries the search of `string[name]`. Arguments that Lua will refuse are left for it to refuse.
fn pay_for_search(
    lua: &Lua,
    guard: &Guard,
    name: &str,
    (text, pattern, third, fourth): (Value, Value, Value, Value),
) -> mlua::Result<()> {
    let (Some(text), Some(pattern)) = (lua.coerce_string(text)?, lua.coerce_string(pattern)?) else {
        return Ok(());
    };
    let (text, pattern) = (text.as_bytes(), pattern.as_bytes());
    let is_plain = name == "find"
        && (!matches!(fourth, Value::Nil | Value::Boolean(false))
            || !pattern.iter().any(|byte| b"^$*+?.([%-".contains(byte)));
    let (start, most) = match name {
        "gsub" => (1, lua.coerce_integer(fourth)?.map_or(u64::MAX, |most| most.try_into().unwrap_or(0))),
        _ => (lua.coerce_integer(third)?.unwrap_or(1), if name == "gmatch" { u64::MAX } else { 1 }),
    };
    let distance = usize::try_from(start.unsigned_abs()).unwrap_or(usize::MAX);
    let start = if start < 0 { text.len().saturating_sub(distance) } else { distance.saturating_sub(1) };

    let pay = |steps| guard.spend(steps / STEPS_IN_A_UNIT);
    let mut search = Search::new(&text, &pattern, &pay);
    let stop = if is_plain {
        search.plain(start).err()
    } else {
        search.matches(start, most, name != "gmatch").err()
    };
    // Looking at the clock costs more than a short search.
    let unpaid = search.steps + pattern.len() as u64;
    let is_free = guard.limits.work.is_none() && unpaid < 1000;
    if stop != Some(Stop::Refused) && (is_free || pay(unpaid)) {
        Ok(())
    } else {
        Err(mlua::Error::runtime("a limit has been reached"))
    }
}
