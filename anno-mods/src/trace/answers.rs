//! Turns what `query.lua` finds into mods, files and lines.

use std::ops::Range;

use anno_core::words::quoted;
use anno_core::{Path, Problem, ProblemKind, Segment};
use anno_lua::mlua::{self, FromLuaMulti, Table, Value};

use super::recorder::{Recorder, Site, lua_function};
use super::rewrite::Key;
use crate::report::{Diagnostic, Location};
use crate::run::{Finished, Quotes, ScriptId};

/// One write of a value, from [`Loader::why`](crate::Loader::why).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Change {
    /// What was written: the value that was asked about, or one inside it.
    pub path: Path,
    /// The value as Lua spells it, with `{..}` for a table. `None` if this took the value away.
    pub value: Option<String>,
    /// The mod that was running. `None` if the game's own code made the value.
    pub mod_name: Option<String>,
    /// The statement, or the field of a table constructor.
    pub location: Option<Location>,
}

/// Who wrote something, and where.
struct Author {
    mod_name: String,
    location: Location,
    /// The script, and the bytes of it where they are known.
    code: (ScriptId, Option<Range<usize>>),
}

impl Author {
    fn encloses(&self, inner: &Self) -> bool {
        let spans = self.code.1.as_ref().zip(inner.code.1.as_ref());
        let same_line =
            self.location.position().map(|at| at.line) == inner.location.position().map(|at| at.line);
        self.code.0 == inner.code.0
            && (same_line || spans.is_some_and(|(outer, inner)| outer.contains(&inner.start)))
    }
}

/// What a replay has learnt.
pub(crate) struct Trace<'a> {
    finished: &'a Finished,
    recorder: &'a Recorder,
    quotes: Quotes<'a>,
}

impl<'a> Trace<'a> {
    pub(super) fn new(finished: &'a Finished, recorder: &'a Recorder) -> Self {
        Self { finished, recorder, quotes: Quotes::new(&finished.run) }
    }

    pub(crate) fn changes(&mut self, path: &Path) -> mlua::Result<Vec<Change>> {
        let events: Vec<Table> = self.ask("timeline", path.segments())?;
        events.iter().map(|event| self.change(path.clone(), event)).collect()
    }

    /// Adds to a problem's diagnostic the lines that caused it.
    pub(crate) fn locate(
        &mut self,
        problem: &Problem,
        mut diagnostic: Diagnostic,
    ) -> mlua::Result<Diagnostic> {
        let segments = problem.path().segments();
        let is_unknown_kind = problem.kind() == ProblemKind::UnknownKey && segments.len() == 1;
        let query = if is_unknown_kind { "kind_write" } else { "last_write" };
        if let Some(author) = self.author_of(query, segments.clone())? {
            diagnostic = diagnostic.in_mod(&author.mod_name).at(author.location.clone());
            // A helper function's line is of little use without the call that it was working for.
            if let Some(filer) = self.author_of("last_write", segments.clone().take(2))?
                && segments.len() > 2
                && filer.mod_name == author.mod_name
                && !filer.encloses(&author)
            {
                diagnostic = diagnostic.see("the prototype is added here", filer.location);
            }
        }
        let Some((name, kinds)) = problem.dangling() else { return Ok(diagnostic) };
        for mut prototype in kinds.iter().filter_map(|kind| kind.parse::<Path>().ok()) {
            prototype.push(Segment::Name(name));
            if let Some(Change { value: None, mod_name: Some(remover), location: Some(location), .. }) =
                self.changes(&prototype)?.pop()
            {
                diagnostic = diagnostic.see(format!("mod `{remover}` removed `{prototype}` here"), location);
            }
        }
        Ok(diagnostic)
    }

    fn ask<'s, R: FromLuaMulti>(
        &self,
        query: &str,
        path: impl Iterator<Item = Segment<'s>>,
    ) -> mlua::Result<R> {
        let lua = &self.finished.lua;
        let keys = lua.create_table()?;
        for segment in path {
            match segment {
                Segment::Name(name) => keys.push(name)?,
                Segment::Index(index) => keys.push(index)?,
            }
        }
        lua_function(lua, query)?.call((&self.finished.root, keys))
    }

    fn author_of<'s>(
        &mut self,
        query: &str,
        path: impl Iterator<Item = Segment<'s>>,
    ) -> mlua::Result<Option<Author>> {
        self.ask::<Option<Table>>(query, path)?.map_or(Ok(None), |event| self.author(&event))
    }

    fn author(&mut self, event: &Table) -> mlua::Result<Option<Author>> {
        let (stamp, field) = (event.get("stamp")?, key_of(&event.get("field")?));
        let notes = self.recorder.notes();
        let (Some(site), Some(package)) = (notes.site(stamp), notes.package(stamp)) else { return Ok(None) };
        let (location, code) = match site {
            Site::Call(frame) => (self.quotes.line(*frame), (frame.script, None)),
            Site::Marked(script, mark) => {
                // Of two fields with one key, the later counts.
                let field = mark.fields.iter().rfind(|(key, _)| Some(key) == field.as_ref());
                let span = field.map_or(&mark.span, |(_, span)| span);
                (self.quotes.span(*script, span.clone()), (*script, Some(span.clone())))
            }
        };
        Ok(Some(Author { mod_name: self.finished.plan().set.packages[package].name.clone(), location, code }))
    }

    fn change(&mut self, mut path: Path, event: &Table) -> mlua::Result<Change> {
        for key in event.get::<Option<Vec<Value>>>("path")?.unwrap_or_default() {
            match key_of(&key) {
                Some(Key::Index(index)) => path.push(Segment::Index(index)),
                Some(Key::Name(name)) => path.push(Segment::Name(&name)),
                None => path.push(Segment::Name(&spell(&key).unwrap_or_default())),
            }
        }
        let (mod_name, location) =
            self.author(event)?.map(|author| (author.mod_name, author.location)).unzip();
        Ok(Change { path, value: spell(&event.get("value")?), mod_name, location })
    }
}

fn key_of(value: &Value) -> Option<Key> {
    match value {
        Value::Integer(index) => Some(Key::Index(*index)),
        Value::String(name) => Some(Key::Name(name.to_string_lossy())),
        _ => None,
    }
}

fn spell(value: &Value) -> Option<String> {
    Some(match value {
        Value::Nil => return None,
        Value::Boolean(flag) => flag.to_string(),
        Value::Integer(number) => number.to_string(),
        Value::Number(number) => format!("{number:?}"),
        Value::String(text) => quoted(&text.to_string_lossy()),
        Value::Table(_) => "{..}".into(),
        other => format!("<{}>", other.type_name()),
    })
}
