//! The keys of a struct's table that name no field: its tag, those that it passes over, and the rest.

use alloc::vec::Vec;

use super::{Enum, Field, Fields, FoundField};

impl Fields {
    /// The key and the name of a struct that has a `tag` of its own.
    ///
    /// It counts only where the struct stands alone, and not where it is flattened or held under an enum's tag.
    #[inline]
    pub const fn tag(&self) -> Option<(&'static str, &'static str)> {
        self.tag.copied()
    }

    /// The keys that `allow_unknown(..)` lists, here or on a flattened parent.
    pub fn allowed_keys(&self) -> Vec<&'static str> {
        let inherited = self.declared().iter().filter_map(Field::flattened).flat_map(Self::allowed_keys);
        self.allowed_keys.iter().copied().chain(inherited).collect()
    }

    /// The written keys that mean something here, for suggestions. `tag` is that of an enum around the fields.
    pub(crate) fn known_keys(&'static self, tag: Option<&'static str>) -> Vec<&'static str> {
        let mut keys: Vec<_> = self.flat().iter().map(|field| field.key()).collect();
        keys.extend(tag.or(self.tag().map(|(key, _)| key)));
        keys.extend(self.allowed_keys());
        for (_, choices) in self.flattened_enums() {
            keys.extend(choices.tag());
            keys.extend(choices.content_key());
            keys.extend(choices.fields_beside_tag().flat_map(|fields| fields.known_keys(None)));
        }
        keys
    }

    pub(crate) fn allows_key(&self, key: &[u8], any_case: bool) -> bool {
        let any_case = any_case || self.any_case;
        let mut parents = self.declared().iter().filter_map(Field::flattened);
        self.has_allowed_keys
            && (self.allowed_keys.iter().any(|allowed| spells(key, allowed, any_case))
                || parents.any(|parent| parent.allows_key(key, any_case)))
    }

    pub(crate) fn is_own_tag(&self, key: &[u8]) -> bool {
        self.tag.is_some_and(|(tag, _)| spells(key, tag, self.any_case))
    }

    /// The `rest` field, here or in a flattened parent.
    pub(crate) fn find_rest(&self) -> Option<FoundField> {
        if !self.has_rest {
            return None;
        }
        self.declared().iter().enumerate().find_map(|(index, field)| match field.flattened() {
            None => field.is_rest().then_some(FoundField { field, slot: index, lenient: self.lenient }),
            Some(parent) => parent.find_rest().map(|found| FoundField {
                slot: self.first_slot_of(index) + found.slot,
                lenient: found.lenient || self.lenient,
                ..found
            }),
        })
    }

    /// Whether `key` means something here, so that it cannot go into a `rest` field. `tagged` is the
    /// enum whose tag stands among these fields.
    pub(crate) fn reserves(&self, key: &str, tagged: Option<&Enum>) -> bool {
        self.has_own_key(key.as_bytes(), tagged) || self.enum_for(key.as_bytes()).is_some()
    }

    /// As [`reserves`](Self::reserves), without the keys of flattened enums.
    pub(crate) fn has_own_key(&self, key: &[u8], tagged: Option<&Enum>) -> bool {
        self.find(key).is_some()
            || tagged.is_some_and(|choices| choices.is_tag(key))
            || self.is_own_tag(key)
            || self.allows_key(key, false)
    }
}

/// Whether `given` is `word`, in any ASCII case if that is allowed.
#[inline]
pub(crate) fn spells(given: &[u8], word: &str, any_case: bool) -> bool {
    given == word.as_bytes() || (any_case && given.eq_ignore_ascii_case(word.as_bytes()))
}

/// Whether `key` is a comment in a JSON file, or names its schema.
pub(crate) fn is_comment_key(key: &[u8]) -> bool {
    key.starts_with(b"//") || key == b"$schema"
}
