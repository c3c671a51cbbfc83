//! Detects two keys of one map that are written alike, so that one would be lost on reading.

use alloc::collections::BTreeSet;
use alloc::string::{String, ToString};

use crate::key_text::KeyText;
use crate::shape::{Kind, Shape, Tagging};

/// The keys that a map has written, kept only if two keys of their type could be spelt alike.
pub(super) struct WrittenKeys(Option<BTreeSet<String>>);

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
        self.0.as_mut().is_none_or(|seen| {
            seen.insert(match key {
                KeyText::Int(index) => index.to_string(),
                KeyText::Text(name) => name.to_string(),
            })
        })
    }
}
