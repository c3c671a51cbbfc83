//! The order in which entities were spawned, which Bevy's handles do not show.

use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;

/// When each entity first got a component that counts. A world has it from the start of play.
#[derive(Resource, Default)]
pub(super) struct Births {
    by_index: Vec<Option<(Entity, u64)>>,
    count: u64,
}

impl Births {
    /// Begins to note births. The entities that exist already are noted in storage order.
    pub(super) fn watch(world: &mut World, components: Vec<ComponentId>) {
        let mut births = Self::default();
        for archetype in world.archetypes().iter().filter(|it| components.iter().any(|id| it.contains(*id))) {
            archetype.entities().iter().for_each(|entity| births.note(entity.id()));
        }
        world.insert_resource(births);
        let note = |added: On<Add<()>>, births: Option<ResMut<Self>>| {
            if let Some(mut births) = births.filter(|births| births.of(added.entity).is_none()) {
                births.note(added.entity);
            }
        };
        world.spawn(Observer::new(note).with_components(components));
    }

    pub(super) fn of(&self, entity: Entity) -> Option<u64> {
        let (known, birth) = (*self.by_index.get(entity.index_u32() as usize)?)?;
        (known == entity).then_some(birth)
    }

    pub(super) fn note(&mut self, entity: Entity) {
        let index = entity.index_u32() as usize;
        if index >= self.by_index.len() {
            self.by_index.resize(index + 1024, None);
        }
        self.count += 1;
        self.by_index[index] = Some((entity, self.count));
    }
}
