//! How a value is spelt when it is a map's key.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::{String, ToString};
use alloc::{borrow::Cow, vec::Vec};

use crate::dynamic::Dynamic;
use crate::dynamic::view::View;
use crate::report::Step;
use crate::shape::{Kind, Layout, Shape, Tagging};
use crate::{Segment, Value, value};

pub(crate) enum KeyText<'a> {
    Int(i64),
    Text(Cow<'a, str>),
}

impl KeyText<'_> {
    pub(crate) fn segment(&self) -> Segment<'_> {
        match self {
            Self::Int(index) => Segment::Index(*index),
            Self::Text(name) => Segment::Name(name),
        }
    }

    /// A step for the entry that has this key, or that stands at `position` if the key has no spelling.
    pub(crate) fn step(key: &dyn Dynamic, position: usize) -> Step {
        key_of(key).map_or(Segment::position(position).into(), |key| key.segment().into())
    }
}

/// `None` for a value that is not written as one string or integer.
pub(crate) fn key_of(key: &dyn Dynamic) -> Option<KeyText<'_>> {
    let text = match key.__erased() {
        View::Str(text) => match key.downcast_ref().and_then(value::Key::as_int) {
            Some(index) => return Some(KeyText::Int(index)),
            None => text.into(),
        },
        View::Ref(reference) => reference.name().into(),
        View::Int(int) => {
            return Some(int.to_i64().map_or_else(|| KeyText::Text(int.to_string().into()), KeyText::Int));
        }
        View::Bool(value) => value.to_string().into(),
        View::Char(value) => value.to_string().into(),
        View::Text(text, _) => text.to_string().into(),
        View::Some(inner) | View::Pointer(inner) => return key_of(inner),
        View::Compound(compound) => match (compound.variant(), compound.fields().layout()) {
            (Some(variant), Layout::Unit) if compound.tag().is_none() => variant.name().into(),
            (_, Layout::Newtype) if compound.wrapping_name().is_none() => {
                match key_of(&*compound.part(0)?)? {
                    KeyText::Int(index) => return Some(KeyText::Int(index)),
                    KeyText::Text(text) => text.into_owned().into(),
                }
            }
            _ => return None,
        },
        _ => return None,
    };
    Some(KeyText::Text(text))
}

/// The keys that a map has written, kept only if two keys of their type could be spelt alike.
pub(super) struct Spellings(Option<BTreeSet<value::Key>>);

impl Spellings {
    pub(super) fn of(map: &Shape) -> Self {
        let Kind::Map(map) = map.kind() else { return Self(None) };
        let distinct = match map.key().kind() {
            Kind::Bool | Kind::Int(_) | Kind::Char | Kind::String | Kind::Ref(_) => true,
            Kind::Enum(choices) => choices.tagging() == Tagging::ByName,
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
pub(super) fn as_text_keys(entries: &BTreeMap<value::Key, Value>) -> Option<Vec<(String, &Value)>> {
    let places = 1..=entries.len() as i64;
    let is_list = entries.keys().all(|key| key.as_int().is_some_and(|index| places.contains(&index)));
    is_list.then(|| entries.iter().map(|(key, value)| (key.as_str().into(), value)).collect())
}
