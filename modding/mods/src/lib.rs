//! The mod loader: finding mods, running their data scripts, and blame. Games use it as `anno::mods`.
//!
//! A load passes through the modules in this order. `loader` leads it, with the options in `config`.
//!
//! | Module | Job |
//! |---|---|
//! | `packages` | finds the mods, lists their files and puts them in order |
//! | `settings` | gives each setting that the mods declare its value |
//! | `run`, `content` | run the scripts in a sandbox, and load JSON and TOML files beside them |
//! | `blame` | after an error in the data, runs the scripts again to find its line |
//! | `report` | holds and draws the errors and warnings |
//!
//! `manifest` and `tools` work on a load, and `control` finds the files that `anno-play` runs. `syntax`, `text` and
//! `replace` are helpers for Lua source, text and files.
#![forbid(unsafe_code)]
// Without a Lua that suits, the facade says so in one message.
#![cfg(feature = "lua54")]
// Some items are `pub` only for `anno-play` or `anno-cli`, whose feature may be off.
#![cfg_attr(not(all(feature = "runtime", feature = "tools")), allow(unreachable_pub))]

mod blame;
mod config;
mod content;
#[cfg(feature = "runtime")]
#[doc(hidden)]
mod control;
mod loader;
mod manifest;
mod packages;
#[cfg(any(feature = "cache", feature = "runtime", feature = "tools"))]
mod replace;
mod report;
#[doc(hidden)]
mod run;
mod settings;
mod syntax;
mod text;
mod tools;

pub use blame::Change;
pub use config::Progress;
pub use content::Content;
pub use loader::{LoadedMods, Loader};
pub use manifest::{Manifest, Mismatch};
pub use packages::{AssetPath, Description, InstalledMod, ModInfo, ModOrder, Source};
pub use report::{Diagnostic, Diagnostics, Findings, Location};
pub use settings::{Setting, SettingType, Settings};
#[cfg(feature = "tools")]
pub use tools::watch::Watcher;

/// What `anno-play` and `anno-cli` need of the loader. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::packages::parse_dependency;
    #[cfg(any(feature = "runtime", feature = "tools"))]
    pub use crate::replace::replace_file;
    #[cfg(feature = "runtime")]
    pub use crate::{
        blame::locate_each,
        control::{CLIENT, CONTROL, Migration, Renames, misplaced_migrations, syntax_errors, test_files},
        report::MOST_KEPT,
        run::{Frame, Plan, Quotes, Run, Script, ScriptId, note_limits, play::functions},
        syntax::{Token, tokens},
    };
    #[cfg(feature = "tools")]
    pub use crate::{
        config::printed,
        manifest::{INTEGER_KEYS, version_of},
        report::{LocationKeys, printed_line},
        tools::editor::workspace::{EditorFile, HEADER, definitions_name},
    };
}
