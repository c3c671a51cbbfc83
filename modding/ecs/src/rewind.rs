//! The world's half of a runtime's snapshot, and going back to it in place.
//!
//! It holds the *shared* entities: those with a component that counts, those that the order has settled, and those that
//! are *held*, since the shared state points at them. Any other is a client's own. It only loses the counted components that it has got since.

use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;

use anno_core::Report;
use hashbrown::HashSet;

use crate::Engine;
use crate::column::{Column, Lacking, Refill};
use crate::components::{Component, type_ids};
use crate::engine::{handle, number};
use crate::entity_list::EntityList;
use crate::hierarchy::{self, Parentage};
use crate::moves::{Moment, MovedEntities};
use crate::order::Order;

/// A world as it once was. Filling it again reuses its memory.
#[derive(Default)]
pub struct WorldCheckpoint {
    pub(crate) moment: Arc<Moment>,
    /// The settled entities in their order, then the newcomers by birth, and last those whose birth is unknown in
    /// storage order.
    shared: EntityList,
    /// Where the second and the third of those groups begin.
    first_newcomer: usize,
    first_of_unknown_birth: usize,
    /// The entities that are not shared.
    others: Vec<u64>,
    /// The shared entities that are disabled by a component that has no column.
    disabled: Vec<u64>,
    /// The parents among the shared entities.
    parentages: Vec<Parentage>,
    /// One for each component, in their declared order.
    columns: Vec<Column>,
}

impl WorldCheckpoint {
    pub(crate) fn fill<W: Engine>(
        &mut self,
        components: &[Component<W>],
        order: &Order<W>,
        held: &EntityList,
        world: &W,
    ) {
        let (settled, mut living, mut newcomers) = (order.settled(), 0, Vec::new());
        self.others.clear();
        order.each_entity(world, |entity, counts| match settled.contains(entity) {
            true => living += 1,
            false if counts || held.contains(entity) => {
                newcomers.push((world.__birth(handle::<W>(entity)).unwrap_or(u64::MAX), entity))
            }
            false => self.others.push(entity),
        });
        newcomers.sort_by_key(|(birth, _)| *birth);
        let are_all_alive = living == settled.as_slice().len();
        let is_alive = |entity: &u64| are_all_alive || world.__contains(handle::<W>(*entity));
        let settled = settled.as_slice().iter().copied().filter(is_alive);
        self.shared.refill(settled.chain(newcomers.iter().map(|(_, entity)| *entity)));
        self.first_newcomer = living;
        self.first_of_unknown_birth = living + newcomers.partition_point(|(birth, _)| *birth < u64::MAX);

        self.disabled.clear();
        self.disabled.extend(disabled_among(&self.shared, components, world));
        self.parentages = hierarchy::parentages(world, |entity| self.shared.contains(entity));
        self.columns.resize_with(components.len(), Column::default);
        for (column, component) in self.columns.iter_mut().zip(components) {
            // An empty map of the mods' components does not count.
            let is_only_on_shared = component.is_counted() && !component.is_rest();
            (component.slot.fill)(column, world, (!is_only_on_shared).then_some(&self.shared));
        }
    }

    /// Makes the world what it was. `moved` has the moves since the snapshot, and gets those of this rewind. The work is
    /// finished even if a stand-in refuses a new handle, which is the only error.
    pub(crate) fn put_back<W: Engine>(
        &self,
        components: &[Component<W>],
        order: &Order<W>,
        held: &EntityList,
        world: &mut W,
        moved: &mut MovedEntities,
    ) -> Result<(), Report> {
        world.__while_restoring(|world| {
            let (mut shared, gone) = self.find_shared(world, moved);
            self.despawn_later_ones(&shared, order, held, world, moved);
            if !gone.is_empty() {
                shared = bring_back(shared.as_slice().to_vec(), &gone, world, moved);
            }
            let outcome = self.put_back_columns(components, &shared, world, moved);
            self.put_back_disabled(components, &shared, world, moved);
            let parentages =
                self.parentages.iter().map(|&(child, parent)| (moved.now(child), moved.now(parent)));
            hierarchy::put_back(world, &Vec::from_iter(parentages), |entity| shared.contains(entity));

            let typed = |entities: &[u64]| Vec::from_iter(entities.iter().map(|&it| handle::<W>(it)));
            let (known, unknown) = shared.as_slice().split_at(self.first_of_unknown_birth);
            let (settled, newcomers) = known.split_at(self.first_newcomer);
            order.settled_mut().refill(settled.iter().copied());
            if gone.last().is_some_and(|(position, _)| *position >= settled.len()) {
                typed(newcomers).into_iter().for_each(|newcomer| world.__note_birth(newcomer));
            }
            world.__store_last(&typed(unknown));
            outcome
        })
    }

    /// The present handles of the shared entities, with a gap for each that is gone; and the position and the last handle
    /// of each of those.
    fn find_shared<W: Engine>(&self, world: &W, moved: &MovedEntities) -> (EntityList, Vec<(usize, u64)>) {
        let (mut shared, mut gone) = (EntityList::default(), Vec::new());
        let lives = |entity| world.__contains(handle::<W>(entity));
        for (position, &then) in self.shared.as_slice().iter().enumerate() {
            if !moved.has_clearing() && lives(then) {
                shared.push(then);
                continue;
            }
            let now = moved.now(then);
            if lives(now) {
                shared.push(now);
            } else {
                shared.push_gap();
                gone.push((position, now));
            }
        }
        (shared, gone)
    }

    fn despawn_later_ones<W: Engine>(
        &self,
        shared: &EntityList,
        order: &Order<W>,
        held: &EntityList,
        world: &mut W,
        moved: &MovedEntities,
    ) {
        let (mut later, settled) = (VecDeque::new(), order.settled());
        order.each_entity(world, |entity, counts| {
            if !shared.contains(entity) && (counts || settled.contains(entity) || held.contains(entity)) {
                later.push_back(entity);
            }
        });
        drop(settled);
        if later.is_empty() {
            return;
        }
        let others = HashSet::<_>::from_iter(self.others.iter().map(|&other| moved.now(other)));
        while let Some(entity) = later.pop_front() {
            if !shared.contains(entity) && !others.contains(&entity) {
                // The game gives it new children each time that its spawn is played again.
                later.extend(world.__children(handle::<W>(entity)).into_iter().map(number::<W>));
                world.__despawn_alone(handle::<W>(entity));
            }
        }
    }

    fn put_back_columns<W: Engine>(
        &self,
        components: &[Component<W>],
        shared: &EntityList,
        world: &mut W,
        moved: &MovedEntities,
    ) -> Result<(), Report> {
        let indices = self.shared.as_slice().iter().map(|&then| then as u32 as usize);
        let mut present = vec![0; indices.clone().max().map_or(0, |last| last + 1)];
        indices.zip(shared.as_slice()).for_each(|(index, &now)| present[index] = now);

        let (mut refill, mut surplus) = (Refill::new(&present, moved), Vec::new());
        for (column, component) in self.columns.iter().zip(components) {
            (component.slot.put_back)(column, world, &mut refill);
            let loses_it =
                |entity: &W::Entity| component.is_counted() || shared.contains(number::<W>(*entity));
            surplus.extend(refill.rowless.drain(..).filter(loses_it).map(|entity| (entity, component)));
        }
        surplus.into_iter().for_each(|(entity, component)| (component.slot.remove)(world, entity));
        for (entity, Lacking { components: lacked, columns }) in refill.lacking {
            let entity = handle::<W>(entity);
            let others = components.iter().enumerate().filter(|(column, _)| !columns.contains(column));
            let absent = Vec::from_iter(others.map(|(_, it)| it).filter(|it| !it.is_on(world, entity)));
            world.__insert(entity, &W::__prepare(lacked));
            // Bevy adds a required component that the entity may have lost before the snapshot.
            for component in absent {
                if component.is_on(world, entity) {
                    (component.slot.remove)(world, entity);
                }
            }
        }
        refill.refusal.map_or(Ok(()), Err)
    }

    fn put_back_disabled<W: Engine>(
        &self,
        components: &[Component<W>],
        shared: &EntityList,
        world: &mut W,
        moved: &MovedEntities,
    ) {
        let then = EntityList::from_iter(self.disabled.iter().map(|&entity| moved.now(entity)));
        let (now, types) =
            (EntityList::from_iter(disabled_among(shared, components, world)), type_ids(components));
        for &entity in now.as_slice().iter().filter(|&&entity| !then.contains(entity)) {
            world.__enable(handle::<W>(entity), &types);
        }
        for &entity in then.as_slice().iter().filter(|&&entity| !now.contains(entity)) {
            world.__disable(handle::<W>(entity));
        }
    }
}

/// Spawns an empty entity for each gap in `shared`, with its last handle if the engine allows.
fn bring_back<W: Engine>(
    mut shared: Vec<u64>,
    gone: &[(usize, u64)],
    world: &mut W,
    moved: &mut MovedEntities,
) -> EntityList {
    world.__revive(&Vec::from_iter(gone.iter().map(|(_, last)| handle::<W>(*last))));
    for &(position, last) in gone {
        shared[position] = last;
        if !world.__contains(handle::<W>(last)) {
            shared[position] = number::<W>(world.__spawn_empty());
            moved.add(last, shared[position]);
        }
    }
    shared.into_iter().collect()
}

/// Those of `shared` that are disabled by none of `components`, but by another.
fn disabled_among<W: Engine>(shared: &EntityList, components: &[Component<W>], world: &W) -> Vec<u64> {
    let types = type_ids(components);
    let disabled = world.__disabled().into_iter().filter(|&entity| world.__is_disabled(entity, &types));
    disabled.map(number::<W>).filter(|&entity| shared.contains(entity)).collect()
}

impl fmt::Debug for WorldCheckpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WorldCheckpoint")
            .field("entities", &self.shared.as_slice().len())
            .finish_non_exhaustive()
    }
}
