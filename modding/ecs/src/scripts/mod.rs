//! Lua's access to a world.
//!
//! `world` and `entity` are what scripts see. They reach the engine through `storage`, and share a `session`.
//! `for_runtime`, `played` and `change` let `anno-play` compare, save, restore and rewind the world.
//! `read_only` shows it to a second Lua state.

mod change;
mod entity;
mod error;
pub(crate) mod for_runtime;
#[cfg_attr(not(any(feature = "bevy", feature = "hecs")), allow(dead_code, unreachable_pub))]
mod handles;
mod held;
mod played;
mod read_only;
mod session;
mod storage;
mod systems;
pub(crate) mod world;

use std::fmt;
use std::sync::Arc;

use anno_core::{Reflect, Report};
use anno_lua::__private::OpenStore;
use anno_lua::mlua::{self, IntoLuaMulti, Lua};
use anno_lua::view::View;
use for_runtime::{PlayedWorld, Reserved};
use session::Session;
use systems::Systems;

pub use self::error::ScriptError;
use crate::engine::number;
use crate::{ComponentSet, Engine, NewHandles, SavedWorld};

/// Lets the scripts of one Lua state use one world, through the globals `world` and `prototypes`.
///
/// | In Lua | Does |
/// |---|---|
/// | `world:spawn(components, changes)` | makes an entity from a table or a prototype; `changes` is an optional patch |
/// | `world:despawn(entity)`, `world:contains(entity)` | removes an entity; says whether it still exists |
/// | `world:add(entity, name, value)`, `entity.name = value` | adds or replaces a component; `add` takes `{}` if there is no value |
/// | `world:remove(entity, name)`, `entity.name = nil` | removes a component |
/// | `entity.name` | a [`View`] of the component, or `nil` |
/// | `for entity, a, b in world:find("a", "b")` | the entities that have all these components, by index or [in an order that peers share](Self::for_play) |
/// | `world:add_system(name, function)`, `world:remove_system(name)` | changes what [`run_systems`](Self::run_systems) calls |
///
/// A loop over `find` may change the world: it skips entities that no longer match, and does not
/// meet new ones. Scripts may keep entities and views from one call to the next. Clones of a
/// `Scripts` share everything.
///
/// ```
/// use anno::{ecs::Scripts, lua::mlua::Lua};
/// # #[derive(anno::Reflect, Clone)] struct Fuse { seconds: f32 }
/// # anno::ecs::components! { struct Components { fuse: Fuse } }
///
/// let (lua, mut world) = (Lua::new(), hecs::World::new());
/// let scripts = Scripts::new::<Components>(&lua)?;
/// let control = r#"
///     world:spawn { fuse = { seconds = 1 } }
///     world:add_system("burn", function(dt)
///         for bomb, fuse in world:find("fuse") do
///             fuse.seconds = fuse.seconds - dt
///             if fuse.seconds <= 0 then world:despawn(bomb) end
///         end
///     end)
/// "#;
/// scripts.with_world(&mut world, || lua.load(control).exec())?;
/// while !world.is_empty() {
///     assert_eq!(scripts.run_systems(&mut world, 0.25), []);
/// }
/// # Ok::<(), anno::lua::mlua::Error>(())
/// ```
pub struct Scripts<W: Engine> {
    lua: Lua,
    session: Arc<Session<W>>,
    opened: OpenStore,
}

impl<W: Engine> Scripts<W> {
    /// Sets the global `world`, which knows the components of `C`.
    ///
    /// It fails in a runtime's Lua state. `Runtime::with_world` gives that its world.
    ///
    /// # Panics
    /// If two components of `C` have one type.
    pub fn new<C: ComponentSet<W>>(lua: &Lua) -> mlua::Result<Self> {
        Self::open(lua, Session::new::<C>(false, Systems::Own(Arc::default())))
    }

    /// As [`new`](Self::new), for a game that is saved or has several peers. Scripts then see nothing of the engine's
    /// handles, which a restored world or a client does not share.
    ///
    /// `find` gives entities in an order that follows from the shared state, and `tostring` shows no number. Every peer
    /// must call [`run_systems`](Self::run_systems) alike, since that fixes the places of entities that Rust has spawned.
    ///
    /// # Panics
    /// If two components of `C` have one type.
    pub fn for_play<C: ComponentSet<W>>(lua: &Lua) -> mlua::Result<Self> {
        Self::open(lua, Session::new::<C>(true, Systems::Own(Arc::default())))
    }

    /// As [`for_play`](Self::for_play), with what a runtime needs beside.
    #[doc(hidden)]
    #[allow(clippy::arc_with_non_send_sync, reason = "it must be both with mlua's `send` feature")]
    pub fn __for_runtime<C: ComponentSet<W>>(lua: &Lua) -> mlua::Result<(Self, Arc<dyn PlayedWorld>)> {
        let scripts = Self::open(lua, Session::new::<C>(true, Systems::OfMods(Default::default())))?;
        let played = Arc::new(played::Played::<W, C>::new(scripts.session.clone()));
        Ok((scripts, played))
    }

    fn open(lua: &Lua, session: Session<W>) -> mlua::Result<Self> {
        if lua.app_data_ref::<Reserved>().is_some() {
            return Err(mlua::Error::runtime(
                "a runtime makes its own `Scripts`, so that its saves have the world; build it with \
                 `Runtime::with_world::<Components>(&loaded)`, and pass `(&mut game, &mut world)` to its methods",
            ));
        }
        let (session, opened) = world::open(lua, session)?;
        Ok(Self { lua: lua.clone(), session, opened })
    }

    /// Sets the global `prototypes` to a read-only view of `data`, to which the references in
    /// components then lead. After a reload, call it with the new data.
    pub fn set_prototypes<D: Reflect + Send + Sync>(&self, data: &Arc<D>) -> mlua::Result<()> {
        self.session.set_prototypes(&self.lua, Arc::as_ptr(data).addr(), || View::shared(data.clone()))
    }

    /// Lends the world to Lua while `run` runs. At any other time, using it from Lua is an error.
    pub fn with_world<R>(&self, world: &mut W, run: impl FnOnce() -> mlua::Result<R>) -> mlua::Result<R> {
        // With mlua's `send` feature, a scope makes other threads wait for their turn.
        self.lua.scope(|_| {
            self.session.note_changed();
            self.session.notice_clearing(&self.lua, world)?;
            if !self.session.is_marked() {
                self.session.mark(world);
            }
            let result = self.session.storage.world.lend(world, run);
            self.session.mark(world);
            result
        })
    }

    /// As [`with_world`](Self::with_world), for reading only.
    #[doc(hidden)]
    pub fn __show_world<R>(&self, world: &W, run: impl FnOnce() -> R) -> mlua::Result<R> {
        self.lua.scope(|_| {
            self.session.note_changed();
            self.session.notice_clearing(&self.lua, world)?;
            Ok(self.session.storage.world.lend_to_read(world, run))
        })
    }

    /// Shows the game its world, if scripts have it now.
    #[doc(hidden)]
    pub fn __look_at_world<R>(&self, see: impl FnOnce(&W) -> R) -> Option<R> {
        self.session.storage.world(see).ok()
    }

    /// Gives the game its world back while `run` runs, if scripts have it now.
    #[doc(hidden)]
    pub fn __borrow_world<R>(&self, run: impl FnOnce(&mut W) -> R) -> Option<R> {
        let result = self.session.storage.world_mut(|world| {
            let result = run(world);
            // The script goes on at once, so it must not find a new entity under an old handle.
            if self.session.notice_clearing(&self.lua, world).is_ok() {
                self.session.mark(world);
            }
            result
        });
        self.session.note_changed();
        result.ok()
    }

    /// Calls each of Lua's systems with `arguments`, in the order in which they were added.
    ///
    /// One that fails does not stop the others. One that is added meanwhile first runs next time.
    #[must_use = "these are the errors of the systems that failed"]
    pub fn run_systems(&self, world: &mut W, arguments: impl IntoLuaMulti + Clone) -> Vec<ScriptError> {
        // An error can wait, as in `save`.
        _ = self.session.notice_clearing(&self.lua, world);
        self.session.storage.order.iter().for_each(|order| order.settle(world));
        let failures = self.session.systems.names().into_iter().filter_map(|name| {
            let system = self.session.systems.get(&name)?;
            let error = self.with_world(world, || system.call::<()>(arguments.clone())).err()?;
            Some(ScriptError::new(name, &error))
        });
        failures.collect()
    }

    /// As [`ComponentSet::save`], with the order of `find` [during play](Self::for_play). A runtime's save has both.
    pub fn save<C: ComponentSet<W>>(&self, world: &W) -> SavedWorld<C> {
        // An error can wait: the order of `find` is reset before it, and the next use of the world tries again.
        _ = self.session.notice_clearing(&self.lua, world);
        self.session.storage.save(world, |_| false)
    }

    /// As [`ComponentSet::restore`], with the order of `find` that [`save`](Self::save) has kept.
    pub fn restore<C: ComponentSet<W>>(
        &self,
        world: &mut W,
        saved: SavedWorld<C>,
    ) -> Result<NewHandles<W>, Report> {
        self.session.storage.restore(world, saved).inspect(|_| {
            self.session.forget_handles();
            self.session.mark(world);
        })
    }

    /// Puts entities in the order in which `find` gives them. Stale ones come last.
    pub fn sort(&self, world: &W, entities: &mut [W::Entity]) {
        // An error can wait, as in `save`.
        _ = self.session.notice_clearing(&self.lua, world);
        match &self.session.storage.order {
            Some(order) => order.sort_any(world, entities),
            None => entities.sort_by_key(|&entity| (!world.__contains(entity), number::<W>(entity) as u32)),
        }
    }

    /// An entity as Lua knows it, to pass to a script.
    pub fn entity_to_lua(&self, entity: W::Entity) -> mlua::Result<mlua::Value> {
        self.session.note_handed(number::<W>(entity));
        self.session.entity_to_lua(&self.lua, entity)
    }

    /// The engine's handle of an entity that a script has given. It may be stale.
    pub fn entity_from_lua(&self, value: &mlua::Value) -> mlua::Result<W::Entity> {
        self.session.entity_from_lua(&self.lua, value)
    }

    /// The Lua state that the scripts run in.
    pub fn lua(&self) -> &Lua {
        &self.lua
    }
}

impl<W: Engine> Clone for Scripts<W> {
    fn clone(&self) -> Self {
        Self { lua: self.lua.clone(), session: self.session.clone(), opened: self.opened.clone() }
    }
}

impl<W: Engine> fmt::Debug for Scripts<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scripts").finish_non_exhaustive()
    }
}
