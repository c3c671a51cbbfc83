//! The history of handles that have changed, by which an older snapshot finds its entities.
//!
//! It is a chain of moments. A world holds the last, and each snapshot the one at which it was taken. So a change is
//! kept only for as long as a snapshot from before it is.

use std::fmt;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anno_core::__private::AnyEntity;
use anno_core::__private::remap::{RemapProblem, Remapper};
use anno_core::Report;
use anno_core::dynamic::Dynamic;
use anno_lua::__private::FIRST_STALE_INDEX;
use hashbrown::HashMap;

use crate::EntityHandle;

#[derive(Default)]
pub(crate) struct Moment {
    next: OnceLock<(Move, Arc<Moment>)>,
}

pub(crate) enum Move {
    /// A rewind has brought these entities back with other handles: the old one, and the new.
    Returned(Vec<(u64, u64)>),
    Cleared(Arc<Clearing>),
}

/// hecs gives out its handles again after `clear`, so each handle from before stands for a number that no entity gets.
pub(crate) struct Clearing(Mutex<HashMap<u64, u64>>);

impl Clearing {
    /// `stale` has the numbers that Lua's entities have got.
    pub(crate) fn new(stale: Vec<(u64, u64)>) -> Self {
        Self(Mutex::new(stale.into_iter().collect()))
    }

    fn stale(&self, entity: u64) -> u64 {
        // Lua's stale entities have the generation 1.
        static LAST_GENERATION: AtomicU32 = AtomicU32::new(1);
        if entity as u32 >= FIRST_STALE_INDEX {
            return entity;
        }
        *self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(entity).or_insert_with(|| {
            let generation = LAST_GENERATION.fetch_add(1, Ordering::Relaxed).wrapping_add(1);
            u64::from(generation) << 32 | u64::from(FIRST_STALE_INDEX)
        })
    }
}

impl Moment {
    pub(crate) fn leads_to(&self, last: &Self) -> bool {
        let later = std::iter::successors(Some(self), |moment| moment.next.get().map(|(_, next)| &**next));
        later.last().is_some_and(|moment| std::ptr::eq(moment, last))
    }
}

impl Drop for Moment {
    /// A loop, since a snapshot that is kept for long has a chain too long for the stack.
    fn drop(&mut self) {
        let mut next = self.next.take();
        while let Some(mut moment) = next.and_then(|(_, moment)| Arc::into_inner(moment)) {
            next = moment.next.take();
        }
    }
}

/// Notes a move after the last moment, and makes the moment after it the last.
pub(crate) fn record(last: &mut Arc<Moment>, step: Move) {
    let next = Arc::<Moment>::default();
    _ = std::mem::replace(last, next.clone()).next.set((step, next));
}

/// The entities that have come back in a rewind with new handles.
///
/// The handles in components, in the game's state and in scripts have been changed already. This is for any that the game
/// keeps elsewhere, such as in a table of meshes.
#[derive(Clone, Default)]
pub struct MovedEntities {
    /// The moves since the snapshot up to each clearing, and that clearing.
    cleared: Vec<(HashMap<u64, u64>, Arc<Clearing>)>,
    /// The moves after those. An entity that has moved several times has an entry for each.
    moves: HashMap<u64, u64>,
    /// Those of this rewind.
    pub(crate) latest: Vec<(u64, u64)>,
}

impl MovedEntities {
    /// The moves after a moment.
    pub(crate) fn since(mut moment: &Moment) -> Self {
        let mut all = Self::default();
        while let Some((step, next)) = moment.next.get() {
            match step {
                Move::Returned(pairs) => all.moves.extend(pairs.iter().copied()),
                Move::Cleared(it) => all.cleared.push((std::mem::take(&mut all.moves), it.clone())),
            }
            moment = next;
        }
        all
    }

    pub(crate) fn add(&mut self, old: u64, new: u64) {
        self.moves.insert(old, new);
        self.latest.push((old, new));
    }

    pub(crate) fn has_clearing(&self) -> bool {
        !self.cleared.is_empty()
    }

    /// Whether every handle in the snapshot is still right.
    pub(crate) fn changes_nothing(&self) -> bool {
        self.moves.is_empty() && self.cleared.is_empty()
    }

    /// What a handle from the time of the snapshot has become.
    pub(crate) fn now(&self, entity: u64) -> u64 {
        let follow = |moves: &HashMap<u64, u64>, mut entity| {
            while let Some(&next) = moves.get(&entity) {
                entity = next;
            }
            entity
        };
        let stale = self.cleared.iter().fold(entity, |entity, (moves, it)| it.stale(follow(moves, entity)));
        follow(&self.moves, stale)
    }

    /// Whether this rewind has given no entity a new handle.
    pub fn is_empty(&self) -> bool {
        self.latest.is_empty()
    }

    /// For each entity, the last handle that it had and its new one.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (EntityHandle, EntityHandle)> {
        self.latest.iter().map(|&(old, new)| (EntityHandle(AnyEntity(old)), EntityHandle(AnyEntity(new))))
    }

    /// The present handle of an entity that had `old` at the snapshot or since. It is `None` if that is still `old`.
    pub fn get(&self, old: impl Into<EntityHandle>) -> Option<EntityHandle> {
        let EntityHandle(AnyEntity(old)) = old.into();
        Some(self.now(old)).filter(|&new| new != old).map(|new| EntityHandle(AnyEntity(new)))
    }

    /// Does what [`get`](Self::get) does to each [`EntityHandle`] in a value. It fails only if a
    /// [`StandIn`](anno_core::StandIn) refuses the change.
    pub fn update(&self, value: &mut dyn Dynamic) -> Result<(), Report> {
        if self.changes_nothing() {
            return Ok(());
        }
        renumber(&Remapper::of_entities(value.shape()), value, &mut |old| AnyEntity(self.now(old.0)))
    }
}

impl fmt::Debug for MovedEntities {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

/// Gives each entity in a value the handle that `new` has for it.
pub(crate) fn renumber(
    remapper: &Remapper,
    value: &mut dyn Dynamic,
    new: &mut dyn FnMut(AnyEntity) -> AnyEntity,
) -> Result<(), Report> {
    let refusal = remapper.entities(value, new).into_iter().find_map(|problem| match problem {
        RemapProblem::Refused(problem) => Some(problem),
        RemapProblem::Merged(..) => None,
    });
    refusal.map_or(Ok(()), |problem| Err(problem.into()))
}
