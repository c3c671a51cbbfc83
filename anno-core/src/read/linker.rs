//! The second phase of loading, which connects each reference to its prototype.

use alloc::{format, vec::Vec};

use super::reference_union::set_variant;
use crate::erased::{Collection, CompoundRef, Dynamic, View, ViewMut};
use crate::key_text::{KeyText, key_of};
use crate::link::{Directory, NameTable, Search, kinds_counting_from};
use crate::log::{DEFAULT_MAX_PROBLEMS, Draft, Log, LogMark};
use crate::reflect::Compound;
use crate::shape::{HolderTypes, Kind, Shape};
use crate::{AnyRef, Path, ProblemKind, Reflect, Report, Segment, words};

/// Connects every [`Ref`](crate::Ref) in `data`, map keys included, to its prototype.
///
/// References may form cycles, and linking again is harmless. Fails if a reference dangles, or if two kinds of one
/// family share a name. The report lists each such problem.
///
/// An untagged enum of references whose variant's kind lacks the name becomes the first variant whose
/// kind has it. Only that can change the checksum.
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
#[inline]
pub fn link<T: Reflect>(data: &mut T) -> Result<(), Report> {
    link_counting_from(data, 0, DEFAULT_MAX_PROBLEMS).map(drop)
}

/// As [`link`], with lists counted from `first_index`. Gives whether an untagged enum of references has changed its
/// variant.
pub(super) fn link_counting_from(
    data: &mut dyn Dynamic,
    first_index: i64,
    max_problems: usize,
) -> Result<bool, Report> {
    let kinds = kinds_counting_from(data, first_index);
    let tables = kinds.iter().map(|kind| NameTable::new(kind.name(), kind.shape(), Some(kind.names.clone())));
    let directory = Directory::new(data.shape(), tables.collect());
    let mut log = Log::new(max_problems);
    for (position, kind) in kinds.iter().enumerate() {
        for clash in directory.clashes_at(position) {
            log.push(kind.path().segments().rev().fold(clash, Draft::under));
            log.trim(0);
        }
    }
    let reach = HolderTypes::new(data.shape(), |shape| matches!(shape.kind(), Kind::Ref(_)));
    let mut linker = Linker { directory, reach, first_index, log, linked: 0, has_changed_a_variant: false };
    if linker.reach.includes(data.shape()) {
        linker.walk(data);
    }
    let report = linker.log.finish(&mut |_| None);
    if report.is_empty() { Ok(linker.has_changed_a_variant) } else { Err(report) }
}

struct Linker {
    directory: Directory,
    /// The types that can hold a reference.
    reach: HolderTypes,
    first_index: i64,
    log: Log,
    /// How many references have been linked so far.
    linked: usize,
    has_changed_a_variant: bool,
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
            ViewMut::Compound(compound) => {
                let before = self.log.mark();
                self.fields(shape, compound);
                if self.log.len() != before.len {
                    self.try_other_variants(value, before);
                }
            }
            ViewMut::Collection(collection) if is_list => self.values(collection),
            ViewMut::Collection(collection) => self.map(shape, collection),
        }
    }

    /// If `value` is an untagged enum of references, looks for its name in the kinds of all its variants. The
    /// problems since `before` are from its present variant, whose kind lacks the name.
    #[cold]
    fn try_other_variants(&mut self, value: &mut dyn Dynamic, before: LogMark) {
        let shape = value.shape();
        let is_a_name = value.compound().is_some_and(|union| !union.fields().reference_targets().is_empty());
        let targets = if is_a_name { shape.reference_targets() } else { Vec::new() };
        let (Kind::Enum(_), 2.., Some(KeyText::Text(name))) = (shape.kind(), targets.len(), key_of(value))
        else {
            return;
        };
        let name = name.into_owned();
        self.log.rewind(before);
        match self.directory.pick(&name, &targets).map(|target| set_variant(value, &name, target)) {
            Ok(Ok(())) => {
                self.has_changed_a_variant = true;
                if let ViewMut::Compound(compound) = value.__erased_mut() {
                    self.fields(shape, compound);
                }
            }
            Ok(Err(report)) => report.problems.into_iter().for_each(|problem| self.log.push(problem.into())),
            Err(dangling) => self.log.push(dangling),
        }
    }

    fn resolve(&mut self, reference: &mut AnyRef) {
        match self.directory.resolve(reference) {
            Ok((name, index)) => {
                reference.link(name, index);
                self.linked += 1;
            }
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
                let linked = self.linked;
                self.walk(part);
                // A stand-in can lose information, so it is converted back only if a reference in it was linked.
                self.linked != linked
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

    /// Adds an entry's key to the paths of the problems from index `before` on. The problems of the whole container
    /// begin at `start`.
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
