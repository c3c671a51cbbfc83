//! The attributes of a field that change how its type is read, such as `lenient`, as bit flags.

/// A set of those attributes. Each reading function gets it as an argument.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Mode(u8);

impl Mode {
    pub(crate) const PLAIN: Self = Self(0);
    pub(crate) const SINGLE_OR_LIST: Self = Self(1);
    pub(crate) const SPARSE: Self = Self(2);
    pub(crate) const LENIENT: Self = Self(4);
    pub(crate) const TRUNCATE: Self = Self(8);
    pub(crate) const EMPTY_IS_NONE: Self = Self(16);
    /// Not an attribute. It has a message describe what a running script may give.
    pub(crate) const OF_SCRIPT: Self = Self(32);

    #[inline]
    pub(crate) const fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    #[inline]
    pub(crate) const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline]
    pub(crate) const fn lenient_if(self, lenient: bool) -> Self {
        if lenient { self.with(Self::LENIENT) } else { self }
    }

    /// What a container passes on to its items.
    #[inline]
    pub(crate) const fn for_items(self) -> Self {
        Self(self.0 & (Self::LENIENT.0 | Self::TRUNCATE.0 | Self::OF_SCRIPT.0))
    }

    /// What a union passes on to its variants.
    #[inline]
    pub(crate) const fn for_variants(self) -> Self {
        Self(self.0 & Self::OF_SCRIPT.0)
    }

    /// What a map passes on to its keys, which are never truncated.
    #[inline]
    pub(crate) const fn for_keys(self) -> Self {
        Self(self.0 & Self::LENIENT.0)
    }
}
