//! How a value is spelt when it is a map's key.

use alloc::{borrow::Cow, string::ToString};

use crate::Segment;
use crate::erased::{Dynamic, View};
use crate::free_form::Key;
use crate::path::Step;
use crate::shape::Layout;

/// A map's key as it is written.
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

/// The spelling of `key`, or `None` if it is not written as one string or integer.
pub(crate) fn key_of(key: &dyn Dynamic) -> Option<KeyText<'_>> {
    let text = match key.__erased() {
        View::Str(text) => match key.downcast_ref().map(Key::segment) {
            Some(Segment::Index(index)) => return Some(KeyText::Int(index)),
            Some(Segment::Name(name)) => name.into(),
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
        View::Compound(compound) if let Some(number) = compound.number() => {
            return Some(KeyText::Int(number));
        }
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

/// Shows `see` how `key` is spelt as a map's key, if it can be one.
pub fn with_key_of<R>(key: &dyn Dynamic, see: impl FnOnce(Segment<'_>) -> R) -> Option<R> {
    key_of(key).map(|text| see(text.segment()))
}
