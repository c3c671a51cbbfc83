//! What the Lua language server needs to know of a game: its types, its globals and its sandbox.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use anno_core::outline::{KindOutline, Outline, Syntax};
use anno_core::{Reflect, Value};
use anno_lua::definitions::source::{index, is_identifier, key, literal, quoted, tables_on_the_way};
use anno_lua::definitions::{Definitions, inner_name};
use anno_lua::mlua::{self, Lua};

use crate::Loader;
use crate::config::{Config, Setup};
use crate::root::Root;

const SANDBOX: &str = r#"
--- The version of each mod that is loaded, by name.
---@type table<string, string>
mods = {}

--- Copies a table and every table inside it.
---@generic T
---@param value T
---@return T
function table.deepcopy(value) end
"#;

const SETTINGS: &str = r#"
--- The value of each of the mods' settings, by name.
---@type { startup: table<string, { value: any }>, global: table<string, { value: any }> }
settings = {}

--- What `settings.lua` declares.
---@class anno.setting
---@field type "bool-setting"|"int-setting"|"double-setting"|"string-setting"
---@field name string
---@field setting_type? "startup"|"runtime-global"|"runtime-per-user"
---@field default_value boolean|number|string
---@field minimum_value? number
---@field maximum_value? number
---@field allowed_values? (number|string)[]
"#;

/// What control scripts find.
const PLAY: &str = if cfg!(feature = "runtime") { include_str!("runtime/definitions.lua") } else { "" };

/// Settings under which the language server knows what the sandbox lacks.
#[cfg(feature = "tools")]
pub(crate) fn luarc() -> String {
    let version: String = Lua::new().globals().get("_VERSION").expect("every Lua has it");
    format!(
        r#"{{
  "runtime.version": "{version}",
  "runtime.builtin": {{ "debug": "disable", "io": "disable", "os": "disable" }},
  "workspace.checkThirdParty": false
}}"#
    )
}

impl<T: Reflect + Send> Loader<T> {
    /// A definition file for the Lua language server, with the game's types, `data`, `defines`,
    /// `mods` and the globals that [`setup`](Self::setup) adds. It runs no mod.
    pub fn definitions(&self) -> String {
        let outline = Outline::of(T::SHAPE);
        let types = Definitions::new(&outline);
        let data = data(&outline, &types, T::SHAPE, &self.config);
        let host_globals =
            self.host_globals().into_iter().map(|(name, ty)| format!("\n---@type {ty}\n{name} = nil\n"));
        let settings = if self.config.has_settings { SETTINGS } else { "" };
        [types.text, data, defines(&self.config.defines), SANDBOX.into(), settings.into(), PLAY.into()]
            .into_iter()
            .chain(host_globals)
            .collect()
    }

    /// Found by looking at a sandbox before and after the host's steps.
    fn host_globals(&self) -> BTreeMap<String, &'static str> {
        let snapshots = Arc::new(Mutex::new(Vec::new()));
        let taken = snapshots.clone();
        let snapshot = Arc::new(move |lua: &Lua| {
            let typed = |(name, value): (String, mlua::Value)| {
                (name, if value.is_function() { "function" } else { "any" })
            };
            let globals: BTreeMap<_, _> = lua.globals().pairs().flatten().map(typed).collect();
            taken.lock().expect("nothing panics under this lock").push(globals);
            Ok(())
        });
        let mut bare = self.clone();
        (bare.config.sources, bare.config.first, bare.config.chosen_settings) = Default::default();
        bare.config.setups.insert(0, Setup::Rust(snapshot.clone()));
        bare.config.setups.push(Setup::Rust(snapshot));
        // Without mods the data may well be incomplete, which does not matter here.
        _ = bare.load();
        let snapshots = snapshots.lock().expect("nothing panics under this lock");
        let [before, after, ..] = &snapshots[..] else { return BTreeMap::new() };
        let added = after.iter().filter(|(name, _)| !before.contains_key(*name) && is_identifier(name));
        added.map(|(name, ty)| (name.clone(), *ty)).collect()
    }
}

/// The root, whose kinds always exist and whose prototypes may say where `extend` files them.
fn data(
    outline: &Outline,
    types: &Definitions<'_>,
    shape: &'static anno_core::shape::Shape,
    config: &Config,
) -> String {
    let (mut classes, mut fields, mut listed) = (String::new(), String::new(), Vec::new());
    let kinds = outline.kinds();
    for (position, root_kind) in Root::of(shape).kinds.iter().enumerate() {
        let is_it = |kind: &&KindOutline<'_>| kind.path.len() == 1 && kind.name() == root_kind.key;
        let Some(kind) = kinds.iter().find(is_it) else { continue };
        let mut ty = types.type_of(kind.prototype);
        if matches!(kind.prototype, Syntax::Named(index) if matches!(outline.types()[*index].syntax, Syntax::Table(_)))
        {
            let class = inner_name("data", kind.name(), position);
            classes += &format!("\n---@class {class}: {ty}\n");
            classes.extend(
                (!root_kind.reads("type")).then(|| format!("---@field type? {}\n", quoted(kind.name()))),
            );
            classes.extend((!root_kind.reads("name")).then_some("---@field name? string\n"));
            ty = class;
        }
        fields += &anno_lua::definitions::source::comment(kind.path[0].docs());
        fields += &format!("---@field {} table<string, {ty}>\n", key(kind.name()));
        listed.push(ty);
    }
    listed.extend(config.has_settings.then(|| "anno.setting".to_owned()));
    let is_class = matches!(outline.root(), Syntax::Named(_))
        && matches!(outline.resolve(outline.root()), Syntax::Table(_));
    let parent = if is_class { format!(": {}", types.type_of(outline.root())) } else { String::new() };
    let listed = if listed.is_empty() { "table".into() } else { listed.join("|") };
    let (outer, root) = tables_on_the_way(&config.root);
    format!(
        "{classes}\n{outer}---@class data{parent}\n{fields}{root} = {{}}\n\n\
         --- Files each prototype under its `type` and `name`.\n\
         ---@param prototypes ({listed})[]\n\
         ---@overload fun(prototypes: ({listed})[])\n\
         function {root}:extend(prototypes) end\n"
    )
}

/// Each table is a class, so that a misspelt constant is flagged.
fn defines(constants: &BTreeMap<String, Value>) -> String {
    let (mut text, mut tables) = (String::new(), Vec::new());
    for (name, value) in constants {
        let mut way = String::from("defines");
        for step in name.split('.') {
            if !tables.contains(&way) {
                let class =
                    if way.contains('[') { format!("defines._{}", tables.len()) } else { way.clone() };
                text += &format!("\n---@class {class}\n{way} = {{}}\n");
                tables.push(way.clone());
            }
            way += &index(step);
        }
        text += &format!("{way} = {}\n", literal(value));
    }
    text
}
