//! The order in which maps and sets are written and hashed. It depends on the keys' values, and not on their types'
//! `Ord` or `Hash`.

use alloc::{borrow::Cow, vec::Vec};

use crate::erased::{Dynamic, View};
use crate::{Reflect, shape::Kind};

/// A key in a form whose derived `Ord` gives that order. The keys of one container share a type, so variants rarely
/// mix.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum SortKey<'a> {
    None,
    Int(i128),
    Huge(u128),
    Text(Cow<'a, str>),
    Parts(Vec<SortKey<'a>>),
}

impl<'a> SortKey<'a> {
    pub(crate) fn of(value: &'a dyn Dynamic) -> Self {
        let float = |value: f64| {
            let bits = if value.is_nan() { i64::MAX } else { (value + 0.0).to_bits().cast_signed() };
            Self::Int((bits ^ ((bits >> 63) & i64::MAX)).into())
        };
        match value.__erased() {
            View::None => Self::None,
            View::Bool(value) => Self::Int(value.into()),
            View::Char(value) => Self::Int(u32::from(value).into()),
            View::Flags(bits) => Self::Int(bits.into()),
            View::Entity(entity) => Self::Int(entity.0.into()),
            View::Int(int) => match int.to_i128() {
                Some(value) => Self::Int(value),
                None => Self::Huge(u128::from_le_bytes(int.to_le_bytes())),
            },
            View::F32(value) => float(value.into()),
            View::F64(value) => float(value),
            View::Str(text) | View::Unwritable(text) => Self::Text(text.into()),
            View::Ref(reference) => Self::Text(reference.canonical_name()),
            View::Some(inner) | View::Pointer(inner) => Self::of(inner),
            View::List(list) => Self::Parts(list.items().into_iter().map(Self::of).collect()),
            View::Map(map) => {
                Self::Parts(map.entries().into_iter().flat_map(|(k, v)| [Self::of(k), Self::of(v)]).collect())
            }
            View::Compound(compound) if let Some(number) = compound.number() => Self::Int(number.into()),
            View::Compound(compound) | View::Text(_, compound) => {
                let name = compound.variant().map(|variant| Self::Text(variant.name().into()));
                let parts = compound.parts().map(|(_, part)| SortKey::of(&*part).into_owned());
                Self::Parts(name.into_iter().chain(parts).collect())
            }
        }
    }

    fn into_owned(self) -> SortKey<'static> {
        match self {
            Self::None => SortKey::None,
            Self::Int(value) => SortKey::Int(value),
            Self::Huge(value) => SortKey::Huge(value),
            Self::Text(text) => SortKey::Text(text.into_owned().into()),
            Self::Parts(parts) => SortKey::Parts(parts.into_iter().map(Self::into_owned).collect()),
        }
    }
}

/// Whether `K`'s own `Ord` is known to give this order.
pub(crate) const fn has_native_order<K: Reflect>() -> bool {
    match K::SHAPE.kind() {
        // A path is ordered by its components, and not by its bytes.
        Kind::String => !matches!(K::SHAPE.name().as_bytes(), b"PathBuf"),
        kind => matches!(kind, Kind::Bool | Kind::Int(_) | Kind::Char | Kind::Ref(_)),
    }
}

/// Collects `entries` in the order of their keys.
pub(crate) fn sorted<'a, E>(entries: impl Iterator<Item = E>, key: impl Fn(&E) -> &'a dyn Dynamic) -> Vec<E> {
    let mut entries: Vec<E> = entries.collect();
    entries.sort_by_cached_key(|entry| SortKey::of(key(entry)));
    entries
}

/// As [`sorted`], compiled only once.
pub(crate) fn sort_entries(entries: &mut [(&dyn Dynamic, &dyn Dynamic)]) {
    entries.sort_by_cached_key(|entry| SortKey::of(entry.0));
}
