//! A mod whose description has been read.

use std::sync::Arc;
use std::{fmt, io};

use anno_core::{Options, Reflect, Report, UnknownKeys};

use super::Search;
use super::dependency::{Dependency, check_name};
use super::files::{Files, is_like};
use super::version::Version;
use super::{Description, Package};
use crate::report::{Diagnostic, Diagnostics, Location};

/// A mod's name, its version and its files. Two are equal if their names and versions are.
///
/// ```
/// use anno::mods::{Loader, Source};
/// # #[derive(anno::Reflect)] struct Data {}
///
/// #[derive(anno::Reflect)]
/// struct Credits {
///     author: String,
/// }
///
/// let base = Source::embedded([
///     ("info.json", r#"{"name": "base", "version": "1.0.0", "author": "The studio"}"#),
///     ("locale/en.cfg", "gear=Gear"),
/// ]);
/// let loaded = Loader::<Data>::new().source(base).load()?;
/// let base = &loaded.mods[0];
/// assert_eq!(base.details::<Credits>()?.author, "The studio");
/// for name in base.files().filter(|name| name.starts_with("locale/")) {
///     assert_eq!(base.read(name)?, b"gear=Gear");
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct ModInfo {
    pub(crate) name: String,
    version: String,
    /// The name of the file that describes it, unless the game did.
    described_in: Option<String>,
    files: Arc<Files>,
}

impl ModInfo {
    /// The `name` in its `info.json`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The `version` in its `info.json`. It is empty for a mod that needs none and has none.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// The path of each file from the mod's root, with `/` between folders, in order.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.files.names()
    }

    /// Reads one of its [`files`](Self::files). As for `require`, letter case counts, no link is followed,
    /// nothing outside the mod can be named, and the loader's file size limit holds.
    pub fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        if !self.files.has(path) {
            return Err(io::Error::new(io::ErrorKind::NotFound, self.files.lacks(&self.name, path)));
        }
        self.files.read(path).map_err(|message| io::Error::other(format!("mod `{}`: {message}", self.name)))
    }

    /// Reads its `info.json` as the game's own type, or as a [`Value`](anno_core::Value). Keys that the type
    /// lacks are passed over.
    pub fn details<T: Reflect>(&self) -> Result<T, Diagnostics> {
        let Some(file) = &self.described_in else {
            return Err(Diagnostic::error("the game describes this mod, and no file")
                .in_mod(&self.name)
                .into());
        };
        let details = self.files.read_as::<T>(file, &Options::new().unknown_keys(UnknownKeys::Warn));
        details.map(|(details, _)| details).map_err(|problems| {
            Diagnostics::new(
                problems.into_iter().filter(|it| !it.is_warning()).map(|it| it.in_mod(&self.name)).collect(),
            )
        })
    }

    pub(crate) fn package(&self) -> Package {
        Package { name: self.name.clone(), files: self.files.clone() }
    }
}

impl PartialEq for ModInfo {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.version) == (&other.name, &other.version)
    }
}

impl Eq for ModInfo {}

impl fmt::Debug for ModInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ModInfo").field("name", &self.name).field("version", &self.version).finish()
    }
}

/// A mod with all that ordering it takes.
#[derive(Clone, Debug)]
pub(super) struct Mod {
    pub(super) info: ModInfo,
    pub(super) version: Version,
    /// `None` when the key is absent.
    pub(super) dependencies: Option<Vec<Dependency>>,
}

/// Why a folder or a zip file is not a mod that can load.
pub(super) struct BrokenMod {
    /// Its name, if that much could be read.
    pub(super) name: Option<String>,
    pub(super) problems: Vec<Diagnostic>,
}

impl From<Vec<Diagnostic>> for BrokenMod {
    fn from(problems: Vec<Diagnostic>) -> Self {
        Self { name: None, problems }
    }
}

impl Mod {
    /// `given` is the game's own description, which takes the place of a file.
    pub(super) fn read(
        mut files: Files,
        given: Option<&Description>,
        search: &Search<'_>,
    ) -> Result<Self, BrokenMod> {
        let described_in = given.is_none().then(|| search.describer.file.clone());
        let Description { name, version, dependencies } = match given {
            Some(description) => description.clone(),
            None => describe(&files, search)?,
        };
        let mut problems = Vec::new();
        let mut refuse = |text: &str, message| {
            problems.push(at_string(Diagnostic::error(message), &files, described_in.as_deref(), text));
        };
        check_name(&name).unwrap_or_else(|message| refuse(&name, message));
        if version.is_none()
            && given.is_none()
            && search.describer.read.is_none()
            && !search.first.contains(&name)
        {
            refuse(&name, r#"this mod has no version: add one, as in "version": "1.0.0""#.into());
        }
        let parsed = version.as_ref().map(|text| text.parse().map_err(|message| refuse(text, message)));
        let parsed = parsed.and_then(Result::ok).unwrap_or_else(Version::none);
        let dependencies = dependencies.map(|texts| {
            texts
                .iter()
                .filter_map(|text| text.parse().map_err(|message| refuse(text, message)).ok())
                .collect()
        });
        if !problems.is_empty() {
            return Err(BrokenMod { name: Some(name), problems });
        }
        files.name_embedded(&name);
        let info =
            ModInfo { name, version: version.unwrap_or_default(), described_in, files: Arc::new(files) };
        Ok(Self { info, version: parsed, dependencies })
    }

    pub(super) fn shown_root(&self) -> &str {
        self.info.files.shown_root()
    }

    /// An error at a string of the mod's description.
    pub(super) fn error(&self, text: &str, message: String) -> Diagnostic {
        let error = Diagnostic::error(message).in_mod(&self.info.name);
        at_string(error, &self.info.files, self.info.described_in.as_deref(), text)
    }

    /// Warns of a `Data.lua` or a `data.lua.txt`, which would otherwise do nothing in silence.
    pub(super) fn misnamed_files(&self, search: &Search<'_>) -> Vec<Diagnostic> {
        let files = &self.info.files;
        let misnamed =
            search.scripts.iter().copied().filter(|script| !files.has(script)).filter_map(|script| {
                let found = files.lookalike(script)?;
                let warning = Diagnostic::warning(format!("`{found}` does not run")).in_mod(&self.info.name);
                Some(warning.at(files.whole(found)).help(format!("name it exactly `{script}`")))
            });
        let is_content = |name: &str| search.content.is_some_and(|content| content.holds(name));
        let unread = files.names().filter_map(|found| {
            let meant = found.strip_suffix(".txt").filter(|meant| is_content(meant) && !is_content(found))?;
            let warning = Diagnostic::warning(format!("`{found}` is not read")).in_mod(&self.info.name);
            Some(warning.at(files.whole(found)).help(format!("name it exactly `{meant}`")))
        });
        misnamed.chain(unread).collect()
    }
}

fn describe(files: &Files, search: &Search<'_>) -> Result<Description, Vec<Diagnostic>> {
    let file = &search.describer.file;
    if !files.has(file) {
        return Err(vec![undescribed(files, search)]);
    }
    let failed = |message: String| vec![Diagnostic::error(message).at(files.whole(file))];
    let described = search.describer.describe(&files.read(file).map_err(failed)?);
    described.map_err(|error| match error.downcast::<Report>() {
        Ok(report) => files.problems_in(file, &report),
        Err(other) => failed(other.to_string()),
    })
}

fn undescribed(files: &Files, search: &Search<'_>) -> Diagnostic {
    let file = &search.describer.file;
    let message = format!("`{}` has no {file}", files.shown_root());
    let passed_over = Diagnostic::warning(format!("{message}, so it is not loaded as a mod"));
    let is_content = |name: &str| search.content.is_some_and(|content| content.holds(name));
    if let Some(found) = files.lookalike(file) {
        Diagnostic::error(message).help(format!("rename `{found}` to exactly `{file}`"))
    } else if let Some(deeper) =
        files.names().find(|name| name.rsplit('/').next().is_some_and(|it| is_like(it, file)))
    {
        passed_over.help(format!(
            "there is one at `{}`: move that folder up, beside the other mods",
            files.shown(deeper)
        ))
    } else if !search.scripts.iter().copied().any(|script| files.lookalike(script).is_some())
        && !files.names().any(is_content)
    {
        passed_over
    } else if search.describer.read.is_none() {
        Diagnostic::error(message).help(r#"add one that holds {"name": "my-mod", "version": "1.0.0"}"#)
    } else {
        Diagnostic::error(message)
    }
}

/// Points a diagnostic at a string in `file`.
fn at_string(diagnostic: Diagnostic, files: &Files, file: Option<&str>, string: &str) -> Diagnostic {
    let Some(file) = file else { return diagnostic };
    let quoted = format!("\"{string}\"");
    let location = files.text(file).and_then(|text| {
        let start = text.text.rfind(&quoted)?;
        Location::of_span(files.shown(file), &text, start..start + quoted.len())
    });
    diagnostic.at(location.unwrap_or_else(|| files.whole(file)))
}
