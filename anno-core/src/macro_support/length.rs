//! The `len` attribute.

use alloc::collections::{BTreeMap, BTreeSet, VecDeque};
use alloc::{borrow::Cow, boxed::Box, format, rc::Rc, string::String, sync::Arc, vec::Vec};
use core::ops::RangeBounds;

use super::bounds::erased_range;
use crate::shape::Range;
use crate::{Prototypes, words};

/// A type that `len` applies to.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no length that could vary",
    label = "`len` is for a list, a set, a map, a string, `Prototypes`, or an `Option` of one",
    note = "bound a number with `range`, and check any other type with `#[anno(validate = ..)]`"
)]
pub trait Length {
    /// What is counted, in the singular.
    const __UNIT: &'static str;

    /// The length, unless the value is `None`.
    fn __len(&self) -> Option<usize>;

    /// The range, for shapes.
    fn __range(range: impl LengthRange) -> Range {
        erased_range(&range)
    }

    /// Checks the length against the range.
    fn __within(&self, range: impl LengthRange) -> Result<(), String> {
        match self.__len() {
            Some(len) if !range.contains(&len) => {
                let (min, max) = erased_range(&range).lengths();
                Err(format!("expected {}, found {len}", words::lengths(min, max, Self::__UNIT)))
            }
            _ => Ok(()),
        }
    }
}

/// The value of a `len` attribute.
#[diagnostic::on_unimplemented(
    message = "this is not a range of lengths",
    label = "write `a..=b`, `a..b`, `a..` or `..=b` with whole numbers, and `n..=n` for exactly `n`"
)]
pub trait LengthRange: RangeBounds<usize> {}

#[diagnostic::do_not_recommend]
impl<R: RangeBounds<usize>> LengthRange for R {}

macro_rules! lengths {
    ($unit:literal, |$this:ident| $len:expr; $($(#[$only:meta])* [$($generics:tt)*] $ty:ty),* $(,)?) => {$(
        $(#[$only])*
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Length for $ty {
            const __UNIT: &'static str = $unit;

            fn __len(&self) -> Option<usize> {
                let $this = self;
                Some($len)
            }
        }
    )*};
}

lengths!("character", |text| text.chars().count(); [] String, [] str, [] Cow<'static, str>);
lengths!("prototype", |prototypes| prototypes.len(); [T] Prototypes<T>);
lengths! {
    "item", |list| list.len();
    [T] Vec<T>,
    [T] VecDeque<T>,
    [T] [T],
    [T] BTreeSet<T>,
    #[cfg(feature = "std")] [T, S] std::collections::HashSet<T, S>,
    #[cfg(feature = "indexmap")] [T, S] indexmap::IndexSet<T, S>,
    #[cfg(feature = "smallvec")] [T, const N: usize] smallvec::SmallVec<[T; N]>,
}
lengths! {
    "key", |map| map.len();
    [K, T] BTreeMap<K, T>,
    #[cfg(feature = "std")] [K, T, S] std::collections::HashMap<K, T, S>,
    #[cfg(feature = "indexmap")] [K, T, S] indexmap::IndexMap<K, T, S>,
}

#[diagnostic::do_not_recommend]
impl<T: Length> Length for Option<T> {
    const __UNIT: &'static str = T::__UNIT;

    fn __len(&self) -> Option<usize> {
        self.as_ref()?.__len()
    }
}

macro_rules! pointers {
    ($($pointer:ident),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Length + ?Sized> Length for $pointer<T> {
            const __UNIT: &'static str = T::__UNIT;

            fn __len(&self) -> Option<usize> {
                T::__len(self)
            }
        }
    )*};
}

pointers!(Box, Rc, Arc);
