//! The checksum of a world, and of each entity in it.
//!
//! Handles differ between peers, so a handle's number is never hashed. During play it counts as its entity's place
//! in the order. A world by itself has no order, so there it counts as a link in a graph of entities.

use anno_checksum::__private::{Graph, mix};
use anno_checksum::Checksum;
use anno_core::__private::AnyEntity;

use crate::Engine;
use crate::component_hashes::{ComponentHashes, Link, Rows};
use crate::components::{Component, DISABLED};
use crate::engine::erased;
use crate::hierarchy;
use crate::places::Places;

/// A hash for each entity that has a component in the checksum.
pub(crate) struct WorldHashes {
    rows: Rows,
    /// By row, the hash of the entity's own components, without the handles in them.
    contents: Vec<u64>,
    /// By row, a hash that also covers every entity that it is linked to. It is `None` if there are no links.
    linked: Option<Vec<u64>>,
}

impl WorldHashes {
    pub(crate) fn of<W: Engine>(components: &[Component<W>], world: &W) -> Self {
        let mut parts = component_hashes(components, world);
        let (contents, ComponentHashes { rows, links, .. }) = (parts.by_row(), parts);
        Self { linked: (!links.is_empty()).then(|| linked(&rows, contents.clone(), links)), rows, contents }
    }

    pub(crate) fn content_of(&self, entity: AnyEntity) -> u64 {
        self.rows.get(entity).map_or(0, |row| self.contents[row])
    }

    pub(crate) fn linked_of(&self, entity: AnyEntity) -> u64 {
        self.rows.get(entity).map_or(0, |row| self.linked.as_ref().unwrap_or(&self.contents)[row])
    }

    /// Sorting takes out the order of the entities.
    pub(crate) fn checksum(self) -> Checksum {
        let mut hashes = self.linked.unwrap_or(self.contents);
        // Hashes are spread evenly, so their first two bytes settle most of their order.
        let start = |hash: &u64| (hash >> 48) as u16;
        radsort::sort_by_key(&mut hashes, start);
        for alike in hashes.chunk_by_mut(|a, b| start(a) == start(b)).filter(|alike| alike.len() > 1) {
            alike.sort_unstable();
        }
        anno_checksum::of(&hashes)
    }
}

fn linked(rows: &Rows, contents: Vec<u64>, links: Vec<Link>) -> Vec<u64> {
    let mut graph = Graph::new(contents);
    for Link { from, label, to } in links {
        match (rows.get(from), rows.get(to)) {
            (Some(from), Some(to)) => graph.link(from, label, to),
            // The target is gone, or has no component in the checksum. Both count alike, as a link to nothing.
            (from, _) => from.into_iter().for_each(|from| graph.add_content(from, label)),
        }
    }
    graph.into_hashes()
}

/// Hashes each of `components` that counts, on each entity.
pub(crate) fn component_hashes<W: Engine>(components: &[Component<W>], world: &W) -> ComponentHashes {
    let mut parts = ComponentHashes::with_room_for(world.__len());
    for component in components.iter().filter(|component| component.is_counted()) {
        if component.is_rest() {
            component.each_named(world, |entity, name, value| {
                parts.begin(name);
                parts.add_erased(erased::<W>(entity), value);
            });
        } else {
            parts.begin(component.name());
            (component.slot.hash_each)(world, &mut parts);
        }
    }
    parts.begin(DISABLED);
    for entity in world.__disabled().into_iter().map(erased::<W>) {
        if parts.rows.get(entity).is_some() {
            parts.add_erased(entity, &());
        }
    }
    parts
}

/// The checksum of a world during play: each entity in its order, and which of them are settled.
pub(crate) fn in_order<W: Engine>(components: &[Component<W>], world: &W, places: &mut Places) -> u64 {
    let mut parts = component_hashes(components, world);
    let entities = parts.in_places(&places.placed);
    let (mut wiring, mut strays) = (0_u64, Vec::new());
    let mut add = |link| wiring = wiring.wrapping_add(mix::<3>(link));
    let to_parents = hierarchy::links(world, |entity| places.get(AnyEntity(entity)).is_some());
    for Link { from, label, to } in parts.links.into_iter().chain(to_parents) {
        let from = places.get(from).unwrap_or_default();
        match places.get(to) {
            Some(to) => add([from, label, to]),
            None => strays.push((from, label, to.0)),
        }
    }
    // These are numbered as they come, so they must not come in storage order.
    strays.sort_unstable();
    strays.into_iter().for_each(|(from, label, to)| add([from, label, places.of(AnyEntity(to))]));
    mix([entities, places.settled as u64, wiring])
}
