//! Inserting components that are chosen at run time as one bundle, which Bevy allows only through `unsafe`.
//!
//! If they went in one at a time, an observer would see the default of a required component in place of
//! the prototype's value.

use std::alloc::Layout;
use std::mem::MaybeUninit;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;
use bevy_ecs::ptr::OwningPtr;
use bevy_ecs::world::WorldId;

/// Clones that need no more room than this wait on the stack until Bevy moves them.
const ROOM_ON_STACK: usize = 512;

/// The lists of components for which `insert_by_ids` has panicked, as it does when an observer or a hook panics.
///
/// Bevy takes its note of where a list's components are stored out of the world for that call, and a panic loses the
/// note. Another call with the same list would then leave the components uninitialised.
static INTERRUPTED: Mutex<Vec<(WorldId, Vec<ComponentId>)>> = Mutex::new(Vec::new());
/// Whether [`INTERRUPTED`] has any, so that a spawn needs no lock.
static ANY_INTERRUPTED: AtomicBool = AtomicBool::new(false);

fn was_interrupted(world: WorldId, ids: &[ComponentId]) -> bool {
    // Whoever has the world now has got it from the thread that panicked, so this load sees that thread's store.
    ANY_INTERRUPTED.load(Ordering::Relaxed)
        && INTERRUPTED
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .iter()
            .any(|it| it.0 == world && it.1 == ids)
}

/// Adds a list to [`INTERRUPTED`] when it is dropped. A call that returns forgets it.
struct Interruption<'a>(WorldId, &'a [ComponentId]);

impl Drop for Interruption<'_> {
    fn drop(&mut self) {
        INTERRUPTED.lock().unwrap_or_else(PoisonError::into_inner).push((self.0, self.1.to_vec()));
        ANY_INTERRUPTED.store(true, Ordering::Relaxed);
    }
}

/// Components to clone onto entities. Each has another type.
pub struct Bundle {
    /// Each with the offset of its clone.
    parts: Vec<(Box<dyn Part>, usize)>,
    /// That of all the clones together.
    layout: Layout,
    /// The components' ids in the first world that has asked. A game seldom has another.
    ids: OnceLock<(WorldId, Vec<ComponentId>)>,
}

trait Part: Send + Sync {
    fn register(&self, world: &mut World) -> ComponentId;

    fn insert_alone(&self, entity: &mut EntityWorldMut<'_>);

    /// # Safety
    /// `place` must be valid for writing a `Self`.
    unsafe fn clone_to(&self, place: NonNull<u8>);
}

impl<C: Component + Clone> Part for C {
    fn register(&self, world: &mut World) -> ComponentId {
        world.register_component::<C>()
    }

    fn insert_alone(&self, entity: &mut EntityWorldMut<'_>) {
        // An observer of an earlier component may have despawned it.
        if !entity.is_despawned() {
            entity.insert(self.clone());
        }
    }

    unsafe fn clone_to(&self, place: NonNull<u8>) {
        // SAFETY: the caller vouches for the place.
        unsafe { place.cast().write(self.clone()) };
    }
}

impl Default for Bundle {
    fn default() -> Self {
        Self { parts: Vec::new(), layout: Layout::new::<()>(), ids: OnceLock::new() }
    }
}

impl Bundle {
    pub(super) fn push<C: Component + Clone>(&mut self, component: C) {
        let (layout, offset) = self.layout.extend(Layout::new::<C>()).expect("the components fit in memory");
        self.parts.push((Box::new(component), offset));
        (self.layout, self.ids) = (layout, OnceLock::new());
    }

    /// Gives `entity` clones of the components.
    #[inline]
    pub(super) fn clone_onto(&self, entity: &mut EntityWorldMut<'_>) {
        match self.ids.get() {
            Some((world, ids)) if *world == entity.world().id() => self.insert_as(ids, entity),
            _ => self.register_and_insert(entity),
        }
    }

    #[inline(never)]
    fn register_and_insert(&self, entity: &mut EntityWorldMut<'_>) {
        let ids: Vec<_> =
            entity.world_scope(|world| self.parts.iter().map(|(part, _)| part.register(world)).collect());
        self.insert_as(&ids, entity);
        _ = self.ids.set((entity.world().id(), ids));
    }

    /// `ids` must be those of the parts in the entity's world.
    fn insert_as(&self, ids: &[ComponentId], entity: &mut EntityWorldMut<'_>) {
        let world = entity.world().id();
        if was_interrupted(world, ids) {
            return self.parts.iter().for_each(|(part, _)| part.insert_alone(entity));
        }
        let (mut on_stack, mut on_heap) = ([MaybeUninit::<u8>::uninit(); ROOM_ON_STACK], Vec::new());
        let needed = self.layout.size() + self.layout.align();
        let room = on_stack.get_mut(..needed).unwrap_or_else(|| {
            on_heap.reserve(needed);
            on_heap.spare_capacity_mut()
        });
        let padding = room.as_ptr().addr().wrapping_neg() & (self.layout.align() - 1);
        let start = NonNull::from(&mut room[padding..]).cast::<u8>();
        let interruption = Interruption(world, ids);
        // SAFETY: `start` has the size and alignment of the layout that the offsets come from. Each part gives
        // one id of this world and one clone, in the same order, and both are those of its own type. Bevy
        // takes over the clones. If making one panics, Bevy has not been called, and the earlier ones leak.
        // No call with these ids has been interrupted in this world, so Bevy still knows where to store them.
        unsafe {
            self.parts.iter().for_each(|(part, offset)| part.clone_to(start.add(*offset)));
            entity
                .insert_by_ids(ids, self.parts.iter().map(|(_, offset)| OwningPtr::new(start.add(*offset))));
        }
        std::mem::forget(interruption);
    }
}
