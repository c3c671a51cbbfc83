//! The options of a [`Loader`](crate::Loader) that do not depend on the game's data type.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anno_core::__private::outline::Play;
use anno_core::__private::words::printable;
use anno_core::{Options, Value};
use anno_lua::mlua::{self, Lua};

use crate::content::Content;
use crate::packages::{Choose, Describer, ModOrder, Search, Source};

/// The scripts of the settings stage, in order.
pub(crate) const SETTINGS_SCRIPTS: [&str; 3] =
    ["settings.lua", "settings-updates.lua", "settings-final-fixes.lua"];

type RustStep = dyn Fn(&Lua) -> mlua::Result<()> + Send + Sync;
type Fallback = dyn Fn(&Lua, &str) -> mlua::Result<Option<mlua::Value>> + Send + Sync;
type Print = dyn Fn(&str, &str) + Send + Sync;
type ShowProgress = dyn Fn(&Progress) + Send + Sync;

/// One of the game's own steps that prepare the sandbox.
#[derive(Clone)]
pub(crate) enum Setup {
    Rust(Arc<RustStep>),
    Lua(String),
}

/// Where the result of a load is kept, and the game's version of its own code.
#[cfg(feature = "cache")]
#[derive(Clone)]
pub(crate) struct Cache {
    pub(crate) file: PathBuf,
    pub(crate) version: String,
}

#[derive(Clone)]
#[doc(hidden)]
pub struct Config {
    pub(crate) sources: Vec<Source>,
    pub describer: Describer,
    pub(crate) choose: Option<Arc<Choose>>,
    /// The names of the game's own mods, in the order in which they load.
    pub(crate) first: Vec<String>,
    pub(crate) order: ModOrder,
    pub(crate) content: Option<Content>,
    pub(crate) has_settings: bool,
    pub chosen_settings: Vec<(String, Value)>,
    /// The settings that the command line names more than once.
    pub settings_given_twice: Vec<String>,
    pub(crate) libraries: Vec<PathBuf>,
    pub(crate) stages: Vec<String>,
    /// The way from the globals to the table of kinds, such as `data.raw`.
    pub root: String,
    /// By dotted name, such as `collision.ground`.
    pub(crate) defines: BTreeMap<String, Value>,
    pub(crate) setups: Vec<Setup>,
    pub(crate) fallback: Option<Arc<Fallback>>,
    pub(crate) print: Arc<Print>,
    pub(crate) progress: Option<Arc<ShowProgress>>,
    #[cfg(feature = "cache")]
    pub(crate) cache: Option<Cache>,
    pub memory_limit: usize,
    pub time_limit: Duration,
    pub(crate) file_size_limit: usize,
    pub read_options: Options,
    pub deny_warnings: bool,
    pub(crate) locate_warnings: bool,
    /// Whether this is `check`, which also looks for mistakes that do not show in the data.
    pub is_checking: bool,
    /// What control scripts find. Only the tools look at it.
    pub play: Play,
    /// Whether the game's command line has `run`, which the reference then mentions.
    #[cfg(feature = "tools")]
    pub has_run_command: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            sources: Vec::new(),
            describer: Describer::default(),
            choose: None,
            first: Vec::new(),
            order: ModOrder::default(),
            content: None,
            has_settings: false,
            chosen_settings: Vec::new(),
            settings_given_twice: Vec::new(),
            libraries: Vec::new(),
            stages: ["data.lua", "data-updates.lua", "data-final-fixes.lua"].map(String::from).into(),
            root: "data".into(),
            defines: BTreeMap::new(),
            setups: Vec::new(),
            fallback: None,
            print: Arc::new(|mod_name, text| _ = io::stderr().write_all(printed(mod_name, text).as_bytes())),
            progress: None,
            #[cfg(feature = "cache")]
            cache: None,
            memory_limit: 1 << 30,
            time_limit: Duration::from_secs(30),
            file_size_limit: 64 << 20,
            read_options: Options::new(),
            deny_warnings: false,
            locate_warnings: false,
            is_checking: false,
            play: Play::default(),
            #[cfg(feature = "tools")]
            has_run_command: false,
        }
    }
}

impl Config {
    /// The choices that decide which mods are found.
    pub(crate) fn search(&self) -> Search<'_> {
        let settings = SETTINGS_SCRIPTS.into_iter().filter(|_| self.has_settings);
        let control = self.play.events.is_some().then_some("control.lua");
        Search {
            sources: &self.sources,
            libraries: &self.libraries,
            describer: &self.describer,
            choose: self.choose.as_deref(),
            first: &self.first,
            order: self.order,
            content: self.content.as_ref(),
            scripts: self.stages.iter().map(String::as_str).chain(settings).chain(control).collect(),
            file_size_limit: self.file_size_limit,
        }
    }

    /// The mods and libraries that are on disk, and so can change.
    #[cfg(feature = "tools")]
    pub fn watched(&self) -> impl Iterator<Item = &std::path::Path> {
        self.sources.iter().filter_map(Source::on_disk).chain(self.libraries.iter().map(PathBuf::as_path))
    }
}

/// What a mod printed, with its name in front of every line and nothing that a terminal acts on.
#[doc(hidden)]
pub fn printed(mod_name: &str, text: &str) -> String {
    let safe =
        |line: &str| line.split('\t').map(|cell| printable(cell.into())).collect::<Vec<_>>().join("\t");
    text.split('\n').map(|line| format!("[{mod_name}] {}\n", safe(line))).collect()
}

/// How far a load has come.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// What is going on, such as `running __base__/data.lua`.
    pub activity: String,
    /// How many of the mods' stage scripts have finished.
    pub done: usize,
    /// How many there are.
    pub total: usize,
}
