//! What templates must know of the game's types: where the kinds are, and each field's default and sort.

use std::collections::BTreeMap;

use anno_core::outline::{Entry, Names, Outline, Syntax, Table};
use anno_core::{Value, value};
use anno_derive::Reflect;

/// How many nested unions are opened, since a recursive type has no end.
pub(super) const DEEPEST: usize = 8;

/// The keys of one kind's prototypes.
#[derive(Reflect)]
#[anno(crate = anno_core)]
pub(crate) struct KindFields {
    /// The keys from the root to the kind.
    path: Vec<String>,
    /// For each key and alias, all the spellings of its field.
    fields: BTreeMap<String, Vec<String>>,
}

impl KindFields {
    /// The keys of every kind in `outline`, ready to be handed to Lua.
    pub(crate) fn all(outline: &Outline) -> Value {
        let kinds = outline.kinds().into_iter().map(|kind| {
            let path = kind.path.iter().map(|entry| entry.names.written.into()).collect();
            let mut fields = BTreeMap::new();
            for entry in TypeAt::of(outline, kind.prototype).tables().flat_map(|table| &table.entries) {
                for name in entry.names.all() {
                    fields.entry(name.into()).or_insert_with(|| entry.names.all().map(Into::into).collect());
                }
            }
            Self { path, fields }
        });
        value::to_value(&kinds.collect::<Vec<_>>()).unwrap_or(Value::List(Vec::new()))
    }
}

/// What a modifier must know of the field, or of the map's entry, that it changes.
#[derive(Reflect)]
#[anno(crate = anno_core)]
pub(crate) struct FieldFacts {
    /// The key and its aliases. An entry of a map has none.
    names: Vec<String>,
    /// Where the field stands if its struct is written as a list, counted from 1.
    place: Option<usize>,
    default: Option<Value>,
    is_integer: bool,
    may_be_list: bool,
    /// Whether one item may stand for the list.
    is_single_or_list: bool,
}

/// The type at one path in the game's data, as each way of writing the value there.
pub(crate) struct TypeAt<'a> {
    pub(super) outline: &'a Outline,
    pub(super) choices: Vec<&'a Syntax>,
}

impl<'a> TypeAt<'a> {
    fn of(outline: &'a Outline, syntax: &'a Syntax) -> Self {
        Self { outline, choices: choices(outline, syntax, 0) }
    }

    /// The type that the keys of `path` lead to from the root. It has no choices if they lead nowhere.
    pub(crate) fn at(outline: &'a Outline, path: &[String]) -> Self {
        path.iter().fold(Self::of(outline, outline.root()), |outer, key| outer.under(key))
    }

    fn under(&self, key: &str) -> Self {
        let inner = self.choices.iter().filter_map(|&syntax| match syntax {
            Syntax::Table(table) => {
                entry_for(table, key).map(|entry| &entry.syntax).or_else(|| free_values(table))
            }
            Syntax::Map { value, .. } | Syntax::Prototypes { prototype: value, .. } => Some(&**value),
            Syntax::Any => Some(syntax),
            _ => None,
        });
        Self { outline: self.outline, choices: inner.flat_map(|it| choices(self.outline, it, 0)).collect() }
    }

    fn tables(&self) -> impl Iterator<Item = &'a Table> {
        self.choices
            .iter()
            .filter_map(|syntax| if let Syntax::Table(table) = syntax { Some(table) } else { None })
    }

    /// The declared keys here, from which to suggest one.
    pub(crate) fn keys(&self) -> Vec<&'static str> {
        self.tables().flat_map(|table| &table.entries).flat_map(|entry| entry.names.all()).collect()
    }

    /// The facts of what stands under `key`, unless no value here can have that key.
    pub(crate) fn field(&self, key: &str) -> Option<FieldFacts> {
        let choices = self.under(key).choices;
        let any = |test: fn(&Syntax) -> bool| choices.iter().any(|syntax| test(syntax));
        let entries: Vec<_> = self.tables().filter_map(|table| entry_for(table, key)).collect();
        let first = entries.first();
        let place = |table: &Table| positional(table).position(|entry| is_named(&entry.names, key));
        // Variants that disagree on a default leave none to count on.
        let is_shared =
            |default: &Value| entries.iter().all(|it| it.default_value().as_ref() == Some(default));
        (!choices.is_empty()).then(|| FieldFacts {
            names: first.iter().flat_map(|entry| entry.names.all()).map(Into::into).collect(),
            place: self.tables().find_map(place).map(|place| place + 1),
            default: first.and_then(|entry| entry.default_value()).filter(is_shared),
            is_integer: any(|it| matches!(it, Syntax::Integer { .. }))
                && !any(|it| matches!(it, Syntax::Float { .. })),
            may_be_list: any(|it| matches!(it, Syntax::List { .. } | Syntax::Flags(_) | Syntax::Any)),
            is_single_or_list: first
                .and_then(|it| it.field.as_ref())
                .is_some_and(|it| it.is_single_or_list()),
        })
    }
}

pub(super) fn is_named(names: &Names, given: &str) -> bool {
    names.all().any(|name| name == given || (names.ignores_case && name.eq_ignore_ascii_case(given)))
}

pub(super) fn entry_for<'a>(table: &'a Table, key: &str) -> Option<&'a Entry> {
    table.entries.iter().find(|entry| is_named(&entry.names, key))
}

/// The entries that may be given by position, in their order.
pub(super) fn positional(table: &Table) -> impl Iterator<Item = &Entry> {
    table.entries.iter().filter(|entry| table.by_position && entry.field.is_some())
}

/// The values of a table's `rest` map.
pub(super) fn free_values(table: &Table) -> Option<&Syntax> {
    if let Syntax::Map { value, .. } = table.rest.as_ref()?.syntax.unbounded() { Some(value) } else { None }
}

/// Each way of writing a value, with unions and options opened.
fn choices<'a>(outline: &'a Outline, syntax: &'a Syntax, depth: usize) -> Vec<&'a Syntax> {
    match outline.resolve(syntax) {
        open @ (Syntax::Nullable(_) | Syntax::Either(_) | Syntax::Variants(_) | Syntax::Bounded { .. }) => {
            let parts = open.parts().into_iter().filter(|_| depth < DEEPEST);
            parts.flat_map(|part| choices(outline, part, depth + 1)).collect()
        }
        other => vec![other],
    }
}
