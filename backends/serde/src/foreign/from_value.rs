//! A deserializer over a [`Value`].
//!
//! Lua cannot tell `2` from `2.0` or an empty list from an empty map, and JSON has only strings for keys. So where
//! the type asks for an integer, a list or a map, the deserializer converts to that.

use std::fmt;

use anno_core::__private::words;
use anno_core::value::Key;
use anno_core::{Path, Value, suggest};
use serde_core::de::value::{MapAccessDeserializer, SeqDeserializer};
use serde_core::de::{
    self, DeserializeSeed, Deserializer, Error as _, Expected, IntoDeserializer, Unexpected, Visitor,
};
use serde_core::forward_to_deserialize_any;

/// What the type refused, and where inside it.
#[derive(Debug)]
pub(super) struct Refusal {
    message: String,
    /// From the inside out.
    steps: Vec<Key>,
    /// Whether the type passed over the value, and its struct has yet to suggest a field.
    is_unknown_key: bool,
}

impl Refusal {
    fn under(mut self, step: Key) -> Self {
        self.steps.push(step);
        self
    }
}

impl de::Error for Refusal {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self { message: words::clip(&message.to_string(), 400), steps: Vec::new(), is_unknown_key: false }
    }

    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::custom(format_args!("expected {expected}, found {found}"))
    }

    fn invalid_value(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::invalid_type(found, expected)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.steps.is_empty() {
            write!(f, "at {}: ", self.steps.iter().rev().map(Key::segment).collect::<Path>())?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Refusal {}

#[derive(Clone, Copy)]
pub(super) struct FromValue<'a>(pub(super) &'a Value);

impl<'de> FromValue<'de> {
    fn list<V: Visitor<'de>>(items: &'de [Value], visitor: V) -> Result<V::Value, Refusal> {
        let mut access = Items(items.iter().enumerate());
        let value = visitor.visit_seq(&mut access)?;
        match access.0.len() {
            0 => Ok(value),
            left => {
                let wanted = words::count(items.len() - left, "item");
                Err(Refusal::custom(format_args!("expected {wanted}, found {}", items.len())))
            }
        }
    }
}

macro_rules! integers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
            match self.0 {
                // From 2^53 on, a float may have been rounded to another integer.
                Value::Float(float) if float.fract() == 0.0 && float.abs() < 2_f64.powi(53) => visitor.visit_i64(*float as i64),
                _ => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'de> Deserializer<'de> for FromValue<'de> {
    type Error = Refusal;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        match self.0 {
            Value::Bool(value) => visitor.visit_bool(*value),
            Value::Int(int) if let Ok(int) = u64::try_from(*int) => visitor.visit_u64(int),
            Value::Int(int) if let Ok(int) = i64::try_from(*int) => visitor.visit_i64(int),
            Value::Int(int) => visitor.visit_i128(*int),
            Value::Float(value) => visitor.visit_f64(*value),
            Value::String(text) => visitor.visit_borrowed_str(text),
            Value::List(items) => Self::list(items, visitor),
            Value::Map(entries) => visitor.visit_map(Entries { rest: entries.iter(), current: None }),
            _ => visitor.visit_unit(),
        }
    }

    integers!(deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128);
    integers!(deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128);

    /// serde would turn a number that is too large into infinity, so anno's own rule reads it.
    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        match self.0 {
            Value::Int(_) | Value::Float(_) => {
                visitor.visit_f32(anno_core::value::from_value(self.0).map_err(Refusal::custom)?)
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        if let Value::Null = self.0 { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Refusal> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        match self.0.as_list() {
            Some(items) => Self::list(items, visitor),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        match self.0.as_list() {
            Some(pairs) if pairs.iter().all(|pair| pair.as_list().is_some_and(|pair| pair.len() == 2)) => {
                let halves = pairs.iter().filter_map(Value::as_list).flatten().map(FromValue);
                visitor.visit_map(Pairs(SeqDeserializer::new(halves)))
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Refusal> {
        let is_empty = self.0.as_list().is_some_and(<[Value]>::is_empty);
        let result = if is_empty { self.deserialize_map(visitor) } else { self.deserialize_any(visitor) };
        result.map_err(|mut refusal| {
            if std::mem::take(&mut refusal.is_unknown_key)
                && let Some(field) =
                    refusal.steps.first().and_then(|key| suggest(key.as_str(), fields.iter().copied()))
            {
                refusal.message += &format!("; did you mean {}?", words::quoted(field));
            }
            refusal
        })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Refusal> {
        match self.0 {
            Value::String(variant) => visitor.visit_enum(variant.as_str().into_deserializer()),
            Value::Map(entries) if entries.len() == 1 => {
                MapAccessDeserializer::new(Entries { rest: entries.iter(), current: None })
                    .deserialize_enum(name, variants, visitor)
            }
            _ => self.deserialize_any(visitor),
        }
    }

    /// serde's derive asks for this to pass over a key that its struct lacks.
    fn deserialize_ignored_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Refusal> {
        Err(Refusal { is_unknown_key: true, ..Refusal::custom("unknown key") })
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Refusal> {
        self.deserialize_seq(visitor)
    }

    forward_to_deserialize_any!(bool f64 char str string bytes byte_buf unit unit_struct tuple_struct identifier);
}

impl<'de> IntoDeserializer<'de, Refusal> for FromValue<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

struct Items<'a>(std::iter::Enumerate<std::slice::Iter<'a, Value>>);

impl<'de> de::SeqAccess<'de> for Items<'de> {
    type Error = Refusal;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Refusal> {
        let Some((index, item)) = self.0.next() else { return Ok(None) };
        seed.deserialize(FromValue(item)).map(Some).map_err(|refusal| refusal.under((index as i64).into()))
    }
}

struct Entries<'a> {
    rest: std::collections::btree_map::Iter<'a, Key, Value>,
    current: Option<(&'a Key, &'a Value)>,
}

impl<'de> de::MapAccess<'de> for Entries<'de> {
    type Error = Refusal;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Refusal> {
        self.current = self.rest.next();
        self.current.map(|(key, _)| seed.deserialize(FromKey(key))).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Refusal> {
        let (key, value) =
            self.current.take().ok_or_else(|| Refusal::custom("a value was asked for before its key"))?;
        seed.deserialize(FromValue(value)).map_err(|refusal| refusal.under(key.clone()))
    }
}

/// Keys and values in turn, as a map.
struct Pairs<A>(A);

impl<'de, A: de::SeqAccess<'de>> de::MapAccess<'de> for Pairs<A> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error> {
        self.0.next_element_seed(seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.0
            .next_element_seed(seed)?
            .ok_or_else(|| de::Error::custom("a value was asked for before its key"))
    }
}

/// A key is its text, unless the type wants the integer or the boolean that the text spells.
struct FromKey<'a>(&'a Key);

macro_rules! spelt {
    ($($method:ident $visit:ident),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
            match self.0.as_str().parse() {
                // Only one spelling counts, or "01" would overwrite "1".
                Ok(value) if ToString::to_string(&value) == self.0.as_str() => visitor.$visit(value),
                _ => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'de> Deserializer<'de> for FromKey<'de> {
    type Error = Refusal;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        visitor.visit_borrowed_str(self.0.as_str())
    }

    spelt!(deserialize_i8 visit_i8, deserialize_i16 visit_i16, deserialize_i32 visit_i32, deserialize_i64 visit_i64);
    spelt!(deserialize_u8 visit_u8, deserialize_u16 visit_u16, deserialize_u32 visit_u32, deserialize_u64 visit_u64);
    spelt!(deserialize_i128 visit_i128, deserialize_u128 visit_u128, deserialize_bool visit_bool);

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Refusal> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Refusal> {
        visitor.visit_enum(self.0.as_str().into_deserializer())
    }

    forward_to_deserialize_any!(f32 f64 char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map struct identifier ignored_any);
}
