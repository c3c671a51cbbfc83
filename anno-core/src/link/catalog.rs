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
/// With [`Options::catalog`](crate::Options::catalog), a saved game or a script's assignment is
/// checked against the loaded prototypes and linked to them.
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
    /// It is `None` if the data has no kind that the reference could land in.
    pub fn path_of(&self, reference: &AnyRef) -> Result<Option<Path>, Report> {
        Ok(self.find(reference).map_err(|draft| *draft)?.map(|(table, index)| {
            table.path.segments().chain([Segment::Name(&table.names[index])]).collect()
        }))
    }

    pub(crate) fn link(&self, reference: &mut AnyRef) -> Result<(), Box<Draft>> {
        if let Some((table, index)) = self.find(reference)? {
            reference.link(&table.names[index], index);
        }
        Ok(())
    }

    fn find(&self, reference: &AnyRef) -> Result<Option<(&KnownKind, usize)>, Box<Draft>> {
        let target = reference.target().id();
        let tables = self.0.iter().filter(|table| table.families.iter().any(|family| family.id() == target));
        let linked = tables.clone().find_map(|table| Some((table, reference.linked_in(&table.names)?)));
        let found = linked.or_else(|| {
            tables.clone().find_map(|table| Some((table, reference.search_in(&table.names, table.shape)?)))
        });
        if found.is_some() || tables.clone().next().is_none() {
            return Ok(found);
        }
        let names = tables.clone().flat_map(|table| table.names.iter().cloned()).collect();
        Err(dangling(reference.name(), tables.map(|table| table.kind.clone()).collect(), names).into())
    }
}

impl fmt::Debug for Catalog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.0.iter().map(|table| (&table.path, table.names.len()))).finish()
    }
}
