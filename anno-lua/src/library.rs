//! What a Lua state gains so that scripts can compute with the game's values: vectors, and numbers from units.

use std::time::Duration;

use anno_core::Reflect;
use anno_core::read::{Token, from_source};
use anno_core::units::{Joules, Watts};
use mlua::{Function, Lua, Result, Table, Value};

use crate::members::{self, Class, Member, Of};
use crate::mistakes;
use crate::origin::SCRIPT_OPTIONS;
use crate::raw::vector;
use crate::work::{self, PRICE_OF_GENERAL_PATH};

/// The metatable of vectors, in a state that has been extended.
struct Extended(Table);

/// Gives vectors their arithmetic, and strings the methods `seconds`, `watts` and `joules`. It does so only once, and
/// gives the metatable of vectors.
pub fn extend_library(lua: &Lua) -> Result<Table> {
    if let Some(extended) = lua.app_data_ref::<Extended>() {
        return Ok(extended.0.clone());
    }
    let metatable = vector::metatable(lua)?;
    let methods: Table = metatable.raw_get("__index")?;
    let method = |name| Ok((name, Member::Method(methods.raw_get(name)?)));
    let members =
        ["length", "distance", "dot", "normalized"].map(method).into_iter().collect::<Result<_>>()?;
    members::add(lua, Of::Vectors, Class { name: "vector".into(), members })?;

    if let Value::Table(string) = lua.globals().raw_get("string")? {
        let amounts = [
            amount(lua, "seconds", |duration: Duration| duration.as_nanos() as f64 / 1e9)?,
            amount(lua, "watts", |Watts(watts)| watts)?,
            amount(lua, "joules", |Joules(joules)| joules)?,
        ];
        for (name, function) in amounts {
            if string.raw_get::<Value>(name)?.is_nil() {
                // The host may have frozen the library, and it then stays as it is.
                _ = string.raw_set(name, function);
            }
        }
    }
    lua.set_app_data(Extended(metatable.clone()));
    Ok(metatable)
}

/// A function that reads a `T`, from its text or from a number, and gives its amount.
fn amount<T: Reflect>(lua: &Lua, name: &'static str, of: fn(T) -> f64) -> Result<(&'static str, Function)> {
    let function = lua.create_function(move |lua, given: Value| {
        let bytes = given.as_string().map(|text| text.as_bytes());
        work::count(lua, 2 * PRICE_OF_GENERAL_PATH + bytes.as_ref().map_or(0, |bytes| bytes.len()));
        let mut token = match (&bytes, &given) {
            (Some(bytes), _) => Token::Bytes(bytes),
            (_, Value::Integer(number)) => Token::Float(*number as f64),
            (_, Value::Number(number)) => Token::Float(*number),
            _ => Token::Other(given.type_name()),
        };
        from_source(&mut token, &SCRIPT_OPTIONS).map(|loaded| of(loaded.value)).map_err(|report| {
            let lines = Vec::from_iter(report.problems().iter().map(ToString::to_string));
            mistakes::error(lua, &format!("string.{name}"), &lines)
        })
    })?;
    Ok((name, function))
}
