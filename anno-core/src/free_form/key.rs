//! The key of a free-form map, and its spelling in formats whose keys are all strings.

use alloc::{format, string::String};
use core::borrow::Borrow;
use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};

use crate::Segment;

/// What stands before the digits of an integer key, in a format whose keys are all strings.
const INTEGER_MARK: &str = "$int:";

/// A key of a [`Value::Map`](super::Value::Map): a string or an integer. `7` and `"7"` are different keys.
///
/// JSON and TOML have only strings for keys, so there the integer 7 is spelt `"$int:7"`. A string that looks
/// like that gets one more `$` in front. A key compares, orders and borrows as this spelling.
///
/// ```
/// use anno::Value;
///
/// let table = Value::Map([(7.into(), "integer".into()), ("7".into(), "string".into())].into());
/// let json = anno::json::to_string(&table)?;
/// assert_eq!(json, r#"{"$int:7":"integer","7":"string"}"#);
/// assert_eq!(anno::json::from_str::<Value>(&json)?, table);
/// # Ok::<(), anno::Report>(())
/// ```
#[derive(Clone)]
pub struct Key {
    spelling: String,
    int: Option<i64>,
}

/// The integer in `$int:7`, or in the same with more `$` in front. Only the shortest digits count.
fn marked_integer(text: &str) -> Option<i64> {
    let digits = text.strip_prefix('$')?.trim_start_matches('$').strip_prefix(&INTEGER_MARK[1..])?;
    digits.parse().ok().filter(|int| format!("{int}") == digits)
}

impl Key {
    /// The string, or the integer's digits.
    pub fn as_str(&self) -> &str {
        match self.int {
            Some(_) => &self.spelling[INTEGER_MARK.len()..],
            None if marked_integer(&self.spelling).is_some() => &self.spelling[1..],
            None => &self.spelling,
        }
    }

    /// The integer, if the key is one.
    pub fn as_int(&self) -> Option<i64> {
        self.int
    }

    /// The key as a step of a path.
    pub fn segment(&self) -> Segment<'_> {
        self.int.map_or_else(|| Segment::Name(self.as_str()), Segment::Index)
    }

    /// The key as it is written in a format whose keys are all strings.
    pub(crate) fn spelling(&self) -> &str {
        &self.spelling
    }

    /// The key that has this [spelling](Self::spelling).
    pub(crate) fn from_spelling(spelling: String) -> Self {
        Self { int: Self::integer_spelt(&spelling), spelling }
    }

    /// The integer that has this [spelling](Self::spelling), if any.
    pub(crate) fn integer_spelt(spelling: &str) -> Option<i64> {
        marked_integer(spelling).filter(|_| spelling.starts_with(INTEGER_MARK))
    }
}

impl From<String> for Key {
    fn from(mut text: String) -> Self {
        if marked_integer(&text).is_some() {
            text.insert(0, '$');
        }
        Self { spelling: text, int: None }
    }
}

impl From<&str> for Key {
    fn from(text: &str) -> Self {
        String::from(text).into()
    }
}

impl From<i64> for Key {
    fn from(int: i64) -> Self {
        Self { spelling: format!("{INTEGER_MARK}{int}"), int: Some(int) }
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
        &self.spelling
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        self.spelling == other.spelling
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
        self.spelling.cmp(&other.spelling)
    }
}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.spelling.hash(state);
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.int.is_some() { f.write_str(self.as_str()) } else { self.as_str().fmt(f) }
    }
}
