//! Compiles scripts on a second thread while earlier ones run.
//!
//! That thread guesses from each script's text which files it will require. A wrong guess costs only its time:
//! a script that it has not compiled, or that has any fault, is compiled where it runs.

use std::collections::HashMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use anno_lua::mlua::chunk::ChunkMode;
use anno_lua::mlua::{self, Function, Lua, LuaOptions, StdLib};

use super::scripts::source_text;
use super::{Marks, Observer, Plan, Script, loading_thread, require};
use crate::syntax::required_names;

/// A longer script is left alone, which bounds the memory that this thread takes beside the sandbox's.
const LONGEST_SCRIPT: usize = 4 << 20;
/// The thread stops once it has compiled this share of the memory limit in source text.
const SHARE_OF_MEMORY: usize = 16;

/// A script that is ready to run.
pub(super) struct Compiled {
    pub(super) text: String,
    pub(super) bytecode: Vec<u8>,
    /// Set if the bytecode is that of the observer's form.
    pub(super) marks: Option<Marks>,
}

enum Progress {
    Compiling,
    Ready(Compiled),
    /// The run has the script, or has to compile it itself.
    Taken,
}

/// What the two threads share.
#[derive(Default)]
pub(super) struct Ahead {
    state: Mutex<State>,
    compiled_one: Condvar,
}

#[derive(Default)]
struct State {
    scripts: HashMap<Script, Progress>,
    has_ended: bool,
}

/// Stops the thread and frees what it has made. Either thread may end first, and by a panic too.
pub(super) struct Ending(Arc<Ahead>);

impl Drop for Ending {
    fn drop(&mut self) {
        *self.0.state() = State { scripts: HashMap::new(), has_ended: true };
        self.0.compiled_one.notify_all();
    }
}

impl Ahead {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts the thread, if the machine has a core for it.
    pub(super) fn start(self: &Arc<Self>, plan: &Arc<Plan>, observer: Option<Arc<dyn Observer>>) -> Ending {
        if thread::available_parallelism().is_ok_and(|cores| cores.get() > 1) {
            let (ending, plan) = (Ending(self.clone()), plan.clone());
            // Without the thread a load is only slower.
            _ = loading_thread().spawn(move || {
                ending.0.work(&plan, observer.as_deref());
                ending.0.wait_for_the_end();
            });
        }
        Ending(self.clone())
    }

    /// The script, if it has been compiled or soon will be.
    pub(super) fn take(&self, script: &Script) -> Option<Compiled> {
        let is_busy = |state: &mut State| matches!(state.scripts.get(script), Some(Progress::Compiling));
        let mut state = self.compiled_one.wait_while(self.state(), is_busy).ok()?;
        if state.has_ended {
            return None;
        }
        match state.scripts.insert(script.clone(), Progress::Taken) {
            Some(Progress::Ready(compiled)) => Some(compiled),
            _ => None,
        }
    }

    fn wait_for_the_end(&self) {
        drop(self.compiled_one.wait_while(self.state(), |state| !state.has_ended));
    }

    /// Goes through the scripts in the order in which they are likely to run.
    fn work(&self, plan: &Plan, observer: Option<&dyn Observer>) -> Option<()> {
        let compiler = Compiler::new(plan.config.memory_limit / SHARE_OF_MEMORY).ok()?;
        let (mut bytes_left, mut met) =
            (plan.config.memory_limit / SHARE_OF_MEMORY, std::collections::HashSet::new());
        for (running, stage) in plan.turns() {
            let mut pending = vec![Script { package: running, path: stage.into() }];
            while let Some(script) = pending.pop().filter(|_| !self.state().has_ended) {
                let files = &plan.set.packages[script.package].files;
                let is_new = files.has(&script.path) && met.insert(script.clone());
                let text = is_new.then(|| source_text(plan, &script).ok()).flatten();
                let Some(text) = text.filter(|text| text.len() <= LONGEST_SCRIPT) else { continue };
                bytes_left = bytes_left.checked_sub(text.len())?;
                let required = required_names(&text)
                    .flatten()
                    .filter_map(|name| require::find(&plan.set, Some(&script), Some(running), name).ok());
                pending.extend(required.collect::<Vec<_>>().into_iter().rev());
                // The run is about to need the first script, and would only wait for it.
                if met.len() > 1 && self.claim(&script) {
                    let marked = observer.and_then(|observer| observer.mark_ahead(&text));
                    let (source, marks) = marked.unzip();
                    let bytecode =
                        compiler.compile(source.as_ref().unwrap_or(&text), &script.chunk_name(plan));
                    self.deliver(script, bytecode.ok().map(|bytecode| Compiled { text, bytecode, marks }));
                }
            }
        }
        Some(())
    }

    fn claim(&self, script: &Script) -> bool {
        let mut state = self.state();
        let is_free = !state.has_ended && !state.scripts.contains_key(script);
        if is_free {
            state.scripts.insert(script.clone(), Progress::Compiling);
        }
        is_free
    }

    fn deliver(&self, script: Script, compiled: Option<Compiled>) {
        if let Some(progress) = self.state().scripts.get_mut(&script) {
            *progress = compiled.map_or(Progress::Taken, Progress::Ready);
        }
        self.compiled_one.notify_all();
    }
}

/// A state that only compiles.
pub(super) struct Compiler(Lua);

impl Compiler {
    pub(super) fn new(memory_limit: usize) -> mlua::Result<Self> {
        let lua = Lua::new_with(StdLib::NONE, LuaOptions::new())?;
        lua.set_memory_limit(memory_limit.max(1))?;
        Ok(Self(lua))
    }

    pub(super) fn compile(&self, source: &str, chunk_name: &str) -> mlua::Result<Vec<u8>> {
        Ok(self.0.load(source).set_name(chunk_name).set_mode(ChunkMode::Text).into_function()?.dump(false))
    }
}

/// `bytecode` must come from a [`Compiler`], since Lua does not check it.
pub(super) fn load_bytecode(lua: &Lua, bytecode: &[u8], chunk_name: &str) -> mlua::Result<Function> {
    lua.load(bytecode).set_name(chunk_name).set_mode(ChunkMode::Binary).into_function()
}
