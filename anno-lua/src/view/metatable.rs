//! The operations that Lua has on a view.

use anno_core::Segment;
use mlua::{Error, FromLua, Function, IntoLua, Lua, Result, Table, Value};

use super::View;
use super::text::view_text;
use crate::address::Address;
use crate::output::copy;
use crate::raw::tree::{self, Sort};
use crate::work::{self, PRICE_OF_GENERAL_PATH, PRICE_OF_VALUE};

/// The general path of each metamethod. `raw` puts fast paths in front of the commonest.
pub(crate) fn metatable(lua: &Lua) -> Result<Table> {
    // This runs once for a state, before its first view.
    #[cfg(any(feature = "lua54", feature = "lua55"))]
    super::table_library::extend_stock_library(lua)?;
    let index =
        lua.create_function(|lua, (view, key): (View, Value)| with_key(lua, &key, |key| view.get(lua, key)))?;
    let new_index = lua.create_function(|lua, (view, key, value): (View, Value, Value)| {
        with_key(lua, &key, |key| view.set(lua, key, &value))
    })?;
    // Lua calls this for a view on either side of another userdata.
    let equals = lua.create_function(|lua, (left, right): (Value, Value)| {
        let views = tree::address(lua, &left, Sort::View)?.zip(tree::address(lua, &right, Sort::View)?);
        work::count(lua, 4 * PRICE_OF_GENERAL_PATH);
        views.map_or(Ok(false), |(left, right)| left.is(&right))
    })?;
    let pairs = lua.create_function(entries)?;
    let methods = [
        ("__index", index),
        ("__newindex", new_index),
        ("__len", lua.create_function(|lua, view: View| view.len(lua))?),
        ("__tostring", lua.create_function(text)?),
        ("__call", lua.create_function(|lua, view: View| copy(lua, &view.0))?),
        ("__eq", equals),
        // Luau has `__iter` where the others have `__pairs`.
        ("__iter", pairs.clone()),
        ("__pairs", pairs),
    ];
    View::hidden_metatable(lua, "RustValue", methods)
}

impl View {
    /// A metatable that scripts cannot get at. Lua's own errors show its `name`.
    pub(crate) fn hidden_metatable<const N: usize>(
        lua: &Lua,
        name: &str,
        methods: [(&str, Function); N],
    ) -> Result<Table> {
        let metatable = lua.create_table_from(methods)?;
        metatable.raw_set(if cfg!(feature = "luau") { "__type" } else { "__name" }, name)?;
        metatable.raw_set("__metatable", false)?;
        Ok(metatable)
    }
}

impl FromLua for View {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        let view = tree::address(lua, &value, Sort::View)?.map(Self);
        view.ok_or_else(|| Error::runtime(format!("expected a view, found {}", value.type_name())))
    }
}

fn text(lua: &Lua, view: View) -> Result<String> {
    view.count_general_path(lua);
    view_text(&view).inspect(|text| work::count(lua, PRICE_OF_VALUE * text.len()))
}

/// Goes over the keys that exist now, so that the loop may add and remove entries.
fn entries(lua: &Lua, view: View) -> Result<Function> {
    let mut keys = view.0.look(|place| place.keys())?.into_iter();
    view.count_general_path(lua);
    work::count(lua, PRICE_OF_GENERAL_PATH + 2 * PRICE_OF_VALUE * keys.len());
    let iterator = lua.create_function_mut(move |lua, ()| {
        for key in &mut keys {
            let value = view.get(lua, key.segment())?;
            if !value.is_nil() {
                let key = key.as_int().map_or_else(|| key.as_str().into_lua(lua), |int| int.into_lua(lua))?;
                return Ok((key, value));
            }
        }
        Ok((Value::Nil, Value::Nil))
    })?;
    crate::iterators::wrapped(lua, iterator)
}

fn with_key<R>(lua: &Lua, key: &Value, then: impl FnOnce(Segment<'_>) -> Result<R>) -> Result<R> {
    let (text, prototype);
    then(match key {
        Value::String(name) => {
            text = name.to_str()?;
            Segment::Name(&text)
        }
        #[allow(clippy::useless_conversion, reason = "Lua's integers have 32 bits on some targets")]
        Value::Integer(index) => Segment::Index((*index).into()),
        Value::Number(index) if *index as i64 as f64 == *index => Segment::Index(*index as i64),
        other => {
            prototype = tree::address(lua, other, Sort::View)?;
            Segment::Name(prototype.as_ref().and_then(Address::prototype_name).ok_or_else(|| no_key(other))?)
        }
    })
}

#[cold]
fn no_key(key: &Value) -> Error {
    let found = key.as_number().map_or_else(|| key.type_name().into(), |number| number.to_string());
    Error::runtime(format!("expected a name, an integer or a prototype as the key, found {found}"))
}
