use core::{any::Any, fmt};

use super::Fields;
use super::index::{HashedKey, Indexed, Spellings, refuse_key};
use crate::annotation::{self, Annotations};

/// How an enum says which variant it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tagging {
    /// A unit variant is its name, and any other is `{Name = ..}`.
    ByName,
    /// The name stands under this key, beside the variant's fields.
    Tag(&'static str),
    /// The first variant that fits. A unit variant is still its name.
    Untagged,
}

/// Describes an enum.
pub struct Enum {
    variants: &'static [Variant],
    buckets: &'static [u16],
    tagging: Tagging,
    any_case: bool,
}

impl Enum {
    /// The variants in declaration order.
    #[inline]
    pub const fn variants(&self) -> &'static [Variant] {
        self.variants
    }

    /// How the variant is written.
    #[inline]
    pub const fn tagging(&self) -> Tagging {
        self.tagging
    }

    /// Whether variant names and the tag's key match in any ASCII case.
    #[inline]
    pub const fn ignores_case(&self) -> bool {
        self.any_case
    }

    pub(crate) fn find(&self, name: &[u8]) -> Option<usize> {
        let key = HashedKey::new(name);
        (0..)
            .map_while(|attempt| key.candidate(self.buckets, attempt))
            .find(|&index| self.variants[index].names.matches(&key, self.any_case))
    }

    pub(crate) fn is_tag(&self, key: &[u8]) -> bool {
        matches!(self.tagging, Tagging::Tag(tag)
            if key == tag.as_bytes() || (self.any_case && key.eq_ignore_ascii_case(tag.as_bytes())))
    }

    #[track_caller]
    pub(super) const fn assert_distinct_keys(&self) {
        let mut rest = self.variants;
        while let [variant, tail @ ..] = rest {
            variant.fields.assert_distinct_keys();
            if let Tagging::Tag(tag) = self.tagging
                && variant.fields.has_key(tag, self.any_case)
            {
                refuse_key("the tag `", tag, "` is also the key of a field; rename one of them");
            }
            rest = tail;
        }
    }

    #[doc(hidden)]
    pub const fn new<const N: usize, const BUCKETS: usize>(
        indexed: &'static Indexed<Variant, N, BUCKETS>,
        tagging: Tagging,
        any_case: bool,
    ) -> Self {
        Self { variants: &indexed.items, buckets: &indexed.buckets, tagging, any_case }
    }
}

impl fmt::Debug for Enum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.variants).finish()
    }
}

/// One variant of an enum.
pub struct Variant {
    pub(super) names: Spellings,
    fields: &'static Fields,
    docs: &'static str,
    annotations: Annotations,
}

impl Variant {
    /// The name that is written, after `rename` and `rename_all`.
    #[inline]
    pub const fn name(&self) -> &'static str {
        self.names.written
    }

    /// The other names that are read.
    pub const fn aliases(&self) -> &'static [&'static str] {
        self.names.aliases
    }

    /// The variant's fields. Under a tag, a variant that holds one struct has it as a flattened field.
    #[inline]
    pub const fn fields(&self) -> &'static Fields {
        self.fields
    }

    /// The variant's doc comment.
    pub const fn docs(&self) -> &'static str {
        self.docs
    }

    /// The annotation of type `A` on the variant.
    pub fn get<A: Any>(&self) -> Option<&'static A> {
        annotation::find(self.annotations)
    }
}

#[doc(hidden)]
impl Variant {
    pub const fn new(name: &'static str, fields: &'static Fields) -> Self {
        Self { names: Spellings::new(name), fields, docs: "", annotations: &[] }
    }

    pub const fn with_aliases(mut self, aliases: &'static [&'static str]) -> Self {
        self.names.aliases = aliases;
        self
    }

    pub const fn with_docs(mut self, docs: &'static str) -> Self {
        self.docs = docs;
        self
    }

    pub const fn with_annotations(mut self, annotations: Annotations) -> Self {
        self.annotations = annotations;
        self
    }
}

impl fmt::Debug for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?}", self.name(), self.fields)
    }
}
