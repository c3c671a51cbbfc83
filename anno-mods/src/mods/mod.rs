//! Finds the mods, and puts them in order.

mod dependency;
mod files;
mod info;
mod order;
mod source;
mod version;

pub use dependency::parse_dependency;
pub(crate) use files::Files;
pub use info::ModInfo;
pub use source::Source;

use crate::report::{Diagnostic, Diagnostics};
use crate::settings::Settings;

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
    pub(crate) fn open(settings: &Settings) -> Result<Self, Diagnostics> {
        let (mut found, mut problems) = (Vec::new(), Vec::new());
        for files in settings.sources.iter().flat_map(|source| source.open(settings.file_size_limit)) {
            match files
                .map_err(|problem| vec![problem])
                .and_then(|files| info::Mod::read(files, &settings.stages))
            {
                Ok(found_mod) => {
                    problems.extend(found_mod.misnamed_scripts(&settings.stages));
                    found.push(found_mod);
                }
                Err(more) => problems.extend(more),
            }
        }
        let mut libraries = Vec::new();
        for (number, folder) in (1..).zip(&settings.libraries) {
            match Files::folder(folder, settings.file_size_limit) {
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
}
