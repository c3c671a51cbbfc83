//! Reading prototypes and references, and checking one against the other when a read has failed.

use alloc::{boxed::Box, format, string::String, sync::Arc, vec::Vec};

use super::expect::Unexpected;
use super::table::{OpenTable, TableKind, repeat_message};
use super::{Mode, Order, Reader, Token};
use crate::erased::Dynamic;
use crate::link::{Directory, NameTable, declared_name, name_keys};
use crate::log::Draft;
use crate::names::compare_names;
use crate::path::Step;
use crate::shape::Shape;
use crate::{AnyRef, ProblemKind, Reflect, words};

/// What a pass over the input does about references.
#[derive(Default)]
pub(crate) enum References {
    #[default]
    Unchecked,
    /// Notes every prototype's name, even where the prototype fails to read.
    Collecting(Vec<NameTable>),
    /// Reports each reference whose name the directory lacks.
    Checking(Box<Directory>),
    /// Reads one name into a union of references, as the variant that leads to this type.
    Referent(&'static Shape),
}

impl References {
    pub(super) fn into_tables(self) -> Vec<NameTable> {
        if let Self::Collecting(tables) = self { tables } else { Vec::new() }
    }

    pub(super) fn mark(&self) -> usize {
        if let Self::Collecting(tables) = self { tables.len() } else { 0 }
    }

    pub(super) fn rewind(&mut self, mark: usize) {
        if let Self::Collecting(tables) = self {
            tables.truncate(mark);
        }
    }
}

/// The prototypes read so far, with their type erased.
pub(crate) trait Values {
    fn reserve(&mut self, len: usize);
    fn read(&mut self, reader: &mut Reader<'_>) -> Option<&dyn Dynamic>;
    fn swap(&mut self, a: usize, b: usize);
}

impl<T: Reflect> Values for Vec<T> {
    fn reserve(&mut self, len: usize) {
        self.reserve_exact(len.min((64 << 20) / size_of::<T>().max(1)).min(1 << 20));
    }

    #[allow(clippy::question_mark, reason = "two functions less to compile for each kind")]
    fn read(&mut self, reader: &mut Reader<'_>) -> Option<&dyn Dynamic> {
        let Some(value) = T::__read(reader, Mode::PLAIN) else { return None };
        reader.state.spend_memory(size_of::<T>());
        Some(self.push_mut(value))
    }

    fn swap(&mut self, a: usize, b: usize) {
        <[T]>::swap(self, a, b);
    }
}

/// A prototype's name, and where the input has it.
struct Entry {
    name: Arc<str>,
    /// The index in the values, as long as none has failed.
    arrival: usize,
    /// Its key, if it stands in a list.
    index: Option<i64>,
    offset: usize,
}

impl Entry {
    fn step(&self) -> Step {
        self.index.map_or_else(|| Step::Name(String::from(&*self.name)), Step::Index)
    }
}

impl Reader<'_> {
    pub(crate) fn reference(&mut self, shape: &Shape, target: &'static Shape) -> Option<AnyRef> {
        let mut reference = self.text(shape, |name| Ok(AnyRef::new(name.into(), target)))?;
        if let Err(draft) = self.link_to_catalog(&mut reference) {
            return self.refuse(*draft);
        }
        if let References::Checking(directory) = &mut self.state.references
            && (self.state.options.link || directory.has_family(target))
            && let Err(Some(draft)) = directory.resolve(&reference)
        {
            self.refuse::<()>(draft);
        }
        Some(reference)
    }

    pub(crate) fn link_to_catalog(&self, reference: &mut AnyRef) -> Result<(), Box<Draft>> {
        self.state.options.catalog.as_ref().map_or(Ok(()), |catalog| catalog.link(reference))
    }

    /// The current entry of a map holds prototypes, so its key is their kind's name.
    pub(super) fn name_kind_by_key(&mut self, open: &OpenTable) {
        self.state.kind_key = if let Step::Name(key) = self.step(open) { Some(key) } else { None };
    }

    /// Gives the names in order, and leaves the prototypes in `values` in the same order.
    pub(crate) fn prototypes(
        &mut self,
        shape: &Shape,
        of: &'static Shape,
        values: &mut dyn Values,
    ) -> Option<Vec<Arc<str>>> {
        let key = self.state.kind_key.take();
        let kind_name =
            key.as_deref().unwrap_or(if self.state.field.is_empty() { of.name() } else { self.state.field });
        let mut entries = Vec::new();
        let outcome = self.prototype_entries(shape, of, values, &mut entries);
        self.state.prototypes_depth = self.state.prototypes_depth.min(self.state.depth);
        let compare = |a: &Entry, b: &Entry| compare_names(&a.name, &b.name, of.ignores_name_case());
        let mut ok = outcome == Some(true);
        if !entries.is_sorted_by(|a, b| compare(a, b).is_lt()) {
            entries.sort_by(compare);
            ok &= self.report_repeated_names(&entries, of);
            if ok {
                permute(values, &mut entries);
            }
        }
        let names: Vec<Arc<str>> = entries.into_iter().map(|entry| entry.name).collect();
        match &mut self.state.references {
            References::Unchecked | References::Referent(_) => {}
            References::Collecting(tables) => {
                tables.push(NameTable::new(kind_name, of, outcome.map(|_| Arc::new(names.clone()))));
            }
            References::Checking(directory) => {
                directory.clashes_in(kind_name, of).for_each(|draft| self.state.log.push(draft));
            }
        }
        ok.then_some(names)
    }

    /// Gives `None` where not even the names could be read.
    fn prototype_entries(
        &mut self,
        shape: &Shape,
        of: &'static Shape,
        values: &mut dyn Values,
        entries: &mut Vec<Entry>,
    ) -> Option<bool> {
        let kind = match TableKind::of(self.source.value()) {
            Ok(kind) => kind,
            Err(found) => return self.wrong_type(found, shape, Mode::PLAIN),
        };
        let name_keys = name_keys(of);
        let mut open = self.enter(kind, Order::Sorted)?;
        values.reserve(open.cursor.len.unwrap_or(0));
        let mut ok = true;
        while let Some(key) = self.next_key(&mut open) {
            let index = if let Token::Int(index) = key { Some(index) } else { None };
            if index.is_some() && name_keys.is_empty() && open.cursor.seen == 1 {
                self.abandon(open);
                return self.wrong_type(Unexpected::Table("a list"), shape, Mode::PLAIN);
            }
            let key = index.is_none().then(|| self.key::<Arc<str>>(&open, Mode::PLAIN));
            let (name, read) = self.prototype(key, of, &name_keys, values);
            ok &= read;
            let (arrival, offset) = (entries.len(), open.cursor.entry);
            entries.extend(name.map(|name| Entry { name, arrival, index, offset }));
        }
        (!self.state.log.is_stopped()).then_some(ok)
    }

    /// Reads one prototype, which has a `key` unless it stands in a list. Gives its name, and whether it is good.
    fn prototype(
        &mut self,
        key: Option<Option<Arc<str>>>,
        of: &Shape,
        name_keys: &[&str],
        values: &mut dyn Values,
    ) -> (Option<Arc<str>>, bool) {
        let mark = self.source.mark();
        let Some(value) = values.read(self) else {
            return (key.unwrap_or_else(|| self.name_of_failed_prototype(mark, name_keys)), false);
        };
        let (name, draft) = match key {
            Some(None) => return (None, false),
            Some(Some(key))
                if !name_keys.is_empty()
                    && let Some(draft) = name_mismatch(&key, value, of) =>
            {
                (Some(key), draft)
            }
            Some(key) => return (key, true),
            None if let Some(declared) = declared_name(value) => return (Some(declared.into()), true),
            None => {
                let keys = words::one_of(name_keys.iter().map(|key| words::quoted(key)));
                (
                    None,
                    Draft::new(ProblemKind::Missing, format!("a prototype in a list needs a name in {keys}")),
                )
            }
        };
        self.state.log.push(draft);
        (name, false)
    }

    /// The name of a listed prototype that failed to read, so that references to it are not reported as dangling.
    #[cold]
    fn name_of_failed_prototype(&mut self, mark: usize, name_keys: &[&str]) -> Option<Arc<str>> {
        if self.state.log.is_stopped() {
            return None;
        }
        self.source.rewind(mark);
        let kind = TableKind::of(self.source.value()).ok()?;
        let log = self.state.log.mark();
        let name = self.enter(kind, Order::Sorted).and_then(|open| self.best_name(open, name_keys));
        if !self.state.log.is_stopped() {
            self.state.log.rewind(log);
        }
        name
    }

    fn best_name(&mut self, mut open: OpenTable, name_keys: &[&str]) -> Option<Arc<str>> {
        let mut found = Vec::new();
        while let Some(key) = self.next_key(&mut open) {
            let key = key.as_text().unwrap_or_default();
            match name_keys.iter().position(|name_key| name_key.eq_ignore_ascii_case(key)) {
                Some(rank) => found.extend(Arc::<str>::__read(self, Mode::PLAIN).map(|name| (rank, name))),
                None => self.skip(),
            }
        }
        found.into_iter().min().map(|(_, name)| name)
    }

    fn report_repeated_names(&mut self, sorted: &[Entry], of: &Shape) -> bool {
        let is_text = self.source.offset().is_some();
        let before = self.state.log.len();
        for [first, second] in sorted.array_windows() {
            if compare_names(&first.name, &second.name, of.ignores_name_case()).is_eq() {
                let mut message = repeat_message(&first.step(), &second.step());
                if second.index.is_some() || first.index.is_some() {
                    message =
                        message.replacen("this", &format!("the name {}", words::quoted(&second.name)), 1);
                }
                let mut draft =
                    Draft::new(ProblemKind::Repeated, message).at(is_text.then_some(second.offset));
                draft.first_offset = is_text.then_some(first.offset);
                self.state.log.push(draft.under(second.step()));
                self.state.log.trim(before);
            }
        }
        self.state.log.len() == before
    }
}

/// The problem of a prototype that stands under `key`, if its own name is another.
pub(crate) fn name_mismatch(key: &str, prototype: &dyn Dynamic, of: &Shape) -> Option<Draft> {
    let declared =
        declared_name(prototype).filter(|own| compare_names(key, own, of.ignores_name_case()).is_ne())?;
    let message = format!("this stands under one name but calls itself {}", words::quoted(&declared));
    Some(Draft::new(ProblemKind::Invalid, message))
}

/// Moves each value to the place of its entry, following the cycles of the permutation.
fn permute(values: &mut dyn Values, entries: &mut [Entry]) {
    for start in 0..entries.len() {
        let mut place = start;
        loop {
            let from = core::mem::replace(&mut entries[place].arrival, place);
            if from == start {
                break;
            }
            values.swap(place, from);
            place = from;
        }
    }
}
