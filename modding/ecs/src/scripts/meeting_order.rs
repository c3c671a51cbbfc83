//! The order of `find` during play: the order in which scripts first met the entities.
//!
//! Scripts meet an entity when they spawn it, are handed it, or find it.
//!
//! The order of handles would not do. Bevy's cannot be restored, and a client's own entities shift them.

use std::sync::{Mutex, MutexGuard, PoisonError};

use anno_checksum::__private::PartHasher;
use anno_core::__private::AnyEntity;
use hashbrown::HashMap;

use crate::Engine;
use crate::checksum::{WorldHashes, of_entity};
use crate::components::Component;
use crate::engine::handle;

#[derive(Default)]
pub(super) struct MeetingOrder(Mutex<Meetings>);

#[derive(Clone, Default)]
pub(super) struct Meetings {
    /// For each index, the newest entity that scripts have met, and its turn in the order.
    by_index: HashMap<u32, (u64, u64)>,
    count: u64,
}

impl Meetings {
    #[inline]
    fn turn_of(&self, entity: u64) -> Option<u64> {
        self.by_index.get(&(entity as u32)).filter(|(known, _)| *known == entity).map(|(_, turn)| *turn)
    }

    fn meet(&mut self, entity: u64) -> u64 {
        self.count += 1;
        let known = self.by_index.entry(entity as u32).or_insert((entity, self.count));
        // The generation is the high half, so a stale handle does not take the place of a living one.
        if entity > known.0 {
            *known = (entity, self.count);
        }
        known.1
    }
}

impl MeetingOrder {
    fn meetings(&self) -> MutexGuard<'_, Meetings> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn meet(&self, entity: u64) {
        self.meetings().meet(entity);
    }

    pub(super) fn copy(&self) -> Meetings {
        self.meetings().clone()
    }

    pub(super) fn set(&self, meetings: Meetings) {
        *self.meetings() = meetings;
    }

    /// Forgets all meetings, and takes these in their place.
    pub(super) fn start_with(&self, oldest_first: impl Iterator<Item = AnyEntity>) {
        let mut meetings = Meetings::default();
        oldest_first.for_each(|entity| _ = meetings.meet(entity.0));
        self.set(meetings);
    }

    /// The living entities that scripts have met.
    pub(super) fn oldest_first<W: Engine>(&self, world: &W) -> Vec<AnyEntity> {
        let mut met: Vec<_> = self.meetings().by_index.values().copied().collect();
        met.retain(|(entity, _)| world.__contains(handle::<W>(*entity)));
        met.sort_unstable_by_key(|(_, turn)| *turn);
        met.into_iter().map(|(entity, _)| AnyEntity(entity)).collect()
    }

    /// Puts living entities in order, and meets those that are new.
    pub(super) fn sort<W: Engine>(&self, components: &[Component<W>], world: &W, entities: &mut Vec<u64>) {
        let (mut known, mut new) = (Vec::with_capacity(entities.len()), Vec::new());
        let meetings = self.meetings();
        for entity in entities.drain(..) {
            match meetings.turn_of(entity) {
                Some(turn) => known.push((turn, entity)),
                None => new.push(entity),
            }
        }
        // Hashing runs the game's own conversions, so nothing is locked meanwhile.
        drop(meetings);
        if !known.is_sorted() {
            radsort::sort_by_key(&mut known, |(turn, _)| *turn);
        }
        sort_by_content(components, world, &mut new);
        let mut meetings = self.meetings();
        entities.extend(known.into_iter().map(|(_, entity)| entity));
        entities.extend(new.into_iter().inspect(|&entity| _ = meetings.meet(entity)));
    }
}

/// Orders entities that the game has spawned and scripts have not met. Only their components agree on every peer.
fn sort_by_content<W: Engine>(components: &[Component<W>], world: &W, entities: &mut [u64]) {
    if entities.len() < 2 {
        return;
    }
    let mut hasher = PartHasher::default();
    let keyed = |&entity: &u64| {
        (of_entity(&mut hasher, components, world, handle::<W>(entity)), 0, entity as u32, entity)
    };
    let mut keyed: Vec<_> = entities.iter().map(keyed).collect();
    keyed.sort_unstable();
    // Equal entities may differ in what they are linked to. If not, nothing can tell them apart.
    if keyed.array_windows().any(|[a, b]| a.0 == b.0) && components.iter().any(|it| it.can_hold_a_handle()) {
        let hashes = WorldHashes::of(components, world);
        keyed.iter_mut().for_each(|key| key.1 = hashes.linked_of(AnyEntity(key.3)));
        keyed.sort_unstable();
    }
    entities.iter_mut().zip(keyed).for_each(|(entity, key)| *entity = key.3);
}
