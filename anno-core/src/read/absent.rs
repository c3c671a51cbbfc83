//! Fills absent fields with the defaults that a child gives them by `default(field = ..)` beside `flatten`.

use super::Slot;
use super::fields::Seen;
use super::slots::preset;
use crate::shape::{Fields, Preset};

#[inline(never)]
pub(super) fn fill_presets(root: &'static Fields, seen: &mut Seen, slots: &mut [&mut dyn Slot]) {
    each_preset(root, 0, &mut |slot, default| {
        if seen.insert(slot) {
            preset(slots, root, slot, &mut |field| default(field));
        }
    });
}

/// Shows `see` each default with its slot, a child's before those of its parents, so that it wins.
fn each_preset(fields: &'static Fields, base: usize, see: &mut dyn FnMut(usize, Preset)) {
    for change in fields.overrides {
        if let Some(default) = change.preset {
            see(base + fields.first_slot_of(change.parent) + change.slot, default);
        }
    }
    // A struct's own `Default` has given values to all that it inherits.
    if fields.default.is_some() {
        return;
    }
    for (index, field) in fields.declared().iter().enumerate() {
        if let Some(parent) = field.flattened().filter(|parent| parent.has_overrides) {
            each_preset(parent, base + fields.first_slot_of(index), see);
        }
    }
}
