//! The sandbox as mods find it: with `data`, `mods`, `defines`, `require` and the game's own globals.

use std::collections::BTreeMap;
use std::sync::Arc;

use anno_lua::mlua::state::{GcIncParams, GcMode};
use anno_lua::mlua::{self, FromLuaMulti, Function, IntoLuaMulti, Lua, Table, Value};
use anno_sandbox::__private::{Guard, guard, run_part, shared};
use anno_sandbox::{Limits, Sandbox};

use super::{Chunk, Run, content, host};
use crate::config::Setup;
use crate::settings::SettingType;

/// How much memory scripts may use before any garbage is collected, if the limit is far above it.
const FIRST_COLLECTION: usize = 48 << 20;

pub(super) struct Environment {
    pub(super) sandbox: Sandbox,
    /// The globals that each stage script finds as they were, whatever the one before did.
    fixed_globals: Vec<(&'static str, Table)>,
}

/// Nearly all that scripts build stays, so early collections find nothing and cost a fifth of a load.
///
/// Lua cannot be told when to collect first. It waits for a multiple of what the last collection
/// kept, ten at most, so give it a tenth to keep.
fn put_off_collection(lua: &Lua, until_bytes: usize) -> mlua::Result<()> {
    let set_pause = |percent| lua.gc_set_mode(GcMode::Incremental(GcIncParams::default().pause(percent)));
    let _ballast = lua.create_string(vec![0; until_bytes / 10])?;
    set_pause(1000);
    lua.gc_collect()?;
    set_pause(200);
    Ok(())
}

impl Environment {
    pub(super) fn new(run: &Arc<Run>) -> mlua::Result<Self> {
        let config = &run.plan.config;
        // An observer's notes need room too.
        let memory = config.memory_limit.saturating_mul(if run.observer.is_some() { 2 } else { 1 });
        let sandbox = Sandbox::new(Limits::new().memory(memory).time(config.time_limit))?;
        let printer = run.clone();
        sandbox.on_print(move |text| {
            if printer.observer.is_none() {
                (printer.plan.config.print)(printer.running().unwrap_or("prelude"), text);
            }
        })?;
        let mut environment = Self { sandbox, fixed_globals: Vec::new() };
        let (lua, shared) = (environment.lua().clone(), shared(&environment.sandbox).clone());
        run_part(
            &lua,
            include_str!("data.lua"),
            (host::functions(&lua, environment.guard(), run)?, &shared),
        )?;

        let versions = run.plan.set.mods.iter().map(|found| (found.name(), found.version()));
        environment.fix_global("mods", lua.create_table_from(versions)?, false)?;
        if !config.defines.is_empty() {
            environment.fix_global("defines", host::defines(&lua, config)?, true)?;
        }
        if let Some(settings) = &run.plan.settings {
            let startup =
                BTreeMap::from([("startup".to_owned(), settings.for_scripts(SettingType::Startup))]);
            let content = anno_lua::to_value(&lua, &startup).map_err(mlua::Error::external)?;
            environment.fix_global("settings", lua.unpack(content)?, false)?;
        }
        if let Some(content) = &config.content {
            content::install(&lua, &shared, run, content)?;
        }
        if let Some(observer) = &run.observer {
            observer.clone().install(&lua, &shared, run)?;
        }
        put_off_collection(&lua, FIRST_COLLECTION.min(config.memory_limit / 16))?;
        environment.reset("", "")?;
        Ok(environment)
    }

    pub(super) fn lua(&self) -> &Lua {
        self.sandbox.lua()
    }

    pub(super) fn guard(&self) -> &Arc<Guard> {
        guard(&self.sandbox)
    }

    /// Calls a function that the Lua files share.
    pub(super) fn call<R: FromLuaMulti>(&self, name: &str, arguments: impl IntoLuaMulti) -> mlua::Result<R> {
        shared(&self.sandbox).get::<Function>(name)?.call(arguments)
    }

    /// Adds a read-only global. Reading an absent key of a closed one is an error.
    fn fix_global(&mut self, name: &'static str, content: Table, is_closed: bool) -> mlua::Result<()> {
        self.fixed_globals.push((name, self.call("read_only", (content, name, is_closed))?));
        Ok(())
    }

    /// Runs one of the game's own steps.
    pub(super) fn set_up(&self, run: &Run, step: &Setup) -> mlua::Result<()> {
        match step {
            Setup::Rust(step) => step(self.lua()),
            Setup::Lua(text) => {
                let chunk = Chunk { script: None, chunk_name: "=prelude", text };
                let prelude = run.observed(self.lua(), &chunk, chunk.compile(self.lua())?);
                let prelude = prelude.map_err(mlua::Error::runtime)?;
                self.sandbox.run(|| prelude.call(())).map_err(mlua::Error::external)?
            }
        }
    }

    /// Each script has its own random numbers, so that adding a mod does not change another's.
    fn reset(&self, mod_name: &str, stage: &str) -> mlua::Result<()> {
        for (name, table) in &self.fixed_globals {
            self.lua().globals().raw_set(*name, table)?;
        }
        shared(&self.sandbox).set("running", mod_name)?;
        self.sandbox.seed_random(&format!("{mod_name}/{stage}"))
    }

    pub(super) fn begin_stage(&self, run: &Run, package: usize, stage: &str) -> mlua::Result<()> {
        self.reset(&run.plan.set.packages[package].name, stage)?;
        let mut state = run.state();
        (state.running, state.absent_kind) = (Some(package), None);
        drop(state);
        run.observer.as_ref().map_or(Ok(()), |observer| observer.begin_stage(self.lua(), package))
    }

    /// Gives the root, ready to read, and lifts the memory limit, which slows mlua down.
    pub(super) fn finish(&self) -> mlua::Result<Option<Table>> {
        let root: Value = self.call("finish", ())?;
        self.lua().set_memory_limit(0)?;
        Ok(root.as_table().cloned())
    }
}
