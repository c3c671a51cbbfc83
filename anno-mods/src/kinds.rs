//! What the loader must know of the game's data type.

use anno_core::shape::{Field, Fields, Kind, Layout, Shape, Tagging};

/// A `Prototypes` field of the root.
pub(crate) struct RootKind {
    pub(crate) key: &'static str,
    /// Whether the prototypes have a use of their own for the keys that `data:extend` files them by.
    pub(crate) reads_type: bool,
    pub(crate) reads_name: bool,
}

pub(crate) fn root_kinds(root: &'static Shape) -> Vec<RootKind> {
    let kind = |field: &'static Field| {
        let Kind::Prototypes(prototype) = field.shape().kind() else { return None };
        let [reads_type, reads_name] =
            ["type", "name"].map(|key| reads(prototype.get(), key, &mut Vec::new()));
        Some(RootKind { key: field.key(), reads_type, reads_name })
    };
    root.fields().into_iter().flat_map(Fields::flat).filter_map(|flat| kind(flat.field())).collect()
}

/// Whether a table of this shape can have `key`.
fn reads(shape: &'static Shape, key: &str, seen: &mut Vec<std::any::TypeId>) -> bool {
    if seen.contains(&shape.id()) {
        return false;
    }
    seen.push(shape.id());
    match shape.kind() {
        Kind::Struct(fields) => fields_read(fields, key, seen),
        Kind::Enum(choices) => {
            matches!(choices.tagging(), Tagging::Tag(tag) if tag == key)
                || choices.variants().iter().any(|variant| fields_read(variant.fields(), key, seen))
        }
        Kind::Option(inner) => reads(inner.get(), key, seen),
        _ => true,
    }
}

fn fields_read(fields: &'static Fields, key: &str, seen: &mut Vec<std::any::TypeId>) -> bool {
    if let (Layout::Newtype, [only]) = (fields.layout(), fields.declared()) {
        return reads(only.shape(), key, seen);
    }
    fields.flat().iter().any(|flat| {
        let field = flat.field();
        let is_key = |name: &str| name == key || flat.ignores_case() && name.eq_ignore_ascii_case(key);
        is_key(field.key()) || field.aliases().iter().copied().any(is_key)
    })
}
