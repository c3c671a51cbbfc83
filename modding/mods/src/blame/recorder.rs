//! The Rust half of `record.lua`, which notes each write during a replay.
//!
//! A site is a place in the source that writes, and Lua knows it by its number. A stamp is one integer that holds a
//! count of writes so far and, in its low bits, a site's number.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anno_lua::mlua::{self, Function, Lua, LuaString, Table};
use anno_sandbox::__private::run_part;

use super::rewrite::{most_sites, rewrite};
use crate::run::{Chunk, Frame, Marks, Observer, Run, ScriptId};
use crate::syntax::{FieldKey, survey, tokens};

const REGISTRY_KEY: &str = "anno.trace";
const SITE_BITS: u32 = 28;
/// About the most that marking a script takes, outside Lua's own count of memory.
const BYTES_PER_TOKEN: usize = 128;

/// A place where a script writes.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Site {
    /// A table constructor, or the target of an assignment.
    Marked(ScriptId, Range<usize>),
    /// A call of a library function that writes, such as `table.insert`.
    Call(Frame),
    /// A mod's call of a helper that is not its own, and the site in the helper.
    Helped(Frame, usize),
    /// A whole content file.
    File(ScriptId),
    /// The table under a key of another site in a content file.
    Inside(usize, FieldKey),
}

#[derive(Default)]
pub(super) struct Notes {
    /// Site `n` is at `n - 1`, and 0 is no site.
    sites: Vec<Site>,
    calls: HashMap<Site, usize>,
    /// The stamp at which each stage began, and its mod.
    starts: Vec<(i64, usize)>,
    tokens_left: usize,
    /// The scripts that ran without marks.
    pub(super) unmarked: Vec<ScriptId>,
}

impl Notes {
    /// The site that a stamp holds. A bare site number works too.
    pub(super) fn site(&self, stamp: i64) -> Option<&Site> {
        self.sites.get(usize::try_from(stamp & ((1 << SITE_BITS) - 1)).ok()?.checked_sub(1)?)
    }

    /// The mod that was running at a stamp.
    pub(super) fn package(&self, stamp: i64) -> Option<usize> {
        let begun = self.starts.partition_point(|(start, _)| *start < stamp);
        Some(self.starts[begun.checked_sub(1)?].1)
    }

    /// The file of a site in a content file, and the keys that lead to it.
    pub(super) fn in_content<'a>(&'a self, mut site: &'a Site) -> Option<(ScriptId, Vec<FieldKey>)> {
        let mut path = Vec::new();
        while let Site::Inside(outer, key) = site {
            path.insert(0, key.clone());
            site = self.sites.get(outer.checked_sub(1)?)?;
        }
        if let Site::File(script) = site { Some((*script, path)) } else { None }
    }

    fn add(&mut self, site: Site) -> usize {
        self.sites.push(site);
        self.sites.len()
    }

    fn add_once(&mut self, site: Site) -> usize {
        *self.calls.entry(site).or_insert_with_key(|site| {
            self.sites.push(site.clone());
            self.sites.len()
        })
    }

    fn spend_tokens(&mut self, count: usize) -> Result<(), String> {
        let left = self.tokens_left.checked_sub(count);
        self.tokens_left = left.ok_or("they are too long to trace within the memory limit")?;
        Ok(())
    }
}

pub(super) struct Recorder {
    notes: Mutex<Notes>,
    memory_limit: usize,
}

impl Recorder {
    pub(super) fn new(memory_limit: usize) -> Self {
        let notes = Notes { tokens_left: memory_limit / BYTES_PER_TOKEN, ..Notes::default() };
        Self { notes: Mutex::new(notes), memory_limit }
    }

    /// The marked form of `source`. Without a script, its marks have no sites of their own.
    fn mark(&self, source: &str, script: Option<ScriptId>) -> Result<Option<String>, String> {
        let mut notes = self.notes();
        let tokens: Vec<_> = tokens(source).take(notes.tokens_left + 1).collect();
        notes.spend_tokens(tokens.len())?;
        let mut site = |span| script.map_or(0, |script| notes.add(Site::Marked(script, span)));
        Ok(survey(&tokens).map(|survey| rewrite(source, &survey, &mut site)))
    }

    /// Turns a compiled marked form into the script's function, or notes that the script runs without marks.
    fn bind(&self, lua: &Lua, chunk: &Chunk<'_>, marked: Option<Function>) -> Option<Function> {
        let (script, package) = chunk.script.unzip();
        let bound = marked.and_then(|marked| {
            let notes: Table =
                lua_function(lua, "notes").ok()?.call(package.map_or(-1, |it| it as i64)).ok()?;
            marked.call(notes).ok()
        });
        self.notes().unmarked.extend(script.filter(|_| bound.is_none()));
        bound
    }

    pub(super) fn notes(&self) -> MutexGuard<'_, Notes> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The site of the running mod's own call. `helper` is the site that is writing, or 0 in a library function.
    fn call_site(&self, run: &Run, lua: &Lua, mut helper: usize) -> usize {
        for frame in run.frames(lua) {
            if run.is_own(frame.script) {
                let site = if helper == 0 { Site::Call(frame) } else { Site::Helped(frame, helper) };
                return self.notes().add_once(site);
            } else if helper == 0 {
                helper = self.notes().add_once(Site::Call(frame));
            }
        }
        // A tail call or a coroutine has hidden the mod's line, which leaves only its file.
        let file = run.loading().map(|script| Site::Helped(Frame { script, line: 0 }, helper));
        file.map_or(helper, |site| self.notes().add_once(site))
    }
}

/// A function of `record.lua` or `query.lua`.
pub(super) fn lua_function(lua: &Lua, name: &str) -> mlua::Result<Function> {
    lua.named_registry_value::<Table>(REGISTRY_KEY)?.get(name)
}

impl Observer for Recorder {
    fn install(self: Arc<Self>, lua: &Lua, shared: &Table, run: &Arc<Run>) -> mlua::Result<()> {
        let (recorder, run) = (self.clone(), run.clone());
        let call_site = lua.create_function(move |lua, helper| Ok(recorder.call_site(&run, lua, helper)))?;
        let recorder = self.clone();
        let site_of_file =
            lua.create_function(move |_, script| Ok(recorder.notes().add(Site::File(script))))?;
        let recorder = self.clone();
        let site_inside =
            lua.create_function(move |_, (outer, key)| Ok(recorder.notes().add(Site::Inside(outer, key))))?;
        let recorder = self.clone();
        let mark = lua.create_function(move |_, source: LuaString| {
            Ok(source.to_str().ok().and_then(|source| recorder.mark(&source, None).ok().flatten()))
        })?;
        let host = lua.create_table_from([
            ("call_site", call_site),
            ("site_of_file", site_of_file),
            ("site_inside", site_inside),
            ("mark", mark),
        ])?;
        host.set("site_bits", SITE_BITS)?;
        let trace = lua.create_table()?;
        for part in [include_str!("record.lua"), include_str!("content.lua"), include_str!("query.lua")] {
            run_part(lua, part, (&host, shared, &trace))?;
        }
        lua.set_named_registry_value(REGISTRY_KEY, trace)
    }

    fn begin_stage(&self, lua: &Lua, package: usize) -> mlua::Result<()> {
        let stamp = lua_function(lua, "begin_stage")?.call(package)?;
        self.notes().starts.push((stamp, package));
        Ok(())
    }

    fn set_loading(&self, lua: &Lua, package: Option<usize>) -> mlua::Result<()> {
        lua_function(lua, "set_loading")?.call(package)
    }

    fn compile(&self, lua: &Lua, chunk: &Chunk<'_>) -> Result<Option<Function>, String> {
        let text = self.mark(chunk.text, chunk.script.map(|(script, _)| script))?;
        // Marks use up registers and upvalues, so a script near Lua's limits may not compile with them.
        let compile =
            |text: String| Chunk { text: &text, ..*chunk }.compile_at_any_depth(lua, self.memory_limit).ok();
        Ok(self.bind(lua, chunk, text.and_then(compile)))
    }

    fn mark_ahead(&self, text: &str) -> Option<(String, Marks)> {
        let tokens: Vec<_> = tokens(text).collect();
        let survey = survey(&tokens)?;
        // The sites are set aside first, so that the run does not wait for the lock. They get their script in `adopt`.
        let first = {
            let sites = &mut self.notes().sites;
            let first = sites.len();
            sites.resize(first + most_sites(&survey), Site::File(ScriptId::MAX));
            first
        };
        let mut spans = Vec::new();
        let marked = rewrite(text, &survey, &mut |span| {
            spans.push(span);
            first + spans.len()
        });
        Some((marked, Marks { tokens: tokens.len(), first_site: first, spans }))
    }

    fn adopt(
        &self,
        lua: &Lua,
        chunk: &Chunk<'_>,
        marked: Function,
        marks: Marks,
    ) -> Result<Option<Function>, String> {
        self.notes().spend_tokens(marks.tokens)?;
        if let Some((script, _)) = chunk.script {
            for (site, span) in self.notes().sites[marks.first_site..].iter_mut().zip(marks.spans) {
                *site = Site::Marked(script, span);
            }
        }
        Ok(self.bind(lua, chunk, Some(marked)))
    }
}
