//! The files that make an editor complete and check the mods in a folder.

use anno_core::shape::{Kind, Shape};
use anno_core::{Reflect, Value};
use anno_json::__private::{ContentKeys, content_schema};
use anno_lua::__private::{is_identifier, literal};
use anno_lua::mlua::Lua;

use crate::config::Config;
use crate::{Content, Loader};

/// LuaLS passes over a file of more than 500 KB.
const LONGEST_DEFINITIONS: usize = 400_000;

/// Each file of definitions begins with this.
#[doc(hidden)]
pub const HEADER: &str = "---@meta _\n";

// A name that begins with a dot is no part of a mod, so no glob for content files can match these.
pub(crate) const PLUGIN: &str = ".luals-plugin.lua";
const CONTENT_SCHEMA: &str = ".content.schema.json";

/// One file of a workspace.
#[doc(hidden)]
pub struct EditorFile {
    pub name: String,
    pub text: String,
    /// For a file of settings, which may hold the modder's own: the generated file that it must name.
    pub points_to: Option<&'static str>,
}

/// The name of a file of definitions. They count from 1.
#[doc(hidden)]
pub fn definitions_name(number: usize) -> String {
    if number == 1 { "prototypes.d.lua".into() } else { format!("prototypes-{number}.d.lua") }
}

impl<T: Reflect + Send> Loader<T> {
    #[doc(hidden)]
    pub fn editor_files(&self) -> Vec<EditorFile> {
        let generated = |name: String, text| EditorFile { name, text, points_to: None };
        let settings =
            |name: &str, text, target| EditorFile { name: name.into(), text, points_to: Some(target) };
        let parts = (1..).zip(split(&self.definitions()));
        let mut files: Vec<_> =
            parts.map(|(number, text)| generated(definitions_name(number), text)).collect();

        files.push(generated(PLUGIN.into(), plugin(&self.config)));
        files.push(settings(".luarc.json", luarc(), PLUGIN));

        if let Some(content) = &self.config.content {
            files.push(generated(CONTENT_SCHEMA.into(), content_schema(T::SHAPE, &keys(content))));
            // The folder may be one mod, or hold many.
            let anywhere =
                content.patterns().iter().map(|glob| format!("**/{}", glob.trim_start_matches("**/")));
            let (toml, json): (Vec<_>, Vec<_>) =
                anywhere.partition(|glob| glob.to_lowercase().ends_with(".toml"));
            let description = &self.config.describer.file;
            files.extend(
                (!json.is_empty())
                    .then(|| settings(".vscode/settings.json", vscode(json, description), CONTENT_SCHEMA)),
            );
            files.extend((!toml.is_empty()).then(|| settings(".taplo.toml", taplo(toml), CONTENT_SCHEMA)));
        }
        files
    }
}

fn plugin(config: &Config) -> String {
    let global = config.root.split('.').next().filter(|name| is_identifier(name)).unwrap_or("data");
    let events = match config.play.events.map(Shape::kind) {
        Some(Kind::Enum(choices)) => {
            Value::Map(choices.variants().iter().map(|it| (it.name().into(), true.into())).collect())
        }
        _ => Value::Null,
    };
    include_str!("plugin.lua").replace("ROOT", global).replacen("EVENTS", &literal(&events), 1)
}

/// Cuts definitions into files that LuaLS reads. An empty line stands between two definitions, and in none.
fn split(definitions: &str) -> Vec<String> {
    let mut files = vec![String::new()];
    for definition in definitions.split_inclusive("\n\n") {
        match files.last_mut() {
            Some(file) if file.len() + definition.len() <= LONGEST_DEFINITIONS => *file += definition,
            _ => files.push(format!("{HEADER}\n{definition}")),
        }
    }
    files
}

fn keys(content: &Content) -> ContentKeys<'_> {
    ContentKeys {
        kind: &content.kind_key,
        name: &content.name_key,
        parent: &content.parent_key,
        template: &content.abstract_key,
        modifiers: content.modifier_keys(),
    }
}

/// Settings under which the language server knows what the sandbox lacks.
fn luarc() -> String {
    let version: String = Lua::new().globals().get("_VERSION").expect("every Lua has it");
    format!(
        r#"{{
  "runtime.version": "{version}",
  "runtime.builtin": {{ "debug": "disable", "io": "disable", "os": "disable", "package": "disable" }},
  "runtime.plugin": "{PLUGIN}",
  "workspace.checkThirdParty": false
}}
"#
    )
}

/// A list of strings, as JSON and TOML both write it.
fn list(globs: impl IntoIterator<Item = String>) -> String {
    anno_json::to_string(&Value::List(globs.into_iter().map(Value::from).collect()))
        .expect("they are strings")
}

fn vscode(globs: Vec<String>, description: &str) -> String {
    let others = [description, "mod-list.json", "mod-settings.json", ".*", ".vscode/*"]
        .map(|name| format!("!**/{name}"));
    let globs = list(globs.into_iter().chain(others));
    format!("{{\n  \"json.schemas\": [{{ \"fileMatch\": {globs}, \"url\": \"./{CONTENT_SCHEMA}\" }}]\n}}\n")
}

fn taplo(globs: Vec<String>) -> String {
    format!(
        "[[rule]]\ninclude = {}\nexclude = [\"**/.*\"]\nschema.path = \"./{CONTENT_SCHEMA}\"\n",
        list(globs)
    )
}
