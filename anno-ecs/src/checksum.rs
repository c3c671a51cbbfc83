//! The checksum of a world.

use anno_checksum::Checksum;

use crate::Engine;
use crate::components::Component;

/// Sorting, of each entity's components and then of the entities, takes out every order.
pub(crate) fn of_world<W: Engine>(components: &[Component<W>], world: &W) -> Checksum {
    let mut parts = Vec::new();
    for component in components.iter().filter(|component| component.is_counted()) {
        let name = u64::from(anno_checksum::of(&String::from(component.name())));
        component.each_in_state(world, &mut |entity, value| {
            parts.push((W::__id(entity), (name, u64::from(anno_checksum::of(value)))));
        });
    }
    parts.sort_unstable();
    let mut entity = Vec::new();
    let mut entities: Vec<u64> = (parts.chunk_by(|a, b| a.0 == b.0))
        .map(|parts| {
            entity.clear();
            entity.extend(parts.iter().map(|part| part.1));
            anno_checksum::of(&entity).into()
        })
        .collect();
    entities.sort_unstable();
    anno_checksum::of(&entities)
}
