//! What a child changes about a field of its flattened parent.

use alloc::boxed::Box;
use core::any::Any;

use super::field::flag;
use super::index::refuse_key;
use super::{Check, Extras, Field, FieldType, Fields, Range};

/// Stores a default in a field, or in the slot that stands for the field while it is read.
pub(crate) type Preset = fn(&mut dyn Any);

/// An inherited field as the child has it.
pub struct Override {
    /// The index of the child's `flatten` field.
    pub(crate) parent: usize,
    /// The field's number in that parent's `flatten` tree.
    pub(crate) slot: usize,
    pub(crate) field: Field,
    /// It is `Some` if the child gives the field a default.
    pub(crate) preset: Option<Preset>,
    pub(super) was_required: bool,
}

impl Override {
    /// Finishes a draft. It takes a `'static` reference, because the field must point at the draft's extras.
    pub const fn new(draft: &'static OverrideDraft) -> Self {
        let change = &draft.change;
        Self { field: change.field.duplicate().with(&draft.extras), ..*change }
    }
}

/// An [`Override`] while the child's changes are applied to it.
pub struct OverrideDraft {
    change: Override,
    extras: Extras,
}

impl OverrideDraft {
    /// The field that the Rust fields `path` lead to from the child's field number `parent`, unchanged.
    #[track_caller]
    pub const fn of(parent: usize, ty: &'static FieldType, path: &[&str]) -> Self {
        let (slot, field) = ty.parent.expect("the type is flattened").variant_fields(0).follow(path);
        Self {
            change: Override {
                parent,
                slot,
                field: field.duplicate(),
                preset: None,
                was_required: field.is_required(),
            },
            extras: if let Some(extras) = field.extras { *extras } else { Extras::NONE },
        }
    }

    /// Makes absence an error. The function is only there to be type-checked.
    #[track_caller]
    pub const fn required(mut self, _: fn()) -> Self {
        if self.change.was_required {
            refuse_key("`", self.change.field.key(), "` is required already; remove this");
        }
        self.change.field.flags |= flag::REQUIRED;
        self
    }

    /// Gives the field a default. `boxed` makes it for tools, and `preset` stores it during a read.
    pub const fn with_default(mut self, boxed: fn() -> Box<dyn Any>, preset: Preset) -> Self {
        (self.extras, self.change.preset) = (self.extras.with_default(boxed), Some(preset));
        self.change.field.flags &= !(flag::REQUIRED | flag::HELD);
        self
    }

    /// Replaces the field's `range`.
    pub const fn with_range(mut self, range: fn() -> Range, check: Check) -> Self {
        self.extras = self.extras.with_range(range, check);
        self
    }

    /// Replaces the field's `len`.
    pub const fn with_len(mut self, range: fn() -> Range, check: Check) -> Self {
        self.extras = self.extras.with_len(range, check);
        self
    }

    /// The field's own `validate` function, which still holds.
    pub const fn validator(&self) -> Option<Check> {
        self.extras.validator
    }
}

impl Fields {
    /// What these fields change about the field `slot` of their declared field `parent`.
    #[inline]
    pub(crate) const fn overriding(&self, parent: usize, slot: usize) -> Option<&'static Override> {
        let mut rest = self.overrides;
        while let [change, tail @ ..] = rest {
            if change.parent == parent && change.slot == slot {
                return Some(change);
            }
            rest = tail;
        }
        None
    }

    /// The number of the first field of the flattened parent that is declared at `index`.
    pub(crate) const fn first_slot_of(&self, index: usize) -> usize {
        let (mut earlier, mut slot) = (self.declared().split_at(index).0, self.declared().len());
        while let [field, tail @ ..] = earlier {
            if let Some(parent) = field.flattened() {
                slot += parent.slots;
            }
            earlier = tail;
        }
        slot
    }

    #[track_caller]
    const fn follow(&self, path: &[&str]) -> (usize, &'static Field) {
        let [name, rest @ ..] = path else { unreachable!() };
        let Some(index) = self.index_of_member(name) else {
            refuse_key("`", name, "` is skipped, so a child cannot change how it is read");
        };
        let field = &self.declared()[index];
        match (field.flattened(), rest) {
            (None, []) if field.is_rest() => {
                refuse_key("`", name, "` takes the rest of the keys, so a child cannot change it")
            }
            (None, []) if !field.has_key() => {
                refuse_key("`", name, "` is a flattened enum, so a child cannot change it")
            }
            (None, []) => (index, field),
            (None, _) => {
                refuse_key("`", name, "` is not flattened, so a child can only change it as a whole")
            }
            (Some(_), []) => refuse_key("`", name, "` is flattened; add a dot and one of its fields"),
            (Some(parent), _) => {
                let (slot, field) = parent.follow(rest);
                let field =
                    if let Some(change) = self.overriding(index, slot) { &change.field } else { field };
                (self.first_slot_of(index) + slot, field)
            }
        }
    }

    /// Finds a declared field by its name in Rust.
    const fn index_of_member(&self, name: &str) -> Option<usize> {
        let (mut members, mut index) = (self.members.as_bytes(), 0);
        while index < self.declared().len() {
            let mut len = 0;
            while len < members.len() && members[len] != b' ' {
                len += 1;
            }
            let member =
                if len == 0 { self.declared()[index].key().as_bytes() } else { members.split_at(len).0 };
            if are_equal(member, name.as_bytes()) {
                return Some(index);
            }
            members = if len < members.len() { members.split_at(len + 1).1 } else { &[] };
            index += 1;
        }
        None
    }
}

/// `==`, which a constant cannot call.
pub(super) const fn are_equal(mut a: &[u8], mut b: &[u8]) -> bool {
    while let ([first, a_rest @ ..], [second, b_rest @ ..]) = (a, b)
        && *first == *second
    {
        (a, b) = (a_rest, b_rest);
    }
    a.is_empty() && b.is_empty()
}
