//! The files of a first mod, which `new` writes and the guide shows.

use anno_core::shape::Variant;
use anno_lua::__private::quoted;

use crate::candidate::Example;
use crate::game::Subject;
use crate::html::json_string;
use crate::sample::Style;
use crate::site::{Site, with_site};

pub(crate) const TEST_FILE: &str = "tests/count.lua";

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
        let tests = site.game.has_run_command.then(|| (TEST_FILE.into(), site.test_script()));
        let files = [("info.json".into(), site.description(name)), (site.game.data_script().into(), data)];
        files.into_iter().chain(control).chain(tests).map(|(path, text)| (path, text + "\n")).collect()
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

    /// The event by which timers count, if the game has one.
    pub(crate) fn tick(&self) -> Option<&Variant> {
        self.play.events.iter().map(|(variant, _)| *variant).find(|variant| variant.is_tick())
    }

    /// The event that the examples count: the tick, or else the first.
    pub(crate) fn counted_event(&self) -> Option<&Variant> {
        self.tick().or(self.play.events.first().map(|(variant, _)| *variant))
    }

    /// A `control.lua` that counts an event.
    pub(crate) fn control_script(&self) -> String {
        let handler = self.counted_event().map(|variant| {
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

    /// A test of the [control script](Self::control_script).
    pub(crate) fn test_script(&self) -> String {
        let (name, playing) = match self.tick() {
            Some(_) => {
                ("the count goes up with each tick", "\n  test.play(10)\n  assert(storage.count == 10)")
            }
            None => ("the count begins at 0", ""),
        };
        format!(
            "-- Each test plays a new game, and fails if it raises an error.\n\
             test(\"{name}\", function()\n  assert(storage.count == 0){playing}\nend)"
        )
    }
}
