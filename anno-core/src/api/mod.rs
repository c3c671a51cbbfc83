//! Functions that scripts can call, as tools and backends see them.
//!
//! `#[anno::api]` on an `impl` block implements [`Api`]. A backend such as `anno::lua::api` then makes
//! the functions callable, and a tool can describe them from their shapes and doc comments. An [`Interface`] has all
//! that scripts find: the tables of functions, and the methods and properties of objects.
//!
//! ```
//! use anno::api::{Api, ValueType};
//!
//! struct Game {
//!     coins: u32,
//! }
//!
//! #[anno::api]
//! impl Game {
//!     /// Pays the player.
//!     fn pay(&mut self, #[anno(default = 1)] coins: u32) -> u32 {
//!         self.coins += coins;
//!         self.coins
//!     }
//! }
//!
//! let pay = &Game::FUNCTIONS[0];
//! assert_eq!((pay.name(), pay.docs()), ("pay", "Pays the player."));
//! assert_eq!(pay.parameters()[0].default_value(), Some(1.into()));
//! assert!(matches!(pay.result(), Some(ValueType::Reflected(shape)) if shape.name() == "u32"));
//! ```

mod argument;
mod block;
pub(crate) mod call;
mod event;
mod function;
mod host;
pub(crate) mod interface;
mod receiver;
mod result;
mod state;

pub use block::Owner;
pub use function::{Function, Parameter, ValueType};
pub use interface::{Group, Interface, Property};

/// A type with functions for scripts. `#[anno::api]` on one of its `impl` blocks implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no functions for scripts",
    note = "put `#[anno::api]` on an `impl {Self}` block"
)]
pub trait Api: Sized + 'static {
    /// The doc comment of the `impl` block.
    const DOCS: &'static str;

    /// That block's functions, in the order of their declaration. [`Interface`] also has its properties, and the
    /// blocks that it includes.
    const FUNCTIONS: &'static [Function];

    #[doc(hidden)]
    const __BLOCK: &'static block::Block;

    /// The value with its type erased, if the type is known to implement `Reflect`.
    #[doc(hidden)]
    fn __reflected(&mut self) -> state::Reflected<'_> {
        None
    }
}
