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
mod bound;
mod general_call;
pub(crate) mod handle;
mod install;
mod quick_call;

use std::any::{Any, TypeId};
use std::fmt;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex, PoisonError};

use anno_core::Catalog;
use anno_core::api::{Api, Interface};
use anno_core::shape::Shape;
use mlua::{Lua, Result, Table};

use self::bound::{Prototypes, Shared};
use crate::origin::SCRIPT_OPTIONS;
use crate::raw::Loan;
use crate::view::View;

/// The functions of `T` for Lua, and the `T` that they are called on while it is [lent](Self::lend).
///
/// Clones share everything. The [module's page](self) has an example.
pub struct Functions<T: Api>(Arc<Shared>, PhantomData<fn(T) -> T>);

impl<T: Api> Functions<T> {
    /// `name` is what scripts call the table of functions. Messages use it.
    pub fn new(name: &str) -> Self {
        Self::of_side(name, false)
    }

    /// The functions for scripts that run on one player's machine, in a Lua state of their own. Those can call what is
    /// marked `client`, and nothing that changes the game.
    #[doc(hidden)]
    pub fn for_client(name: &str) -> Self {
        Self::of_side(name, true)
    }

    fn of_side(name: &str, is_client: bool) -> Self {
        let options = Mutex::new(SCRIPT_OPTIONS);
        Self(Arc::new(Shared { name: name.into(), game: Loan::default(), options, is_client }), PhantomData)
    }

    /// A new table of all the functions, to be given to scripts. A misspelt name in it is an error. This also gives the
    /// state's objects, views and entities their methods and properties.
    ///
    /// A script can change the table that it gets, so make one for each script that must not affect the others.
    ///
    /// Fails if a method or a property has the name of a field, a component or a table, which would hide it.
    pub fn table(&self, lua: &Lua) -> Result<Table> {
        if self.0.is_client {
            lua.set_app_data(handle::ClientState);
        }
        let interface = Interface::of::<T>();
        install::members(lua, &self.0, &interface, &[])?;
        install::tables(lua, &self.0, &interface)
    }

    /// Gives a Lua state the methods and properties, as [`table`](Self::table) does. A save can then also name the object
    /// types that these `roots` hold.
    #[doc(hidden)]
    pub fn install(&self, lua: &Lua, roots: &[&'static Shape]) -> Result<()> {
        let held = roots.iter().flat_map(|root| root.reachable()).filter(|shape| shape.is_object());
        install::members(lua, &self.0, &Interface::of::<T>(), &Vec::from_iter(held))
    }

    /// Links each reference in an argument to these prototypes, and refuses a name that they lack.
    /// Until this is called, any name passes. After a reload, call it again.
    pub fn set_prototypes(&self, prototypes: Catalog) {
        *self.0.options.lock().unwrap_or_else(PoisonError::into_inner) = SCRIPT_OPTIONS.catalog(prototypes);
    }

    /// As [`set_prototypes`](Self::set_prototypes), for a [shared](View::shared) view of the data. In this Lua state, a
    /// property that is a reference then gives the prototype, and not only its name.
    pub fn show_prototypes(&self, lua: &Lua, data: &View) -> Result<()> {
        *self.0.options.lock().unwrap_or_else(PoisonError::into_inner) = data.0.origin.script_options()?;
        lua.set_app_data(Prototypes(data.clone()));
        Ok(())
    }

    /// Lends `target` to the functions while `run` runs. At any other time, a call of one that takes
    /// the game is an error.
    ///
    /// A function may lend the game again, to run scripts that call back.
    ///
    /// # Panics
    /// If another thread is lending to the same functions.
    #[inline]
    pub fn lend<R>(&self, target: &mut T, run: impl FnOnce() -> R) -> R {
        self.0.game.lend(target, run)
    }

    /// As [`lend`](Self::lend), with the `host` from which a function's `&mut` parameter is made.
    #[doc(hidden)]
    #[inline]
    pub fn lend_with_host<R>(&self, target: &mut T, host: &dyn Any, run: impl FnOnce() -> R) -> R {
        self.0.game.lend(target, || self.0.game.add_host(host, run))
    }

    /// As [`lend_with_host`](Self::lend_with_host), for functions that only read the game.
    #[doc(hidden)]
    #[inline]
    pub fn show_with_host<R>(&self, target: &T, host: &dyn Any, run: impl FnOnce() -> R) -> R {
        self.0.game.lend_to_read(target, || self.0.game.add_host(host, run))
    }

    /// Each function that has a parameter of the host's: its full name, the id and the name of that type, and whether the
    /// function is marked `client`.
    #[doc(hidden)]
    pub fn host_types(&self) -> Vec<(String, TypeId, &'static str, bool)> {
        let mut found = Vec::new();
        for group in Interface::of::<T>().groups() {
            found.extend(group.all_functions().filter_map(|function| {
                let (id, name) = function.__host()?;
                Some((
                    format!("{}.{}", group.name(&self.0.name), function.name()),
                    id,
                    name,
                    function.is_client(),
                ))
            }));
        }
        found
    }
}

impl<T: Api> Clone for Functions<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<T: Api> fmt::Debug for Functions<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Functions").field("name", &self.0.name).finish_non_exhaustive()
    }
}
