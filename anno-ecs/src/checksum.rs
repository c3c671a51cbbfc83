//! The checksum of a world, and of each entity in it.

use std::cmp::Reverse;

use anno_checksum::__private::{Graph, PartHasher, mix};
use anno_checksum::Checksum;
use anno_core::dynamic::{AnyEntity, Dynamic};
use anno_core::visit::Visit;

use crate::Engine;
use crate::components::Component;
use crate::engine::erased;
use crate::mod_components::each_entry;

/// Stands for no place in a list.
const NONE: u32 = u32::MAX;

/// The hash of each component of a world, as they are met one type after another.
#[derive(Default)]
pub(crate) struct Parts {
    hasher: PartHasher,
    /// The hashes of a name and a value, and the place of the same entity's part before.
    list: Vec<([u64; 2], u32)>,
    /// By index, an entity's generation and the place of its last part.
    last: Vec<(u32, u32)>,
    /// Each handle in a component: its holder, a label for its place, and where it leads.
    links: Vec<(AnyEntity, u64, AnyEntity)>,
}

impl Parts {
    #[inline]
    pub(crate) fn add<C: Visit + ?Sized>(&mut self, entity: AnyEntity, name: u64, component: &C) {
        let ((hash, targets), index) = (self.hasher.hash(component), entity.0 as u32 as usize);
        for (&target, place) in targets.iter().zip(0..) {
            self.links.push((entity, mix([name, place]), target));
        }
        if index >= self.last.len() {
            self.last.resize((index + 1).next_power_of_two(), (0, NONE));
        }
        let (_, before) =
            std::mem::replace(&mut self.last[index], ((entity.0 >> 32) as u32, self.list.len() as u32));
        self.list.push(([name, hash], before));
    }

    /// For the rare cases, which are not worth compiling for each type.
    #[inline(never)]
    pub(crate) fn add_erased(&mut self, entity: AnyEntity, name: u64, component: &dyn Dynamic) {
        self.add(entity, name, component);
    }
}

/// A hash for each entity that has a component that counts.
pub(crate) struct WorldHashes {
    /// By index, an entity's generation and its place in the two lists.
    places: Vec<(u32, u32)>,
    /// Of its own components, in which a handle counts for nothing.
    contents: Vec<u64>,
    /// Of those, and of all that handles join it to.
    joined: Vec<u64>,
}

impl WorldHashes {
    pub(crate) fn of<W: Engine>(components: &[Component<W>], world: &W) -> Self {
        let mut parts = Parts::default();
        let counted = components.iter().filter(|component| component.is_counted());
        let mut named: Vec<_> =
            counted.map(|component| (of_name(&mut parts.hasher, component.name()), component)).collect();
        // Each entity's parts are taken last first, and so mostly need no sorting.
        named.sort_unstable_by_key(|(name, _)| Reverse(*name));
        for (name, component) in named {
            if component.is_rest() {
                component.each_in_state(world, |entity, name, value| {
                    let name = of_name(&mut parts.hasher, name);
                    parts.add_erased(erased::<W>(entity), name, value);
                });
            } else {
                (component.slot.hash_each)(world, name, &mut parts);
            }
        }
        Self::of_parts(parts)
    }

    fn of_parts(Parts { mut hasher, list, mut last, links }: Parts) -> Self {
        let (mut contents, mut own) = (Vec::with_capacity(last.len()), Vec::new());
        for (_, place) in last.iter_mut().filter(|(_, place)| *place != NONE) {
            own.clear();
            let mut next = std::mem::replace(place, contents.len() as u32);
            while let Some(&([name, hash], before)) = list.get(next as usize) {
                own.push((name, hash));
                next = before;
            }
            if !own.is_sorted() {
                own.sort_unstable();
            }
            contents.push(hasher.hash(&own).0);
        }
        let (mut graph, hashes) =
            (Graph::new(contents.clone()), Self { places: last, contents, joined: Vec::new() });
        for (from, label, to) in links {
            match (hashes.place_of(from), hashes.place_of(to)) {
                (Some(from), Some(to)) => graph.link(from, label, to),
                // An entity that is gone counts as one that only this peer has.
                (from, _) => from.into_iter().for_each(|from| graph.add_content(from, label)),
            }
        }
        Self { joined: graph.into_hashes(), ..hashes }
    }

    fn place_of(&self, AnyEntity(number): AnyEntity) -> Option<usize> {
        let &(generation, place) = self.places.get(number as u32 as usize)?;
        (place != NONE && generation == (number >> 32) as u32).then_some(place as usize)
    }

    pub(crate) fn content_of(&self, entity: AnyEntity) -> u64 {
        self.place_of(entity).map_or(0, |place| self.contents[place])
    }

    pub(crate) fn joined_of(&self, entity: AnyEntity) -> u64 {
        self.place_of(entity).map_or(0, |place| self.joined[place])
    }

    /// Sorting takes out the order of the entities.
    pub(crate) fn checksum(mut self) -> Checksum {
        self.joined.sort_unstable();
        anno_checksum::of(&self.joined)
    }
}

fn of_name(hasher: &mut PartHasher, name: &str) -> u64 {
    hasher.hash(&String::from(name)).0
}

/// A hash of one entity's components that needs no look at the others. It is 0 if none counts.
pub(crate) fn of_entity<W: Engine>(
    hasher: &mut PartHasher,
    components: &[Component<W>],
    world: &W,
    entity: W::Entity,
) -> u64 {
    let mut sum = 0_u64;
    for component in components.iter().filter(|component| component.is_counted()) {
        let mut add = |name: &str, value: &dyn Dynamic| {
            sum = sum.wrapping_add(mix([of_name(hasher, name), hasher.hash(value).0]));
        };
        (component.slot.read)(world, entity, &mut |value| {
            if component.is_rest() { each_entry(value, &mut add) } else { add(component.name(), value) }
        });
    }
    sum
}
