//! The operations that Lua has on a view.

use anno_core::Segment;
use mlua::{
    Error, FromLua, FromLuaMulti, Function, IntoLua, IntoLuaMulti, Lua, Result, UserData, UserDataFields,
    UserDataMethods, UserDataRef, Value,
};

use super::View;
use super::slim::Slim;

/// The userdata of a view of a table. Lua's own errors show this name.
pub(super) struct RustValue(pub(super) View);

impl UserData for RustValue {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field_with("__index", |lua| dispatch(lua, |view, lua, key, ()| view.get(lua, key)));
        fields.add_meta_field_with("__newindex", |lua| {
            dispatch(lua, |view, lua, key, value: Slim| view.set(lua, key, value))
        });
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method("__len", |_, Self(view), ()| view.len());
        methods.add_meta_method("__tostring", |_, Self(view), ()| view.to_text());
        methods.add_meta_method("__call", |lua, Self(view), ()| view.copy(lua));
        // Lua calls this for a view on either side of another userdata.
        methods.add_meta_function("__eq", |_, (left, right): (Value, Value)| {
            as_view(&left).zip(as_view(&right)).map_or(Ok(false), |(left, right)| left.is(&right))
        });
        // Luau has `__iter` where the others have `__pairs`.
        for name in ["__pairs", "__iter"] {
            methods.add_meta_method(name, |lua, Self(view), ()| entries(lua, view.clone()));
        }
    }
}

/// Makes a metamethod that calls `access` with a key and any further arguments.
fn dispatch<A: FromLuaMulti, R: IntoLuaMulti>(
    lua: &Lua,
    access: impl Fn(&View, &Lua, &[Segment<'_>; 1], A) -> Result<R> + Copy + Send + 'static,
) -> Result<Function> {
    let by_key = lua.create_function(move |lua, (this, key, rest): (UserDataRef<RustValue>, Value, A)| {
        with_key(&key, |segment| {
            let result = access(&this.0, lua, &[segment], rest)?;
            // A map's keys have no end, so they get no functions.
            let name: Box<str> = match segment {
                Segment::Name(name) if key.is_string() && this.0.has_fields() => name.into(),
                _ => return Ok((None, result)),
            };
            let by_name = lua.create_function(move |lua, (this, rest): (UserDataRef<RustValue>, A)| {
                access(&this.0, lua, &[Segment::Name(&name)], rest)
            });
            Ok((Some(by_name?), result))
        })
    })?;
    lua.load(include_str!("dispatch.lua")).set_name("=view").call(by_key)
}

impl FromLua for View {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        as_view(&value).ok_or_else(|| Error::runtime(format!("expected a view, found {}", value.type_name())))
    }
}

pub(super) fn as_view(value: &Value) -> Option<View> {
    value.as_userdata()?.borrow_scoped(|RustValue(view)| view.clone()).ok()
}

/// Goes over the keys that exist now, so that the loop may add and remove entries.
fn entries(lua: &Lua, view: View) -> Result<Function> {
    let mut keys = view.keys()?.into_iter();
    lua.create_function_mut(move |lua, ()| {
        for key in &mut keys {
            let value = view.get_any(lua, key.segment())?;
            if !value.is_nil() {
                let key = key.as_int().map_or_else(|| key.as_str().into_lua(lua), |int| int.into_lua(lua))?;
                return Ok((key, value));
            }
        }
        Ok((Value::Nil, Value::Nil))
    })
}

#[inline]
fn with_key<R>(key: &Value, then: impl FnOnce(Segment<'_>) -> Result<R>) -> Result<R> {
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
            prototype = as_view(other);
            Segment::Name(prototype.as_ref().and_then(View::prototype_name).ok_or_else(|| no_key(other))?)
        }
    })
}

#[cold]
fn no_key(key: &Value) -> Error {
    let found = key.as_number().map_or_else(|| key.type_name().into(), |number| number.to_string());
    Error::runtime(format!("expected a name, an integer or a prototype as the key, found {found}"))
}
