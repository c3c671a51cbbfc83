//! The mod loader: finding mods, running their data scripts, and blame. Games use it as `anno::mods`.
#![forbid(unsafe_code)]
// Without a Lua that suits, the facade says so in one message.
#![cfg(feature = "lua54")]

mod asset;
mod blame;
mod config;
mod content;
#[cfg(feature = "runtime")]
#[doc(hidden)]
mod control;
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
#[doc(hidden)]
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

/// What `anno-play` and `anno-cli` need of the loader. It may change in any release.
#[doc(hidden)]
pub mod __private {
    #[cfg(any(feature = "runtime", feature = "tools"))]
    pub use crate::replace::replace_file;
    #[cfg(feature = "runtime")]
    pub use crate::{
        blame::locate_each,
        control::{CONTROL, Migration, Renames, misplaced_migrations, syntax_errors},
        rules::MOST_KEPT,
        run::{Frame, Plan, Quotes, Run, Script, ScriptId, note_limits, play::functions},
        syntax::{Token, tokens},
    };
    #[cfg(feature = "tools")]
    pub use crate::{
        config::printed,
        editor::workspace::{EditorFile, HEADER, definitions_name},
        manifest::{INTEGER_KEYS, version_of},
        packages::is_clutter,
        report::{LocationKeys, printed_line},
    };
}
