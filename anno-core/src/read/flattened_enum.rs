//! Reading the tagged enums that a struct flattens.
//!
//! The struct passes over an enum's keys. Its table is then read a second time as that enum, which passes over
//! all other keys. So the tag may stand anywhere, the enum's own rules apply, and nothing is buffered.

use super::slots::fill;
use super::table::OpenTable;
use super::{FieldContext, Mode, Order, Reader, Slot, Target};
use crate::shape::{Fields, FoundField};

/// A struct whose table is being read again, as one of its flattened enums.
#[derive(Clone, Copy)]
pub(super) struct OuterStruct {
    fields: &'static Fields,
    /// The slot of the enum's field.
    slot: usize,
    /// The reader's depth inside the table.
    depth: usize,
}

impl Reader<'_> {
    /// Reads each flattened enum from the `finished` table.
    #[inline(never)]
    pub(super) fn flattened_enums(
        &mut self,
        fields: &'static Fields,
        context: FieldContext,
        finished: &OpenTable,
        slots: &mut [&mut dyn Slot],
    ) -> bool {
        let mut ok = true;
        for (FoundField { field, slot, .. }, _) in fields.flattened_enums() {
            if self.state.log.is_stopped() {
                return false;
            }
            if (context.patch || has_struct_default(fields, slot)) && !self.mentions(fields, slot, finished) {
                continue;
            }
            self.source.rewind(finished.cursor.start);
            self.state.outer_structs.push(OuterStruct { fields, slot, depth: self.state.depth + 1 });
            let target = Target { field, mode: Mode::PLAIN, fields, slot };
            ok &= fill(slots, context.patch || fields.default.is_some(), self, &target);
            self.state.outer_structs.pop();
        }
        ok && !self.state.log.is_stopped()
    }

    /// Whether the `finished` table has any key of the enum in `slot`.
    fn mentions(&mut self, fields: &Fields, slot: usize, finished: &OpenTable) -> bool {
        self.source.rewind(finished.cursor.start);
        let Some(mut open) = self.enter(finished.kind, Order::Any) else { return false };
        let mut is_mentioned = false;
        while let Some(key) = self.next_key(&mut open) {
            is_mentioned |= key.as_bytes().is_some_and(|key| owns(fields, slot, key));
            self.skip();
        }
        is_mentioned
    }

    /// Whether a flattened enum is being read, and the current key belongs to the struct around it.
    #[inline]
    pub(super) fn is_key_of_outer_struct(&mut self, open: &OpenTable) -> bool {
        let Some(outer) = self.state.outer_structs.last().filter(|outer| outer.depth == self.state.depth)
        else {
            return false;
        };
        !self.source.key(&open.cursor).as_bytes().is_some_and(|key| owns(outer.fields, outer.slot, key))
    }

    /// Whether a flattened enum is being read for a struct that has `allow_unknown`.
    pub(super) fn outer_struct_allows_unknown(&self) -> bool {
        self.state
            .outer_structs
            .iter()
            .any(|outer| outer.depth == self.state.depth && outer.fields.allows_unknown())
    }
}

fn owns(fields: &Fields, slot: usize, key: &[u8]) -> bool {
    fields.enum_for(key).is_some_and(|found| found.slot == slot)
}

/// Whether the field in `slot` starts with its part of a struct's own `Default`.
fn has_struct_default(fields: &Fields, slot: usize) -> bool {
    fields.default.is_some()
        || fields.route(slot).1.is_some_and(|(parent, slot)| has_struct_default(parent, slot))
}
