//! What `data.lua` asks of Rust.
//!
//! A function returns its error message for Lua to raise, so that scripts only ever catch plain strings.

use std::sync::Arc;

use anno_lua::mlua::{self, FromLuaMulti, Function, IntoLuaMulti, Lua, LuaString, MaybeSend, Table, Value};
use anno_sandbox::__private::{halt, run_part, shared};
use anno_sandbox::{LimitReached, Sandbox};

use super::failure::CallStack;
use super::root::RootKind;
use super::scripts::Refusal;
use super::{Quotes, Run, ScriptId, require};
use crate::config::Config;
use crate::report::Diagnostic;

pub(super) fn function<A: FromLuaMulti, R: IntoLuaMulti>(
    lua: &Lua,
    run: &Arc<Run>,
    body: impl Fn(&Run, &Lua, A) -> mlua::Result<R> + MaybeSend + 'static,
) -> mlua::Result<Function> {
    let run = run.clone();
    lua.create_function(move |lua, arguments| body(&run, lua, arguments))
}

/// Adds `new_modules` to a table that has `enter`.
pub(super) fn add_modules(sandbox: &Sandbox, run: &Arc<Run>, host: &Table) -> mlua::Result<()> {
    let (lua, shared) = (sandbox.lua(), shared(sandbox));
    host.set("resolve", function(lua, run, resolve)?)?;
    host.set("leave", function(lua, run, |run, lua, ()| run.leave(lua))?)?;
    host.set("name_of", function(lua, run, |run, _, script| Ok(run.name_of(script)))?)?;
    run_part(lua, include_str!("modules.lua"), (host, shared))
}

pub(super) fn functions(sandbox: &Sandbox, run: &Arc<Run>) -> mlua::Result<Table> {
    let lua = sandbox.lua();
    let host = lua.create_table_from([
        ("fallback", function(lua, run, fallback)?),
        (
            "enter",
            function(lua, run, move |run, lua, script| {
                entered(
                    run.enter(lua, script, &|chunk| {
                        chunk.compile_at_any_depth(lua, run.plan.config.memory_limit)
                    }),
                    lua,
                )
            })?,
        ),
        ("note_stack", function(lua, run, note_stack)?),
        ("warn", function(lua, run, warn)?),
        ("note_absent_kind", function(lua, run, note_absent_kind)?),
    ])?;
    let root = &run.plan.root;
    let filing = |kind: &RootKind| filing_keys(lua, kind, &run.plan.config);
    let kinds =
        root.kinds.iter().map(|kind| Ok((kind.key, filing(kind)?))).collect::<mlua::Result<Vec<_>>>()?;
    host.set("kinds", lua.create_table_from(kinds)?)?;
    host.set("added_kinds", root.added_kinds.as_ref().map(filing).transpose()?)?;
    host.set("passed_over", root.passed_over.clone())?;
    host.set("set_up_kinds", run.plan.set_up_kinds.clone())?;
    host.set("root", lua.create_sequence_from(run.plan.config.root.split('.'))?)?;
    add_modules(sandbox, run, &host)?;
    note_limits(sandbox, run)?;
    Ok(host)
}

/// The keys that only say where a prototype is filed, each with `"kind"` or `"name"` for what it says.
fn filing_keys(lua: &Lua, kind: &RootKind, config: &Config) -> mlua::Result<Table> {
    let of_content = config.content.iter().flat_map(|it| [(&*it.kind_key, "kind"), (&*it.name_key, "name")]);
    let keys = [("type", "kind"), ("name", "name")].into_iter().chain(of_content);
    lua.create_table_from(keys.filter(|(key, _)| !kind.reads(key)))
}

/// The script; or else a message, and whether the name is allowed; the script's full name; and whether peers may differ in it.
type Resolved = (Option<ScriptId>, Option<String>, bool, Option<String>, bool);

/// With `is_quiet` there is no message.
fn resolve(run: &Run, lua: &Lua, (name, is_quiet): (LuaString, bool)) -> mlua::Result<Resolved> {
    let name = name.to_string_lossy();
    Ok(match require::resolve(run, run.frames(lua).next().map(|asking| asking.script), &name) {
        Ok(script) => {
            let loading = run.loading();
            run.state().globals.requires.extend(loading.map(|loading| (loading, script)));
            (Some(script), None, false, Some(run.name_of(script)), run.script(script).may_be_personal())
        }
        Err(unresolved) => {
            let message = (!is_quiet).then(|| unresolved.message(&run.plan.set, &name));
            (None, message, unresolved.is_absent(), None, false)
        }
    })
}

fn fallback(run: &Run, lua: &Lua, name: LuaString) -> mlua::Result<Option<Value>> {
    run.plan.config.fallback.as_ref().map_or(Ok(None), |fallback| fallback(lua, &name.to_string_lossy()))
}

/// The function of a script that has been entered, or the message to raise.
pub(super) fn entered(
    outcome: Result<Function, Refusal>,
    lua: &Lua,
) -> mlua::Result<Result<Function, String>> {
    match outcome {
        Ok(function) => Ok(Ok(function)),
        Err(Refusal::Script(message)) => Ok(Err(message)),
        Err(Refusal::Machine(message)) => {
            halt(lua, LimitReached::Other(message.clone()));
            Ok(Err(message))
        }
        Err(Refusal::Lua(error)) => Err(error),
    }
}

fn warn(run: &Run, lua: &Lua, message: LuaString) -> mlua::Result<()> {
    let mut warning = run.blame(Diagnostic::warning(message.to_string_lossy()));
    let has_room = run.state().remarks.has_room(true);
    if has_room && let Some(line) = run.frames(lua).find(|frame| run.is_own(frame.script)) {
        warning = warning.at(Quotes::new(run).line(line));
    }
    run.state().remarks.push(warning);
    Ok(())
}

/// Is called by a message handler, while the stack of an error is still there.
fn note_stack(run: &Run, lua: &Lua, (): ()) -> mlua::Result<()> {
    let frames: Vec<_> = run.frames(lua).collect();
    let own = frames.iter().copied().find(|frame| run.is_own(frame.script));
    run.state().stack.get_or_insert(CallStack { frames, own });
    Ok(())
}

/// The same, in place of any stack that an earlier error has left.
pub(super) fn note_stack_anew(run: &Run, lua: &Lua, (): ()) -> mlua::Result<()> {
    run.state().stack = None;
    note_stack(run, lua, ())
}

/// Has the stack noted when a limit stops the scripts, which no message handler sees.
pub fn note_limits(sandbox: &Sandbox, run: &Arc<Run>) -> mlua::Result<()> {
    shared(sandbox).set("on_limit", function(sandbox.lua(), run, note_stack_anew)?)
}

fn note_absent_kind(run: &Run, lua: &Lua, kind: LuaString) -> mlua::Result<()> {
    let line = run.frames(lua).next();
    run.state().absent_kind = line.map(|line| (kind.to_string_lossy(), line));
    Ok(())
}

/// The host's constants as nested tables.
pub(super) fn defines(lua: &Lua, config: &Config) -> mlua::Result<Table> {
    let defines = lua.create_table()?;
    for (name, value) in &config.defines {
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
