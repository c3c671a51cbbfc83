//! Where mods come from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs, io};

use super::files::{Bytes, Files, INFO, is_clutter, is_like};
use crate::config::Config;
use crate::report::Diagnostic;

/// One mod, or a folder of them. Nothing is read until the load.
#[derive(Clone)]
pub struct Source(Origin);

#[derive(Clone)]
enum Origin {
    Embedded(BTreeMap<String, Bytes>),
    One(PathBuf),
    Many(PathBuf),
}

impl Source {
    /// A mod inside the game's binary: each file's path within the mod, and its content.
    ///
    /// ```
    /// let base = anno::mods::Source::embedded([
    ///     ("info.json", r#"{"name": "base", "version": "1.0.0"}"#),
    ///     ("data.lua", "require('prototypes.items')"),
    ///     ("prototypes/items.lua", "data.item.gear = {}"), // or include_str!(..)
    /// ]);
    /// ```
    pub fn embedded<P, B>(files: impl IntoIterator<Item = (P, B)>) -> Self
    where
        P: AsRef<Path>,
        B: AsRef<[u8]> + Send + Sync + 'static,
    {
        let named = |(path, bytes): (P, B)| {
            (path.as_ref().to_string_lossy().replace('\\', "/"), Arc::new(bytes) as Bytes)
        };
        Self(Origin::Embedded(files.into_iter().map(named).collect()))
    }

    /// One mod: a folder or a zip file.
    pub fn path(path: impl Into<PathBuf>) -> Self {
        Self(Origin::One(path.into()))
    }

    /// Every folder and `.zip` file in a folder. A folder with an `info.json` is one mod itself.
    pub fn all_in(folder: impl Into<PathBuf>) -> Self {
        Self(Origin::Many(folder.into()))
    }

    /// The file or folder whose changes matter.
    #[cfg(feature = "tools")]
    pub(crate) fn on_disk(&self) -> Option<&Path> {
        match &self.0 {
            Origin::Embedded(_) => None,
            Origin::One(path) | Origin::Many(path) => Some(path),
        }
    }

    pub(super) fn open(&self, config: &Config) -> Vec<Result<Files, Diagnostic>> {
        let size_limit = config.file_size_limit;
        let open = |path: &PathBuf| {
            let files =
                if path.is_file() { Files::zip(path, size_limit) } else { Files::folder(path, size_limit) };
            files.map(Files::unwrapped)
        };
        match &self.0 {
            Origin::Embedded(files) => vec![Ok(Files::embedded(files, size_limit))],
            Origin::One(path) => vec![open(path)],
            Origin::Many(path) if is_one_mod(path, &config.stages) => vec![open(path)],
            Origin::Many(folder) => match mods_in(folder) {
                Ok(paths) => {
                    paths.iter().map(open).chain(stray_file(folder, &config.stages).map(Err)).collect()
                }
                Err(error) => {
                    vec![Err(Diagnostic::error(format!(
                        "cannot read the mods folder `{}`: {error}",
                        folder.display()
                    )))]
                }
            },
        }
    }
}

/// A file at the top of `folder` that belongs in a mod: a stage script, or something like `info.json`.
fn file_of_a_mod(folder: &Path, stages: &[String]) -> Option<String> {
    let names = fs::read_dir(folder).ok()?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    names
        .filter(|found| stages.iter().map(String::as_str).chain([INFO]).any(|name| is_like(found, name)))
        .min()
}

/// Whether what was given as a folder of mods is one mod, perhaps with its `info.json` forgotten or misnamed.
fn is_one_mod(path: &Path, stages: &[String]) -> bool {
    let holds_mods =
        || mods_in(path).is_ok_and(|paths| paths.iter().any(|it| it.is_file() || it.join(INFO).exists()));
    path.is_file() || path.join(INFO).exists() || file_of_a_mod(path, stages).is_some() && !holds_mods()
}

fn stray_file(folder: &Path, stages: &[String]) -> Option<Diagnostic> {
    let path = folder.join(file_of_a_mod(folder, stages)?);
    let warning = Diagnostic::warning(format!("`{}` is in no mod, so it is not used", path.display()));
    Some(warning.help(format!("give it a folder of its own, with an {INFO}")))
}

fn mods_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (path, name) = (entry.path(), entry.file_name());
        let is_zip = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"));
        // A link that leads nowhere is a mod that the player expects to load.
        if !is_clutter(&name.to_string_lossy())
            && (is_zip || path.is_dir() || !path.exists() && path.is_symlink())
        {
            paths.push(path);
        }
    }
    paths.sort();
    Ok(paths)
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Origin::Embedded(files) => f.debug_tuple("Embedded").field(&files.keys()).finish(),
            Origin::One(path) => f.debug_tuple("Path").field(path).finish(),
            Origin::Many(folder) => f.debug_tuple("AllIn").field(folder).finish(),
        }
    }
}
