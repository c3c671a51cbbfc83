//! Prototypes in JSON and TOML files, and templates among them.
//!
//! Rust reads each file into Lua tables. `entries.lua` finds the prototypes in those, and `templates.lua` and
//! `modifiers.lua` build them in `data`, because a parent may be a table that a script has made or changed.

mod amounts;
mod canonical;
mod comments;
mod fields;
mod format;

use std::sync::{Arc, OnceLock};

pub(crate) use amounts::Operation;
pub(crate) use fields::{KindFields, TypeAt};
pub(crate) use format::Format;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

/// The Lua half, in the order of loading.
pub(crate) const PARTS: [&str; 3] =
    [include_str!("entries.lua"), include_str!("modifiers.lua"), include_str!("templates.lua")];

/// Which of a mod's files hold prototypes, and the keys that they use. Give it to
/// [`Loader::content`](crate::Loader::content).
///
/// ```
/// use anno::mods::{Content, Loader, Source};
///
/// #[derive(anno::Reflect)]
/// struct Monster {
///     hp: u32,
/// }
///
/// #[derive(anno::Reflect)]
/// struct Data {
///     monster: anno::Prototypes<Monster>,
/// }
///
/// let base = Source::embedded([
///     ("info.json", r#"{"name": "base", "version": "1.0.0"}"#),
///     ("monsters.json", r#"[
///         {"type": "monster", "id": "brute", "copy-from": "zombie", "proportional": {"hp": 1.5}},
///         {"type": "monster", "id": "zombie", "hp": 80}
///     ]"#),
/// ]);
/// let content = Content::new(["**/*.json"]).name_key("id").parent_key("copy-from").modifiers(true);
/// let loaded = Loader::<Data>::new().source(base).content(content).load()?;
/// assert_eq!(loaded.data.monster["brute"].hp, 120);
/// # Ok::<(), anno::mods::Diagnostics>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Content {
    patterns: Vec<String>,
    compiled: Arc<OnceLock<Result<GlobSet, String>>>,
    pub(crate) kind_key: String,
    pub(crate) name_key: String,
    pub(crate) parent_key: String,
    pub(crate) abstract_key: String,
    has_modifiers: bool,
    pub(crate) related_kinds: Vec<Vec<String>>,
    pub(crate) numbers_unnamed: bool,
}

impl Content {
    /// The files whose paths within a mod match any of these globs, in any letter case. One that ends in `.toml`
    /// is TOML, which needs the `toml` feature, and any other is JSON.
    pub fn new(patterns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            patterns: patterns.into_iter().map(Into::into).collect(),
            compiled: Arc::default(),
            kind_key: "type".into(),
            name_key: "name".into(),
            parent_key: "parent".into(),
            abstract_key: "abstract".into(),
            has_modifiers: false,
            related_kinds: Vec::new(),
            numbers_unnamed: false,
        }
    }

    /// The key that gives an object's kind, in place of `type`.
    pub fn kind_key(mut self, key: impl Into<String>) -> Self {
        self.kind_key = key.into();
        self
    }

    /// The key that gives an object's name, in place of `name`. A list of names makes one prototype for each.
    pub fn name_key(mut self, key: impl Into<String>) -> Self {
        self.name_key = key.into();
        self
    }

    /// The key that names a parent, in place of `parent`.
    pub fn parent_key(mut self, key: impl Into<String>) -> Self {
        self.parent_key = key.into();
        self
    }

    /// The key that marks a template, in place of `abstract`. Its value is `true`, or the template's name.
    pub fn abstract_key(mut self, key: impl Into<String>) -> Self {
        self.abstract_key = key.into();
        self
    }

    /// Whether `relative`, `proportional`, `extend` and `delete` are modifiers. By default they are plain keys.
    pub fn modifiers(mut self, are_on: bool) -> Self {
        self.has_modifiers = are_on;
        self
    }

    /// Lets a prototype of any of these kinds have a parent of another. Its own kind is tried first.
    pub fn related_kinds(mut self, kinds: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.related_kinds.push(kinds.into_iter().map(Into::into).collect());
        self
    }

    /// Whether an object without a name gets one such as `__base__/speech.json#3`. By default it is an error.
    /// Such an object is kept as it is written, and cannot have a parent.
    pub fn number_unnamed(mut self, number: bool) -> Self {
        self.numbers_unnamed = number;
        self
    }

    /// The keys that a content file has for templates, beside a prototype's fields.
    pub(crate) fn template_keys(&self) -> impl Iterator<Item = &str> {
        [&*self.parent_key, &*self.abstract_key].into_iter().chain(self.modifier_keys().iter().copied())
    }

    /// The modifiers that are on, in the order in which they apply.
    pub(crate) fn modifier_keys(&self) -> &'static [&'static str] {
        if self.has_modifiers { &["relative", "proportional", "extend", "delete"] } else { &[] }
    }

    #[cfg(feature = "tools")]
    pub(crate) fn patterns(&self) -> &[String] {
        &self.patterns
    }

    /// The globs, or why one of them is wrong.
    pub(crate) fn globs(&self) -> Result<&GlobSet, &String> {
        let compile = || {
            let mut set = GlobSetBuilder::new();
            for pattern in &self.patterns {
                set.add(GlobBuilder::new(pattern).literal_separator(true).case_insensitive(true).build()?);
            }
            set.build()
        };
        self.compiled.get_or_init(|| compile().map_err(|error| error.to_string())).as_ref()
    }

    /// Whether a file of this path within a mod is content.
    pub(crate) fn holds(&self, path: &str) -> bool {
        path != "info.json" && self.globs().is_ok_and(|globs| globs.is_match(path))
    }
}
