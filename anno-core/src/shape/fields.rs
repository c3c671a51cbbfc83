//! The fields of a struct, a tuple or a variant, and the search for a field by its key or position.
//!
//! Each field, declared or inherited through `flatten`, has a number, its *slot*. The declared fields come first.
//! Then each flattened parent in turn has a block of as many numbers as it has slots itself.

use alloc::boxed::Box;
use core::{any::Any, fmt};

use super::field::flag;
use super::index::{Buckets, HashedKey};
use super::{Field, Mode, Override};
use crate::erased::Dynamic;

/// How a group of fields is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// As a table with a key for each field.
    Named,
    /// As a list.
    Tuple,
    /// As the one field itself: a `transparent` struct, or a variant that holds one value.
    Newtype,
    /// There are no fields. A struct is an empty table, and a variant is its name.
    Unit,
}

/// Shows a function the default that is held in the slot of one field, given as a variant and an index in it.
pub(crate) type ShowHeld = fn(usize, usize, &mut dyn FnMut(&mut dyn Any));

/// The fields of a struct, a tuple or a variant.
//
// The top of this file says how the fields are numbered.
pub struct Fields {
    pub(super) declared: &'static [Field],
    pub(super) buckets: &'static Buckets,
    pub(super) first_parent: Option<u16>,
    pub(super) last_parent: u16,
    /// The function that reaches the defaults held in slots, and the variant that these fields are.
    pub(crate) held: Option<(ShowHeld, usize)>,
    pub(crate) default: Option<fn() -> Box<dyn Dynamic>>,
    /// How many leading fields have a [plain key](Field::plain_key). The fast path for text tries those in their
    /// order.
    plain_start: usize,
    layout: Layout,
    positional: bool,
    pub(crate) any_case: bool,
    pub(crate) lenient: bool,
    /// Whether `lenient` and `truncate` reach these fields from the field that holds them.
    pub(crate) inherits_lenient: bool,
    pub(crate) overrides: &'static [Override],
    /// The fields' names in Rust with spaces between, or nothing if those are their keys.
    pub(super) members: &'static str,
    pub(super) tag: Option<&'static (&'static str, &'static str)>,
    pub(super) allowed_keys: &'static [&'static str],

    // The values below count the flattened parents too.
    pub(crate) slots: usize,
    pub(crate) required: usize,
    /// The bytes of boxed parents, which count toward the memory limit.
    pub(crate) boxed: usize,
    allow_unknown: bool,
    pub(super) has_allowed_keys: bool,
    pub(crate) has_rest: bool,
    /// Whether a tagged enum is flattened here.
    pub(crate) has_enums: bool,
    pub(crate) has_overrides: bool,
    custom_defaults: bool,
    /// Whether the writer needs more than each field's key, because of custom defaults, a tag or a `rest` map.
    pub(crate) has_write_rules: bool,
    pub(crate) validated_parents: bool,
    pub(crate) any_case_names: bool,
}

/// A field somewhere in a `flatten` tree.
#[derive(Clone, Copy)]
pub(crate) struct FoundField {
    pub(crate) field: &'static Field,
    pub(crate) slot: usize,
    /// Whether a struct on the way to it is `lenient`.
    pub(crate) lenient: bool,
}

impl Fields {
    /// The fields as declared, without skipped ones. See [`flat`](Self::flat) for the keys of the table.
    #[inline]
    pub const fn declared(&self) -> &'static [Field] {
        self.declared
    }

    /// How the fields are written.
    #[inline]
    pub const fn layout(&self) -> Layout {
        self.layout
    }

    /// Whether named fields are also read by position.
    #[inline]
    pub const fn is_positional(&self) -> bool {
        self.positional
    }

    /// Whether unknown keys pass, by `allow_unknown` here or on a flattened parent.
    pub const fn allows_unknown(&self) -> bool {
        self.allow_unknown
    }

    /// The mode that each field inherits from the struct, and from the `outer` field that holds the struct.
    #[inline(always)]
    pub(crate) const fn shared_mode(&self, outer: Mode) -> Mode {
        (if self.inherits_lenient { outer.for_items() } else { Mode::PLAIN }).lenient_if(self.lenient)
    }

    /// Whether every absent field is its type's `Default`, or else a literal number or boolean.
    pub(crate) const fn is_plainly_defaulted(&self) -> bool {
        !self.custom_defaults
    }

    #[inline(always)]
    pub(crate) const fn find(&self, name: &[u8]) -> Option<FoundField> {
        let (key, mut attempt) = (HashedKey::new(name), 0);
        while let Some(slot) = key.candidate(self.buckets, attempt) {
            if self.declared[slot].names().is_plainly(&key) {
                return Some(FoundField { field: &self.declared[slot], slot, lenient: self.lenient });
            }
            attempt += 1;
        }
        self.find_by_any_name(name)
    }

    /// The slower search, which finds long keys, aliases, other letter cases and the fields of parents.
    #[inline(never)]
    const fn find_by_any_name(&self, name: &[u8]) -> Option<FoundField> {
        self.find_key(&HashedKey::new(name), false)
    }

    /// The first few fields, up to one that is flattened or whose key is not plain.
    #[inline]
    pub(crate) fn plain_start(&self) -> &'static [Field] {
        &self.declared[..self.plain_start]
    }

    pub(super) const fn find_key(&self, key: &HashedKey<'_>, any_case: bool) -> Option<FoundField> {
        let any_case = any_case || self.any_case;
        let mut attempt = 0;
        while let Some(slot) = key.candidate(self.buckets, attempt) {
            let field = &self.declared[slot];
            if field.names().matches(key, any_case) {
                return Some(FoundField { field, slot, lenient: self.lenient });
            }
            attempt += 1;
        }
        let (mut next, mut base) = (self.first_parent, self.declared.len());
        while let (Some(index), Some(parent)) = (next, self.parent(next)) {
            if let Some(found) = parent.find_key(key, any_case) {
                let field = match self.overriding(index as usize, found.slot) {
                    Some(change) => &change.field,
                    None => found.field,
                };
                return Some(FoundField {
                    field,
                    slot: base + found.slot,
                    lenient: found.lenient || self.lenient,
                });
            }
            base += parent.slots;
            next = self.parent_after(index);
        }
        None
    }

    #[inline]
    pub(super) const fn parent(&self, index: Option<u16>) -> Option<&'static Fields> {
        if let Some(index) = index { self.declared[index as usize].flattened() } else { None }
    }

    /// The index of the next field that flattens a struct.
    #[inline]
    pub(super) const fn parent_after(&self, mut index: u16) -> Option<u16> {
        while index < self.last_parent {
            index += 1;
            if self.declared[index as usize].flags & flag::PARENT != 0 && self.parent(Some(index)).is_some() {
                return Some(index);
            }
        }
        None
    }

    /// The field at a position, counting those of flattened parents where they stand.
    pub(crate) fn at(&'static self, position: usize) -> Option<FoundField> {
        if self.first_parent.is_some() || self.has_rest || self.has_enums {
            return self.flat().get(position).map(|flat| flat.found);
        }
        let field = self.declared.get(position)?;
        Some(FoundField { field, slot: position, lenient: self.lenient })
    }

    /// The declared field that leads to `slot`, and for a parent its fields and the slot in them.
    #[inline(always)]
    pub(crate) fn route(&self, slot: usize) -> (usize, Option<(&'static Fields, usize)>) {
        slot.checked_sub(self.declared.len()).map_or((slot, None), |rest| self.route_to_parent(rest))
    }

    #[inline(never)]
    fn route_to_parent(&self, mut rest: usize) -> (usize, Option<(&'static Fields, usize)>) {
        let mut next = self.first_parent;
        while let (Some(index), Some(parent)) = (next, self.parent(next)) {
            if rest < parent.slots {
                return (index.into(), Some((parent, rest)));
            }
            rest -= parent.slots;
            next = self.parent_after(index);
        }
        unreachable!("slots come from these fields")
    }

    const fn new(layout: Layout, declared: &'static [Field]) -> Self {
        let mut fields = Self {
            declared,
            buckets: &[[0; 2]],
            first_parent: None,
            last_parent: 0,
            held: None,
            default: None,
            plain_start: 0,
            layout,
            positional: false,
            any_case: false,
            lenient: false,
            inherits_lenient: false,
            slots: declared.len(),
            required: 0,
            boxed: 0,
            allow_unknown: false,
            overrides: &[],
            members: "",
            tag: None,
            allowed_keys: &[],
            has_allowed_keys: false,
            has_rest: false,
            has_enums: false,
            has_overrides: false,
            custom_defaults: false,
            has_write_rules: false,
            validated_parents: false,
            any_case_names: false,
        };
        if let Layout::Named = layout {
            fields.plain_start = if fields.slots < 63 { fields.slots } else { 63 };
        }
        // rustc interprets this loop for every field of a game, so the common ones make no call.
        let (mut rest, mut index) = (declared, 0);
        while let [field, tail @ ..] = rest {
            if field.flags > flag::HELD {
                fields.note(field, index);
            }
            fields.required += (field.flags & flag::REQUIRED != 0) as usize;
            rest = tail;
            index += 1;
        }
        fields.has_write_rules = fields.custom_defaults || fields.has_rest;
        fields
    }

    /// Updates the counts and flags for the declared field `index`, which has some rare attribute.
    const fn note(&mut self, field: &Field, index: usize) {
        if field.flags & (flag::PARENT | flag::REST | flag::ODD_KEY) != 0 && index < self.plain_start {
            self.plain_start = index;
        }
        self.custom_defaults |= field.flags & flag::CUSTOM_DEFAULT != 0;
        self.has_rest |= field.flags & flag::REST != 0;
        self.has_enums |= field.flattened_enum().is_some();
        let (Some(shape), Some(parent)) = (field.ty.parent, field.flattened()) else { return };
        self.last_parent = index as u16;
        if self.first_parent.is_none() {
            self.first_parent = Some(self.last_parent);
        }
        self.slots += parent.slots;
        self.required += parent.required;
        self.boxed += parent.boxed + field.ty.boxed;
        self.allow_unknown |= parent.allow_unknown;
        self.has_allowed_keys |= parent.has_allowed_keys;
        self.has_rest |= parent.has_rest;
        self.has_enums |= parent.has_enums;
        self.has_overrides |= parent.has_overrides;
        self.custom_defaults |= parent.custom_defaults;
        self.validated_parents |= parent.validated_parents || shape.is_validated();
        self.any_case_names |= shape.ignores_name_case();
    }

    pub(crate) const fn inherit_lenient(mut self) -> Self {
        self.inherits_lenient = true;
        self
    }
}

#[doc(hidden)]
impl Fields {
    pub const fn named(declared: &'static [Field], buckets: &'static [u8]) -> Self {
        let mut fields = Self::new(Layout::Named, declared);
        fields.buckets = buckets.as_chunks().0;
        fields
    }

    pub const fn tuple(declared: &'static [Field]) -> Self {
        Self::new(Layout::Tuple, declared)
    }

    pub const fn newtype(declared: &'static [Field; 1]) -> Self {
        Self::new(Layout::Newtype, declared).inherit_lenient()
    }

    pub const fn unit() -> Self {
        Self::new(Layout::Unit, &[])
    }

    pub const fn with_held(mut self, show: ShowHeld, variant: usize) -> Self {
        self.held = Some((show, variant));
        self
    }

    pub const fn with_default(mut self, default: fn() -> Box<dyn Dynamic>) -> Self {
        self.default = Some(default);
        (self.custom_defaults, self.has_write_rules) = (true, true);
        self
    }

    pub const fn with_overrides(mut self, overrides: &'static [Override]) -> Self {
        self.overrides = overrides;
        (self.has_overrides, self.custom_defaults, self.has_write_rules) = (true, true, true);
        let mut rest = overrides;
        while let [change, tail @ ..] = rest {
            self.required =
                self.required + change.field.is_required() as usize - change.was_required as usize;
            rest = tail;
        }
        self
    }

    pub const fn with_members(mut self, members: &'static str) -> Self {
        self.members = members;
        self
    }

    /// `tag` is the key, and the struct's name.
    pub const fn with_tag(mut self, tag: &'static (&'static str, &'static str)) -> Self {
        (self.tag, self.has_write_rules) = (Some(tag), true);
        self
    }

    pub const fn allow_keys(mut self, keys: &'static [&'static str]) -> Self {
        (self.allowed_keys, self.has_allowed_keys) = (keys, true);
        self
    }

    pub const fn positional(mut self) -> Self {
        self.positional = true;
        self
    }

    pub const fn ignore_case(mut self) -> Self {
        self.any_case = true;
        self
    }

    pub const fn allow_unknown(mut self) -> Self {
        self.allow_unknown = true;
        self
    }

    pub const fn lenient(mut self) -> Self {
        self.lenient = true;
        self
    }
}

impl fmt::Debug for Fields {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.declared).finish()
    }
}
