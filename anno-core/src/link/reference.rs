//! The typed reference to a prototype.

use alloc::sync::Arc;
use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;

use crate::names::compare_names;
use crate::{AnyRef, Reflect};

/// Names a prototype of type `T`. It is written as that name.
///
/// After [`link`](crate::link()), following it into its [`Prototypes`](crate::Prototypes) is one
/// array index. In any other table, such as one from a reload, it finds the prototype of the same
/// name or nothing. It compares, orders and hashes by name.
///
/// ```
/// use anno::{Prototypes, Ref};
///
/// let prices: Prototypes<u32> = [("gear", 5), ("wire", 2)].into_iter().collect();
/// assert_eq!(prices[&Ref::new("gear")], 5);
/// assert!(prices.try_get(&Ref::new("plate")).is_err());
/// assert_eq!(anno::json::to_string(&Ref::<u32>::new("gear"))?, r#""gear""#);
/// # Ok::<(), anno::Report>(())
/// ```
pub struct Ref<T> {
    pub(crate) any: AnyRef,
    target: PhantomData<fn() -> T>,
}

impl<T: Reflect> Ref<T> {
    /// A reference that is not linked yet.
    pub fn new(name: impl Into<Arc<str>>) -> Self {
        Self::typed(AnyRef::new(name.into(), T::SHAPE))
    }
}

impl<T> Ref<T> {
    pub(crate) fn typed(any: AnyRef) -> Self {
        Self { any, target: PhantomData }
    }

    /// The prototype's name.
    pub fn name(&self) -> &str {
        self.any.name()
    }

    /// Whether the reference has been linked to some table.
    pub fn is_linked(&self) -> bool {
        self.any.is_linked()
    }
}

impl<T> Clone for Ref<T> {
    fn clone(&self) -> Self {
        Self::typed(self.any.clone())
    }
}

impl<T> fmt::Debug for Ref<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.any.fmt(f)
    }
}

impl<T> fmt::Display for Ref<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl<T> PartialEq for Ref<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.any.name, &other.any.name) || self.cmp(other).is_eq()
    }
}

impl<T> Eq for Ref<T> {}

impl<T> PartialOrd for Ref<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for Ref<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        compare_names(self.name(), other.name(), self.any.target().ignores_name_case())
    }
}

impl<T> Hash for Ref<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.any.canonical_name().hash(state);
    }
}
