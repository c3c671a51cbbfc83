//! The adapter for Bevy's world.

use std::any::{Any, TypeId};

use anno_core::Reflect;
use anno_core::dynamic::Dynamic;
use bevy_ecs::component::{ComponentId, Mutable};
use bevy_ecs::entity::{EntityGeneration, EntityIndex};
use bevy_ecs::entity_disabling::{DefaultQueryFilters, Disabled};
use bevy_ecs::hierarchy::Children;
use bevy_ecs::prelude::*;
use bevy_ecs::relationship::RelationshipAccessor;

use super::births::Births;
use super::raw::Bundle;
use crate::engine::{Engine, Stores, sealed};

impl sealed::Sealed for World {}

/// A resource that exists only while a restore, a rewind or a failed reload takes entities out and puts others back.
///
/// Observers and hooks run then as at any other time. One that plays a rule of the game should look for this and
/// do nothing, since the saved world has the rule's results already. One that keeps an index or adds a mesh should go on.
///
/// ```
/// use anno::ecs::{ComponentSet, bevy::Restoring};
/// use bevy_ecs::prelude::*;
///
/// #[derive(anno::Reflect, Clone, Component)]
/// struct Health {
///     points: u32,
/// }
/// anno::ecs::components! { struct Components { health: Health } }
///
/// let mut world = World::new();
/// world.add_observer(|born: On<Add<Health>>, mut all: Query<&mut Health>, restoring: Option<Res<Restoring>>| {
///     if restoring.is_none() {
///         all.get_mut(born.entity).unwrap().points += 10;
///     }
/// });
/// world.spawn(Health { points: 1 });
/// let (saved, before) = (Components::save(&world), Components::checksum(&world));
/// Components::restore(&mut world, saved)?;
/// assert_eq!(Components::checksum(&world), before);
/// # Ok::<(), anno::Report>(())
/// ```
#[derive(Resource, Debug)]
#[non_exhaustive]
pub struct Restoring;

/// `Disabled`, and the components that the game has registered to work like it.
fn disabling(world: &World) -> impl Iterator<Item = ComponentId> {
    world.get_resource::<DefaultQueryFilters>().into_iter().flat_map(DefaultQueryFilters::disabling_ids)
}

/// Those of them that the entity has, apart from the `ignored` ones.
fn disabling_on(world: &World, entity: Entity, ignored: &[TypeId]) -> impl Iterator<Item = ComponentId> {
    let type_of = |id| world.components().get_info(id).and_then(|info| info.type_id());
    let entity = world.get_entity(entity).ok();
    disabling(world).filter(move |&id| {
        entity.is_some_and(|entity| entity.contains_id(id))
            && type_of(id).is_none_or(|ty| !ignored.contains(&ty))
    })
}

/// Unlike a query, this also finds disabled entities.
fn with_any_of(world: &World, components: &[ComponentId]) -> Vec<Entity> {
    let matching = world.archetypes().iter().filter(|all| components.iter().any(|id| all.contains(*id)));
    matching.flat_map(|archetype| archetype.entities()).map(|entity| entity.id()).collect()
}

impl Engine for World {
    type Entity = Entity;
    const __NOBODY: Entity = Entity::PLACEHOLDER;
    const __DETECTS_CHANGES: bool = true;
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

    #[inline]
    fn __each_entity(&self, components: &[TypeId], mut see: impl FnMut(Entity, Option<usize>)) {
        let ids = Vec::from_iter(components.iter().map(|id| self.components().get_valid_id(*id)));
        for archetype in self.archetypes().iter().filter(|archetype| !archetype.is_empty()) {
            let first = ids.iter().position(|id| id.is_some_and(|id| archetype.contains(id)));
            archetype.entities().iter().for_each(|entity| see(entity.id(), first));
        }
    }

    fn __spawn_empty(&mut self) -> Entity {
        self.spawn_empty().id()
    }

    fn __birth(&self, entity: Entity) -> Option<u64> {
        self.get_resource::<Births>()?.of(entity)
    }

    fn __note_birth(&mut self, entity: Entity) {
        if let Some(mut births) = self.get_resource_mut::<Births>() {
            births.note(entity);
        }
    }

    fn __watch_births(&mut self, components: &[TypeId], register: &dyn Fn(&mut Self)) {
        if !self.contains_resource::<Births>() {
            register(self);
            let ids = components.iter().filter_map(|id| self.components().get_valid_id(*id)).collect();
            Births::watch(self, ids);
        }
    }

    fn __while_restoring<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        self.insert_resource(Restoring);
        let result = work(self);
        self.remove_resource::<Restoring>();
        result
    }

    fn __despawn_alone(&mut self, entity: Entity) {
        let Ok(found) = self.get_entity(entity) else { return };
        let lists_dependants = |id: &ComponentId| {
            let relation = self.components().get_info(*id).and_then(|info| info.relationship_accessor());
            matches!(relation, Some(RelationshipAccessor::RelationshipTarget { linked_spawn: true, .. }))
        };
        // Removing a list such as `Children` only ends the relation.
        let lists: Vec<_> = found.archetype().iter_components().filter(lists_dependants).collect();
        if !lists.is_empty() {
            self.entity_mut(entity).remove_by_ids(&lists);
        }
        self.__despawn(entity);
    }

    fn __children(&self, entity: Entity) -> Vec<Entity> {
        self.get::<Children>(entity).map_or_else(Vec::new, |children| children.to_vec())
    }

    fn __parents(&self) -> Vec<Entity> {
        with_any_of(self, self.component_id::<Children>().as_slice())
    }

    fn __set_parent(&mut self, child: Entity, parent: Option<Entity>) {
        let has_parent = parent.is_some_and(|parent| parent != child && self.__contains(parent));
        match (self.get_entity_mut(child), parent) {
            (Ok(mut child), Some(parent)) if has_parent => _ = child.insert(ChildOf(parent)),
            (Ok(mut child), None) => _ = child.remove::<ChildOf>(),
            _ => {}
        }
    }

    fn __remove_together(&mut self, entity: Entity, components: &[TypeId]) {
        let ids: Vec<_> = components.iter().filter_map(|id| self.components().get_valid_id(*id)).collect();
        if let Ok(mut entity) = self.get_entity_mut(entity) {
            entity.remove_by_ids(&ids);
        }
    }

    fn __is_disabled(&self, entity: Entity, ignored: &[TypeId]) -> bool {
        disabling_on(self, entity, ignored).next().is_some()
    }

    fn __disabled(&self) -> Vec<Entity> {
        with_any_of(self, &Vec::from_iter(disabling(self)))
    }

    fn __disable(&mut self, entity: Entity) {
        if let Ok(mut entity) = self.get_entity_mut(entity) {
            entity.insert(Disabled);
        }
    }

    fn __enable(&mut self, entity: Entity, ignored: &[TypeId]) {
        let ids = Vec::from_iter(disabling_on(self, entity, ignored));
        if let Ok(mut entity) = self.get_entity_mut(entity) {
            entity.remove_by_ids(&ids);
        }
    }
}

impl<C: Reflect + Component<Mutability = Mutable> + Clone> Stores<C> for World {
    fn __gather(gathered: &mut Bundle, component: &C) {
        gathered.push(component.clone());
    }

    fn __empty_list() -> Box<dyn Any + Send + Sync> {
        Box::new(Vec::<C>::new())
    }

    fn __register(&mut self) {
        self.register_component::<C>();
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

    #[inline]
    fn __each_mut(&mut self, mut change: impl FnMut(Entity, &mut C) -> bool) {
        self.query::<(Entity, &mut C)>().iter_mut(self).for_each(|(entity, mut component)| {
            if change(entity, component.bypass_change_detection()) {
                component.set_changed();
            }
        });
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
