//! Turns the types of an outline into LuaLS classes and aliases.

use anno_core::outline::{Entry, KindOutline, Outline, Syntax, Table};

use super::given::{assignable, is_writable};
use super::source::{comment, key, literal, quoted};

/// The class of an entity.
const ENTITY: &str = "anno.entity";

/// Longer arrays are plain lists.
const LONGEST_TUPLE: usize = 16;

/// How a script meets a value. One type has other definitions on each side.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    /// The script writes it, in any spelling and without its defaults.
    Input,
    /// A running script passes it: as for `Input`, or as anything that the script has been given.
    Argument,
    /// The script gets a whole copy, in which a reference is a name.
    Copy,
    /// The script gets a view, in which a reference leads to its prototype.
    View,
}

/// A definition file that the mod loader goes on to extend.
pub struct Definitions<'a> {
    pub(super) outline: &'a Outline,
    pub(super) kinds: Vec<KindOutline<'a>>,
    /// The file so far.
    pub text: String,
}

impl<'a> Definitions<'a> {
    /// Begins with a class or an alias for each type of the outline.
    pub fn new(outline: &'a Outline) -> Self {
        let mut all = Self { outline, kinds: outline.kinds(), text: "---@meta _\n".into() };
        for named in outline.types() {
            let remarks = named.remarks(Some(&all.kinds));
            all.define(&named.name, &described(named.docs(), &remarks), &named.syntax, Side::Input);
        }
        if outline.types().iter().any(|named| matches!(named.syntax, Syntax::Entity)) {
            all.text += &format!("\n---@class {}\n", ENTITY);
        }
        all
    }

    /// Adds a class or an alias called `name`. `docs` are comment lines.
    pub fn define(&mut self, name: &str, docs: &str, syntax: &Syntax, side: Side) {
        let body = match syntax {
            Syntax::Table(table) => self.class(name, table, side),
            Syntax::Variants(variants) if !variants.is_empty() => {
                let mut lines = format!("---@alias {name}\n");
                for (position, (variant, syntax)) in variants.iter().enumerate() {
                    let class = inner_name(name, variant.name(), position);
                    let ways = match syntax {
                        Syntax::Word(names) => names.all().map(quoted).collect(),
                        Syntax::Table(_) | Syntax::Variants(_) => {
                            self.define(&class, &comment(variant.docs()), syntax, side);
                            vec![class]
                        }
                        _ => vec![self.type_on(side, syntax)],
                    };
                    let remarks = if let Syntax::Word(_) = syntax {
                        Vec::new()
                    } else {
                        syntax.remarks(Some(&self.kinds))
                    };
                    // A number alone would not say what it means.
                    let name = if let Syntax::Number(_) = syntax {
                        format!("{}.", variant.name())
                    } else {
                        String::new()
                    };
                    let summary = format!("{name} {} {}", variant.docs(), remarks.join(" "));
                    let summary = summary.split_whitespace().collect::<Vec<_>>().join(" ");
                    let summary = if summary.is_empty() { summary } else { format!(" # {summary}") };
                    lines.extend(ways.iter().map(|way| format!("---| {way}{summary}\n")));
                }
                let any_case = |way: &&Syntax| matches!(way, Syntax::Word(names) if names.ignores_case);
                lines + if syntax.parts().iter().any(any_case) { "---| string\n" } else { "" }
            }
            _ => format!("---@alias {name} {}\n", self.type_on(side, syntax)),
        };
        self.text += &format!("\n{docs}{body}");
    }

    /// A class that extends those of its flattened parents, and so does not repeat their fields.
    fn class(&mut self, class: &str, table: &Table, side: Side) -> String {
        let inheritance = self.outline.inheritance(table);
        let bases: Vec<_> = inheritance.bases.iter().map(|&base| self.name_on(side, base)).collect();
        let colon = if bases.is_empty() { "" } else { ": " };
        let (mut lines, mut position) = (format!("---@class {class}{colon}{}\n", bases.join(", ")), 0);
        for entry in inheritance.own {
            // A handler assigns to a writable field as to one of a view.
            let side = if side == Side::Copy && is_writable(entry) { Side::View } else { side };
            let ty = match &entry.syntax {
                Syntax::Table(inner) if inner.by_key => {
                    let name = format!("{class}.Fields");
                    self.define(&name, "", &entry.syntax, side);
                    name
                }
                // An optional key has a `?`, and for a required one nil would mean that it is missing.
                Syntax::Nullable(inner) => self.type_on(side, inner),
                other => self.type_on(side, other),
            };
            if side != Side::Input {
                position += 1;
                lines += &self.given_field(entry, table.by_key, position, &ty, side);
                continue;
            }
            let mut keys: Vec<_> = entry.names.all().filter(|_| table.by_key).map(key).collect();
            if table.by_position && entry.field.is_some() {
                position += 1;
                keys.push(format!("[{position}]"));
            }
            // LuaLS cannot ask for one key out of several.
            let is_needed = entry.is_required && keys.len() == 1 && !entry.names.ignores_case;
            let (docs, mark) = (self.entry_docs(entry, is_needed), if is_needed { "" } else { "?" });
            lines.extend(keys.iter().map(|key| format!("{docs}---@field {key}{mark} {ty}\n")));
        }
        lines.extend(
            table
                .allowed_keys
                .iter()
                .filter(|_| side == Side::Input)
                .map(|allowed| format!("--- Ignored.\n---@field {}? any\n", key(allowed.written))),
        );
        if let Some(rest) = &table.rest
            && let Syntax::Map { key, value, .. } = rest.syntax.unbounded()
        {
            let docs = described(rest.docs(), &rest.remarks(Some(&self.kinds)));
            let value = assignable(&self.type_on(side, value), side);
            return lines + &format!("{docs}---@field [{}] {value}\n", self.type_of(key));
        }
        let is_open = table.allows_unknown || table.entries.iter().any(|entry| entry.names.ignores_case);
        lines + if is_open && side == Side::Input { "---@field [string] any\n" } else { "" }
    }

    fn entry_docs(&self, entry: &Entry, is_needed: bool) -> String {
        let mut remarks = entry.remarks(Some(&self.kinds));
        remarks.extend((entry.is_required && !is_needed).then(|| "Required.".into()));
        remarks.extend(entry.default_value().map(|default| format!("Default: `{}`.", literal(&default))));
        remarks.extend(entry.is_omitted().then(|| "Not in the checksum.".into()));
        described(entry.docs(), &remarks)
    }

    /// What a script may write.
    pub fn type_of(&self, syntax: &Syntax) -> String {
        self.type_on(Side::Input, syntax)
    }

    /// The type that a script finds on one side.
    pub fn type_on(&self, side: Side, syntax: &Syntax) -> String {
        let inside = |inner: &Syntax| self.type_on(side, inner);
        let element = |inner: &Syntax| assignable(&inside(inner), side);
        match syntax {
            Syntax::Ref(target) if matches!(side, Side::View | Side::Argument) => self.followed(target),
            // Of several spellings, a script is given the first.
            Syntax::Either(ways) if matches!(side, Side::Copy | Side::View) && !ways.is_empty() => {
                inside(&ways[0])
            }
            Syntax::Entity => ENTITY.into(),
            Syntax::Bool => "boolean".into(),
            Syntax::Integer { .. } => "integer".into(),
            Syntax::Number(number) => number.to_string(),
            Syntax::Bounded { inner, .. } => inside(inner),
            Syntax::Float { .. } | Syntax::Fraction { .. } => "number".into(),
            Syntax::Digits { .. } | Syntax::Char | Syntax::String | Syntax::Text { .. } | Syntax::Ref(_) => {
                "string".into()
            }
            Syntax::Word(names) => {
                union(names.all().map(quoted).chain(names.ignores_case.then(|| "string".into())))
            }
            Syntax::Flags(flags) => {
                let names = flags.flags().filter(|(name, _)| !name.is_empty()).map(|(name, _)| quoted(name));
                format!("({})[]|integer", union(names))
            }
            Syntax::Nullable(inner) => format!("{}|nil", inside(inner)),
            Syntax::List { item, is_sparse: true, .. } => format!("table<integer, {}>", element(item)),
            Syntax::List { item, len: Some(len @ 1..=LONGEST_TUPLE), .. } => tuple(vec![element(item); *len]),
            Syntax::List { item, .. } => list_of(&element(item)),
            Syntax::Map { key, value, .. } => {
                format!("table<{}, {}>", self.type_of(key), element(value))
            }
            Syntax::Prototypes { prototype, name_keys, .. } => {
                let key = if name_keys.is_empty() { "string" } else { "string|integer" };
                format!("table<{key}, {}>", inside(prototype))
            }
            Syntax::Table(table) if !table.by_key && !table.entries.is_empty() => {
                let item =
                    |entry: &Entry| element(&entry.syntax) + if entry.is_required { "" } else { "|nil" };
                tuple(table.entries.iter().map(item).collect())
            }
            Syntax::Table(_) => "table".into(),
            Syntax::Either(ways) => union(ways.iter().map(inside)),
            Syntax::Named(index) => self.named_on(side, *index),
            _ => "any".into(),
        }
    }
}

fn described(docs: &str, remarks: &[String]) -> String {
    comment(format!("{docs}\n\n{}", remarks.join(" ")).trim())
}

/// A class's name for something inside `outer`, whose own name may be any string.
pub fn inner_name(outer: &str, name: &str, position: usize) -> String {
    let is_plain = name.starts_with(char::is_alphabetic)
        && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    if is_plain { format!("{outer}.{name}") } else { format!("{outer}._{}", position + 1) }
}

/// Any of these types.
pub fn union(ways: impl Iterator<Item = String>) -> String {
    let mut ways: Vec<String> = ways.collect();
    ways.dedup();
    if ways.is_empty() { "nil".into() } else { ways.join("|") }
}

/// `[[` would begin a long string.
fn tuple(items: Vec<String>) -> String {
    let items = items.join(", ");
    if items.starts_with('[') { format!("[ {items} ]") } else { format!("[{items}]") }
}

fn list_of(item: &str) -> String {
    if item.contains(['|', '[']) { format!("({item})[]") } else { format!("{item}[]") }
}
