//! A list of entities in which each is found by its index, with no hashing.

/// Entities by their [`number`](crate::engine::number), in the order in which they were pushed.
///
/// Only push an entity that exists or has existed, since the table has a cell for each index up to the highest.
#[derive(Clone, Default)]
pub(crate) struct EntityList {
    entities: Vec<u64>,
    /// By index, the position of the last entity that was pushed with it. A cell counts only if `entities` agrees,
    /// so this is never cleared.
    positions: Vec<u32>,
}

impl EntityList {
    #[inline]
    pub(crate) fn position(&self, entity: u64) -> Option<usize> {
        let position = *self.positions.get(entity as u32 as usize)? as usize;
        (self.entities.get(position) == Some(&entity)).then_some(position)
    }

    #[inline]
    pub(crate) fn contains(&self, entity: u64) -> bool {
        self.position(entity).is_some()
    }

    #[inline]
    pub(crate) fn push(&mut self, entity: u64) {
        let index = entity as u32 as usize;
        if index >= self.positions.len() {
            self.positions.resize(index + 1024, 0);
        }
        self.positions[index] = self.entities.len() as u32;
        self.entities.push(entity);
    }

    /// Takes up a position with no entity.
    pub(crate) fn push_gap(&mut self) {
        self.entities.push(u64::MAX);
    }

    /// Takes these entities in place of its own, and keeps its memory.
    pub(crate) fn refill(&mut self, entities: impl IntoIterator<Item = u64>) {
        self.entities.clear();
        entities.into_iter().for_each(|entity| self.push(entity));
    }

    pub(crate) fn retain(&mut self, mut keeps: impl FnMut(u64) -> bool) {
        self.entities.retain(|&entity| keeps(entity));
        for (&entity, position) in self.entities.iter().zip(0..) {
            self.positions[entity as u32 as usize] = position;
        }
    }

    pub(crate) fn as_slice(&self) -> &[u64] {
        &self.entities
    }
}

impl FromIterator<u64> for EntityList {
    fn from_iter<I: IntoIterator<Item = u64>>(entities: I) -> Self {
        let mut list = Self::default();
        list.refill(entities);
        list
    }
}
