//! Definitions for what control scripts find: `game`, the events, `prototypes` and `world`.
//!
//! During play a script is given values and no longer writes them, so no field with a default is absent. Each type
//! with a table in it therefore has a second definition, `play.Name`.

use anno_core::__private::outline::{FunctionOutline, Passed, PlayOutline};
use anno_core::outline::{Entry, Syntax};
use anno_core::shape::Shape;

use super::source::{comment, index, is_identifier, key, literal, quoted};
use super::writer::{Definitions, Side, described, inner_name, union};

pub(super) const ENTITY: &str = "anno.entity";

/// How many of the names in a call of `world:find` give their loop variable a type.
const TYPED_COMPONENTS: usize = 6;

/// The type of a place in a view. A script may assign a table that leaves fields out, which LuaLS allows only beside
/// an empty table type.
pub(super) fn assignable(ty: &str, side: Side) -> String {
    let takes_table = side == Side::View && ty.starts_with("play.") && !ty.ends_with("|string");
    format!("{ty}{}", if takes_table { "|{}" } else { "" })
}

impl Definitions<'_> {
    /// Adds `game`, `prototypes`, `script.on_event` and, if there are components, `world`.
    pub fn add_play(&mut self, play: &PlayOutline) {
        let outline = self.outline;
        for (index, named) in outline.types().iter().enumerate() {
            let name = self.name_on(Side::View, index);
            if name != named.name {
                self.define(&name, &comment(named.docs()), &named.syntax, Side::View);
                self.add_name_field(index);
            }
        }
        let root = self.type_on(Side::View, outline.root());
        self.text += &format!(
            "\n--- The game's prototypes during play, read-only.\n---@type {root}\nprototypes = nil\n"
        );

        self.text += &format!("\n{}---@class anno.game\ngame = {{}}\n", comment(play.declared.docs));
        for function in &play.functions {
            self.text += &self.function(function);
        }
        self.add_events(play);
        match &play.components {
            Some(components) => self.add_world(components),
            None => self.text += &format!("\n---@class {ENTITY}\n---@field [string] any\n"),
        }
    }

    /// The name of a type's definition on one side.
    pub(super) fn name_on(&self, side: Side, index: usize) -> String {
        fn differs(syntax: &Syntax) -> bool {
            matches!(syntax, Syntax::Table(_) | Syntax::Named(_) | Syntax::Ref(_) | Syntax::Either(_))
                || syntax.parts().into_iter().any(differs)
        }
        let named = &self.outline.types()[index];
        let is_apart = side != Side::Input && differs(&named.syntax);
        format!("{}{}", if is_apart { "play." } else { "" }, named.name)
    }

    /// A reference in a view: it reads as its prototype, and takes a name too.
    pub(super) fn followed(&self, target: &Shape) -> String {
        let is_class = |&index: &usize| matches!(self.outline.types()[index].syntax, Syntax::Table(_));
        match self.outline.index_of(target).filter(is_class) {
            Some(index) => format!("{}|string", self.name_on(Side::View, index)),
            None => "any".into(),
        }
    }

    pub(super) fn field_in_play(
        &self,
        entry: &Entry,
        by_key: bool,
        place: usize,
        ty: &str,
        side: Side,
    ) -> String {
        let key = if by_key { key(entry.names.written) } else { format!("[{place}]") };
        let mark = if matches!(entry.syntax, Syntax::Nullable(_)) { "?" } else { "" };
        format!("{}---@field {key}{mark} {}\n", comment(entry.docs()), assignable(ty, side))
    }

    /// Continues the class of a prototype, whose view has a `name` even if its type has none.
    fn add_name_field(&mut self, index: usize) {
        let named = &self.outline.types()[index];
        if let Syntax::Table(table) = &named.syntax
            && table.entries.iter().all(|entry| entry.names.written != "name")
            && self.kinds.iter().any(|kind| kind.answers(named.shape))
        {
            self.text += "--- The prototype's name.\n---@field name string\n";
        }
    }

    fn passed(&self, passed: &Passed, side: Side) -> String {
        match passed {
            // A view stands for its value, and a prototype for its name.
            Passed::Data(syntax) if side == Side::Input => {
                let view = Some(self.type_on(Side::View, syntax)).filter(|view| view.contains("play."));
                let view = view.map(|view| view.trim_end_matches("|string").to_owned());
                union([self.type_of(syntax)].into_iter().chain(view))
            }
            Passed::Data(syntax) => self.type_on(side, syntax),
            Passed::Handle(_) => "any".into(),
        }
    }

    fn function(&self, outline: &FunctionOutline) -> String {
        let failing =
            Vec::from_iter(outline.function.can_fail().then(|| "It can raise an error.".to_owned()));
        let mut lines = format!("\n{}", described(outline.function.docs(), &failing));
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
            self.define(&class, &comment(variant.docs()), payload, Side::Copy);
            overloads += &format!("---@overload fun(name: {name}, handler: fun(event: {class}))\n");
            names += &format!(
                "---| {name} # {}\n",
                variant.docs().split_whitespace().collect::<Vec<_>>().join(" ")
            );
        }
        let names = if names.is_empty() { "---| nil\n".into() } else { names };
        self.text += &format!(
            "\n---@alias anno.event_name\n{names}\n\
             --- Has a function called for each such event.\n\
             ---@param name anno.event_name\n---@param handler function\n{overloads}\
             function script.on_event(name, handler) end\n"
        );
    }

    fn add_world(&mut self, components: &Syntax) {
        let Syntax::Table(table) = self.outline.resolve(components) else { return };
        let (written, view) = (self.type_of(components), self.type_on(Side::View, components));
        let mut names: Vec<_> = table.entries.iter().map(|entry| quoted(entry.names.written)).collect();
        names.extend(table.rest.is_some().then(|| "string".into()));
        // `find` turns each name into the class of that name.
        for (position, entry) in table.entries.iter().enumerate() {
            let class = inner_name("anno.component", entry.names.written, position);
            let content = entry.syntax.parts().pop().unwrap_or(&entry.syntax);
            self.text += &match (content, self.outline.resolve(content)) {
                (Syntax::Named(index), Syntax::Table(_)) => {
                    format!("\n---@class {class}: {}\n", self.name_on(Side::View, *index))
                }
                _ => format!("\n---@class {class}\n---@field [any] any\n"),
            };
        }
        let each = |spell: &dyn Fn(usize) -> String, between| {
            (1..=TYPED_COMPONENTS).map(spell).collect::<Vec<_>>().join(between)
        };
        let parameter =
            |n| format!("---@param name{n}{} anno.component.`C{n}`", if n > 1 { "?" } else { "" });
        self.text += &format!(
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
