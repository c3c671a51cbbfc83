//! The adapter for Bevy's world.

use anno_core::Reflect;
use anno_core::dynamic::Dynamic;
use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;

use crate::engine::{Engine, Stores, sealed};

// Bevy inserts a set of components that is chosen at run time only through `unsafe`, so each goes
// in by itself.
type Insert = Box<dyn Fn(&mut EntityWorldMut<'_>) + Send + Sync>;

fn insert_all(mut entity: EntityWorldMut<'_>, components: &[Insert]) -> Entity {
    for insert in components {
        // An observer of an earlier component may have despawned it.
        if !entity.is_despawned() {
            insert(&mut entity);
        }
    }
    entity.id()
}

impl sealed::Sealed for World {}

impl Engine for World {
    type Entity = Entity;
    type Gathered = Vec<Insert>;
    type Prepared = Vec<Insert>;

    fn __prepare(gathered: Vec<Insert>) -> Vec<Insert> {
        gathered
    }

    fn __spawn(&mut self, components: &Vec<Insert>) -> Entity {
        insert_all(self.spawn_empty(), components)
    }

    fn __insert(&mut self, entity: Entity, components: &Vec<Insert>) -> bool {
        self.get_entity_mut(entity).map(|entity| insert_all(entity, components)).is_ok()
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
}

impl<C: Reflect + Component<Mutability = Mutable> + Clone> Stores<C> for World {
    fn __gather(gathered: &mut Vec<Insert>, component: &C) {
        let component = component.clone();
        gathered.push(Box::new(move |entity| {
            entity.insert(component.clone());
        }));
    }

    fn __read(&self, entity: Entity, see: &mut dyn FnMut(&dyn Dynamic)) -> bool {
        self.get::<C>(entity).map(|component| see(component)).is_some()
    }

    fn __write(&mut self, entity: Entity, change: &mut dyn FnMut(&mut dyn Dynamic) -> bool) -> bool {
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

    fn __each(&self, see: &mut dyn FnMut(Entity, &dyn Dynamic)) {
        // There is no query for a component that no entity has ever had.
        if let Some(mut query) = self.try_query::<(Entity, &C)>() {
            query.iter(self).for_each(|(entity, component)| see(entity, component));
        }
    }
}
