//! What templates must know of the game's types: where the kinds are, and each field's default and sort.

use std::collections::BTreeMap;

use anno_core::outline::{Entry, Outline, Syntax, Table};
use anno_core::shape::Shape;
use anno_core::{Value, value};
use anno_derive::Reflect;

/// Unions of recursive types have no end.
const DEEPEST: usize = 8;

/// The fields of one kind's prototypes.
#[derive(Default, Reflect)]
#[anno(crate = anno_core)]
pub(crate) struct KindFields {
    /// The keys from the root to the kind.
    path: Vec<String>,
    /// By key and by alias.
    fields: BTreeMap<String, FieldFacts>,
    /// Whether a key that is no field's can be read too.
    is_open: bool,
}

#[derive(Clone, PartialEq, Reflect)]
#[anno(crate = anno_core)]
struct FieldFacts {
    /// The key and its aliases.
    names: Vec<String>,
    default: Option<Value>,
    is_integer: bool,
    may_be_list: bool,
    /// Whether one item may stand for the list.
    is_single_or_list: bool,
}

impl KindFields {
    /// Those of every kind under `root`, ready to be handed to Lua.
    pub(crate) fn all(root: &'static Shape) -> Value {
        let outline = Outline::of(root);
        let kinds = outline.kinds().into_iter().map(|kind| {
            let path = kind.path.iter().map(|entry| entry.names.written.into()).collect();
            let mut found = Self { path, ..Self::default() };
            for syntax in choices(&outline, kind.prototype, 0) {
                match syntax {
                    Syntax::Table(table) => found.add(&outline, table),
                    Syntax::Any | Syntax::Map { .. } => found.is_open = true,
                    _ => {}
                }
            }
            found
        });
        value::to_value(&kinds.collect::<Vec<_>>()).unwrap_or(Value::List(Vec::new()))
    }

    fn add(&mut self, outline: &Outline, table: &Table) {
        self.is_open |= table.rest.is_some();
        for entry in &table.entries {
            let facts = FieldFacts::of(outline, entry);
            for name in entry.names.all() {
                let known = self.fields.entry(name.into()).or_insert_with(|| facts.clone());
                // Variants that disagree on a default leave none to count on.
                known.default =
                    known.default.take().filter(|default| Some(default) == facts.default.as_ref());
            }
        }
    }
}

impl FieldFacts {
    fn of(outline: &Outline, entry: &Entry) -> Self {
        let choices = choices(outline, &entry.syntax, 0);
        let any = |test: fn(&Syntax) -> bool| choices.iter().any(|syntax| test(syntax));
        Self {
            names: entry.names.all().map(Into::into).collect(),
            default: entry.default_value(),
            is_integer: any(|it| matches!(it, Syntax::Integer { .. }))
                && !any(|it| matches!(it, Syntax::Float { .. })),
            may_be_list: any(|it| matches!(it, Syntax::List { .. } | Syntax::Flags(_) | Syntax::Any)),
            is_single_or_list: entry.field.as_ref().is_some_and(|field| field.field().is_single_or_list()),
        }
    }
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
