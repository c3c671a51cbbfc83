//! Finds the mods, and puts them in order.
//!
//! A package is a mod or a library. The rest of the crate knows one by its index in [`ModSet::packages`].

mod asset;
mod data_files;
mod dependency;
mod description;
mod files;
mod info;
mod installed;
mod mod_list;
mod order;
#[cfg(feature = "cache")]
mod read_log;
mod search;
mod source;
mod version;

use std::sync::Arc;

pub use asset::AssetPath;
pub(crate) use asset::Assets;
pub use dependency::parse_dependency;
pub(crate) use description::Describer;
pub use description::Description;
pub(crate) use files::Files;
#[cfg(feature = "tools")]
pub(crate) use files::is_clutter;
pub use info::ModInfo;
pub use installed::InstalledMod;
pub(crate) use installed::Inventory;
pub use order::ModOrder;
#[cfg(feature = "cache")]
pub(crate) use read_log::Reads;
pub(crate) use search::{Choose, Search};
pub use source::Source;

use crate::report::{Diagnostic, Diagnostics};

/// A mod or a library: files that scripts know as `__name__/..`.
#[doc(hidden)]
pub struct Package {
    pub name: String,
    pub files: Arc<Files>,
}

/// What a load runs.
#[doc(hidden)]
pub struct ModSet {
    /// The mods in load order.
    pub mods: Vec<ModInfo>,
    /// The files of each mod, and then of each library.
    pub packages: Vec<Package>,
    /// For each mod, the mods that it can count on.
    relied_on: Vec<order::Reliance>,
}

impl ModSet {
    /// Finds and orders the mods. A good result comes with its warnings.
    pub(crate) fn open(search: &Search<'_>) -> Result<(Self, Diagnostics), Diagnostics> {
        let inventory = Inventory::take(search);
        let enabled = inventory.mods.iter().filter(|found| found.is_enabled());
        let mut problems: Vec<_> =
            enabled.flat_map(|found| found.problems()).chain(&inventory.problems).cloned().collect();
        let mut libraries = Vec::new();
        for (number, folder) in (1..).zip(search.libraries) {
            match Files::folder(folder, search.file_size_limit) {
                Ok(files) => {
                    libraries.push(Package { name: format!("library {number}"), files: files.into() })
                }
                Err(problem) => problems.push(problem),
            }
        }
        if let Some(Err(message)) = search.content.map(|content| content.globs()) {
            problems.push(Diagnostic::error(format!("the game's set-up failed: {message}")));
        }
        // A mod that could not be read would also be reported as a missing dependency.
        if !problems.iter().all(Diagnostic::is_warning) {
            return Err(Diagnostics::new(problems));
        }
        let (mods, relied_on): (Vec<_>, _) = match inventory.ordered(search) {
            Ok(ordered) => ordered.into_iter().unzip(),
            Err(errors) => return Err(Diagnostics::new(errors.into_iter().chain(problems).collect())),
        };
        let packages = mods.iter().map(ModInfo::package).chain(libraries).collect();
        Ok((Self { mods, packages, relied_on }, Diagnostics::new(problems)))
    }

    /// Whether a mod can count on another being there, and having run first. It can count on itself.
    pub(crate) fn relies_on(&self, dependent: usize, other: usize) -> bool {
        dependent == other || self.relied_on[dependent].earlier.contains(&other)
    }

    /// Whether a mod can count on another being there, and so on what that did in an earlier stage.
    pub(crate) fn needs(&self, dependent: usize, other: usize) -> bool {
        self.relied_on[dependent].present.contains(&other)
    }

    /// The package and path by which a file is known. A library may lie inside a mod or inside another
    /// library, and its files must not run once under each name.
    pub(crate) fn home_of(&self, package: usize, path: String) -> (usize, String) {
        let library = &self.packages[package].files;
        let earlier = self.packages[..package].iter().enumerate().filter(|_| package >= self.mods.len());
        let mut homes =
            earlier.filter_map(|(home, outer)| Some((home, outer.files.same_file(library, &path)?)));
        homes.next().unwrap_or((package, path))
    }
}
