//! The checksum of a game during play. Neither addresses in Lua nor the engine's handles have a part in it.

use anno_checksum::__private::{PartHasher, mix};
use anno_checksum::Checksum;
use anno_core::dynamic::Dynamic;
use anno_ecs::__private::Places;
use twox_hash::XxHash3_64;

use super::State;

/// Hashes the parts of a game in their order.
pub(crate) struct StateHasher {
    hash: u64,
    hasher: PartHasher,
    /// What each handle counts as. In a game without a world, it counts as itself.
    places: Option<Places>,
}

impl StateHasher {
    pub(crate) fn new(places: Option<Places>) -> Self {
        Self { hash: 0, hasher: PartHasher::default(), places }
    }

    /// Adds a reflected value.
    pub(crate) fn add_value(&mut self, value: &dyn Dynamic) {
        let (hash, entities) = self.hasher.hash(value);
        self.hash = mix([self.hash, hash]);
        for &entity in entities {
            self.hash = mix([self.hash, self.places.as_mut().map_or(entity.0, |places| places.of(entity))]);
        }
    }

    /// The text of the scripts is left to the manifest.
    pub(crate) fn add_scripts(&mut self, state: &State<'_>) {
        self.add_value(&[&state.loaded, &state.played].map(|bytes| XxHash3_64::oneshot(bytes)));
        self.add_value(&state.notes.mods);
        self.add_value(&state.notes.progress);
        self.add_value(&Vec::from_iter(state.notes.handles.values().cloned()));
    }

    pub(crate) fn finish(self) -> Checksum {
        self.hash.into()
    }
}
