//! Hashes all that the types say about how input is read, so that a cache can tell when they have changed.

use alloc::{format, vec::Vec};
use core::hash::{Hash, Hasher};

use hashbrown::HashMap;

use crate::shape::{Fields, Kind, Shape};

/// Covers keys, attributes and defaults, but not the code of a validator or a conversion.
pub fn hash_rules(root: &'static Shape, state: &mut impl Hasher) {
    let shapes = root.reachable();
    let numbers: HashMap<_, _> =
        shapes.iter().zip(0_usize..).map(|(shape, number)| (shape.id(), number)).collect();
    // Two types may have one name, and a family may be reached only through a reference.
    let identify = |shape: &'static Shape| (shape.name(), numbers.get(&shape.id()).copied());
    for shape in shapes {
        let families: Vec<_> = shape.families().into_iter().map(identify).collect();
        (families, shape.is_validated(), shape.ignores_name_case()).hash(state);
        core::mem::discriminant(shape.kind()).hash(state);
        match shape.kind() {
            Kind::Option(inner) | Kind::Ref(inner) | Kind::Prototypes(inner) => {
                identify(inner.get()).hash(state)
            }
            Kind::List(list) => (identify(list.item()), list.fixed_len()).hash(state),
            Kind::Map(map) => [map.key(), map.value()].map(identify).hash(state),
            Kind::Flags(flags) => flags.flags().collect::<Vec<_>>().hash(state),
            Kind::Enum(choices) => {
                (format!("{:?}", choices.tagging()), choices.ignores_case(), choices.default).hash(state);
                let variants = choices.variants().iter().map(|it| (it.name(), it.aliases(), it.number()));
                variants.collect::<Vec<_>>().hash(state);
            }
            _ => {}
        }
        for fields in shape.field_groups() {
            let types =
                fields.declared().iter().map(|field| (identify(field.shape()), field.ty.parent.is_some()));
            types.collect::<Vec<_>>().hash(state);
            hash_fields(fields, state);
        }
    }
}

fn hash_fields(fields: &'static Fields, state: &mut impl Hasher) {
    (fields.layout() as u8, fields.is_positional(), fields.tag()).hash(state);
    (fields.allows_unknown(), fields.allowed_keys(), fields.any_case, fields.lenient).hash(state);
    // A parent is hashed as a type of its own, so its fields count here only if this struct may change them.
    let changes_parents = fields.has_overrides || fields.default.is_some();
    for field in fields.flat_with_rest().iter().filter(|field| changes_parents || field.route.len() == 1) {
        (field.key(), field.aliases(), field.mode, field.len_bounds()).hash(state);
        [field.is_required(), field.is_validated(), field.is_name(), field.is_rest()].hash(state);
        format!("{:?} {:?}", field.range(), field.default_value()).hash(state);
    }
}
