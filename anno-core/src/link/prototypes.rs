//! The table that holds the prototypes of one kind: their sorted names, and their values in the same order.

use alloc::{sync::Arc, vec::Vec};
use core::ops::{Index, IndexMut};
use core::{fmt, iter::Zip, slice};

use super::Ref;
use super::directory::dangling;
use super::guard::found;
use crate::names::{SortedNames, compare_names, search};
use crate::{AnyRef, Reflect, Report};

/// The prototypes of one kind, by name and in name order.
///
/// They are read from a table keyed by name, or from a list if `T` has a field marked
/// `#[anno(name)]`, and are always written by name.
///
/// ```
/// use anno::{Prototypes, Ref, Reflect};
///
/// #[derive(Reflect)]
/// struct Item {
///     melts_into: Option<Ref<Item>>,
///     price: u32,
/// }
///
/// let json = r#"{"ore": {"melts_into": "plate"}, "plate": {"price": 5}}"#;
/// let mut items: Prototypes<Item> = anno::json::from_str(json)?;
/// anno::link(&mut items)?;
/// let plate = items["ore"].melts_into.as_ref().unwrap();
/// assert_eq!(items[plate].price, 5);
/// # Ok::<(), anno::Report>(())
/// ```
#[derive(Clone)]
pub struct Prototypes<T> {
    pub(crate) names: SortedNames,
    pub(crate) values: Vec<T>,
}

impl<T> Prototypes<T> {
    /// No prototypes.
    pub fn new() -> Self {
        Self { names: SortedNames::default(), values: Vec::new() }
    }

    /// How many prototypes there are.
    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The names in order.
    pub fn names(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator + Clone {
        self.names.iter().map(|name| &**name)
    }

    /// The prototypes in name order.
    pub fn values(&self) -> slice::Iter<'_, T> {
        self.values.iter()
    }

    /// Each name with its prototype, in name order.
    pub fn iter(&self) -> <&Self as IntoIterator>::IntoIter {
        self.into_iter()
    }

    /// Each name with its prototype to change, in name order.
    pub fn iter_mut(&mut self) -> impl DoubleEndedIterator<Item = (&str, &mut T)> + ExactSizeIterator {
        self.names.iter().map(|name| &**name).zip(&mut self.values)
    }
}

impl<T: Reflect> Prototypes<T> {
    fn search(&self, name: &str) -> Result<usize, usize> {
        search(&self.names, name, T::SHAPE.ignores_name_case())
    }

    #[inline]
    fn locate(&self, reference: &AnyRef) -> Result<usize, Report> {
        reference.linked_in(&self.names).map_or_else(|| self.locate_by_name(reference.name()), Ok)
    }

    fn locate_by_name(&self, name: &str) -> Result<usize, Report> {
        self.search(name).map_err(|_| {
            dangling(name, &[T::SHAPE], alloc::vec![T::SHAPE.name().into()], self.names[..].into()).into()
        })
    }

    /// The prototype with this name.
    pub fn get(&self, name: &str) -> Option<&T> {
        self.search(name).ok().map(|index| &self.values[index])
    }

    /// The prototype with this name, to change.
    pub fn get_mut(&mut self, name: &str) -> Option<&mut T> {
        self.search(name).ok().map(|index| &mut self.values[index])
    }

    /// Follows a reference. Fails if no prototype here has its name, where indexing would panic.
    #[inline]
    pub fn try_get(&self, reference: &Ref<T>) -> Result<&T, Report> {
        self.locate(&reference.any).map(|index| &self.values[index])
    }

    /// A linked reference to the prototype with this name.
    pub fn reference(&self, name: &str) -> Option<Ref<T>> {
        let index = self.search(name).ok()?;
        let mut reference = AnyRef::new(self.names[index].clone(), T::SHAPE);
        reference.link(&self.names[index], index);
        Some(Ref::typed(reference))
    }

    /// Adds a prototype, and gives back the one that it replaces.
    ///
    /// This takes linear time, so `collect` many at once. References stay right, and are fast again
    /// after the next [`link`](crate::link()).
    pub fn insert(&mut self, name: impl Into<Arc<str>>, prototype: T) -> Option<T> {
        let name = name.into();
        match self.search(&name) {
            Ok(index) => Some(core::mem::replace(&mut self.values[index], prototype)),
            Err(index) => {
                Arc::make_mut(&mut self.names).insert(index, name);
                self.values.insert(index, prototype);
                None
            }
        }
    }

    /// Takes a prototype out.
    pub fn remove(&mut self, name: &str) -> Option<T> {
        let index = self.search(name).ok()?;
        Arc::make_mut(&mut self.names).remove(index);
        Some(self.values.remove(index))
    }
}

impl<T> Default for Prototypes<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: fmt::Debug> fmt::Debug for Prototypes<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self).finish()
    }
}

impl<T: PartialEq> PartialEq for Prototypes<T> {
    fn eq(&self, other: &Self) -> bool {
        self.names == other.names && self.values == other.values
    }
}

impl<T: Eq> Eq for Prototypes<T> {}

/// Panics with the name if there is no such prototype.
impl<T: Reflect> Index<&Ref<T>> for Prototypes<T> {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, reference: &Ref<T>) -> &T {
        found(self.try_get(reference))
    }
}

impl<T: Reflect> IndexMut<&Ref<T>> for Prototypes<T> {
    #[track_caller]
    fn index_mut(&mut self, reference: &Ref<T>) -> &mut T {
        let index = found(self.locate(&reference.any));
        &mut self.values[index]
    }
}

/// Panics with the name if there is no such prototype.
impl<T: Reflect> Index<&str> for Prototypes<T> {
    type Output = T;

    #[track_caller]
    fn index(&self, name: &str) -> &T {
        &self.values[found(self.locate_by_name(name))]
    }
}

impl<'a, T> IntoIterator for &'a Prototypes<T> {
    type Item = (&'a str, &'a T);
    type IntoIter =
        Zip<core::iter::Map<slice::Iter<'a, Arc<str>>, fn(&Arc<str>) -> &str>, slice::Iter<'a, T>>;

    fn into_iter(self) -> Self::IntoIter {
        self.names.iter().map((|name| name) as fn(&Arc<str>) -> &str).zip(&self.values)
    }
}

/// Of two prototypes with one name the later stays, as in a map.
impl<N: Into<Arc<str>>, T: Reflect> FromIterator<(N, T)> for Prototypes<T> {
    fn from_iter<I: IntoIterator<Item = (N, T)>>(entries: I) -> Self {
        let order =
            |a: &(Arc<str>, T), b: &(Arc<str>, T)| compare_names(&a.0, &b.0, T::SHAPE.ignores_name_case());
        let mut entries: Vec<_> = entries.into_iter().map(|(name, value)| (name.into(), value)).collect();
        entries.reverse();
        entries.sort_by(order);
        entries.dedup_by(|a, b| order(a, b).is_eq());
        let (names, values) = entries.into_iter().unzip();
        Self { names: Arc::new(names), values }
    }
}
