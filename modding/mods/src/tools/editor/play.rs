//! Definitions for what control scripts find: `game`, the events, `prototypes` and `world`.

use anno_core::__private::outline::PlayOutline;
use anno_core::outline::{Outline, Syntax};
use anno_lua::__private::{Definitions, Side, comment, inner_name, key, quoted, union};

use super::interface;
use crate::tools::globals;

/// The types for a game that has not declared its events and functions.
const UNDECLARED: &str = "
--- The game's functions, for control scripts.
---@type table<string, any>
game = {}

---@alias anno.prototypes table<string, any>
---@alias anno.event_name string
";

/// The line of `globals/control.lua` that stands for the overloads of `script.on_event`.
const OVERLOADS: &str = "---@overload EVENTS\n";

/// Adds the definitions for `play` to `types`, which are those of `outline`.
pub(super) fn add(types: &mut Definitions<'_>, outline: &Outline, play: &PlayOutline) {
    let overloads = if play.has_control_scripts() || play.components.is_some() {
        Writer { types, outline }.add(play)
    } else {
        types.text += UNDECLARED;
        String::new()
    };
    types.text += &globals::control(play).replace(OVERLOADS, &overloads);
    types.text += globals::TESTS;
}

struct Writer<'a, 'b> {
    types: &'a mut Definitions<'b>,
    outline: &'a Outline,
}

impl Writer<'_, '_> {
    /// Adds `game`, the events and, if there are components, `world`. Gives the overloads of `script.on_event`.
    fn add(&mut self, play: &PlayOutline) -> String {
        self.types.add_views();
        let root = self.types.type_on(Side::View, self.outline.root());
        self.types.text += &format!("\n---@alias anno.prototypes {root}\n");

        self.types.text += &interface::definitions(self.types, self.outline, play);
        match &play.components {
            Some(components) => self.add_world(components),
            None => self.types.text += "\n---@class anno.entity\n---@field [string] any\n",
        }
        self.add_events(play)
    }

    /// Gives one overload for each event, which types the handler's parameter and the filter.
    fn add_events(&mut self, play: &PlayOutline) -> String {
        let (mut overloads, mut names) = (String::new(), String::new());
        for (position, (variant, payload)) in play.events.iter().enumerate() {
            let (class, name) = (inner_name("event", variant.name(), position), quoted(variant.name()));
            self.types.define(&class, &comment(variant.docs()), payload, Side::Copy);
            let filter = self.add_filter(inner_name("anno.filter", variant.name(), position), payload);
            overloads += &format!(
                "---@overload fun(name: {name}, handler: fun(event: {class}), filter?: {filter}): anno.handle\n"
            );
            names += &format!(
                "---| {name} # {}\n",
                variant.docs().split_whitespace().collect::<Vec<_>>().join(" ")
            );
        }
        let names = if names.is_empty() { "---| string\n".into() } else { names };
        self.types.text += &format!("\n---@alias anno.event_name\n{names}\n---@class anno.no_such_event\n");
        overloads
    }

    /// Adds the class of an event's filter, in which each field is optional and is written as an argument is.
    fn add_filter(&mut self, class: String, payload: &Syntax) -> String {
        let Syntax::Table(table) = self.outline.resolve(payload) else { return "table".into() };
        let fields =
            table.entries.iter().filter(|entry| table.by_key && entry.field.is_some()).map(|entry| {
                format!(
                    "{}---@field {}? {}\n",
                    comment(entry.docs()),
                    key(entry.names.written),
                    self.types.type_on(Side::Argument, &entry.syntax)
                )
            });
        self.types.text += &format!("\n---@class {class}\n{}", fields.collect::<String>());
        class
    }

    fn add_world(&mut self, components: &Syntax) {
        let Syntax::Table(table) = self.outline.resolve(components) else { return };
        let (written, view) =
            (self.types.type_on(Side::Argument, components), self.types.type_on(Side::View, components));
        let mut names: Vec<_> = table.entries.iter().map(|entry| quoted(entry.names.written)).collect();
        names.extend(table.rest.is_some().then(|| "string".into()));
        // `find` turns each name into the class of that name.
        for (position, entry) in table.entries.iter().enumerate() {
            let class = inner_name("anno.component", entry.names.written, position);
            let content = entry.syntax.parts().pop().unwrap_or(&entry.syntax);
            self.types.text += &match (content, self.outline.resolve(content)) {
                (Syntax::Named(index), resolved)
                    if matches!(resolved, Syntax::Table(_))
                        || self.outline.types()[*index].shape.is_object() =>
                {
                    format!("\n---@class {class}: {}\n", self.types.name_on(Side::View, *index))
                }
                _ => format!("\n---@class {class}\n---@field [any] any\n"),
            };
        }
        self.types.text += &format!(
            "\n--- An entity. Each of its components is a field, or nil.\n---@class anno.entity: {view}\n\n\
             ---@alias anno.components {written}\n---@alias anno.component_name {}\n{}",
            union(names.into_iter()),
            globals::WORLD,
        );
    }
}
