//! The adapter for hecs.
//!
//! After `World::clear`, hecs gives out the same handles again, and nothing says that it was called. To notice that,
//! a world that scripts use gets a mark: a free handle with a generation that no game reaches. Clearing removes it.
//!
//! The mark is at the bottom of hecs's free list. Above it is a stock of the handles that hecs would give out next
//! anyway, so spawns get the same handles as without it. If the stock runs out, an entity gets the marked handle. That
//! works like any other handle, and still counts as the mark.

use anno_core::Reflect;
use anno_core::dynamic::Dynamic;
use hecs::{BuiltEntityClone, Component, Entity, EntityBuilderClone, World};

use crate::engine::{Engine, Stores, sealed};

const MARKED_GENERATION: u32 = 1 << 30;
/// How many unused handles are put above a mark. They are topped up when half have gone.
const STOCK: u32 = 256;

fn is_mark(entity: Entity) -> bool {
    World::__id(entity).1 >= MARKED_GENERATION
}

impl sealed::Sealed for World {}

impl Engine for World {
    type Entity = Entity;
    const __NOBODY: Entity = Entity::DANGLING;
    type Gathered = EntityBuilderClone;
    type Prepared = BuiltEntityClone;

    fn __prepare(gathered: EntityBuilderClone) -> BuiltEntityClone {
        gathered.build()
    }

    #[inline]
    fn __spawn(&mut self, components: &BuiltEntityClone) -> Entity {
        self.spawn(components)
    }

    fn __insert(&mut self, entity: Entity, components: &BuiltEntityClone) -> bool {
        self.insert(entity, components).is_ok()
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

    fn __entities(&self) -> Vec<Entity> {
        self.iter().map(|entity| entity.entity()).collect()
    }

    fn __spawn_empty(&mut self) -> Entity {
        self.spawn(())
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
}
