//! A snapshot's clones of one type of component, and putting them back in place.
//!
//! Only the two loops over the engine's storage are compiled for each type.

use std::any::Any;
use std::collections::BTreeMap;

use anno_checksum::__private::PartHasher;
use anno_core::__private::AnyEntity;
use anno_core::__private::remap::{Remapper, is_same};
use anno_core::annotation::ChecksumOmit;
use anno_core::dynamic::Dynamic;
use anno_core::shape::{Kind, Shape};
use anno_core::{Reflect, Report};

use crate::engine::{Engine, Stores, can_hold_a_handle, number};
use crate::entity_list::EntityList;
use crate::moves::{MovedEntities, renumber};

pub(crate) struct Column {
    /// The index of each row's entity, when the snapshot was taken.
    indices: Vec<u32>,
    /// A `Vec` of the components.
    values: Box<dyn Any + Send + Sync>,
    can_hold_a_handle: bool,
    /// Whether the checksum sees every field. Hashing is then the quickest way to compare values and to find handles.
    is_hashed_whole: bool,
}

impl Default for Column {
    fn default() -> Self {
        Self { indices: Vec::new(), values: Box::new(()), can_hold_a_handle: false, is_hashed_whole: false }
    }
}

impl Column {
    fn new(shape: &'static Shape, values: Box<dyn Any + Send + Sync>) -> Self {
        let omits_a_field = |shape: &&'static Shape| {
            let variants = if let Kind::Enum(choices) = shape.kind() { choices.variants() } else { &[] };
            let all = shape.fields().into_iter().chain(variants.iter().map(|variant| variant.fields()));
            all.flat_map(|fields| fields.declared()).any(|field| field.get::<ChecksumOmit>().is_some())
        };
        let is_hashed_whole = !shape.reachable().iter().any(omits_a_field);
        Self { indices: Vec::new(), values, can_hold_a_handle: can_hold_a_handle(shape), is_hashed_whole }
    }

    /// Takes a clone of each `C` in the world, or of those on the entities `only`. It reuses the old clones' memory.
    pub(crate) fn fill<W: Stores<C>, C: Reflect + Clone>(&mut self, world: &W, only: Option<&EntityList>) {
        if !self.values.is::<Vec<C>>() {
            *self = Self::new(C::SHAPE, W::__empty_list());
        }
        let (indices, values) = (&mut self.indices, self.values.downcast_mut::<Vec<C>>().expect("see above"));
        indices.clear();
        let mut add = |entity, component: &C| {
            let entity = number::<W>(entity);
            if only.is_none_or(|only| only.contains(entity)) {
                match values.get_mut(indices.len()) {
                    Some(old) => old.clone_from(component),
                    None => values.push(component.clone()),
                }
                indices.push(entity as u32);
            }
        };
        world.__each(&mut add);
        world.__each_disabled(&mut add);
        values.truncate(indices.len());
    }

    /// Overwrites each `C` that is still there, and leaves it to `refill` which to insert and to remove.
    pub(crate) fn put_back<W: Stores<C>, C: Reflect + Clone>(
        &self,
        world: &mut W,
        refill: &mut Refill<'_, W>,
    ) {
        let values = self.values.downcast_ref::<Vec<C>>().expect("`fill` has had the same type");
        refill.begin(self, C::SHAPE);
        world.__each_mut(|entity, component| {
            refill.take_row(entity).is_some_and(|row| refill.overwrite(component, &values[row]))
        });
        let mut disabled = Vec::new();
        world.__each_disabled(|entity, _| disabled.extend(refill.take_row(entity).map(|row| (entity, row))));
        for (entity, row) in disabled {
            world.__write(entity, |component| refill.overwrite(component, &values[row]));
        }
        for row in refill.rows_left() {
            let mended = refill.mended(&values[row]);
            W::__gather(refill.lacked_by(row), mended.as_ref().unwrap_or(&values[row]));
        }
    }
}

/// The components that an entity has lost since the snapshot.
pub(crate) struct Lacking<W: Engine> {
    pub(crate) components: W::Gathered,
    /// Their positions among the columns.
    pub(crate) columns: Vec<usize>,
}

/// One rewind's work on the columns, which are put back in their order.
pub(crate) struct Refill<'a, W: Engine> {
    /// By its index in the snapshot, the present handle of each entity.
    present: &'a [u64],
    moved: &'a MovedEntities,
    hashers: Box<[PartHasher; 2]>,
    columns_begun: usize,
    /// The entity of each row of the current column, and whether that row has been put back.
    rows: EntityList,
    is_taken: Vec<bool>,
    is_hashed_whole: bool,
    /// `Some` if the current column may hold a handle that has changed.
    remapper: Option<Remapper>,
    /// The entities that have the current column's component, and no row.
    pub(crate) rowless: Vec<W::Entity>,
    pub(crate) lacking: BTreeMap<u64, Lacking<W>>,
    /// The first stand-in that has refused a new handle.
    pub(crate) refusal: Option<Report>,
}

impl<'a, W: Engine> Refill<'a, W> {
    pub(crate) fn new(present: &'a [u64], moved: &'a MovedEntities) -> Self {
        Self {
            present,
            moved,
            hashers: Box::default(),
            columns_begun: 0,
            rows: EntityList::default(),
            is_taken: Vec::new(),
            is_hashed_whole: false,
            remapper: None,
            rowless: Vec::new(),
            lacking: BTreeMap::new(),
            refusal: None,
        }
    }

    fn begin(&mut self, column: &Column, shape: &'static Shape) {
        self.columns_begun += 1;
        self.rows.refill(column.indices.iter().map(|&index| self.present[index as usize]));
        self.is_taken.clear();
        self.is_taken.resize(column.indices.len(), false);
        self.is_hashed_whole = column.is_hashed_whole;
        let must_mend = column.can_hold_a_handle && !self.moved.changes_nothing();
        self.remapper = must_mend.then(|| Remapper::of_entities(shape));
    }

    #[inline]
    fn take_row(&mut self, entity: W::Entity) -> Option<usize> {
        let row = self.rows.position(number::<W>(entity));
        match row {
            Some(row) => self.is_taken[row] = true,
            None => self.rowless.push(entity),
        }
        row
    }

    fn rows_left(&self) -> Vec<usize> {
        let rows = self.is_taken.iter().enumerate();
        rows.filter(|(_, is_taken)| !**is_taken).map(|(row, _)| row).collect()
    }

    fn lacked_by(&mut self, row: usize) -> &mut W::Gathered {
        let nothing = || Lacking { components: Default::default(), columns: Vec::new() };
        let lacking = self.lacking.entry(self.rows.as_slice()[row]).or_insert_with(nothing);
        lacking.columns.push(self.columns_begun - 1);
        &mut lacking.components
    }

    /// Gives whether an engine that detects changes must be told of one. A `skip` field is put back all the same.
    #[inline]
    fn overwrite<C: Reflect + Clone>(&mut self, component: &mut C, old: &C) -> bool {
        let mended = self.mended(old);
        let old = mended.as_ref().unwrap_or(old);
        let [first, second] = &mut *self.hashers;
        let is_changed = W::__DETECTS_CHANGES
            && if self.is_hashed_whole {
                first.hash(component) != second.hash(old)
            } else {
                !is_same(component, old)
            };
        component.clone_from(old);
        is_changed
    }

    /// A clone with the present handles, unless the value has those.
    #[inline]
    fn mended<C: Reflect + Clone>(&mut self, old: &C) -> Option<C> {
        (self.remapper.is_some() && self.may_hold_a_moved_handle(old)).then(|| {
            let mut clone = old.clone();
            self.mend(&mut clone);
            clone
        })
    }

    #[inline(never)]
    fn may_hold_a_moved_handle<C: Reflect>(&mut self, value: &C) -> bool {
        !self.is_hashed_whole || self.hashers[0].hash(value).1.iter().any(|it| self.moved.now(it.0) != it.0)
    }

    fn mend(&mut self, value: &mut dyn Dynamic) {
        let Some(remapper) = &self.remapper else { return };
        let outcome = renumber(remapper, value, &mut |old| AnyEntity(self.moved.now(old.0)));
        self.refusal = self.refusal.take().or(outcome.err());
    }
}
