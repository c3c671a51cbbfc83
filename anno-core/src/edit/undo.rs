//! Taking a change back, which needs no `Clone` because the old parts are kept.

use alloc::{boxed::Box, string::String, vec::Vec};
use core::any::Any;

use crate::erased::{Collection, Dynamic, PartMut, ViewMut};
use crate::path::Step;
use crate::read::set_variant_of_key;
use crate::reflect::Compound;
use crate::shape::Shape;

/// How to restore one value.
#[derive(Default)]
pub(super) enum Undo {
    #[default]
    Nothing,
    /// It was replaced.
    Whole(Box<dyn Any>),
    /// The content of `Some` or of a pointer changed.
    Inner(Box<Undo>),
    Field(usize, Box<Undo>),
    /// A field that has a stand-in was replaced.
    RealField(usize, Box<dyn Any>),
    Item(Step, Box<Undo>),
    /// An entry was added, or this one was removed.
    Entry(Step, Option<Box<dyn Any>>),
    /// These pairs of a list's items were swapped, in this order.
    Swaps(Vec<(usize, usize)>),
    /// The key of this name was the variant of a union of references that leads to this type.
    KeyVariant(String, &'static Shape),
    Many(Vec<Undo>),
}

impl Undo {
    /// Wraps this in the undo of the value around it.
    #[inline]
    pub(super) fn within(self, wrap: impl FnOnce(Box<Self>) -> Self) -> Self {
        if let Self::Nothing = self { self } else { wrap(Box::new(self)) }
    }

    pub(super) fn revert(self, value: &mut dyn Dynamic) {
        match (self, value.__erased_mut()) {
            (Self::Whole(mut old), _) => value.__swap(&mut *old),
            (Self::Inner(undo), ViewMut::Inner(inner)) => undo.revert(inner),
            (undo, ViewMut::Compound(compound)) => undo.revert_fields(compound),
            (undo, ViewMut::Collection(collection)) => undo.revert_items(collection),
            _ => {}
        }
    }

    pub(super) fn revert_fields(self, compound: &mut dyn Compound) {
        match self {
            Self::Many(undos) => undos.into_iter().rev().for_each(|undo| undo.revert_fields(compound)),
            Self::Field(index, undo) if let Some(PartMut::Plain(part)) = compound.__field_mut(index) => {
                undo.revert(part)
            }
            Self::RealField(index, old)
                if let Some(PartMut::StandIn(mut proxy)) = compound.__field_mut(index) =>
            {
                proxy.restore(old)
            }
            _ => {}
        }
    }

    pub(super) fn revert_items(self, collection: &mut dyn Collection) {
        match self {
            Self::Many(undos) => undos.into_iter().rev().for_each(|undo| undo.revert_items(collection)),
            Self::Item(key, undo) => {
                if let Some(item) = collection.get_mut(key.segment()) {
                    undo.revert(item);
                }
            }
            Self::Swaps(swaps) => swaps.into_iter().rev().for_each(|(a, b)| collection.swap_items(a, b)),
            Self::KeyVariant(name, target) => set_variant_of_key(collection, &name, target),
            // This key was accepted a moment ago, so it cannot be refused now.
            Self::Entry(key, old) => drop(collection.put(key.segment(), old)),
            _ => {}
        }
    }
}
