//! One generation of control scripts: loading them, and calling what they registered.

mod capture;
mod migration;
mod restore;
mod variables;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock, Weak};

use anno_core::dynamic::Dynamic;
use anno_core::{Catalog, Path, Reflect, context, suggest};
use anno_ecs::__private::{CurrentWorld, ModSystems, SystemCaller};
use anno_lua::__private::{Argument, Callee};
use anno_lua::mlua::{self, Function, Table, Value};
use anno_lua::view::View;
use anno_mods::__private::{
    CONTROL, MOST_KEPT, Plan, Run, Script, ScriptId, functions, locate_each, note_limits,
};
use anno_mods::{Diagnostic, Diagnostics, LoadedMods, SettingType};
use anno_sandbox::__private::{call, run_part, shared};
use anno_sandbox::{LimitReached, Sandbox};
use capture::Loaded;
pub(crate) use capture::placed;
pub(crate) use restore::Restoration;

use super::events::EventNames;
use super::{handler, in_play, set_up_failed};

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

    pub(super) fn has_each_prototype_of(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|mods| {
            let kinds = anno_core::kinds(&*mods.data);
            let each = kinds
                .iter()
                .flat_map(|kind| kind.iter().map(|(name, _)| (kind.name().to_owned(), name.to_owned())));
            each.collect::<BTreeSet<_>>()
        });
        ours.is_superset(&theirs)
    }

    pub(super) fn has_control(&self, mod_name: &str) -> bool {
        self.plan.set.packages.iter().any(|package| package.name == mod_name && package.files.has(CONTROL))
    }
}

/// While this is [provided](context::provide), what scripts print goes nowhere.
pub(super) struct Muted;

/// A function that a script has registered.
pub(super) struct Callback {
    package: usize,
    body: Function,
    callee: Callee,
}

/// Makes each system one call of a script. The Lua state holds the systems, so this must not hold the state.
struct SandboxedCaller(Weak<Sandbox>, Arc<Run>);

impl SystemCaller for SandboxedCaller {
    fn call(&self, mod_name: Option<&str>, system: &mut dyn FnMut()) -> Result<(), String> {
        let Self(sandbox, run) = self;
        let package = run.plan.set.packages.iter().position(|package| Some(&*package.name) == mod_name);
        package.inspect(|package| run.set_running(*package));
        sandbox.upgrade().ok_or("the runtime is gone")?.run(system).map_err(|limit| limit.to_string())
    }
}

/// Gives `cache[body][caller]`, which becomes `made` if there is none. A restored game's cache has less in it, so this
/// is done here, where it counts as the same work either way.
fn first_stand_in(
    lua: &mlua::Lua,
    (cache, body, caller, made): (Table, Function, Value, Function),
) -> mlua::Result<Function> {
    let known = cache.raw_get::<Option<Table>>(&body)?.map_or_else(|| lua.create_table(), Ok)?;
    let first = known.raw_get::<Option<Function>>(&caller)?.unwrap_or(made);
    known.raw_set(caller, &first)?;
    cache.raw_set(body, known).map(|()| first)
}

/// A mod that has a `control.lua`.
struct Member {
    script: ScriptId,
    globals: Table,
    /// Whether it has no `storage` from a save, or from before a reload.
    is_new: bool,
    is_off: bool,
}

pub(super) struct Controls {
    sandbox: Arc<Sandbox>,
    run: Arc<Run>,
    mods: Mods,
    /// `None` while the scripts load.
    loaded: Option<Loaded>,
    /// The functions of `script.lua`.
    lua_half: Table,
    /// The message handler, which notes the stack.
    on_error: Function,
    /// `mods`, `defines` and `settings`, which all mods share.
    read_only: Vec<(&'static str, Table)>,
    members: BTreeMap<usize, Member>,
    /// By the index of the variant.
    pub(super) events: Vec<Vec<Callback>>,
    handlers: BTreeMap<String, Callback>,
    /// What the scripts have given to `world:add_system`, if there is a world.
    systems: Option<ModSystems>,
}

impl Controls {
    /// Runs each mod's `control.lua`. It finds the same on every peer: an empty `storage`, and no game or world.
    pub(super) fn load(
        sandbox: &Arc<Sandbox>,
        mods: &Mods,
        events: &EventNames,
        game_table: &dyn Fn() -> mlua::Result<Table>,
    ) -> Result<Self, Diagnostics> {
        let mut controls = Self::new(sandbox, mods, events).map_err(set_up_failed)?;
        for (package, found) in mods.plan.set.mods.iter().enumerate() {
            if mods.plan.set.packages[package].files.has(CONTROL) {
                let main = controls.admit(package, game_table).map_err(set_up_failed)?;
                let mut outcome = Ok(Value::Nil);
                let run = &mut || outcome = controls.protected(package, || main.call(()));
                match &controls.systems {
                    Some(systems) => systems.while_loading(found.name(), run),
                    None => run(),
                }
                outcome?;
            }
        }
        controls.collect().map_err(set_up_failed)?;
        controls.check_handlers(mods)?;
        Ok(controls)
    }

    fn new(sandbox: &Arc<Sandbox>, mods: &Mods, events: &EventNames) -> mlua::Result<Self> {
        let plan = &mods.plan;
        let (lua, run) = (sandbox.lua(), Run::for_play(plan.clone()));
        let (host, lua_half) = (functions(sandbox, &run)?, lua.create_table()?);
        host.set("events", events.to_lua(lua)?)?;
        host.set("first_stand_in", lua.create_function(first_stand_in)?)?;
        let running = run.clone();
        host.set(
            "set_running",
            lua.create_function(move |_, package| {
                running.set_running(package);
                Ok(())
            })?,
        )?;
        run_part(lua, include_str!("../remote.lua"), (&host, shared(sandbox)))?;
        run_part(lua, include_str!("../script.lua"), (host, shared(sandbox), &lua_half))?;
        let events = std::iter::repeat_with(Vec::new).take(events.len()).collect();
        let (members, handlers) = (BTreeMap::new(), BTreeMap::new());
        let sections = [("startup", SettingType::Startup), ("global", SettingType::RuntimeGlobal)];
        let caller = Box::new(SandboxedCaller(Arc::downgrade(sandbox), run.clone()));
        let controls = Self {
            read_only: plan.read_only_globals(sandbox, &sections)?.into_iter().collect(),
            sandbox: sandbox.clone(),
            run,
            mods: mods.clone(),
            loaded: None,
            on_error: lua_half.get("on_error")?,
            lua_half,
            members,
            events,
            handlers,
            systems: CurrentWorld::of(lua).map(|world| world.new_systems(caller)),
        };
        controls.take_over()?;
        Ok(controls)
    }

    /// Has the systems of this generation run, and prints put down to its mods.
    pub(super) fn take_over(&self) -> mlua::Result<()> {
        self.systems.iter().for_each(|systems| systems.take_over());
        note_limits(&self.sandbox, &self.run)?;
        let run = self.run.clone();
        self.sandbox.on_print(move |text| {
            if context::get::<Muted>().is_err() {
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
        globals.raw_set("storage", lua.create_table()?)?;
        globals.raw_set("game", game_table()?)?;
        globals.raw_set("prototypes", self.mods.prototypes.clone())?;
        for (name, table) in &self.read_only {
            globals.raw_set(*name, table)?;
        }
        Ok((globals, lua.globals()))
    }

    /// Makes a mod's globals, and gives the function that runs its `control.lua`.
    fn admit(
        &mut self,
        package: usize,
        game_table: &dyn Fn() -> mlua::Result<Table>,
    ) -> mlua::Result<Function> {
        let script = self.run.identify(Script { package, path: CONTROL.into() });
        let (globals, provided) = self.new_globals(script, game_table)?;
        let main = self.lua_half.get::<Function>("prepare")?.call((package, script, &globals, provided))?;
        self.members.insert(package, Member { script, globals, is_new: true, is_off: false });
        Ok(main)
    }

    fn callback(&self, entry: &Table) -> mlua::Result<Callback> {
        let body = entry.get("body")?;
        let callee = Callee::new(self.sandbox.lua(), &body, &self.on_error)?;
        Ok(Callback { package: entry.get("package")?, body, callee })
    }

    /// The functions in one of `script.lua`'s lists.
    fn callbacks(&self, list: &str) -> mlua::Result<Vec<Callback>> {
        self.lua_half.get::<Vec<Table>>(list)?.iter().map(|entry| self.callback(entry)).collect()
    }

    /// Takes note of what the scripts have left on loading.
    fn collect(&mut self) -> mlua::Result<()> {
        self.loaded = Some(self.take_baseline()?);
        for entry in self.lua_half.get::<Vec<Table>>("on_event")? {
            let callback = self.callback(&entry)?;
            self.events[entry.get::<usize>("event")?].push(callback);
        }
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
    pub(super) fn initialize(&self) -> Result<(), Diagnostics> {
        let callbacks = self.callbacks("on_init").map_err(set_up_failed)?;
        for callback in callbacks.iter().filter(|callback| self.members[&callback.package].is_new) {
            self.call(callback, &Argument::default()).map_err(in_play)?;
        }
        Ok(())
    }

    /// Gives the function's result.
    #[inline]
    pub(super) fn call(&self, callback: &Callback, argument: &Argument) -> Result<Value, Diagnostic> {
        self.run.set_running(callback.package);
        match call(&self.sandbox, &callback.callee, argument) {
            Ok(Ok((true, result))) => Ok(result),
            outcome => self.result_of(callback, outcome),
        }
    }

    #[inline(never)]
    fn result_of(
        &self,
        callback: &Callback,
        outcome: Result<mlua::Result<(bool, Value)>, LimitReached>,
    ) -> Result<Value, Diagnostic> {
        match outcome {
            Ok(Ok((true, result))) => Ok(result),
            outcome => Err(self.failure(outcome, self.members[&callback.package].script)),
        }
    }

    /// `call` gives whether it succeeded, and its result or its error.
    #[inline]
    fn protected(
        &self,
        package: usize,
        call: impl FnOnce() -> mlua::Result<(bool, Value)>,
    ) -> Result<Value, Diagnostic> {
        self.protected_in(package, || self.members[&package].script, call)
    }

    /// `script` is named in a report that has no line.
    #[inline]
    fn protected_in(
        &self,
        package: usize,
        script: impl FnOnce() -> ScriptId,
        call: impl FnOnce() -> mlua::Result<(bool, Value)>,
    ) -> Result<Value, Diagnostic> {
        self.run.set_running(package);
        match self.sandbox.run(call) {
            Ok(Ok((true, result))) => Ok(result),
            outcome => Err(self.failure(outcome, script())),
        }
    }

    fn failure(
        &self,
        outcome: Result<mlua::Result<(bool, Value)>, LimitReached>,
        script: ScriptId,
    ) -> Diagnostic {
        if let Err(LimitReached::Memory(limit)) = outcome {
            self.note_holders(limit);
        }
        self.run.describe_failure(outcome, script)
    }

    /// `None` if its mod is switched off.
    pub(super) fn handler(&self, name: &str) -> Result<Option<&Callback>, Diagnostic> {
        let callback = self.handlers.get(name).ok_or_else(|| self.unregistered(name))?;
        Ok(Some(callback).filter(|callback| !self.members[&callback.package].is_off))
    }

    /// Points a diagnostic at the line where a function begins.
    pub(super) fn at_callback(&self, callback: &Callback, diagnostic: Diagnostic) -> Diagnostic {
        let diagnostic = diagnostic.in_mod(self.name_of(callback.package));
        self.run.definition_of(&callback.body).into_iter().fold(diagnostic, Diagnostic::at)
    }

    pub(super) fn switch_off(&mut self, mod_name: &str) {
        let Some(package) = self.package_of(mod_name) else { return };
        self.members.entry(package).and_modify(|member| member.is_off = true);
        self.events.iter_mut().for_each(|callbacks| callbacks.retain(|callback| callback.package != package));
        self.systems.iter().for_each(|systems| systems.switch_off(mod_name));
        // This only clears entries of a table, which needs no memory.
        _ = self.lua_half.get::<Function>("switch_off").and_then(|switch_off| switch_off.call::<()>(package));
    }

    fn name_of(&self, package: usize) -> &str {
        &self.run.plan.set.packages[package].name
    }

    fn package_of(&self, mod_name: &str) -> Option<usize> {
        self.members.keys().copied().find(|package| self.name_of(*package) == mod_name)
    }
}
