//! What `meter.lua` and `costs.lua` need from Rust.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use anno_lua::metering;
use anno_lua::mlua::{self, Function, Lua, LuaString, Table};

use super::searches;
use crate::guard::Guard;
use crate::marks::{self, Thrift};

/// Under a smaller budget, what a loop pays ahead would be too large a share of it.
const LEAST_BUDGET_TO_PAY_AHEAD: u64 = 50 * marks::MOST_AHEAD as u64;

pub(super) fn add_to(host: &Table, lua: &Lua, guard: &Arc<Guard>) -> mlua::Result<()> {
    let asked = guard.clone();
    host.set("next_portion", lua.create_function(move |_, debt: u64| Ok(asked.next_portion(debt)))?)?;
    let noting = guard.clone();
    let note_leftovers = lua.create_function(move |_, ()| {
        noting.has_leftovers.store(true, Relaxed);
        Ok(())
    })?;
    host.set("note_leftovers", note_leftovers)?;
    host.set("has_budget", guard.limits.work.is_some())?;
    host.set("may_pay_ahead", guard.limits.work >= Some(LEAST_BUDGET_TO_PAY_AHEAD))?;
    host.set("prepaid_rounds", marks::PREPAID_ROUNDS)?;
    host.set("first_rounds", marks::FIRST_ROUNDS)?;
    host.set("most_ahead", marks::MOST_AHEAD)?;
    let marked = |lua: &Lua, (source, pays_ahead): (LuaString, bool)| {
        let thrift = if pays_ahead { Thrift::PayAhead } else { Thrift::PayEachRound };
        lua.create_string(marks::marked(&source.as_bytes(), thrift))
    };
    host.set("marked", lua.create_function(marked)?)?;
    let join = |lua: &Lua, (script, meter): (Function, Function)| {
        metering::share_first_upvalue(lua, &script, &meter)
    };
    host.set("share_counter", lua.create_function(join)?)?;
    host.set("precede", lua.create_function(precede)?)?;

    let paying = guard.clone();
    host.set("replace_searches", lua.create_function(move |lua, ()| searches::replace_all(lua, &paying))?)
}

/// Puts `check` in front of one of Lua's own functions.
fn precede(lua: &Lua, (library, name, check): (String, String, Function)) -> mlua::Result<()> {
    replace(lua, &library, &name, |original| metering::preceded(lua, original, check))
}

/// Replaces one of Lua's own functions with a C function, which keeps its name in messages.
pub(super) fn replace(
    lua: &Lua,
    library: &str,
    name: &str,
    replacement: impl FnOnce(Function) -> mlua::Result<Function>,
) -> mlua::Result<()> {
    let functions: Table = lua.globals().get(library)?;
    let replacement = replacement(functions.get(name)?)?;
    lua.named_registry_value::<Table>("_LOADED")?.get::<Table>(library)?.set(name, &replacement)?;
    functions.set(name, replacement)
}
