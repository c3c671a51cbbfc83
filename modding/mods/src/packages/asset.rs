//! A field that names one of a mod's files.

use std::cell::Cell;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use anno_core::{context, suggest};
use anno_derive::Reflect;

use super::ModSet;

/// A suggestion searches all of a mod's files, and a report shows only so many problems.
const MOST_SUGGESTIONS: usize = 300;

/// The path of a file in a mod, such as `"__base__/graphics/gear.png"`.
///
/// The loader checks that the file is there, with exactly this letter case. Any other read checks only the form.
///
/// ```
/// use anno::mods::{AssetPath, Loader, Source};
///
/// #[derive(anno::Reflect)]
/// struct Data {
///     icon: anno::Prototypes<AssetPath>,
/// }
///
/// let base = Source::embedded([
///     ("info.json", r#"{"name": "base", "version": "1.0.0"}"#),
///     ("data.lua", "data.icon.gear = '__base__/gear.svg'"),
///     ("gear.svg", "<svg/>"),
/// ]);
/// let loaded = Loader::<Data>::new().source(base).load()?;
/// assert_eq!(loaded.read(&loaded.data.icon["gear"])?, b"<svg/>");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect)]
#[anno(crate = anno_core, text = "__base__/graphics/gear.png")]
pub struct AssetPath {
    mod_name: String,
    path: String,
}

impl AssetPath {
    /// The mod that holds the file.
    pub fn mod_name(&self) -> &str {
        &self.mod_name
    }

    /// The file's path within that mod.
    pub fn path(&self) -> &str {
        &self.path
    }
}

impl FromStr for AssetPath {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.contains('\\') {
            return Err("write `/` between folders".into());
        }
        let parts = text.strip_prefix("__").and_then(|rest| rest.split_once("__/"));
        let (mod_name, path) = parts.ok_or("begin with the mod's name, as in `__my-mod__/`")?;
        if path.split('/').any(|part| matches!(part, "" | "." | "..")) {
            return Err("a path goes straight from the mod's root to a file".into());
        }
        let asset = Self { mod_name: mod_name.into(), path: path.into() };
        context::get::<Assets>().map_or(Ok(()), |assets| assets.check(&asset))?;
        Ok(asset)
    }
}

impl fmt::Display for AssetPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "__{}__/{}", self.mod_name, self.path)
    }
}

/// The files that paths may name. The loader provides it as the context of a read.
pub(crate) struct Assets {
    set: Arc<ModSet>,
    suggestions: Cell<usize>,
}

impl Assets {
    pub(crate) fn new(set: Arc<ModSet>) -> Self {
        Self { set, suggestions: Cell::new(0) }
    }

    fn check(&self, AssetPath { mod_name, path }: &AssetPath) -> Result<(), String> {
        let Some(package) = self.set.mods.iter().position(|found| found.name() == mod_name) else {
            let closest = suggest(mod_name, self.set.mods.iter().map(|found| found.name()));
            let advice = closest.map(|closest| format!("; did you mean `{closest}`?"));
            return Err(format!("no mod `{mod_name}` is loaded{}", advice.unwrap_or_default()));
        };
        let files = &self.set.packages[package].files;
        if files.has(path) {
            files.refuse_link(path)
        } else if self.suggestions.replace(self.suggestions.get() + 1) < MOST_SUGGESTIONS {
            Err(files.lacks(mod_name, path))
        } else {
            Err(format!("mod `{mod_name}` has no such file"))
        }
    }
}
