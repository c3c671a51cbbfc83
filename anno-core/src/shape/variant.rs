//! The description of an enum: its variants, and how the input says which one it is.

use core::{any::Any, fmt};

use super::index::{Buckets, HashedKey, Spellings};
use super::{Fields, spells};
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
    /// The name stands under one key, and the variant's value or fields under another.
    Adjacent {
        /// The key of the name.
        tag: &'static str,
        /// The key of the rest, which a unit variant does not have.
        content: &'static str,
    },
    /// Each variant is its [number](Variant::number).
    Number,
}

/// Describes an enum.
pub struct Enum {
    variants: &'static [Variant],
    buckets: &'static Buckets,
    tagging: Tagging,
    any_case: bool,
    pub(crate) default: Option<usize>,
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

    /// The key under which the variant's name stands, if there is one.
    #[inline]
    pub const fn tag(&self) -> Option<&'static str> {
        if let Tagging::Tag(tag) | Tagging::Adjacent { tag, .. } = self.tagging { Some(tag) } else { None }
    }

    /// The variant of a table that has no tag.
    pub fn default_variant(&self) -> Option<&'static Variant> {
        self.default.map(|index| &self.variants[index])
    }

    pub(crate) fn is_tag(&self, key: &[u8]) -> bool {
        self.tag().is_some_and(|tag| spells(key, tag, self.any_case))
    }

    #[doc(hidden)]
    pub const fn with_default(mut self, variant: usize) -> Self {
        self.default = Some(variant);
        self
    }

    #[doc(hidden)]
    pub const fn new(
        variants: &'static [Variant],
        buckets: &'static [u8],
        tagging: Tagging,
        any_case: bool,
    ) -> Self {
        Self { variants, buckets: buckets.as_chunks().0, tagging, any_case, default: None }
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
    pub(super) fields: &'static Fields,
    docs: &'static str,
    annotations: Annotations,
    number: Option<i64>,
    is_tick: bool,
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

    /// The discriminant, if the enum is `numbered`.
    #[inline]
    pub const fn number(&self) -> Option<i64> {
        self.number
    }

    /// Whether the variant is marked `tick`: the event by which scripts' timers count.
    #[inline]
    pub const fn is_tick(&self) -> bool {
        self.is_tick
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
        Self { names: Spellings::new(name), fields, docs: "", annotations: &[], number: None, is_tick: false }
    }

    /// A variant with no fields, which shares its empty table with all others.
    pub const fn unit(name: &'static str) -> Self {
        static NO_FIELDS: Fields = Fields::unit();
        Self::new(name, &NO_FIELDS)
    }

    #[track_caller]
    pub const fn with_number(mut self, number: i128) -> Self {
        assert!(number == number as i64 as i128, "the number of a variant must fit in an `i64`");
        self.number = Some(number as i64);
        self
    }

    pub const fn tick(mut self) -> Self {
        self.is_tick = true;
        self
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
