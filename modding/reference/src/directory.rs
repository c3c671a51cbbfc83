//! An index of the prototypes that the mods have added, by kind and by name.

use std::any::TypeId;
use std::collections::HashMap;

use anno_core::__private::words::natural;
use anno_core::Value;
use anno_core::outline::KindOutline;
use anno_core::shape::Shape;

use crate::game::{kind_title, table_of};
use crate::html::anchor;

/// A kind's position, and a prototype's name.
pub(crate) type PrototypeId<'a> = (usize, &'a str);

/// Finds prototypes by name.
pub(crate) struct Directory<'a> {
    /// The prototypes of each kind, in natural order.
    pub(crate) by_kind: Vec<Vec<(&'a str, &'a Value)>>,
    /// For each type that a reference can have, the kinds that it may land in.
    pub(crate) families: HashMap<TypeId, Vec<usize>>,
    by_lower_case_name: HashMap<String, Vec<PrototypeId<'a>>>,
    /// Each kind's part of an id.
    anchors: Vec<String>,
}

impl<'a> Directory<'a> {
    pub(crate) fn new(kinds: &[KindOutline<'_>], data: &'a Value) -> Self {
        let (mut by_kind, mut families) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        let mut by_lower_case_name = HashMap::<_, Vec<_>>::new();
        for (position, kind) in kinds.iter().enumerate() {
            let prototypes = table_of(kind, data).into_iter().flatten();
            by_kind.push(Vec::from_iter(prototypes.map(|(name, value)| (name.as_str(), value))));
            by_kind[position].sort_by_cached_key(|(name, _)| natural(name));
            for (name, _) in &by_kind[position] {
                by_lower_case_name.entry(name.to_ascii_lowercase()).or_default().push((position, *name));
            }
            kind.shape
                .families()
                .iter()
                .for_each(|family| families.entry(family.id()).or_default().push(position));
        }
        let anchors = kinds.iter().map(|kind| anchor(&kind_title(kind))).collect();
        Self { by_kind, families, by_lower_case_name, anchors }
    }

    /// The kinds that a reference to `target` may land in.
    pub(crate) fn family(&self, target: &Shape) -> &[usize] {
        self.families.get(&target.id()).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn find(&self, target: &Shape, name: &str) -> Option<PrototypeId<'a>> {
        let (alike, family) = (self.by_lower_case_name.get(&name.to_ascii_lowercase())?, self.family(target));
        let is_it = |(kind, found): &&PrototypeId<'_>| {
            family.contains(kind) && (*found == name || target.ignores_name_case())
        };
        alike.iter().find(is_it).copied()
    }

    /// Whether any prototype has this name, in any letter case.
    pub(crate) fn is_taken(&self, name: &str) -> bool {
        self.by_lower_case_name.contains_key(&name.to_ascii_lowercase())
    }

    pub(crate) fn page_id(&self, (kind, name): PrototypeId<'_>) -> String {
        format!("prototype.{}.{}", self.anchors[kind], anchor(name))
    }
}
