//! The layers of a value: the Rust values that stand at one place of its written form.
//!
//! They are the value itself, what it holds as an `Option` or a `transparent` wrapper, and its flattened parents. A
//! script sees them as one, so it finds the methods of each.

use super::{CompoundRef, Dynamic, PartMut, View, ViewMut};
use crate::Segment;
use crate::shape::{Kind, Layout};

/// Whether a compound is written as its one field alone.
fn is_wrapper(compound: CompoundRef<'_>) -> bool {
    compound.fields().layout() == Layout::Newtype && compound.wrapping_name().is_none()
}

/// The positions of the fields that are layers of `compound`.
fn inner_layers(compound: CompoundRef<'_>) -> impl Iterator<Item = usize> + use<> {
    let (is_wrapper, declared) = (is_wrapper(compound), compound.fields().declared());
    (0..declared.len()).filter(move |index| is_wrapper || declared[*index].flattened().is_some())
}

/// The outermost layer of `value` that is `wanted`.
pub fn find_layer<'a>(
    value: &'a dyn Dynamic,
    wanted: &mut dyn FnMut(&dyn Dynamic) -> bool,
) -> Option<&'a dyn Dynamic> {
    match value.__erased() {
        View::Some(inner) | View::Pointer(inner) => find_layer(inner, wanted),
        _ if wanted(value) => Some(value),
        View::Compound(compound) => {
            inner_layers(compound).find_map(|index| find_layer(compound.part(index)?.into_plain()?, wanted))
        }
        _ => None,
    }
}

/// The object that stands at the place of `value`. A flattened parent is only fields, so it does not count.
pub fn as_object(value: &dyn Dynamic) -> Option<&dyn Dynamic> {
    match value.__erased() {
        View::Some(inner) | View::Pointer(inner) => as_object(inner),
        View::Compound(compound) if compound.shape.is_object() => Some(value),
        View::Compound(compound) if is_wrapper(compound) => as_object(compound.part(0)?.into_plain()?),
        _ => None,
    }
}

/// Offers `take` each layer of what stands at `path`, until it returns `true`. Lists count from 1.
///
/// It does not go through a stand-in, a set or a shared pointer, where nothing can change in place.
pub fn take_layer(
    value: &mut dyn Dynamic,
    path: &[Segment<'_>],
    take: &mut dyn FnMut(&mut dyn Dynamic) -> bool,
) -> bool {
    if path.is_empty() && take(value) {
        return true;
    }
    let shape = value.shape();
    match (value.__erased_mut(), path) {
        (ViewMut::Inner(inner), _) => take_layer(inner, path, take),
        (ViewMut::Collection(collection), [key, rest @ ..]) => {
            let key = match (shape.kind(), *key) {
                (Kind::List(_), Segment::Index(index)) => Segment::Index(index.saturating_sub(1)),
                (_, key) => key,
            };
            collection.get_mut(key).is_some_and(|item| take_layer(item, rest, take))
        }
        (ViewMut::Compound(compound), _) => {
            let seen = CompoundRef::new(shape, compound);
            let (fields, mut layers) = (seen.fields(), inner_layers(seen));
            let path = match (seen.wrapping_name(), path) {
                (Some(name), [key, rest @ ..]) if *key == Segment::Name(name) => rest,
                (Some(_), _) => return false,
                (None, _) => path,
            };
            let mut enter = |index, path| match compound.__field_mut(index) {
                Some(PartMut::Plain(part)) => take_layer(part, path, take),
                _ => false,
            };
            let own = |key: Segment<'_>| match key {
                Segment::Name(name) => {
                    fields.declared().iter().position(|field| field.has_key() && field.key() == name)
                }
                Segment::Index(index) => usize::try_from(index).ok()?.checked_sub(1),
            };
            match path {
                _ if fields.layout() == Layout::Newtype => enter(0, path),
                [key, rest @ ..] if let Some(index) = own(*key) => enter(index, rest),
                _ => layers.any(|index| enter(index, path)),
            }
        }
        _ => false,
    }
}
