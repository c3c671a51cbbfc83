//! What `script.lua`, `tasks.lua` and `remote.lua` ask of the running [`Controls`].
//!
//! The Lua state holds these functions, and the controls hold Lua values. So the functions reach the controls through a
//! loan, and neither keeps the other alive.

use std::sync::Arc;

use anno_lua::__private::Loan;
use anno_lua::mlua::{self, BorrowedStr, FromLuaMulti, Function, IntoLuaMulti, Lua, Table, Value};

use super::Controls;
use super::tasks::{Checked, LONGEST_NAME, TaskId};
use crate::events::Events;
use crate::state::SETTING_CHANGED;

pub(super) fn add_functions(
    lua: &Lua,
    host: &Table,
    running: &Arc<Loan<Controls>>,
    events: &Events,
) -> mlua::Result<()> {
    let add_handler = function(lua, running, |controls, (package, event, payload): (_, BorrowedStr, _)| {
        id_or_mistake(controls.add_handler(package, &event, payload))
    })?;
    let add_timer = function(lua, running, |controls, (package, ticks, repeats, payload)| {
        id_or_mistake(controls.add_timer(package, ticks, repeats, payload))
    })?;
    let cancel = function(lua, running, |controls, (mod_name, number, group): (BorrowedStr, _, String)| {
        controls.cancel(&mod_name, (number, Some(group).filter(|group| !group.is_empty())))
    })?;
    let raise = function(lua, running, |controls, (sender, name, data): (_, BorrowedStr, Table)| {
        Ok(controls.raise(sender, &name, &data).err())
    })?;
    let setting = function(lua, running, |controls, name: BorrowedStr| {
        let value = controls.read_setting(&name).unwrap_or_default();
        anno_lua::to_value(controls.lua(), &value).map_err(mlua::Error::external)
    })?;
    let set_running = function(lua, running, |controls, package| {
        controls.run.set_running(package);
        Ok(())
    })?;
    let is_off = function(lua, running, |controls, package: usize| {
        Ok(controls.members.get(&package).is_some_and(|member| member.is_off.get()))
    })?;
    let functions = [
        ("add_handler", add_handler),
        ("add_timer", add_timer),
        ("cancel", cancel),
        ("raise", raise),
        ("setting", setting),
        ("set_running", set_running),
        ("is_off", is_off),
        ("first_stand_in", lua.create_function(first_stand_in)?),
    ];
    functions.into_iter().try_for_each(|(name, function)| host.set(name, function))?;
    host.set("events", lua.create_table_from(events.kinds.iter().map(|kind| (kind.name, true)))?)?;
    host.set("setting_changed", SETTING_CHANGED)?;
    host.set("longest_name", LONGEST_NAME)?;
    host.set("null", Value::NULL)
}

fn function<A: FromLuaMulti + 'static, R: IntoLuaMulti + 'static>(
    lua: &Lua,
    running: &Arc<Loan<Controls>>,
    body: fn(&Controls, A) -> mlua::Result<R>,
) -> mlua::Result<Function> {
    let running = running.clone();
    lua.create_function(move |_, arguments| {
        let not_now = |_| {
            mlua::Error::runtime(
                "this cannot be called now, but only in a function that the game calls, such as a handler",
            )
        };
        running.read(|controls| body(controls, arguments)).map_err(not_now)?
    })
}

/// The two parts of an id, or nil and a message.
fn id_or_mistake(added: Checked<TaskId>) -> mlua::Result<(Option<u64>, Option<String>)> {
    Ok(added?.map_or_else(|mistake| (None, Some(mistake)), |(number, group)| (Some(number), group)))
}

/// Gives `cache[body][caller]`, which becomes `made` if there is none. A restored game's cache has less in it, so this
/// is done here, where it counts as the same work either way.
fn first_stand_in(
    lua: &Lua,
    (cache, body, caller, made): (Table, Function, Value, Function),
) -> mlua::Result<Function> {
    let known = cache.raw_get::<Option<Table>>(&body)?.map_or_else(|| lua.create_table(), Ok)?;
    let first = known.raw_get::<Option<Function>>(&caller)?.unwrap_or(made);
    known.raw_set(caller, &first)?;
    cache.raw_set(body, known).map(|()| first)
}
