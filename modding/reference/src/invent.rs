//! Making up a value where the game's data has none.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Bound;

use anno_core::Value;
use anno_core::outline::{Entry, KindOutline, Outline, Syntax, Table};
use anno_core::shape::Range;
use anno_core::value::Key;

use crate::candidate::Example;
use crate::directory::Directory;
use crate::sample::Sample;
use crate::sampler::Sampler;

/// What stands for a string about which nothing is known.
const ANY_TEXT: &str = "text";

/// How many optional fields the outermost table shows.
const OPTIONAL_FIELDS: usize = 3;

/// The longest list or string that is still worth showing.
const LONGEST_INVENTED: usize = 100;

/// Makes up values from the types alone.
pub(crate) struct Inventor<'a> {
    pub(crate) outline: &'a Outline,
    pub(crate) kinds: &'a [KindOutline<'a>],
    pub(crate) directory: &'a Directory<'a>,
    /// For each kind, the name of a prototype that the game has.
    pub(crate) real_names: &'a [Option<&'a str>],
    /// For each kind, the name of its example.
    pub(crate) new_names: &'a [String],
    /// The best value of each named type in the game's data.
    pub(crate) real: &'a HashMap<usize, Sample>,
}

/// The state of making up one value.
#[derive(Default)]
pub(crate) struct Invention {
    /// What its `name` fields say.
    pub(crate) name: String,
    /// The kinds whose made-up prototypes it refers to.
    pub(crate) needs: BTreeSet<usize>,
    /// Whether one of the game's `validate` functions checks any part of it.
    pub(crate) is_validated: bool,
    /// The named types that are being made, which must not be made again inside themselves.
    inside: Vec<usize>,
    tables: usize,
}

impl Invention {
    pub(crate) fn named(name: String) -> Self {
        Self { name, ..Self::default() }
    }

    /// From now on, no table gets an optional field.
    pub(crate) fn keep_short(&mut self) {
        self.tables += 1;
    }
}

impl Inventor<'_> {
    /// A made-up prototype of a kind.
    pub(crate) fn example(&self, kind: usize) -> Option<Example> {
        let (mut made, syntax) = (Invention::named(self.new_names[kind].clone()), self.kinds[kind].prototype);
        let sample = Sampler::new(self.outline, None).sample(syntax, &self.value(syntax, &mut made)?);
        self.finished(kind, &sample, made)
    }

    /// A made-up prototype as an example. Its `type` and `name` say what `data:extend` would take them for.
    pub(crate) fn finished(&self, kind: usize, sample: &Sample, made: Invention) -> Option<Example> {
        let sample = sample.renamed(ANY_TEXT, self.kinds[kind].name(), &|key| key == "type").renamed(
            ANY_TEXT,
            &made.name,
            &|key| key == "name",
        );
        sample.is_writable().then_some(Example { kind, name: made.name, sample, needs: made.needs })
    }

    pub(crate) fn value(&self, syntax: &Syntax, made: &mut Invention) -> Option<Value> {
        Some(match syntax {
            Syntax::Bool | Syntax::Any => true.into(),
            Syntax::Integer { min, max, .. } => 1.min(max.unwrap_or(1)).max(*min).into(),
            Syntax::Float { range, .. } => number_in(range.as_ref()).into(),
            Syntax::Number(number) => (*number).into(),
            Syntax::Bounded { inner, min, max, .. } => self.bounded(inner, *min, *max, made)?,
            Syntax::Char => "a".into(),
            Syntax::String => ANY_TEXT.into(),
            Syntax::Text { example, .. } => (*example).into(),
            Syntax::Word(names) => names.written.into(),
            Syntax::Ref(target) => {
                let mut answering = self.directory.family(target).iter().copied();
                if let Some(name) = answering.clone().find_map(|index| self.real_names[index]) {
                    return Some(name.into());
                }
                let index = answering.next()?;
                made.needs.insert(index);
                self.new_names[index].as_str().into()
            }
            Syntax::Flags(flags) => Value::List(
                flags
                    .flags()
                    .filter(|(name, _)| !name.is_empty())
                    .take(1)
                    .map(|(name, _)| name.into())
                    .collect(),
            ),
            Syntax::List { item, len: Some(len), .. } => vec![self.value(item, made)?; *len].into(),
            Syntax::List { item, .. } => Value::List(self.value(item, made).into_iter().collect()),
            Syntax::Map { key, value, .. } => {
                Value::Map(self.key(key, made).zip(self.value(value, made)).into_iter().collect())
            }
            Syntax::Prototypes { .. } => BTreeMap::new().into(),
            Syntax::Table(table) => self.table(table, made)?,
            // The game's own text may name a file that exists, which one that is made up would not.
            Syntax::Named(index)
                if let (Syntax::Text { .. }, Some(real)) =
                    (&self.outline.types()[*index].syntax, self.real.get(index)) =>
            {
                real.to_value()
            }
            Syntax::Named(index) if !made.inside.contains(index) => {
                let (types, named) = (self.outline.types(), &self.outline.types()[*index]);
                made.is_validated |=
                    named.parents.iter().chain([index]).any(|&part| types[part].shape.is_validated());
                made.inside.push(*index);
                let value = self.value(&named.syntax, made);
                made.inside.pop();
                value?
            }
            _ => return syntax.parts().into_iter().find_map(|way| self.value(way, made)),
        })
    }

    pub(crate) fn key(&self, syntax: &Syntax, made: &mut Invention) -> Option<Key> {
        match self.value(syntax, made)? {
            Value::String(text) => Some(text.into()),
            other => i64::try_from(other.as_int()?).ok().map(Key::from),
        }
    }

    /// A value of a length from `min` to `max`. A set or a map that needs several entries gets none.
    fn bounded(&self, inner: &Syntax, min: usize, max: Option<usize>, made: &mut Invention) -> Option<Value> {
        let fit = |wanted: usize| wanted.min(max.unwrap_or(wanted)).max(min);
        match (inner, self.value(inner, made)?) {
            _ if min > LONGEST_INVENTED => None,
            (_, Value::String(text)) => {
                Some(text.chars().cycle().take(fit(text.len())).collect::<String>().into())
            }
            (Syntax::List { is_set: false, .. }, Value::List(items)) if !items.is_empty() => {
                Some(vec![items[0].clone(); fit(1)].into())
            }
            (_, Value::List(items)) => (fit(items.len()) == items.len()).then(|| items.into()),
            (_, Value::Map(entries)) => (fit(entries.len()) == entries.len()).then(|| entries.into()),
            _ => None,
        }
    }

    fn table(&self, table: &Table, made: &mut Invention) -> Option<Value> {
        made.tables += 1;
        let is_outermost = made.tables == 1;
        if !table.by_key {
            return table
                .entries
                .iter()
                .map(|entry| self.entry(entry, made))
                .collect::<Option<_>>()
                .map(Value::List);
        }
        let mut entries = BTreeMap::new();
        // A tag that may be left out is shown all the same, since it says what the table is.
        let is_tag = |entry: &Entry| entry.field.is_none() && matches!(entry.syntax, Syntax::Word(_));
        for entry in table.entries.iter().filter(|entry| entry.is_required || is_tag(entry)) {
            entries.insert(entry.names.written.into(), self.entry(entry, made)?);
        }
        let optional =
            table.entries.iter().filter(|entry| is_outermost && !entry.is_required && !is_tag(entry));
        let harmless = optional.filter_map(|entry| {
            let mut aside = Invention {
                name: made.name.clone(),
                inside: made.inside.clone(),
                tables: 1,
                ..Invention::default()
            };
            let value = self
                .entry(entry, &mut aside)
                .filter(|_| !aside.is_validated && aside.needs.is_empty() && aside.name == made.name)?;
            Some((entry.names.written.into(), value))
        });
        entries.extend(harmless.take(OPTIONAL_FIELDS));
        Some(entries.into())
    }

    fn entry(&self, entry: &Entry, made: &mut Invention) -> Option<Value> {
        made.is_validated |= entry.field.as_ref().is_some_and(|field| field.is_validated());
        match &entry.field {
            Some(field) if field.is_name() => {
                // A prototype may have to share its name with one of another kind.
                if let reference @ Syntax::Ref(_) = self.outline.resolve(&entry.syntax) {
                    made.name = self.value(reference, made)?.as_str()?.into();
                }
                Some(made.name.as_str().into())
            }
            _ => self.value(&entry.syntax, made),
        }
    }
}

fn number_in(range: Option<&Range>) -> f64 {
    let end = |bound: Bound<&Value>| match bound {
        Bound::Included(end) | Bound::Excluded(end) => end.as_float().filter(|end| end.is_finite()),
        Bound::Unbounded => None,
    };
    match range.map_or((None, None), |range| (end(range.start()), end(range.end()))) {
        (low, high) if low.is_none_or(|low| low < 1.5) && high.is_none_or(|high| high > 1.5) => 1.5,
        (Some(low), Some(high)) => low.midpoint(high),
        (Some(low), None) => low * 2.0,
        (None, high) => high.map_or(0.0, |high| high - high.abs() - 1.0),
    }
}
