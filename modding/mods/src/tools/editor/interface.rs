//! Definitions for the game's own API: `game` and the tables in it, and the methods and properties of its types.
//!
//! A type's methods and properties are a class of their own, which each class of that type extends.

use anno_core::__private::outline::{FunctionOutline, GroupOutline, Passed, PlayOutline, PropertyOutline};
use anno_core::api::{Function, Owner};
use anno_core::outline::{KindOutline, Outline, Syntax};
use anno_lua::__private::{
    Definitions, Side, comment, index, inner_name, is_identifier, key, literal, union,
};

use crate::tools::globals;

/// What a method is called on. A reference has the type of a name too, and `any` would let a dot pass for a colon.
const RECEIVER: &str = "table|userdata|string";

/// The definitions for all the groups of `play`, and for the arithmetic of vectors.
pub(super) fn definitions(types: &Definitions<'_>, outline: &Outline, play: &PlayOutline) -> String {
    let writer = Writer { types, kinds: outline.kinds() };
    let class_of = |group: &GroupOutline| {
        let position = play.groups.iter().position(|other| other.owner == group.owner).unwrap_or_default();
        match group.owner {
            Owner::Table("") => "anno.game".into(),
            Owner::Table(path) => inner_name("anno.game", path, position),
            // Two types may have one name.
            _ => format!("{}.{position}", inner_name("anno.members", &group.name, position)),
        }
    };
    let mut text = String::new();
    for group in &play.groups {
        text += &writer.group(group, &class_of(group));
        text.extend(
            (group.owner == Owner::Entity).then(|| format!("\n---@class anno.entity: {}\n", class_of(group))),
        );
    }
    for (position, named) in outline.types().iter().enumerate() {
        let parents =
            play.parents_with_members(outline, named).into_iter().map(|parent| &outline.types()[parent]);
        let members: Vec<_> =
            parents.chain([named]).filter_map(|it| play.members_of(it)).map(class_of).collect();
        if !members.is_empty() {
            let extended = |class| format!("\n---@class {class}: {}\n", members.join(", "));
            text.extend(types.classes_of_view(position).into_iter().map(extended));
        }
        if named.shape.is_vector() {
            text += &globals::VECTOR.replace("VECTOR", &types.name_on(Side::View, position));
        }
    }
    text
}

struct Writer<'a> {
    types: &'a Definitions<'a>,
    kinds: Vec<KindOutline<'a>>,
}

/// The doc comment of a function or a property, with `remark` and those that its declaration implies.
fn description(function: &Function, remark: Option<&str>) -> String {
    let failing = function.can_fail().then_some("It can raise an error.");
    let client = function.is_client().then_some("Only `client.lua` can use it.");
    let remarks: Vec<_> = [remark, failing, client].into_iter().flatten().collect();
    comment(format!("{}\n\n{}", function.docs(), remarks.join(" ")).trim())
}

impl Writer<'_> {
    fn group(&self, group: &GroupOutline, class: &str) -> String {
        let properties: String = group.properties.iter().map(|property| self.property(property)).collect();
        let class = format!("{}---@class {class}\n{properties}", comment(&group.docs));
        if let Owner::Table(path) = group.owner {
            let table = format!("game{}", path.split_terminator('.').map(index).collect::<String>());
            let functions =
                group.functions.iter().map(|it| format!("\n{}", self.function(it, &table, false)));
            return format!("\n{class}{table} = {{}}\n{}", functions.collect::<String>());
        }
        // Definitions are cut into files at empty lines, so there is none between the local and its uses.
        let methods: String = group.functions.iter().map(|it| self.function(it, "members", true)).collect();
        format!("\ndo\n{class}local members = {{}}\n{methods}end\n")
    }

    fn passed(&self, passed: &Passed, side: Side) -> String {
        match passed {
            Passed::Data(syntax) => self.types.type_on(side, syntax),
            Passed::Handle(_) => "any".into(),
        }
    }

    fn property(&self, PropertyOutline { getter, value, setter }: &PropertyOutline) -> String {
        let is_reference = |syntax: &Syntax| matches!(syntax, Syntax::Ref(_));
        let read = match value {
            Passed::Data(Syntax::Nullable(inner)) if is_reference(inner) => self.passed(value, Side::View),
            Passed::Data(syntax) if is_reference(syntax) => self.passed(value, Side::View),
            _ => self.passed(value, Side::Copy),
        };
        let ty = match setter.as_ref().and_then(|setter| setter.parameters.first()) {
            // LuaLS has one type for reading and for assigning.
            Some((_, assigned)) => union([read, self.passed(assigned, Side::Argument)].into_iter()),
            None => read,
        };
        let docs = description(getter, setter.is_none().then_some("Read-only."));
        format!("{docs}---@field {} {ty}\n", key(getter.name()))
    }

    fn function(&self, outline: &FunctionOutline, table: &str, is_method: bool) -> String {
        let mut lines = description(outline.function, None);
        lines.extend(is_method.then(|| format!("---@param self {RECEIVER}\n")));
        let (mut names, mut keys) = (Vec::from_iter(is_method.then(|| "self".to_owned())), Vec::new());
        for (place, (parameter, passed)) in (1..).zip(&outline.parameters) {
            let name = Some(parameter.name().to_owned()).filter(|name| is_identifier(name));
            let name = name.unwrap_or_else(|| format!("_{place}"));
            let (mark, ty) =
                (if parameter.is_required() { "" } else { "?" }, self.passed(passed, Side::Argument));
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
        // Of several results only the first admits `nil`, so that one test of it serves for all.
        let results = outline.results.iter().enumerate().map(|(position, result)| {
            self.passed(result, Side::Copy)
                + if position == 0 && outline.function.may_lack_results() { "|nil" } else { "" }
        });
        let results: Vec<_> = results.collect();
        lines.extend(results.iter().map(|ty| format!("---@return {ty}\n")));
        if !keys.is_empty() {
            let receiver = if is_method { format!("self: {RECEIVER}, ") } else { String::new() };
            let colon = if results.is_empty() { "" } else { ": " };
            lines += &format!(
                "---@overload fun({receiver}arguments: {{ {} }}){colon}{}\n",
                keys.join(", "),
                results.join(", ")
            );
        }
        format!("{lines}{table}{} = function({}) end\n", index(outline.function.name()), names.join(", "))
    }
}
