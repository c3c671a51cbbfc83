//! Loads a game's mods: folders of Lua go in, and linked prototypes come out, or a report that
//! names the mod, file and line that is wrong.
//!
//! Scripts run in a sandbox, and give the same result on every machine. [`Loader`] does the
//! loading, `Watcher` says when to do it again, and `cli` is a command line for modders.
//!
//! ```
//! use anno::mods::{Loader, Source};
//! use anno::{Prototypes, Reflect};
//!
//! #[derive(Reflect)]
//! struct Item {
//!     stack_size: u16,
//! }
//!
//! #[derive(Reflect)]
//! struct Data {
//!     item: Prototypes<Item>,
//! }
//!
//! let base = Source::embedded([
//!     ("info.json", r#"{"name": "base", "version": "1.0.0"}"#),
//!     ("data.lua", "data.item.gear = {stack_size = 100}"),
//! ]);
//! let loaded = Loader::<Data>::new().source(base).load()?;
//! assert_eq!(loaded.data.item.get("gear").unwrap().stack_size, 100);
//! # Ok::<(), anno::mods::Diagnostics>(())
//! ```

#[cfg(feature = "mods")]
#[doc(inline)]
pub use anno_cli as cli;
#[doc(inline)]
pub use anno_mods::*;
