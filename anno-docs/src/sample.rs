//! A value as a modder would write it: fields in their order, and defaults left out.

use std::collections::HashMap;

use anno_core::Value;
use anno_core::outline::{Entry, Outline, Syntax, Table};
use anno_lua::definitions::source::{key, literal, map_key};

use crate::html::escaped;

const WIDTH: usize = 96;
/// An example is best when it is long enough to show something, and still fits beside the fields.
const BEST_LENGTH: usize = 400;

#[derive(Clone)]
pub(crate) enum Sample {
    Scalar(Value),
    /// Each entry's `key = `, if it has one, and its value.
    Table(Vec<(String, Sample)>),
}

impl Sample {
    /// The length on one line.
    fn len(&self) -> usize {
        match self {
            Self::Scalar(value) => literal(value).len(),
            Self::Table(entries) => {
                2 + entries.iter().map(|(key, value)| key.len() + value.len() + 2).sum::<usize>()
            }
        }
    }

    /// Less is better.
    pub(crate) fn awkwardness(&self) -> usize {
        let length = self.len();
        if length <= BEST_LENGTH { BEST_LENGTH - length } else { length }
    }

    /// Highlighted Lua that starts at `column` of a line with this `indent`.
    pub(crate) fn html(&self, indent: usize, column: usize) -> String {
        let entries = match self {
            Self::Scalar(value) => {
                let class = if value.as_str().is_some() { "string" } else { "constant" };
                return format!("<span class=\"{class}\">{}</span>", escaped(&literal(value)));
            }
            Self::Table(entries) if entries.is_empty() => return "{}".into(),
            Self::Table(entries) => entries,
        };
        if column + self.len() <= WIDTH {
            let parts: Vec<_> = entries.iter().map(|(key, value)| escaped(key) + &value.html(0, 0)).collect();
            return format!("{{ {} }}", parts.join(", "));
        }
        let inner = indent + 2;
        let line = |(key, value): &(String, Self)| {
            format!("{:inner$}{}{},\n", "", escaped(key), value.html(inner, inner + key.len()))
        };
        format!("{{\n{}{:indent$}}}", entries.iter().map(line).collect::<String>(), "")
    }

    pub(crate) fn fits_a_line(&self) -> bool {
        self.len() <= WIDTH
    }
}

/// Makes samples, and keeps the best one of each named type that it meets.
pub(crate) struct Sampler<'a> {
    outline: &'a Outline,
    pub(crate) best: HashMap<usize, Sample>,
    defaults: HashMap<*const Entry, Option<Value>>,
}

impl<'a> Sampler<'a> {
    pub(crate) fn new(outline: &'a Outline) -> Self {
        Self { outline, best: HashMap::new(), defaults: HashMap::new() }
    }

    /// `None` if a script cannot write the value.
    pub(crate) fn sample(&mut self, syntax: &Syntax, value: &Value) -> Option<Sample> {
        match (syntax, value) {
            (_, Value::Null) => None,
            (_, Value::Int(number)) if i64::try_from(*number).is_err() => None,
            (Syntax::Named(index), _) => {
                let sample = self.sample(&self.outline.types()[*index].syntax, value)?;
                if self.best.get(index).is_none_or(|best| sample.awkwardness() < best.awkwardness()) {
                    self.best.insert(*index, sample.clone());
                }
                Some(sample)
            }
            (Syntax::Nullable(_) | Syntax::Bounded { .. } | Syntax::Either(_) | Syntax::Variants(_), _) => {
                let way = syntax.parts().into_iter().find(|way| self.fits(way, value, &mut Vec::new()));
                self.sample(way.unwrap_or(&Syntax::Any), value)
            }
            (Syntax::Table(table), Value::Map(_)) => self.fields(table, value),
            (_, Value::List(items)) => {
                let parts = syntax.parts();
                let item = |(position, item)| {
                    let syntax = parts.get(position).or(parts.last()).copied().unwrap_or(&Syntax::Any);
                    Some((String::new(), self.sample(syntax, item)?))
                };
                items.iter().enumerate().map(item).collect::<Option<_>>().map(Sample::Table)
            }
            (_, Value::Map(entries)) => {
                let syntax = syntax.parts().pop().unwrap_or(&Syntax::Any);
                let entry =
                    |(name, value)| Some((format!("{} = ", map_key(name)), self.sample(syntax, value)?));
                entries.iter().map(entry).collect::<Option<_>>().map(Sample::Table)
            }
            (Syntax::Float { .. }, _) => {
                // Past this, a whole number may be one that an `f32` would have to round.
                let whole = value.as_int().filter(|whole| whole.abs() <= 1 << 24);
                Some(Sample::Scalar(whole.map_or_else(|| value.clone(), Value::Int)))
            }
            _ => Some(Sample::Scalar(value.clone())),
        }
    }

    fn fields(&mut self, table: &Table, whole: &Value) -> Option<Sample> {
        let mut entries = Vec::new();
        for entry in &table.entries {
            let Some(value) = whole.get(entry.names.written) else { continue };
            if self.defaults.entry(entry).or_insert_with(|| entry.default_value()).as_ref() != Some(value) {
                entries
                    .push((format!("{} = ", key(entry.names.written)), self.sample(&entry.syntax, value)?));
            }
        }
        if let (Some(rest), Value::Map(given)) = (&table.rest, whole) {
            let mut others = given.clone();
            table.entries.iter().for_each(|entry| drop(others.remove(entry.names.written)));
            if let Sample::Table(others) = self.sample(&rest.syntax, &others.into())? {
                entries.extend(others);
            }
        }
        Some(Sample::Table(entries))
    }

    /// Whether `value` could have been written from `syntax`. `inside` guards against a union that holds itself.
    fn fits(&self, syntax: &Syntax, value: &Value, inside: &mut Vec<usize>) -> bool {
        match (syntax, value) {
            (Syntax::Named(index), _) if !inside.contains(index) => {
                inside.push(*index);
                self.fits(&self.outline.types()[*index].syntax, value, inside)
            }
            (Syntax::Nullable(_) | Syntax::Bounded { .. } | Syntax::Either(_) | Syntax::Variants(_), _) => {
                syntax.parts().into_iter().any(|way| self.fits(way, value, inside))
            }
            (Syntax::Number(number), _) => value.as_int() == Some((*number).into()),
            (Syntax::Word(names), _) => value.as_str() == Some(names.written),
            (Syntax::Table(table), Value::Map(given)) if table.by_key => {
                let found = |entry: &Entry| value.get(entry.names.written);
                (table.rest.is_some() || table.entries.iter().filter_map(found).count() == given.len())
                    && table.entries.iter().all(|entry| match found(entry) {
                        Some(value) => {
                            *value == Value::Null || self.fits(&entry.syntax, value, &mut Vec::new())
                        }
                        None => !entry.is_required,
                    })
            }
            (Syntax::Table(table), Value::List(items)) => !table.by_key && items.len() == table.entries.len(),
            (Syntax::List { item, .. }, Value::List(items)) => {
                items.first().is_none_or(|first| self.fits(item, first, &mut Vec::new()))
            }
            (Syntax::String | Syntax::Char | Syntax::Text { .. } | Syntax::Ref(_), Value::String(_))
            | (Syntax::Map { .. } | Syntax::Prototypes { .. }, Value::Map(_))
            | (Syntax::Flags(_), Value::List(_) | Value::Int(_))
            | (Syntax::Integer { .. }, Value::Int(_))
            | (Syntax::Float { .. }, Value::Float(_))
            | (Syntax::Bool, Value::Bool(_))
            | (Syntax::Any, _) => true,
            _ => false,
        }
    }
}
