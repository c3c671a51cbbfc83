//! Lua values as the reader's input, when they may hold views.
//!
//! The reader cannot look into a view, whose value may be the very one that is being changed. So after
//! a read that has failed and met a userdata, the input is copied with plain tables in place of its
//! views, and read again. Input without views pays nothing.

use std::sync::Arc;

use anno_core::__private::AnyEntity;
use anno_core::__private::object::with_key_of;
use anno_core::read::Source;
use anno_core::{Options, Problem, ProblemKind, Report, Segment};
use mlua::{Error, IntoLua, Lua, Table, Value};

use crate::address::{Address, MAX_DEPTH, Staleness};
use crate::origin::Origin;
use crate::output::copy;
use crate::raw::tree::{self, Sort};
use crate::raw::{ViewNotes, lua_failed, object, with_source};

/// What is done with the input, which decides how its views are taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Read,
    /// A script stores it. A prototype is then meant as a reference, wherever its name is accepted.
    Assignment,
}

/// One form of the input.
pub(crate) struct Input<'a> {
    lua: &'a Lua,
    value: Value,
    views: ViewNotes,
}

impl Input<'_> {
    pub(crate) fn read<R>(
        &self,
        options: &Options,
        read: impl FnOnce(&mut dyn Source) -> Result<R, Report>,
    ) -> Result<R, Report> {
        with_source(self.lua, &self.value, &self.views, options, read)
    }
}

/// The outer error ends the attempts. The inner one says that the rules have refused the input.
pub(crate) type Outcome<R> = mlua::Result<Result<R, Report>>;

/// Lends `value` to `read` as the driver's input, more than once if it holds views.
pub(crate) fn read<R>(
    lua: &Lua,
    value: &Value,
    options: &Options,
    read: &mut dyn FnMut(&mut dyn Source) -> Result<R, Report>,
) -> Result<R, Report> {
    attempt(lua, value, Purpose::Read, &mut |input| Ok(input.read(options, &mut *read)))
        .map_err(lua_failed)?
}

/// Calls `use_input` with one form of `value` after another, until one is accepted.
pub(crate) fn attempt<R>(
    lua: &Lua,
    value: &Value,
    purpose: Purpose,
    use_input: &mut dyn FnMut(&Input<'_>) -> Outcome<R>,
) -> Outcome<R> {
    if !value.is_userdata() {
        let input = Input { lua, value: value.clone(), views: ViewNotes::default() };
        let outcome = use_input(&input)?;
        if outcome.is_ok() || !input.views.met_userdata.get() {
            return Ok(outcome);
        }
    }
    let by_name = purpose == Purpose::Assignment;
    let (input, has_prototypes) = Copier::run(lua, value, purpose, by_name)?;
    let report = match use_input(&input)? {
        Err(report) if by_name && has_prototypes && wrong_types(&report) > 0 => report,
        outcome => return Ok(outcome),
    };
    let again = use_input(&Copier::run(lua, value, purpose, false)?.0)?;
    Ok(again.map_err(|again| if wrong_types(&again) < wrong_types(&report) { again } else { report }))
}

fn wrong_types(report: &Report) -> usize {
    report.problems().iter().filter(|problem| problem.kind() == ProblemKind::WrongType).count()
}

/// Copies tables, with plain values in place of views.
struct Copier<'a> {
    lua: &'a Lua,
    purpose: Purpose,
    /// Whether a prototype becomes its name, and not a table that can also be read as its name.
    by_name: bool,
    /// Each copy by its original, since a table may be used twice or hold itself. It is made on first use.
    copies: Option<Table>,
    views: ViewNotes,
    has_prototypes: bool,
}

impl<'a> Copier<'a> {
    /// Gives the copy, and whether it has prototypes.
    fn run(lua: &'a Lua, value: &Value, purpose: Purpose, by_name: bool) -> mlua::Result<(Input<'a>, bool)> {
        let mut copier =
            Self { lua, purpose, by_name, copies: None, views: ViewNotes::default(), has_prototypes: false };
        let value = copier.value(value.clone(), 0)?;
        Ok((Input { lua, value, views: copier.views }, copier.has_prototypes))
    }

    fn value(&mut self, value: Value, depth: usize) -> mlua::Result<Value> {
        let Some(view) = tree::address(self.lua, &value, Sort::View)? else {
            return match value {
                Value::Table(table) if depth < MAX_DEPTH => self.table(&table, depth + 1).map(Value::Table),
                other => self.note_entities(&other).map(|()| other),
            };
        };
        self.view(&view).or_else(|error| {
            // The view stays, so that the reader reports it at its path, and only if it is read.
            self.views.faults.insert(value.to_pointer().addr(), problem_of(error)?);
            Ok(value)
        })
    }

    /// `value` is no table, or a view's copy, which is a tree.
    fn note_entities(&mut self, value: &Value) -> mlua::Result<()> {
        if let Value::Table(table) = value {
            let mut objects = Vec::new();
            table.for_each(|key: Value, item: Value| {
                objects.extend(key.is_userdata().then(|| (key, item.clone())));
                self.note_entities(&item)
            })?;
            // The copy is ours, so the objects among its keys can give way to their data.
            return objects.into_iter().try_for_each(|(key, item)| {
                table.raw_set(&key, Value::Nil)?;
                table.raw_set(self.key(key, table)?, item)
            });
        }
        let Some(entity) = tree::address(self.lua, value, Sort::Entity)? else { return Ok(()) };
        let address = value.to_pointer().addr();
        if Origin::current_store(self.lua).is_some_and(|current| Arc::ptr_eq(&current, &entity.origin)) {
            self.views.entities.insert(address, AnyEntity(entity.root.entity));
        } else {
            let problem = Problem::new(ProblemKind::Invalid, "this entity belongs to another world");
            self.views.faults.insert(address, problem);
        }
        Ok(())
    }

    fn view(&mut self, view: &Address) -> mlua::Result<Value> {
        if self.purpose == Purpose::Assignment {
            check_has_its_value(view)?;
        }
        let Some(name) = view.prototype_name() else {
            let content = copy(self.lua, view)?;
            return self.note_entities(&content).map(|()| content);
        };
        self.has_prototypes = true;
        if self.by_name {
            return name.into_lua(self.lua);
        }
        let content = copy(self.lua, view)?;
        self.views.names.insert(content.to_pointer().addr(), name.into());
        Ok(content)
    }

    /// The key as the reader takes it: a prototype's name, or an object's data.
    fn key(&mut self, key: Value, copy: &Table) -> mlua::Result<Value> {
        if let Some(object) = object::of(self.lua, &key)? {
            let types = self.views.key_types.entry(copy.to_pointer().addr()).or_default();
            if types.iter().all(|known| known.id() != object.value().shape().id()) {
                types.push(object.value().shape());
            }
            let plain = with_key_of(object.value(), |key| match key {
                Segment::Name(name) => name.into_lua(self.lua),
                Segment::Index(index) => index.into_lua(self.lua),
            });
            return plain.unwrap_or(Ok(key));
        }
        let view = tree::address(self.lua, &key, Sort::View)?;
        view.as_ref().and_then(Address::prototype_name).map_or(Ok(key), |name| name.into_lua(self.lua))
    }

    fn table(&mut self, table: &Table, depth: usize) -> mlua::Result<Table> {
        let copies = self.copies.take().map_or_else(|| self.lua.create_table(), Ok)?;
        let copies = self.copies.insert(copies);
        if let Some(copy) = copies.raw_get(table)? {
            return Ok(copy);
        }
        let copy = self.lua.create_table()?;
        copies.raw_set(table, &copy)?;
        for entry in table.pairs::<Value, Value>() {
            let (key, value) = entry?;
            copy.raw_set(self.key(key, &copy)?, self.value(value, depth)?)?;
        }
        if let Some(metatable) = table.metatable() {
            let base = self.value(metatable.raw_get("__index")?, depth)?;
            copy.set_metatable(Some(self.lua.create_table_from([("__index", base)])?))?;
        }
        Ok(copy)
    }
}

/// A view has no value of its own. So `a.at, b.at = b.at, a.at` would give both the same one, and the
/// second assignment is refused.
fn check_has_its_value(view: &Address) -> mlua::Result<()> {
    // A value of no size has nothing to lose.
    if view.staleness != Staleness::Replaced || view.look(|place| size_of_val(place.value()) == 0)? {
        return Ok(());
    }
    Err(Error::runtime(format!(
        "{}: this was given a new value after the view of it was taken, and a view keeps no old value; \
        to swap, call each view for a copy, as in `a.at, b.at = b.at(), a.at()`",
        view.full_path(&[])
    )))
}

/// Why a view could not be copied. Running out of memory stays an error of its own.
fn problem_of(error: Error) -> mlua::Result<Problem> {
    let first = error.downcast_ref::<Report>().and_then(|report| report.problems().first());
    let kind = first
        .filter(|problem| problem.kind() == ProblemKind::Limit)
        .map_or(ProblemKind::Invalid, Problem::kind);
    match error {
        Error::MemoryError(_) => Err(error),
        Error::RuntimeError(message) => Ok(Problem::new(kind, message)),
        other => Ok(Problem::new(kind, other.to_string())),
    }
}
