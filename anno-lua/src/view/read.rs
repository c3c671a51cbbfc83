//! From a place in a Rust value to a Lua value, in every case that the fast path declines.

use anno_core::__private::edit::{Form, Place};
use anno_core::__private::object::AnyObject;
use anno_core::shape::Kind;
use anno_core::{AnyRef, Report, Segment};
use mlua::{Error, IntoLua, Lua, Result, Value};

use super::{View, metatable};
use crate::address::Address;
use crate::objects;
use crate::origin::Root;
use crate::output::copy_of_place;
use crate::raw::tree;
use crate::tape::exact_integer;
use crate::work::{self, BYTES_IN_A_UNIT, PRICE_OF_GENERAL_PATH, PRICE_OF_VALUE};

/// What stands at a place, once its owner is no longer borrowed.
enum Found {
    Plain(Value),
    Ref(AnyRef),
    Object(AnyObject),
    Table,
    Unwritable(Box<Report>),
    Failed(Box<Error>),
}

impl Found {
    fn at(lua: &Lua, place: &Place<'_>) -> Self {
        if let Some(object) = place.object().and_then(AnyObject::of) {
            return Self::Object(object);
        }
        match place.form() {
            Form::None => Self::Plain(Value::Nil),
            Form::Bool(value) => Self::Plain(Value::Boolean(value)),
            Form::Float(value) => Self::Plain(Value::Number(value)),
            Form::Int(value) if let Some(value) = value.to_i64().and_then(exact_integer) => {
                Self::Plain(Value::Integer(value))
            }
            Form::Text(text) => {
                work::count(lua, text.len() / BYTES_IN_A_UNIT);
                (&*text).into_lua(lua).map_or_else(|error| Self::Failed(error.into()), Self::Plain)
            }
            Form::Ref(reference) => Self::Ref(reference.clone()),
            Form::List(_) | Form::Table => Self::Table,
            _ => copy_of_place(lua, place).map_or_else(|report| Self::Unwritable(report.into()), Self::Plain),
        }
    }

    fn into_lua(self, lua: &Lua, address: &Address) -> Result<Value> {
        match self {
            Self::Plain(value) => Ok(value),
            Self::Table => tree::view(lua, address, metatable).map(Value::UserData),
            Self::Object(object) => objects::to_lua(lua, &object),
            Self::Ref(reference) => follow(lua, address, &reference),
            Self::Unwritable(report) => Err(address.error(report.under(&address.path))),
            Self::Failed(error) => Err(*error),
        }
    }
}

/// The prototype that a reference leads to, or else its name.
fn follow(lua: &Lua, from: &Address, reference: &AnyRef) -> Result<Value> {
    let Some(prototypes) = from.origin.prototypes() else { return reference.name().into_lua(lua) };
    let path = prototypes.catalog()?.path_of(reference);
    let Some(path) = path.map_err(|report| from.error(report.under(&from.path)))? else {
        return reference.name().into_lua(lua);
    };
    View(Address { path, is_prototype: true, ..Address::of_root(prototypes, Root::default()) }).into_lua(lua)
}

impl View {
    /// What a script gets for a reference in the viewed value.
    pub(crate) fn follow(&self, lua: &Lua, reference: &AnyRef) -> Result<Value> {
        follow(lua, &self.0, reference)
    }

    /// Counts the work of finding the viewed value from its root.
    pub(super) fn count_general_path(&self, lua: &Lua) {
        work::count(lua, 2 * PRICE_OF_GENERAL_PATH + 2 * PRICE_OF_VALUE * self.0.path.segments().len());
    }

    /// `view[key]`.
    pub(crate) fn get(&self, lua: &Lua, key: Segment<'_>) -> Result<Value> {
        self.count_general_path(lua);
        let outcome = self.0.look(|place| {
            Ok::<_, Report>(match place.child(key, |child| Found::at(lua, child))? {
                None => (Found::Plain(Value::Nil), None),
                Some(plain @ Found::Plain(_)) => (plain, None),
                Some(found) => (found, Some(self.part(place, key))),
            })
        })?;
        match outcome {
            Ok((found, part)) => found.into_lua(lua, part.transpose()?.as_ref().unwrap_or(&self.0)),
            Err(_) if let (Segment::Name("name"), Some(name)) = (key, self.0.prototype_name()) => {
                name.into_lua(lua)
            }
            Err(report) => Err(self.0.error(report.under(&self.0.path))),
        }
    }

    /// The address of the part `key` of this view, which shows `place`. Every spelling gives the same.
    pub(super) fn part(&self, place: &Place<'_>, key: Segment<'_>) -> Result<Address> {
        let is_prototype = matches!(place.value().shape().kind(), Kind::Prototypes(_));
        Ok(Address { is_prototype, ..self.0.child(place.written_key(key))? })
    }

    /// `#view`, which for a map counts the keys from 1 up, as for a table.
    pub(super) fn len(&self, lua: &Lua) -> Result<usize> {
        self.count_general_path(lua);
        self.0.look(|place| match place.form() {
            Form::List(len) => len,
            _ => (1..)
                .inspect(|_| work::count(lua, 2 * PRICE_OF_VALUE))
                .take_while(|&key| matches!(place.child(Segment::Index(key), |_| ()), Ok(Some(()))))
                .count(),
        })
    }

    pub(super) fn is_list(&self) -> Result<bool> {
        self.0.look(|place| matches!(place.form(), Form::List(_)))
    }
}

impl IntoLua for View {
    fn into_lua(self, lua: &Lua) -> Result<Value> {
        self.0.look(|place| Found::at(lua, place))?.into_lua(lua, &self.0)
    }
}
