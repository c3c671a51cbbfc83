//! Searches through a shape and the shapes that it leads to: what a type can hold, and where its references may land.

use alloc::{vec, vec::Vec};
use core::any::TypeId;

use hashbrown::{HashMap, HashSet};

use super::{Field, Fields, Kind, Layout, Shape, Tagging, Variant};

impl Shape {
    /// This shape and every other that a value of it can hold, each once, in a fixed order.
    pub fn reachable(&'static self) -> Vec<&'static Shape> {
        let (mut found, mut seen, mut next) = (vec![self], HashSet::<TypeId>::from_iter([self.id()]), 0);
        while let Some(shape) = found.get(next) {
            found.extend(shape.held().into_iter().filter(|held| seen.insert(held.id())));
            next += 1;
        }
        found
    }

    /// The types whose references may land in prototypes of this type: itself, and each flattened
    /// parent that is marked `family`.
    pub fn families(&'static self) -> Vec<&'static Shape> {
        let mut families = vec![self];
        families.extend(self.ancestors().into_iter().filter(|parent| parent.family));
        families
    }

    /// Every parent that this struct flattens, directly or through another.
    pub(crate) fn ancestors(&'static self) -> Vec<&'static Shape> {
        let mut ancestors = Vec::new();
        let mut pending = vec![self];
        while let Some(shape) = pending.pop() {
            let declared = shape.fields().map_or(&[][..], |fields| fields.declared());
            for parent in declared.iter().filter_map(|field| field.ty.parent) {
                ancestors.push(parent);
                pending.push(parent);
            }
        }
        ancestors
    }

    /// The types that a value of this shape can refer to when it is written as just a name. An untagged
    /// enum has those of its variants, in order.
    pub(crate) fn reference_targets(&'static self) -> Vec<&'static Shape> {
        let (mut targets, mut pending, mut seen) = (Vec::new(), vec![self], Vec::new());
        while let Some(shape) = pending.pop() {
            match shape.kind() {
                _ if seen.contains(&shape.id()) => {}
                Kind::Ref(target) => targets.push(target.get()),
                Kind::Enum(choices) if choices.tagging() != Tagging::Untagged => {}
                _ => pending.extend(shape.field_groups().into_iter().rev().filter_map(Fields::wrapped)),
            }
            seen.push(shape.id());
        }
        targets
    }

    /// The fields of a struct, or those of each variant.
    pub(crate) fn field_groups(&self) -> Vec<&'static Fields> {
        match self.kind() {
            Kind::Struct(_) | Kind::Text(_) => vec![self.variant_fields(0)],
            Kind::Enum(choices) => choices.variants().iter().map(Variant::fields).collect(),
            _ => Vec::new(),
        }
    }

    pub(crate) fn all_fields(&self) -> impl Iterator<Item = &'static Field> + use<> {
        self.field_groups().into_iter().flat_map(Fields::declared)
    }

    fn held(&self) -> Vec<&'static Shape> {
        match self.kind() {
            Kind::Option(inner) | Kind::Prototypes(inner) => vec![inner.get()],
            Kind::List(list) => vec![list.item()],
            Kind::Map(map) => vec![map.key(), map.value()],
            _ => self.all_fields().map(Field::shape).collect(),
        }
    }
}

impl Fields {
    /// The type of the one field, if these fields are written as that field alone.
    pub(crate) fn wrapped(&self) -> Option<&'static Shape> {
        (self.layout() == Layout::Newtype).then(|| self.declared()[0].shape())
    }

    /// As [`Shape::reference_targets`], for one variant.
    pub(crate) fn reference_targets(&self) -> Vec<&'static Shape> {
        self.wrapped().map_or_else(Vec::new, Shape::reference_targets)
    }
}

/// The set of types that are or can hold a wanted type, so that a walk can skip all others.
pub(crate) struct HolderTypes(HashSet<TypeId>);

impl HolderTypes {
    pub(crate) fn new(root: &'static Shape, wanted: fn(&'static Shape) -> bool) -> Self {
        let mut holders: HashMap<TypeId, Vec<TypeId>> = HashMap::new();
        let mut pending = Vec::new();
        for shape in root.reachable() {
            pending.extend(wanted(shape).then_some(shape.id()));
            for held in shape.held() {
                holders.entry(held.id()).or_default().push(shape.id());
            }
        }
        let mut reach = HashSet::new();
        while let Some(id) = pending.pop() {
            reach.insert(id);
            pending.extend(holders.remove(&id).unwrap_or_default());
        }
        Self(reach)
    }

    pub(crate) fn includes(&self, shape: &Shape) -> bool {
        self.0.contains(&shape.id())
    }

    pub(crate) fn includes_parts_of(&self, shape: &Shape) -> bool {
        shape.held().into_iter().any(|held| self.includes(held))
    }
}
