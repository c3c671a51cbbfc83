//! The Rust half of `record.lua`: what its site numbers and times stand for.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anno_lua::mlua::chunk::ChunkMode;
use anno_lua::mlua::{self, Function, Lua, Table};

use super::rewrite::{Mark, rewrite};
use crate::run::{Frame, Observer, Run, ScriptId};
use crate::sandbox::{Sandbox, run_part};
use crate::tokens::tokens;

const REGISTRY_KEY: &str = "anno.trace";
const SITE_BITS: u32 = 28;
/// About the most that marking a script takes, outside Lua's own count of memory.
const BYTES_PER_TOKEN: usize = 128;

/// A place where a script writes.
pub(super) enum Site {
    Marked(ScriptId, Mark),
    /// A call of a library function that writes, such as `table.insert`.
    Call(Frame),
}

#[derive(Default)]
pub(super) struct Notes {
    /// Site `n` is at `n - 1`, and 0 is no site.
    sites: Vec<Site>,
    calls: HashMap<Frame, usize>,
    /// The stamp at which each stage script began, and its mod.
    starts: Vec<(i64, usize)>,
    tokens_left: usize,
}

impl Notes {
    pub(super) fn site(&self, stamp: i64) -> Option<&Site> {
        self.sites.get(usize::try_from(stamp & ((1 << SITE_BITS) - 1)).ok()?.checked_sub(1)?)
    }

    /// The mod that was running at a stamp.
    pub(super) fn package(&self, stamp: i64) -> Option<usize> {
        let begun = self.starts.partition_point(|(start, _)| *start < stamp);
        Some(self.starts[begun.checked_sub(1)?].1)
    }

    fn call_site(&mut self, frame: Frame) -> usize {
        *self.calls.entry(frame).or_insert_with(|| {
            self.sites.push(Site::Call(frame));
            self.sites.len()
        })
    }
}

pub(super) struct Recorder(Mutex<Notes>);

impl Recorder {
    pub(super) fn new(memory_limit: usize) -> Self {
        Self(Mutex::new(Notes { tokens_left: memory_limit / BYTES_PER_TOKEN, ..Notes::default() }))
    }

    pub(super) fn notes(&self) -> MutexGuard<'_, Notes> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A function of `record.lua` or `query.lua`.
pub(super) fn lua_function(lua: &Lua, name: &str) -> mlua::Result<Function> {
    lua.named_registry_value::<Table>(REGISTRY_KEY)?.get(name)
}

impl Observer for Recorder {
    fn install(self: Arc<Self>, sandbox: &Sandbox, run: &Arc<Run>) -> mlua::Result<()> {
        let (lua, run) = (&sandbox.lua, run.clone());
        let caller =
            move |lua: &Lua, ()| Ok(run.frames(lua).next().map_or(0, |frame| self.notes().call_site(frame)));
        let host = lua.create_table_from([("caller", lua.create_function(caller)?)])?;
        host.set("site_bits", SITE_BITS)?;
        let trace = lua.create_table()?;
        for part in [include_str!("record.lua"), include_str!("query.lua")] {
            run_part(lua, part, (&host, &sandbox.shared, &trace))?;
        }
        lua.set_named_registry_value(REGISTRY_KEY, trace)
    }

    fn begin_script(&self, lua: &Lua, package: usize) -> mlua::Result<()> {
        let stamp = lua_function(lua, "begin_script")?.call(())?;
        self.notes().starts.push((stamp, package));
        Ok(())
    }

    fn compile(
        &self,
        lua: &Lua,
        script: ScriptId,
        chunk_name: &str,
        source: &str,
    ) -> Result<Option<Function>, String> {
        let room = self.notes().tokens_left;
        let tokens: Vec<_> = tokens(source).take(room + 1).collect();
        self.notes().tokens_left =
            room.checked_sub(tokens.len()).ok_or("they are too long to trace within the memory limit")?;
        let first_site = self.notes().sites.len() + 1;
        let (marked, marks) = rewrite(source, &tokens, first_site);
        self.notes().sites.extend(marks.into_iter().map(|mark| Site::Marked(script, mark)));
        let recording =
            lua_function(lua, "made").and_then(|made| Ok((made, lua_function(lua, "assigning")?)));
        // Marks use up registers and levels of nesting, so a script near Lua's limits may not compile.
        let chunk = lua.load(marked).set_name(chunk_name).set_mode(ChunkMode::Text);
        Ok(recording.and_then(|recording| chunk.call(recording)).ok())
    }
}
