//! What a handle counts as in the runtime's checksum: the place of its entity in the order of `find`.

use anno_core::__private::AnyEntity;
use hashbrown::HashMap;

const GONE: u32 = u32::MAX;
/// For a living entity with no component that counts.
const PLACELESS: u32 = u32::MAX - 1;

/// A number for each handle, which is the same on every peer. It is for one checksum.
///
/// The default is for a game without a world. It knows no entity.
#[derive(Default)]
pub struct Places {
    /// By index, the generation of the living entity and its place.
    by_index: Vec<(u32, u32)>,
    /// The entities that have a place, in order.
    pub(crate) placed: Vec<u64>,
    /// How many of them are settled.
    pub(crate) settled: usize,
    /// The other handles that have been asked for, each with how many came before it.
    strays: HashMap<u64, u64>,
}

impl Places {
    pub(crate) fn with_room_for(entities: usize) -> Self {
        Self { by_index: vec![(0, GONE); entities], placed: Vec::with_capacity(entities), ..Self::default() }
    }

    #[inline]
    pub(crate) fn note_living(&mut self, entity: u64) {
        let index = entity as u32 as usize;
        if index >= self.by_index.len() {
            self.by_index.resize(index + 1024, (0, GONE));
        }
        self.by_index[index] = ((entity >> 32) as u32, PLACELESS);
    }

    pub(crate) fn add_settled(&mut self, living: impl Iterator<Item = u64>) {
        self.add_newcomers(living);
        self.settled = self.placed.len();
    }

    pub(crate) fn add_newcomers(&mut self, living: impl IntoIterator<Item = u64>) {
        for entity in living {
            self.by_index[entity as u32 as usize].1 = self.placed.len() as u32;
            self.placed.push(entity);
        }
    }

    #[inline]
    fn cell(&self, AnyEntity(entity): AnyEntity) -> u32 {
        match self.by_index.get(entity as u32 as usize) {
            Some(&(generation, place)) if generation == (entity >> 32) as u32 => place,
            _ => GONE,
        }
    }

    #[inline]
    pub(crate) fn get(&self, entity: AnyEntity) -> Option<u64> {
        Some(self.cell(entity)).filter(|&place| place < PLACELESS).map(u64::from)
    }

    /// The number of a handle. One whose entity is gone or has nothing that counts is numbered as it comes, so ask in an
    /// order that peers share.
    #[inline]
    pub fn of(&mut self, entity: AnyEntity) -> u64 {
        self.get(entity).unwrap_or_else(|| self.of_stray(entity))
    }

    #[cold]
    fn of_stray(&mut self, entity: AnyEntity) -> u64 {
        let (kind, count) = (self.cell(entity), self.strays.len() as u64);
        u64::from(kind) << 32 | *self.strays.entry(entity.0).or_insert(count)
    }
}
