//! Changes that come from Lua, in every case that the fast path declines.

use anno_core::__private::edit::{Change, edit};
use anno_core::dynamic::Dynamic;
use anno_core::read::Source;
use anno_core::{Options, Report, Segment};
use mlua::{Error, Lua, Result, Value};

use super::View;
use crate::address::{Address, Staleness};
use crate::input::{self, Outcome, Purpose};
use crate::origin::{SCRIPT_OPTIONS, owner_gave_nothing};
use crate::raw::tree::{self, Sort};

/// As [`lua::patch`](crate::patch), for a table that a running script has made.
///
/// Its references must lead to the `prototypes`, if any are given.
pub fn patch_from_script(
    lua: &Lua,
    value: &mut dyn Dynamic,
    changes: &Value,
    prototypes: Option<&View>,
) -> Result<()> {
    let options = &prototypes.map_or(Ok(SCRIPT_OPTIONS), |view| view.0.origin.script_options())?;
    let patch = &mut |source: &mut dyn Source| edit(value, &[], 1, Change::Patch(source), options).map(drop);
    read_from_script(lua, changes, options, patch)?.map_err(Error::external)
}

/// Lends a value that a running script gives to the game to `read`, more than once if it holds views or entities.
///
/// The inner error says that the rules have refused it.
pub fn read_from_script(
    lua: &Lua,
    value: &Value,
    options: &Options,
    read: &mut dyn FnMut(&mut dyn Source) -> Edited,
) -> Result<Edited> {
    input::attempt(lua, value, Purpose::Assignment, &mut |input| Ok(input.read(options, &mut *read)))
}

/// Says that a script has replaced the whole viewed value with `new`, other than through a view.
/// With nil, it has removed the value.
///
/// A view of it that the script took earlier then cannot be assigned anywhere, as the script
/// may expect the old value.
pub fn note_replaced(view: &View, lua: &Lua, new: &Value) {
    // This fails only when Lua has no memory left for the script to go on with.
    let _ = tree::address(lua, new, Sort::View).and_then(|source| retire(lua, &view.0, new, source));
}

impl View {
    /// `view[key] = value`.
    pub(crate) fn set(&self, lua: &Lua, key: Segment<'_>, value: &Value) -> Result<()> {
        self.count_general_path(lua);
        let source = tree::address(lua, value, Sort::View)?;
        if let (Segment::Index(to), Some(source)) = (key, &source)
            && is_sibling(source, &self.0, to)
            && self.is_list()?
        {
            // The `table` library moves items one at a time, and would stop half way with one lost.
            let reason = "a table cannot move within its list, since a view names a place; \
                call the list for a copy, change that, and assign it back";
            return Err(self.cannot_change(&[key], Error::runtime(reason)));
        }
        if value.is_nil() {
            self.change(&[key], &mut |edit| edit(Change::Clear))?;
        } else {
            self.change_with(lua, &[key], value, |source| Change::Set(source))?;
        }
        match self.0.look(|place| self.part(place, key)) {
            Ok(Ok(part)) => retire(lua, &part, value, source),
            _ => Ok(()),
        }
    }

    /// Makes a change at `rest` within this view, with `value` as its input.
    pub(super) fn change_with(
        &self,
        lua: &Lua,
        rest: &[Segment<'_>],
        value: &Value,
        change: for<'a> fn(&'a mut dyn Source) -> Change<'a>,
    ) -> Result<()> {
        let options = &self.0.origin.script_options()?;
        let outcome = input::attempt(lua, value, Purpose::Assignment, &mut |input| {
            self.try_change(rest, options, &mut |edit| input.read(options, |source| edit(change(source))))
        });
        outcome?.map_err(|report| self.0.error(report))
    }

    /// Makes a change that has no input, at `rest` within this view.
    pub(super) fn change(&self, rest: &[Segment<'_>], run: RunEdit<'_>) -> Result<()> {
        self.try_change(rest, &SCRIPT_OPTIONS, run)?.map_err(|report| self.0.error(report))
    }

    fn try_change(&self, rest: &[Segment<'_>], options: &Options, run: RunEdit<'_>) -> Outcome<()> {
        self.0.check_not_removed()?;
        let (path, mut outcome) = (self.0.segments(rest), None);
        let written = self.0.origin.write(self.0.root, &mut |root| {
            outcome.insert(run(&mut |change| edit(root, &path, 1, change, options).map(drop))).is_ok()
        });
        written.map_err(|error| self.cannot_change(rest, error))?;
        outcome.ok_or_else(owner_gave_nothing)
    }

    #[cold]
    fn cannot_change(&self, rest: &[Segment<'_>], error: Error) -> Error {
        match (error, self.0.full_path(rest)) {
            (Error::RuntimeError(reason), path) if !path.is_empty() => {
                Error::runtime(format!("{path}: {reason}"))
            }
            (error, _) => error,
        }
    }
}

type Edited = std::result::Result<(), Report>;

/// Is given the editor once the value is borrowed, and calls it with a change.
type RunEdit<'a> = &'a mut dyn FnMut(&mut dyn FnMut(Change<'_>) -> Edited) -> Edited;

/// Whether `item` stands in `table` under an integer other than `index`.
fn is_sibling(item: &Address, table: &Address, index: i64) -> bool {
    let mut path = item.path.segments();
    matches!(path.next_back(), Some(Segment::Index(own)) if own != index)
        && item.with_path(path.collect()).is(table).unwrap_or(false)
}

/// Tells the old view of `place` that a script has put `new` there, which may be a view of `source`.
fn retire(lua: &Lua, place: &Address, new: &Value, source: Option<Address>) -> Result<()> {
    let mut outer = place.path.segments();
    let staleness = match (source, outer.next_back()) {
        (Some(source), _) if source.is(place).unwrap_or(false) => return Ok(()),
        // `table.remove` shifts a map's entries, and then returns its view of the first that it overwrote.
        (Some(source), Some(Segment::Index(index)))
            if is_sibling(&source, &place.with_path(outer.collect()), index) =>
        {
            Staleness::Removed
        }
        _ if new.is_nil() || new.is_null() => Staleness::Removed,
        _ => Staleness::Replaced,
    };
    tree::retire(lua, place, staleness)
}
