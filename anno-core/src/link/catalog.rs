//! The names of loaded prototypes, for references that are read after the data itself.

use alloc::{boxed::Box, string::String, sync::Arc, vec::Vec};
use core::fmt;

use super::directory::dangling;
use super::kinds::kinds_counting_from;
use crate::erased::Dynamic;
use crate::log::Draft;
use crate::names::SortedNames;
use crate::shape::Shape;
use crate::{AnyRef, Path, Report, Segment};

/// Which prototypes some data has, without borrowing it. It is cheap to clone.
///
/// With [`Options::catalog`](crate::Options::catalog), the references in a later read or edit are checked against the
/// loaded prototypes and linked to them.
///
/// ```
/// use anno::{Catalog, Options, Prototypes, Ref};
///
/// let prices: Prototypes<u32> = anno::json::from_str(r#"{"gear": 5}"#)?;
/// let options = Options::new().catalog(Catalog::of(&prices));
/// let cargo = anno::json::from_str_with::<Vec<Ref<u32>>>(r#"["gear"]"#, &options)?.value;
/// assert!(cargo[0].is_linked());
/// assert!(anno::json::from_str_with::<Vec<Ref<u32>>>(r#"["gaer"]"#, &options).is_err());
/// # Ok::<(), anno::Report>(())
/// ```
#[derive(Clone)]
pub struct Catalog(Arc<[KnownKind]>);

struct KnownKind {
    kind: String,
    path: Path,
    shape: &'static Shape,
    families: Vec<&'static Shape>,
    names: SortedNames,
}

impl Catalog {
    /// The prototypes that `data` has now.
    pub fn of(data: &dyn Dynamic) -> Self {
        let tables = kinds_counting_from(data, 1).into_iter().map(|kind| KnownKind {
            kind: kind.name().into(),
            path: kind.path().clone(),
            shape: kind.shape(),
            families: kind.shape().families(),
            names: kind.names.clone(),
        });
        Self(tables.collect())
    }

    /// Where in the data `reference` leads, with lists counted from 1 as in Lua.
    ///
    /// It is `None` if the data has no kind that the reference could land in. Fails if there are such kinds and none
    /// has the name.
    #[doc(hidden)]
    pub fn path_of(&self, reference: &AnyRef) -> Result<Option<Path>, Report> {
        Ok(self.find(reference).map_err(|draft| *draft)?.map(|(table, index)| {
            table.path.segments().chain([Segment::Name(&table.names[index])]).collect()
        }))
    }

    /// The names of the kinds in which `reference` may land.
    #[doc(hidden)]
    pub fn kinds_for(&self, reference: &AnyRef) -> Vec<&str> {
        self.family(reference.target()).map(|table| &*table.kind).collect()
    }

    /// The name and the path of each kind.
    #[doc(hidden)]
    pub fn kinds(&self) -> impl Iterator<Item = (&str, &Path)> {
        self.0.iter().map(|table| (&*table.kind, &table.path))
    }

    /// Links `reference`. Returns `false` if the catalog has kinds that it could land in, and none has the name.
    #[doc(hidden)]
    pub fn try_link(&self, reference: &mut AnyRef) -> bool {
        let found = self.locate(reference);
        found.inspect(|&(table, index)| reference.link(&table.names[index], index));
        found.is_some() || self.family(reference.target()).next().is_none()
    }

    pub(crate) fn link(&self, reference: &mut AnyRef) -> Result<(), Box<Draft>> {
        if let Some((table, index)) = self.find(reference)? {
            reference.link(&table.names[index], index);
        }
        Ok(())
    }

    /// The first of `targets` whose family has `name`, or else one that the catalog has no kind of.
    pub(crate) fn pick(&self, name: &str, targets: &[&'static Shape]) -> Result<&'static Shape, Draft> {
        let shared = Arc::<str>::from(name);
        let mut each = targets.iter().copied();
        (each.clone().find(|target| self.locate(&AnyRef::new(shared.clone(), target)).is_some()))
            .or_else(|| each.find(|target| self.family(target).next().is_none()))
            .ok_or_else(|| self.dangling(name, targets))
    }

    fn find(&self, reference: &AnyRef) -> Result<Option<(&KnownKind, usize)>, Box<Draft>> {
        match self.locate(reference) {
            None if self.family(reference.target()).next().is_some() => {
                Err(self.dangling(reference.name(), &[reference.target()]).into())
            }
            found => Ok(found),
        }
    }

    fn locate(&self, reference: &AnyRef) -> Option<(&KnownKind, usize)> {
        let mut tables = self.family(reference.target());
        (tables.clone().find_map(|table| Some((table, reference.linked_in(&table.names)?)))).or_else(|| {
            tables.find_map(|table| Some((table, reference.search_in(&table.names, table.shape)?)))
        })
    }

    fn family(&self, target: &Shape) -> impl Iterator<Item = &KnownKind> + Clone + use<'_> {
        let target = target.id();
        self.0.iter().filter(move |table| table.families.iter().any(|family| family.id() == target))
    }

    fn dangling(&self, name: &str, targets: &[&Shape]) -> Draft {
        let tables = targets.iter().flat_map(|target| self.family(target));
        let names = tables.clone().flat_map(|table| table.names.iter().cloned()).collect();
        dangling(name, targets, tables.map(|table| table.kind.clone()).collect(), names)
    }
}

impl fmt::Debug for Catalog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.0.iter().map(|table| (&table.path, table.names.len()))).finish()
    }
}
