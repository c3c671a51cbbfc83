//! The Lua state that mods run in. The Lua files beside this one replace what is unsafe or unsteady.

mod host;

use std::sync::Arc;
use std::sync::atomic::Ordering;

use anno_lua::mlua::state::{GcIncParams, GcMode};
use anno_lua::mlua::{
    self, Function, HookTriggers, IntoLuaMulti, Lua, LuaOptions, StdLib, Table, Value, VmState,
};

use crate::run::{Run, ScriptId};

/// The file name of the sandbox's own Lua, which reports leave out.
pub(crate) const CHUNK: &str = "[sandbox]";

/// In this order, because each takes the originals that later ones replace.
const PARTS: [&str; 4] = [
    include_str!("data.lua"),
    include_str!("steady.lua"),
    include_str!("order.lua"),
    include_str!("confine.lua"),
];

/// How many instructions run between two looks at the deadline.
const HOOK_INTERVAL: u32 = 1000;

/// How much memory scripts may use before any garbage is collected, if the limit is far above it.
const FIRST_COLLECTION: usize = 48 << 20;

pub(crate) struct Sandbox {
    /// What the sandbox's Lua files share with each other and with Rust. Scripts cannot reach it.
    pub(crate) shared: Table,
    /// The globals that each stage script finds as they were, whatever the one before did.
    fixed_globals: Vec<(&'static str, Table)>,
    pub(crate) lua: Lua,
}

/// Runs a Lua file of our own.
pub(crate) fn run_part(lua: &Lua, source: &str, arguments: impl IntoLuaMulti) -> mlua::Result<()> {
    lua.load(source).set_name(format!("={CHUNK}")).call(arguments)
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

impl Sandbox {
    pub(crate) fn new(run: &Arc<Run>) -> mlua::Result<Self> {
        let libraries = StdLib::COROUTINE | StdLib::MATH | StdLib::STRING | StdLib::TABLE | StdLib::UTF8;
        let lua = Lua::new_with(libraries, LuaOptions::new())?;
        let (host, shared) = (host::functions(&lua, run)?, lua.create_table()?);
        for part in PARTS {
            run_part(&lua, part, (&host, &shared))?;
        }

        let (settings, read_only) = (&run.plan.settings, shared.get::<Function>("read_only")?);
        let versions =
            lua.create_table_from(run.plan.set.mods.iter().map(|found| (found.name(), found.version())))?;
        let mut fixed_globals = vec![("mods", read_only.call((versions, "mods"))?)];
        if !settings.defines.is_empty() {
            fixed_globals
                .push(("defines", read_only.call((host::defines(&lua, settings)?, "defines", true))?));
        }
        let sandbox = Self { shared, fixed_globals, lua };
        if let Some(observer) = &run.observer {
            observer.clone().install(&sandbox, run)?;
        }
        sandbox.apply_limits(run)?;
        sandbox.reset("", "")?;
        settings.setups.iter().try_for_each(|step| step(&sandbox.lua))?;
        Ok(sandbox)
    }

    fn apply_limits(&self, run: &Arc<Run>) -> mlua::Result<()> {
        put_off_collection(&self.lua, FIRST_COLLECTION.min(run.plan.settings.memory_limit / 16))?;
        // An observer's notes need room too. To mlua, a limit of 0 is no limit.
        let copies = if run.observer.is_some() { 2 } else { 1 };
        self.lua.set_memory_limit(run.plan.settings.memory_limit.saturating_mul(copies).max(1))?;
        let run = run.clone();
        self.lua.set_global_hook(HookTriggers::new().every_nth_instruction(HOOK_INTERVAL), move |_, _| {
            if run.is_out_of_time.load(Ordering::Relaxed) {
                return Err(mlua::Error::runtime("out of time"));
            }
            Ok(VmState::Continue)
        })
    }

    fn call<R: mlua::FromLuaMulti>(&self, name: &str, arguments: impl IntoLuaMulti) -> mlua::Result<R> {
        self.shared.get::<Function>(name)?.call(arguments)
    }

    /// Each script has its own random numbers, so that adding a mod does not change another's.
    fn reset(&self, mod_name: &str, stage: &str) -> mlua::Result<()> {
        for (name, table) in &self.fixed_globals {
            self.lua.globals().raw_set(*name, table)?;
        }
        self.shared.set("running", mod_name)?;
        let seed = format!("{mod_name}/{stage}")
            .bytes()
            .fold(0_i64, |seed, byte| seed.wrapping_mul(257).wrapping_add(byte.into()));
        self.call("randomseed", seed)
    }

    pub(crate) fn begin_script(&self, run: &Run, package: usize, stage: &str) -> mlua::Result<()> {
        self.reset(&run.plan.set.packages[package].name, stage)?;
        self.shared.set("last_absent_kind", Value::Nil)?;
        run.observer.as_ref().map_or(Ok(()), |observer| observer.begin_script(&self.lua, package))
    }

    /// Runs a stage script, and gives what it raised. `on_error` sees the stack before it unwinds.
    pub(crate) fn run(
        &self,
        script: ScriptId,
        on_error: impl Fn(&Lua) + Send + 'static,
    ) -> mlua::Result<Option<Value>> {
        let on_error = self.lua.create_function(move |lua, ()| {
            on_error(lua);
            Ok(())
        })?;
        let (is_ok, raised): (bool, Value) = self.call("run_stage", (script, on_error))?;
        Ok((!is_ok).then_some(raised))
    }

    /// The last key that a script looked for in the root and did not find.
    pub(crate) fn last_absent_kind(&self) -> Option<String> {
        self.shared.get("last_absent_kind").ok()
    }

    /// A mod that made a table weak behind `setmetatable`'s back, and what to tell it.
    pub(crate) fn weak_metatable(&self) -> mlua::Result<Option<(String, String)>> {
        let (name, message): (Option<String>, String) = self.call("find_weak_metatable", ())?;
        Ok(name.map(|name| (name, message)))
    }

    /// Gives the root, ready to read, and lifts the limits, which slow mlua down.
    pub(crate) fn finish(&self) -> mlua::Result<Option<Table>> {
        let root = self.call("finish", ())?;
        self.lua.remove_global_hook();
        self.lua.set_memory_limit(0)?;
        Ok(root)
    }
}
