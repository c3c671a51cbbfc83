//! The filter of a handler: the values that an event's fields must have.

use std::cell::RefCell;
use std::rc::Rc;

use anno_core::__private::edit::{Form, Place, inspect};
use anno_core::__private::object::type_name;
use anno_core::dynamic::Dynamic;
use anno_core::{Report, Value};
use anno_lua::__private::{Kept, PRICE_OF_VALUE, SCRIPT_OPTIONS, count_work, read_from_script};
use anno_lua::mlua::{self, Lua, Table};
use twox_hash::XxHash3_64;

use super::listeners::{Condition, Fields, Key};
use super::schedule::Channel;
use super::tasks::{Checked, LONGEST_NAME};
use super::{Controls, Mods};
use crate::events::EventKind;

/// The fields of one of the game's events.
#[inline]
pub(super) fn fields_of<'a>(kind: &'a EventKind, event: &'a dyn Dynamic) -> impl Fields + 'a {
    move |key: &str| kind.look_at(event, key, |place| comparable(place).ok()).flatten()
}

/// The fields of a mod's own event. Each look at one counts as work.
pub(super) fn fields_of_data<'a>(lua: &'a Lua, data: &'a Table) -> impl Fields + 'a {
    move |key: &str| comparable_in_lua(lua, &data.raw_get(key).ok()?)
}

/// Gives equal results for the values that `rawequal` finds equal. It copies no string, which no memory limit would cover.
fn comparable_in_lua(lua: &Lua, value: &mlua::Value) -> Option<Value> {
    count_work(lua, PRICE_OF_VALUE + value.as_string().map_or(0, |text| text.as_bytes().len() / 16));
    Some(match *value {
        mlua::Value::Nil => return None,
        mlua::Value::Boolean(it) => it.into(),
        mlua::Value::Integer(number) => Value::Int(number.into()),
        mlua::Value::Number(number)
            if number.fract() == 0.0 && (i64::MIN as f64..i64::MAX as f64).contains(&number) =>
        {
            Value::Int((number as i64).into())
        }
        mlua::Value::Number(number) => Value::Float(Some(number).filter(|it| !it.is_nan())?),
        mlua::Value::String(ref text) => {
            Value::List(vec![Value::Int(XxHash3_64::oneshot(&text.as_bytes()).into()), true.into()])
        }
        ref other => Value::List(vec![Value::Int((other.to_pointer().addr() as u64).into())]),
    })
}

/// A value as filters compare it. Equal numbers must have equal hashes, so 0 loses its sign.
fn comparable(place: &Place<'_>) -> Result<Value, Report> {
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
    pub(super) fn copy_filter(&self, channel: Channel<'_>, payload: &Table) -> Checked<()> {
        let (lua, mods) = (self.lua().clone(), self.mods.clone());
        let values = match channel {
            Channel::Game(variant) => {
                self.read_filter(variant, payload, move |value| kept(&lua, &mods, value))?
            }
            Channel::Named(_) => self.read_untyped_filter(payload)?,
        };
        let values = match values {
            Ok(values) => values,
            Err(mistake) => return Ok(Err(mistake)),
        };
        let count = Some(values.len()).filter(|count| *count > 0);
        payload.raw_set("filter", count.map(|_| self.lua().create_table_from(values)).transpose()?)?;
        payload.raw_set("conditions", count).map(Ok)
    }

    /// The conditions of a payload whose filter has been [copied](Self::copy_filter), in the order of their keys.
    pub(super) fn filter_of(&self, channel: Channel<'_>, payload: &Table) -> Checked<Vec<Condition>> {
        let count = payload.raw_get::<mlua::Value>("conditions")?.as_usize().unwrap_or(0);
        let conditions = match channel {
            Channel::Game(variant) => {
                self.read_filter(variant, payload, |value| inspect(value, &[], 1, comparable)?)?
            }
            Channel::Named(_) => self.read_untyped_filter(payload)?.map(|values| {
                let condition = |(key, value)| Some((key, comparable_in_lua(self.lua(), &value)?));
                values.into_iter().filter_map(condition).collect()
            }),
        };
        Ok(conditions.and_then(|mut conditions| {
            conditions.sort_by(|(one, _), (other, _)| one.cmp(other));
            // Without one of its values, the filter would let more events through.
            if conditions.len() == count {
                Ok(conditions)
            } else {
                Err("a value of its filter is gone".into())
            }
        }))
    }

    /// The filter of a mod's own event, whose data has no type.
    fn read_untyped_filter(&self, payload: &Table) -> Checked<Vec<(Key, mlua::Value)>> {
        let mlua::Value::Table(filter) = payload.raw_get("filter")? else { return Ok(Ok(Vec::new())) };
        let checked = |(key, value): (mlua::Value, mlua::Value)| {
            count_work(self.lua(), PRICE_OF_VALUE);
            let Some(key) =
                key.as_string().and_then(|key| key.to_str().ok()).filter(|key| key.len() <= LONGEST_NAME)
            else {
                return Err(format!(
                    "a filter's keys are the names of fields, of up to {LONGEST_NAME} bytes, as in {{ item = \"gear\" }}"
                ));
            };
            let kind = match value {
                mlua::Value::Number(number) if number.is_nan() => "NaN",
                mlua::Value::Table(_) | mlua::Value::Function(_) | mlua::Value::Thread(_) => {
                    value.type_name()
                }
                _ => return Ok((key.to_owned().into(), value)),
            };
            Err(format!("the filter has a {kind} for {}, which no copy of it would equal", &*key))
        };
        filter.pairs().map(|entry| entry.map(checked)).collect()
    }

    /// Reads each value of a payload's filter as its field's type, and gives what `convert` makes of that.
    fn read_filter<T: 'static>(
        &self,
        variant: usize,
        payload: &Table,
        convert: impl Fn(&dyn Dynamic) -> Result<T, Report> + 'static,
    ) -> Checked<Vec<(Key, T)>> {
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
        Ok(Ok(conditions.into_iter().map(|(field, value)| (field.key().into(), value)).collect()))
    }
}
