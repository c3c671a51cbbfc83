//! Finds the mods, and puts them in order.

mod dependency;
mod files;
mod info;
mod order;
mod source;
mod version;

pub use dependency::parse_dependency;
pub(crate) use files::Files;
#[cfg(feature = "tools")]
pub(crate) use files::is_clutter;
pub use info::ModInfo;
pub use source::Source;

use crate::config::Config;
use crate::report::{Diagnostic, Diagnostics};

/// A mod or a library: files that scripts know as `__name__/..`.
pub(crate) struct Package {
    pub(crate) name: String,
    pub(crate) files: Files,
}

/// What a load runs.
pub(crate) struct ModSet {
    /// The mods in load order.
    pub(crate) mods: Vec<ModInfo>,
    /// The files of each mod, and then of each library.
    pub(crate) packages: Vec<Package>,
    pub(crate) warnings: Vec<Diagnostic>,
}

impl ModSet {
    pub(crate) fn open(config: &Config) -> Result<Self, Diagnostics> {
        let (mut found, mut problems) = (Vec::new(), Vec::new());
        for files in config.sources.iter().flat_map(|source| source.open(config)) {
            match files
                .map_err(|problem| vec![problem])
                .and_then(|files| info::Mod::read(files, &config.stages))
            {
                Ok(found_mod) => {
                    problems.extend(found_mod.misnamed_scripts(&config.stages));
                    found.push(found_mod);
                }
                Err(more) => problems.extend(more),
            }
        }
        let mut libraries = Vec::new();
        for (number, folder) in (1..).zip(&config.libraries) {
            match Files::folder(folder, config.file_size_limit) {
                Ok(files) => libraries.push(Package { name: format!("library {number}"), files }),
                Err(problem) => problems.push(problem),
            }
        }
        // A mod that could not be read would also be reported as a missing dependency.
        if !problems.iter().all(Diagnostic::is_warning) {
            return Err(Diagnostics::new(problems));
        }
        let ordered = match order::sort(found) {
            Ok(ordered) => ordered,
            Err(errors) => return Err(Diagnostics::new(errors.into_iter().chain(problems).collect())),
        };
        let mods = ordered.iter().map(|found| found.info.clone()).collect();
        let packages = ordered.into_iter().map(|found| Package { name: found.info.name, files: found.files });
        Ok(Self { mods, packages: packages.chain(libraries).collect(), warnings: problems })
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
