//! Where mods come from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs, io};

use super::files::{Bytes, Files, INFO, is_clutter};
use crate::report::Diagnostic;

/// One mod, or a folder of them. Nothing is read until the load.
#[derive(Clone)]
pub struct Source(Place);

#[derive(Clone)]
enum Place {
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
        Self(Place::Embedded(files.into_iter().map(named).collect()))
    }

    /// One mod: a folder or a zip file.
    pub fn path(path: impl Into<PathBuf>) -> Self {
        Self(Place::One(path.into()))
    }

    /// Every folder and `.zip` file in a folder. A folder with an `info.json` is one mod itself.
    pub fn all_in(folder: impl Into<PathBuf>) -> Self {
        Self(Place::Many(folder.into()))
    }

    /// The file or folder whose changes matter.
    pub(crate) fn on_disk(&self) -> Option<&Path> {
        match &self.0 {
            Place::Embedded(_) => None,
            Place::One(path) | Place::Many(path) => Some(path),
        }
    }

    pub(super) fn open(&self, size_limit: usize) -> Vec<Result<Files, Diagnostic>> {
        let open = |path: &PathBuf| {
            let files =
                if path.is_file() { Files::zip(path, size_limit) } else { Files::folder(path, size_limit) };
            files.map(Files::unwrapped)
        };
        match &self.0 {
            Place::Embedded(files) => vec![Ok(Files::embedded(files, size_limit))],
            Place::One(path) => vec![open(path)],
            Place::Many(path) if path.is_file() || path.join(INFO).exists() => vec![open(path)],
            Place::Many(folder) => match mods_in(folder) {
                Ok(paths) => paths.iter().map(open).collect(),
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
            Place::Embedded(files) => f.debug_tuple("Embedded").field(&files.keys()).finish(),
            Place::One(path) => f.debug_tuple("Path").field(path).finish(),
            Place::Many(folder) => f.debug_tuple("AllIn").field(folder).finish(),
        }
    }
}
