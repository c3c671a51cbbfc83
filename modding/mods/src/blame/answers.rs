//! Turns what `query.lua` finds into mods, files and lines.

use std::ops::Range;

use anno_core::__private::words::quoted;
use anno_core::{Path, Segment};
use anno_lua::mlua::{self, FromLuaMulti, IntoLuaMulti, Table, Value};

use super::recorder::{Recorder, Site, lua_function};
use crate::report::{Diagnostic, Location};
use crate::run::{Finished, KeyOrValue, Quotes, ScriptId};
use crate::syntax::{FieldKey, fields_of};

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
    /// The statement, or the field of a table constructor. For a helper from elsewhere, the mod's call of it.
    pub location: Option<Location>,
    /// The statement inside that helper.
    pub helper: Option<Location>,
    /// The parent, or further ancestor, in which this was written and from which it is inherited.
    pub template: Option<String>,
}

/// Who wrote something, and where.
struct Author {
    mod_name: String,
    location: Location,
    helper: Option<Location>,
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

/// Reads the data again after some writes have been undone, and says whether a problem is still there.
pub(crate) struct Retest<'a> {
    /// Whether the problem shows in its prototype alone, which is quick to read.
    pub(crate) is_local: bool,
    pub(crate) is_wrong: &'a dyn Fn(&Table) -> bool,
}

/// The notes of a finished replay, to be asked who wrote a value.
pub(crate) struct Trace<'a> {
    finished: &'a Finished,
    recorder: &'a Recorder,
    quotes: Quotes<'a>,
    /// What to point at in a content file.
    pub(crate) part: KeyOrValue,
}

impl<'a> Trace<'a> {
    pub(super) fn new(finished: &'a Finished, recorder: &'a Recorder) -> Self {
        Self { finished, recorder, quotes: Quotes::new(&finished.run), part: KeyOrValue::Value }
    }

    pub(crate) fn changes(&mut self, path: &Path) -> mlua::Result<Vec<Change>> {
        let events: Vec<Table> = self.ask("timeline", path.segments(), ())?;
        events.iter().map(|event| self.change(path.clone(), event)).collect()
    }

    /// A script that ran without marks. Any value may be its doing, so no line can be trusted.
    pub(crate) fn unmarked(&self) -> Option<Location> {
        self.recorder.notes().unmarked.first().map(|script| self.quotes.file(*script))
    }

    /// Adds the line that made an unknown kind.
    pub(crate) fn locate_kind(&mut self, path: &Path, diagnostic: Diagnostic) -> mlua::Result<Diagnostic> {
        let author = self.author_of("kind_write", path.segments())?;
        Ok(with_author(diagnostic, author.as_ref()))
    }

    /// Adds the lines that made the value at `path` wrong. The first of `retests` that shows the problem
    /// decides between the value's own write and later ones around it.
    pub(crate) fn locate(
        &mut self,
        path: &Path,
        retests: &[Retest<'_>],
        diagnostic: Diagnostic,
    ) -> mlua::Result<Diagnostic> {
        let own_write: Option<Table> = self.ask("cause", path.segments(), ())?;
        let own = own_write.as_ref().map_or(Ok(None), |event| self.author(event))?;
        if let Some(write) = self.later_cause(path, own_write.clone(), retests)?
            && let Some(later) = self.author(&write)?
        {
            let diagnostic = with_author(diagnostic, Some(&later));
            return Ok(own.into_iter().fold(diagnostic, |diagnostic, own| {
                diagnostic.see(format!("it was valid as mod `{}` wrote it here", own.mod_name), own.location)
            }));
        }
        let diagnostic = with_author(diagnostic, own.as_ref());
        if let Some(heir) = own_write.map_or(Ok(None), |event| event.get::<Option<Table>>("heir"))?
            && let Some(heir) = self.author(&heir)?
        {
            let child: Path = path.segments().take(2).collect();
            return Ok(diagnostic
                .see(format!("`{child}` inherits it here, in mod `{}`", heir.mod_name), heir.location));
        }
        let filer =
            own.filter(|_| path.segments().len() > 2).map_or(Ok(None), |own| self.filer(path, &own))?;
        Ok(filer.into_iter().fold(diagnostic, |it, filer| it.see("the prototype is added here", filer)))
    }

    /// Adds the lines that removed a prototype from any of `kinds`.
    pub(crate) fn add_removers(
        &mut self,
        name: &str,
        kinds: &[String],
        mut diagnostic: Diagnostic,
    ) -> mlua::Result<Diagnostic> {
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

    /// The write that turned a valid value into this wrong one, as an insertion does to a list of fixed
    /// length. It is found by bisection: take the later writes back, and see whether the problem remains.
    fn later_cause(
        &self,
        path: &Path,
        own: Option<Table>,
        retests: &[Retest<'_>],
    ) -> mlua::Result<Option<Table>> {
        let lua = &self.finished.lua;
        for retest in retests.iter().filter(|_| !path.is_empty()) {
            let suspects: Table = self.ask("suspects", path.segments(), (own.clone(), retest.is_local))?;
            let is_wrong_after = |kept: usize| {
                lua.scope(|scope| {
                    let test = scope.create_function(|_, ()| match retest.is_local {
                        true => Ok((retest.is_wrong)(&self.ask("isolated", path.segments(), ())?)),
                        false => Ok((retest.is_wrong)(&self.finished.root)),
                    })?;
                    lua_function(lua, "before_writes")?.call::<bool>((&suspects, kept, test))
                })
            };
            let (mut good, mut bad) = (0, suspects.raw_len());
            if bad == 0 || !is_wrong_after(bad)? {
                continue;
            } else if is_wrong_after(good)? {
                break;
            }
            while good + 1 < bad {
                let middle = good.midpoint(bad);
                *(if is_wrong_after(middle)? { &mut bad } else { &mut good }) = middle;
            }
            return suspects.get::<Table>(bad)?.get("event");
        }
        Ok(None)
    }

    /// The line that added the prototype, if that is not where the value was written. A line in a mod's helper
    /// function is of little use without the call that led there.
    fn filer(&mut self, path: &Path, author: &Author) -> mlua::Result<Option<Location>> {
        let Some(filer) = self.author_of("last_write", path.segments().take(2))? else { return Ok(None) };
        let is_in_the_call = filer.code == (author.code.0, None)
            && self.author_of("making", path.segments().take(2))?.is_some_and(|made| made.encloses(author));
        let is_elsewhere = filer.mod_name == author.mod_name && !filer.encloses(author) && !is_in_the_call;
        Ok(is_elsewhere.then_some(filer.location))
    }

    fn ask<'s, R: FromLuaMulti>(
        &self,
        query: &str,
        path: impl Iterator<Item = Segment<'s>>,
        more: impl IntoLuaMulti,
    ) -> mlua::Result<R> {
        let lua = &self.finished.lua;
        let keys = lua.create_table()?;
        for segment in path {
            match segment {
                Segment::Name(name) => keys.push(name)?,
                Segment::Index(index) => keys.push(index)?,
            }
        }
        lua_function(lua, query)?.call((&self.finished.root, keys, more))
    }

    fn author_of<'s>(
        &mut self,
        query: &str,
        path: impl Iterator<Item = Segment<'s>>,
    ) -> mlua::Result<Option<Author>> {
        self.ask::<Option<Table>>(query, path, ())?.map_or(Ok(None), |event| self.author(&event))
    }

    fn author(&mut self, event: &Table) -> mlua::Result<Option<Author>> {
        let (stamp, field) = (event.get("stamp")?, FieldKey::of(&event.get("field")?));
        let package = self.recorder.notes().package(stamp);
        let mod_name = package.map(|package| self.finished.plan().set.packages[package].name.clone());
        Ok(mod_name.and_then(|mod_name| self.author_at(stamp, field.as_ref(), mod_name)))
    }

    fn author_at(&mut self, site: i64, field: Option<&FieldKey>, mod_name: String) -> Option<Author> {
        let site = self.recorder.notes().site(site)?.clone();
        let (location, helper, code) = match site {
            Site::Call(frame) => (self.quotes.line(frame), None, (frame.script, None)),
            Site::Helped(frame, helper) => {
                let helper = self.author_at(helper as i64, field, String::new());
                (self.quotes.line(frame), helper.map(|helper| helper.location), (frame.script, None))
            }
            Site::File(_) | Site::Inside(..) => {
                let (script, mut path) = self.recorder.notes().in_content(&site)?;
                path.extend(field.cloned());
                // It spans the file, since a prototype there is never built away from where it is added.
                (self.quotes.in_content(script, &path, self.part), None, (script, Some(0..usize::MAX)))
            }
            Site::Marked(script, span) => {
                let span = field.and_then(|field| self.field_span(script, &span, field)).unwrap_or(span);
                (self.quotes.span(script, span.clone()), None, (script, Some(span)))
            }
        };
        Some(Author { mod_name, location, helper, code })
    }

    fn field_span(&mut self, script: ScriptId, table: &Range<usize>, key: &FieldKey) -> Option<Range<usize>> {
        let fields = fields_of(self.quotes.text(script)?.text.get(table.clone())?)?;
        // Of two fields with one key, the later counts.
        let (_, span) = fields.into_iter().rfind(|(found, _)| found == key)?;
        Some(table.start + span.start..table.start + span.end)
    }

    fn change(&mut self, mut path: Path, event: &Table) -> mlua::Result<Change> {
        for key in event.get::<Option<Vec<Value>>>("path")?.unwrap_or_default() {
            match FieldKey::of(&key) {
                Some(FieldKey::Index(index)) => path.push(Segment::Index(index)),
                Some(FieldKey::Name(name)) => path.push(Segment::Name(&name)),
                None => path.push(Segment::Name(&spell(&key).unwrap_or_default())),
            }
        }
        // A child with its parent's own name is that prototype still.
        let is_other = |template: &String| !path.segments().any(|segment| segment == Segment::Name(template));
        let template = event.get::<Option<String>>("template")?.filter(is_other);
        let (mod_name, location, helper) = match self.author(event)? {
            Some(Author { mod_name, location, helper, .. }) => (Some(mod_name), Some(location), helper),
            None => (None, None, None),
        };
        Ok(Change { path, value: spell(&event.get("value")?), mod_name, location, helper, template })
    }
}

fn with_author(diagnostic: Diagnostic, author: Option<&Author>) -> Diagnostic {
    let Some(author) = author else {
        let reason = match diagnostic.path() {
            Some(_) => "no mod wrote this value",
            None => "this concerns the data as a whole",
        };
        return diagnostic.note(format!("no line is shown, because {reason}"));
    };
    let mut diagnostic = diagnostic.in_mod(&author.mod_name).at(author.location.clone());
    if author.location.position().is_none() {
        diagnostic = diagnostic.note("no line is shown, because a tail call or a coroutine has hidden it");
    }
    author.helper.iter().fold(diagnostic, |it, helper| it.see("through this helper", helper.clone()))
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
