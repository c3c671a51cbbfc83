//! The state behind `Scripts`, which the global `world` and every entity in Lua share.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anno_core::__private::words::quoted;
use anno_core::{Problem, ProblemKind, Report, suggest};
use anno_lua::__private::{Entities, patch_from_script};
use anno_lua::mlua::{Error, Lua, Result, Value, WeakLua};
use anno_lua::view::View;

use super::read_only::{self, ReadOnly};
use super::storage::{ComponentKey, Storage};
use super::systems::Systems;
use crate::moves::{Clearing, Move};
use crate::order::Order;
use crate::set::registered;
use crate::{Blueprint, ComponentSet, Engine};

/// Reads a blueprint from a table or view of components, and a patch to them that may be nil.
type ReadBlueprint<W> = fn(&Lua, [&Value; 2], Option<&View>) -> Result<Blueprint<W>>;

pub(super) struct Session<W: Engine> {
    pub(super) storage: Arc<Storage<W>>,
    pub(super) entities: Entities,
    pub(super) systems: Systems,
    pub(super) is_read_only: bool,
    read_blueprint: ReadBlueprint<W>,
    state: Mutex<State>,
}

/// No Lua code runs while this is locked.
#[derive(Default)]
struct State {
    /// The address of the game's data, and a view of it.
    prototypes: Option<(usize, View)>,
    /// Whether the world was marked when scripts last used it.
    is_marked: bool,
    /// The entities that the game has handed to Lua since then.
    handed: Vec<u64>,
    /// The other Lua states that read this world, with their entities.
    followers: Vec<(WeakLua, Entities)>,
}

impl<W: Engine> Session<W> {
    pub(super) fn new<C: ComponentSet<W>>(is_for_play: bool, systems: Systems) -> Self {
        let components = registered::<W, C>();
        let storage = Arc::new(Storage {
            order: is_for_play.then(|| Order::new(&components)),
            components,
            world: Default::default(),
            moment: Default::default(),
            handle_changes: Default::default(),
            journal: Default::default(),
        });
        let entities = Entities::new(storage.clone());
        Self {
            storage,
            entities,
            systems,
            is_read_only: false,
            read_blueprint: read_blueprint::<W, C>,
            state: Mutex::default(),
        }
    }

    /// A session for another Lua state, which can only read.
    #[allow(clippy::arc_with_non_send_sync, reason = "it must be both with mlua's `send` feature")]
    pub(super) fn follower(&self, lua: &Lua) -> Self {
        let entities = Entities::new(Arc::new(ReadOnly(self.storage.clone())));
        let followers = &mut self.state().followers;
        followers.retain(|(lua, _)| lua.try_upgrade().is_some());
        followers.push((lua.weak(), entities.clone()));
        Self {
            storage: self.storage.clone(),
            entities,
            systems: Systems::OfMods(Mutex::default()),
            is_read_only: true,
            read_blueprint: self.read_blueprint,
            state: Mutex::default(),
        }
    }

    /// A follower's error, such as a lack of memory, is its own affair and must not stop the game.
    pub(super) fn each_follower<R>(&self, work: impl Fn(&Lua, &Entities) -> Result<R>) {
        let followers = self.state().followers.clone();
        for (lua, entities) in followers {
            _ = lua.try_upgrade().map(|lua| work(&lua, &entities));
        }
    }

    pub(super) fn check_can_change(&self) -> Result<()> {
        if self.is_read_only { Err(read_only::refusal()) } else { Ok(()) }
    }

    /// Says that the game may have changed any component since scripts last ran.
    pub(super) fn note_changed(&self) {
        self.entities.note_changed();
        self.state().followers.iter().for_each(|(_, entities)| entities.note_changed());
    }

    /// After a restore, no handle from before it means anything, and no snapshot leads to the present.
    pub(super) fn forget_handles(&self) {
        *self.storage.moment() = Arc::default();
        self.each_follower(|lua, entities| entities.make_stale(lua, &|_| false));
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn prototypes(&self) -> Option<View> {
        self.state().prototypes.as_ref().map(|(_, view)| view.clone())
    }

    /// Has references lead to the data at this address. Its view keeps that data alive, so no other can have the address.
    pub(super) fn set_prototypes(
        &self,
        lua: &Lua,
        address: usize,
        view: impl FnOnce() -> View,
    ) -> Result<()> {
        if self.state().prototypes.as_ref().is_some_and(|(known, _)| *known == address) {
            return Ok(());
        }
        let view = view();
        lua.globals().set("prototypes", view.clone())?;
        self.entities.set_prototypes(&view);
        self.state().prototypes = Some((address, view));
        Ok(())
    }

    pub(super) fn is_marked(&self) -> bool {
        self.state().is_marked
    }

    /// If the world has been cleared since scripts last used it, makes the entities that they knew then stale.
    pub(super) fn notice_clearing(&self, lua: &Lua, world: &W) -> Result<()> {
        if !(world.__is_unmarked() && self.is_marked()) {
            return Ok(());
        }
        self.storage.order.iter().for_each(|order| order.settled_mut().refill([]));
        let spared = HashSet::<_>::from_iter(std::mem::take(&mut self.state().handed));
        let stale = self.entities.make_stale(lua, &|entity| spared.contains(&entity))?;
        self.each_follower(|lua, entities| entities.make_stale(lua, &|_| false));
        self.storage.record(Move::Cleared(Arc::new(Clearing::new(stale))));
        self.state().is_marked = false;
        Ok(())
    }

    /// Prepares for [`notice_clearing`](Self::notice_clearing), when scripts have used the world.
    pub(super) fn mark(&self, world: &mut W) {
        world.__mark();
        self.storage.watch_births(world);
        let mut state = self.state();
        state.is_marked = true;
        state.handed.clear();
    }

    /// Notes an entity that the game has handed to Lua. It may be from after a clearing, so it is never made stale.
    pub(super) fn note_handed(&self, entity: u64) {
        self.state().handed.push(entity);
    }

    pub(super) fn blueprint(&self, lua: &Lua, components: &Value, changes: &Value) -> Result<Blueprint<W>> {
        (self.read_blueprint)(lua, [components, changes], self.prototypes().as_ref())
    }

    pub(super) fn key_of<'a>(&self, name: &'a str) -> Result<ComponentKey<'a>> {
        let known = self.storage.components.iter().map(|known| known.name());
        self.storage.key_of(name).ok_or_else(|| unknown("component", name, known))
    }
}

fn read_blueprint<W: Engine, C: ComponentSet<W>>(
    lua: &Lua,
    [given, changes]: [&Value; 2],
    prototypes: Option<&View>,
) -> Result<Blueprint<W>> {
    let prototype =
        if given.is_userdata() { lua.unpack::<View>(given.clone())?.cloned::<C>()? } else { None };
    let given = prototype.is_none().then_some(given);
    let mut components = prototype.unwrap_or_default();
    for patch in given.into_iter().chain((!changes.is_nil()).then_some(changes)) {
        patch_from_script(lua, &mut components, patch, prototypes)?;
    }
    Ok(Blueprint::of_checked_set(&components))
}

#[cold]
pub(super) fn unknown<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Error {
    let problem = Problem::new(ProblemKind::UnknownName, format!("no {what} is named {}", quoted(name)));
    Error::external(Report::from(problem.with_suggestion(suggest(name, known))))
}
