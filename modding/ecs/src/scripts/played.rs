//! Implements [`PlayedWorld`] for one engine and one set of components.

use std::any::Any;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use anno_core::__private::AnyEntity;
use anno_core::Report;
use anno_core::dynamic::Dynamic;
use anno_lua::mlua::{Error, Lua, Result};
use anno_lua::view::View;

use super::change::Change;
use super::for_runtime::{ModSystems, PlayedWorld, WorldChange};
use super::held::held_entities;
use super::session::Session;
use super::storage::Storage;
use super::world;
use crate::checksum::in_order;
use crate::engine::{handle, number};
use crate::entity_list::EntityList;
use crate::moves::Move;
use crate::order::Order;
use crate::places::Places;
use crate::rewind::WorldCheckpoint;
use crate::{ComponentSet, Engine, MovedEntities, NewHandles, SavedWorld, Snapshot};

impl<W: Engine> Storage<W> {
    pub(super) fn save<C: ComponentSet<W>>(
        &self,
        world: &W,
        is_shared: impl Fn(u64) -> bool,
    ) -> SavedWorld<C> {
        let mut saved = SavedWorld::of(world, is_shared);
        if let Some(settled) = self.order.as_ref().map(Order::settled) {
            let living = settled.as_slice().iter().filter(|&&it| world.__contains(handle::<W>(it)));
            saved.settled = living.map(|&entity| AnyEntity(entity)).collect();
        }
        saved
    }

    pub(super) fn restore<C: ComponentSet<W>>(
        &self,
        world: &mut W,
        mut saved: SavedWorld<C>,
    ) -> std::result::Result<NewHandles<W>, Report> {
        let settled = std::mem::take(&mut saved.settled);
        self.watch_births(world);
        let mut handles = C::restore(world, saved)?;
        self.settle_restored(world, settled, &mut handles);
        Ok(handles)
    }

    /// `saved` has the saved handles of the settled entities. A forged save may have any others there.
    pub(super) fn settle_restored(&self, world: &mut W, saved: Vec<AnyEntity>, handles: &mut NewHandles<W>) {
        let Some(order) = &self.order else { return };
        let restored = Vec::from_iter(saved.into_iter().map(|old| handle::<W>(handles.of(world, old).0)));
        let mut settled = order.settled_mut();
        settled.refill([]);
        for entity in restored.into_iter().filter(|&entity| world.__contains(entity)).map(number::<W>) {
            if !settled.contains(entity) {
                settled.push(entity);
            }
        }
    }

    pub(super) fn watch_births(&self, world: &mut W) {
        self.order.iter().for_each(|order| order.watch_births(world));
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
        self.session.storage.world(see)
    }

    fn order(&self) -> &Order<W> {
        self.session.storage.order.as_ref().expect("a runtime's scripts are for play")
    }

    fn in_order<R>(&self, see: impl FnOnce(&Order<W>, &W) -> R) -> Result<R> {
        self.world(|world| see(self.order(), world))
    }

    fn held(&self, lua: &Lua, game: &dyn Dynamic) -> Result<EntityList> {
        self.in_order(|order, world| held_entities((order, world), (lua, &self.session.entities), game))?
    }
}

impl<W: Engine, C: ComponentSet<W>> PlayedWorld for Played<W, C> {
    fn settle_order(&self) -> Result<()> {
        self.in_order(Order::settle)
    }

    fn begin_order(&self) -> Result<()> {
        self.in_order(|order, world| {
            order.settled_mut().refill([]);
            order.settle(world);
        })
    }

    fn places(&self) -> Result<Places> {
        self.in_order(Order::places)
    }

    fn checksum(&self) -> Result<(u64, Places)> {
        self.in_order(|order, world| {
            let mut places = order.places(world);
            (in_order(&self.session.storage.components, world, &mut places), places)
        })
    }

    fn fill_checkpoint(&self, lua: &Lua, game: &dyn Dynamic, checkpoint: &mut WorldCheckpoint) -> Result<()> {
        let (storage, held) = (&self.session.storage, self.held(lua, game)?);
        self.in_order(|order, world| {
            // If a clone panics, the half-filled checkpoint is refused.
            checkpoint.moment = Arc::default();
            checkpoint.fill(&storage.components, order, &held, world);
            checkpoint.moment = storage.moment().clone();
        })
    }

    fn can_rewind_to(&self, checkpoint: &WorldCheckpoint) -> bool {
        checkpoint.moment.leads_to(&self.session.storage.moment())
    }

    fn rewind(&self, lua: &Lua, game: &dyn Dynamic, checkpoint: &WorldCheckpoint) -> Result<MovedEntities> {
        let (storage, order) = (&self.session.storage, self.order());
        if !self.can_rewind_to(checkpoint) {
            return Err(Error::runtime("this snapshot is of another world, or from before a restore"));
        }
        let (mut moved, held) = (MovedEntities::since(&checkpoint.moment), self.held(lua, game)?);
        let outcome = storage
            .world_mut(|world| checkpoint.put_back(&storage.components, order, &held, world, &mut moved))?;
        self.session.note_changed();
        if !moved.is_empty() {
            storage.record(Move::Returned(moved.latest.clone()));
            self.session.each_follower(|lua, entities| entities.renumber(lua, &moved.latest));
            self.session.entities.renumber(lua, &moved.latest)?;
        }
        outcome.map(|()| moved).map_err(Error::external)
    }

    fn handle_changes(&self) -> u64 {
        self.session.storage.handle_changes.load(Ordering::Relaxed)
    }

    fn snapshot(&self) -> Result<Snapshot> {
        self.world(C::snapshot)
    }

    fn save(&self, lua: &Lua, game: &dyn Dynamic) -> Result<Box<dyn Dynamic>> {
        let held = self.held(lua, game)?;
        self.in_order(|order, world| {
            let settled = order.settled();
            let is_shared = |entity| settled.contains(entity) || held.contains(entity);
            Box::new(self.session.storage.save::<C>(world, is_shared)) as Box<dyn Dynamic>
        })
    }

    fn blank(&self) -> Box<dyn Dynamic> {
        Box::new(SavedWorld::<C>::default())
    }

    fn begin_change(&self, saved: Option<Box<dyn Dynamic>>) -> Result<Box<dyn WorldChange + '_>> {
        let typed = |saved| *(saved as Box<dyn Any>).downcast().expect("the value has come from `blank`");
        Ok(Box::new(Change::<W, C>::begin(&self.session, saved.map(typed))?))
    }

    fn set_prototypes(&self, lua: &Lua, address: usize, view: &View) -> Result<()> {
        self.session.set_prototypes(lua, address, || view.clone())
    }

    fn open_read_only(&self, lua: &Lua, prototypes: &View) -> Result<()> {
        let follower = world::open(lua, self.session.follower(lua))?.0;
        follower.set_prototypes(lua, 0, || prototypes.clone())
    }

    fn switch_systems(&self, systems: &ModSystems) {
        self.session.systems.switch_to(&systems.list);
    }

    fn withhold(&self, run: &mut dyn FnMut()) {
        self.session.storage.world.withhold(run);
    }
}
