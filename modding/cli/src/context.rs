//! What every subcommand is given.

use anno_core::Reflect;
use anno_mods::{LoadedMods, Loader};

use crate::failure::Failure;
use crate::terminal::Terminal;

/// What a subcommand works with.
pub(crate) struct Context<T> {
    /// The program's name.
    pub(crate) name: &'static str,
    /// The game's loader, with the common options applied.
    pub(crate) loader: Loader<T>,
    pub(crate) terminal: Terminal,
}

impl<T: Reflect + Send> Context<T> {
    /// Loads the mods, and shows any warnings.
    pub(crate) fn load(&self) -> Result<LoadedMods<T>, Failure> {
        let loaded = self.loader.load()?;
        self.terminal.report(&loaded.warnings);
        Ok(loaded)
    }
}
