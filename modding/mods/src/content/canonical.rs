//! One spelling for all the ways to write a list's item, so that `delete` compares what items mean.
//!
//! A prototype is not read until every script has run, and a template is never read. So this follows the
//! outline of the type: it fills in defaults, and resolves aliases, positions and units.

use std::collections::BTreeMap;

use anno_core::Value;
use anno_core::outline::{Outline, Syntax, Table};
use anno_core::value::Key;

use super::amounts;
use super::fields::{DEEPEST, TypeAt, entry_for, free_values, is_named, positional};

impl TypeAt<'_> {
    /// The canonical form of an item of the list here, unless the list cannot hold it.
    pub(crate) fn canonical_item(&self, item: &Value) -> Option<Value> {
        self.choices.iter().find_map(|list| match list {
            Syntax::List { item: syntax, .. } => canonical(self.outline, syntax, item, 0),
            _ => None,
        })
    }
}

/// `unions` counts the unions that stand directly around `syntax`.
fn canonical(outline: &Outline, syntax: &Syntax, value: &Value, unions: usize) -> Option<Value> {
    let inner = |syntax, value| canonical(outline, syntax, value, 0);
    Some(match (outline.resolve(syntax), value) {
        (_, Value::Null) => Value::Null,
        (union @ (Syntax::Either(_) | Syntax::Variants(_)), _) => {
            let ways = union.parts();
            let mut tried = ways.iter().enumerate().filter(|_| unions < DEEPEST);
            let (way, found) =
                tried.find_map(|(at, way)| Some((at, canonical(outline, way, value, unions + 1)?)))?;
            match (union, ways[0].unbounded()) {
                (Syntax::Either(_), Syntax::List { .. }) if way > 0 => vec![found].into(),
                (Syntax::Either(_), Syntax::Bool) if way > 0 => (found == 1.into()).into(),
                _ => found,
            }
        }
        (Syntax::Table(table), _) => fields(outline, table, value)?.into(),
        (Syntax::List { item, is_set, .. }, _) => {
            let mut items = value.as_list()?.iter().map(|it| inner(item, it)).collect::<Option<Vec<_>>>()?;
            if *is_set {
                items.sort_by_cached_key(Value::to_string);
            }
            items.into()
        }
        (Syntax::Map { value: syntax, .. }, _) => {
            // A content file has the integer key 7 as "7".
            let each =
                entries(value)?.into_iter().map(|(key, it)| Some((key.as_str().into(), inner(syntax, it)?)));
            Value::Map(each.collect::<Option<_>>()?)
        }
        (Syntax::Flags(_), Value::List(names)) => {
            let mut names = names.clone();
            names.sort_by_cached_key(Value::to_string);
            names.into()
        }
        (Syntax::Word(names), _) => is_named(names, value.as_str()?).then_some(names.written)?.into(),
        (Syntax::Text { pattern: Some(_), .. }, _) => amounts::canonical(value.as_str()?)?.into(),
        (Syntax::Ref(of), Value::String(name)) if of.ignores_name_case() => name.to_ascii_lowercase().into(),
        (Syntax::Ref(_) | Syntax::String | Syntax::Char | Syntax::Text { .. }, _) => value.as_str()?.into(),
        (Syntax::Bool, _) => value.as_bool()?.into(),
        (Syntax::Integer { .. } | Syntax::Number(_), _) => value.as_int()?.into(),
        (Syntax::Fraction { .. }, _) => value.as_float()?.trunc().into(),
        (Syntax::Digits { .. }, _) => value.as_str()?.parse::<f64>().ok()?.into(),
        (Syntax::Float { is_single, .. }, _) => {
            let infinite = || value.as_str().filter(|text| text.ends_with("Infinity"))?.parse().ok();
            let number: f64 = value.as_float().or_else(infinite)?;
            if *is_single { (number as f32).into() } else { number.into() }
        }
        _ => value.clone(),
    })
}

/// Each field under its written key, with the absent ones at their defaults and the nulls left out.
fn fields(outline: &Outline, table: &Table, value: &Value) -> Option<BTreeMap<Key, Value>> {
    let mut fields = BTreeMap::new();
    for (key, value) in entries(value)? {
        let entry = match key.as_int() {
            Some(place) => positional(table).nth(usize::try_from(place).ok()?.checked_sub(1)?),
            None => entry_for(table, key.as_str()),
        };
        let (key, syntax) = match entry {
            Some(entry) => (entry.names.written.into(), &entry.syntax),
            None if table.allows_unknown
                || table.allowed_keys.iter().any(|it| is_named(it, key.as_str())) =>
            {
                continue;
            }
            None => (key, free_values(table)?),
        };
        fields.insert(key, canonical(outline, syntax, value, 0)?);
    }
    for entry in &table.entries {
        let absent = || match (&entry.syntax, entry.default_value()) {
            _ if entry.is_required => None,
            (Syntax::Word(tag), _) => Some(tag.written.into()),
            (syntax, Some(default)) => Some(canonical(outline, syntax, &default, 0).unwrap_or(default)),
            (_, None) => Some(Value::Null),
        };
        if !fields.contains_key(entry.names.written) {
            fields.insert(entry.names.written.into(), absent()?);
        }
    }
    fields.retain(|_, value| *value != Value::Null);
    Some(fields)
}

/// The entries of a table, where a list's keys count from 1.
fn entries(table: &Value) -> Option<Vec<(Key, &Value)>> {
    match table {
        Value::List(items) => Some((1_i64..).map(Key::from).zip(items).collect()),
        Value::Map(entries) => Some(entries.iter().map(|(key, value)| (key.clone(), value)).collect()),
        _ => None,
    }
}
