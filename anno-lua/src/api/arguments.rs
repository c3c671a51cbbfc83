//! Matching what a script has passed to a function's parameters: by position, or as one table.

use anno_core::__private::words::{count, quoted};
use anno_core::api::{Parameter, ValueType};
use anno_core::shape::{Kind, Layout, Shape};
use anno_core::{Problem, ProblemKind, suggest};
use mlua::{Lua, Result, Table, Value};

use crate::library::extend_library;

/// One way to match a call's arguments to the parameters.
pub(super) struct Arguments {
    /// One for each parameter. It is nil if the call leaves it out.
    pub(super) values: Vec<Value>,
    pub(super) are_named: bool,
    /// What is wrong with the call as a whole.
    pub(super) mistakes: Vec<String>,
}

/// The ways to match a call's arguments. The second is tried if the first does not read.
///
/// A lone table is the first argument if that can be a table and is the only one that is required.
/// Otherwise, or if it then does not read, a key that names a parameter makes it hold the arguments.
pub(super) fn readings(
    lua: &Lua,
    parameters: &[Parameter],
    given: Vec<Value>,
) -> Result<(Arguments, Option<Arguments>)> {
    let [Value::Table(table)] = &given[..] else { return Ok((by_position(parameters, given), None)) };
    if !parameters.first().is_some_and(can_be_a_table) {
        return Ok((by_name(lua, parameters, table)?, None));
    }
    let has_names =
        parameters.iter().any(|each| table.raw_get(each.name()).is_ok_and(|value: Value| !value.is_nil()));
    Ok(match (has_names, parameters[1..].iter().any(Parameter::is_required)) {
        (true, true) => (by_name(lua, parameters, table)?, None),
        (true, false) => {
            let named = by_name(lua, parameters, table)?;
            (by_position(parameters, given), Some(named))
        }
        (false, _) => (by_position(parameters, given), None),
    })
}

fn can_be_a_table(parameter: &Parameter) -> bool {
    matches!(parameter.value_type(), ValueType::Reflected(shape) if takes_a_table(shape, 0))
}

fn takes_a_table(shape: &Shape, depth: usize) -> bool {
    // A wrapper type may be recursive, so the depth is limited.
    let inner = |shape| depth < 16 && takes_a_table(shape, depth + 1);
    match shape.kind() {
        _ if shape.is_object() => false,
        Kind::Bool | Kind::Int(_) | Kind::F32 | Kind::F64 => false,
        Kind::Char | Kind::String | Kind::Text(_) | Kind::Ref(_) => false,
        Kind::Option(some) => inner(some.get()),
        Kind::Struct(fields) if fields.layout() == Layout::Newtype => inner(fields.declared()[0].shape()),
        Kind::Enum(choices) => {
            matches!(choices.tagging(), anno_core::shape::Tagging::Tag(_))
                || choices.variants().iter().any(|variant| variant.fields().layout() != Layout::Unit)
        }
        _ => true,
    }
}

pub(super) fn by_position(parameters: &[Parameter], mut values: Vec<Value>) -> Arguments {
    let given = values.iter().rposition(|value| !value.is_nil()).map_or(0, |last| last + 1);
    let too_many = || format!("this takes {}, but was given {given}", count(parameters.len(), "argument"));
    let mistakes = (given > parameters.len()).then(too_many).into_iter().collect();
    values.resize(parameters.len(), Value::Nil);
    Arguments { values, are_named: false, mistakes }
}

/// An item of the table stands for the argument at its position.
fn by_name(lua: &Lua, parameters: &[Parameter], table: &Table) -> Result<Arguments> {
    let (mut values, mut mistakes) = (vec![Value::Nil; parameters.len()], Vec::new());
    table.for_each(|key: Value, value: Value| {
        match position_of(parameters, &key) {
            Ok(index) if values[index].is_nil() => values[index] = value,
            Ok(index) => mistakes.push(format!("argument {} is given twice", parameters[index].name())),
            Err(mistake) => mistakes.push(mistake),
        }
        Ok(())
    })?;
    // The order must not be that of Lua's hashing.
    mistakes.sort_unstable();
    mistakes.dedup();
    mistakes.truncate(MOST_MISTAKES);
    let inherits = |metatable: &Table| metatable.raw_get("__index").is_ok_and(|base: Value| !base.is_nil());
    if table
        .metatable()
        .filter(inherits)
        .is_some_and(|it| extend_library(lua).is_ok_and(|vectors| it != vectors))
    {
        mistakes.push("a table of arguments cannot inherit; give each argument in the table itself".into());
    }
    Ok(Arguments { values, are_named: true, mistakes })
}

const MOST_MISTAKES: usize = 10;

fn position_of(parameters: &[Parameter], key: &Value) -> std::result::Result<usize, String> {
    let names = parameters.iter().map(Parameter::name);
    if let Some(name) = key.as_string().map(|name| name.to_string_lossy()) {
        return names.clone().position(|known| known == name).ok_or_else(|| {
            let problem =
                Problem::new(ProblemKind::UnknownKey, format!("no argument is named {}", quoted(&name)));
            problem.with_suggestion(suggest(&name, names)).to_string()
        });
    }
    let index =
        key.as_usize().and_then(|position| position.checked_sub(1)).filter(|&index| index < parameters.len());
    index.ok_or_else(|| {
        format!(
            "this takes {}, and the table has a key that is none of them",
            count(parameters.len(), "argument")
        )
    })
}
