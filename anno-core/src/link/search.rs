//! A read-only walk that finds values of certain types, such as tables of prototypes or references, with their paths.

use crate::erased::{Dynamic, View};
use crate::key_text::KeyText;
use crate::path::Step;
use crate::shape::HolderTypes;
use crate::{Path, Segment};

pub(crate) struct Search<'a, 's> {
    pub(crate) reach: &'s HolderTypes,
    pub(crate) first_index: i64,
    pub(crate) path: Path,
    /// Sees each value whose type is in `reach`.
    pub(crate) see: &'s mut dyn FnMut(&'a dyn Dynamic, &Path),
}

impl<'a> Search<'a, '_> {
    pub(crate) fn walk(&mut self, value: &'a dyn Dynamic) {
        if !self.reach.includes(value.shape()) {
            return;
        }
        (self.see)(value, &self.path);
        match value.__erased() {
            View::Some(inner) | View::Pointer(inner) => self.walk(inner),
            View::Compound(compound) | View::Text(_, compound) => {
                for (index, (_, part)) in compound.parts().enumerate() {
                    // A stand-in is a temporary value, so nothing inside it can be borrowed for long enough.
                    if let Some(part) = part.into_plain() {
                        self.under(|first| compound.steps(index, first).map(Step::from), part);
                    }
                }
            }
            View::List(list) => {
                for (item, position) in list.items().into_iter().zip(0..) {
                    self.under(|first| [Segment::Index(first + position).into()], item);
                }
            }
            View::Map(map) if self.reach.includes_parts_of(value.shape()) => {
                for (position, (key, entry)) in map.entries().into_iter().enumerate() {
                    self.under(|_| [KeyText::step(key, position)], key);
                    self.under(|_| [KeyText::step(key, position)], entry);
                }
            }
            _ => {}
        }
    }

    fn under<S: IntoIterator<Item = Step>>(&mut self, steps: impl FnOnce(i64) -> S, value: &'a dyn Dynamic) {
        if self.reach.includes(value.shape()) {
            let len = self.path.steps.len();
            self.path.steps.extend(steps(self.first_index));
            self.walk(value);
            self.path.steps.truncate(len);
        }
    }
}
