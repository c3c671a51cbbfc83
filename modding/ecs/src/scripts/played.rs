//! Implements [`PlayedWorld`] for one engine and one set of components.

use std::any::Any;
use std::marker::PhantomData;
use std::sync::Arc;

use anno_checksum::__private::PartHasher;
use anno_core::__private::AnyEntity;
use anno_core::Report;
use anno_core::dynamic::Dynamic;
use anno_lua::mlua::{Error, Lua, Result};
use anno_lua::view::View;

use super::change::Change;
use super::for_runtime::{PlayedWorld, WorldChange};
use super::session::Session;
use super::storage::Storage;
use crate::checksum::of_entity;
use crate::engine::handle;
use crate::{ComponentSet, Engine, NewHandles, SavedWorld, Snapshot};

impl<W: Engine> Storage<W> {
    pub(super) fn save<C: ComponentSet<W>>(&self, world: &W) -> SavedWorld<C> {
        let mut saved = C::save(world);
        saved.met = self
            .meeting_order
            .as_ref()
            .map(|meeting_order| meeting_order.oldest_first(world))
            .unwrap_or_default();
        saved
    }

    pub(super) fn restore<C: ComponentSet<W>>(
        &self,
        world: &mut W,
        mut saved: SavedWorld<C>,
    ) -> std::result::Result<NewHandles<W>, Report> {
        let met = std::mem::take(&mut saved.met);
        let mut handles = C::restore(world, saved)?;
        self.meet_restored(world, met, &mut handles);
        Ok(handles)
    }

    /// `met` has the saved handles of the entities that scripts had met, oldest first.
    pub(super) fn meet_restored(&self, world: &mut W, met: Vec<AnyEntity>, handles: &mut NewHandles<W>) {
        if let Some(meeting_order) = &self.meeting_order {
            meeting_order.start_with(met.into_iter().map(|entity| handles.of(world, entity)));
        }
    }
}

pub(super) struct Played<W: Engine, C> {
    session: Arc<Session<W>>,
    components: PhantomData<fn(C)>,
}

impl<W: Engine, C> Played<W, C> {
    pub(super) fn new(session: Arc<Session<W>>) -> Self {
        Self { session, components: PhantomData }
    }

    fn world<R>(&self, see: impl FnOnce(&W) -> R) -> Result<R> {
        self.session
            .storage
            .world(see)
            .map_err(|_| Error::runtime("the world is not lent; do this inside `Scripts::with_world`"))
    }

    fn check_can_be_saved(&self) -> Result<()> {
        let advice =
            "a restored game would find its entities in another order; use `Scripts::for_play`, not `new`";
        self.session
            .storage
            .meeting_order
            .as_ref()
            .map_or(Err(Error::runtime(advice)), |_| self.world(|_| ()))
    }
}

impl<W: Engine, C: ComponentSet<W>> PlayedWorld for Played<W, C> {
    fn checksum(&self) -> Result<u64> {
        self.world(|world| C::checksum(world).into())
    }

    fn content_of(&self, entity: AnyEntity) -> Result<u64> {
        self.world(|world| {
            of_entity(
                &mut PartHasher::default(),
                &self.session.storage.components,
                world,
                handle::<W>(entity.0),
            )
        })
    }

    fn snapshot(&self) -> Result<Snapshot> {
        self.world(C::snapshot)
    }

    fn save(&self) -> Result<Box<dyn Dynamic>> {
        self.check_can_be_saved()?;
        Ok(Box::new(self.world(|world| self.session.storage.save::<C>(world))?))
    }

    fn blank(&self) -> Result<Box<dyn Dynamic>> {
        self.check_can_be_saved()?;
        Ok(Box::new(SavedWorld::<C>::default()))
    }

    fn begin_change(&self, saved: Option<Box<dyn Dynamic>>) -> Result<Box<dyn WorldChange + '_>> {
        self.world(|_| ())?;
        let typed = |saved| *(saved as Box<dyn Any>).downcast().expect("the value has come from `blank`");
        Ok(Box::new(Change::<W, C>::begin(&self.session.storage, saved.map(typed))?))
    }

    fn replace_prototypes(&self, lua: &Lua, old: usize, (address, view): (usize, &View)) -> Result<()> {
        if old == address || !self.session.has_prototypes_at(old) {
            return Ok(());
        }
        self.session.set_prototypes(lua, address, view.clone())
    }

    fn withhold(&self, run: &mut dyn FnMut()) {
        self.session.storage.world.withhold(run);
    }
}
