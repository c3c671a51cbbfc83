//! What the loader must know of the game's data type.

use std::sync::OnceLock;

use anno_core::outline::Outline;
use anno_core::shape::{Fields, Kind, Layout, Shape, Tagging};

/// The table of kinds.
pub(crate) struct Root {
    shape: &'static Shape,
    pub(crate) kinds: Vec<RootKind>,
    /// The type of the prototypes in the kinds that mods add, if a `rest` field keeps those.
    pub(crate) added_kinds: Option<RootKind>,
    /// The kinds that the game names in order to pass over them.
    pub(crate) passed_over: Vec<&'static str>,
    /// The fields that are not kinds.
    pub(crate) plain_values: Vec<&'static str>,
    outline: OnceLock<Outline>,
}

/// A `Prototypes` field of the root.
pub(crate) struct RootKind {
    pub(crate) key: &'static str,
    prototype: &'static Shape,
}

impl RootKind {
    fn of(key: &'static str, shape: &'static Shape) -> Option<Self> {
        let Kind::Prototypes(prototype) = shape.kind() else { return None };
        Some(Self { key, prototype: prototype.get() })
    }

    /// Whether the prototypes have a use of their own for a key that files them, such as `type` or `name`.
    pub(crate) fn reads(&self, key: &str) -> bool {
        reads(self.prototype, key, &mut Vec::new())
    }
}

impl Root {
    pub(crate) fn of(shape: &'static Shape) -> Self {
        let flat = shape.fields().map(Fields::flat).unwrap_or_default();
        let fields = || flat.iter().map(|flat| flat.field()).filter(|field| !field.is_rest());
        let added_kinds =
            shape.fields().and_then(Fields::rest).and_then(|rest| match rest.field().shape().kind() {
                Kind::Map(map) => RootKind::of("", map.value()),
                _ => None,
            });
        let is_kind = |shape: &Shape| matches!(shape.kind(), Kind::Prototypes(_));
        Self {
            shape,
            kinds: fields().filter_map(|field| RootKind::of(field.key(), field.shape())).collect(),
            added_kinds,
            passed_over: shape.fields().map(Fields::allowed_keys).unwrap_or_default(),
            plain_values: fields().filter(|field| !is_kind(field.shape())).map(|field| field.key()).collect(),
            outline: OnceLock::new(),
        }
    }

    /// The outline of the game's types, for content files. It is made on first use, since that is slow for a large game.
    pub(crate) fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::of(self.shape))
    }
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
            choices.tag() == Some(key)
                || matches!(choices.tagging(), Tagging::Adjacent { content, .. } if content == key)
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
    fields.tag().is_some_and(|(tag, _)| tag == key)
        || fields.flat_with_rest().iter().filter(|flat| !flat.field().is_rest()).any(|flat| {
            let field = flat.field();
            if field.flattened_enum().is_some() {
                return reads(field.shape(), key, seen);
            }
            let is_key = |name: &str| name == key || flat.ignores_case() && name.eq_ignore_ascii_case(key);
            is_key(field.key()) || field.aliases().iter().copied().any(is_key)
        })
}
