//! The [`Loader`], and all that a game can choose on it.

#[cfg(feature = "cache")]
mod cache;
mod choosing;
mod explain;
mod pipeline;
#[cfg(feature = "runtime")]
mod play;
mod unknown_kinds;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anno_core::{Options, Value};
use anno_lua::mlua::{self, Lua};

use crate::config::{Config, Progress, Setup};
use crate::packages::Source;
use crate::{Content, Findings};
pub use pipeline::LoadedMods;
#[cfg(feature = "tools")]
pub(crate) use pipeline::{settings_stage, valid_data};

/// Loads mods into a game's data type `T`, a struct with a [`Prototypes`](anno_core::Prototypes)
/// field for each kind.
///
/// ```
/// use anno::mods::{Loader, Source};
///
/// #[derive(anno::Reflect)]
/// struct Data {
///     price: anno::Prototypes<u32>,
/// }
///
/// let base = Source::embedded([
///     ("info.json", r#"{"name": "base", "version": "1.0.0"}"#),
///     ("data.lua", "data.price.gear = 5"),
/// ]);
/// let sale = Source::embedded([
///     ("info.json", r#"{"name": "sale", "version": "1.0.0", "dependencies": ["base"]}"#),
///     ("data.lua", "data.price.gear = data.price.gear - 1"),
/// ]);
/// let loaded = Loader::<Data>::new().source(sale).source(base).load()?;
/// assert_eq!(loaded.data.price["gear"], 4);
/// assert_eq!(loaded.mods[1].name(), "sale");
/// # Ok::<(), anno::mods::Diagnostics>(())
/// ```
#[must_use]
pub struct Loader<T> {
    #[doc(hidden)]
    pub config: Config,
    pub(crate) rules: Vec<Arc<Rule<T>>>,
}

pub(crate) type Rule<T> = dyn Fn(&T, &mut Findings) + Send + Sync;

impl<T> Loader<T> {
    /// A loader with no mods and the default limits.
    pub fn new() -> Self {
        Self { config: Config::default(), rules: Vec::new() }
    }

    /// Adds a mod, or a folder of them. The order of these calls does not matter.
    pub fn source(mut self, source: Source) -> Self {
        self.config.sources.push(source);
        self
    }

    /// Adds a folder in which `require` looks after the mod's own files.
    pub fn library(mut self, folder: impl Into<PathBuf>) -> Self {
        self.config.libraries.push(folder.into());
        self
    }

    /// The scripts that run, in place of `data.lua`, `data-updates.lua` and `data-final-fixes.lua`.
    pub fn stages(mut self, files: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.config.stages = files.into_iter().map(Into::into).collect();
        self
    }

    /// Where scripts keep the table of kinds: `"data"` by default, or a way in from the globals such
    /// as `"data.raw"`. The loader makes the table, and a script may put its own there.
    pub fn root(mut self, path: impl Into<String>) -> Self {
        self.config.root = path.into();
        self
    }

    /// Has mods' JSON or TOML files loaded into `data`, each mod's just before its `data.lua`.
    pub fn content(mut self, content: Content) -> Self {
        self.config.content = Some(content);
        self
    }

    /// Whether mods may declare settings. Their `settings.lua`, `settings-updates.lua` and
    /// `settings-final-fixes.lua` then run first, in a state of their own.
    ///
    /// ```
    /// use anno::mods::{Loader, Source};
    ///
    /// #[derive(anno::Reflect)]
    /// struct Data {
    ///     stack_size: anno::Prototypes<u16>,
    /// }
    ///
    /// let base = Source::embedded([
    ///     ("info.json", r#"{"name": "base", "version": "1.0.0"}"#),
    ///     ("settings.lua", "data:extend{{type = 'int-setting', name = 'stack', default_value = 50}}"),
    ///     ("data.lua", "data.stack_size.gear = settings.startup.stack.value"),
    /// ]);
    /// let loaded = Loader::<Data>::new().source(base).settings(true).set("stack", 200).load()?;
    /// assert_eq!(loaded.data.stack_size["gear"], 200);
    /// # Ok::<(), anno::mods::Diagnostics>(())
    /// ```
    pub fn settings(mut self, are_on: bool) -> Self {
        self.config.has_settings = are_on;
        self
    }

    /// Gives a setting a value, in place of its default and of what `mod-settings.json` says. Text may stand
    /// for a number or a flag. A load fails if there is no such setting, or if the value is not allowed.
    pub fn set(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.config.chosen_settings.push((name.into(), value.into()));
        self
    }

    /// Adds a rule over the whole data, which runs once that has been read and linked without an error.
    /// It runs again when the lines are looked for, so it must find the same each time.
    ///
    /// ```
    /// use anno::mods::{Loader, Source};
    /// use anno::{Prototypes, Ref, Reflect};
    ///
    /// #[derive(Reflect)]
    /// struct Tech {
    ///     cost: u32,
    ///     after: Option<Ref<Tech>>,
    /// }
    ///
    /// #[derive(Reflect)]
    /// struct Data {
    ///     tech: Prototypes<Tech>,
    /// }
    ///
    /// let base = Source::embedded([
    ///     ("info.json", r#"{"name": "base", "version": "1.0.0"}"#),
    ///     ("data.lua", "data.tech.iron = {cost = 9}\ndata.tech.steel = {cost = 5, after = 'iron'}"),
    /// ]);
    /// let loader = Loader::<Data>::new().source(base).rule(|data, findings| {
    ///     for (name, tech) in data.tech.iter() {
    ///         if tech.after.as_ref().is_some_and(|after| data.tech[after].cost > tech.cost) {
    ///             findings.error(["tech", name, "cost"], "it costs less than what comes before it");
    ///         }
    ///     }
    /// });
    /// assert!(loader.load().is_err_and(|report| report.to_string().contains("__base__/data.lua:2")));
    /// ```
    pub fn rule(mut self, rule: impl Fn(&T, &mut Findings) + Send + Sync + 'static) -> Self {
        self.rules.push(Arc::new(rule));
        self
    }

    /// Adds a constant to the read-only `defines` table. A name such as `"collision.ground"` makes
    /// the tables on its way. If a [`setup`](Self::setup) step sets `defines` to a table, scripts find its
    /// entries too.
    pub fn define(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.config.defines.insert(name.into(), value.into());
        self
    }

    /// Adds a step that prepares the sandbox before any mod runs, to give scripts the game's own
    /// globals and functions.
    ///
    /// Finding the line of an error runs all scripts again in a new state. So the step must do the
    /// same each time, and keep its state in Lua.
    ///
    /// ```
    /// # #[derive(anno::Reflect)] struct Data {}
    /// let loader = anno::mods::Loader::<Data>::new().setup(|lua| {
    ///     let ticks = lua.create_function(|_, seconds: f64| Ok(seconds * 60.0))?;
    ///     lua.globals().set("ticks", ticks)
    /// });
    /// # loader.load().unwrap();
    /// ```
    pub fn setup(mut self, step: impl Fn(&Lua) -> mlua::Result<()> + Send + Sync + 'static) -> Self {
        self.config.setups.push(Setup::Rust(Arc::new(step)));
        self
    }

    /// Adds a [`setup`](Self::setup) step that is written in Lua.
    pub fn prelude(mut self, source: impl Into<String>) -> Self {
        self.config.setups.push(Setup::Lua(source.into()));
        self
    }

    /// Answers a `require` for which there is no file. `None` leaves it an error.
    pub fn require_fallback(
        mut self,
        fallback: impl Fn(&Lua, &str) -> mlua::Result<Option<mlua::Value>> + Send + Sync + 'static,
    ) -> Self {
        self.config.fallback = Some(Arc::new(fallback));
        self
    }

    /// Receives a mod's name and what it printed, which by default goes to stderr.
    pub fn on_print(mut self, print: impl Fn(&str, &str) + Send + Sync + 'static) -> Self {
        self.config.print = Arc::new(print);
        self
    }

    /// Is called on the loading thread ten times a second, for as long as a load lasts.
    pub fn on_progress(mut self, show: impl Fn(&Progress) + Send + Sync + 'static) -> Self {
        self.config.progress = Some(Arc::new(show));
        self
    }

    /// How much memory Lua may hold. The default is 1 GiB.
    pub fn memory_limit(mut self, bytes: usize) -> Self {
        self.config.memory_limit = bytes;
        self
    }

    /// How long all the scripts together may run. The default is 30 seconds.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.config.time_limit = limit;
        self
    }

    /// How large a script or an `info.json` may be, once unpacked. The default is 64 MiB.
    pub fn file_size_limit(mut self, bytes: usize) -> Self {
        self.config.file_size_limit = bytes;
        self
    }

    /// The limits on reading what the scripts built. The loader always links, and only
    /// [`deny_warnings`](Self::deny_warnings) makes an unknown key an error. The reading thread
    /// has 16 MiB of stack, so keep `max_stack` well below that.
    pub fn read_options(mut self, options: Options) -> Self {
        self.config.read_options = options;
        self
    }

    /// Whether a warning, such as an unknown key, fails the load.
    pub fn deny_warnings(mut self, deny: bool) -> Self {
        self.config.deny_warnings = deny;
        self
    }

    /// Whether to find the lines of warnings when there is no error. That runs the scripts a second
    /// time, so it is off by default.
    pub fn locate_warnings(mut self, locate: bool) -> Self {
        self.config.locate_warnings = locate;
        self
    }
}

impl<T> Default for Loader<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Clone for Loader<T> {
    fn clone(&self) -> Self {
        Self { config: self.config.clone(), rules: self.rules.clone() }
    }
}

impl<T> fmt::Debug for Loader<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Loader").field("sources", &self.config.sources).finish_non_exhaustive()
    }
}
