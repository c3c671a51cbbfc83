use alloc::string::{String, ToString};
use core::borrow::Borrow;
use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};

use crate::Segment;

/// A key of a [`Value::Map`](super::Value::Map): a string or an integer.
///
/// JSON has only strings for keys, so an integer compares, orders and hashes like its digits. It is
/// still an integer when it is written back to Lua, unless it has been through JSON: `{[7] = 3}` comes
/// back from there as `{["7"] = 3}`, with the same checksum. Use a map with integer keys where that matters.
#[derive(Clone)]
pub struct Key {
    text: String,
    int: Option<i64>,
}

impl Key {
    /// The string, or the integer's digits.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The integer, if the key was given as one.
    pub fn as_int(&self) -> Option<i64> {
        self.int
    }

    /// The key as a step of a path.
    pub fn segment(&self) -> Segment<'_> {
        self.int.map_or(Segment::Name(&self.text), Segment::Index)
    }
}

impl From<String> for Key {
    fn from(text: String) -> Self {
        Self { text, int: None }
    }
}

impl From<&str> for Key {
    fn from(text: &str) -> Self {
        String::from(text).into()
    }
}

impl From<i64> for Key {
    fn from(int: i64) -> Self {
        Self { text: int.to_string(), int: Some(int) }
    }
}

impl From<Segment<'_>> for Key {
    fn from(segment: Segment<'_>) -> Self {
        match segment {
            Segment::Index(index) => index.into(),
            Segment::Name(name) => name.into(),
        }
    }
}

impl Borrow<str> for Key {
    fn borrow(&self) -> &str {
        &self.text
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for Key {}

impl PartialOrd for Key {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Key {
    fn cmp(&self, other: &Self) -> Ordering {
        self.text.cmp(&other.text)
    }
}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.int.is_some() { f.write_str(&self.text) } else { self.text.fmt(f) }
    }
}
