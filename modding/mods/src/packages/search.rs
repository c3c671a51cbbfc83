//! The game's choices that decide which mods are found, and in which order they load.

use std::path::PathBuf;

use super::{Describer, Files, InstalledMod, ModOrder, Source};
use crate::content::Content;
use crate::report::Diagnostic;

/// Says whether a mod loads.
pub(crate) type Choose = dyn Fn(&InstalledMod) -> bool + Send + Sync;

/// Most fields are what the `Loader` method of that name has set.
pub(crate) struct Search<'a> {
    pub(crate) sources: &'a [Source],
    pub(crate) libraries: &'a [PathBuf],
    pub(crate) describer: &'a Describer,
    pub(crate) choose: Option<&'a Choose>,
    pub(crate) first: &'a [String],
    pub(crate) order: ModOrder,
    pub(crate) content: Option<&'a Content>,
    /// The name of every script that runs without being required.
    pub(crate) scripts: Vec<&'a str>,
    pub(crate) file_size_limit: usize,
}

impl Search<'_> {
    /// A file that the player keeps beside the mods, from each folder of mods that has it.
    pub(crate) fn players_files(&self, name: &str, problems: &mut Vec<Diagnostic>) -> Vec<Files> {
        let folders = self.sources.iter().filter_map(|source| source.folder_of_mods(self));
        let found = folders.filter_map(|folder| Files::players(folder, name, self.file_size_limit));
        found.filter_map(|files| files.map_err(|warning| problems.push(warning)).ok()).collect()
    }
}
