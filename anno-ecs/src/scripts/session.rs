//! What the world, its entities and their components share in Lua.

use std::sync::{Mutex, MutexGuard, PoisonError};

use anno_core::words::quoted;
use anno_core::{Problem, ProblemKind, Report, suggest};
use anno_lua::mlua::{AnyUserData, Error, Function, Lua, Result, Table, Value};
use anno_lua::view::{self, View};

use crate::components::{Component, registered};
use crate::engine::label;
use crate::{Blueprint, ComponentSet, Engine};

/// Reads a blueprint from a table or view of components, and a patch to them that may be nil.
type ReadBlueprint<W> = fn(&Lua, [&Value; 2], Option<&View>) -> Result<Blueprint<W>>;

pub(super) struct Session<W: Engine> {
    pub(super) components: Vec<Component<W>>,
    /// The userdata of each entity that Lua still holds, so that an entity can be a table's key.
    pub(super) entities: Table,
    read_blueprint: ReadBlueprint<W>,
    state: Mutex<State>,
}

/// No Lua code runs while this is locked.
#[derive(Default)]
pub(super) struct State {
    /// The world, while it is lent.
    pub(super) loan: Option<AnyUserData>,
    /// With the address of the data.
    pub(super) prototypes: Option<(usize, View)>,
    pub(super) systems: Vec<(String, Function)>,
}

impl<W: Engine> Session<W> {
    pub(super) fn new<C: ComponentSet<W>>(lua: &Lua) -> Result<Self> {
        let entities = lua.create_table()?;
        entities.set_metatable(Some(lua.create_table_from([("__mode", "v")])?))?;
        let components = registered::<W, C>();
        Ok(Self { components, entities, read_blueprint: read_blueprint::<W, C>, state: Mutex::default() })
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn prototypes(&self) -> Option<View> {
        self.state().prototypes.as_ref().map(|(_, view)| view.clone())
    }

    pub(super) fn system(&self, name: &str) -> Option<Function> {
        self.state().systems.iter().find(|(known, _)| known == name).map(|(_, system)| system.clone())
    }

    pub(super) fn blueprint(&self, lua: &Lua, components: &Value, changes: &Value) -> Result<Blueprint<W>> {
        (self.read_blueprint)(lua, [components, changes], self.prototypes().as_ref())
    }

    pub(super) fn component(&self, name: &str) -> Result<Component<W>> {
        let mut all = self.components.iter().copied();
        all.find(|known| known.name() == name || known.field.aliases().contains(&name))
            .ok_or_else(|| unknown("component", name, self.components.iter().map(|known| known.name())))
    }

    pub(super) fn world<R>(&self, see: impl FnOnce(&W) -> R) -> Result<R> {
        self.loan()?.borrow_scoped(see).map_err(|_| not_lent())
    }

    pub(super) fn world_mut<R>(&self, change: impl FnOnce(&mut W) -> R) -> Result<R> {
        self.loan()?.borrow_mut_scoped(change).map_err(|_| not_lent())
    }

    pub(super) fn check_alive(&self, entity: W::Entity) -> Result<()> {
        if self.world(|world| world.__contains(entity))? {
            return Ok(());
        }
        Err(Error::runtime(format!("entity {} no longer exists", label(W::__id(entity)))))
    }

    fn loan(&self) -> Result<AnyUserData> {
        self.state().loan.clone().ok_or_else(not_lent)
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
        view::patch(lua, &mut components, patch, prototypes)?;
    }
    Ok(Blueprint::of_checked_set(&components))
}

#[cold]
pub(super) fn unknown<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Error {
    let problem = Problem::new(ProblemKind::UnknownName, format!("no {what} is named {}", quoted(name)));
    Error::external(Report::from(problem.with_suggestion(suggest(name, known))))
}

#[cold]
fn not_lent() -> Error {
    Error::runtime("the world cannot be used now; use it in a system, or where the game calls a script")
}
