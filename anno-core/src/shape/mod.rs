//! Static descriptions of types: what a backend or a tool knows without having a value.
//!
//! ```
//! use anno::Reflect;
//! use anno::shape::Kind;
//!
//! /// Something to carry.
//! #[derive(Reflect)]
//! struct Item {
//!     #[anno(default = 50)]
//!     stack_size: u16,
//! }
//!
//! assert_eq!(Item::SHAPE.docs(), "Something to carry.");
//! let stack_size = &Item::SHAPE.fields().unwrap().flat()[0];
//! assert!(matches!(stack_size.shape().kind(), Kind::Int(_)));
//! assert_eq!(stack_size.default_value(), Some(50.into()));
//! ```

mod collisions;
pub(crate) mod extras;
pub(crate) mod field;
mod fields;
mod flat;
mod flattened_enum;
mod graph;
mod index;
pub(crate) mod inherited;
mod kind;
pub(crate) mod mode;
mod other_keys;
mod range;
mod variant;

use alloc::string::String;
use core::any::{Any, TypeId};
use core::fmt;

pub use crate::int::IntType;
pub(crate) use extras::Extras;
pub use field::Field;
pub(crate) use field::FieldType;
pub(crate) use fields::FoundField;
pub use fields::{Fields, Layout};
pub use flat::FlatField;
pub(crate) use graph::HolderTypes;
pub(crate) use index::buckets;
pub(crate) use inherited::Override;
pub(crate) use inherited::Preset;
pub use kind::{FlagsShape, Kind, ListShape, MapShape, ShapeRef, TextShape};
pub(crate) use mode::Mode;
pub(crate) use other_keys::{is_comment_key, spells};
pub use range::Range;
pub use variant::{Enum, Tagging, Variant};

use crate::annotation::{self, Annotations};
use crate::erased::ObjectType;

/// A `range`, `len` or `validate` attribute, as a function that takes a value of any type.
pub(crate) type Check = fn(&dyn Any) -> Result<(), String>;

/// The description of one type. `Box<T>`, `Rc<T>` and `Arc<T>` have the shape of `T`.
///
/// ```
/// use anno::Reflect;
/// use anno::shape::Kind;
///
/// let Kind::List(list) = <[Box<u8>; 3]>::SHAPE.kind() else { panic!() };
/// assert_eq!((list.item().name(), list.fixed_len()), ("u8", Some(3)));
/// ```
pub struct Shape {
    name: &'static str,
    id: TypeId,
    kind: Kind,
    docs: &'static str,
    arguments: &'static [ShapeRef],
    annotations: Annotations,
    pub(crate) check: Option<Check>,
    family: bool,
    any_case_names: bool,
    is_vector: bool,
    pub(crate) object: Option<&'static ObjectType>,
    /// Whether a value has data in a `skip` field, which its shape does not list.
    pub(crate) skips_data: bool,
}

impl Shape {
    /// The type's name in Rust, without its module or type arguments.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// What identifies the type. Two shapes of one type may have different addresses.
    #[inline]
    pub const fn id(&self) -> TypeId {
        self.id
    }

    /// What sort of type this is.
    #[inline]
    pub const fn kind(&self) -> &Kind {
        &self.kind
    }

    /// The type's doc comment.
    pub const fn docs(&self) -> &'static str {
        self.docs
    }

    /// The reflected type arguments of a generic struct or enum.
    pub const fn arguments(&self) -> &'static [ShapeRef] {
        self.arguments
    }

    /// The annotation of type `A` on the type.
    pub fn get<A: Any>(&self) -> Option<&'static A> {
        annotation::find(self.annotations)
    }

    /// The fields, if this is a struct or a tuple.
    #[inline]
    pub const fn fields(&self) -> Option<&'static Fields> {
        match self.kind {
            Kind::Struct(fields) => Some(fields),
            _ => None,
        }
    }

    /// Whether the type has a `validate` function.
    #[inline]
    pub const fn is_validated(&self) -> bool {
        self.check.is_some()
    }

    /// Whether prototypes of this type are named in any ASCII case, by `ignore_name_case` on it or
    /// on a flattened parent.
    #[inline]
    pub const fn ignores_name_case(&self) -> bool {
        self.any_case_names
    }

    /// Whether the type is marked `object`, so that scripts hold its values whole and not as copies of their data.
    #[inline]
    pub const fn is_object(&self) -> bool {
        self.object.is_some()
    }

    /// Whether this is one of glam's vectors, which have arithmetic in scripts.
    #[inline]
    pub const fn is_vector(&self) -> bool {
        self.is_vector
    }

    pub(crate) const fn is_compound(&self) -> bool {
        matches!(self.kind, Kind::Struct(_) | Kind::Enum(_))
    }

    pub(crate) const fn is_transparent(&self) -> bool {
        matches!(self.kind, Kind::Struct(fields) if matches!(fields.layout(), Layout::Newtype))
    }

    #[inline]
    pub(crate) const fn variant(&self, index: usize) -> Option<&'static Variant> {
        match &self.kind {
            Kind::Enum(choices) => Some(&choices.variants()[index]),
            _ => None,
        }
    }

    #[inline]
    pub(crate) const fn variant_fields(&self, index: usize) -> &'static Fields {
        match &self.kind {
            Kind::Struct(fields) => fields,
            Kind::Text(text) => text.fields,
            Kind::Enum(choices) => choices.variants()[index].fields(),
            _ => panic!("only structs, tuples and enums have fields"),
        }
    }

    pub(crate) const fn new<T: 'static>(name: &'static str, kind: Kind) -> Self {
        Self {
            name,
            id: TypeId::of::<T>(),
            kind,
            docs: "",
            arguments: &[],
            annotations: &[],
            check: None,
            family: false,
            any_case_names: false,
            is_vector: false,
            object: None,
            skips_data: false,
        }
    }
}

#[doc(hidden)]
impl Shape {
    #[track_caller]
    pub const fn structure<T: 'static>(name: &'static str, fields: &'static Fields) -> Self {
        fields.assert_distinct_keys();
        let mut shape = Self::new::<T>(name, Kind::Struct(fields));
        shape.any_case_names = fields.any_case_names;
        shape
    }

    #[track_caller]
    pub const fn enumeration<T: 'static>(name: &'static str, choices: Enum) -> Self {
        choices.assert_distinct_keys();
        Self::new::<T>(name, Kind::Enum(choices))
    }

    pub const fn text<T: 'static>(
        name: &'static str,
        example: &'static str,
        check: fn(&str) -> Result<(), String>,
        fields: &'static Fields,
    ) -> Self {
        Self::new::<T>(name, Kind::Text(TextShape { example, check, fields, unit: None }))
    }

    /// The shape of a type whose derive has failed, so that uses of the type add no errors of their own.
    pub const fn placeholder<T: 'static>() -> Self {
        Self::structure::<T>("", const { &Fields::unit() })
    }

    pub const fn argument(ty: &'static FieldType) -> ShapeRef {
        ty.shape
    }

    pub const fn with_docs(mut self, docs: &'static str) -> Self {
        self.docs = docs;
        self
    }

    pub const fn with_arguments(mut self, arguments: &'static [ShapeRef]) -> Self {
        self.arguments = arguments;
        self
    }

    pub const fn with_annotations(mut self, annotations: Annotations) -> Self {
        self.annotations = annotations;
        self
    }

    pub const fn with_check(mut self, check: Check) -> Self {
        self.check = Some(check);
        self
    }

    pub const fn object(mut self, functions: &'static ObjectType) -> Self {
        self.object = Some(functions);
        self
    }

    pub const fn skips_data(mut self) -> Self {
        self.skips_data = true;
        self
    }

    pub const fn vector(mut self) -> Self {
        self.is_vector = true;
        self
    }

    /// Has a running script give a bare number for this text form, which then counts in the unit `symbol`.
    pub const fn with_unit(mut self, symbol: char) -> Self {
        if let Kind::Text(text) = &mut self.kind {
            text.unit = Some(symbol);
        }
        self
    }

    pub const fn family(mut self) -> Self {
        self.family = true;
        self
    }

    pub const fn ignore_name_case(mut self) -> Self {
        self.any_case_names = true;
        self
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shape").field("name", &self.name).field("kind", &self.kind).finish()
    }
}
