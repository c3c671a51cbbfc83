//! Finds colliding keys at compile time, where `flatten` joins the fields of types that the derive sees one at a
//! time.
//!
//! A collision is a panic in the constant that builds the shape, which rustc shows as a compile error.

use super::field::flag;
use super::index::{HashedKey, refuse_key};
use super::inherited::are_equal;
use super::{Enum, Field, Fields, Tagging};

impl Fields {
    /// Whether `key` could be taken for one of these fields.
    pub(super) const fn has_key(&self, key: &str, any_case: bool) -> bool {
        self.find_key(&HashedKey::new(key.as_bytes()), any_case).is_some()
    }

    /// Panics if two fields have one key. The derive has already compared the declared keys with each other.
    #[track_caller]
    pub(super) const fn assert_distinct_keys(&self) {
        if let Some(first) = self.parent(self.first_parent) {
            // Walking a long chain of parents again at every level would take seconds to compile.
            let checked = if self.any_case && !first.any_case { None } else { Some(first) };
            let is_only = matches!(self.first_parent, Some(index) if index == self.last_parent);
            if !is_only || checked.is_none() || first.may_share_a_key(self.declared) {
                self.assert_keys_find_own_slots(self, 0, false, checked);
            }
            if self.has_rest && self.count_rests() > 1 {
                panic!("two fields take the `rest` of the keys through `flatten`; remove one of them");
            }
        }
        if self.has_enums {
            self.assert_enums_fit(self);
        }
        if let Some((tag, _)) = self.tag()
            && self.has_key(tag, false)
        {
            refuse_key("the tag `", tag, "` is also the key of a field; rename one of them");
        }
    }

    /// Whether one of `others` may have a key of these fields or of their parents. It compares only stored
    /// hashes, which rustc interprets fifty times faster than it does the exact search.
    const fn may_share_a_key(&self, others: &[Field]) -> bool {
        let (mut rest, mask) = (others, self.buckets.len() - 1);
        while let [other, tail @ ..] = rest {
            rest = tail;
            if other.flags & flag::ALIASED != 0 {
                return true;
            }
            let mut probe = other.hash as usize & mask;
            while let [low, high] = self.buckets[probe]
                && low | high != 0
            {
                let field = &self.declared[(low as usize | (high as usize) << 8) - 1];
                if field.hash == other.hash || field.flags & flag::ALIASED != 0 {
                    return true;
                }
                probe = (probe + 1) & mask;
            }
        }
        let mut next = self.first_parent;
        while let (Some(index), Some(parent)) = (next, self.parent(next)) {
            if parent.may_share_a_key(others) {
                return true;
            }
            next = self.parent_after(index);
        }
        false
    }

    const fn count_rests(&self) -> usize {
        let (mut rest, mut count) = (self.declared(), 0);
        while let [field, tail @ ..] = rest {
            count +=
                (field.is_rest() || matches!(field.flattened(), Some(parent) if parent.has_rest)) as usize;
            rest = tail;
        }
        count
    }

    /// Panics unless each key of these fields, looked up from `root`, finds its own slot. `base` is the first of
    /// those slots.
    ///
    /// `checked` is the first parent, whose keys were checked against each other when it was compiled. It is
    /// not walked again, and only must not have one of the declared keys.
    #[track_caller]
    const fn assert_keys_find_own_slots(
        &self,
        root: &Self,
        base: usize,
        any_case: bool,
        checked: Option<&Self>,
    ) {
        let any_case = any_case || self.any_case;
        let (mut index, mut parent_base) = (0, base + self.declared().len());
        while index < self.declared().len() {
            let field = &self.declared()[index];
            if let Some(parent) = field.flattened() {
                if checked.is_none() || parent_base != self.declared().len() {
                    parent.assert_keys_find_own_slots(root, parent_base, any_case, None);
                }
                parent_base += parent.slots;
            } else if field.has_key() {
                let mut n = 0;
                while let Some(key) = field.names().nth(n) {
                    let found = root.find_key(&HashedKey::new(key.as_bytes()), any_case);
                    if !matches!(found, Some(found) if found.slot == base + index)
                        || matches!(checked, Some(parent) if parent.has_key(key, any_case))
                    {
                        refuse_key(
                            "two fields have the key `",
                            key,
                            "` through `flatten`; rename one of them. To change the parent's field, remove the child's \
                             and write `default(field = ..)`, `required(field)` or `range(field = ..)` beside \
                             `flatten`. For another type in each child, make it a type parameter of the parent",
                        );
                    }
                    n += 1;
                }
            }
            index += 1;
        }
    }
}

impl Enum {
    #[track_caller]
    pub(super) const fn assert_distinct_keys(&self) {
        let mut rest = self.variants();
        while let [variant, tail @ ..] = rest {
            rest = tail;
            if variant.fields.slots == 0 {
                continue;
            }
            variant.fields().assert_distinct_keys();
            if let Tagging::Tag(tag) = self.tagging()
                && (variant.fields().has_key(tag, self.ignores_case())
                    || variant.fields().count_enums_with(tag) > 0)
            {
                refuse_key("the tag `", tag, "` is also the key of a field; rename one of them");
            }
            if let (Tagging::Tag(tag), [held]) = (self.tagging(), variant.fields().declared())
                && let Some(held) = held.flattened()
                && let Some((own_tag, name)) = held.tag()
                && are_equal(variant.fields().declared()[0].key().as_bytes(), b"0")
                && are_equal(own_tag.as_bytes(), tag.as_bytes())
                && !variant.names.matches(&HashedKey::new(name.as_bytes()), self.ignores_case())
            {
                refuse_key(
                    "a struct calls itself `",
                    name,
                    "`, but the variant that holds it has another name; `rename` one of them",
                );
            }
        }
    }
}
