//! The adapter for hecs.
//!
//! After `World::clear`, hecs gives out the same handles again, and nothing says that it was called. To notice that,
//! a world that scripts use gets a mark: a free handle with a generation that no game reaches. Clearing removes it.
//!
//! The mark is at the bottom of hecs's free list. Above it is a stock of the handles that hecs would give out next
//! anyway, so spawns get the same handles as without it. If the stock runs out, an entity gets the marked handle. That
//! works like any other handle, and still counts as the mark.
//!
//! Nor does hecs tell of a spawn. So an entity that anno spawns gets a private component, which says when that was.

use std::any::{Any, TypeId};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use anno_core::Reflect;
use anno_core::dynamic::Dynamic;
use hecs::{BuiltEntityClone, Component, Entity, EntityBuilderClone, World};

use crate::engine::{Engine, Stores, number, sealed};
use crate::entity_list::EntityList;

const MARKED_GENERATION: u32 = 1 << 30;
/// How many unused handles are put above a mark. They are topped up when half have gone.
const STOCK: u32 = 256;

fn is_mark(entity: Entity) -> bool {
    World::__id(entity).1 >= MARKED_GENERATION
}

/// When an entity was spawned. A clone is younger than all before it, so each spawn from one bundle gets its own.
struct Birth(u64);

impl Birth {
    #[inline]
    fn now() -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self(COUNT.fetch_add(1, Ordering::Relaxed))
    }
}

impl Clone for Birth {
    #[inline]
    fn clone(&self) -> Self {
        Self::now()
    }
}

/// Components to clone onto entities.
pub struct Bundle {
    to_insert: BuiltEntityClone,
    /// The same with a [`Birth`].
    to_spawn: OnceLock<BuiltEntityClone>,
}

impl sealed::Sealed for World {}

impl Engine for World {
    type Entity = Entity;
    const __NOBODY: Entity = Entity::DANGLING;
    type Gathered = EntityBuilderClone;
    type Prepared = Bundle;

    fn __prepare(gathered: EntityBuilderClone) -> Bundle {
        Bundle { to_insert: gathered.build(), to_spawn: OnceLock::new() }
    }

    #[inline]
    fn __spawn(&mut self, components: &Bundle) -> Entity {
        self.spawn(components.to_spawn.get_or_init(|| {
            let mut all = EntityBuilderClone::new();
            all.add_bundle(&components.to_insert).add(Birth(0));
            all.build()
        }))
    }

    fn __insert(&mut self, entity: Entity, components: &Bundle) -> bool {
        self.insert(entity, &components.to_insert).is_ok()
    }

    fn __despawn(&mut self, entity: Entity) -> bool {
        self.despawn(entity).is_ok()
    }

    fn __contains(&self, entity: Entity) -> bool {
        self.contains(entity)
    }

    fn __id(entity: Entity) -> (u32, u32) {
        (entity.id(), (entity.to_bits().get() >> 32) as u32)
    }

    #[inline]
    fn __from_id((index, generation): (u32, u32)) -> Option<Entity> {
        Entity::from_bits(u64::from(generation) << 32 | u64::from(index))
    }

    fn __len(&self) -> usize {
        self.len() as usize
    }

    #[inline]
    fn __each_entity(&self, components: &[TypeId], mut see: impl FnMut(Entity, Option<usize>)) {
        // An archetype has only its entities' indices. The world gives whole handles, in the order of the archetypes.
        let mut all = self.iter();
        for archetype in self.archetypes().filter(|archetype| !archetype.is_empty()) {
            let first = components.iter().position(|id| archetype.has_dynamic(*id));
            all.by_ref().take(archetype.len() as usize).for_each(|entity| see(entity.entity(), first));
        }
    }

    fn __spawn_empty(&mut self) -> Entity {
        self.spawn(())
    }

    fn __birth(&self, entity: Entity) -> Option<u64> {
        self.get::<&Birth>(entity).ok().map(|birth| birth.0)
    }

    fn __note_birth(&mut self, entity: Entity) {
        _ = self.insert_one(entity, Birth::now());
    }

    fn __store_last(&mut self, entities: &[Entity]) {
        struct SetAside;
        if entities.len() > 1 {
            entities.iter().for_each(|&entity| _ = self.insert_one(entity, SetAside));
            entities.iter().for_each(|&entity| _ = self.remove_one::<SetAside>(entity));
        }
    }

    /// A despawn adds one to its index's generation. If that is all that has happened, the next handle has never been
    /// given out, so the generation can go back. Otherwise a later despawn and spawn would repeat a stale handle.
    fn __revive(&mut self, entities: &[Entity]) {
        const ONE_GENERATION: u64 = 1 << 32;
        self.flush();
        let free = EntityList::from_iter(self.freelist().map(number::<Self>));
        let (mut is_revived, mut revived) = (vec![false; free.as_slice().len()], Vec::new());
        for &entity in entities {
            if let Some(position) = free.position(number::<Self>(entity).wrapping_add(ONE_GENERATION)) {
                is_revived[position] = true;
                revived.push(entity);
            }
        }
        // `spawn_at` would search the free list for each. A plain spawn takes the last of that list.
        let others =
            self.freelist().zip(is_revived).filter(|(_, is_revived)| !is_revived).map(|(free, _)| free);
        self.set_freelist(&Vec::from_iter(others.chain(revived.iter().copied())));
        revived.iter().for_each(|_| _ = self.spawn(()));
    }

    fn __free_handles(&self) -> Option<Vec<Entity>> {
        Some(self.freelist().collect())
    }

    fn __with_handles(alive: &[Entity], free: &[Entity]) -> Option<Self> {
        let mut world = Self::new();
        alive.iter().for_each(|&entity| world.spawn_at(entity, ()));
        world.set_freelist(free);
        Some(world)
    }

    fn __mark(&mut self) {
        if self.freelist().len() > STOCK as usize / 2 && self.freelist().next().is_some_and(is_mark) {
            return;
        }
        self.flush();
        let ids = self.iter().map(|entity| entity.entity()).chain(self.freelist()).map(Entity::id);
        let unused = ids.max().map_or(0, |last| last + 1);
        let stock = (unused..unused + STOCK).rev().map(|index| (index, 1));
        // No entity has had the last mark, so it can join the stock.
        let free = self
            .freelist()
            .map(Self::__id)
            .map(|(index, generation)| (index, if generation == MARKED_GENERATION { 1 } else { generation }));
        let all = [(unused + STOCK, MARKED_GENERATION)].into_iter().chain(stock).chain(free);
        self.set_freelist(&Vec::from_iter(all.filter_map(Self::__from_id)));
    }

    fn __is_unmarked(&self) -> bool {
        !(self.freelist().any(is_mark) || self.iter().any(|entity| is_mark(entity.entity())))
    }
}

impl<C: Reflect + Component + Clone> Stores<C> for World {
    fn __gather(gathered: &mut EntityBuilderClone, component: &C) {
        gathered.add(component.clone());
    }

    fn __empty_list() -> Box<dyn Any + Send + Sync> {
        Box::new(Vec::<C>::new())
    }

    fn __read(&self, entity: Entity, see: &mut dyn FnMut(&dyn Dynamic)) -> bool {
        self.get::<&C>(entity).map(|component| see(&*component)).is_ok()
    }

    #[inline]
    fn __peek(&mut self, entity: Entity, see: impl FnOnce(&C)) -> bool {
        self.query_one_mut::<&C>(entity).map(see).is_ok()
    }

    fn __has(&self, entity: Entity) -> bool {
        self.satisfies::<&C>(entity)
    }

    #[inline]
    fn __write(&mut self, entity: Entity, change: impl FnOnce(&mut C) -> bool) -> bool {
        self.query_one_mut::<&mut C>(entity).map(change).is_ok()
    }

    fn __remove(&mut self, entity: Entity) {
        drop(self.remove_one::<C>(entity));
    }

    #[inline]
    fn __each(&self, mut see: impl FnMut(Entity, &C)) {
        for (entity, component) in &mut self.query::<(Entity, &C)>() {
            see(entity, component);
        }
    }

    #[inline]
    fn __each_mut(&mut self, mut change: impl FnMut(Entity, &mut C) -> bool) {
        for (entity, component) in self.query_mut::<(Entity, &mut C)>() {
            change(entity, component);
        }
    }
}
