//! A struct's fields as its table has them, with those of flattened parents in place of each `flatten` field.

use alloc::vec::Vec;
use core::{any::Any, fmt, ops::Deref};

use super::{Field, Fields, FoundField, Mode};

/// One key of a struct's table, with what it inherits through `flatten`. It derefs to its [`Field`].
#[derive(Clone)]
pub struct FlatField {
    pub(crate) found: FoundField,
    /// Each struct from the outermost in, with the index of the field that leads here.
    pub(crate) route: Vec<(&'static Fields, usize)>,
    /// The index in `route` of the outermost child that gives the field a default.
    pub(crate) preset_by: Option<usize>,
}

impl Fields {
    /// The fields in declaration order, with each flattened parent replaced by its own.
    ///
    /// An inherited field is as the child has changed it. The [`rest`](Self::rest) map and flattened enums have
    /// no key, and are not among them.
    pub fn flat(&'static self) -> Vec<FlatField> {
        let mut flat = self.flat_with_rest();
        flat.retain(|field| field.has_key());
        flat
    }

    /// The map that takes the keys which no field has, declared here or in a flattened parent.
    pub fn rest(&'static self) -> Option<FlatField> {
        self.has_rest.then(|| self.flat_with_rest().into_iter().find(|field| field.is_rest()))?
    }

    /// The flattened enums and the `rest` map, whose keys stand among those of the other fields.
    pub(crate) fn keyless(&'static self) -> Vec<FlatField> {
        let mut flat = if self.has_rest || self.has_enums { self.flat_with_rest() } else { Vec::new() };
        flat.retain(|field| !field.has_key());
        flat
    }

    /// As [`flat`](Self::flat), with the `rest` map and flattened enums where they are declared.
    #[doc(hidden)]
    pub fn flat_with_rest(&'static self) -> Vec<FlatField> {
        let mut flat = Vec::new();
        self.flatten_into(&mut flat, &mut Vec::new(), 0);
        flat
    }

    fn flatten_into(
        &'static self,
        flat: &mut Vec<FlatField>,
        route: &mut Vec<(&'static Fields, usize)>,
        base: usize,
    ) {
        let mut parent_base = base + self.declared().len();
        for (index, field) in self.declared().iter().enumerate() {
            route.push((self, index));
            if let Some(parent) = field.flattened() {
                let first = flat.len();
                parent.flatten_into(flat, route, parent_base);
                for inherited in &mut flat[first..] {
                    if let Some(change) = self.overriding(index, inherited.found.slot - parent_base) {
                        inherited.found.field = &change.field;
                        inherited.preset_by = change.preset.map(|_| route.len() - 1).or(inherited.preset_by);
                    }
                }
                parent_base += parent.slots;
            } else {
                let lenient = route.iter().any(|(fields, _)| fields.lenient);
                let found = FoundField { field, slot: base + index, lenient };
                flat.push(FlatField { found, route: route.clone(), preset_by: None });
            }
            route.pop();
        }
    }
}

impl FlatField {
    /// The field as declared.
    pub fn field(&self) -> &'static Field {
        self.found.field
    }

    /// The annotation of type `A` on the field, or else on the nearest `flatten` field above it.
    pub fn get<A: Any>(&self) -> Option<&'static A> {
        self.route.iter().rev().find_map(|&(fields, index)| fields.declared()[index].get())
    }

    /// Whether the field or a struct around it is `lenient`.
    ///
    /// That reaches through options, lists, maps, plain tuples and `transparent` structs.
    pub fn is_lenient(&self) -> bool {
        self.found.lenient || self.mode.has(Mode::LENIENT)
    }

    /// Whether the key matches in any ASCII case.
    pub fn ignores_case(&self) -> bool {
        self.route.iter().any(|(fields, _)| fields.any_case)
    }
}

impl Deref for FlatField {
    type Target = Field;

    fn deref(&self) -> &Field {
        self.found.field
    }
}

impl fmt::Debug for FlatField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.found.field.fmt(f)
    }
}
