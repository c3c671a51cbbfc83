//! The [`Reflect`] trait, and the other traits that the derive implements.
//!
//! Apart from `SHAPE`, the items of `Reflect` are hidden. They give access to a value's fields, and the rules that
//! use them are in `read`, `write` and `edit`.

use core::any::Any;

use crate::erased::{CompoundRef, Dynamic, Part, PartMut, View, ViewMut};
#[cfg(feature = "packed")]
use crate::read::packed::{self, Op, Unpacker};
use crate::read::{Build, Driver, FlattenedPlace, FromToken, MaybeFilled, Reader, Slot};
use crate::shape::{Field, FieldType, Kind, Mode, Shape, ShapeRef};
use crate::visit::{FieldVisitor, FieldsOf, Visitor};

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

    /// The initializer of a derived type's static shape. It stands here so that a user's expressions can name `Self`.
    #[doc(hidden)]
    const __DESCRIPTION: Shape = Shape::placeholder::<Self>();

    // The provided bodies are those of a struct, a tuple or an enum, so that the derive need not repeat
    // them. Every other type overrides at least `__read`, `__visit` and `__view`.

    /// Reads a value. If that fails, the problem is in the reader's log.
    #[doc(hidden)]
    #[inline]
    fn __read(reader: &mut Reader<'_>, mode: Mode) -> Option<Self> {
        if const { Self::SHAPE.is_object() } {
            let mut object = None::<Self>;
            if reader.object(Self::SHAPE, &mut object) {
                return object;
            }
        }
        if const { Self::SHAPE.is_transparent() } {
            reader.transparent(mode)
        } else {
            Self::__read_compound(reader, mode)
        }
    }

    /// Replaces the value with one from `reader`. After a failure the value is of no use.
    #[doc(hidden)]
    #[inline]
    fn __read_over(&mut self, reader: &mut Reader<'_>, mode: Mode) -> bool {
        let Some(value) = Self::__read(reader, mode) else { return false };
        *self = value;
        true
    }

    /// Reads a struct or an enum through the driver. It is a method so that rustc compiles it beside the type.
    #[doc(hidden)]
    #[inline(never)]
    fn __read_compound(reader: &mut Reader<'_>, mode: Mode) -> Option<Self> {
        let mut value = None;
        if !reader.compound(Self::SHAPE, mode, &mut value) {
            value = None;
        }
        value
    }

    /// Whether this is a list that grows at its end.
    #[doc(hidden)]
    const __GROWS: bool = false;

    /// A fast path for `__read`, for a type that is one scalar.
    #[doc(hidden)]
    const __FROM_TOKEN: FromToken<Self> = None;

    /// Reads packed bytes by a plan. It may decline, and then `__read` is used.
    #[doc(hidden)]
    #[cfg(feature = "packed")]
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __unpack(unpacker: &mut Unpacker<'_, '_>, op: Op) -> Option<Self> {
        if const { packed::is_tiny::<Self>() } {
            packed::unpack_tiny(unpacker, op)
        } else if const { Self::SHAPE.is_compound() } {
            packed::unpack_compound(unpacker, op)
        } else {
            unpacker.by_rules(op)
        }
    }

    #[doc(hidden)]
    #[inline]
    fn __visit<V: Visitor>(&self, visitor: &mut V) {
        if const { Self::SHAPE.is_object() } && visitor.__object(self) {
            return;
        }
        if const { Self::SHAPE.is_transparent() } {
            visitor.transparent(Self::SHAPE, &FieldsOf(self));
        } else if const { matches!(Self::SHAPE.kind(), Kind::Enum(_)) } {
            visitor.compound(Self::SHAPE, Self::SHAPE.variant(Reflect::__variant(self)), &FieldsOf(self));
        } else {
            visitor.compound(Self::SHAPE, None, &FieldsOf(self));
        }
    }

    #[doc(hidden)]
    #[inline]
    fn __view(&self) -> View<'_> {
        View::Compound(CompoundRef::new(Self::SHAPE, self))
    }

    #[doc(hidden)]
    #[inline]
    fn __view_mut(&mut self) -> ViewMut<'_> {
        if const { Self::SHAPE.is_compound() } { ViewMut::Compound(self) } else { ViewMut::Leaf }
    }

    /// Whether a field that holds this value could be left out.
    #[doc(hidden)]
    #[inline]
    fn __is_none(&self) -> bool {
        false
    }

    // A type with fields overrides the next five. A struct counts as an enum with one variant.

    /// Lends one slot for each field to `driver`, then builds the value from them.
    #[doc(hidden)]
    fn __build(_variant: usize, _driver: Driver<'_>) -> Option<Self> {
        None
    }

    /// Visits the fields of the current variant.
    #[doc(hidden)]
    #[inline]
    fn __visit_fields<V: FieldVisitor>(&self, _visitor: &mut V) {}

    /// The index of the current variant.
    #[doc(hidden)]
    #[inline]
    fn __variant(&self) -> usize {
        0
    }

    /// A declared field of the current variant.
    #[doc(hidden)]
    #[inline]
    fn __field(&self, _index: usize) -> Option<Part<'_>> {
        None
    }

    #[doc(hidden)]
    #[inline]
    fn __field_mut(&mut self, _index: usize) -> Option<PartMut<'_>> {
        None
    }

    /// Shows `see` the default that is held in the slot of one field.
    #[doc(hidden)]
    fn __show_held(variant: usize, index: usize, see: &mut dyn FnMut(&mut dyn Any)) {
        <dyn Build>::show_held(&mut None::<Self>, Self::SHAPE, variant, index, see);
    }

    // The derive touches a field only through the items below, as `<Type as Reflect>::item`. A type
    // that is not `Reflect` then gives the same error at every use, which rustc prints once.

    #[doc(hidden)]
    const __TYPE: &'static FieldType = &FieldType::of::<Self>();

    #[doc(hidden)]
    #[inline]
    fn __slot(slot: &mut MaybeFilled<Self>) -> &mut dyn Slot {
        slot
    }

    /// The slot of a field that holds its default.
    #[doc(hidden)]
    #[inline]
    fn __held(&mut self) -> &mut dyn Slot {
        self
    }

    #[doc(hidden)]
    #[inline]
    fn __visit_field<V: FieldVisitor>(&self, field: &'static Field, visitor: &mut V) {
        visitor.field(field, self);
    }

    #[doc(hidden)]
    #[inline]
    fn __part(&self) -> &dyn Dynamic {
        self
    }

    #[doc(hidden)]
    #[inline]
    fn __part_mut(&mut self) -> &mut dyn Dynamic {
        self
    }
}

/// A struct, tuple or enum, with its type erased. The methods are those of [`Reflect`].
#[allow(missing_docs)]
pub trait Compound: Dynamic {
    fn __variant(&self) -> usize;
    fn __field(&self, index: usize) -> Option<Part<'_>>;
    fn __field_mut(&mut self, index: usize) -> Option<PartMut<'_>>;
}

impl<T: Reflect> Compound for T {
    fn __variant(&self) -> usize {
        Reflect::__variant(self)
    }

    fn __field(&self, index: usize) -> Option<Part<'_>> {
        Reflect::__field(self, index)
    }

    fn __field_mut(&mut self, index: usize) -> Option<PartMut<'_>> {
        Reflect::__field_mut(self, index)
    }
}

/// Marks a struct, tuple or enum, which gives it [`VisitFields`](crate::visit::VisitFields).
pub trait HasFields: Reflect {}

#[diagnostic::do_not_recommend]
impl<T: Record> HasFields for T {}

/// A derived struct with named fields or an enum with a `tag`, which can be flattened. The derive implements it.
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
    label = "this is not a reflected struct with named fields, or an enum with a `tag`",
    note = "`flatten`, and a one-value variant of an enum with a `tag`, need such a type that has `#[derive(Reflect)]`; for any other type, use a named field without `flatten`",
    note = "a type parameter that is passed on to be flattened needs the bound `anno::Record`"
)]
pub trait Record: Reflect {
    // The derive reaches a flattened field only through the items below, so that a wrong type gives one error.

    #[doc(hidden)]
    const __PARENT: &'static FieldType =
        &FieldType { parent: Some(Self::SHAPE), boxed: Self::__BOXED, ..FieldType::of::<Self>() };

    /// The bytes that building this allocates, which its shape cannot tell.
    #[doc(hidden)]
    const __BOXED: usize = 0;

    /// The place in which the parent is built.
    #[doc(hidden)]
    #[inline]
    fn __place(out: &mut Option<Self>) -> FlattenedPlace<'_> {
        if const { Self::SHAPE.fields().is_some() } {
            FlattenedPlace::Struct(out)
        } else {
            FlattenedPlace::Enum(out)
        }
    }

    /// Visits this value as a flattened field. An enum is shown whole, since its variant counts too.
    #[doc(hidden)]
    #[inline]
    fn __visit_field<V: FieldVisitor>(&self, field: &'static Field, visitor: &mut V) {
        if const { Self::SHAPE.fields().is_some() } {
            visitor.flattened(field, self);
        } else {
            visitor.__unusual_field(field, self);
        }
    }

    #[doc(hidden)]
    fn __part(&self) -> &dyn Dynamic {
        self
    }

    #[doc(hidden)]
    fn __part_mut(&mut self) -> &mut dyn Dynamic {
        self
    }
}

impl FieldType {
    #[allow(clippy::manual_map, reason = "one function less to compile for each type")]
    pub(crate) const fn of<T: Reflect>() -> Self {
        #[inline]
        fn part<T: Reflect>(value: &mut dyn Any) -> Option<Part<'_>> {
            if let Some(value) = value.downcast_mut::<T>() { Some(Part::Plain(value)) } else { None }
        }
        Self { shape: ShapeRef::of::<T>(), part: part::<T>, parent: None, boxed: 0 }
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
