//! Turns values into samples: fields in their order, defaults left out, and references followed.

use std::collections::{BTreeMap, HashMap};

use anno_core::Value;
use anno_core::outline::{Entry, KindOutline, Names, Outline, Syntax, Table};
use anno_core::value::Key;

use crate::directory::{Directory, PrototypeId};
use crate::sample::{LONGEST_EXAMPLE, Sample};

/// The keys by which `data:extend` files a prototype. Its type need not declare them.
const FILING_KEYS: [&str; 2] = ["type", "name"];

/// Makes samples, and keeps the best one of each named type that it meets.
pub(crate) struct Sampler<'a> {
    outline: &'a Outline,
    directory: Option<&'a Directory<'a>>,
    pub(crate) best: HashMap<usize, Sample>,
    /// The prototypes that the values so far have named, each with the path of its field.
    references: Vec<(PrototypeId<'a>, String)>,
    /// The keys that lead to the value being sampled. A list adds none, and a map adds `*`.
    path: Vec<&'static str>,
    /// Whether the values are as a script wrote them, and so keep their spellings and their defaults.
    is_verbatim: bool,
    /// The default of each entry, by the address of its table.
    defaults: HashMap<*const Table, std::rc::Rc<[Option<Value>]>>,
    /// Whether a table that is too long for an example loses optional fields.
    shortens: bool,
}

impl<'a> Sampler<'a> {
    /// With a `directory`, it follows references.
    pub(crate) fn new(outline: &'a Outline, directory: Option<&'a Directory<'a>>) -> Self {
        Self {
            outline,
            directory,
            best: HashMap::new(),
            references: Vec::new(),
            path: Vec::new(),
            is_verbatim: false,
            defaults: HashMap::new(),
            shortens: false,
        }
    }

    /// A value that a script wrote, with nothing changed or left out.
    pub(crate) fn verbatim(
        outline: &'a Outline,
        directory: &'a Directory<'a>,
        syntax: &Syntax,
        value: &Value,
    ) -> Sample {
        Self { is_verbatim: true, ..Self::new(outline, Some(directory)) }.sample(syntax, value)
    }

    /// `whole` without its longest optional fields, if it is too long for an example.
    pub(crate) fn shortened(outline: &'a Outline, syntax: &Syntax, whole: &Sample) -> Sample {
        if !whole.is_too_long() {
            return whole.clone();
        }
        Self { shortens: true, ..Self::new(outline, None) }.sample(syntax, &whole.to_value())
    }

    pub(crate) fn sample(&mut self, syntax: &Syntax, value: &Value) -> Sample {
        match (syntax, value) {
            (_, Value::Null) => Sample::scalar(Value::Null),
            (Syntax::Named(index), _) => {
                let sample = self.sample(&self.outline.types()[*index].syntax, value);
                let is_better =
                    self.best.get(index).is_none_or(|best| sample.awkwardness() < best.awkwardness());
                if is_better && !self.is_verbatim && sample.is_writable() {
                    self.best.insert(*index, sample.clone());
                }
                sample
            }
            (Syntax::Nullable(inner) | Syntax::Bounded { inner, .. }, _)
                if !self.holds_only_itself(inner) =>
            {
                self.sample(inner, value)
            }
            (Syntax::Either(_) | Syntax::Variants(_), _) => {
                let mut ways =
                    syntax.parts().into_iter().filter(|way| self.fits(way, value, &mut Vec::new()));
                // Several variants may be names, each of another kind.
                let first = ways.next();
                let way = first.into_iter().chain(ways).find(|way| !self.dangles(way, value)).or(first);
                self.sample(way.unwrap_or(&Syntax::Any), value)
            }
            (Syntax::Table(table), Value::Map(given)) if self.is_verbatim => self.given_fields(table, given),
            (Syntax::Table(table), Value::Map(_)) => self.fields(table, value),
            (_, Value::List(items)) => {
                let parts = syntax.parts();
                let item = |(position, item)| {
                    (None, self.sample(parts.get(position).or(parts.last()).unwrap_or(&&Syntax::Any), item))
                };
                Sample::table(items.iter().enumerate().map(item).collect())
            }
            (_, Value::Map(entries)) => {
                if let Syntax::Map { key, .. } = syntax {
                    entries.keys().for_each(|name| _ = self.follow(self.outline.resolve(key), name.as_str()));
                }
                let syntax = syntax.parts().pop().unwrap_or(&Syntax::Any);
                Sample::table(
                    entries
                        .iter()
                        .map(|(key, value)| (Some(key.clone()), self.sample_under("*", syntax, value)))
                        .collect(),
                )
            }
            (Syntax::Ref(_), Value::String(name)) if let Some(id) = self.follow(syntax, name) => {
                Sample::reference(value.clone(), id)
            }
            (Syntax::Ref(target), _) if self.directory.is_some_and(|all| !all.family(target).is_empty()) => {
                Sample::dangling(value.clone())
            }
            (Syntax::Float { .. }, _) if !self.is_verbatim => {
                // Past this, a whole number may be one that an `f32` would have to round.
                let whole = value.as_int().filter(|whole| whole.abs() <= 1 << 24);
                Sample::scalar(whole.map_or_else(|| value.clone(), Value::Int))
            }
            _ => Sample::scalar(value.clone()),
        }
    }

    fn sample_under(&mut self, key: &'static str, syntax: &Syntax, value: &Value) -> Sample {
        self.path.push(key);
        let sample = self.sample(syntax, value);
        self.path.pop();
        sample
    }

    fn holds_only_itself(&self, syntax: &Syntax) -> bool {
        matches!(
            self.outline.resolve(syntax),
            Syntax::Named(_) | Syntax::Nullable(_) | Syntax::Bounded { .. }
        )
    }

    /// Notes the prototype that a reference names, and gives the id of its page.
    fn follow(&mut self, syntax: &Syntax, name: &str) -> Option<String> {
        let (Syntax::Ref(target), Some(directory)) = (syntax, self.directory) else { return None };
        let found = directory.find(target, name)?;
        self.references.push((found, self.path.join(".")));
        Some(directory.page_id(found))
    }

    fn dangles(&self, syntax: &Syntax, value: &Value) -> bool {
        match (self.outline.resolve(syntax), value, self.directory) {
            (Syntax::Ref(target), Value::String(name), Some(directory)) => {
                directory.find(target, name).is_none()
            }
            _ => false,
        }
    }

    fn fields(&mut self, table: &Table, whole: &Value) -> Sample {
        let all_defaults = || table.entries.iter().map(Entry::default_value).collect();
        let (defaults, mut entries) =
            (self.defaults.entry(table).or_insert_with(all_defaults).clone(), Vec::new());
        for (entry, default) in table.entries.iter().zip(&*defaults) {
            if let Some(value) =
                whole.get(entry.names.written).filter(|value| Some(*value) != default.as_ref())
            {
                let key = entry.names.written;
                entries.push((Some(key.into()), self.sample_under(key, &entry.syntax, value)));
            }
        }
        if let (Some(rest), Value::Map(given)) = (&table.rest, whole) {
            let mut others = given.clone();
            table.entries.iter().for_each(|entry| drop(others.remove(entry.names.written)));
            entries.extend(self.sample(&rest.syntax, &others.into()).into_entries());
        }
        if self.shortens {
            shorten(table, &mut entries);
        }
        Sample::table(entries)
    }

    /// Every key that a script gave. Those that the table declares come in its order, after `type` and `name`.
    fn given_fields(&mut self, table: &Table, given: &BTreeMap<Key, Value>) -> Sample {
        let mut given: Vec<_> =
            given.iter().map(|(key, value)| (position_of(table, key), key, value)).collect();
        given.sort_by_key(|(position, key, _)| {
            let filing = FILING_KEYS.iter().position(|filing| *filing == key.as_str());
            (filing.unwrap_or(usize::MAX), position.unwrap_or(usize::MAX))
        });
        let other = table.rest.as_ref().and_then(|rest| rest.syntax.unbounded().parts().pop());
        let entry = |(position, key, value): (Option<usize>, &Key, _)| {
            let syntax = position.map(|position| &table.entries[position].syntax).or(other);
            (Some(key.clone()), self.sample(syntax.unwrap_or(&Syntax::Any), value))
        };
        Sample::table(given.into_iter().map(entry).collect())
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
            (Syntax::Word(names), _) => value.as_str().is_some_and(|word| is_spelling(names, word)),
            (Syntax::Table(table), Value::Map(given)) if table.by_key => {
                let mut missing = table.entries.iter().filter(|entry| entry.is_required).count();
                let entries_fit = given.iter().all(|(key, value)| match position_of(table, key) {
                    Some(position) => {
                        let entry = &table.entries[position];
                        missing = missing.saturating_sub(entry.is_required.into());
                        *value == Value::Null || self.fits(&entry.syntax, value, &mut Vec::new())
                    }
                    None if table.rest.is_some() => true,
                    None => {
                        let is_allowed =
                            table.allowed_keys.iter().any(|names| is_spelling(names, key.as_str()));
                        self.is_verbatim
                            && (is_allowed || table.allows_unknown || FILING_KEYS.contains(&key.as_str()))
                    }
                });
                entries_fit && missing == 0
            }
            (Syntax::Table(table), Value::List(items)) => {
                table.by_position && items.len() <= table.entries.len()
            }
            (Syntax::List { item, .. }, Value::List(items)) => {
                items.first().is_none_or(|first| self.fits(item, first, &mut Vec::new()))
            }
            (Syntax::List { .. }, Value::Map(entries)) => entries.is_empty(),
            (Syntax::String | Syntax::Char | Syntax::Text { .. } | Syntax::Ref(_), Value::String(_))
            | (Syntax::Map { .. } | Syntax::Prototypes { .. }, Value::Map(_))
            | (Syntax::Flags(_), Value::List(_) | Value::Int(_))
            | (Syntax::Integer { .. }, Value::Int(_))
            | (Syntax::Float { .. }, Value::Float(_) | Value::Int(_))
            | (Syntax::Bool, Value::Bool(_))
            | (Syntax::Any, _) => true,
            _ => false,
        }
    }
}

fn is_spelling(names: &Names, word: &str) -> bool {
    names.all().any(|name| name == word || names.ignores_case && name.eq_ignore_ascii_case(word))
}

/// The entry of `table` that `key` gives, by any of its names or by its position.
fn position_of(table: &Table, key: &Key) -> Option<usize> {
    let mut entries = table.entries.iter().enumerate();
    let found = match key.as_int().filter(|_| table.by_position) {
        Some(place) => entries
            .filter(|(_, entry)| entry.field.is_some())
            .nth(usize::try_from(place).ok()?.checked_sub(1)?),
        None => entries.find(|(_, entry)| is_spelling(&entry.names, key.as_str())),
    };
    found.map(|(position, _)| position)
}

/// Drops the longest entries that may be absent, until the others are short enough. Tags and names stay.
fn shorten(table: &Table, entries: &mut Vec<(Option<Key>, Sample)>) {
    let must_stay = |key: &Key| {
        let entry = table.entries.iter().find(|entry| entry.names.written == key.as_str());
        entry.is_some_and(|entry| {
            entry.is_required || entry.field.as_ref().is_none_or(|field| field.is_name())
        })
    };
    let len =
        |(key, value): &(Option<Key>, Sample)| key.as_ref().map_or(0, |key| key.as_str().len()) + value.len();
    while entries.iter().map(len).sum::<usize>() > LONGEST_EXAMPLE {
        let optional =
            (0..entries.len()).filter(|&at| entries[at].0.as_ref().is_some_and(|key| !must_stay(key)));
        let Some(longest) = optional.max_by_key(|&at| len(&entries[at])) else { return };
        entries.remove(longest);
    }
}

/// The values of all the prototypes.
pub(crate) struct Sampled<'a> {
    /// Each kind's, in the directory's order.
    pub(crate) prototypes: Vec<Vec<Sample>>,
    /// The best value of each named type that they use.
    pub(crate) types: HashMap<usize, Sample>,
    /// For each prototype, those that refer to it.
    pub(crate) referrers: HashMap<PrototypeId<'a>, Referrers<'a>>,
}

/// Prototypes' names in the directory's order, by their kind and the path of the field that holds the reference.
pub(crate) type Referrers<'a> = BTreeMap<(usize, String), Vec<&'a str>>;

impl<'a> Sampled<'a> {
    pub(crate) fn new(outline: &'a Outline, kinds: &[KindOutline<'_>], directory: &'a Directory<'a>) -> Self {
        let (mut sampler, mut referrers) =
            (Sampler::new(outline, Some(directory)), HashMap::<_, Referrers<'_>>::new());
        let mut prototypes = vec![Vec::new(); kinds.len()];
        for (position, kind) in kinds.iter().enumerate() {
            for (name, value) in &directory.by_kind[position] {
                prototypes[position].push(sampler.sample(kind.prototype, value));
                for (target, path) in sampler.references.drain(..) {
                    let names = referrers.entry(target).or_default().entry((position, path)).or_default();
                    names.extend((names.last() != Some(name)).then_some(*name));
                }
            }
        }
        Self { prototypes, types: sampler.best, referrers }
    }
}
