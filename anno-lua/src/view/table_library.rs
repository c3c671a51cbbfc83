//! `table.insert`, `remove`, `move` and `sort` for a view, each as one change.
//!
//! Lua's own functions make one assignment for each item, so a refusal would leave a list half changed.

use anno_core::__private::edit::Change;
use anno_core::Segment;
use anno_core::shape::Kind;
use mlua::{AnyUserData, Error, Function, IntoLua, Lua, MultiValue, ObjectLike, Result, Table, Value};

use super::View;
use crate::address::Staleness;
use crate::output::copy;
use crate::raw::tree::{self, Sort};
use crate::work::{self, PRICE_OF_GENERAL_PATH};

/// Moving an item of a list by one place.
const PRICE_OF_SHIFT: usize = 3;

/// A table of functions for a sandbox to call in place of Lua's, when the table to change is a view.
///
/// | Function | Note |
/// |---|---|
/// | `is_view(value)` | |
/// | `prototype(view)` | the path and the name, if the view is of a prototype |
/// | `insert(view, [position,] value)` | |
/// | `remove(view, [position])` | returns a plain copy |
/// | `move(source, first, last, to, view)` | the source is a table or a view |
/// | `sort(view, less, sort)` | `less` may be nil, and `sort` sorts a plain table |
pub fn table_functions(lua: &Lua) -> Result<Table> {
    let is_view = |lua: &Lua, value: Value| Ok(tree::address(lua, &value, Sort::View)?.is_some());
    lua.create_table_from([
        ("is_view", lua.create_function(is_view)?),
        ("prototype", lua.create_function(prototype)?),
        ("insert", lua.create_function(insert)?),
        ("remove", lua.create_function(remove)?),
        ("move", lua.create_function(move_items)?),
        ("sort", lua.create_function(sort)?),
    ])
}

fn prototype(lua: &Lua, View(view): View) -> Result<(Option<String>, Option<String>)> {
    work::count(lua, 2 * PRICE_OF_GENERAL_PATH);
    Ok(view.prototype_name().map(|name| (view.path.to_string(), name.to_owned())).unzip())
}

fn insert(lua: &Lua, (view, arguments): (View, MultiValue)) -> Result<()> {
    let end = view.len(lua)? as i64 + 1;
    let (position, value) = match &arguments.into_vec()[..] {
        [value] => (end, value.clone()),
        [position, value] => (integer(lua, position, 2, "insert")?, value.clone()),
        _ => return Err(Error::runtime("wrong number of arguments to 'insert'")),
    };
    if !(1..=end).contains(&position) {
        return Err(bad_argument(2, "insert", "position out of bounds"));
    }
    if position == end {
        return view.set(lua, Segment::Index(end), &value);
    }
    if view.has_movable_items()? {
        work::count(lua, PRICE_OF_SHIFT * (end - position) as usize);
        view.change_with(lua, &[Segment::Index(position)], &value, |source| Change::Insert(source))?;
        return tree::retire_items(lua, &view.0, &mut (position..=end));
    }
    let later = (position..end).map(|index| view.get(lua, Segment::Index(index)));
    view.set_each(lua, position, [Ok(value)].into_iter().chain(later))
}

fn remove(lua: &Lua, (view, position): (View, Value)) -> Result<Value> {
    let len = view.len(lua)? as i64;
    let position = if position.is_nil() { len } else { integer(lua, &position, 2, "remove")? };
    if position != len && !(1..=len + 1).contains(&position) {
        return Err(bad_argument(2, "remove", "position out of bounds"));
    }
    if !(1..=len).contains(&position) {
        return Ok(Value::Nil);
    }
    let mut item = view.get(lua, Segment::Index(position))?;
    // A prototype that a reference leads to stays where it is.
    if let Some(part) = tree::address(lua, &item, Sort::View)?.filter(|part| !part.is_prototype) {
        item = copy(lua, &part)?;
    }
    if view.has_movable_items()? {
        work::count(lua, 2 * PRICE_OF_GENERAL_PATH + PRICE_OF_SHIFT * (len - position) as usize);
        view.change(&[Segment::Index(position)], &mut |edit| edit(Change::Remove))?;
        tree::retire_items(lua, &view.0, &mut (position..=len))?;
    } else {
        view.set_each(lua, position, (position..=len).map(|index| view.get(lua, Segment::Index(index + 1))))?;
    }
    Ok(item)
}

/// Has the `table` library of a game's own state use these functions for a view. It stays as it is for any other value.
/// A function that the game or a sandbox has replaced is left alone.
#[cfg(any(feature = "lua54", feature = "lua55"))]
pub(super) fn extend_stock_library(lua: &Lua) -> Result<()> {
    let Value::Table(library) = lua.globals().raw_get("table")? else { return Ok(()) };
    let extend = |name: &str, position, for_view: &dyn Fn(Function) -> Result<Function>| {
        let Value::Function(stock) = library.raw_get(name)? else { return Ok(()) };
        let both = crate::raw::list_function::list_function(lua, &stock, for_view(stock.clone())?, position)?;
        both.map_or(Ok(()), |both| library.raw_set(name, both))
    };
    extend("insert", 1, &|_| lua.create_function(insert))?;
    extend("remove", 1, &|_| lua.create_function(remove))?;
    extend("sort", 1, &|stock| {
        lua.create_function(move |lua, (view, less)| sort(lua, (view, less, stock.clone())))
    })?;
    extend("move", 5, &|_| {
        lua.create_function(|lua, (source, first, last, to, view): (Value, _, _, _, Option<Value>)| {
            move_items(lua, (source.clone(), first, last, to, view.unwrap_or(source)))
        })
    })
}

fn move_items(
    lua: &Lua,
    (source, first, last, to, destination): (Value, Value, Value, Value, Value),
) -> Result<Value> {
    let (first, last) = (integer(lua, &first, 2, "move")?, integer(lua, &last, 3, "move")?);
    let (to, view) = (integer(lua, &to, 4, "move")?, lua.unpack::<View>(destination.clone())?);
    if last < first {
        return Ok(destination);
    }
    if last.checked_sub(first).is_none_or(|span| span >= MOST_MOVED) {
        return Err(bad_argument(3, "move", "too many elements to move"));
    }
    if to.checked_add(last - first).is_none() {
        return Err(bad_argument(4, "move", "destination wrap around"));
    }
    let items = (first..=last).map(|index| match &source {
        Value::Table(table) => table.get(index),
        Value::UserData(userdata) => AnyUserData::get(userdata, index),
        other => Err(bad_argument(1, "move", &format!("table expected, got {}", other.type_name()))),
    });
    view.set_each(lua, to, items).map(|()| destination)
}

/// No instruction limit sees the loop of a move, so it needs a limit of its own.
const MOST_MOVED: i64 = 1 << 20;

fn sort(lua: &Lua, (view, less, sort): (View, Value, Function)) -> Result<()> {
    let (len, items) = (view.len(lua)? as i64, lua.create_table()?);
    for index in 1..=len {
        items.raw_set(index, view.get(lua, Segment::Index(index))?)?;
    }
    work::count(lua, 30 * PRICE_OF_GENERAL_PATH);
    // The positions are sorted and not the items, so that the Rust values can move as they are.
    let by_item = "local items, less = ...
        if less == nil then return function(a, b) return items[a] < items[b] end end
        return function(a, b) return less(items[a], items[b]) end";
    let by_item: Function = lua.load(by_item).set_name("=[view]").call((&items, less))?;
    let order = lua.create_sequence_from(1..=len)?;
    sort.call::<()>((&order, by_item))?;
    let order = order.sequence_values().collect::<Result<Vec<usize>>>()?;
    if !view.has_movable_items()? {
        return view.set_each(lua, 1, order.iter().map(|&from| items.raw_get(from)));
    }
    let order: Vec<_> = order.iter().map(|from| from.wrapping_sub(1)).collect();
    view.change(&[], &mut |edit| edit(Change::Reorder(&order)))?;
    let moved = order.iter().enumerate().filter(|(to, from)| to != *from);
    tree::retire_items(lua, &view.0, &mut moved.map(|(to, _)| to as i64 + 1))
}

impl View {
    /// Whether this is a list in Rust too, and not a tuple or a map with integer keys.
    fn has_movable_items(&self) -> Result<bool> {
        Ok(self.is_list()?
            && self.0.look(|place| matches!(place.value().shape().kind(), Kind::List(_) | Kind::Value))?)
    }

    /// Assigns all of `values` to the keys from `first` on, or none.
    fn set_each(&self, lua: &Lua, first: i64, values: impl Iterator<Item = Result<Value>>) -> Result<()> {
        let (changes, mut keys) = (lua.create_table()?, Vec::new());
        for (value, key) in values.zip(first..=i64::MAX) {
            let value = value?;
            work::count(lua, 2 * PRICE_OF_GENERAL_PATH);
            changes.raw_set(key, if value.is_nil() { Value::NULL } else { value })?;
            keys.push(key);
        }
        self.change_with(lua, &[], &changes.into_lua(lua)?, |source| Change::SetEach(source))?;
        keys.into_iter()
            .try_for_each(|key| tree::retire(lua, &self.0.child(Segment::Index(key))?, Staleness::Removed))
    }
}

fn integer(lua: &Lua, value: &Value, position: usize, function: &str) -> Result<i64> {
    let whole = lua.coerce_integer(value.clone())?;
    #[allow(clippy::useless_conversion, reason = "Lua's integers have 32 bits on some targets")]
    whole.map(i64::from).ok_or_else(|| match value {
        Value::Number(_) => bad_argument(position, function, "number has no integer representation"),
        other => bad_argument(position, function, &format!("number expected, got {}", other.type_name())),
    })
}

/// An error in the words of Lua's own function.
fn bad_argument(position: usize, function: &str, reason: &str) -> Error {
    Error::runtime(format!("bad argument #{position} to '{function}' ({reason})"))
}
