//! One run of all the scripts.

mod deadline;
mod failure;
mod require;
mod scripts;

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anno_lua::mlua::{self, Function, Lua, Table};
pub(crate) use failure::is_fatal;
pub(crate) use require::resolve;
pub(crate) use scripts::{Frame, Quotes, Script, ScriptId};

use crate::kinds::RootKind;
use crate::mods::ModSet;
use crate::report::Diagnostic;
use crate::sandbox::Sandbox;
use crate::settings::Settings;

/// What every run of one load shares.
pub(crate) struct Plan {
    pub(crate) settings: Settings,
    pub(crate) set: ModSet,
    pub(crate) kinds: Vec<RootKind>,
}

/// Follows a run in order to learn who writes what.
pub(crate) trait Observer: Send + Sync {
    fn install(self: Arc<Self>, sandbox: &Sandbox, run: &Arc<Run>) -> mlua::Result<()>;
    fn begin_script(&self, lua: &Lua, package: usize) -> mlua::Result<()>;
    /// Compiles a script that is known to be valid, or leaves it to run unobserved, or stops the run.
    fn compile(
        &self,
        lua: &Lua,
        script: ScriptId,
        chunk_name: &str,
        source: &str,
    ) -> Result<Option<Function>, String>;
}

/// One run, as seen from Lua's callbacks and from the thread that waits for it.
pub(crate) struct Run {
    pub(crate) plan: Arc<Plan>,
    pub(crate) observer: Option<Arc<dyn Observer>>,
    pub(crate) is_out_of_time: AtomicBool,
    state: Mutex<State>,
}

#[derive(Default)]
pub(crate) struct State {
    /// The mod whose stage script is running.
    pub(crate) running: Option<usize>,
    scripts: scripts::Scripts,
    /// The stage script, and then the files that are in the middle of being required.
    loading: Vec<ScriptId>,
    /// How many stage scripts have ended.
    done: usize,
    is_finished: bool,
}

/// The state that the scripts left.
pub(crate) struct Finished {
    pub(crate) root: Table,
    pub(crate) lua: Lua,
    pub(crate) run: Arc<Run>,
}

impl Finished {
    pub(crate) fn plan(&self) -> &Plan {
        &self.run.plan
    }
}

impl Plan {
    /// Runs the scripts, and then `finish` on the same thread.
    pub(crate) fn run<R: Send + 'static>(
        self: &Arc<Self>,
        finish: impl FnOnce(&Finished) -> R + Send + 'static,
    ) -> Result<R, Diagnostic> {
        self.run_observed(None, finish)
    }

    pub(crate) fn run_observed<R: Send + 'static>(
        self: &Arc<Self>,
        observer: Option<Arc<dyn Observer>>,
        finish: impl FnOnce(&Finished) -> R + Send + 'static,
    ) -> Result<R, Diagnostic> {
        let run = Run { plan: self.clone(), observer, is_out_of_time: false.into(), state: Mutex::default() };
        deadline::supervise(&Arc::new(run), |run| run.execute().map(|finished| finish(&finished)))
    }

    /// Each stage script that exists, with its mod, in the order of running.
    fn stage_scripts(&self) -> impl Iterator<Item = (usize, &str)> {
        let in_each_mod = |stage| (0..self.set.mods.len()).map(move |package| (package, stage));
        let scripts = self.settings.stages.iter().map(String::as_str).flat_map(in_each_mod);
        scripts.filter(|&(package, stage)| self.set.packages[package].files.has(stage))
    }
}

impl Run {
    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The name of the mod whose stage script is running.
    pub(crate) fn running(&self) -> Option<&str> {
        self.state().running.map(|package| self.plan.set.packages[package].name.as_str())
    }

    fn execute(self: Arc<Self>) -> Result<Finished, Diagnostic> {
        let unexpected = |error: mlua::Error| failure::of_host(&self, &error);
        let sandbox = Sandbox::new(&self).map_err(unexpected)?;
        for (package, stage) in self.plan.stage_scripts() {
            let script = {
                let mut state = self.state();
                state.running = Some(package);
                state.scripts.identify(&self.plan, Script { package, path: stage.into() })
            };
            sandbox.begin_script(&self, package, stage).map_err(unexpected)?;
            failure::run_script(&self, &sandbox, script)?;
            self.state().done += 1;
        }
        if let Some((name, message)) = sandbox.weak_metatable().map_err(unexpected)? {
            return Err(Diagnostic::error(message).in_mod(&name));
        }
        let root = sandbox.finish().map_err(unexpected)?;
        self.state().is_finished = true;
        let root = root.ok_or_else(|| {
            Diagnostic::error(format!(
                "`{}` is no longer a table when the scripts end",
                self.plan.settings.root
            ))
        })?;
        Ok(Finished { root, lua: sandbox.lua, run: self })
    }
}
