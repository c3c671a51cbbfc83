//! A [`Run`] that lasts as long as a game does. The runtime finds, compiles and blames scripts through it.

use std::sync::Arc;

use anno_lua::mlua::{self, Function, Lua, Table};
use anno_sandbox::__private::no_such;
use anno_sandbox::Sandbox;

use super::host::{self, function};
use super::scripts::{Refusal, source_text};
use super::{Frame, Plan, Quotes, Run, Script, ScriptId, require};
use crate::report::Location;

/// What `script.lua` asks of Rust.
pub fn functions(sandbox: &Arc<Sandbox>, run: &Arc<Run>) -> mlua::Result<Table> {
    let lua = sandbox.lua();
    // The state holds this function, so the function must not hold the state.
    let compiler = Arc::downgrade(sandbox);
    let enter = move |run: &Run, lua: &Lua, (script, globals): (ScriptId, Table)| {
        let entered = run.enter(lua, script, &|chunk| {
            // The file may be edited during play, and a report must quote the lines that are running.
            run.state().texts.keep(script, chunk.text);
            let sandbox = compiler.upgrade().ok_or_else(|| mlua::Error::runtime("the runtime is gone"))?;
            sandbox.compile(chunk.text, chunk.chunk_name, &globals)
        });
        host::entered(entered, lua)
    };
    let host = lua.create_table_from([
        ("enter", function(lua, run, enter)?),
        ("note_stack_anew", function(lua, run, host::note_stack_anew)?),
        ("forget_stack", function(lua, run, forget_stack)?),
        ("no_such", lua.create_function(no_such)?),
    ])?;
    host.set("mod_names", lua.create_sequence_from(run.plan.set.mods.iter().map(|found| found.name()))?)?;
    host::add_modules(sandbox, run, &host)?;
    Ok(host)
}

/// A script has caught the error whose stack was noted.
fn forget_stack(run: &Run, _: &Lua, (): ()) -> mlua::Result<()> {
    run.state().stack = None;
    Ok(())
}

impl Run {
    pub fn for_play(plan: Arc<Plan>) -> Arc<Self> {
        Self::new(plan, None)
    }

    /// The file that `require(name)` means in a script.
    pub(crate) fn resolve_from(&self, asking: ScriptId, name: &str) -> Option<ScriptId> {
        require::resolve(self, Some(asking), name).ok()
    }

    /// Why a script does not compile, if it does not.
    pub(crate) fn syntax_error(&self, lua: &Lua, script: ScriptId) -> Option<crate::Diagnostic> {
        let error = match self.enter(lua, script, &|chunk| chunk.compile(lua)) {
            Ok(_) => self.leave(lua).err()?,
            Err(Refusal::Script(message) | Refusal::Machine(message)) => mlua::Error::runtime(message),
            Err(Refusal::Lua(error)) => error,
        };
        Some(self.describe_failure(Ok(Err(error)), script))
    }

    /// Gives `each` the name and the text of every file that has been compiled.
    pub fn each_running_file(&self, each: &mut dyn FnMut(&str, &str)) {
        let state = self.state();
        for (script, text) in &state.texts.plain {
            text.as_ref().inspect(|text| each(state.scripts.name(*script), &text.text));
        }
    }

    /// The text of the file with a name such as `__base__/control.lua`, if it `is_wanted`. It then counts as compiled.
    pub fn text_if(&self, name: &str, is_wanted: &dyn Fn(&str) -> bool) -> Option<String> {
        let (package, path) = name.strip_prefix("__")?.split_once("__/")?;
        let package =
            self.plan.set.packages.iter().position(|it| it.name == package && it.files.has(path))?;
        let script = Script { package, path: path.into() };
        let id = self.identify(script.clone());
        let running = self.state().texts.plain.get(&id).cloned().flatten().map(|text| text.text.clone());
        let text =
            running.or_else(|| source_text(&self.plan, &script).ok()).filter(|text| is_wanted(text))?;
        self.state().texts.keep(id, &text);
        Some(text)
    }

    /// The script that has this name.
    pub fn named(&self, name: &str) -> Option<ScriptId> {
        self.state().scripts.named_in_message(name)
    }

    /// The line on which a script's function begins.
    pub fn definition_of(&self, function: &Function) -> Option<Location> {
        let info = function.info();
        let script = self.named(info.source?.strip_prefix('@')?)?;
        Some(Quotes::new(self).line(Frame { script, line: info.line_defined? }))
    }
}
