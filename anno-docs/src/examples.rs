//! Choosing an example for each kind and type.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anno_core::outline::{KindOutline, Outline, Syntax};
use anno_core::{Segment, Value};
use anno_lua::definitions::source::{index, tables_on_the_way};

use crate::html::escaped;
use crate::invent::{Invention, Inventor, invented_name};
use crate::sample::{Sample, Sampler};
use crate::site::Read;

/// How many prototypes of a kind are looked at.
const CANDIDATES: usize = 200;

/// Highlighted Lua.
pub(crate) struct Examples {
    /// A script for each kind.
    pub(crate) kinds: Vec<Option<String>>,
    /// An expression for each named type that has one.
    pub(crate) types: HashMap<usize, String>,
}

/// A prototype to show, and the kinds whose examples must be loaded with it.
struct Chosen {
    name: String,
    sample: Sample,
    needs: BTreeSet<usize>,
}

impl Examples {
    pub(crate) fn gather(
        outline: &Outline,
        kinds: &[KindOutline<'_>],
        root: &str,
        data: Option<Value>,
        read: Read<'_>,
    ) -> Self {
        let mut data = data.unwrap_or_else(|| BTreeMap::new().into());
        let mut sampler = Sampler::new(outline);
        let mut chosen: Vec<_> = kinds.iter().map(|kind| real(kind, &mut data, &mut sampler)).collect();
        let real_names: Vec<_> =
            chosen.iter().map(|chosen| chosen.as_ref().map(|chosen| chosen.name.clone())).collect();
        let inventor = Inventor { outline, kinds, real_names: &real_names };
        invent_the_rest(&inventor, &mut chosen, data, read);

        let of_type = |index: usize| {
            let sample = sampler.best.remove(&index).or_else(|| {
                let mut made = Invention::named("my-name".into());
                let value =
                    inventor.value(&Syntax::Named(index), &mut made).filter(|_| !made.is_validated)?;
                Sampler::new(outline).sample(&Syntax::Named(index), &value)
            });
            Some((index, sample?.html(0, 0)))
        };
        Self {
            kinds: (0..kinds.len()).map(|kind| script(kind, kinds, &chosen, root)).collect(),
            types: (0..outline.types().len()).filter_map(of_type).collect(),
        }
    }
}

fn table_of<'a>(
    kind: &KindOutline<'_>,
    data: &'a mut Value,
) -> Option<&'a mut BTreeMap<anno_core::value::Key, Value>> {
    let Value::Map(root) = data else { return None };
    kind.path.iter().try_fold(root, |table, entry| {
        match table.entry(entry.names.written.into()).or_insert_with(|| BTreeMap::new().into()) {
            Value::Map(inner) => Some(inner),
            _ => None,
        }
    })
}

fn real(kind: &KindOutline<'_>, data: &mut Value, sampler: &mut Sampler<'_>) -> Option<Chosen> {
    let prototypes = table_of(kind, data)?;
    let candidates = prototypes.iter().step_by(prototypes.len() / CANDIDATES + 1);
    let samples = candidates.filter_map(|(name, value)| Some((name, sampler.sample(kind.prototype, value)?)));
    let (name, sample) = samples.min_by_key(|(_, sample)| sample.awkwardness())?;
    Some(Chosen { name: name.as_str().into(), sample, needs: BTreeSet::new() })
}

/// Makes up a prototype for each kind that has none, and keeps those that the game's reader takes.
fn invent_the_rest(inventor: &Inventor<'_>, chosen: &mut [Option<Chosen>], mut data: Value, read: Read<'_>) {
    let mut invented = Vec::new();
    for (kind, place) in inventor.kinds.iter().zip(chosen).filter(|(_, place)| place.is_none()) {
        let mut made = Invention::named(invented_name(kind));
        if let Some(value) = inventor.value(kind.prototype, &mut made)
            && let Some(sample) = Sampler::new(inventor.outline).sample(kind.prototype, &value)
            && let Some(prototypes) = table_of(kind, &mut data)
        {
            prototypes.insert(made.name.as_str().into(), value);
            *place = Some(Chosen { name: made.name, sample, needs: made.needs });
            invented.push((kind, place));
        }
    }
    let Some(report) = (!invented.is_empty()).then(|| read(&data)).flatten() else { return };
    for (kind, place) in invented {
        place.take_if(|Chosen { name, .. }| {
            let path =
                kind.path.iter().map(|entry| entry.names.written).chain([name.as_str()]).map(Segment::Name);
            report
                .problems()
                .iter()
                .any(|problem| problem.path().segments().zip(path.clone()).all(|(a, b)| a == b))
        });
    }
}

/// A kind's example, and then those that it needs.
fn script(first: usize, kinds: &[KindOutline<'_>], chosen: &[Option<Chosen>], root: &str) -> Option<String> {
    let (mut order, mut statements) = (vec![first], Vec::new());
    while let Some(&next) = order.get(statements.len()) {
        let (Chosen { name, sample, needs }, path) = (chosen[next].as_ref()?, &kinds[next].path);
        let (mut place, mut preparation) = (tables_on_the_way(root).1, String::new());
        for entry in path {
            place += &index(entry.names.written);
            // The loader makes only the tables of kinds that stand directly in the root.
            preparation.extend((path.len() > 1).then(|| format!("{place} = {place} or {{}}\n")));
        }
        let start = format!("{place}{} = ", index(name));
        statements.push(escaped(&(preparation + &start)) + &sample.html(0, start.len()));
        order.extend(needs.iter().filter(|need| !order.contains(need)).collect::<Vec<_>>());
    }
    Some(statements.join("\n\n"))
}
