//! The world as views see it: components by number, for as long as the game lends it.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anno_core::__private::edit::{Change, edit};
use anno_core::dynamic::Dynamic;
use anno_core::{Options, Path, Segment};
use anno_lua::__private::{Assignment, Loan, Probe, Store};
use anno_lua::mlua::{Error, Result};

use super::change::Journal;
use crate::Engine;
use crate::components::Component;
use crate::engine::{erased, handle, number};
use crate::mod_components::has_entry;
use crate::moves::{Moment, Move, record};
use crate::order::Order;

pub(super) struct Storage<W: Engine> {
    pub(super) components: Vec<Component<W>>,
    pub(super) world: Loan<W>,
    /// `Some` during play, where scripts see nothing of the handles.
    pub(super) order: Option<Order<W>>,
    /// The last moment in the history of handles.
    pub(super) moment: Mutex<Arc<Moment>>,
    /// How many moves that history has had.
    pub(super) handle_changes: AtomicU64,
    pub(super) journal: Journal,
}

/// Where a component is kept: its number, and for one that a mod adds, its key in the map of that number.
#[derive(Clone, Copy)]
pub(super) struct ComponentKey<'a> {
    pub(super) component: u32,
    pub(super) key: Option<&'a str>,
}

impl<W: Engine> Storage<W> {
    #[inline]
    pub(super) fn world<R>(&self, see: impl FnOnce(&W) -> R) -> Result<R> {
        self.world.read(see).map_err(|_| not_lent())
    }

    #[inline]
    pub(super) fn world_mut<R>(&self, change: impl FnOnce(&mut W) -> R) -> Result<R> {
        self.world.revise(change).map_err(|_| not_lent())
    }

    pub(super) fn moment(&self) -> MutexGuard<'_, Arc<Moment>> {
        self.moment.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds to the history of handles.
    pub(super) fn record(&self, step: Move) {
        record(&mut self.moment(), step);
        self.handle_changes.fetch_add(1, Ordering::Relaxed);
    }

    /// Where the component with this name is kept.
    pub(super) fn key_of<'a>(&self, name: &'a str) -> Option<ComponentKey<'a>> {
        let declared = self.component(name).map(|component| ComponentKey { component, key: None });
        declared.or_else(|| Some(ComponentKey { component: self.rest()?, key: Some(name) }))
    }

    pub(super) fn is_on(
        &self,
        world: &W,
        entity: W::Entity,
        ComponentKey { component, key }: ComponentKey<'_>,
    ) -> bool {
        let (component, mut is_there) = (self.components[component as usize], false);
        let Some(key) = key else { return component.is_on(world, entity) };
        (component.slot.read)(world, entity, &mut |map| is_there = has_entry(map, key));
        is_there
    }

    pub(super) fn remove(
        &self,
        world: &mut W,
        entity: W::Entity,
        ComponentKey { component, key }: ComponentKey<'_>,
    ) {
        let slot = self.components[component as usize].slot;
        let Some(key) = key else { return (slot.remove)(world, entity) };
        (slot.write)(world, entity, &mut |map| {
            has_entry(map, key) && edit(map, &[Segment::Name(key)], 1, Change::Clear, &Options::new()).is_ok()
        });
    }

    pub(super) fn check_alive(&self, entity: W::Entity) -> Result<()> {
        if self.contains(number::<W>(entity))? {
            return Ok(());
        }
        Err(Error::runtime(format!("{} no longer exists", self.name(entity))))
    }

    /// What scripts are told an entity is called.
    pub(super) fn name(&self, entity: W::Entity) -> String {
        if self.order.is_some() { "entity".into() } else { format!("entity {}", erased::<W>(entity)) }
    }
}

// A component is looked up at each use, because the engine moves it about.
impl<W: Engine> Store for Storage<W> {
    fn read(&self, entity: u64, component: u32, see: &mut dyn FnMut(&dyn Dynamic)) -> Result<bool> {
        self.world(|world| (self.components[component as usize].slot.read)(world, handle::<W>(entity), see))
    }

    fn probe(&self, entity: u64, component: u32, probe: &mut Probe<'_>) {
        let slot = self.components[component as usize].slot;
        _ = self.world.write(|world| (slot.probe)(world, handle::<W>(entity), probe));
    }

    fn assign(&self, entity: u64, component: u32, assignment: &mut Assignment<'_>) {
        let slot = self.components[component as usize].slot;
        _ = self.world.write(|world| (slot.assign)(world, handle::<W>(entity), assignment));
    }

    fn write(
        &self,
        entity: u64,
        component: u32,
        change: &mut dyn FnMut(&mut dyn Dynamic) -> bool,
    ) -> Result<bool> {
        let (write, entity) = (self.components[component as usize].slot.write, handle::<W>(entity));
        self.world.write(|world| write(world, entity, change)).map_err(|_| not_lent())
    }

    fn revision(&self) -> Option<u64> {
        self.world.revision()
    }

    fn contains(&self, entity: u64) -> Result<bool> {
        self.world(|world| world.__contains(handle::<W>(entity)) && !self.journal.has_despawned(entity))
    }

    fn missing(&self, entity: u64, component: u32) -> Error {
        let (entity, name) = (handle::<W>(entity), self.components[component as usize].name());
        self.check_alive(entity).err().unwrap_or_else(|| {
            Error::runtime(format!("{} no longer has the component {name:?}", self.name(entity)))
        })
    }

    fn component(&self, name: &str) -> Option<u32> {
        let is_named = |known: &Component<W>| {
            !known.is_rest() && (known.name() == name || known.field.aliases().contains(&name))
        };
        self.components.iter().position(is_named)?.try_into().ok()
    }

    fn rest(&self) -> Option<u32> {
        self.components.iter().position(|known| known.is_rest())?.try_into().ok()
    }

    fn path(&self, component: u32) -> Path {
        // The name of a mod's component is the first step of the path within the map.
        let component = self.components[component as usize];
        (!component.is_rest()).then(|| Segment::Name(component.name())).into_iter().collect()
    }
}

#[cold]
fn not_lent() -> Error {
    Error::runtime(
        "the world cannot be used now; use it in a system, or where the game calls a script, such as in a handler",
    )
}
