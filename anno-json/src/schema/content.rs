//! A JSON Schema for files of prototypes, which may be listed or keyed by kind and name, and may inherit from
//! templates.

use anno_core::Value;
use anno_core::outline::{KindOutline, Outline, Syntax, Table};
use anno_core::shape::Shape;

use super::table::COMMENT;
use super::{Generator, Object, any_of, document, list, object};

/// How deeply nested unions are expanded. Those of a recursive type have no end.
const DEEPEST: usize = 8;

/// The keys that a game's content files have beside a prototype's fields.
#[derive(Debug)]
pub struct ContentKeys<'a> {
    /// Gives the kind of an object in a list.
    pub kind: &'a str,
    /// Gives its name.
    pub name: &'a str,
    /// Names its parent.
    pub parent: &'a str,
    /// Marks a template.
    pub template: &'a str,
    /// The modifiers that are on.
    pub modifiers: &'a [&'a str],
}

/// A JSON Schema of one content file for the data type `shape`.
pub fn content_schema(shape: &'static Shape, keys: &ContentKeys<'_>) -> String {
    let outline = &Outline::of(shape);
    let (mut generator, mut definitions) = (Generator::new(outline), Object::default());
    let (mut ids, mut by_kind) = (Vec::new(), Vec::new());
    for (position, kind) in outline.kinds().iter().enumerate() {
        let id = kind.path.iter().map(|entry| entry.names.written).collect::<Vec<_>>().join(".");
        definitions =
            definitions.with(&format!("kind-{position}"), generator.prototype(kind.prototype, keys, 0));
        let is_of_kind = object("properties", object(keys.kind, object("const", id.as_str())));
        by_kind.push(
            object("if", is_of_kind.with("required", list([keys.kind]))).with("then", defined(position)),
        );
        ids.push(id);
    }

    let root = match outline.resolve(outline.root()) {
        Syntax::Table(root) => Some(root),
        _ => None,
    };
    let passed_over = root.into_iter().flat_map(|root| &root.allowed_keys);
    ids.extend(passed_over.map(|key| key.written.into()));
    let is_open = root.is_none_or(|root| root.rest.is_some() || root.allows_unknown);
    let kind = object("description", "The prototype's kind.").with("type", "string");
    let listed = object("type", "object")
        .with("required", list([keys.kind]))
        .with(
            "properties",
            object(keys.kind, kind.with(if is_open { "examples" } else { "enum" }, list(ids))),
        )
        .with_some("allOf", (!by_kind.is_empty()).then(|| list(by_kind)));

    let tables = root.map(|root| generator.tables(root, &outline.kinds(), &[])).unwrap_or_default();
    let one = object("$ref", "#/$defs/listed-prototype");
    let has_kind =
        object("required", list([keys.kind])).with("properties", object(keys.kind, object("type", "string")));
    let file = object("if", object("type", "array"))
        .with("then", object("items", one.clone()))
        .with("else", object("type", "object").with("if", has_kind).with("then", one).with("else", tables));
    document(generator, file, definitions.with("listed-prototype", listed))
}

/// The schema of one prototype of a kind. No type's name has a hyphen, so this one is free.
fn defined(kind: usize) -> Object {
    object("$ref", format!("#/$defs/kind-{kind}"))
}

impl Generator<'_> {
    /// Tables by kind and name. `path` leads from the root to `table`.
    fn tables(&mut self, table: &Table, kinds: &[KindOutline<'_>], path: &[&str]) -> Object {
        let mut properties = Object::default();
        for entry in &table.entries {
            let path = [path, &[entry.names.written]].concat();
            let is_below = |kind: &KindOutline<'_>| {
                kind.path.iter().map(|entry| entry.names.written).take(path.len()).eq(path.iter().copied())
            };
            let schema = match (kinds.iter().position(is_below), self.outline.resolve(&entry.syntax)) {
                (Some(kind), Syntax::Prototypes { .. }) => object("type", list(["object", "array"]))
                    .with("items", defined(kind))
                    .with("patternProperties", object(COMMENT, true))
                    .with("additionalProperties", any_of([defined(kind), object("type", "null")])),
                (Some(_), Syntax::Table(inner)) => self.tables(inner, kinds, &path),
                _ => self.schema(&entry.syntax),
            };
            let schema = schema.described(entry.docs(), Vec::new());
            properties = entry.names.all().fold(properties, |all, name| all.with(name, schema.clone()));
        }
        properties = table.allowed_keys.iter().fold(properties, |all, key| all.with(key.written, true));
        object("properties", properties)
            .with("patternProperties", object(COMMENT, true))
            .with("additionalProperties", table.rest.is_some() || table.allows_unknown)
    }

    /// The schema of one prototype, which may also have the [`ContentKeys`].
    fn prototype(&mut self, syntax: &Syntax, keys: &ContentKeys<'_>, depth: usize) -> Object {
        match self.outline.resolve(syntax) {
            Syntax::Table(table) if table.by_key => {
                let by_position = table.by_position.then(|| self.table(table));
                any_of([self.template(table, keys)].into_iter().chain(by_position))
            }
            union @ (Syntax::Variants(_) | Syntax::Either(_)) if depth < DEEPEST => {
                any_of(union.parts().into_iter().map(|way| self.prototype(way, keys, depth + 1)))
            }
            _ => self.schema(syntax),
        }
    }

    fn template(&mut self, table: &Table, keys: &ContentKeys<'_>) -> Object {
        let mut schema = self.by_key(table, object("type", "object"));
        let Some(Value::Map(fields)) = schema.0.remove("properties") else { return schema };
        let key = |types: &[&str], docs: &str| {
            object("type", list(types.iter().copied())).with("description", docs)
        };
        let modifier = |name: &&str| match *name {
            "relative" => "Adds to each of these numbers or amounts.",
            "proportional" => "Multiplies each of these numbers or amounts.",
            "extend" => "Appends to each of these lists.",
            _ => "Removes equal items from each of these lists.",
        };
        let mut properties = Object(fields)
            .with(
                keys.parent,
                key(&["string", "null"], "The prototype or template that this starts as a copy of."),
            )
            .with(keys.template, key(&["boolean", "string", "null"], "Makes this a parent only."));
        for name in keys.modifiers {
            properties = properties.with(name, key(&["object", "null"], modifier(name)));
        }
        // A type may declare the kind's key as a field, and then its schema stays. The name's schema is replaced,
        // since a list of names is split before the type is read.
        properties
            .0
            .entry(keys.kind.into())
            .or_insert_with(|| key(&["string"], "The prototype's kind.").into());
        let name =
            key(&["string", "array"], "The prototype's name, or a list of names to make one for each.");
        properties = properties.with(keys.name, name.with("items", object("type", "string")));

        // A template need not be whole, and a child gets from its parent what it lacks.
        let mut whole = Object::default();
        for demand in ["required", "allOf"] {
            whole = whole.with_some(demand, schema.0.remove(demand));
        }
        if let Some(Value::List(required)) = whole.0.get_mut("required") {
            // The key under which a prototype stands can give its name.
            required.retain(|key| key.as_str() != Some(keys.name));
        }
        let is_partial = any_of([keys.parent, keys.template].map(|key| object("required", list([key]))));
        schema.with("properties", properties).with("if", is_partial).with("else", whole)
    }
}
