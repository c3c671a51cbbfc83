//! The checksum of a game during play. Neither addresses in Lua nor the engine's handles have a part in it.

use std::collections::HashMap;

use anno_checksum::__private::{Graph, PartHasher, mix};
use anno_checksum::Checksum;
use anno_core::__private::AnyEntity;
use anno_core::dynamic::Dynamic;
use twox_hash::XxHash3_64;

use super::State;

/// Gathers the parts of a game as one graph, in which an entity is one node wherever it is kept.
#[derive(Default)]
pub(crate) struct StateHasher {
    graph: Graph,
    hasher: PartHasher,
    /// The node of each entity, by its handle.
    entities: HashMap<u64, usize>,
}

impl StateHasher {
    /// Adds a reflected value under a name.
    pub(crate) fn add_value(&mut self, name: &str, value: &dyn Dynamic) {
        let name = self.hasher.hash(&name.to_owned()).0;
        let (hash, entities) = self.hasher.hash(value);
        let (node, entities) = (self.graph.add(mix([name, hash])), entities.to_vec());
        for (entity, place) in entities.into_iter().zip(0..) {
            let entity = *self.entities.entry(entity.0).or_insert_with(|| self.graph.add(2));
            self.graph.link(node, place, entity);
        }
    }

    /// The text of the scripts is left to the manifest.
    pub(crate) fn add_scripts(&mut self, state: &State<'_>) {
        self.graph.add(mix([&state.loaded, &state.played].map(|bytes| XxHash3_64::oneshot(bytes))));
        self.add_value("mods", &state.notes.mods);
        self.add_value("handles", &Vec::from_iter(state.notes.handles.values().cloned()));
    }

    /// `content_of` gives the hash of an entity's components.
    pub(crate) fn finish<E>(
        mut self,
        mut content_of: impl FnMut(AnyEntity) -> Result<u64, E>,
    ) -> Result<Checksum, E> {
        for (entity, node) in self.entities {
            self.graph.add_content(node, content_of(AnyEntity(entity))?);
        }
        let mut hashes = self.graph.into_hashes();
        hashes.sort_unstable();
        Ok(anno_checksum::of(&hashes))
    }
}
