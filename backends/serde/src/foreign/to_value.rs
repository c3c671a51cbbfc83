//! A serializer that gives a [`Value`], in the forms that serde's JSON has.

use std::collections::BTreeMap;

use anno_core::Value;
use anno_core::value::{Key, to_value};
use serde_core::de::value::Error;
use serde_core::ser::{self, Error as _, Serialize, Serializer};

pub(super) struct ToValue;

/// `{variant: content}`, or the content alone if it is no variant's.
fn under(variant: Option<&str>, content: Value) -> Value {
    match variant {
        Some(name) => Value::Map([(name.into(), content)].into()),
        None => content,
    }
}

macro_rules! scalars {
    ($($method:ident: $ty:ty),*) => {$(
        fn $method(self, value: $ty) -> Result<Value, Error> {
            Ok(value.into())
        }
    )*};
}

impl Serializer for ToValue {
    type Ok = Value;
    type Error = Error;
    type SerializeSeq = Items;
    type SerializeTuple = Items;
    type SerializeTupleStruct = Items;
    type SerializeTupleVariant = Items;
    type SerializeMap = Entries;
    type SerializeStruct = Entries;
    type SerializeStructVariant = Entries;

    scalars!(serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64, serialize_i128: i128);
    scalars!(serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64);
    scalars!(serialize_bool: bool, serialize_f64: f64, serialize_str: &str);

    fn serialize_u128(self, value: u128) -> Result<Value, Error> {
        to_value(&value).map_err(Error::custom)
    }

    /// By anno's own rule, `0.1` stays `0.1`. A NaN is kept for the writer to refuse.
    fn serialize_f32(self, value: f32) -> Result<Value, Error> {
        Ok(to_value(&value).unwrap_or(value.into()))
    }

    fn serialize_char(self, value: char) -> Result<Value, Error> {
        Ok(value.to_string().into())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<Value, Error> {
        self.collect_seq(bytes)
    }

    fn serialize_none(self) -> Result<Value, Error> {
        Ok(Value::Null)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Value, Error> {
        match value.serialize(self)? {
            Value::Null => Err(Error::custom("`Some` of a null would read back as `None`")),
            value => Ok(value),
        }
    }

    fn serialize_unit(self) -> Result<Value, Error> {
        Ok(Value::Null)
    }

    fn serialize_unit_struct(self, _: &str) -> Result<Value, Error> {
        Ok(Value::Null)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Result<Value, Error> {
        Ok(variant.into())
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Result<Value, Error> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &str,
        value: &T,
    ) -> Result<Value, Error> {
        Ok(under(Some(variant), value.serialize(self)?))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Items, Error> {
        Ok(Items::default())
    }

    /// A hash set arrives in an order that differs from run to run, which must not reach the checksum.
    /// Only the name of its type tells it from a list.
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result<Value, Error> {
        let mut items = items.into_iter().map(|item| item.serialize(Self)).collect::<Result<Vec<_>, _>>()?;
        if std::any::type_name::<I>().split('<').next().is_some_and(|name| name.ends_with("HashSet")) {
            items.sort_by_cached_key(Value::to_string);
        }
        Ok(items.into())
    }

    fn serialize_tuple(self, _: usize) -> Result<Items, Error> {
        Ok(Items::default())
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Items, Error> {
        Ok(Items::default())
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Items, Error> {
        Ok(Items { variant: Some(variant), ..Items::default() })
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Entries, Error> {
        Ok(Entries::default())
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Entries, Error> {
        Ok(Entries::default())
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Entries, Error> {
        Ok(Entries { variant: Some(variant), ..Entries::default() })
    }
}

#[derive(Default)]
pub(super) struct Items {
    variant: Option<&'static str>,
    items: Vec<Value>,
}

macro_rules! items {
    ($($serialize:ident: $method:ident),*) => {$(
        impl ser::$serialize for Items {
            type Ok = Value;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Error> {
                item.serialize(ToValue).map(|item| self.items.push(item))
            }

            fn end(self) -> Result<Value, Error> {
                Ok(under(self.variant, self.items.into()))
            }
        }
    )*};
}

items!(SerializeSeq: serialize_element, SerializeTuple: serialize_element);
items!(SerializeTupleStruct: serialize_field, SerializeTupleVariant: serialize_field);

#[derive(Default)]
pub(super) struct Entries {
    variant: Option<&'static str>,
    entries: Vec<(Value, Value)>,
    next_key: Value,
}

fn as_key(key: &Value) -> Option<Key> {
    match key {
        Value::String(text) => Some(text.as_str().into()),
        Value::Int(int) => Some(i64::try_from(*int).map_or_else(|_| int.to_string().into(), Key::from)),
        Value::Bool(value) => Some(value.to_string().into()),
        _ => None,
    }
}

impl ser::SerializeMap for Entries {
    type Ok = Value;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        key.serialize(ToValue).map(|key| self.next_key = key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        value.serialize(ToValue).map(|value| self.entries.push((std::mem::take(&mut self.next_key), value)))
    }

    /// A map whose keys no table can have, such as tuples, becomes a sorted list of pairs.
    fn end(mut self) -> Result<Value, Error> {
        let Some(keys) = self.entries.iter().map(|(key, _)| as_key(key)).collect::<Option<Vec<_>>>() else {
            self.entries.sort_by_cached_key(|(key, _)| key.to_string());
            return Ok(Value::List(
                self.entries.into_iter().map(|(key, value)| vec![key, value].into()).collect(),
            ));
        };
        // With the integer keys 1 to n, the map would come back from Lua as a list.
        let places = 1..=keys.len() as i64;
        let is_like_list = keys.iter().all(|key| key.as_int().is_some_and(|at| places.contains(&at)));
        let mut map = BTreeMap::new();
        for (key, (_, value)) in keys.into_iter().zip(self.entries) {
            let key = if is_like_list { key.as_str().into() } else { key };
            if map.insert(key, value).is_some() {
                return Err(Error::custom("two keys are written alike, so one would be lost"));
            }
        }
        Ok(under(self.variant, map.into()))
    }
}

macro_rules! fields {
    ($($serialize:ident),*) => {$(
        impl ser::$serialize for Entries {
            type Ok = Value;
            type Error = Error;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, key: &'static str, value: &T) -> Result<(), Error> {
                ser::SerializeMap::serialize_entry(self, key, value)
            }

            fn end(self) -> Result<Value, Error> {
                ser::SerializeMap::end(self)
            }
        }
    )*};
}

fields!(SerializeStruct, SerializeStructVariant);
