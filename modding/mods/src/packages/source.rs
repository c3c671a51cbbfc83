//! Where mods come from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs, io};

use super::Description;
use super::Search;
use super::files::{Bytes, Files, is_clutter, is_like, names_in};
use crate::report::Diagnostic;

/// The extensions of archives that a player may take for mods, and that are not read.
const OTHER_ARCHIVES: [&str; 8] = ["7z", "rar", "tar", "gz", "tgz", "bz2", "xz", "zst"];

/// One mod, or a folder of them. Nothing is read until the load.
#[derive(Clone)]
pub struct Source {
    origin: Origin,
    description: Option<Description>,
}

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
        Self::of(Origin::Embedded(files.into_iter().map(named).collect()))
    }

    /// One mod: a folder or a zip file.
    pub fn path(path: impl Into<PathBuf>) -> Self {
        Self::of(Origin::One(path.into()))
    }

    /// Every folder and `.zip` file in a folder. A folder with an `info.json` is one mod itself.
    ///
    /// The player's `mod-list.json` and `mod-settings.json` are read from this folder too.
    pub fn all_in(folder: impl Into<PathBuf>) -> Self {
        Self::of(Origin::Many(folder.into()))
    }

    /// Makes this one mod that the game describes, so that it needs no `info.json`.
    ///
    /// ```
    /// use anno::mods::{Description, Source};
    ///
    /// let core = Source::path("data/json").described(Description::new("core"));
    /// ```
    #[must_use]
    pub fn described(self, description: Description) -> Self {
        Self { description: Some(description), ..self }
    }

    fn of(origin: Origin) -> Self {
        Self { origin, description: None }
    }

    /// The file or folder whose changes matter.
    #[cfg(feature = "tools")]
    pub(crate) fn on_disk(&self) -> Option<&Path> {
        match &self.origin {
            Origin::Embedded(_) => None,
            Origin::One(path) | Origin::Many(path) => Some(path),
        }
    }

    /// The folder, if this is one that holds mods and is not itself a mod.
    pub(crate) fn folder_of_mods(&self, search: &Search<'_>) -> Option<&Path> {
        let Origin::Many(folder) = &self.origin else { return None };
        let is_mod = |path: &Path| path.is_file() || path.join(&search.describer.file).exists();
        // With a mod's files and no mod in it, it is one mod whose description is missing or misnamed.
        let is_undescribed_mod = || {
            file_of_a_mod(folder, search).is_some()
                && !mods_in(folder).is_ok_and(|paths| paths.iter().any(|it| is_mod(it)))
        };
        (self.description.is_none() && !is_mod(folder) && !is_undescribed_mod()).then_some(folder)
    }

    /// Lists the files of each mod. What concerns no one mod goes to `problems`.
    pub(super) fn open(&self, search: &Search<'_>, problems: &mut Vec<Diagnostic>) -> Vec<Opened<'_>> {
        let (size_limit, description) = (search.file_size_limit, self.description.as_ref());
        let open = |path: &PathBuf| {
            let files =
                if path.is_file() { Files::zip(path, size_limit) } else { Files::folder(path, size_limit) };
            let files =
                files.map(|it| if description.is_some() { it } else { it.unwrapped(&search.describer.file) });
            Opened { location: path.display().to_string(), files, description }
        };
        let folder = match (&self.origin, self.folder_of_mods(search)) {
            (_, Some(folder)) => folder,
            (Origin::One(path) | Origin::Many(path), _) => return vec![open(path)],
            (Origin::Embedded(files), _) => {
                let files = Files::embedded(files, size_limit);
                return vec![Opened { location: files.shown_root().into(), files: Ok(files), description }];
            }
        };
        problems.extend(file_of_a_mod(folder, search).map(|name| {
            let warning = format!("`{}` is in no mod, so it is not used", folder.join(name).display());
            Diagnostic::warning(warning)
                .help(format!("give it a folder of its own, with its {}", search.describer.file))
        }));
        problems.extend(other_archives_in(folder).map(|path| {
            Diagnostic::warning(format!("`{}` is not a zip file, so it is not loaded", path.display()))
                .help("if it is a mod, unpack it into a folder there")
        }));
        let paths = mods_in(folder).map_err(|error| {
            problems.push(Diagnostic::error(format!(
                "cannot read the mods folder `{}`: {error}",
                folder.display()
            )));
        });
        paths.unwrap_or_default().iter().map(open).collect()
    }
}

/// A folder or a zip file that should be a mod.
pub(super) struct Opened<'a> {
    pub(super) location: String,
    pub(super) files: Result<Files, Diagnostic>,
    pub(super) description: Option<&'a Description>,
}

/// A file at the top of `folder` that belongs in a mod: a stage script, or something like `info.json`.
fn file_of_a_mod(folder: &Path, search: &Search<'_>) -> Option<String> {
    let belongs = |found: &String| {
        search.scripts.iter().copied().chain([&*search.describer.file]).any(|name| is_like(found, name))
    };
    names_in(folder).into_iter().find(belongs)
}

fn other_archives_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let is_archive = |path: &PathBuf| {
        let extension = path.extension().unwrap_or_default();
        OTHER_ARCHIVES.iter().any(|known| extension.eq_ignore_ascii_case(known)) && path.is_file()
    };
    let names = names_in(folder).into_iter().filter(|name| !is_clutter(name));
    names.map(|name| folder.join(name)).filter(is_archive)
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
        match &self.origin {
            Origin::Embedded(files) => f.debug_tuple("Embedded").field(&files.keys()).finish(),
            Origin::One(path) => f.debug_tuple("Path").field(path).finish(),
            Origin::Many(folder) => f.debug_tuple("AllIn").field(folder).finish(),
        }
    }
}
