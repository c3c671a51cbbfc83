//! The files that a run has met: compiling them, and finding them again from Lua's stack.

use std::collections::HashMap;
use std::ops::Range;

use anno_lua::mlua::chunk::ChunkMode;
use anno_lua::mlua::debug::Debug;
use anno_lua::mlua::{self, Function, Lua};

use super::{Plan, Run};
use crate::report::Location;
use crate::text::{Text, decode};
use crate::tokens::{Class, tokens};

pub(crate) type ScriptId = usize;

#[derive(Clone)]
pub(crate) struct Script {
    pub(crate) package: usize,
    pub(crate) path: String,
}

/// A line that is running.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Frame {
    pub(crate) script: ScriptId,
    pub(crate) line: usize,
}

/// Lua knows a script as `__mod__/path.lua`, which is the same on every machine.
#[derive(Default)]
pub(super) struct Scripts {
    list: Vec<(String, Script)>,
    by_name: HashMap<String, ScriptId>,
}

impl Scripts {
    pub(super) fn identify(&mut self, plan: &Plan, script: Script) -> ScriptId {
        let name = format!("__{}__/{}", plan.set.packages[script.package].name, script.path);
        *self.by_name.entry(name.clone()).or_insert_with(|| {
            self.list.push((name, script));
            self.list.len() - 1
        })
    }

    pub(super) fn get(&self, id: ScriptId) -> &Script {
        &self.list[id].1
    }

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

/// How far up the stack to look for a mod's own code.
const DEEPEST_FRAME: usize = 64;

impl Run {
    /// The line that a stack level is on, if it is in a mod's file.
    pub(super) fn frame(&self, level: &Debug<'_>) -> Option<Frame> {
        let script = *self.state().scripts.by_name.get(level.source().source?.strip_prefix('@')?)?;
        Some(Frame { script, line: level.current_line()? })
    }

    /// The lines of mods' files that are running, innermost first.
    pub(crate) fn frames(&self, lua: &Lua) -> impl Iterator<Item = Frame> {
        (1..DEEPEST_FRAME).map_while(|level| lua.inspect_stack(level, |level| self.frame(level))).flatten()
    }

    /// Compiles a script and notes that it is loading, or gives the message to raise.
    pub(crate) fn enter(&self, lua: &Lua, id: ScriptId) -> Result<Function, String> {
        let (name, script) = {
            let state = self.state();
            if let Some(first) = state.loading.iter().position(|&loading| loading == id) {
                let circle: Vec<_> =
                    state.loading[first..].iter().chain([&id]).map(|&id| state.scripts.name(id)).collect();
                return Err(format!("files require each other in a circle: {}", circle.join(" -> ")));
            }
            state.scripts.list[id].clone()
        };
        self.state().loading.push(id);
        self.compile(lua, id, &name, &script).inspect_err(|_| self.leave())
    }

    pub(crate) fn leave(&self) {
        self.state().loading.pop();
    }

    fn compile(&self, lua: &Lua, id: ScriptId, name: &str, script: &Script) -> Result<Function, String> {
        let bytes = self.plan.set.packages[script.package].files.read(&script.path)?;
        if bytes.starts_with(b"\x1bLua") {
            return Err(format!("`{}` is compiled bytecode, and only Lua source may run", script.path));
        }
        let (mut source, broken_line) = decode(&bytes);
        if let Some(line) = broken_line {
            return Err(format!("{name}:{line}: this line is not valid UTF-8: save the file as UTF-8"));
        }
        if source.starts_with('#') {
            let shebang = source.find('\n').unwrap_or(source.len());
            source.replace_range(..shebang, &" ".repeat(shebang));
        }
        let chunk_name = format!("@{name}");
        let compiled = lua.load(&source).set_name(&chunk_name).set_mode(ChunkMode::Text).into_function();
        let plain = compiled.map_err(|error| match error {
            mlua::Error::SyntaxError { message, .. } => name_stray_character(message, &source),
            mlua::Error::MemoryError(message) => message,
            other => other.to_string(),
        })?;
        let Some(observer) = &self.observer else { return Ok(plain) };
        Ok(observer.compile(lua, id, &chunk_name, &source)?.unwrap_or(plain))
    }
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

/// Quotes scripts in reports. Their text is read again, so that a clean load keeps none.
pub(crate) struct Quotes<'a> {
    run: &'a Run,
    texts: HashMap<ScriptId, Option<Text>>,
}

impl<'a> Quotes<'a> {
    pub(crate) fn new(run: &'a Run) -> Self {
        Self { run, texts: HashMap::new() }
    }

    pub(crate) fn line(&mut self, Frame { script, line }: Frame) -> Location {
        self.quote(script, |file, text| Location::of_line(file, text, line))
    }

    pub(crate) fn span(&mut self, script: ScriptId, span: Range<usize>) -> Location {
        self.quote(script, |file, text| Location::of_span(file, text, span))
    }

    pub(super) fn file(&self, id: ScriptId) -> Location {
        let script = self.run.state().scripts.get(id).clone();
        self.run.plan.set.packages[script.package].files.whole(&script.path)
    }

    fn quote(&mut self, id: ScriptId, place: impl FnOnce(String, &Text) -> Option<Location>) -> Location {
        let script = self.run.state().scripts.get(id).clone();
        let files = &self.run.plan.set.packages[script.package].files;
        let text = self.texts.entry(id).or_insert_with(|| files.text(&script.path));
        text.as_ref().and_then(|text| place(files.shown(&script.path), text)).unwrap_or_else(|| self.file(id))
    }
}
