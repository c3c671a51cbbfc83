//! What a mod says of itself, in `info.json` or in a game's own file.

use std::error::Error;
use std::sync::Arc;

use anno_derive::Reflect;

/// A mod's name, version and dependencies, for a game that does not keep them in `info.json`.
///
/// See [`Loader::describe_with`](crate::Loader::describe_with) and [`Source::described`](crate::Source::described).
///
/// ```
/// let description = anno::mods::Description::new("magic").version("1.2.0").dependencies(["base >= 1.0"]);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Description {
    pub(super) name: String,
    pub(super) version: Option<String>,
    pub(super) dependencies: Option<Vec<String>>,
}

impl Description {
    /// A mod with no version, which loads after `base` if there is one.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), version: None, dependencies: None }
    }

    /// Its version, as in `info.json`.
    pub fn version(mut self, version: impl Into<String>) -> Self {
        self.version = Some(version.into());
        self
    }

    /// Its dependencies, as in `info.json`.
    pub fn dependencies(mut self, dependencies: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.dependencies = Some(dependencies.into_iter().map(Into::into).collect());
        self
    }
}

type Read = dyn Fn(&[u8]) -> Result<Description, Box<dyn Error>> + Send + Sync;

/// The file that makes a folder a mod, and how to read it.
#[derive(Clone)]
#[doc(hidden)]
pub struct Describer {
    pub file: String,
    /// `None` for `info.json`'s own rules.
    pub read: Option<Arc<Read>>,
}

impl Default for Describer {
    fn default() -> Self {
        Self { file: "info.json".into(), read: None }
    }
}

#[derive(Reflect)]
#[anno(crate = anno_core, allow_unknown)]
struct InfoFile {
    #[anno(required)]
    name: String,
    version: Option<String>,
    dependencies: Option<Vec<String>>,
}

impl Describer {
    pub(super) fn describe(&self, bytes: &[u8]) -> Result<Description, Box<dyn Error>> {
        if let Some(read) = &self.read {
            return read(bytes);
        }
        let InfoFile { name, version, dependencies } = anno_json::from_slice(bytes)?;
        Ok(Description { name, version, dependencies })
    }
}
