//! The operations that Lua has on a view.

use anno_core::__private::api::viewed_fields;
use anno_core::__private::edit::Place;
use anno_core::__private::object::{AnyObject, type_name, with_key_of};
use anno_core::shape::{Kind, Shape};
use anno_core::{ProblemKind, Report, Segment};
use mlua::{Error, FromLua, Function, IntoLua, Lua, Result, Table, Value};

use super::View;
use super::text::view_text;
use crate::address::Address;
use crate::library::extend_library;
use crate::members::{self, Members};
use crate::objects;
use crate::output::copy;
use crate::raw::object;
use crate::raw::tree::{self, Sort};
use crate::work::{self, PRICE_OF_GENERAL_PATH, PRICE_OF_VALUE};

/// The general path of each metamethod. `raw` puts fast paths in front of the commonest.
pub(crate) fn metatable(lua: &Lua) -> Result<Table> {
    // This runs once for a state, before its first view.
    #[cfg(any(feature = "lua54", feature = "lua55"))]
    super::table_library::extend_stock_library(lua)?;
    let index = lua.create_function(|lua, (whole, key): (Value, Value)| {
        let view = View::from_lua(whole.clone(), lua)?;
        access(lua, &view, &key, |members, name| members.get(&whole, name), |key| view.get(lua, key))
    })?;
    let new_index = lua.create_function(|lua, (whole, key, value): (Value, Value, Value)| {
        let view = View::from_lua(whole.clone(), lua)?;
        let of_member = |members: &Members, name: &str| members.set(lua, name, (&whole, &value));
        access(lua, &view, &key, of_member, |key| view.set(lua, key, &value))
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
    let metatable = View::hidden_metatable(lua, "View", methods)?;
    let operators = extend_library(lua)?;
    for name in ["__add", "__sub", "__mul", "__div", "__idiv", "__unm"] {
        metatable.raw_set(name, operators.raw_get::<Value>(name)?)?;
    }
    Ok(metatable)
}

/// Uses the method or the property that `key` names, or else the part of the viewed value.
fn access<R>(
    lua: &Lua,
    view: &View,
    key: &Value,
    of_member: impl FnOnce(&Members, &str) -> Option<Result<R>>,
    of_part: impl FnOnce(Segment<'_>) -> Result<R>,
) -> Result<R> {
    let members =
        || view.0.look(|place| place.outermost().map(|value| Members::of(lua, value)).unwrap_or_default());
    with_key(lua, view, key, |key| {
        let Segment::Name(name) = key else { return of_part(key) };
        // A type's own field hides a member of a parent that it flattens, as on the fast path.
        let is_field =
            |place: &Place<'_>| viewed_fields(place.value().shape()).is_some_and(|it| it.contains(&name));
        if members::is_a_name(lua, name)
            && !view.0.look(is_field)?
            && let Some(outcome) = of_member(&members()?, name)
        {
            view.count_general_path(lua);
            return outcome;
        }
        of_part(key).map_err(|error| match (is_unknown_key(&error, name), members()) {
            (true, Ok(members)) => members.or_misspelt(lua, name, error),
            _ => error,
        })
    })
}

fn is_unknown_key(error: &Error, name: &str) -> bool {
    let problem = error.downcast_ref::<Report>().and_then(|report| report.problems().first());
    problem.is_some_and(|it| {
        it.kind() == ProblemKind::UnknownKey && it.path().segments().next_back() == Some(name.into())
    })
}

/// The type of the keys, if this is a view of a map whose keys are objects.
fn type_of_keys(place: &Place<'_>) -> Option<&'static Shape> {
    let Kind::Map(map) = place.value().shape().kind() else { return None };
    Some(map.key()).filter(|key| key.is_object())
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
    let (mut keys, object_type) = view.0.look(|place| (place.keys().into_iter(), type_of_keys(place)))?;
    view.count_general_path(lua);
    work::count(lua, PRICE_OF_GENERAL_PATH + 2 * PRICE_OF_VALUE * keys.len());
    let iterator = lua.create_function_mut(move |lua, ()| {
        for key in &mut keys {
            let value = view.get(lua, key.segment())?;
            if !value.is_nil() {
                if let Some(object) = object_type.and_then(|shape| AnyObject::from_key(shape, key.segment()))
                {
                    return Ok((objects::to_lua(lua, &object)?, value));
                }
                let key = key.as_int().map_or_else(|| key.as_str().into_lua(lua), |int| int.into_lua(lua))?;
                return Ok((key, value));
            }
        }
        Ok((Value::Nil, Value::Nil))
    })?;
    crate::iterators::wrapped(lua, iterator)
}

fn with_key<R>(
    lua: &Lua,
    view: &View,
    key: &Value,
    then: impl FnOnce(Segment<'_>) -> Result<R>,
) -> Result<R> {
    if let Some(object) = object::of(lua, key)? {
        let shape = object.value().shape();
        let fits = view.0.look(type_of_keys)?.is_some_and(|wanted| wanted.id() == shape.id());
        return fits.then(|| with_key_of(object.value(), then)).flatten().unwrap_or_else(|| {
            Err(Error::runtime(format!("an object of type {} is no key of this view", type_name(shape))))
        });
    }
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
