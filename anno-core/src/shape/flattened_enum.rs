//! Which keys of a struct's table belong to a tagged enum that the struct flattens.
//!
//! The enum's field has one slot, as a plain field does, and no key. The tag and the keys of all variants belong to
//! the enum, whichever variant the input names.

use alloc::vec::Vec;

use super::index::refuse_key;
use super::{Enum, Fields, FoundField, Tagging, Variant, spells};

impl Fields {
    /// Each flattened enum with its field, here or in a flattened parent.
    pub(crate) fn flattened_enums(&self) -> Vec<(FoundField, &'static Enum)> {
        let mut enums = Vec::new();
        for (index, field) in self.declared().iter().enumerate().filter(|_| self.has_enums) {
            if let Some(choices) = field.flattened_enum() {
                enums.push((FoundField { field, slot: index, lenient: false }, choices));
            } else if let Some(parent) = field.flattened() {
                enums.extend(parent.flattened_enums().into_iter().map(|(found, choices)| {
                    (FoundField { slot: self.first_slot_of(index) + found.slot, ..found }, choices)
                }));
            }
        }
        enums
    }

    /// The field of the flattened enum that has `key`.
    pub(crate) fn enum_for(&self, key: &[u8]) -> Option<FoundField> {
        let mut enums = self.flattened_enums().into_iter();
        enums.find(|(_, choices)| choices.has_key(key)).map(|(found, _)| found)
    }

    /// Refuses a flattened enum of these fields that has a key in common with the rest of `root`.
    #[track_caller]
    pub(super) const fn assert_enums_fit(&self, root: &Self) {
        let mut rest = self.declared();
        while let [field, tail @ ..] = rest {
            rest = tail;
            if let Some(parent) = field.flattened() {
                parent.assert_enums_fit(root);
            } else if let Some(choices) = field.flattened_enum() {
                choices.assert_keys_are_unique_in(root);
            }
        }
    }

    /// How many fields, tags and flattened enums have `key`.
    pub(super) const fn count_owners(&self, key: &str) -> usize {
        let is_tag = matches!(self.tag(), Some((tag, _)) if is_spelt(key, tag));
        self.has_key(key, false) as usize + is_tag as usize + self.count_enums_with(key)
    }

    pub(super) const fn count_enums_with(&self, key: &str) -> usize {
        let (mut rest, mut count) = (self.declared(), 0);
        while self.has_enums
            && let [field, tail @ ..] = rest
        {
            rest = tail;
            if let Some(parent) = field.flattened() {
                count += parent.count_enums_with(key);
            } else if let Some(choices) = field.flattened_enum() {
                count += choices.declares(key) as usize;
            }
        }
        count
    }

    /// These fields are a variant of a flattened enum. Panics if one of their keys also belongs to something else in
    /// `root`.
    #[track_caller]
    const fn assert_keys_are_unique_in(&self, root: &Self) {
        if self.has_rest {
            panic!("a variant of a flattened enum cannot have `rest`; move it to the struct around the enum");
        }
        let mut rest = self.declared();
        while let [field, tail @ ..] = rest {
            rest = tail;
            if let Some(parent) = field.flattened() {
                parent.assert_keys_are_unique_in(root);
            } else if let Some(choices) = field.flattened_enum() {
                choices.assert_keys_are_unique_in(root);
            } else {
                let mut n = 0;
                while let Some(key) = field.names().nth(n) {
                    assert_one_owner(key, root);
                    n += 1;
                }
            }
        }
    }
}

impl Enum {
    /// The key beside the tag under which a variant's value stands, if the enum has `content`.
    pub(crate) const fn content_key(&self) -> Option<&'static str> {
        if let Tagging::Adjacent { content, .. } = self.tagging() { Some(content) } else { None }
    }

    /// The variants whose fields stand beside the tag.
    const fn variants_beside_tag(&self) -> &'static [Variant] {
        if let Tagging::Tag(_) = self.tagging() { self.variants() } else { &[] }
    }

    /// The fields of each variant, if they stand beside the tag.
    pub(crate) fn fields_beside_tag(&self) -> impl Iterator<Item = &'static Fields> + use<> {
        self.variants_beside_tag().iter().map(Variant::fields)
    }

    /// Whether the table of some variant can have `key`.
    fn has_key(&self, key: &[u8]) -> bool {
        self.is_tag(key)
            || self.content_key().is_some_and(|content| spells(key, content, self.ignores_case()))
            || (self.fields_beside_tag())
                .any(|fields| fields.has_own_key(key, None) || fields.enum_for(key).is_some())
    }

    /// As [`has_key`](Self::has_key), at compile time, and without the keys that are only passed over.
    const fn declares(&self, key: &str) -> bool {
        let mut rest = self.variants_beside_tag();
        while let [variant, tail @ ..] = rest {
            rest = tail;
            if variant.fields().count_owners(key) > 0 {
                return true;
            }
        }
        matches!(self.tag(), Some(tag) if is_spelt(key, tag))
            || matches!(self.content_key(), Some(content) if is_spelt(key, content))
    }

    #[track_caller]
    const fn assert_keys_are_unique_in(&self, root: &Fields) {
        if let Some(tag) = self.tag() {
            assert_one_owner(tag, root);
        }
        if let Some(content) = self.content_key() {
            assert_one_owner(content, root);
        }
        let mut rest = self.variants_beside_tag();
        while let [variant, tail @ ..] = rest {
            rest = tail;
            variant.fields().assert_keys_are_unique_in(root);
        }
    }
}

const fn is_spelt(key: &str, word: &str) -> bool {
    super::inherited::are_equal(key.as_bytes(), word.as_bytes())
}

#[track_caller]
const fn assert_one_owner(key: &str, root: &Fields) {
    if root.count_owners(key) > 1 {
        refuse_key(
            "a flattened enum has the key `",
            key,
            "`, and so does something beside it; rename one of them",
        );
    }
}
