//! The traits that the derive implements.

use core::any::Any;

use crate::erased::{Dynamic, Part, PartMut, View, ViewMut};
#[cfg(feature = "packed")]
use crate::read::packed::{Op, Unpacker};
use crate::read::{Driver, FromToken, Reader, Slot};
use crate::shape::{Field, FieldType, Mode, Shape, ShapeRef};
use crate::visit::{FieldVisitor, Visitor};

/// A type that every backend can read and write. Derive it.
///
/// The hidden methods belong to the derive and may change, so a hand-written `impl` is not
/// supported. For a type from another crate, see [`StandIn`](crate::StandIn).
///
/// ```
/// use anno::Reflect;
///
/// #[derive(Reflect, Debug, PartialEq)]
/// struct Sprite {
///     #[anno(required)]
///     file: String,
///     width: u16,
/// }
///
/// let sprite: Sprite = anno::json::from_str(r#"{"file": "gear.png"}"#)?;
/// assert_eq!(sprite, Sprite { file: "gear.png".into(), width: 0 });
/// assert_eq!(Sprite::SHAPE.name(), "Sprite");
/// # Ok::<(), anno::Report>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not implement `Reflect`",
    label = "no backend can read or write this type",
    note = "add `#[derive(Reflect)]` to it, or mark the field `#[anno(skip)]`",
    note = "for a type from another crate, write `#[anno(with = ..)]` with `Text<T>`, which needs `FromStr` and `Display`, with `Serde<T>`, which needs `Serialize` and `Deserialize`, or with a `StandIn` of your own"
)]
pub trait Reflect: Sized + 'static {
    /// The static description of this type.
    const SHAPE: &'static Shape;

    /// Returns `None` once the reason is in the reader's log.
    #[doc(hidden)]
    fn __read(reader: &mut Reader<'_>, mode: Mode) -> Option<Self>;

    /// A shortcut for `__read`, for a type that is one scalar.
    #[doc(hidden)]
    const __FROM_TOKEN: FromToken<Self> = None;

    /// Reads packed bytes by a plan. It may decline, and then `__read` is used.
    #[doc(hidden)]
    #[cfg(feature = "packed")]
    #[inline]
    fn __unpack(unpacker: &mut Unpacker<'_, '_>, op: Op) -> Option<Self> {
        unpacker.by_rules(op)
    }

    #[doc(hidden)]
    fn __visit<V: Visitor>(&self, visitor: &mut V);

    #[doc(hidden)]
    fn __view(&self) -> View<'_>;

    #[doc(hidden)]
    fn __view_mut(&mut self) -> ViewMut<'_> {
        ViewMut::Leaf
    }

    /// Whether a field that holds this value could be left out.
    #[doc(hidden)]
    #[inline]
    fn __is_none(&self) -> bool {
        false
    }

    // The derive touches a field only through the items below, as `<Type as Reflect>::item`. A type
    // that is not `Reflect` then gives the same error at every use, which rustc prints once.

    #[doc(hidden)]
    const __TYPE: &'static FieldType = &FieldType::of::<Self>();

    #[doc(hidden)]
    #[inline]
    fn __slot(slot: &mut Option<Self>) -> &mut dyn Slot {
        slot
    }

    #[doc(hidden)]
    #[inline]
    fn __visit_field<V: FieldVisitor>(&self, all: &'static [Field], index: usize, visitor: &mut V) {
        visitor.field(&all[index], self);
    }

    #[doc(hidden)]
    #[inline]
    fn __part(&self) -> Part<'_> {
        Part::Plain(self)
    }

    #[doc(hidden)]
    #[inline]
    fn __part_mut(&mut self) -> PartMut<'_> {
        PartMut::Plain(self)
    }
}

/// A struct, tuple or enum. A struct counts as an enum with one variant.
pub trait Compound: Dynamic {
    /// Lends one slot for each field to `driver`, then builds the value from them.
    fn __build(variant: usize, driver: Driver<'_>) -> Option<Self>
    where
        Self: Sized;

    /// Visits the fields of the current variant.
    fn __visit_fields<V: FieldVisitor>(&self, visitor: &mut V)
    where
        Self: Sized;

    /// The index of the current variant.
    #[inline]
    fn __variant(&self) -> usize {
        0
    }

    /// A declared field of the current variant.
    fn __field(&self, index: usize) -> Option<Part<'_>>;

    /// A declared field of the current variant, to change.
    fn __field_mut(&mut self, index: usize) -> Option<PartMut<'_>>;
}

/// A derived struct with named fields, which can be flattened. The derive implements it.
///
/// Name it to pass a parent on through a generic type that does not flatten it itself.
///
/// ```
/// use anno::{Prototypes, Record, Reflect};
///
/// #[derive(Reflect)]
/// struct Fireball<P> {
///     #[anno(flatten)]
///     parent: P,
/// }
///
/// #[derive(Reflect)]
/// struct Data<P: Record> {
///     fireball: Prototypes<Fireball<P>>,
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "the fields of `{Self}` cannot be merged into another table",
    label = "this is not a reflected struct with named fields",
    note = "`flatten`, and a one-value variant of an enum with a `tag`, need a struct that has `#[derive(Reflect)]`; for any other type, use a named field without `flatten`",
    note = "a type parameter that is passed on to be flattened needs the bound `anno::Record`"
)]
pub trait Record: Reflect + Compound {
    // The derive reaches a flattened field only through the items below, so that a wrong type gives one error.

    /// The shape, which a parent gives directly so that collisions show at compile time.
    #[doc(hidden)]
    const __PARENT: (&'static FieldType, &'static Shape, usize) = (Self::__TYPE, Self::SHAPE, Self::__BOXED);

    /// The bytes that building this allocates, which its shape cannot tell.
    #[doc(hidden)]
    const __BOXED: usize = 0;

    /// Builds the parent into `out`, passing its slots down the chain of frames.
    #[doc(hidden)]
    fn __lend(out: &mut Option<Self>, driver: Driver<'_>) -> bool {
        *out = Self::__build(0, driver);
        out.is_some()
    }

    /// Visits this struct as a flattened parent.
    #[doc(hidden)]
    #[inline]
    fn __visit_field<V: FieldVisitor>(&self, all: &'static [Field], index: usize, visitor: &mut V) {
        visitor.flattened(&all[index], self);
    }

    #[doc(hidden)]
    fn __part(&self) -> Part<'_> {
        Part::Plain(self)
    }

    #[doc(hidden)]
    fn __part_mut(&mut self) -> PartMut<'_> {
        PartMut::Plain(self)
    }
}

impl FieldType {
    #[allow(clippy::manual_map, reason = "one function less to compile for each type")]
    pub(crate) const fn of<T: Reflect>() -> Self {
        fn part<T: Reflect>(value: &dyn Any) -> Option<Part<'_>> {
            if let Some(value) = value.downcast_ref::<T>() { Some(Part::Plain(value)) } else { None }
        }
        Self { shape: ShapeRef::of::<T>(), part: part::<T> }
    }
}

impl ShapeRef {
    pub(crate) const fn of<T: Reflect>() -> Self {
        fn shape<T: Reflect>() -> &'static Shape {
            T::SHAPE
        }
        Self(shape::<T>)
    }
}
