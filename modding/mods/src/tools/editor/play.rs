//! Definitions for what control scripts find: `game`, the events, `prototypes` and `world`.

use anno_core::__private::outline::{FunctionOutline, Passed, PlayOutline};
use anno_core::outline::{KindOutline, Outline, Syntax};
use anno_lua::__private::{
    Definitions, Side, comment, index, inner_name, is_identifier, key, literal, quoted, union,
};

/// How many of the names in a call of `world:find` give their loop variable a type.
const TYPED_COMPONENTS: usize = 6;

/// Adds the definitions for `play` to `types`, which are those of `outline`.
pub(super) fn add(types: &mut Definitions<'_>, outline: &Outline, play: &PlayOutline) {
    Writer { types, outline, kinds: outline.kinds() }.add(play);
}

struct Writer<'a, 'b> {
    types: &'a mut Definitions<'b>,
    outline: &'a Outline,
    kinds: Vec<KindOutline<'a>>,
}

impl Writer<'_, '_> {
    /// Adds `game`, `prototypes`, `script.on_event` and, if there are components, `world`.
    fn add(&mut self, play: &PlayOutline) {
        self.types.add_views();
        let root = self.types.type_on(Side::View, self.outline.root());
        self.types.text += &format!(
            "\n--- The game's prototypes during play, read-only.\n---@type {root}\nprototypes = nil\n"
        );

        self.types.text += &format!("\n{}---@class anno.game\ngame = {{}}\n", comment(play.declared.docs));
        for function in &play.functions {
            self.types.text += &self.function(function);
        }
        self.add_events(play);
        match &play.components {
            Some(components) => self.add_world(components),
            None => self.types.text += "\n---@class anno.entity\n---@field [string] any\n",
        }
    }

    fn passed(&self, passed: &Passed, side: Side) -> String {
        match passed {
            // A view stands for its value, and a prototype for its name.
            Passed::Data(syntax) if side == Side::Input => {
                let view = Some(self.types.type_on(Side::View, syntax)).filter(|view| view.contains("play."));
                let view = view.map(|view| view.trim_end_matches("|string").to_owned());
                union([self.types.type_of(syntax)].into_iter().chain(view))
            }
            Passed::Data(syntax) => self.types.type_on(side, syntax),
            Passed::Handle(_) => "any".into(),
        }
    }

    fn function(&self, outline: &FunctionOutline) -> String {
        let failing = if outline.function.can_fail() { "It can raise an error." } else { "" };
        let mut lines = format!(
            "
{}",
            comment(
                format!(
                    "{}

{failing}",
                    outline.function.docs()
                )
                .trim()
            )
        );
        let (mut names, mut keys) = (Vec::new(), Vec::new());
        for (place, (parameter, passed)) in (1..).zip(&outline.parameters) {
            let name = Some(parameter.name().to_owned()).filter(|name| is_identifier(name));
            let name = name.unwrap_or_else(|| format!("_{place}"));
            let (mark, ty) =
                (if parameter.is_required() { "" } else { "?" }, self.passed(passed, Side::Input));
            let mut remarks = match passed {
                Passed::Data(syntax) => syntax.remarks(Some(&self.kinds)),
                _ => Vec::new(),
            };
            remarks.extend(
                parameter.default_value().map(|default| format!("Default: `{}`.", literal(&default))),
            );
            let summary = format!("{} {}", parameter.docs(), remarks.join(" "));
            let summary: Vec<_> = summary.split_whitespace().collect();
            let hash = if summary.is_empty() { "" } else { " # " };
            lines += &format!("---@param {name}{mark} {ty}{hash}{}\n", summary.join(" "));
            keys.push(format!("{}{mark}: {ty}", key(parameter.name())));
            names.push(name);
        }
        let result = outline.result.as_ref().map(|result| self.passed(result, Side::Copy));
        lines.extend(result.iter().map(|ty| format!("---@return {ty}\n")));
        if !keys.is_empty() {
            let result = result.map(|ty| format!(": {ty}")).unwrap_or_default();
            lines += &format!("---@overload fun(arguments: {{ {} }}){result}\n", keys.join(", "));
        }
        format!("{lines}game{} = function({}) end\n", index(outline.function.name()), names.join(", "))
    }

    /// One overload for each event, which gives the handler's parameter its type.
    fn add_events(&mut self, play: &PlayOutline) {
        let (mut overloads, mut names) = (String::new(), String::new());
        for (position, (variant, payload)) in play.events.iter().enumerate() {
            let (class, name) = (inner_name("event", variant.name(), position), quoted(variant.name()));
            self.types.define(&class, &comment(variant.docs()), payload, Side::Copy);
            overloads += &format!("---@overload fun(name: {name}, handler: fun(event: {class}))\n");
            names += &format!(
                "---| {name} # {}\n",
                variant.docs().split_whitespace().collect::<Vec<_>>().join(" ")
            );
        }
        let names = if names.is_empty() { "---| nil\n".into() } else { names };
        self.types.text += &format!(
            "\n---@alias anno.event_name\n{names}\n\
             --- Has a function called for each such event.\n\
             ---@param name anno.event_name\n---@param handler function\n{overloads}\
             function script.on_event(name, handler) end\n"
        );
    }

    fn add_world(&mut self, components: &Syntax) {
        let Syntax::Table(table) = self.outline.resolve(components) else { return };
        let (written, view) = (self.types.type_of(components), self.types.type_on(Side::View, components));
        let mut names: Vec<_> = table.entries.iter().map(|entry| quoted(entry.names.written)).collect();
        names.extend(table.rest.is_some().then(|| "string".into()));
        // `find` turns each name into the class of that name.
        for (position, entry) in table.entries.iter().enumerate() {
            let class = inner_name("anno.component", entry.names.written, position);
            let content = entry.syntax.parts().pop().unwrap_or(&entry.syntax);
            self.types.text += &match (content, self.outline.resolve(content)) {
                (Syntax::Named(index), Syntax::Table(_)) => {
                    format!("\n---@class {class}: {}\n", self.types.name_on(Side::View, *index))
                }
                _ => format!("\n---@class {class}\n---@field [any] any\n"),
            };
        }
        let each = |spell: &dyn Fn(usize) -> String, between| {
            (1..=TYPED_COMPONENTS).map(spell).collect::<Vec<_>>().join(between)
        };
        let parameter =
            |n| format!("---@param name{n}{} anno.component.`C{n}`", if n > 1 { "?" } else { "" });
        self.types.text += &format!(
            include_str!("world.txt"),
            written = written,
            view = view,
            names = union(names.into_iter()),
            generics = each(&|n| format!("C{n}"), ", "),
            parameters = each(&parameter, "\n"),
            arguments = each(&|n| format!("name{n}"), ", "),
        );
    }
}
