//! Lists the tables of prototypes in a value, for code that does not know its type.

use alloc::vec::Vec;
use core::fmt;

use super::search::Search;
use crate::erased::{Dynamic, List, View};
use crate::names::SortedNames;
use crate::shape::{HolderTypes, Kind, Shape};
use crate::{Path, Segment};

/// One [`Prototypes`](crate::Prototypes) table of a value, with its type erased.
#[derive(Clone)]
pub struct PrototypeKind<'a> {
    path: Path,
    shape: &'static Shape,
    pub(crate) names: &'a SortedNames,
    pub(crate) values: &'a dyn List,
}

/// Every table of prototypes in `data`, in the order in which they are written.
///
/// ```
/// use anno::{Prototypes, Reflect};
///
/// #[derive(Reflect)]
/// struct Data {
///     item: Prototypes<u32>,
///     fluid: Prototypes<f32>,
/// }
///
/// let data: Data = anno::json::from_str(r#"{"item": {"gear": 1, "wire": 2}}"#)?;
/// let counts: Vec<_> = anno::kinds(&data).iter().map(|kind| format!("{} {}", kind.len(), kind.name())).collect();
/// assert_eq!(counts, ["2 item", "0 fluid"]);
/// # Ok::<(), anno::Report>(())
/// ```
pub fn kinds(data: &dyn Dynamic) -> Vec<PrototypeKind<'_>> {
    kinds_counting_from(data, 0)
}

pub(crate) fn kinds_counting_from<'a>(data: &'a dyn Dynamic, first_index: i64) -> Vec<PrototypeKind<'a>> {
    let mut kinds = Vec::new();
    let reach = &HolderTypes::new(data.shape(), |shape| matches!(shape.kind(), Kind::Prototypes(_)));
    let see = &mut |value: &'a dyn Dynamic, path: &Path| {
        if let (View::Map(map), Kind::Prototypes(of)) = (value.__erased(), value.shape().kind())
            && let Some((names, values)) = map.as_prototypes()
        {
            kinds.push(PrototypeKind { path: path.clone(), shape: of.get(), names, values });
        }
    };
    Search { reach, first_index, path: Path::default(), see }.walk(data);
    kinds
}

impl<'a> PrototypeKind<'a> {
    /// The key of the table's field, or the type's name if the table is the root.
    pub fn name(&self) -> &str {
        let last_name = self.path.segments().rev().find_map(|segment| match segment {
            Segment::Name(name) => Some(name),
            Segment::Index(_) => None,
        });
        last_name.unwrap_or(self.shape.name())
    }

    /// Where the table is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The type of the prototypes.
    pub fn shape(&self) -> &'static Shape {
        self.shape
    }

    /// How many prototypes there are.
    pub fn len(&self) -> usize {
        self.names.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// Each name with its prototype, in name order.
    pub fn iter(&self) -> impl Iterator<Item = (&'a str, &'a dyn Dynamic)> + use<'a> {
        self.names.iter().map(|name| &**name).zip(self.values.items())
    }
}

impl fmt::Debug for PrototypeKind<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PrototypeKind").field("path", &self.path).field("len", &self.len()).finish()
    }
}
