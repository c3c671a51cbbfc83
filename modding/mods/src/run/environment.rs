//! The sandbox as mods find it: with `data`, `mods`, `defines`, `require` and the game's own globals.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use anno_lua::mlua::{self, FromLuaMulti, Function, IntoLuaMulti, Lua, Table, Value};
use anno_sandbox::__private::{put_off_collection, run_part, shared};
use anno_sandbox::{Limits, Sandbox};

use super::{Chunk, Plan, Run, content, host};
use crate::config::Setup;
use crate::settings::SettingType;

/// How much memory scripts may use before any garbage is collected, if the limit is far above it.
const FIRST_COLLECTION: usize = 128 << 20;

pub(super) struct Environment {
    pub(super) sandbox: Sandbox,
    /// The globals that each stage script finds as they were, whatever the one before did.
    fixed_globals: RefCell<Vec<(&'static str, Table)>>,
}

/// Adds the entries of `more` to `constants`, at any depth. `name` is what scripts call that table.
fn add_constants(constants: &Table, more: &Table, name: &str) -> mlua::Result<()> {
    more.for_each(|key: Value, value: Value| {
        let name = format!("{name}.{}", key.to_string()?);
        match (constants.raw_get(&key)?, value) {
            (Value::Nil, value) => constants.raw_set(key, value),
            (Value::Table(inner), Value::Table(more)) => add_constants(&inner, &more, &name),
            (known, value) if known == value => Ok(()),
            _ => Err(mlua::Error::runtime(format!(
                "it sets `{name}`, to which `Loader::define` gives another value"
            ))),
        }
    })
}

impl Plan {
    /// `mods`, `defines` and `settings`, where the game has them. `sections` are the keys of `settings`.
    pub fn read_only_globals(
        &self,
        sandbox: &Sandbox,
        sections: &[(&str, SettingType)],
    ) -> mlua::Result<Vec<(&'static str, Table)>> {
        let (lua, read_only) = (sandbox.lua(), shared(sandbox).get::<Function>("read_only")?);
        let versions =
            lua.create_table_from(self.set.mods.iter().map(|found| (found.name(), found.version())))?;
        let mut globals = vec![("mods", read_only.call((versions, "mods"))?)];
        if !self.config.defines.is_empty() {
            // Reading a constant that does not exist is an error.
            globals.push(("defines", read_only.call((host::defines(lua, &self.config)?, "defines", true))?));
        }
        if let Some(settings) = &self.settings {
            let sections: BTreeMap<_, _> = sections
                .iter()
                .map(|(key, sort)| (String::from(*key), settings.for_scripts(*sort)))
                .collect();
            let content = anno_lua::to_value(lua, &sections).map_err(mlua::Error::external)?;
            globals.push(("settings", read_only.call((content, "settings"))?));
        }
        Ok(globals)
    }
}

impl Environment {
    pub(super) fn new(run: &Arc<Run>) -> mlua::Result<Self> {
        let config = &run.plan.config;
        // An observer's notes need room too.
        let room = if run.observer.is_some() { 2 } else { 1 };
        let memory = config.memory_limit.saturating_mul(room);
        let sandbox = Sandbox::new(Limits::new().memory(memory).time(config.time_limit))?;
        let printer = run.clone();
        sandbox.on_print(move |text| printer.print(text))?;
        let fixed_globals = run.plan.read_only_globals(&sandbox, &[("startup", SettingType::Startup)])?;
        let environment = Self { sandbox, fixed_globals: fixed_globals.into() };
        let (lua, shared) = (environment.lua().clone(), shared(&environment.sandbox).clone());
        run_part(&lua, include_str!("data.lua"), (host::functions(&environment.sandbox, run)?, &shared))?;

        if let Some(content) = &config.content {
            content::install(&lua, &shared, run, content)?;
        }
        if let Some(observer) = &run.observer {
            observer.clone().install(&lua, &shared, run)?;
        }
        // Nearly all that scripts build stays, so early collections find nothing and cost a fifth of a load.
        put_off_collection(&environment.sandbox, room * FIRST_COLLECTION.min(config.memory_limit / 8))?;
        environment.reset("", "")?;
        Ok(environment)
    }

    pub(super) fn lua(&self) -> &Lua {
        self.sandbox.lua()
    }

    /// Calls a function that the Lua files share.
    pub(super) fn call<R: FromLuaMulti>(&self, name: &str, arguments: impl IntoLuaMulti) -> mlua::Result<R> {
        shared(&self.sandbox).get::<Function>(name)?.call(arguments)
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

    /// Ends the game's steps. If they have put a table of their own in `defines`, its constants count too.
    pub(super) fn end_set_up(&self, run: &Run) -> mlua::Result<()> {
        let own: Value = self.lua().globals().raw_get("defines")?;
        if let Some((_, fixed)) =
            self.fixed_globals.borrow_mut().iter_mut().find(|(name, _)| *name == "defines")
            && let Some(own) = own.as_table().filter(|own| *own != fixed)
        {
            let all = host::defines(self.lua(), &run.plan.config)?;
            add_constants(&all, own, "defines")?;
            *fixed = self.call("read_only", (all, "defines", true))?;
        }
        self.call("end_set_up", ())
    }

    /// Each script has its own random numbers, so that adding a mod does not change another's.
    fn reset(&self, mod_name: &str, stage: &str) -> mlua::Result<()> {
        for (name, table) in &*self.fixed_globals.borrow() {
            self.lua().globals().raw_set(*name, table)?;
        }
        self.sandbox.seed_random(&format!("{mod_name}/{stage}"))
    }

    pub(super) fn begin_stage(&self, run: &Run, package: usize, stage: &str) -> mlua::Result<()> {
        self.reset(&run.plan.set.packages[package].name, stage)?;
        run.set_running(package);
        run.state().absent_kind = None;
        run.observer.as_ref().map_or(Ok(()), |observer| observer.begin_stage(self.lua(), package))
    }

    /// Notes what a mod's turn has added, if that is much of the limit even without its garbage.
    pub(super) fn note_growth(&self, run: &Run, package: usize, used_before: usize) -> mlua::Result<()> {
        let growth = || self.lua().used_memory().checked_sub(used_before + run.plan.config.memory_limit / 4);
        if growth().is_some() {
            self.lua().gc_collect()?;
            growth().inspect(|_| run.note_held(package, self.lua().used_memory() - used_before));
        }
        Ok(())
    }

    /// Gives the root, ready to read, and lifts the memory limit, which slows mlua down.
    pub(super) fn finish(&self) -> mlua::Result<Option<Table>> {
        let root: Value = self.call("finish", ())?;
        self.lua().set_memory_limit(0)?;
        // The data that is read then takes the garbage's place. For a smaller state that is not worth the time.
        if self.lua().used_memory() > FIRST_COLLECTION {
            self.lua().gc_collect()?;
        }
        Ok(root.as_table().cloned())
    }
}
