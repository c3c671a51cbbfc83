//! The checksum of a world.

use anno_checksum::Checksum;

use crate::Engine;
use crate::components::Component;

/// Sorting, of each entity's components and then of the entities, takes out every order.
pub(crate) fn of_world<W: Engine>(components: &[Component<W>], world: &W) -> Checksum {
    let mut parts = Vec::new();
    for component in components.iter().filter(|component| component.is_counted()) {
        let declared = (!component.is_rest()).then(|| of_name(component.name()));
        component.each_in_state(world, |entity, name, value| {
            let name = declared.unwrap_or_else(|| of_name(name));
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

fn of_name(name: &str) -> u64 {
    anno_checksum::of(&String::from(name)).into()
}
