//! One generation of control scripts: loading them, and calling what they registered.

mod answers;
mod calls;
mod capture;
mod checkpoint;
mod client_queue;
mod dispatch;
mod filters;
mod host;
mod line;
mod listeners;
mod migration;
mod predecessors;
mod profiler;
mod replay;
mod restore;
mod resume;
mod schedule;
mod settings;
mod tasks;
mod test_file;
mod variables;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};

use anno_core::dynamic::Dynamic;
use anno_core::{Catalog, Path, Reflect, context, suggest};
use anno_ecs::__private::{ModSystems, PlayedWorld};
use anno_lua::__private::{Argument, Loan};
use anno_lua::mlua::{self, Function, IntoLuaMulti, Lua, Table, Value};
use anno_lua::view::View;
use anno_mods::__private::{
    CLIENT, CONTROL, MOST_KEPT, Plan, Run, Script, ScriptId, functions, locate_each, note_limits,
};
use anno_mods::{Diagnostic, Diagnostics, LoadedMods, SettingType};
use anno_sandbox::__private::{run_part, shared, with_more_memory};
use anno_sandbox::Sandbox;
use calls::{Callback, Calls};
use capture::Loaded;
pub(crate) use capture::placed;
pub(crate) use checkpoint::ScriptsCheckpoint;
use client_queue::ClientScripts;
pub(crate) use dispatch::Sent;
use profiler::Profiler;
pub(crate) use profiler::Role;
use replay::Timeline;
pub(crate) use restore::Restoration;
use schedule::Schedule;
pub(crate) use settings::SettingValues;
use tasks::Declarations;
pub(crate) use test_file::{Pause, TestFile};

use super::events::Events;
use super::state::Progress;
use super::{handler, set_up_failed};

/// What the runtime keeps of a load, without its type.
#[derive(Clone)]
pub(super) struct Mods {
    pub(super) plan: Arc<Plan>,
    pub(super) data: Arc<dyn Dynamic + Send + Sync>,
    pub(super) prototypes: View,
    pub(super) catalog: Catalog,
    data_checksum: Arc<OnceLock<u64>>,
}

impl Mods {
    pub(super) fn of<T: Reflect + Send + Sync>(loaded: &LoadedMods<Arc<T>>) -> Self {
        let (data, catalog) = (loaded.data.clone(), Catalog::of(&*loaded.data));
        Self {
            plan: loaded.plan.clone(),
            prototypes: View::shared(data.clone()),
            data,
            catalog,
            data_checksum: Arc::default(),
        }
    }

    fn data_checksum(&self) -> u64 {
        *self.data_checksum.get_or_init(|| anno_checksum::of(&*self.data as &dyn Dynamic).into())
    }

    pub(super) fn has_control(&self, mod_name: &str) -> bool {
        self.plan.set.packages.iter().any(|package| package.name == mod_name && package.files.has(CONTROL))
    }
}

/// While this is [provided](context::provide), what scripts print goes nowhere.
pub(super) struct Muted;

/// A mod that has a `control.lua`, or among client scripts a `client.lua`.
struct Member {
    name: Arc<str>,
    script: ScriptId,
    globals: Table,
    /// Its part of the table from which a save finds all that the scripts have.
    root: Table,
    /// Whether it has no `storage` from a save, or from before a reload.
    is_new: bool,
    is_off: Cell<bool>,
    /// Whether its `client.lua` has failed to load. That stops no other mod.
    has_failed: bool,
}

/// What stays the same from one generation of scripts to the next.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a> {
    /// The file that each mod begins with: [`CONTROL`] or [`CLIENT`].
    pub(super) entry: &'static str,
    pub(super) sandbox: &'a Arc<Sandbox>,
    pub(super) events: &'a Arc<Events>,
    /// Where the functions of `script` find the scripts that are running.
    pub(super) running: &'a Arc<Loan<Controls>>,
    pub(super) world: Option<&'a Arc<dyn PlayedWorld>>,
    /// Makes the global `game`.
    pub(super) game_table: &'a dyn Fn() -> mlua::Result<Table>,
}

pub(super) struct Controls {
    sandbox: Arc<Sandbox>,
    run: Arc<Run>,
    mods: Mods,
    events: Arc<Events>,
    /// `None` while the scripts load.
    loaded: Option<Loaded>,
    /// The functions that `script.lua` and the files beside it have for Rust, and the three that are called most.
    lua_half: Table,
    on_error: Function,
    fire: Function,
    deliver: Function,
    /// `mods`, `defines` and `settings`, which all mods share.
    read_only: Vec<(&'static str, Table)>,
    members: BTreeMap<usize, Member>,
    declared: RefCell<Declarations>,
    schedule: RefCell<Schedule>,
    calls: Calls,
    profiler: Profiler,
    /// What the scripts have given to `script.register`.
    handlers: BTreeMap<String, Callback>,
    world: Option<Arc<dyn PlayedWorld>>,
    /// The count of changes to the world's handles that the index of filters has followed.
    handle_changes: Cell<u64>,
    /// What the scripts have given to `world:add_system`, if there is a world.
    systems: Option<ModSystems>,
    pub(super) timeline: Timeline,
    is_client: bool,
    /// The client scripts of the same mods, if this peer runs those.
    client: Option<Box<ClientScripts>>,
}

impl Controls {
    /// Runs each mod's `control.lua`. It finds the same on every peer: an empty `storage`, these `settings`, and no game
    /// or world. No handler or timer runs until [`resume`](Self::resume).
    pub(super) fn load(
        around: Surroundings<'_>,
        mods: &Mods,
        settings: SettingValues,
    ) -> Result<Self, Diagnostics> {
        let mut controls = Self::new(around, mods, settings).map_err(set_up_failed)?;
        // Only a script may run out of memory, so that there is a mod to blame.
        let sandbox = around.sandbox;
        for (package, found) in mods.plan.set.mods.iter().enumerate() {
            if mods.plan.set.packages[package].files.has(around.entry) {
                let main = with_more_memory(sandbox, usize::MAX, || controls.admit(package, around))
                    .map_err(set_up_failed)?;
                let (script, mut outcome) = (controls.members[&package].script, Ok(Value::Nil));
                let run = &mut || {
                    outcome = around
                        .running
                        .lend_to_read(&controls, || controls.run_file(package, script, || main.call(())));
                };
                match &controls.systems {
                    Some(systems) => systems.while_loading(found.name(), run),
                    None => run(),
                }
                if !controls.is_client {
                    outcome?;
                } else if controls.note(outcome).is_none() {
                    controls.members.entry(package).and_modify(|member| member.has_failed = true);
                    // It may have filled the memory, which the other mods need.
                    controls.members[&package].globals.clear().map_err(set_up_failed)?;
                }
            }
        }
        with_more_memory(sandbox, usize::MAX, || controls.collect()).map_err(set_up_failed)?;
        if !controls.is_client {
            controls.check_handlers(mods)?;
        }
        Ok(controls)
    }

    fn new(around: Surroundings<'_>, mods: &Mods, settings: SettingValues) -> mlua::Result<Self> {
        let Surroundings { entry, sandbox, events, running, .. } = around;
        let (lua, run) = (sandbox.lua(), Run::for_play(mods.plan.clone()));
        let (host, lua_half) = (functions(sandbox, &run)?, lua.create_table()?);
        host::add_functions(lua, &host, running, events)?;
        host.set("is_client", entry == CLIENT)?;
        let parts = [
            include_str!("../remote.lua"),
            include_str!("../tasks.lua"),
            include_str!("../settings.lua"),
            include_str!("../script.lua"),
        ];
        parts.into_iter().try_for_each(|part| run_part(lua, part, (&host, shared(sandbox), &lua_half)))?;
        let sections = [("startup", SettingType::Startup), ("player", SettingType::RuntimePerUser)];
        let mut read_only =
            mods.plan.read_only_globals(sandbox, &sections[..if entry == CLIENT { 2 } else { 1 }])?;
        for (_, table) in read_only.iter_mut().filter(|(name, _)| *name == "settings") {
            let names = lua.create_sequence_from(settings.keys().map(String::as_str))?;
            *table = lua_half.get::<Function>("settings")?.call((&*table, names))?;
        }
        let controls = Self {
            sandbox: sandbox.clone(),
            run,
            mods: mods.clone(),
            events: events.clone(),
            loaded: None,
            on_error: host.get("on_error")?,
            fire: lua_half.get("fire")?,
            deliver: lua_half.get("deliver")?,
            lua_half,
            read_only,
            members: BTreeMap::new(),
            declared: RefCell::default(),
            schedule: Schedule::new(Progress { settings: settings.into(), ..Progress::default() }, events)
                .into(),
            calls: Calls::default(),
            profiler: Profiler::default(),
            handlers: BTreeMap::new(),
            world: around.world.cloned(),
            handle_changes: around.world.map_or(0, |world| world.handle_changes()).into(),
            systems: around.world.cloned().map(ModSystems::new),
            timeline: Timeline::default(),
            is_client: entry == CLIENT,
            client: None,
        };
        controls.take_over()?;
        Ok(controls)
    }

    #[inline]
    fn lua(&self) -> &Lua {
        self.sandbox.lua()
    }

    pub(super) fn is_client(&self) -> bool {
        self.is_client
    }

    pub(super) fn mods(&self) -> &Mods {
        &self.mods
    }

    pub(super) fn progress(&self) -> Progress {
        self.schedule.borrow().progress.clone()
    }

    /// Has the systems of this generation run, and prints put down to its mods.
    pub(super) fn take_over(&self) -> mlua::Result<()> {
        self.systems.iter().for_each(|systems| systems.take_over());
        note_limits(&self.sandbox, &self.run)?;
        let (run, is_replay) = (self.run.clone(), self.timeline.is_replay.clone());
        self.sandbox.on_print(move |text| {
            if !is_replay.load(Ordering::Relaxed) && context::get::<Muted>().is_err() {
                run.print(text);
            }
        })
    }

    /// The globals for a script, with an empty `storage`, and those that the game has added to the Lua state.
    fn new_globals(
        &self,
        script: ScriptId,
        game_table: &dyn Fn() -> mlua::Result<Table>,
    ) -> mlua::Result<(Table, Table)> {
        let (lua, Script { package, path }) = (self.sandbox.lua(), self.run.script(script));
        let globals = self.sandbox.new_globals(&format!("{}/{path}", self.name_of(package)))?;
        globals.raw_set("storage", (!self.is_client).then(|| lua.create_table()).transpose()?)?;
        globals.raw_set("game", game_table()?)?;
        globals.raw_set("prototypes", self.mods.prototypes.clone())?;
        for (name, table) in &self.read_only {
            globals.raw_set(*name, table)?;
        }
        Ok((globals, lua.globals()))
    }

    /// Makes a mod's globals, and gives the function that runs its `control.lua`.
    fn admit(&mut self, package: usize, around: Surroundings<'_>) -> mlua::Result<Function> {
        let script = self.run.identify(Script { package, path: around.entry.into() });
        let (globals, provided) = self.new_globals(script, around.game_table)?;
        let (main, root) =
            self.lua_half.get::<Function>("prepare")?.call((package, script, &globals, provided))?;
        let name = self.name_of(package).into();
        self.members.insert(
            package,
            Member { name, script, globals, root, is_new: true, is_off: false.into(), has_failed: false },
        );
        Ok(main)
    }

    fn callback(&self, entry: &Table) -> mlua::Result<Callback> {
        let body: Function = entry.get("body")?;
        Callback::new(self, entry.get("package")?, body.clone(), &body)
    }

    /// The functions in one of `script.lua`'s lists.
    fn callbacks(&self, list: &str) -> mlua::Result<Vec<Callback>> {
        self.lua_half.get::<Vec<Table>>(list)?.iter().map(|entry| self.callback(entry)).collect()
    }

    /// Takes note of what the scripts have left on loading.
    fn collect(&mut self) -> mlua::Result<()> {
        self.sign_tasks()?;
        self.loaded = Some(self.take_baseline()?);
        // A later mod's function takes the place of an earlier one's, as its prototypes do.
        for entry in self.lua_half.get::<Vec<Table>>("registered")? {
            self.handlers
                .insert(entry.get::<mlua::LuaString>("name")?.to_string_lossy(), self.callback(&entry)?);
        }
        Ok(())
    }

    fn unregistered(&self, name: &str) -> Diagnostic {
        let error = Diagnostic::error(format!("no control script registers the handler {name:?}"));
        let error =
            error.help(format!("write `script.register({name:?}, function(..) .. end)` in a {CONTROL}"));
        error.suggest(suggest(name, self.handlers.keys().map(String::as_str)))
    }

    fn check_handlers(&self, mods: &Mods) -> Result<(), Diagnostics> {
        let mut missing = handler::named_in(&*mods.data);
        missing.retain(|(_, name)| !self.handlers.contains_key(name));
        if missing.is_empty() {
            return Ok(());
        }
        let errors: Vec<(Path, _)> = missing
            .iter()
            .take(MOST_KEPT)
            .map(|(path, name)| (path.clone(), self.unregistered(name).about(path)))
            .collect();
        Err(Diagnostics::out_of(locate_each(&mods.plan, errors), missing.len(), 0))
    }

    /// Calls the `on_init` of each mod that is new.
    pub(super) fn initialize(&self) -> Result<(), Diagnostic> {
        let callbacks = self.callbacks("on_init").map_err(crate::host_error)?;
        let mut new = callbacks.iter().filter(|callback| self.members[&callback.package].is_new);
        new.try_for_each(|callback| self.call(callback, Role("on_init", ""), &Argument::default()).map(drop))
    }

    /// Calls each function that a mod has given to `world:add_system`. One that fails does not stop the others.
    pub(super) fn run_systems(&self, arguments: impl IntoLuaMulti + Clone) -> Result<(), Diagnostic> {
        // A game with a tick may run systems at each frame, which peers do not share.
        if self.events.tick.is_none() {
            self.settle_order().map_err(crate::host_error)?;
        }
        let protected: Function = self.lua_half.get("protected").map_err(crate::host_error)?;
        for (mod_name, name, body) in self.systems.iter().flat_map(ModSystems::of_mods) {
            if let Some(package) =
                self.package_of(&mod_name).filter(|package| !self.members[package].is_off.get())
            {
                let call = || protected.call((&body, arguments.clone()));
                self.note(self.enter(package, Role("system", &name), &body, call));
            }
        }
        Ok(())
    }

    /// Gives the entities that the game has spawned their places in the order, at a moment that all peers share.
    fn settle_order(&self) -> mlua::Result<()> {
        self.world.as_ref().map_or(Ok(()), |world| world.settle_order())
    }

    /// `None` if its mod is switched off.
    pub(super) fn handler(&self, name: &str) -> Result<Option<&Callback>, Diagnostic> {
        let callback = self.handlers.get(name).ok_or_else(|| self.unregistered(name))?;
        Ok(Some(callback).filter(|callback| !self.members[&callback.package].is_off.get()))
    }

    pub(super) fn switch_off(&self, mod_name: &str) {
        self.package_of(mod_name).inspect(|package| self.members[package].is_off.set(true));
    }

    /// The name of the mod whose script is running.
    pub(super) fn running_mod(&self) -> &str {
        self.run.running_package().map_or("", |package| self.name_of(package))
    }

    fn name_of(&self, package: usize) -> &str {
        &self.run.plan.set.packages[package].name
    }

    fn package_of(&self, mod_name: &str) -> Option<usize> {
        self.members.keys().copied().find(|package| self.name_of(*package) == mod_name)
    }
}
