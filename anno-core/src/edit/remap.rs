//! Finds every reference or entity in a value by its shape, to rename, renumber or drop it.
//!
//! A value that was stored earlier needs this, since its prototypes may have been renamed or removed, and its
//! entities get new handles.

use alloc::collections::BTreeMap;
use alloc::{string::String, vec::Vec};

use super::place::is_set;
use super::{Change, edit, inspect};
use crate::any_entity::AnyEntity;
pub use crate::erased::is_same;
use crate::erased::{Collection, CompoundRef, Dynamic, View, ViewMut};
use crate::key_text::KeyText;
use crate::path::Step;
use crate::read::Token;
use crate::reflect::Compound;
use crate::shape::{HolderTypes, Kind, Shape};
use crate::value::ValueSource;
use crate::{AnyRef, Options, Path, Problem, ProblemKind, Reflect, Segment, Value};

/// Where a reference stands. Lists count from 1.
#[derive(Clone, Debug)]
pub struct ReferenceSite {
    /// For a key, this leads to its entry.
    pub path: Path,
    /// Whether it is a map's key.
    pub is_key: bool,
}

/// A problem that changing references or entities has caused.
#[derive(Debug)]
pub enum RemapProblem {
    /// Two keys of a map became equal. The entry at the second path has replaced the entry at the first.
    Merged(Path, Path),
    /// A stand-in did not convert back.
    Refused(Problem),
}

/// Changes the references or the entities in values of one type. It skips the parts whose types cannot hold any.
pub struct Remapper {
    reach: HolderTypes,
}

impl Remapper {
    /// For the references in values of this shape.
    pub fn of_references(root: &'static Shape) -> Self {
        Self { reach: HolderTypes::new(root, |shape| matches!(shape.kind(), Kind::Ref(_))) }
    }

    /// For the entities in values of this shape.
    pub fn of_entities(root: &'static Shape) -> Self {
        Self { reach: HolderTypes::new(root, |shape| shape.id() == AnyEntity::SHAPE.id()) }
    }

    /// Shows `change` each reference, map keys included.
    pub fn references(
        &self,
        value: &mut dyn Dynamic,
        change: &mut dyn FnMut(&mut AnyRef, &ReferenceSite),
    ) -> Vec<RemapProblem> {
        self.run(value, &mut |leaf, site| {
            if let ViewMut::Ref(reference) = leaf.__erased_mut() {
                change(reference, site);
            }
        })
    }

    /// Shows `see` each reference and changes nothing, so it also finds those behind a shared pointer.
    pub fn each_reference(&self, value: &dyn Dynamic, see: &mut dyn FnMut(&AnyRef)) {
        if !self.reach.includes(value.shape()) {
            return;
        }
        match value.__erased() {
            View::Ref(reference) => see(reference),
            View::Some(inner) | View::Pointer(inner) => self.each_reference(inner, see),
            View::Compound(compound) | View::Text(_, compound) => {
                let declared = compound.fields().declared().iter().enumerate();
                for (index, _) in declared.filter(|(_, field)| self.reach.includes(field.shape())) {
                    compound.part(index).inspect(|part| self.each_reference(&**part, see));
                }
            }
            View::List(list) => list.items().into_iter().for_each(|item| self.each_reference(item, see)),
            View::Map(map) => {
                for (key, value) in map.entries() {
                    self.each_reference(key, see);
                    self.each_reference(value, see);
                }
            }
            _ => {}
        }
    }

    /// Gives each entity the handle that `renumber` has for it.
    pub fn entities(
        &self,
        value: &mut dyn Dynamic,
        renumber: &mut dyn FnMut(AnyEntity) -> AnyEntity,
    ) -> Vec<RemapProblem> {
        self.run(value, &mut |leaf, _| {
            if let Some(entity) = leaf.downcast_mut::<AnyEntity>() {
                *entity = renumber(*entity);
            }
        })
    }

    fn run(&self, value: &mut dyn Dynamic, change: ChangeLeaf<'_>) -> Vec<RemapProblem> {
        let site = ReferenceSite { path: Path::default(), is_key: false };
        let mut walk = Walk { reach: &self.reach, change, site, leaves: 0, problems: Vec::new() };
        walk.value(value);
        walk.problems
    }
}

type ChangeLeaf<'a> = &'a mut dyn FnMut(&mut dyn Dynamic, &ReferenceSite);

struct Walk<'a, 'c> {
    reach: &'a HolderTypes,
    change: ChangeLeaf<'c>,
    site: ReferenceSite,
    /// How many references or entities have been passed to `change`.
    leaves: usize,
    problems: Vec<RemapProblem>,
}

impl Walk<'_, '_> {
    fn value(&mut self, value: &mut dyn Dynamic) {
        let shape = value.shape();
        if !self.reach.includes(shape) {
            return;
        }
        match value.__erased_mut() {
            ViewMut::Inner(inner) => self.value(inner),
            ViewMut::Compound(compound) => self.fields(shape, compound),
            ViewMut::Collection(collection) => self.entries(shape, collection),
            _ => {
                self.leaves += 1;
                (self.change)(value, &self.site);
            }
        }
    }

    fn under(&mut self, steps: impl IntoIterator<Item = Step>, walk: impl FnOnce(&mut Self)) {
        let len = self.site.path.steps.len();
        self.site.path.steps.extend(steps);
        walk(self);
        self.site.path.steps.truncate(len);
    }

    fn fields(&mut self, shape: &'static Shape, compound: &mut dyn Compound) {
        let reach = self.reach;
        let declared = shape.variant_fields(compound.__variant()).declared().iter().enumerate();
        for (index, _) in declared.filter(|(_, field)| reach.includes(field.shape())) {
            let steps = CompoundRef::new(shape, compound).steps(index, 1).map(Step::from);
            let Some(part) = compound.__field_mut(index) else { continue };
            self.under(steps, |walk| {
                let changed = part.change(&mut |part| {
                    let before = walk.leaves;
                    walk.value(part);
                    // A stand-in can lose information, so it is converted back only if something in it was visited.
                    walk.leaves != before
                });
                if let Err(message) = changed {
                    let problem = Problem {
                        path: walk.site.path.clone(),
                        ..Problem::new(ProblemKind::Invalid, message)
                    };
                    walk.problems.push(RemapProblem::Refused(problem));
                }
            });
        }
    }

    fn entries(&mut self, shape: &Shape, collection: &mut dyn Collection) {
        if matches!(shape.kind(), Kind::Map(map) if self.reach.includes(map.key())) {
            self.keys(collection);
        }
        collection.each_mut(&mut |key, position, value| {
            let step = key.map_or(Step::Index(position as i64 + 1), |key| KeyText::step(key, position));
            self.under([step], |walk| walk.value(value));
        });
    }

    fn keys(&mut self, map: &mut dyn Collection) {
        let mut old_paths = BTreeMap::new();
        map.each_key_mut(&mut |key| {
            self.under([KeyText::step(key, 0)], |walk| {
                walk.site.is_key = true;
                walk.value(key);
                walk.site.is_key = false;
                let path = walk.site.path.clone();
                let earlier = old_paths.insert(KeyText::step(key, 0), path.clone());
                walk.problems.extend(earlier.map(|earlier| RemapProblem::Merged(earlier, path)));
            });
        });
    }
}

/// Restores `value` from `copy`, which is an `Option` of its type. Only the parts that differ are taken from the
/// copy, so the others keep their `skip` fields.
pub fn revert(value: &mut dyn Dynamic, copy: &mut dyn Dynamic) {
    if let ViewMut::Inner(copy) = copy.__erased_mut() {
        take_differences(value, copy);
    }
}

/// Swaps the parts that differ from `from` into `value`, and returns whether there were any.
fn take_differences(value: &mut dyn Dynamic, from: &mut dyn Dynamic) -> bool {
    if is_same(value, from) {
        return false;
    }
    let shape = value.shape();
    match (value.__erased_mut(), from.__erased_mut()) {
        (ViewMut::Inner(value), ViewMut::Inner(from)) => _ = take_differences(value, from),
        (ViewMut::Compound(value), ViewMut::Compound(from)) if value.__variant() == from.__variant() => {
            for index in 0..shape.variant_fields(value.__variant()).declared().len() {
                let (Some(part), Some(from)) = (value.__field_mut(index), from.__field_mut(index)) else {
                    continue;
                };
                let mut from = Some(from);
                // This conversion succeeded when the copy was read, so its error can be ignored.
                _ = part.change(&mut |part| {
                    let mut is_changed = false;
                    _ = from.take().map(|from| {
                        from.change(&mut |from| {
                            is_changed = take_differences(part, from);
                            false
                        })
                    });
                    is_changed
                });
            }
        }
        _ => value.__swap(from),
    }
    true
}

/// Gives a reference another name.
pub fn rename(reference: &mut AnyRef, name: String) {
    *reference = AnyRef::new(name.into(), reference.target());
}

/// Removes the smallest removable part that holds the reference at `site`: an `Option`'s value, an item or an entry.
/// Gives the path of that part, or `None` if there is none.
pub fn drop_nearest(root: &mut dyn Dynamic, site: &ReferenceSite) -> Option<Path> {
    let whole: Vec<_> = site.path.segments().collect();
    let mut shorter = (1..=whole.len()).rev().map(|len| &whole[..len]);
    let dropped = shorter.find(|path| {
        let is_key = site.is_key && path.len() == whole.len();
        // The removal must not make a validator fail, unless one fails already.
        let tolerant = Options::new().keep_broken_values();
        let is_broken =
            edit(root, &path[..path.len() - 1], 1, Change::Check, &tolerant).is_ok_and(|it| !it.is_empty());
        let options = if is_broken { tolerant } else { Options::new() };
        let mut works = |change: Change<'_>| edit(root, path, 1, change, &options).is_ok();
        (!is_key && (works(Change::Set(&mut Token::Null)) || works(Change::Remove)))
            || works(Change::Clear)
            || remove_from_set(root, path, &options).is_some()
    });
    dropped.map(|path| path.iter().copied().collect())
}

/// Removes one item of a set, by assigning the set without it. An item cannot be edited alone.
fn remove_from_set(root: &mut dyn Dynamic, path: &[Segment<'_>], options: &Options) -> Option<()> {
    let (&Segment::Index(place), set) = path.split_last()? else { return None };
    let others = inspect(root, set, 1, |set| {
        let View::List(list) = set.value().__erased() else { return None };
        let others = list.items().into_iter().zip(1..).filter(|(_, at)| *at != place);
        let others: Option<_> = others.map(|(item, _)| crate::value::to_value(item).ok()).collect();
        others.filter(|_| is_set(set.value().shape())).map(Value::List)
    });
    edit(root, set, 1, Change::Set(&mut ValueSource::new(&others.ok()??)), options).ok().map(drop)
}
