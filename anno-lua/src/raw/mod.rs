//! Lua's C API, which is several times faster than mlua's safe one, and the `unsafe` that it takes.
//!
//! | Files | Job |
//! |---|---|
//! | `source`, `stack`, `snapshot` | read Lua tables |
//! | `build`, `dispatch` | make Lua tables from a tape |
//! | `tree`, `node`, `anchor`, `links` | the userdata of views and entities |
//! | `access`, `quick`, `rows`, `list_function` | the fast paths of views and entities |
//! | `held` | views and entities in a snapshot or a checksum |
//! | `object`, `vector` | the userdata of objects, and the arithmetic of vectors |
//! | `function`, `members` | the fast paths of a call into Rust, and of methods and properties |
//!
//! A Lua error unwinds with `longjmp`, which must not skip a Rust destructor. So each file keeps to one
//! of two rules.
//!
//! - `source` and `stack` run among the driver's and the user's frames, and make only calls
//!   that cannot raise. `loan` makes no Lua calls at all.
//! - The others may raise, so they run under `pcall` or as Lua's C functions, and own nothing. They
//!   call the user's code only through `relay`, which leaves nothing behind that has a destructor.

mod access;
mod anchor;
mod build;
#[cfg(any(feature = "lua54", feature = "lua55"))]
mod dispatch;
pub(crate) mod function;
pub(crate) mod held;
mod links;
#[cfg(any(feature = "lua54", feature = "lua55"))]
pub(crate) mod list_function;
mod loan;
pub(crate) mod members;
mod node;
pub(crate) mod object;
mod quick;
mod relay;
mod rows;
mod snapshot;
mod source;
mod stack;
pub(crate) mod tree;
pub(crate) mod vector;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use anno_core::read::Source;
use anno_core::{Options, Problem, ProblemKind, Report};
pub(crate) use build::{ENTITY_MAKER, build};
pub use loan::{Loan, Unavailable};
use mlua::{Lua, Value, ffi};
pub(crate) use source::ViewNotes;

use crate::work::{self, PRICE_OF_GENERAL_PATH};

/// Lends `value` to `read` as the driver's input.
pub(crate) fn with_source<R>(
    lua: &Lua,
    value: &Value,
    views: &ViewNotes,
    options: &Options,
    read: impl FnOnce(&mut dyn Source) -> Result<R, Report>,
) -> Result<R, Report> {
    let (mut read, mut result) = (Some(read), None);
    run_on_stack(lua, value, views, options.reads_raw_tables(), &mut |source| {
        result = read.take().map(|read| read(source))
    })?;
    result.expect("the function has run unless Lua failed")
}

fn run_on_stack(
    lua: &Lua,
    value: &Value,
    views: &ViewNotes,
    is_raw: bool,
    read: &mut dyn FnMut(&mut dyn Source),
) -> Result<(), Report> {
    let mut outcome = Ok(());
    // SAFETY: `value` is at index 1 of a new C frame, which has room for two more. Those two pushes
    // may raise, but the closure holds only references then. Nothing after them raises, and a panic
    // is caught before it reaches Lua's frames.
    let ran = unsafe {
        lua.exec_raw::<()>(value, |state| {
            if is_raw {
                ffi::lua_pushnil(state);
            } else {
                ffi::lua_pushstring(state, c"__index".as_ptr());
            }
            ffi::lua_pushcfunction(state, snapshot::snapshot);
            outcome = catch_unwind(AssertUnwindSafe(|| {
                let mut source = source::LuaSource::new(state, views);
                read(&mut source);
                work::count(lua, 2 * PRICE_OF_GENERAL_PATH + source.work());
            }));
            ffi::lua_settop(state, 0);
        })
    };
    outcome.unwrap_or_else(|panic| resume_unwind(panic));
    ran.map_err(lua_failed)
}

pub(crate) fn lua_failed(error: mlua::Error) -> Report {
    match error {
        mlua::Error::MemoryError(_) => out_of_memory(),
        other => Problem::new(ProblemKind::Limit, format!("Lua could not go on: {other}")),
    }
    .into()
}

fn out_of_memory() -> Problem {
    Problem::new(ProblemKind::Limit, "Lua has reached its memory limit")
}
