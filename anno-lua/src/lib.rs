//! Reads and writes any reflected type as Lua values.
//!
//! The functions here make copies. A [`view`] lets Lua use a Rust value where it is, [`api`] lets Lua call Rust
//! functions, and [`definitions`] describes the types to an editor.
//!
//! ```
//! use anno::lua::mlua::Lua;
//!
//! #[derive(anno::Reflect)]
//! struct Recipe {
//!     #[anno(required, single_or_list)]
//!     ingredients: Vec<String>,
//! }
//!
//! let lua = Lua::new();
//! let recipe: Recipe = anno::lua::from_value(&lua, &lua.load("{ingredients = 'ore'}").eval()?)?;
//! lua.globals().set("recipe", anno::lua::to_value(&lua, &recipe)?)?;
//! assert_eq!(lua.load("recipe.ingredients[1]").eval::<String>()?, "ore");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod api;
pub mod definitions;
pub mod view;

mod address;
#[cfg(any(feature = "lua54", feature = "lua55"))]
mod argument;
mod entities;
mod input;
mod interned;
mod iterators;
mod kept;
mod library;
mod members;
mod mistakes;
mod objects;
mod origin;
mod output;
mod place_text;
mod probe;
#[allow(unsafe_code)]
mod raw;
mod tape;
mod traceback;
mod work;

use anno_core::__private::edit::{Change, edit};
use anno_core::dynamic::Dynamic;
use anno_core::read::{Source, from_source};
use anno_core::visit::Visit;
use anno_core::{Loaded, Options, Reflect, Report};
pub use mlua;
use mlua::{Lua, Value};

/// What anno's own crates build on. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::address::Staleness;
    pub use crate::api::handle::{give as give_handle, read as read_handle};
    #[cfg(any(feature = "lua54", feature = "lua55"))]
    pub use crate::argument::{Argument, Callee, Payload, Prepared};
    pub use crate::definitions::source::{
        comment, index, is_identifier, key, literal, map_key, quoted, tables_on_the_way,
    };
    pub use crate::definitions::writer::{Definitions, Side, inner_name, union};
    pub use crate::entities::{Entities, EntityMethods, FIRST_STALE_INDEX, OpenStore};
    pub use crate::iterators::wrap_iterators_with;
    pub use crate::kept::Kept;
    pub use crate::library::extend_library;
    pub use crate::members::methods;
    pub use crate::objects::{object_text, object_type, sort_of};
    pub use crate::origin::{SCRIPT_OPTIONS, Store};
    pub use crate::probe::{Assignment, Probe};
    pub use crate::raw::held::{Held, HeldView, NodeReader, Userdata, ViewStates};
    pub use crate::raw::{Loan, Unavailable};
    pub use crate::traceback::{error_text, root_cause, script_frames};
    pub use crate::view::assign::{note_replaced, patch_from_script, read_from_script};
    pub use crate::view::table_library::table_functions;
    pub use crate::view::text::view_text;
    pub use crate::work::{
        PRICE_OF_GENERAL_PATH, PRICE_OF_VALUE, count as count_work, count_with as count_work_with,
    };
}

/// Reads a `T` from a Lua value. An unknown key is an error.
///
/// No Lua code runs: a table inherits along `__index` tables, and other metamethods are not used. An
/// inherited function is a method and not a key, and with [`Options::raw_tables`] nothing is inherited.
///
/// A [view](view::View) reads as the value that it shows. Where a reference or a string is wanted, a
/// view of a prototype reads as its name.
#[inline]
pub fn from_value<T: Reflect>(lua: &Lua, value: &Value) -> Result<T, Report> {
    from_value_with(lua, value, &Options::new()).map(|loaded| loaded.value)
}

/// Reads a `T` from a Lua value, with options.
#[inline]
pub fn from_value_with<T: Reflect>(lua: &Lua, value: &Value, options: &Options) -> Result<Loaded<T>, Report> {
    // The result is passed out through `loaded`, so that `input::read` is compiled once for all types.
    let mut loaded = None;
    let keep = &mut |source: &mut dyn Source| {
        loaded = Some(from_source(source, options)?);
        Ok(())
    };
    input::read(lua, value, options, keep)?;
    Ok(loaded.expect("a read that succeeds has run"))
}

/// Changes the parts of `value` that a partial table names. After an error, `value` is as it was.
///
/// ```
/// #[derive(anno::Reflect)]
/// struct Engine {
///     power: u32,
///     weight: u32,
/// }
///
/// let (lua, mut engine) = (anno::lua::mlua::Lua::new(), Engine { power: 90, weight: 300 });
/// anno::lua::patch(&lua, &mut engine, &lua.load("{power = 120}").eval()?)?;
/// assert_eq!((engine.power, engine.weight), (120, 300));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn patch(lua: &Lua, value: &mut dyn Dynamic, changes: &Value) -> Result<(), Report> {
    let options = &Options::new();
    input::read(lua, changes, options, &mut |source| edit(value, &[], 1, Change::Patch(source), options))
        .map(drop)
}

/// Writes `value` as plain Lua tables. Where a null must be written, it is [`Value::NULL`].
pub fn to_value<T: Visit + ?Sized>(lua: &Lua, value: &T) -> Result<Value, Report> {
    to_value_with(lua, value, &Options::new())
}

/// Writes `value` as plain Lua tables, with other limits.
pub fn to_value_with<T: Visit + ?Sized>(lua: &Lua, value: &T, options: &Options) -> Result<Value, Report> {
    output::write(lua, value, options)
}
