//! The [`Value`] type itself. Converting to and from it is in `value`.

mod key;

use alloc::{borrow::Cow, collections::BTreeMap, string::String, vec::Vec};
use core::fmt;
use core::hash::{Hash, Hasher};

pub use key::Key;

/// Any value that a backend can hold. It displays on one line, much like JSON.
///
/// Lua cannot tell `2` from `2.0`, or a list from a map whose keys are the integers 1 to n, so these compare
/// and hash alike. So do an empty list and an empty map.
///
/// ```
/// use anno::Value;
///
/// let value: Value = anno::json::from_str(r#"{"level": 2.0, "tags": []}"#)?;
/// assert_eq!(value.get("level"), Some(&Value::Int(2)));
/// assert_eq!(value.to_string(), r#"{"level": 2.0, "tags": []}"#);
/// # Ok::<(), anno::Report>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Value {
    /// No value.
    #[default]
    Null,
    /// A boolean.
    Bool(bool),
    /// An integer.
    Int(i128),
    /// A float.
    Float(f64),
    /// A string.
    String(String),
    /// A list.
    List(Vec<Value>),
    /// A table that is not a list.
    Map(BTreeMap<Key, Value>),
}

/// The integer that `value` equals, if an `i128` holds it.
pub(crate) fn whole_number(value: f64) -> Option<i128> {
    let whole = value as i128;
    (whole as f64 == value && whole != i128::MAX).then_some(whole)
}

impl Value {
    /// The boolean, if this is one.
    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(value) = self { Some(*value) } else { None }
    }

    /// The integer, if this is one or a float with no fraction.
    pub fn as_int(&self) -> Option<i128> {
        match *self {
            Self::Int(value) => Some(value),
            Self::Float(value) => whole_number(value),
            _ => None,
        }
    }

    /// The nearest float, if this is a number.
    pub fn as_float(&self) -> Option<f64> {
        match *self {
            Self::Int(value) => Some(value as f64),
            Self::Float(value) => Some(value),
            _ => None,
        }
    }

    /// The text, if this is a string.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    /// The items, if this is a list or an empty map.
    pub fn as_list(&self) -> Option<&[Value]> {
        match self {
            Self::List(items) => Some(items),
            Self::Map(entries) if entries.is_empty() => Some(&[]),
            _ => None,
        }
    }

    /// The items, if this is a list or a map whose keys are the integers 1 to n.
    #[doc(hidden)]
    pub fn to_sequence(&self) -> Option<Cow<'_, [Value]>> {
        let Self::Map(entries) = self else { return self.as_list().map(Cow::Borrowed) };
        let places = 1..=entries.len() as i64;
        let is_sequence = entries.keys().all(|key| key.as_int().is_some_and(|at| places.contains(&at)));
        is_sequence.then(|| places.map(|at| entries[&Key::from(at)].clone()).collect())
    }

    /// The value under the string `key`, if this is a map that has it.
    pub fn get(&self, key: &str) -> Option<&Value> {
        let Self::Map(entries) = self else { return None };
        // Only a string that begins with `$` can differ from its spelling as a key.
        if key.starts_with('$') { entries.get(&Key::from(key)) } else { entries.get(key) }
    }

    fn canonical(&self) -> Canonical<'_> {
        match self {
            _ if let Some(whole) = self.as_int() => Canonical::Int(whole),
            _ if let Some(items) = self.to_sequence() => Canonical::List(items),
            Self::Bool(value) => Canonical::Bool(*value),
            Self::Float(value) => Canonical::Float((!value.is_nan()).then(|| value.to_bits())),
            Self::String(text) => Canonical::String(text),
            Self::Map(entries) => Canonical::Map(entries),
            Self::Null | Self::Int(_) | Self::List(_) => Canonical::Null,
        }
    }
}

/// A value in the form in which it is compared and hashed.
#[derive(PartialEq, Eq, Hash)]
enum Canonical<'a> {
    Null,
    Bool(bool),
    Int(i128),
    Float(Option<u64>),
    String(&'a str),
    List(Cow<'a, [Value]>),
    Map(&'a BTreeMap<Key, Value>),
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.canonical() == other.canonical()
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.canonical().hash(state);
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comma = |position: usize| if position == 0 { "" } else { ", " };
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Int(value) => write!(f, "{value}"),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::String(text) => write!(f, "{text:?}"),
            Self::List(items) => {
                f.write_str("[")?;
                items.iter().enumerate().try_for_each(|(n, item)| write!(f, "{}{item}", comma(n)))?;
                f.write_str("]")
            }
            Self::Map(entries) => {
                f.write_str("{")?;
                entries
                    .iter()
                    .enumerate()
                    .try_for_each(|(n, (key, value))| write!(f, "{}{key:?}: {value}", comma(n)))?;
                f.write_str("}")
            }
        }
    }
}

macro_rules! from {
    ($($variant:ident: $($ty:ty),+;)+) => {$($(
        impl From<$ty> for Value {
            fn from(value: $ty) -> Self {
                Self::$variant(value.into())
            }
        }
    )+)+};
}

from! {
    Bool: bool;
    Int: i8, i16, i32, i64, i128, u8, u16, u32, u64;
    Float: f32, f64;
    String: &str, String;
    List: Vec<Value>;
    Map: BTreeMap<Key, Value>;
}
