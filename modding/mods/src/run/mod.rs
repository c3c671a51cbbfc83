//! One run of all the mods' scripts, in a sandbox on a thread of its own.
//!
//! A [`Plan`] says what to run, and a load may make several runs of it. A stage is one script name, such as
//! `data.lua`, and a turn is one mod's part in one stage.

mod ahead;
mod content;
mod deadline;
mod environment;
mod failure;
mod globals;
mod host;
#[cfg(feature = "runtime")]
pub(crate) mod play;
mod quotes;
mod require;
mod root;
mod scripts;
mod unknown_kind;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use anno_lua::mlua::{self, Function, Lua, Table};
pub(crate) use deadline::loading_thread;
use environment::Environment;
#[cfg(feature = "runtime")]
pub use host::note_limits;
pub(crate) use quotes::KeyOrValue;
pub use quotes::Quotes;
pub(crate) use root::Root;
#[cfg(feature = "runtime")]
pub use scripts::CLIENT;
pub(crate) use scripts::Chunk;
#[cfg(feature = "runtime")]
pub(crate) use scripts::TESTS;
pub use scripts::{Frame, Script, ScriptId};

use crate::config::Config;
use crate::packages::ModSet;
use crate::report::{Diagnostic, Diagnostics, Findings};
use crate::settings::Settings;

/// What every run of one load shares.
pub struct Plan {
    pub config: Config,
    pub set: Arc<ModSet>,
    pub(crate) root: Root,
    /// In the settings stage, the kinds of the data stage. They exist only while the game's set-up runs.
    pub(crate) set_up_kinds: Vec<&'static str>,
    /// What scripts find as `settings`.
    pub settings: Option<Settings>,
}

/// Follows a run in order to learn who writes what.
pub(crate) trait Observer: Send + Sync {
    fn install(self: Arc<Self>, lua: &Lua, shared: &Table, run: &Arc<Run>) -> mlua::Result<()>;
    fn begin_stage(&self, lua: &Lua, package: usize) -> mlua::Result<()>;
    /// Is called after the last script, while the tables are still as the scripts left them.
    fn end_stages(&self, _: &Lua) {}
    /// Is told the package of the file that is being required, whenever that changes.
    fn set_loading(&self, lua: &Lua, package: Option<usize>) -> mlua::Result<()>;
    /// Compiles a chunk that is known to be valid, or leaves it to run unobserved, or stops the run.
    fn compile(&self, lua: &Lua, chunk: &Chunk<'_>) -> Result<Option<Function>, String>;
    /// The source that `compile` would use for a script. This is called on another thread, and the script may
    /// never run.
    fn mark_ahead(&self, _text: &str) -> Option<(String, Marks)> {
        None
    }
    /// As `compile`, where the source from `mark_ahead` has been compiled to `marked`.
    fn adopt(&self, _: &Lua, _: &Chunk<'_>, _marked: Function, _: Marks) -> Result<Option<Function>, String> {
        Ok(None)
    }
}

/// What an observer must know again of a script that it has marked ahead.
pub(crate) struct Marks {
    pub(crate) tokens: usize,
    pub(crate) first_site: usize,
    /// The bytes of the script that each site stands for.
    pub(crate) spans: Vec<std::ops::Range<usize>>,
}

/// One run, as seen from Lua's callbacks and from the thread that waits for it.
pub struct Run {
    pub plan: Arc<Plan>,
    observer: Option<Arc<dyn Observer>>,
    /// One more than the mod that is running, or 0. It changes for every event, so it is not behind the lock.
    running: AtomicUsize,
    ahead: Arc<ahead::Ahead>,
    state: Mutex<RunState>,
}

#[derive(Default)]
struct RunState {
    /// When the sandbox's clock began.
    start: Option<Instant>,
    /// The call stack of the error that is being raised.
    stack: Option<failure::CallStack>,
    scripts: scripts::Registry,
    /// The stage script, and then the files that are in the middle of being required.
    loading: Vec<ScriptId>,
    /// The last key that a script looked for in the root and did not find, and where.
    absent_kind: Option<(String, Frame)>,
    /// The errors and warnings from `data:extend` and the content files.
    remarks: Findings,
    texts: quotes::Texts,
    globals: globals::GlobalsLog,
    /// By mod, the bytes that it is known to hold. Small amounts are left out.
    held: BTreeMap<usize, usize>,
    /// How many turns have ended.
    done: usize,
    is_finished: bool,
}

/// The state that the scripts left.
pub(crate) struct Finished {
    pub(crate) root: Table,
    pub(crate) lua: Lua,
    pub(crate) run: Arc<Run>,
    pub(crate) warnings: Diagnostics,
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
    ) -> Result<R, Diagnostics> {
        self.run_observed(None, finish)
    }

    pub(crate) fn run_observed<R: Send + 'static>(
        self: &Arc<Self>,
        observer: Option<Arc<dyn Observer>>,
        finish: impl FnOnce(&Finished) -> R + Send + 'static,
    ) -> Result<R, Diagnostics> {
        deadline::supervise(&Run::new(self.clone(), observer), finish)
    }

    /// Each stage in which a mod has a script or content files, in the order of running.
    fn turns(&self) -> impl Iterator<Item = (usize, &str)> {
        let in_each_mod = |stage| (0..self.set.mods.len()).map(move |package| (package, stage));
        let all = self.config.stages.iter().map(String::as_str).flat_map(in_each_mod);
        all.filter(|&(package, stage)| {
            self.set.packages[package].files.has(stage) || self.has_content(package, stage)
        })
    }

    /// Content loads just before `data.lua`, or before the first stage of a game that has none of that name.
    fn has_content(&self, package: usize, stage: &str) -> bool {
        let stages = &self.config.stages;
        let content_stage = stages.iter().find(|stage| *stage == "data.lua").or(stages.first());
        content_stage.is_some_and(|it| it == stage) && self.content_files(package).next().is_some()
    }

    fn content_files(&self, package: usize) -> impl Iterator<Item = &str> {
        let names = self
            .config
            .content
            .iter()
            .flat_map(move |it| self.set.packages[package].files.names().map(move |name| (it, name)));
        names.filter(|(content, name)| content.holds(name)).map(|(_, name)| name)
    }
}

impl Run {
    fn new(plan: Arc<Plan>, observer: Option<Arc<dyn Observer>>) -> Arc<Self> {
        Arc::new(Self { plan, observer, running: 0.into(), ahead: Arc::default(), state: Mutex::default() })
    }

    #[inline]
    pub fn set_running(&self, package: usize) {
        self.running.store(package + 1, Ordering::Relaxed);
    }

    /// The mod that is running.
    pub fn running_package(&self) -> Option<usize> {
        self.running.load(Ordering::Relaxed).checked_sub(1)
    }

    /// Passes on what a script has printed, except in a replay.
    pub fn print(&self, text: &str) {
        if self.observer.is_none() {
            (self.plan.config.print)(self.running().unwrap_or("prelude"), text);
        }
    }

    fn state(&self) -> MutexGuard<'_, RunState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The name of the mod that is running.
    fn running(&self) -> Option<&str> {
        self.running_package().map(|package| self.plan.set.packages[package].name.as_str())
    }

    /// Names the running mod in a diagnostic.
    fn blame(&self, diagnostic: Diagnostic) -> Diagnostic {
        self.running().into_iter().fold(diagnostic, Diagnostic::in_mod)
    }

    fn log_globals(&self, note: impl FnOnce(&mut globals::GlobalsLog)) {
        if self.plan.config.is_checking && self.observer.is_none() {
            note(&mut self.state().globals);
        }
    }

    fn execute(self: Arc<Self>) -> Result<Finished, Diagnostics> {
        let _compiling = self.ahead.start(&self.plan, self.observer.clone());
        let environment = Environment::new(&self).map_err(|error| failure::of_host(&self, &error))?;
        self.state().start = Some(Instant::now());
        // A script's own failure has the line, so it is preferred to the error of a limit, which has none.
        let mut outcome = None;
        let timed = environment.sandbox.run(|| outcome = Some(self.run_stages(&environment)));
        let root = outcome.transpose()?.flatten();
        timed.map_err(|limit| self.blame(Diagnostic::of_limit(&limit)))?;
        self.state().is_finished = true;
        let root = root.ok_or_else(|| {
            Diagnostic::error(format!(
                "`{}` is no longer a table when the scripts end",
                self.plan.config.root
            ))
        })?;
        let (remarks, globals) = {
            let mut state = self.state();
            (std::mem::take(&mut state.remarks), std::mem::take(&mut state.globals))
        };
        let warnings = remarks.into_diagnostics().and(Diagnostics::new(globals.warnings(&self)));
        Ok(Finished { root, lua: environment.lua().clone(), run: self, warnings })
    }

    /// Gives the root.
    fn run_stages(self: &Arc<Self>, environment: &Environment) -> Result<Option<Table>, Diagnostics> {
        let unexpected = |error: mlua::Error| failure::of_host(self, &error);
        self.plan
            .config
            .setups
            .iter()
            .try_for_each(|step| environment.set_up(self, step))
            .map_err(unexpected)?;
        environment.end_set_up(self).map_err(unexpected)?;
        self.log_globals(|log| log.note(environment.lua(), None));
        for (package, stage) in self.plan.turns() {
            environment.begin_stage(self, package, stage).map_err(unexpected)?;
            let used_before = environment.lua().used_memory();
            if self.plan.has_content(package, stage) {
                content::load(self, environment, package)?;
            }
            if self.plan.set.packages[package].files.has(stage) {
                let script = Script { package, path: stage.into() };
                let id = self.identify(script.clone());
                self.log_globals(|log| log.begin_stage(self, id, &script));
                failure::run_script(self, environment, id)?;
                self.log_globals(|log| log.note(environment.lua(), Some(script)));
            }
            environment.note_growth(self, package, used_before).map_err(unexpected)?;
            self.state().done += 1;
        }
        self.observer.iter().for_each(|observer| observer.end_stages(environment.lua()));
        Ok(environment.finish().map_err(unexpected)?)
    }
}
