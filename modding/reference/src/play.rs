//! The pages on what control scripts find: `script`, the events, `game` and `world`.

use anno_core::__private::outline::{FunctionOutline, Passed};
use anno_core::outline::Syntax;
use anno_core::shape::Variant;
use anno_lua::__private::{index, quoted};

use crate::html::{anchor, article, boxed, escaped, example, link, remarks};
use crate::owner::Owner;
use crate::site::Site;
use crate::starter::event_handler;
use crate::types::{OPTIONAL, REQUIRED};

/// The name of each thing that every control script has, how it is used, and what it is, in Markdown.
type Glossary = &'static [(&'static str, &'static str, &'static str)];

const SCRIPT: Glossary = &[
    ("storage", "", "The part of your mod's state that outlasts an update of the mods. It holds any value."),
    (
        "prototypes",
        "",
        "Every prototype by kind and name, read-only. Defaults are filled in, and a reference leads to its prototype.",
    ),
    ("script.on_init", "(handler)", "Has `handler` called when your mod first joins a game."),
    (
        "script.on_event",
        "(name, handler)",
        "Has `handler` called for each such event, with a table of its fields.",
    ),
    (
        "script.on_configuration_changed",
        "(handler)",
        "Has `handler` called when a save is loaded with other mods or settings. It gets a table in which `mods[name]` has \
         the `old_version` and the `new_version` of each mod that differs, and `settings_changed` is a boolean.",
    ),
    ("script.register", "(name, function)", "Gives the function that a prototype names in a handler field."),
    ("script.mod_name", "", "Your mod's name."),
    ("remote.add_interface", "(name, functions)", "Offers a table of functions to other mods."),
    (
        "remote.call",
        "(name, function_name, ...)",
        "Calls another mod's function. Tables are copied both ways.",
    ),
    ("remote.has", "(name, function_name)", "Whether that interface, or that function of it, is there."),
    ("mods", "", "The version of each mod that is loaded, by name."),
    (
        "require",
        "(name)",
        "Runs another file, such as `\"lib.util\"` or `\"__other-mod__/util\"`, once for your mod.",
    ),
];

const WORLD: Glossary = &[
    (
        "world:spawn",
        "(components, changes)",
        "Makes an entity from a table or a prototype. `changes` is an optional patch.",
    ),
    ("world:despawn", "(entity)", "Removes an entity."),
    ("world:contains", "(entity)", "Whether an entity still exists."),
    (
        "world:add",
        "(entity, name, value)",
        "Adds or replaces a component, as `entity.name = value` does. A label needs no value.",
    ),
    ("world:remove", "(entity, name)", "Removes a component, as `entity.name = nil` does."),
    (
        "world:find",
        "(name, ...)",
        "Loops over the entities that have all these components: `for entity, a in world:find(\"a\") do`.",
    ),
    (
        "world:add_system",
        "(name, function)",
        "Adds a function that the game calls in each frame, or replaces the one of that name.",
    ),
    ("world:remove_system", "(name)", "Removes such a function."),
];

impl Site<'_> {
    pub(crate) fn play_pages(&self) -> String {
        let mut pages = String::new();
        if self.play.has_control_scripts() {
            let script = format!(
                "<p>What a {} finds, beside {}. It registers handlers and requires files only while it loads. Each mod has \
                 globals of its own.</p>\n{}",
                link("guide.control", "control.lua"),
                link("game", "game"),
                self.glossary("script", SCRIPT),
            );
            let events: String =
                self.play.events.iter().map(|(variant, payload)| self.event(variant, payload)).collect();
            let events = format!(
                "<p>Handlers run in the mods' load order, and each gets the event's fields.</p>\n{events}"
            );
            let functions = format!(
                "{}<p>A handler calls these with its arguments in order, or with one table that has them by name.</p>\n{}",
                self.prose(self.play.declared.docs),
                self.play.functions.iter().map(|function| self.function(function)).collect::<String>(),
            );
            pages += &article("script", "Control scripts", "during play", &script);
            pages += &article("events", "Events", "during play", &events);
            pages += &article("game", "game", "functions", &functions);
        }
        if let Some(components) = &self.play.components {
            let body = format!(
                "<p>The game's entities. Each of an entity's {} is a field of it, which a script can read and change.</p>\n{}",
                self.phrase(components),
                self.glossary("world", WORLD),
            );
            pages += &article("world", "world", "entities and components", &body);
        }
        pages
    }

    fn glossary(&self, page: &str, entries: Glossary) -> String {
        let row = |&(name, parameters, text): &(&str, &str, &str)| {
            let owner = Owner { id: format!("{page}.{}", name.replace(':', ".")), title: name.into() };
            owner.row(&format!("{name}{parameters}"), "", "", &self.prose(text))
        };
        boxed("fields", &entries.iter().map(row).collect::<String>())
    }

    fn event(&self, variant: &Variant, payload: &Syntax) -> String {
        let owner = Owner {
            id: format!("events.{}", anchor(variant.name())),
            title: format!("event {}", quoted(variant.name())),
        };
        let fields = match payload {
            Syntax::Table(table) if table.by_key => {
                let field = |entry: &anno_core::outline::Entry| {
                    let badge = if let Syntax::Nullable(_) = entry.syntax {
                        "<span class=\"badge\">may be nil</span>"
                    } else {
                        ""
                    };
                    let key = entry.names.written;
                    owner.inner(key).row(key, &self.given(&entry.syntax), badge, &self.prose(entry.docs()))
                };
                boxed("fields", &table.entries.iter().map(field).collect::<String>())
            }
            other => format!("<p>The handler gets: <span class=\"type\">{}</span></p>", self.given(other)),
        };
        format!(
            "{}<h3>{}</h3>{}{fields}{}</div>\n",
            owner.open("variant"),
            link(&owner.id, &quoted(variant.name())),
            self.prose(variant.docs()),
            example(&owner.id, "control.lua", &escaped(&event_handler(variant.name(), payload))),
        )
    }

    /// Of several spellings, a script is given the first.
    fn given(&self, syntax: &Syntax) -> String {
        match syntax {
            Syntax::Either(ways) if let Some(first) = ways.first() => self.phrase(first),
            _ => self.phrase(syntax),
        }
    }

    fn passed(&self, passed: &Passed) -> String {
        match passed {
            Passed::Data(syntax) => self.phrase(syntax),
            Passed::Handle(name) => escaped(&name.to_lowercase()),
        }
    }

    fn function(&self, FunctionOutline { function, parameters, result }: &FunctionOutline) -> String {
        let owner = Owner { id: "game".into(), title: "game".into() }.inner(function.name());
        let row = |(parameter, passed): &(&anno_core::api::Parameter, Passed)| {
            let syntax = if let Passed::Data(syntax) = passed { syntax } else { &Syntax::Any };
            let badge = match parameter.default_value() {
                Some(default) => self.default_badge(syntax, &default),
                None => if parameter.is_required() { REQUIRED } else { OPTIONAL }.into(),
            };
            let details = self.prose(parameter.docs()) + &self.remarks(syntax, syntax.remarks(None));
            owner.inner(parameter.name()).row(parameter.name(), &self.passed(passed), &badge, &details)
        };
        let names: Vec<_> = parameters.iter().map(|(parameter, _)| parameter.name()).collect();
        let result = result.as_ref().map(|result| {
            let may_be_nil = matches!(result, Passed::Data(Syntax::Nullable(_)));
            format!("returns {}{}", self.passed(result), if may_be_nil { " or nil" } else { "" })
        });
        format!(
            "{}<h3>{}<span class=\"type\">{}</span></h3>{}{}{}</div>\n",
            owner.open("variant"),
            link(&owner.id, &format!("game{}({})", index(function.name()), names.join(", "))),
            result.unwrap_or_default(),
            self.prose(function.docs()),
            remarks(&Vec::from_iter(
                function.can_fail().then(|| "It can raise an error, which pcall catches.".into())
            )),
            boxed("fields", &parameters.iter().map(row).collect::<String>()),
        )
    }
}
