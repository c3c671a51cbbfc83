//! The filter of a handler: the values that an event's fields must have.

use std::cell::RefCell;
use std::rc::Rc;

use anno_core::__private::edit::{Form, Place, inspect};
use anno_core::__private::object::type_name;
use anno_core::dynamic::Dynamic;
use anno_core::{Report, Value};
use anno_lua::__private::{Kept, SCRIPT_OPTIONS, read_from_script};
use anno_lua::mlua::{self, Lua, Table};

use super::listeners::Condition;
use super::tasks::Checked;
use super::{Controls, Mods};

/// A value as filters compare it. Equal numbers must have equal hashes, so 0 loses its sign.
pub(super) fn comparable(place: &Place<'_>) -> Result<Value, Report> {
    if let Some(object) = place.object() {
        // In a union, objects of two types may have the same data.
        return Ok(Value::List(vec![type_name(object.shape()).into(), place.to_value()?]));
    }
    Ok(match place.to_value()? {
        Value::Float(number) => Value::Float(number + 0.0),
        value => value,
    })
}

/// A value of a filter as a payload keeps it. A reference is its prototype, so that a migration can rename it.
fn kept(lua: &Lua, mods: &Mods, value: &dyn Dynamic) -> Result<mlua::Value, Report> {
    let path = inspect(value, &[], 1, |place| match place.form() {
        Form::Ref(reference) if place.object().is_none() => mods.catalog.path_of(reference).ok().flatten(),
        _ => None,
    })?;
    let view = path.map(|path| Kept::Prototypes { path, is_prototype: true }.to_lua(lua, &mods.prototypes));
    view.and_then(|view| view.ok().flatten()).map_or_else(|| anno_lua::to_value(lua, value), Ok)
}

impl Controls {
    /// Checks the `filter` of a new payload, and puts a copy in its place, which the script cannot change.
    pub(super) fn settle_filter(&self, variant: usize, payload: &Table) -> Checked<()> {
        let (lua, mods) = (self.lua().clone(), self.mods.clone());
        let values = match self.read_filter(variant, payload, move |value| kept(&lua, &mods, value))? {
            Ok(values) => values,
            Err(mistake) => return Ok(Err(mistake)),
        };
        let count = Some(values.len()).filter(|count| *count > 0);
        payload.raw_set("filter", count.map(|_| self.lua().create_table_from(values)).transpose()?)?;
        payload.raw_set("conditions", count).map(Ok)
    }

    /// The conditions of a payload that has been [settled](Self::settle_filter).
    pub(super) fn filter_of(&self, variant: usize, payload: &Table) -> Checked<Vec<Condition>> {
        let count = payload.raw_get::<mlua::Value>("conditions")?.as_usize().unwrap_or(0);
        // Without one of its values, the filter would let more events through.
        Ok(self.read_filter(variant, payload, |value| inspect(value, &[], 1, comparable)?)?.and_then(
            |filter| {
                if filter.len() == count { Ok(filter) } else { Err("a value of its filter is gone".into()) }
            },
        ))
    }

    /// Reads each value of a payload's filter as its field's type, and gives what `convert` makes of that.
    fn read_filter<T: 'static>(
        &self,
        variant: usize,
        payload: &Table,
        convert: impl Fn(&dyn Dynamic) -> Result<T, Report> + 'static,
    ) -> Checked<Vec<(&'static str, T)>> {
        let (filter, kind): (mlua::Value, _) = (payload.raw_get("filter")?, &self.events.kinds[variant]);
        if filter.as_table().is_none_or(Table::is_empty) {
            return Ok(Ok(Vec::new()));
        } else if kind.fields.is_empty() {
            return Ok(Err(format!("the event {:?} has no fields that a filter could name", kind.name)));
        }
        let (options, found) =
            (SCRIPT_OPTIONS.catalog(self.mods.catalog.clone()), Rc::new(RefCell::new(Vec::new())));
        let (convert, read) = (Rc::new(convert), self.events.read_some_fields);
        let outcome = read_from_script(self.lua(), &filter, &options, &mut |source| {
            let (convert, found) = (convert.clone(), found.clone());
            found.take();
            read(
                variant,
                source,
                &options,
                Box::new(move |field, value| found.borrow_mut().push((field, convert(value)))),
            )
        })?;
        let conditions = outcome
            .and_then(|()| found.take().into_iter().map(|(field, value)| Ok((field, value?))).collect());
        let conditions: Vec<(&'static anno_core::shape::Field, T)> = match conditions {
            Ok(conditions) => conditions,
            Err(report) => {
                return Ok(Err(format!("the filter does not fit the event {:?}: {report}", kind.name)));
            }
        };
        if conditions.iter().any(|(field, _)| field.is_rest() || field.flattened_enum().is_some()) {
            return Ok(Err(format!(
                "a filter can name only the fields that every {:?} event has",
                kind.name
            )));
        }
        let mut conditions =
            Vec::from_iter(conditions.into_iter().map(|(field, value)| (field.key(), value)));
        conditions.sort_by_key(|(key, _)| *key);
        Ok(Ok(conditions))
    }
}
