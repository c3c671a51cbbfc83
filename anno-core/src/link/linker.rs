use alloc::{format, vec::Vec};

use super::kinds::kinds_counting_from;
use super::search::Search;
use super::{Directory, NameTable};
use crate::erased::{Collection, CompoundRef, Dynamic, View, ViewMut};
use crate::key_text::KeyText;
use crate::log::{DEFAULT_MAX_PROBLEMS, Draft, Log};
use crate::reflect::Compound;
use crate::shape::{Kind, Reach, Shape};
use crate::{AnyRef, Path, ProblemKind, Reflect, Report, Segment, words};

/// Connects every [`Ref`](crate::Ref) in `data`, map keys included, to its prototype.
///
/// References may form cycles. The report has each dangling one, and each name that two kinds of
/// one family share. Linking again is harmless, and does not change the checksum.
///
/// ```
/// use anno::{Prototypes, Ref, Reflect};
///
/// #[derive(Reflect)]
/// struct Item {
///     melts_into: Option<Ref<Item>>,
/// }
///
/// #[derive(Reflect)]
/// struct Data {
///     item: Prototypes<Item>,
/// }
///
/// let json = r#"{"item": {"ore": {"melts_into": "plat"}, "plate": {}}}"#;
/// let mut data: Data = anno::json::from_str(json)?;
/// assert_eq!(
///     anno::link(&mut data).unwrap_err().to_string(),
///     r#"item.ore.melts_into: no item is named "plat"; did you mean "plate"?"#
/// );
/// # Ok::<(), anno::Report>(())
/// ```
pub fn link<T: Reflect>(data: &mut T) -> Result<(), Report> {
    link_counting_from(data, 0, DEFAULT_MAX_PROBLEMS)
}

pub(crate) fn link_counting_from(
    data: &mut dyn Dynamic,
    first_index: i64,
    max_problems: usize,
) -> Result<(), Report> {
    let kinds = kinds_counting_from(data, first_index);
    let tables = kinds.iter().map(|kind| NameTable::new(kind.name(), kind.shape(), Some(kind.names.clone())));
    let directory = Directory::new(tables.collect());
    let mut log = Log::new(max_problems);
    for (position, kind) in kinds.iter().enumerate() {
        for clash in directory.clashes_at(position) {
            log.push(kind.path().segments().rev().fold(clash, Draft::under));
            log.trim(0);
        }
    }
    let reach = Reach::new(data.shape(), |kind| matches!(kind, Kind::Ref(_)));
    let mut linker = Linker { directory, reach, first_index, log };
    if linker.reach.includes(data.shape()) {
        linker.walk(data);
    }
    let report = linker.log.finish(&mut |_| None);
    if report.is_empty() { Ok(()) } else { Err(report) }
}

struct Linker {
    directory: Directory,
    /// The types that can hold a reference.
    reach: Reach,
    first_index: i64,
    log: Log,
}

impl Linker {
    fn walk(&mut self, value: &mut dyn Dynamic) {
        let shape = value.shape();
        let is_list = matches!(shape.kind(), Kind::List(_));
        match value.__erased_mut() {
            ViewMut::Leaf | ViewMut::Number(_) => {}
            ViewMut::Ref(reference) => self.resolve(reference),
            ViewMut::Inner(inner) => self.walk(inner),
            ViewMut::Shared => self.check_shared(value),
            ViewMut::Compound(compound) => self.fields(shape, compound),
            ViewMut::Collection(collection) if is_list => self.values(collection),
            ViewMut::Collection(collection) => self.map(shape, collection),
        }
    }

    fn resolve(&mut self, reference: &mut AnyRef) {
        match self.directory.resolve(reference) {
            Ok((name, index)) => reference.link(name, index),
            Err(draft) => draft.into_iter().for_each(|draft| self.log.push(draft)),
        }
    }

    fn fields(&mut self, shape: &'static Shape, compound: &mut dyn Compound) {
        for (index, field) in shape.variant_fields(compound.__variant()).declared().iter().enumerate() {
            let Some(part) =
                self.reach.includes(field.shape()).then(|| compound.__field_mut(index)).flatten()
            else {
                continue;
            };
            let before = self.log.len();
            let changed = part.change(&mut |part| {
                self.walk(part);
                true
            });
            if let Err(message) = changed {
                self.log.push(Draft::new(ProblemKind::Invalid, message));
            }
            if self.log.len() != before {
                let steps = CompoundRef::new(shape, compound).steps(index, self.first_index);
                steps.rev().for_each(|step| self.log.nest(before, step, None));
            }
        }
    }

    fn map(&mut self, shape: &Shape, collection: &mut dyn Collection) {
        if let Kind::Map(map) = shape.kind() {
            if self.reach.includes(map.key()) {
                let start = self.log.len();
                collection.each_key_mut(&mut |key| {
                    let before = self.log.len();
                    self.walk(key);
                    self.place(start, before, Some(key), 0);
                });
            }
            if !self.reach.includes(map.value()) {
                return;
            }
        }
        self.values(collection);
    }

    fn values(&mut self, collection: &mut dyn Collection) {
        let start = self.log.len();
        collection.each_mut(&mut |key, position, value| {
            let before = self.log.len();
            self.walk(value);
            self.place(start, before, key, position);
        });
    }

    /// Puts the problems from `before` on under their entry, in a container whose own begin at `start`.
    #[inline]
    fn place(&mut self, start: usize, before: usize, key: Option<&dyn Dynamic>, position: usize) {
        if self.log.len() != before {
            let step = match key {
                Some(key) => KeyText::step(key, position),
                None => Segment::Index(self.first_index + position as i64).into(),
            };
            self.log.nest(before, step.segment(), None);
            self.log.trim(start);
        }
    }

    /// References behind a shared pointer cannot be changed, so they must be linked already.
    fn check_shared(&mut self, shared: &dyn Dynamic) {
        let (mut found, reach, first_index) = (Vec::new(), &self.reach, self.first_index);
        let see = &mut |value: &dyn Dynamic, path: &Path| {
            let View::Ref(reference) = value.__erased() else { return };
            let draft = match self.directory.resolve(reference) {
                Ok(_) if reference.is_linked() => None,
                Ok(_) => {
                    let name = words::quoted(reference.name());
                    let message = format!(
                        "{name} cannot be linked inside an `Rc` or `Arc` that is shared; link before cloning it"
                    );
                    Some(Draft::new(ProblemKind::Dangling, message))
                }
                Err(draft) => draft,
            };
            found.extend(draft.map(|draft| path.segments().rev().fold(draft, Draft::under)));
        };
        Search { reach, first_index, path: Path::default(), see }.walk(shared);
        found.into_iter().for_each(|draft| self.log.push(draft));
    }
}
