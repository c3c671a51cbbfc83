//! The adapter for Bevy's world.

use anno_core::Reflect;
use anno_core::dynamic::Dynamic;
use bevy_ecs::component::Mutable;
use bevy_ecs::entity::{EntityGeneration, EntityIndex};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;

use super::bundle::Bundle;
use crate::engine::{Engine, Stores, sealed};

impl sealed::Sealed for World {}

impl Engine for World {
    type Entity = Entity;
    const __NOBODY: Entity = Entity::PLACEHOLDER;
    type Gathered = Bundle;
    type Prepared = Bundle;

    fn __prepare(gathered: Bundle) -> Bundle {
        gathered
    }

    fn __spawn(&mut self, components: &Bundle) -> Entity {
        let mut entity = self.spawn_empty();
        components.clone_onto(&mut entity);
        entity.id()
    }

    fn __insert(&mut self, entity: Entity, components: &Bundle) -> bool {
        self.get_entity_mut(entity).map(|mut entity| components.clone_onto(&mut entity)).is_ok()
    }

    fn __despawn(&mut self, entity: Entity) -> bool {
        self.try_despawn(entity).is_ok()
    }

    fn __contains(&self, entity: Entity) -> bool {
        self.get_entity(entity).is_ok()
    }

    fn __id(entity: Entity) -> (u32, u32) {
        (entity.index_u32(), entity.generation().to_bits())
    }

    #[inline]
    fn __from_id((index, generation): (u32, u32)) -> Option<Entity> {
        Some(Entity::from_index_and_generation(
            EntityIndex::from_raw_u32(index)?,
            EntityGeneration::from_bits(generation),
        ))
    }

    fn __len(&self) -> usize {
        self.entities().len() as usize
    }

    fn __entities(&self) -> Vec<Entity> {
        self.iter_entities().map(|entity| entity.id()).collect()
    }

    fn __spawn_empty(&mut self) -> Entity {
        self.spawn_empty().id()
    }

    fn __is_disabled(&self, entity: Entity) -> bool {
        self.get::<Disabled>(entity).is_some()
    }

    fn __disable(&mut self, entity: Entity) {
        if let Ok(mut entity) = self.get_entity_mut(entity) {
            entity.insert(Disabled);
        }
    }
}

impl<C: Reflect + Component<Mutability = Mutable> + Clone> Stores<C> for World {
    fn __gather(gathered: &mut Bundle, component: &C) {
        gathered.push(component.clone());
    }

    fn __read(&self, entity: Entity, see: &mut dyn FnMut(&dyn Dynamic)) -> bool {
        self.get::<C>(entity).map(|component| see(component)).is_some()
    }

    #[inline]
    fn __peek(&mut self, entity: Entity, see: impl FnOnce(&C)) -> bool {
        self.get::<C>(entity).map(see).is_some()
    }

    #[inline]
    fn __write(&mut self, entity: Entity, change: impl FnOnce(&mut C) -> bool) -> bool {
        let Some(mut component) = self.get_mut::<C>(entity) else { return false };
        if change(component.bypass_change_detection()) {
            component.set_changed();
        }
        true
    }

    fn __remove(&mut self, entity: Entity) {
        if let Ok(mut entity) = self.get_entity_mut(entity) {
            entity.remove::<C>();
        }
    }

    #[inline]
    fn __each(&self, mut see: impl FnMut(Entity, &C)) {
        // There is no query for a component that no entity has ever had.
        if let Some(mut query) = self.try_query::<(Entity, &C)>() {
            for (entity, component) in query.iter(self) {
                see(entity, component);
            }
        }
    }

    fn __each_disabled(&self, mut see: impl FnMut(Entity, &C)) {
        // A game may have disabling components of its own, so this takes whatever the query leaves out.
        let (Some(query), Some(id)) = (self.try_query::<&C>(), self.component_id::<C>()) else { return };
        let enabled: Vec<_> = query.matched_archetypes().collect();
        let disabled = self
            .archetypes()
            .iter()
            .filter(|all| all.contains(id) && enabled.binary_search(&all.id()).is_err());
        for entity in disabled.flat_map(|archetype| archetype.entities()) {
            self.get::<C>(entity.id()).inspect(|&component| see(entity.id(), component));
        }
    }
}
