//! Plain Lua copies of Rust values.

use anno_core::__private::edit::Place;
use anno_core::visit::Visit;
use anno_core::{Options, Report};
use mlua::{Lua, Value};

use crate::address::Address;
use crate::objects;
use crate::raw::{build, lua_failed};
use crate::tape::Tape;

pub(crate) fn write<T: Visit + ?Sized>(lua: &Lua, value: &T, options: &Options) -> Result<Value, Report> {
    play(lua, &Tape::of(value, options)?)
}

/// Makes the value that a tape has recorded.
pub(crate) fn play(lua: &Lua, tape: &Tape) -> Result<Value, Report> {
    if !tape.objects.is_empty() {
        objects::prepare(lua).map_err(lua_failed)?;
    }
    build(lua, tape)
}

/// A copy of what stands at a place.
pub(crate) fn copy_of_place(lua: &Lua, place: &Place<'_>) -> Result<Value, Report> {
    match (write(lua, place.value(), &Options::new())?, place.key_in_value()) {
        (Value::Table(whole), Some(key)) => whole.raw_get(key).map_err(lua_failed),
        (whole, _) => Ok(whole),
    }
}

/// A copy of what a view shows.
pub(crate) fn copy(lua: &Lua, view: &Address) -> mlua::Result<Value> {
    view.look(|place| copy_of_place(lua, place))?.map_err(|report| view.error(report.under(&view.path)))
}
