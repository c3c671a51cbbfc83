//! What the mod loader tells this crate about a game.

use std::collections::{BTreeMap, HashMap};

use anno_core::__private::outline::PlayOutline;
use anno_core::outline::{KindOutline, Outline};
use anno_core::value::Key;
use anno_core::{Path, Value};

/// All that a reference or a first mod is made from.
pub struct Subject<'a> {
    /// The game's choices, and its mods.
    pub game: Game<'a>,
    /// What anno gives its scripts.
    pub globals: Globals<'a>,
    /// Its types.
    pub outline: Outline,
    /// What its control scripts find.
    pub play: PlayOutline,
    /// The prototypes of all the mods.
    pub data: &'a Value,
    /// The prototypes of the base mods alone, on which the examples build.
    pub base_data: &'a Value,
    /// Reads a value as the game's data, and gives the path of each problem.
    pub check: &'a dyn Fn(&Value) -> Vec<Path>,
}

/// What the reference says of a game beside its types.
#[derive(Debug)]
pub struct Game<'a> {
    /// The game's name, which is also its command.
    pub name: &'a str,
    /// Whether that command can play the game, with `run` and `test`.
    pub has_run_command: bool,
    /// The way from the globals to the table of kinds, such as `data.raw`.
    pub root: &'a str,
    /// The scripts that run, in order.
    pub stages: &'a [String],
    /// The constants, by dotted name.
    pub defines: &'a BTreeMap<String, Value>,
    /// The file that describes a mod, if the game has one of its own in place of `info.json`.
    pub own_description: Option<&'a str>,
    /// How mods are ordered where their dependencies leave a choice, as in "by name".
    pub order: &'a str,
    /// The mods that the data comes from, in load order.
    pub mods: Vec<Mod>,
    /// The mods that are installed, and broken.
    pub left_out: Vec<String>,
    /// Why the installed mods do not load. It is empty if they do.
    pub report: String,
    /// For each kind, the origin of each prototype, by the prototype's name. It is empty if no script has run.
    pub origins: &'a [HashMap<String, Origin>],
    /// The settings that the mods declare, if the game has settings.
    pub settings: Option<Vec<Setting>>,
    /// The game's content files, if it has those.
    pub content: Option<ContentFiles<'a>>,
}

/// The globals that anno gives scripts, as definitions for the Lua language server.
#[derive(Clone, Copy, Debug)]
pub struct Globals<'a> {
    /// What every script finds.
    pub library: &'a str,
    /// What control scripts find.
    pub control: &'a str,
    /// The methods of `world`.
    pub world: &'a str,
    /// The methods of a vector.
    pub vector: &'a str,
    /// What a mod's tests find.
    pub tests: &'a str,
}

/// A mod that has loaded.
#[derive(Debug)]
pub struct Mod {
    /// Its name.
    pub name: String,
    /// Its version, which may be empty.
    pub version: String,
    /// Whether it is a part of the game, on which other mods build.
    pub is_base: bool,
}

/// Who added a prototype, and how the data scripts have left it.
#[derive(Debug)]
pub struct Origin {
    /// The mod that added it. What the game's set-up adds has none.
    pub author: Option<String>,
    /// The Lua expression that gives it in a data script.
    pub place: String,
    /// What that expression gives.
    pub written: Option<Value>,
}

/// A setting that a mod declares.
#[derive(Debug)]
pub struct Setting {
    /// Its name.
    pub name: String,
    /// The mod that declares it.
    pub author: Option<String>,
    /// The table of `settings` in which scripts find it, if they do.
    pub section: Option<&'static str>,
    /// The value with which the data was loaded.
    pub value: Value,
    /// Its default.
    pub default: Value,
    /// The least and the greatest value.
    pub bounds: [Option<Value>; 2],
    /// The only values that it takes, if it lists those.
    pub allowed: Option<Vec<Value>>,
}

/// Which of a mod's files hold prototypes, and the keys that they use.
#[derive(Debug)]
pub struct ContentFiles<'a> {
    /// The globs.
    pub patterns: &'a [String],
    /// The path of a JSON file that one of them matches.
    pub example_path: Option<String>,
    /// The key that names a parent.
    pub parent_key: &'a str,
    /// The key that marks a template.
    pub abstract_key: &'a str,
    /// Whether `relative` and the like are modifiers.
    pub has_modifiers: bool,
}

impl Game<'_> {
    /// The script in which a mod adds its prototypes.
    pub(crate) fn data_script(&self) -> &str {
        let usual = self.stages.iter().find(|stage| *stage == "data.lua");
        usual.or(self.stages.first()).map_or("data.lua", String::as_str)
    }

    pub(crate) fn base_mods(&self) -> impl Iterator<Item = &Mod> {
        self.mods.iter().filter(|found| found.is_base)
    }

    pub(crate) fn origin(&self, kind: usize, name: &str) -> Option<&Origin> {
        self.origins.get(kind)?.get(name)
    }
}

/// The prototypes of a kind.
pub(crate) fn table_of<'a>(kind: &KindOutline<'_>, data: &'a Value) -> Option<&'a BTreeMap<Key, Value>> {
    match kind.path.iter().try_fold(data, |table, entry| table.get(entry.names.written))? {
        Value::Map(prototypes) => Some(prototypes),
        _ => None,
    }
}

/// The keys that lead to a kind, with dots between.
pub(crate) fn kind_title(kind: &KindOutline<'_>) -> String {
    let keys: Vec<_> = kind.path.iter().map(|entry| entry.names.written).collect();
    if keys.is_empty() { kind.name().into() } else { keys.join(".") }
}
