//! A change to the world that can be undone, for a restore or a reload whose scripts may yet fail.
//!
//! Bevy cannot give a despawned entity its handle again, and no copy has the components that anno does not know. So
//! until the change is committed, an entity that is to go only loses its reflected components, and scripts are told
//! that it is gone. What the game's own functions spawn and despawn is not seen here; the runtime rewinds that.

use std::any::Any;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use anno_core::__private::AnyEntity;
use anno_core::dynamic::Dynamic;
use anno_lua::mlua::{Error, Result};

use super::for_runtime::WorldChange;
use super::session::Session;
use super::storage::Storage;
use crate::components::strip;
use crate::engine::{handle, number};
use crate::entity_list::EntityList;
use crate::{Blueprint, ComponentSet, Engine, NewHandles, SavedWorld};

/// The entities that scripts have spawned and despawned during a [`Change`].
#[derive(Default)]
pub(super) struct Journal {
    /// Whether there is a change, so that ordinary play needs no lock.
    is_open: AtomicBool,
    entries: Mutex<Entries>,
}

#[derive(Default)]
struct Entries {
    spawned: BTreeSet<u64>,
    despawned: BTreeSet<u64>,
}

impl Journal {
    fn if_open<R>(&self, work: impl FnOnce(&mut Entries) -> R) -> Option<R> {
        let is_open = self.is_open.load(Ordering::Relaxed);
        is_open.then(|| work(&mut self.entries.lock().unwrap_or_else(PoisonError::into_inner)))
    }

    fn close(&self) -> Option<Entries> {
        self.if_open(std::mem::take).inspect(|_| self.is_open.store(false, Ordering::Relaxed))
    }

    pub(super) fn has_despawned(&self, entity: u64) -> bool {
        self.if_open(|entries| entries.despawned.contains(&entity)) == Some(true)
    }
}

impl<W: Engine> Storage<W> {
    pub(super) fn spawn(&self, blueprint: &Blueprint<W>) -> Result<W::Entity> {
        let entity = self.world_mut(|world| {
            // The blueprint serves only once, so it is not worth preparing for a spawn in one step.
            let entity = world.__spawn_empty();
            world.__note_birth(entity);
            blueprint.insert(world, entity);
            self.order.iter().for_each(|order| order.add(world, entity));
            entity
        })?;
        self.journal.if_open(|entries| entries.spawned.insert(number::<W>(entity)));
        Ok(entity)
    }

    pub(super) fn despawn(&self, entity: W::Entity) -> Result<()> {
        let id = number::<W>(entity);
        let must_wait = self.journal.if_open(|it| !it.spawned.remove(&id) && it.despawned.insert(id));
        self.world_mut(|world| {
            if must_wait != Some(true) {
                world.__despawn(entity);
                return;
            }
            let mut pending = vec![entity];
            while let Some(entity) = pending.pop() {
                strip(&self.components, world, entity);
                let is_new = |child: &_| self.journal.if_open(|it| it.despawned.insert(number::<W>(*child)));
                pending
                    .extend(world.__children(entity).into_iter().filter(|child| is_new(child) == Some(true)));
            }
        })
    }
}

pub(super) struct Change<'a, W: Engine, C: ComponentSet<W>> {
    session: &'a Session<W>,
    /// Clones of the components at the beginning.
    before: SavedWorld<C>,
    settled_before: Option<EntityList>,
    /// The handles of the saved entities, in a restore.
    handles: Option<NewHandles<W>>,
    /// What a restore has replaced: some entities, or the whole world.
    replaced: (Vec<W::Entity>, Option<W>),
}

impl<'a, W: Engine, C: ComponentSet<W>> Change<'a, W, C> {
    pub(super) fn begin(session: &'a Session<W>, saved: Option<SavedWorld<C>>) -> Result<Self> {
        let storage = &session.storage;
        let (before, settled_before) =
            (storage.world(C::save)?, storage.order.as_ref().map(|it| it.settled().clone()));
        let mut change =
            Self { session, before, settled_before, handles: None, replaced: (Vec::new(), None) };
        if let Some(mut saved) = saved {
            let settled = std::mem::take(&mut saved.settled);
            let restored = storage.world_mut(|world| {
                storage.watch_births(world);
                let (mut handles, old_world) = saved.replace(world, &mut |world, old| {
                    strip(&storage.components, world, old);
                    change.replaced.0.push(old);
                })?;
                storage.settle_restored(world, settled, &mut handles);
                Ok::<_, anno_core::Report>((Some(handles), old_world))
            })?;
            (change.handles, change.replaced.1) = restored.map_err(Error::external)?;
        }
        storage.journal.is_open.store(true, Ordering::Relaxed);
        Ok(change)
    }
}

// The world stays lent for as long as the change lasts, so `world_mut` cannot fail in these methods.
impl<W: Engine, C: ComponentSet<W>> WorldChange for Change<'_, W, C> {
    fn renumber(&mut self, saved: AnyEntity) -> AnyEntity {
        let Some(handles) = &mut self.handles else { return saved };
        self.session.storage.world_mut(|world| handles.of(world, saved)).unwrap_or(saved)
    }

    fn copy(&self) -> Box<dyn Dynamic> {
        Box::new(self.before.clone())
    }

    fn update(&mut self, copy: Box<dyn Dynamic>) {
        let copy =
            (copy as Box<dyn Any>).downcast::<SavedWorld<C>>().expect("the value has come from `copy`");
        _ = self.session.storage.world_mut(|world| copy.write_back(world));
    }

    fn commit(self: Box<Self>) {
        let despawned = self.session.storage.journal.close().unwrap_or_default().despawned;
        if self.handles.is_some() {
            self.session.forget_handles();
        }
        _ = self.session.storage.world_mut(|world| {
            if !self.replaced.0.is_empty() {
                world.__while_restoring(|world| {
                    self.replaced.0.iter().for_each(|old| world.__despawn_alone(*old))
                });
            }
            despawned.into_iter().for_each(|entity| _ = world.__despawn(handle::<W>(entity)));
        });
    }
}

impl<W: Engine, C: ComponentSet<W>> Drop for Change<'_, W, C> {
    fn drop(&mut self) {
        let Some(Entries { spawned, .. }) = self.session.storage.journal.close() else { return };
        // Undoing runs the game's observers, and a second panic would end the process.
        if std::thread::panicking() {
            return;
        }
        if let Some((order, before)) = self.session.storage.order.as_ref().zip(self.settled_before.take()) {
            *order.settled_mut() = before;
        }
        _ = self.session.storage.world_mut(|world| {
            if let Some(old) = self.replaced.1.take() {
                *world = old;
                return;
            }
            world.__while_restoring(|world| {
                spawned.into_iter().for_each(|entity| _ = world.__despawn(handle::<W>(entity)));
                self.handles.iter().for_each(|handles| handles.despawn_all(world));
            });
            self.before.write_back(world);
        });
    }
}
