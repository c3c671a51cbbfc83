//! Lets Lua call the functions of an `#[anno::api]` block, in any Lua state.
//!
//! ```
//! use anno::lua::{api::Functions, mlua::Lua};
//!
//! struct Game {
//!     coins: u32,
//! }
//!
//! #[anno::api]
//! impl Game {
//!     fn spend(&mut self, #[anno(range = 1..)] coins: u32) -> Result<u32, &'static str> {
//!         self.coins = self.coins.checked_sub(coins).ok_or("not enough coins")?;
//!         Ok(self.coins)
//!     }
//! }
//!
//! let (lua, mut game) = (Lua::new(), Game { coins: 10 });
//! let functions = Functions::<Game>::new("game");
//! lua.globals().set("game", functions.table(&lua)?)?;
//!
//! let script = lua.load("assert(game.spend(3) == 7)\ngame.spend{coins = 8}").set_name("@shop.lua");
//! let error = functions.lend(&mut game, || script.exec()).unwrap_err();
//! assert!(error.to_string().contains("shop.lua:2: game.spend: not enough coins"));
//! assert_eq!(game.coins, 7);
//! # Ok::<(), anno::lua::mlua::Error>(())
//! ```

mod arguments;
mod calls;
pub(crate) mod handle;
mod mistakes;

use std::any::{Any, TypeId};
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use anno_core::api::Api;
use anno_core::{Catalog, Options};
use mlua::{Lua, MultiValue, Result, Table, Value};

use self::calls::Bound;
use crate::origin::SCRIPT_OPTIONS;
use crate::raw::{Loan, function};

/// The functions of `T` for Lua, and the `T` that they are called on while it is [lent](Self::lend).
///
/// Clones share everything. The [module's page](self) has an example.
pub struct Functions<T: Api>(Arc<Shared<T>>);

struct Shared<T: Api> {
    name: Arc<str>,
    target: Loan<T>,
    options: Mutex<Options>,
}

impl<T: Api> Functions<T> {
    /// `name` is what scripts call the table of functions. Messages use it.
    pub fn new(name: &str) -> Self {
        Self(Arc::new(Shared {
            name: name.into(),
            target: Loan::default(),
            options: Mutex::new(SCRIPT_OPTIONS),
        }))
    }

    /// A new table of all the functions, to be given to scripts. A misspelt name in it is an error.
    ///
    /// A script can change the table that it gets, so make one for each script that must not affect the others.
    pub fn table(&self, lua: &Lua) -> Result<Table> {
        let (table, metatable, name) = (lua.create_table()?, lua.create_table()?, self.0.name.clone());
        // The address tells this table from an argument, in a call with a colon. A reference to it would
        // keep it alive for ever.
        let address = table.to_pointer().addr();
        for (index, description) in T::FUNCTIONS.iter().enumerate() {
            let bound = Arc::new(Bound::new(self.0.clone(), index));
            let general = bound.clone();
            let general = lua
                .create_function(move |lua, given: MultiValue| general.call_with_any(lua, given, address))?;
            table.raw_set(description.name(), function::create(lua, &bound, general)?)?;
        }
        let unknown = move |lua: &Lua, (_, key): (Value, Value)| {
            Err::<(), _>(mistakes::unknown(lua, &name, &key, T::FUNCTIONS))
        };
        metatable.raw_set("__index", lua.create_function(unknown)?)?;
        table.set_metatable(Some(metatable))?;
        Ok(table)
    }

    /// Links each reference in an argument to these prototypes, and refuses a name that they lack.
    /// Until this is called, any name passes. After a reload, call it again.
    pub fn set_prototypes(&self, prototypes: Catalog) {
        *self.0.options.lock().unwrap_or_else(PoisonError::into_inner) = SCRIPT_OPTIONS.catalog(prototypes);
    }

    /// Lends `target` to the functions while `run` runs. At any other time, a call of one that takes
    /// `self` is an error.
    ///
    /// A function may lend its own `self` again, to run scripts that call back.
    ///
    /// # Panics
    /// If another thread is lending to the same functions.
    #[inline]
    pub fn lend<R>(&self, target: &mut T, run: impl FnOnce() -> R) -> R {
        self.0.target.lend(target, run)
    }

    /// As [`lend`](Self::lend), with the `host` from which a function's `&mut` parameter is made.
    #[doc(hidden)]
    #[inline]
    pub fn lend_with_host<R>(&self, target: &mut T, host: &dyn Any, run: impl FnOnce() -> R) -> R {
        self.0.target.lend_with_host(target, host, run)
    }

    /// The full name of each function that has a parameter of the host's, with the id and the name of its type.
    #[doc(hidden)]
    pub fn host_types(&self) -> Vec<(String, TypeId, &'static str)> {
        let described =
            T::FUNCTIONS.iter().filter_map(|function| Some((function.name(), function.__host()?)));
        described.map(|(function, (id, name))| (format!("{}.{function}", self.0.name), id, name)).collect()
    }
}

impl<T: Api> Clone for Functions<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: Api> fmt::Debug for Functions<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Functions").field("name", &self.0.name).finish_non_exhaustive()
    }
}
