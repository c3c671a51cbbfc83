//! What the Lua files of `content` ask of Rust: reading a file, what the game's types say of a value, and
//! reporting at a place in a file.

use std::sync::Arc;

use anno_core::{Options, suggest};
use anno_lua::mlua::{self, Lua, LuaString, Table, Value};
use anno_sandbox::__private::run_part;

use super::host::function;
use super::quotes::{KeyOrValue, Quotes, Texts};
use super::{Environment, Run, Script, ScriptId, failure};
use crate::content::{Content, KindFields, Operation, PARTS, TypeAt};
use crate::report::{Diagnostic, Diagnostics};
use crate::syntax::FieldKey;

pub(super) fn install(lua: &Lua, shared: &Table, run: &Arc<Run>, content: &Content) -> mlua::Result<()> {
    let config = lua.create_table_from([
        ("kind_key", &*content.kind_key),
        ("name_key", &*content.name_key),
        ("parent_key", &*content.parent_key),
        ("abstract_key", &*content.abstract_key),
    ])?;
    config.set("modifiers", content.modifier_keys())?;
    config.set("numbers_unnamed", content.numbers_unnamed)?;
    config.set("related_kinds", content.related_kinds.clone())?;
    let host = lua.create_table_from([
        ("read", function(lua, run, read)?),
        ("report", function(lua, run, report)?),
        ("field", function(lua, run, field)?),
        ("keys", function(lua, run, |run, _, path: Vec<String>| Ok(position(run, &path).keys()))?),
        ("calculate", function(lua, run, calculate)?),
        ("canonical_item", function(lua, run, canonical_item)?),
        ("has_failed", function(lua, run, |run, _, ()| Ok(run.state().remarks.errors > 0))?),
        ("wants_advice", function(lua, run, |run, _, ()| Ok(run.state().remarks.has_room(false)))?),
        (
            "script_name",
            function(lua, run, |run, _, script| Ok(run.state().scripts.name(script).to_owned()))?,
        ),
    ])?;
    let root = &run.plan.root;
    host.set("config", config)?;
    host.set("null", Value::NULL)?;
    host.set(
        "kinds",
        anno_lua::to_value(lua, &KindFields::all(root.outline())).map_err(mlua::Error::external)?,
    )?;
    host.set("passed_over", lua.create_table_from(root.passed_over.iter().map(|kind| (*kind, true)))?)?;
    host.set("plain_values", lua.create_table_from(root.plain_values.iter().map(|key| (*key, true)))?)?;
    let module = lua.create_table()?;
    PARTS.iter().try_for_each(|part| run_part(lua, part, (&host, shared, &module)))
}

/// Puts a mod's content files into `data`.
pub(super) fn load(run: &Run, environment: &Environment, package: usize) -> Result<(), Diagnostics> {
    let paths =
        run.plan.content_files(package).map(|path| run.identify(Script { package, path: path.into() }));
    let scripts: Vec<_> = paths.collect();
    let outcome = environment.sandbox.run(|| environment.call::<()>("load_content", scripts));
    run.state().texts = Texts::default();
    let failed =
        |message: String| run.blame(Diagnostic::error(format!("cannot load the content files: {message}")));
    outcome
        .map_err(|limit| {
            run.blame(Diagnostic::of_limit(&limit).note("this was while its content files were loading"))
        })?
        .map_err(|error| failed(failure::summary(run, &error)))?;
    let mut state = run.state();
    if state.remarks.errors > 0 { Err(std::mem::take(&mut state.remarks).into_diagnostics()) } else { Ok(()) }
}

/// Gives whether the file could be read, and its value.
fn read(run: &Run, lua: &Lua, id: ScriptId) -> mlua::Result<(bool, Value)> {
    let Script { package, path } = run.script(id);
    let files = &run.plan.set.packages[package].files;
    let options: Options = run.plan.config.read_options.clone().link(false);
    let value = files.read_content(&path, &options).and_then(|value| {
        let unfit = |problem: &anno_core::Problem| {
            Diagnostic::from_problem(problem).at(Quotes::new(run).in_content(
                id,
                &keys(problem),
                KeyOrValue::Value,
            ))
        };
        anno_lua::to_value_with(lua, &value, &options)
            .map_err(|report| report.problems().iter().map(unfit).collect())
    });
    for problem in value.as_ref().err().into_iter().flatten() {
        let problem = run.blame(problem.clone());
        run.state().remarks.push(problem);
    }
    Ok((value.is_ok(), value.unwrap_or(Value::Nil)))
}

fn position<'a>(run: &'a Run, path: &[String]) -> TypeAt<'a> {
    TypeAt::at(run.plan.root.outline(), path)
}

/// The facts of the field `key` in the table at `path`, or nil.
fn field(run: &Run, lua: &Lua, (path, key): (Vec<String>, String)) -> mlua::Result<Value> {
    let facts = position(run, &path).field(&key);
    facts.map_or(Ok(Value::Nil), |facts| anno_lua::to_value(lua, &facts).map_err(mlua::Error::external))
}

/// Gives the new amount, or else why there is none. Both are nil if `old` is no amount.
fn calculate(
    run: &Run,
    _: &Lua,
    (path, old, factor, more): (Vec<String>, LuaString, Option<f64>, Option<String>),
) -> mlua::Result<(Option<String>, Option<String>)> {
    let operation = factor.map_or_else(|| Operation::Add(more.unwrap_or_default()), Operation::Scale);
    let outcome = position(run, &path).calculate(&old.to_string_lossy(), &operation);
    Ok(outcome.map_or((None, None), |outcome| (outcome.clone().ok(), outcome.err())))
}

/// An item of the list at `path` in its canonical form. One that has none is left as it is.
fn canonical_item(run: &Run, lua: &Lua, (path, item): (Vec<String>, Value)) -> mlua::Result<Value> {
    let read = anno_lua::from_value::<anno_core::Value>(lua, &item).ok();
    let canonical = read.and_then(|item| position(run, &path).canonical_item(&item));
    Ok(canonical.and_then(|it| anno_lua::to_value(lua, &it).ok()).unwrap_or(item))
}

fn keys(problem: &anno_core::Problem) -> Vec<FieldKey> {
    problem.path().segments().map(FieldKey::from).collect()
}

type Reported = (ScriptId, Vec<FieldKey>, bool, LuaString, Option<Vec<LuaString>>, Option<LuaString>);

fn report(
    run: &Run,
    _: &Lua,
    (script, path, is_warning, message, choices, wrong): Reported,
) -> mlua::Result<()> {
    let message = message.to_string_lossy();
    let mut diagnostic = if is_warning { Diagnostic::warning(message) } else { Diagnostic::error(message) };
    if run.state().remarks.has_room(is_warning) {
        let mut choices: Vec<_> = choices.iter().flatten().map(LuaString::to_string_lossy).collect();
        choices.sort();
        let closest =
            wrong.and_then(|wrong| suggest(&wrong.to_string_lossy(), choices.iter().map(String::as_str)));
        let texts = std::mem::take(&mut run.state().texts);
        let mut quotes = Quotes::with(run, texts);
        let location =
            quotes.in_content(script, &path, if is_warning { KeyOrValue::Key } else { KeyOrValue::Value });
        run.state().texts = quotes.texts;
        diagnostic = run.blame(diagnostic.at(location).suggest(closest));
    }
    run.state().remarks.push(diagnostic);
    Ok(())
}
