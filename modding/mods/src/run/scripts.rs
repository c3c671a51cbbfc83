//! The files that a run has met: compiling them, and finding them again from Lua's stack.

use std::collections::HashMap;

use anno_lua::mlua::chunk::ChunkMode;
use anno_lua::mlua::debug::Debug;
use anno_lua::mlua::{self, Function, Lua};

use super::ahead::{Compiled, Compiler, load_bytecode};
use super::{Plan, Run};
use crate::syntax::{Class, tokens};
use crate::text::decode;

/// The script that runs on one player's machine.
pub const CLIENT: &str = "client.lua";
/// The folders of a mod's further client scripts, and of its tests.
const CLIENT_FOLDER: &str = "client/";
pub(crate) const TESTS: &str = "tests/";

pub type ScriptId = usize;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Script {
    pub package: usize,
    pub path: String,
}

pub(super) fn is_client_path(path: &str) -> bool {
    path == CLIENT || path.starts_with(CLIENT_FOLDER)
}

impl Script {
    /// Whether it is where a mod keeps its tests or its client scripts, which peers need not share.
    pub(super) fn may_be_personal(&self) -> bool {
        is_client_path(&self.path) || self.path.starts_with(TESTS)
    }

    /// Whether it is a mod's `client.lua`, or in the folder `client` of a mod that has one.
    pub(crate) fn is_for_client(&self, set: &crate::packages::ModSet) -> bool {
        is_client_path(&self.path) && set.packages[self.package].files.has(CLIENT)
    }

    fn name(&self, plan: &Plan) -> String {
        format!("__{}__/{}", plan.set.packages[self.package].name, self.path)
    }

    pub(super) fn chunk_name(&self, plan: &Plan) -> String {
        format!("@{}", self.name(plan))
    }
}

/// A line that is running.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Frame {
    pub script: ScriptId,
    pub line: usize,
}

/// Lua source that is about to run.
pub(crate) struct Chunk<'a> {
    /// The script and its package, unless this is the game's prelude.
    pub(crate) script: Option<(ScriptId, usize)>,
    pub(crate) chunk_name: &'a str,
    pub(crate) text: &'a str,
}

impl Chunk<'_> {
    pub(super) fn compile(&self, lua: &Lua) -> mlua::Result<Function> {
        lua.load(self.text).set_name(self.chunk_name).set_mode(ChunkMode::Text).into_function()
    }

    /// How deeply a script may nest depends on how deep in Lua's calls it is compiled. Whether it has been
    /// compiled ahead is chance, so here it gets the same room as there.
    pub(crate) fn compile_at_any_depth(&self, lua: &Lua, memory_limit: usize) -> mlua::Result<Function> {
        self.compile(lua).or_else(|error| {
            let apart = || Compiler::new(memory_limit)?.compile(self.text, self.chunk_name);
            let is_too_deep = error.to_string().contains("C stack overflow");
            match is_too_deep.then(apart) {
                Some(Ok(bytecode)) => load_bytecode(lua, &bytecode, self.chunk_name),
                _ => Err(error),
            }
        })
    }
}

type Compile<'a> = &'a dyn Fn(&Chunk<'_>) -> mlua::Result<Function>;

/// Why a script cannot run.
pub(super) enum Refusal {
    /// Every machine finds the same fault in the file, so the script that required it may catch this.
    Script(String),
    /// Another machine, or another limit, might have run the file. So no script may go on.
    Machine(String),
    Lua(mlua::Error),
}

/// The scripts that a run has met. Lua knows each as `__mod__/path.lua`, which is the same on every machine.
#[derive(Default)]
pub(super) struct Registry {
    list: Vec<(String, Script)>,
    by_name: HashMap<String, ScriptId>,
}

impl Registry {
    pub(super) fn name(&self, id: ScriptId) -> &str {
        &self.list[id].0
    }

    /// The script that an error message names. Lua cuts a long name down to `...` and its end.
    pub(super) fn named_in_message(&self, name: &str) -> Option<ScriptId> {
        match name.strip_prefix("...") {
            Some(end) => self.list.iter().rposition(|(name, _)| name.ends_with(end)),
            None => self.by_name.get(name).copied(),
        }
    }
}

/// How far up the stack to look for a mod's own code. Lua takes longer for each level.
const DEEPEST_FRAME: usize = 200;

impl Run {
    pub fn identify(&self, script: Script) -> ScriptId {
        let (package, path) = self.plan.set.home_of(script.package, script.path);
        let script = Script { package, path };
        let name = script.name(&self.plan);
        let Registry { list, by_name } = &mut self.state().scripts;
        *by_name.entry(name.clone()).or_insert_with(|| {
            list.push((name, script));
            list.len() - 1
        })
    }

    pub fn script(&self, id: ScriptId) -> Script {
        self.state().scripts.list[id].1.clone()
    }

    /// A script's name, such as `__base__/control.lua`.
    pub fn name_of(&self, script: ScriptId) -> String {
        self.state().scripts.name(script).into()
    }

    /// The file whose top level is running.
    pub(crate) fn loading(&self) -> Option<ScriptId> {
        self.state().loading.last().copied()
    }

    /// Whether a script belongs to the running mod, or to the file that is being required. Any other
    /// script is a helper, and what it does is put down to the line that called it.
    pub(crate) fn is_own(&self, script: ScriptId) -> bool {
        let state = self.state();
        let package = |script: ScriptId| state.scripts.list[script].1.package;
        [self.running_package(), state.loading.last().copied().map(package)].contains(&Some(package(script)))
    }

    /// The line that a stack level is on, if it is in a mod's file.
    pub(super) fn frame(&self, level: &Debug<'_>) -> Option<Frame> {
        let script = *self.state().scripts.by_name.get(level.source().source?.strip_prefix('@')?)?;
        Some(Frame { script, line: level.current_line()? })
    }

    /// The lines of mods' files that are running, innermost first.
    pub(crate) fn frames(&self, lua: &Lua) -> impl Iterator<Item = Frame> {
        (1..DEEPEST_FRAME).map_while(|level| lua.inspect_stack(level, |level| self.frame(level))).flatten()
    }

    /// Compiles a script, and notes that it is loading.
    pub(super) fn enter(&self, lua: &Lua, id: ScriptId, compile: Compile<'_>) -> Result<Function, Refusal> {
        let script = {
            let state = self.state();
            if let Some(first) = state.loading.iter().position(|&loading| loading == id) {
                let circle: Vec<_> =
                    state.loading[first..].iter().chain([&id]).map(|&id| state.scripts.name(id)).collect();
                let circle = circle.join(" -> ");
                return Err(Refusal::Script(format!("files require each other in a circle: {circle}")));
            }
            state.scripts.list[id].1.clone()
        };
        let function = self.compile(lua, id, &script, compile)?;
        self.state().loading.push(id);
        self.tell_loading(lua).map_err(Refusal::Lua)?;
        Ok(function)
    }

    pub(super) fn leave(&self, lua: &Lua) -> mlua::Result<()> {
        self.state().loading.pop();
        self.tell_loading(lua)
    }

    fn tell_loading(&self, lua: &Lua) -> mlua::Result<()> {
        let package = || self.loading().map(|script| self.script(script).package);
        self.observer.as_ref().map_or(Ok(()), |observer| observer.set_loading(lua, package()))
    }

    fn compile(
        &self,
        lua: &Lua,
        id: ScriptId,
        script: &Script,
        compile: Compile<'_>,
    ) -> Result<Function, Refusal> {
        let (text, ready) = match self.ahead.take(script) {
            Some(Compiled { text, bytecode, marks }) => (text, Some((bytecode, marks))),
            None => (source_text(&self.plan, script)?, None),
        };
        let chunk = Chunk {
            script: Some((id, script.package)),
            chunk_name: &script.chunk_name(&self.plan),
            text: &text,
        };
        let load = |bytecode: Vec<u8>| load_bytecode(lua, &bytecode, chunk.chunk_name).map_err(Refusal::Lua);
        let compile = || {
            compile(&chunk).map_err(|error| match error {
                mlua::Error::SyntaxError { message, .. } => {
                    Refusal::Script(name_stray_character(message, &text))
                }
                mlua::Error::RuntimeError(message) => Refusal::Script(message),
                other => Refusal::Lua(other),
            })
        };
        let plain = match (ready, &self.observer) {
            (Some((bytecode, Some(marks))), Some(observer)) => {
                let marked = observer.adopt(lua, &chunk, load(bytecode)?, marks).map_err(Refusal::Machine)?;
                return marked.map_or_else(compile, Ok);
            }
            (Some((bytecode, _)), _) => load(bytecode)?,
            (None, _) => compile()?,
        };
        self.observed(lua, &chunk, plain).map_err(Refusal::Machine)
    }

    /// The observer's form of a chunk, or else `plain`.
    pub(super) fn observed(&self, lua: &Lua, chunk: &Chunk<'_>, plain: Function) -> Result<Function, String> {
        let Some(observer) = &self.observer else { return Ok(plain) };
        Ok(observer.compile(lua, chunk)?.unwrap_or(plain))
    }
}

/// A script's text, as Lua is to see it.
pub(super) fn source_text(plan: &Plan, script: &Script) -> Result<String, Refusal> {
    let bytes = plan.set.packages[script.package].files.read(&script.path).map_err(Refusal::Machine)?;
    if bytes.starts_with(b"\x1bLua") {
        let message = format!("`{}` is compiled bytecode, and only Lua source may run", script.path);
        return Err(Refusal::Script(message));
    }
    let (mut text, broken_line) = decode(&bytes);
    if let Some(line) = broken_line {
        let name = script.name(plan);
        return Err(Refusal::Script(format!(
            "{name}:{line}: this line is not valid UTF-8: save the file as UTF-8"
        )));
    }
    if text.starts_with('#') {
        let shebang = text.find('\n').unwrap_or(text.len());
        text.replace_range(..shebang, &" ".repeat(shebang));
    }
    Ok(text)
}

/// Lua calls a pasted no-break space `'<\194>'`, which is only its first byte.
fn name_stray_character(message: String, source: &str) -> String {
    let Some((start, _)) = message.rsplit_once(" near '<\\") else { return message };
    let mut symbols =
        tokens(source).filter(|token| token.class == Class::Symbol).flat_map(|token| token.text.chars());
    match symbols.find(|symbol| !symbol.is_ascii_graphic()) {
        Some(stray) => format!(
            "{start} near '{stray}' (U+{:04X}), which can only stand in a string or a comment",
            u32::from(stray)
        ),
        None => message,
    }
}
