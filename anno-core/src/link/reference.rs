use alloc::{borrow::Cow, sync::Arc};
use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;

use super::names::{canonical, compare_names, search};
use crate::Reflect;
use crate::dynamic::view::{View, ViewMut};
use crate::read::{Mode, Reader};
use crate::shape::{Kind, Shape, ShapeRef};
use crate::visit::Visitor;

/// A [`Ref`] to any type, as a backend sees it.
//
// Linking makes `name` the very allocation that the table holds at `index`. Comparing the two
// pointers then proves that the index is right, whichever table is asked and however it has changed.
#[derive(Clone)]
pub struct AnyRef {
    name: Arc<str>,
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

    pub(super) fn is_linked(&self) -> bool {
        self.index != Self::UNLINKED
    }

    pub(super) fn link(&mut self, name: &Arc<str>, index: usize) {
        (self.name, self.index) = (name.clone(), index);
    }

    /// The index in `names`, if the reference was linked to them.
    #[inline]
    pub(super) fn linked_in(&self, names: &[Arc<str>]) -> Option<usize> {
        names.get(self.index).is_some_and(|name| Arc::ptr_eq(name, &self.name)).then_some(self.index)
    }

    /// The index in `names`, which are those of prototypes of type `of`.
    pub(super) fn search_in(&self, names: &[Arc<str>], of: &Shape) -> Option<usize> {
        let index = search(names, &self.name, of.ignores_name_case()).ok()?;
        compare_names(&names[index], &self.name, self.target.ignores_name_case()).is_eq().then_some(index)
    }
}

impl fmt::Debug for AnyRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Ref({:?})", self.name)
    }
}

/// Names a prototype of type `T`. It is written as that name.
///
/// After [`link`](crate::link()), following it into its [`Prototypes`](crate::Prototypes) is one
/// array index. In any other table, such as one from a reload, it finds the prototype of the same
/// name or nothing. It compares, orders and hashes by name.
pub struct Ref<T> {
    any: AnyRef,
    target: PhantomData<fn() -> T>,
}

impl<T: Reflect> Ref<T> {
    /// A reference that is not linked yet.
    pub fn new(name: impl Into<Arc<str>>) -> Self {
        Self::typed(AnyRef::new(name.into(), T::SHAPE))
    }
}

impl<T> Ref<T> {
    pub(super) fn typed(any: AnyRef) -> Self {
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

    /// The reference with its type erased.
    pub fn as_any_ref(&self) -> &AnyRef {
        &self.any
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
        compare_names(self.name(), other.name(), self.any.target.ignores_name_case())
    }
}

impl<T> Hash for Ref<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.any.canonical_name().hash(state);
    }
}

impl<T: Reflect> Reflect for Ref<T> {
    const SHAPE: &'static Shape = &Shape::new::<Self>("Ref", Kind::Ref(ShapeRef::of::<T>()));

    fn __read(reader: &mut Reader<'_>, _: Mode) -> Option<Self> {
        reader.reference(Self::SHAPE, T::SHAPE).map(Self::typed)
    }

    #[inline]
    fn __visit<V: Visitor>(&self, visitor: &mut V) {
        visitor.reference(&self.any);
    }

    fn __view(&self) -> View<'_> {
        View::Ref(&self.any)
    }

    fn __view_mut(&mut self) -> ViewMut<'_> {
        ViewMut::Ref(&mut self.any)
    }
}
