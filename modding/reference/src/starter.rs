//! The files of a first mod, which `new` writes and the guide shows.

use anno_core::outline::Syntax;
use anno_lua::__private::{index, quoted};

use crate::candidate::Example;
use crate::game::Subject;
use crate::html::json_string;
use crate::sample::Style;
use crate::site::{Site, with_site};

/// The path and the text of each file of a mod called `name`, which loads beside the base mods.
pub fn first_mod(subject: &Subject<'_>, name: &str) -> Vec<(String, String)> {
    with_site(subject, false, |site| {
        let prototype =
            site.first_prototype(name, "").map(|example| site.examples.script(&[&example], Style::Lua));
        let advice = format!(
            "-- This runs while the game loads, and adds or changes prototypes.\n\
             -- `{} docs --out DIR` writes a reference of every kind and field.",
            site.game.name.escape_debug()
        );
        let data = [advice].into_iter().chain(prototype).collect::<Vec<_>>().join("\n");
        let control = site.play.has_control_scripts().then(|| ("control.lua".into(), site.control_script()));
        let files = [("info.json".into(), site.description(name)), (site.game.data_script().into(), data)];
        files.into_iter().chain(control).map(|(path, text)| (path, text + "\n")).collect()
    })
}

impl Site<'_> {
    /// An `info.json`.
    pub(crate) fn description(&self, name: &str) -> String {
        let dependencies: Vec<_> = self.game.base_mods().map(|base| json_string(&base.name)).collect();
        let (name, dependencies) = (json_string(name), dependencies.join(", "));
        format!(
            "{{\n  \"name\": {name},\n  \"version\": \"0.1.0\",\n  \"dependencies\": [{dependencies}]\n}}"
        )
    }

    /// A prototype that is named after the mod and its kind, with `ending` after those.
    pub(crate) fn first_prototype(&self, mod_name: &str, ending: &str) -> Option<Example> {
        self.examples.simplest(self.directory, |kind| {
            let mut name = format!("{mod_name}-{kind}{ending}");
            while self.directory.is_taken(&name) {
                name += "-new";
            }
            name
        })
    }

    /// A `control.lua` that counts the first event.
    pub(crate) fn control_script(&self) -> String {
        let handler = self.play.events.first().map(|(variant, _)| {
            format!(
                "\n\nscript.on_event({}, function()\n  storage.count = storage.count + 1\nend)",
                quoted(variant.name())
            )
        });
        format!(
            "-- This runs during play. What is in `storage` outlasts an update of the mod.\n\
             script.on_init(function()\n  storage.count = 0\nend){}",
            handler.unwrap_or_default()
        )
    }
}

/// A `control.lua` that prints an event's fields.
pub(crate) fn event_handler(name: &str, payload: &Syntax) -> String {
    let fields = match payload {
        Syntax::Table(table) if table.by_key => {
            table.entries.iter().map(|it| format!("event{}", index(it.names.written))).collect()
        }
        _ => vec!["event".to_owned()],
    };
    let name = quoted(name);
    format!(
        "script.on_event({name}, function(event)\n  print({})\nend)",
        [vec![name.clone()], fields].concat().join(", ")
    )
}
