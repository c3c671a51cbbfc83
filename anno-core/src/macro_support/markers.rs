//! The types that `rest`, `truncate` and `empty_is_none` apply to.

use alloc::collections::{BTreeMap, BTreeSet, VecDeque};
use alloc::{boxed::Box, rc::Rc, sync::Arc, vec::Vec};
use core::num::{NonZero, Saturating, Wrapping};

use crate::Ref;

/// A type that `rest` applies to.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot take the rest of the keys",
    label = "`rest` is for a map",
    note = "make the field a `BTreeMap<String, anno::Value>` or another map; for a struct's fields, write `flatten`"
)]
pub trait TakesRest {
    /// Does nothing; naming it is the check.
    fn __check() {}
}

/// A type that `truncate` changes.
#[diagnostic::on_unimplemented(
    message = "`truncate` would change nothing for `{Self}`",
    label = "this attribute is for integers, alone or in containers",
    note = "remove it; for a struct of your own, put `truncate` on its fields"
)]
pub trait Truncates {
    /// Does nothing; naming it is the check.
    fn __check() {}
}

/// A type that `empty_is_none` applies to.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an optional reference",
    label = "`empty_is_none` is for an `Option` of a `Ref`, or of an untagged enum or a wrapper that holds one",
    note = "make the field an `Option<Ref<..>>`, or remove the attribute"
)]
pub trait OptionalName {
    /// Does nothing; naming it is the check.
    fn __check() {}
}

/// A reference, or a type that may be written as one.
pub trait MayBeName {}

macro_rules! mark {
    ($marker:ident: $($(#[$only:meta])* [$($generics:tt)*] $ty:ty),* $(,)?) => {$(
        $(#[$only])*
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $marker for $ty {}
    )*};
}

mark! {
    TakesRest:
    [K, T] BTreeMap<K, T>,
    #[cfg(feature = "std")] [K, T, S] std::collections::HashMap<K, T, S>,
    #[cfg(feature = "indexmap")] [K, T, S] indexmap::IndexMap<K, T, S>,
}

mark!(OptionalName: [T: MayBeName] Option<T>);
mark!(MayBeName: [T] Ref<T>, [T: MayBeName] Box<T>);

macro_rules! integers {
    ($($ty:ty),*) => {
        mark!(Truncates: $([] $ty, [] NonZero<$ty>),*);
    };
}

integers!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);

mark! {
    Truncates:
    [T: Truncates] Option<T>,
    [T: Truncates] Box<T>,
    [T: Truncates] Rc<T>,
    [T: Truncates] Arc<T>,
    [T: Truncates] Wrapping<T>,
    [T: Truncates] Saturating<T>,
    [T: Truncates] Vec<T>,
    [T: Truncates] VecDeque<T>,
    [T: Truncates] Box<[T]>,
    [T: Truncates, const N: usize] [T; N],
    [T: Truncates] BTreeSet<T>,
    [K, T: Truncates] BTreeMap<K, T>,
    // What a tuple holds is not checked, since any one of its items may be the integer.
    [A] (A,),
    [A, B] (A, B),
    [A, B, C] (A, B, C),
    [A, B, C, D] (A, B, C, D),
    #[cfg(feature = "std")] [T: Truncates, S] std::collections::HashSet<T, S>,
    #[cfg(feature = "std")] [K, T: Truncates, S] std::collections::HashMap<K, T, S>,
    #[cfg(feature = "indexmap")] [T: Truncates, S] indexmap::IndexSet<T, S>,
    #[cfg(feature = "indexmap")] [K, T: Truncates, S] indexmap::IndexMap<K, T, S>,
    #[cfg(feature = "smallvec")] [T: Truncates, const N: usize] smallvec::SmallVec<[T; N]>,
    #[cfg(feature = "glam")] [] glam::IVec2,
    #[cfg(feature = "glam")] [] glam::IVec3,
    #[cfg(feature = "glam")] [] glam::IVec4,
    #[cfg(feature = "glam")] [] glam::UVec2,
    #[cfg(feature = "glam")] [] glam::UVec3,
    #[cfg(feature = "glam")] [] glam::UVec4,
}
