//! Makes a host for a type: a prototype that holds a value of it, so that the type's example is a script that loads.

use std::collections::VecDeque;

use anno_core::Value;
use anno_core::outline::{KindOutline, Outline, Syntax};
use anno_core::value::Key;
use anno_lua::__private::is_identifier;

use crate::candidate::{Example, lower_case_words};
use crate::invent::{Invention, Inventor};
use crate::sample::Sample;
use crate::sampler::Sampler;

/// The globals that an example's variable must not hide.
const GLOBALS: [&str; 8] = ["data", "defines", "math", "mods", "require", "settings", "string", "table"];

/// The chain of nested types that leads from a prototype to a type.
pub(crate) struct Route<'a> {
    kind: usize,
    /// Each stands directly inside the one before. The first is the prototype, and the last is the type.
    steps: Vec<&'a Syntax>,
}

/// The shortest way to each type.
pub(crate) struct Routes<'a> {
    /// Each syntax that was met, with its kind and the position of the one around it.
    met: Vec<(&'a Syntax, usize, Option<usize>)>,
    /// For each type, where it was first met inside a prototype.
    first: Vec<Option<usize>>,
}

impl<'a> Routes<'a> {
    pub(crate) fn new(outline: &'a Outline, kinds: &[KindOutline<'a>]) -> Self {
        let (mut met, mut first) = (Vec::new(), vec![None; outline.types().len()]);
        // A kind with few required fields makes a short example.
        let demands = |&kind: &usize| match outline.resolve(kinds[kind].prototype) {
            Syntax::Table(table) => table.entries.iter().filter(|entry| entry.is_required).count(),
            _ => 0,
        };
        let mut order: Vec<_> = (0..kinds.len()).collect();
        order.sort_by_cached_key(demands);
        let mut pending: VecDeque<_> =
            order.into_iter().map(|kind| (kinds[kind].prototype, kind, None)).collect();
        while let Some((syntax, kind, outer)) = pending.pop_front() {
            let inner = match syntax {
                Syntax::Named(index) if first[*index].is_some() => continue,
                Syntax::Named(index) => {
                    first[*index] = Some(met.len());
                    vec![&outline.types()[*index].syntax]
                }
                Syntax::Prototypes { .. } => continue,
                _ => syntax.parts(),
            };
            pending.extend(inner.into_iter().map(|inner| (inner, kind, Some(met.len()))));
            met.push((syntax, kind, outer));
        }
        Self { met, first }
    }

    /// It is `None` for a type that no prototype holds, and for the type of a prototype.
    pub(crate) fn to(&self, index: usize) -> Option<Route<'a>> {
        let last = self.first[index]?;
        let mut steps: Vec<_> =
            std::iter::successors(Some(last), |&at| self.met[at].2).map(|at| self.met[at].0).collect();
        steps.reverse();
        (steps.len() > 1).then_some(Route { kind: self.met[last].1, steps })
    }
}

impl Inventor<'_> {
    /// A prototype called `name` with little else than a value of the type at `index`.
    pub(crate) fn host(&self, route: &Route<'_>, index: usize, name: String) -> Option<Example> {
        let (mut made, syntax) = (Invention::named(name), Syntax::Named(index));
        let value = match self.real.get(&index) {
            Some(real) => Sampler::shortened(self.outline, &syntax, real),
            None => self.sample(&syntax, &self.value(&syntax, &mut made)?),
        };
        let variable = Some(lower_case_words(&self.outline.types()[index].name, '_'))
            .filter(|name| is_identifier(name) && !GLOBALS.contains(&name.as_str()));
        if !value.is_writable() {
            return None;
        }
        let mut sample = Sample::variable(variable.unwrap_or_else(|| "value".into()), value);
        made.keep_short();
        for pair in route.steps.windows(2).rev() {
            sample = self.around(pair[0], pair[1], sample, &mut made)?;
        }
        self.finished(route.kind, &sample, made)
    }

    fn sample(&self, syntax: &Syntax, value: &Value) -> Sample {
        Sampler::new(self.outline, None).sample(syntax, value)
    }

    /// A value of `outer` in which `inside` stands for its part `inner`.
    fn around(&self, outer: &Syntax, inner: &Syntax, inside: Sample, made: &mut Invention) -> Option<Sample> {
        let is_inner = |syntax: &Syntax| std::ptr::eq(syntax, inner);
        let entries = match outer {
            Syntax::List { len, .. } => vec![(None, inside); len.unwrap_or(1)],
            Syntax::Map { key, value, .. } if is_inner(value) => vec![(Some(self.key(key, made)?), inside)],
            // A key cannot be a variable in a sample.
            Syntax::Map { .. } => return None,
            Syntax::Table(table) => {
                let mut entries = self.sample(outer, &self.value(outer, made)?).into_entries();
                match table.entries.iter().position(|entry| is_inner(&entry.syntax)) {
                    Some(position) if !table.by_key => entries.get_mut(position)?.1 = inside,
                    Some(position) => {
                        let key = Some(Key::from(table.entries[position].names.written));
                        entries.retain(|(other, _)| *other != key);
                        entries.push((key, inside));
                    }
                    None => entries.extend(inside.into_entries()),
                }
                entries
            }
            _ => return Some(inside),
        };
        Some(Sample::table(entries))
    }
}
