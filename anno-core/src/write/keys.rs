//! The keys of a map that would not read back as they were.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::{string::String, vec::Vec};

use crate::Value;
use crate::free_form::Key;
use crate::key_text::KeyText;
use crate::shape::{Kind, Shape, Tagging};

/// The keys that a map has written, kept only if two keys of their type could be spelt alike.
pub(super) struct WrittenKeys(Option<BTreeSet<Key>>);

impl WrittenKeys {
    pub(super) fn of(map: &Shape) -> Self {
        let Kind::Map(map) = map.kind() else { return Self(None) };
        let distinct = match map.key().kind() {
            Kind::Bool | Kind::Int(_) | Kind::Char | Kind::String | Kind::Ref(_) => true,
            Kind::Enum(choices) => matches!(choices.tagging(), Tagging::ByName | Tagging::Number),
            _ => false,
        };
        Self((!distinct).then(BTreeSet::new))
    }

    /// Returns whether the spelling is new.
    pub(super) fn insert(&mut self, key: &KeyText<'_>) -> bool {
        self.0.as_mut().is_none_or(|seen| seen.insert(key.segment().into()))
    }
}

/// The entries under their keys' digits, if the keys are 1, 2, 3 and so would read back as a list.
pub(super) fn as_text_keys(entries: &BTreeMap<Key, Value>) -> Option<Vec<(String, &Value)>> {
    let places = 1..=entries.len() as i64;
    let is_list = entries.keys().all(|key| key.as_int().is_some_and(|index| places.contains(&index)));
    is_list.then(|| entries.iter().map(|(key, value)| (key.as_str().into(), value)).collect())
}
