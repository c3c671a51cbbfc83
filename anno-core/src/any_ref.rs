//! A reference with its target's type erased.

use alloc::{borrow::Cow, sync::Arc};
use core::fmt;

use crate::names::{canonical, compare_names, search};
use crate::shape::Shape;

/// A [`Ref`](crate::Ref) to any type, as a backend sees it.
//
// Linking replaces `name` with a clone of the `Arc` that the table of prototypes holds at `index`. So if a table's
// name at `index` is the same pointer, the index is valid for that table, however the table has changed.
#[derive(Clone)]
pub struct AnyRef {
    pub(crate) name: Arc<str>,
    index: usize,
    target: &'static Shape,
}

impl AnyRef {
    const UNLINKED: usize = usize::MAX;

    pub(crate) fn new(name: Arc<str>, target: &'static Shape) -> Self {
        Self { name, index: Self::UNLINKED, target }
    }

    /// The prototype's name.
    #[inline]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name, in lower case if the target ignores the case of names.
    #[inline]
    pub fn canonical_name(&self) -> Cow<'_, str> {
        canonical(&self.name, self.target.ignores_name_case())
    }

    /// The type that the reference leads to.
    pub fn target(&self) -> &'static Shape {
        self.target
    }

    pub(crate) fn is_linked(&self) -> bool {
        self.index != Self::UNLINKED
    }

    pub(crate) fn link(&mut self, name: &Arc<str>, index: usize) {
        (self.name, self.index) = (name.clone(), index);
    }

    /// The index in `names`, if the reference was linked to them.
    #[inline]
    pub(crate) fn linked_in(&self, names: &[Arc<str>]) -> Option<usize> {
        names.get(self.index).is_some_and(|name| Arc::ptr_eq(name, &self.name)).then_some(self.index)
    }

    /// Searches `names`, the sorted names of prototypes of type `of`, for this reference's name.
    pub(crate) fn search_in(&self, names: &[Arc<str>], of: &Shape) -> Option<usize> {
        let index = search(names, &self.name, of.ignores_name_case()).ok()?;
        compare_names(&names[index], &self.name, self.target.ignores_name_case()).is_eq().then_some(index)
    }
}

impl fmt::Debug for AnyRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Ref({:?})", self.name)
    }
}
