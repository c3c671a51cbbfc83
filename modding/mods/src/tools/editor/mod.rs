//! What the Lua language server needs to know of a game: its types, its globals and its sandbox.

mod interface;
mod play;
#[cfg(feature = "tools")]
pub(crate) mod workspace;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use anno_core::outline::{KindOutline, Outline, Syntax, Table};
use anno_core::{Reflect, Value};
use anno_lua::__private::{
    Definitions, comment, index, inner_name, is_identifier, key, literal, quoted, tables_on_the_way,
};
use anno_lua::mlua::{self, Lua};

use super::globals;
use crate::config::{Config, Setup};
use crate::run::Root;
use crate::{Loader, SettingType, Settings};

const SETTINGS: &str = r#"
--- What `settings.lua` declares.
---@class anno.setting
---@field type "bool-setting"|"int-setting"|"double-setting"|"string-setting"|"color-setting"
---@field name string
---@field setting_type? "startup"|"runtime-global"|"runtime-per-user"
---@field default_value boolean|number|string|table
---@field minimum_value? number
---@field maximum_value? number
---@field allowed_values? (number|string)[]
---@field hidden? any
---@field forced_value? boolean|number|string|table # The value of a hidden setting.

---@class anno.settings.undeclared
---@field [string] { value: any }
"#;

impl<T: Reflect + Send> Loader<T> {
    /// A definition file for the Lua language server, with the game's types, `data`, `defines`,
    /// `mods`, `settings`, the globals that [`setup`](Self::setup) adds, and what control scripts find.
    /// Of the mods it runs only the scripts that declare settings, and does without those if they fail.
    ///
    /// LuaLS passes over a file of more than 500 KB, so the subcommand `types` cuts this into several.
    pub fn definitions(&self) -> String {
        let (outline, play) = Outline::with_play(T::SHAPE, self.config.play);
        let mut types = Definitions::new(&outline);
        if cfg!(feature = "runtime") || play.has_control_scripts() || play.components.is_some() {
            play::add(&mut types, &outline, &play);
        }
        let data = data(&outline, &types, T::SHAPE, &self.config);
        let host_globals =
            self.host_globals().into_iter().map(|(name, ty)| format!("\n---@type {ty}\n{name} = nil\n"));
        let settings = self.config.has_settings.then(|| {
            let plan = self.clone().on_print(|_, _| {}).plan().ok();
            settings(&plan.and_then(|(plan, _)| plan.settings.clone()).unwrap_or_default())
        });
        [
            types.text,
            data,
            defines(&self.config.defines),
            settings.unwrap_or_default(),
            globals::LIBRARY.into(),
        ]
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
        let mut in_list = ty.clone();
        if let Syntax::Named(index) = kind.prototype
            && let Syntax::Table(table) = &outline.types()[*index].syntax
        {
            let class = inner_name("data", kind.name(), position);
            let type_field = format!("---@field type? {}\n", quoted(kind.name()));
            classes += &format!("\n---@class {class}: {ty}\n");
            classes.extend((!root_kind.reads("type")).then_some(type_field.as_str()));
            classes.extend((!root_kind.reads("name")).then_some("---@field name? string\n"));
            in_list = format!("{class}.listed");
            if takes_anything(table) {
                classes += &format!("\n---@class {in_list}\n{type_field}{}", declared_fields(types, table));
            } else if root_kind.reads("type") {
                classes += &format!("\n---@class {in_list}: {class}\n{type_field}");
            } else {
                in_list.clone_from(&class);
            }
            ty = class;
        }
        fields += &comment(kind.path[0].docs());
        fields += &format!("---@field {} table<string, {ty}>\n", key(kind.name()));
        listed.push(in_list);
    }
    listed.extend(config.has_settings.then(|| "anno.setting".to_owned()));
    let is_class = matches!(outline.root(), Syntax::Named(_))
        && matches!(outline.resolve(outline.root()), Syntax::Table(_));
    let parent = if is_class { format!(": {}", types.type_of(outline.root())) } else { String::new() };
    let listed = if listed.is_empty() { "table".into() } else { listed.join("|") };
    let (outer, root) = tables_on_the_way(&config.root);
    // Each table on the way to the root has `extend`, as `data` does where the root is `data.raw`.
    let holders = outer.lines().filter_map(|line| line.strip_suffix(" = {}")).chain([root.as_str()]);
    let extend = |holder| {
        format!(
            "\n--- Files each prototype under its `type` and `name`.\n\
             ---@param prototypes anno.prototype[]\n\
             ---@overload fun(prototypes: anno.prototype[])\n\
             function {holder}:extend(prototypes) end\n"
        )
    };
    format!(
        "{classes}\n---@alias anno.prototype {listed}\n\n{outer}---@class data{parent}\n{fields}{root} = {{}}\n{}",
        holders.map(extend).collect::<String>()
    )
}

/// Whether a table's class allows any value under any key. In the list that `extend` takes, LuaLS checks a key against
/// all the kinds at once, so one such class there would let every mistake through.
fn takes_anything(table: &Table) -> bool {
    match table.rest.as_ref().map(|rest| rest.syntax.unbounded()) {
        Some(Syntax::Map { value, .. }) => matches!(**value, Syntax::Any),
        _ => table.allows_unknown || table.entries.iter().any(|entry| entry.names.ignores_case),
    }
}

/// The lines of a class with only the keys that `table` names, apart from `type`.
fn declared_fields(types: &Definitions<'_>, table: &Table) -> String {
    let mut lines = String::new();
    for entry in &table.entries {
        let (docs, ty) = (comment(entry.docs()), types.type_of(&entry.syntax));
        let names = entry.names.all().filter(|name| *name != "type");
        lines.extend(names.map(|name| format!("{docs}---@field {}? {ty}\n", key(name))));
    }
    lines
}

/// Each declared setting has its type. Others pass, since a mod may be declaring them just now. They come from
/// a parent class, because beside `[string]` LuaLS forgets the type of a key in quotes.
fn settings(declared: &Settings) -> String {
    let class = |name: &str, wanted: SettingType| {
        let fields =
            declared.iter().filter(|(_, setting)| setting.setting_type == wanted).map(|(name, setting)| {
                let ty = match &setting.default {
                    Value::Bool(_) => "boolean",
                    Value::Int(_) => "integer",
                    Value::Float(_) => "number",
                    Value::Map(_) => "{ r: number, g: number, b: number, a: number }",
                    _ => "string",
                };
                let default = comment(&format!("Default: `{}`.", literal(&setting.default)));
                format!("{default}---@field {} {{ value: {ty} }}\n", key(name))
            });
        format!("\n---@class anno.settings.{name}: anno.settings.undeclared\n{}", fields.collect::<String>())
    };
    format!(
        "{SETTINGS}{}{}{}\n--- The value of each of the mods' settings, by name.\n---@class anno.settings\n\
         ---@field startup anno.settings.startup\n---@field global anno.settings.global\n\
         --- This player's own, for `client.lua`.\n---@field player anno.settings.player\nsettings = {{}}\n",
        class("startup", SettingType::Startup),
        class("global", SettingType::RuntimeGlobal),
        class("player", SettingType::RuntimePerUser),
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
