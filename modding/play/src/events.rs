//! The game's enum of events, as scripts know it.

use anno_core::__private::edit::{Place, inspect};
use anno_core::__private::read::{SeeField, read_some_fields};
use anno_core::dynamic::Dynamic;
use anno_core::read::Source;
use anno_core::shape::{Field, Fields, Kind, Layout, Tagging, Variant};
use anno_core::{Options, Reflect, Report, Segment};
use anno_lua::__private::Payload;

type ReadSomeFields = fn(usize, &mut dyn Source, &Options, SeeField) -> Result<(), Report>;

/// All the events of a game.
pub(crate) struct Events {
    /// By the index of the variant.
    pub(crate) kinds: Vec<EventKind>,
    /// The variant that is marked `tick`.
    pub(crate) tick: Option<usize>,
    /// Reads a table that names some fields of a variant, as a filter does.
    pub(crate) read_some_fields: ReadSomeFields,
}

/// One variant.
pub(crate) struct EventKind {
    pub(crate) name: &'static str,
    /// Where its fields are in the value that the enum is written as.
    pub(crate) payload: Payload,
    /// The same as a path.
    pub(crate) path: Option<Segment<'static>>,
    /// The fields of the table that a handler gets.
    pub(crate) fields: Vec<&'static Field>,
    pub(crate) has_writable_fields: bool,
}

impl Events {
    pub(crate) fn of<E: Reflect>() -> Result<Self, String> {
        let Kind::Enum(choices) = E::SHAPE.kind() else {
            return Err(format!("the events must be an enum, and `{}` is none", E::SHAPE.name()));
        };
        let kinds =
            choices.variants().iter().map(|variant| EventKind::of(variant, choices.tagging())).collect();
        let tick = choices.variants().iter().position(Variant::is_tick);
        Ok(Self { kinds, tick, read_some_fields: read_some_fields::<E> })
    }

    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.kinds.iter().position(|kind| kind.name == name)
    }
}

impl EventKind {
    fn of(variant: &'static Variant, tagging: Tagging) -> Self {
        let (payload, key) = match tagging {
            _ if variant.fields().layout() == Layout::Unit => (Payload::Empty, None),
            Tagging::ByName => (Payload::Content, Some(variant.name())),
            Tagging::Adjacent { content, .. } => (Payload::Content, Some(content)),
            _ => (Payload::Whole, None),
        };
        let fields = named_fields(variant.fields());
        let has_writable_fields = fields.iter().any(|field| field.is_writable());
        Self { name: variant.name(), payload, path: key.map(Segment::Name), fields, has_writable_fields }
    }

    /// Shows `see` a field of an event of this kind.
    #[inline]
    pub(crate) fn look_at<R>(
        &self,
        event: &dyn Dynamic,
        key: &str,
        see: impl FnOnce(&Place<'_>) -> R,
    ) -> Option<R> {
        let key = Segment::Name(key);
        let path = [self.path.unwrap_or(key), key];
        inspect(event, &path[usize::from(self.path.is_none())..], 1, see).ok()
    }
}

/// Those of flattened parents count, and so do those of the one struct that a variant wraps.
fn named_fields(fields: &'static Fields) -> Vec<&'static Field> {
    let own_or_inherited = |field: &'static Field| match field.flattened() {
        Some(parent) => named_fields(parent),
        None if field.is_rest() || field.flattened_enum().is_some() => Vec::new(),
        None => vec![field],
    };
    match (fields.layout(), fields.declared()) {
        (Layout::Named, declared) => declared.iter().flat_map(own_or_inherited).collect(),
        (Layout::Newtype, [only]) => match only.shape().kind() {
            Kind::Struct(inner) if inner.layout() == Layout::Named => named_fields(inner),
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}
