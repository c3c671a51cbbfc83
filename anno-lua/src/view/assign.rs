//! Changes that come from Lua.

use std::collections::HashMap;

use anno_core::dynamic::{Change, Dynamic, Form, edit, set_scalar};
use anno_core::{Options, ProblemKind, Report, Segment};
use mlua::{Error, IntoLua, Lua, Result, Table, Value};

use super::metatable::as_view;
use super::read::MAX_DEPTH;
use super::slim::Slim;
use super::{View, not_lent, with_segments};
use crate::raw::with_source;

/// The report of a change that the reading rules refused.
type Refusal = Option<Box<Report>>;

/// As [`lua::patch`](crate::patch), for a table that a running script has made.
///
/// The table may hold views, and its references must lead to the `prototypes`, if any are given.
pub fn patch(lua: &Lua, value: &mut dyn Dynamic, changes: &Value, prototypes: Option<&View>) -> Result<()> {
    let plain = Options::new();
    let options = prototypes.map_or(Ok(&plain), View::options)?;
    let refusal = through_views(lua, changes, &mut |changes| {
        let outcome = with_source(lua, changes, |source| edit(value, &[], 1, Change::Patch(source), options));
        Ok(outcome.err().map(Box::new))
    })?;
    refusal.map_or(Ok(()), |report| Err(Error::external(*report)))
}

impl View {
    /// `view[key] = value`. The key comes as a path of one, which a view of a whole value lends on uncopied.
    #[inline(always)]
    pub(super) fn set(&self, lua: &Lua, key: &[Segment<'_>; 1], value: Slim) -> Result<()> {
        let mut is_set = false;
        if let Some(token) = &mut value.token() {
            // An owner that refuses does so again below, where the error gets its path.
            let _ = with_segments(&self.path, key, |path| {
                self.owner.write(&mut |root| {
                    is_set = set_scalar(root, path, token).is_some();
                    is_set
                })
            });
        }
        if is_set { Ok(()) } else { self.set_any(lua, key[0], value) }
    }

    #[inline(never)]
    fn set_any(&self, lua: &Lua, key: Segment<'_>, value: Slim) -> Result<()> {
        let value = &value.into_value();
        if self.moves_an_item(key, value)? {
            let reason = "a table cannot move within its list, since a view names a place; \
                call the list for a copy, change that, and assign it back";
            return Err(self.cannot_assign(key, Error::runtime(reason)));
        }
        let Some(mut report) = through_views(lua, value, &mut |value| self.try_set(lua, key, value))? else {
            if (value.is_table() || value.is_userdata())
                && let Ok(place) = self.child(key, false)
            {
                place.note_replaced(lua, value);
            }
            return Ok(());
        };
        if self.underflows(key, value)? {
            let Some(again) = self.try_set(lua, key, &Value::Number(0.0))? else { return Ok(()) };
            report = again;
        }
        Err(self.error(*report))
    }

    /// Whether `value` is a view of another item of this list. A swap or a sort would go on to read
    /// the place that it has just overwritten, and so lose an item.
    fn moves_an_item(&self, key: Segment<'_>, value: &Value) -> Result<bool> {
        let (Segment::Index(to), Some(item)) = (key, as_view(value)) else { return Ok(false) };
        let mut path = item.path.segments();
        if !matches!(path.next_back(), Some(Segment::Index(from)) if from != to) {
            return Ok(false);
        }
        self.is(&Self { path: path.collect(), ..item.clone() })
    }

    /// Whether `value` is too small for the `f32` at `key`. In a file that is a mistake, but a speed
    /// that is halved at each tick must come to rest.
    #[cold]
    fn underflows(&self, key: Segment<'_>, value: &Value) -> Result<bool> {
        if !value.as_number().is_some_and(|number| number != 0.0 && number as f32 == 0.0) {
            return Ok(false);
        }
        self.look(|place| place.child(key, |old| matches!(old.form(), Form::Float(_))) == Ok(Some(true)))
    }

    #[inline]
    fn try_set(&self, lua: &Lua, key: Segment<'_>, value: &Value) -> Result<Refusal> {
        let (options, mut refusal) = (self.options()?, None);
        let written = with_segments(&self.path, &[key], |path| {
            self.owner.write(&mut |root| {
                let mut change = |change: Change<'_>| edit(root, path, 1, change, options);
                let outcome = match Slim::from(value.clone()).token() {
                    None if value.is_nil() => change(Change::Clear),
                    Some(mut token) => change(Change::Set(&mut token)),
                    None => with_source(lua, value, |source| change(Change::Set(source))),
                };
                refusal.insert(outcome.err().map(Box::new)).is_none()
            })
        });
        written.map_err(|error| self.cannot_assign(key, error))?;
        refusal.ok_or_else(not_lent)
    }

    #[cold]
    fn cannot_assign(&self, key: Segment<'_>, error: Error) -> Error {
        let Error::RuntimeError(reason) = error else { return error };
        Error::runtime(format!("{}: {reason}", self.full_path(&[key])))
    }
}

/// Makes an attempt with `value`, and if the readers refuse it, again with any views in it replaced.
///
/// Only the type that is read knows whether a prototype is meant as a reference or as its content,
/// so it stands first for its name and then for a copy.
#[inline]
fn through_views(
    lua: &Lua,
    value: &Value,
    attempt: &mut dyn FnMut(&Value) -> Result<Refusal>,
) -> Result<Refusal> {
    match attempt(value)? {
        None => Ok(None),
        Some(report) => retry(lua, value, report, attempt),
    }
}

#[cold]
fn retry(
    lua: &Lua,
    value: &Value,
    mut report: Box<Report>,
    attempt: &mut dyn FnMut(&Value) -> Result<Refusal>,
) -> Result<Refusal> {
    let wrong_types = |report: &Report| {
        report.problems().iter().filter(|found| found.kind() == ProblemKind::WrongType).count()
    };
    for by_name in [true, false] {
        if wrong_types(&report) == 0 {
            break;
        }
        let mut copier = Copier { lua, by_name, copies: HashMap::new(), met_views: false };
        let plain = copier.value(value.clone(), 0)?;
        if !copier.met_views {
            break;
        }
        let Some(again) = attempt(&plain)? else { return Ok(None) };
        if by_name || wrong_types(&again) < wrong_types(&report) {
            report = again;
        }
    }
    Ok(Some(report))
}

/// Copies tables, with plain values in place of views.
struct Copier<'a> {
    lua: &'a Lua,
    by_name: bool,
    /// By the original's address, since a table may be used twice or hold itself.
    copies: HashMap<usize, Table>,
    met_views: bool,
}

impl Copier<'_> {
    fn value(&mut self, value: Value, depth: usize) -> Result<Value> {
        if let Some(view) = as_view(&value) {
            self.met_views = true;
            view.check_not_replaced(self.lua)?;
            return match view.prototype_name() {
                Some(name) if self.by_name => name.into_lua(self.lua),
                _ => view.copy(self.lua),
            };
        }
        match value {
            Value::Table(table) if depth < MAX_DEPTH => self.table(&table, depth + 1).map(Value::Table),
            other => Ok(other),
        }
    }

    fn table(&mut self, table: &Table, depth: usize) -> Result<Table> {
        if let Some(copy) = self.copies.get(&table.to_pointer().addr()) {
            return Ok(copy.clone());
        }
        let copy = self.lua.create_table()?;
        self.copies.insert(table.to_pointer().addr(), copy.clone());
        for entry in table.pairs::<Value, Value>() {
            let (key, value) = entry?;
            let name = as_view(&key).and_then(|key| key.prototype_name().map(String::from));
            self.met_views |= name.is_some();
            let key = name.map_or(Ok(key), |name| name.into_lua(self.lua))?;
            copy.raw_set(key, self.value(value, depth)?)?;
        }
        copy.set_metatable(table.metatable())?;
        Ok(copy)
    }
}
