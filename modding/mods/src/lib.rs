//! Loads a game's mods: folders of Lua go in, and linked prototypes come out, or a report that
//! names the mod, file and line that is wrong.
//!
//! Scripts run in a sandbox, and give the same result on every machine. [`Loader`] does the
//! loading, [`Watcher`] says when to do it again, and [`cli`] is a command line for modders.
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
#![forbid(unsafe_code)]
// Without a Lua that suits, the facade says so in one message.
#![cfg(feature = "loader")]

#[cfg(feature = "tools")]
pub mod cli;
#[cfg(feature = "runtime")]
pub mod runtime;

mod asset;
mod blame;
mod config;
mod content;
mod editor;
mod loader;
mod manifest;
mod packages;
#[cfg(feature = "tools")]
mod reference;
#[cfg(any(feature = "cache", feature = "runtime", feature = "tools"))]
mod replace;
mod report;
mod root;
mod rules;
mod run;
mod settings;
mod syntax;
mod text;
#[cfg(feature = "tools")]
mod watch;

pub use asset::AssetPath;
pub use blame::Change;
pub use config::Progress;
pub use content::Content;
pub use loader::{LoadedMods, Loader};
pub use manifest::{Manifest, Mismatch};
#[doc(hidden)]
pub use packages::parse_dependency;
pub use packages::{Description, InstalledMod, ModInfo, ModOrder, Source};
pub use report::{Diagnostic, Diagnostics, Location};
pub use rules::Findings;
pub use settings::{Setting, SettingType, Settings};
#[cfg(feature = "tools")]
pub use watch::Watcher;
