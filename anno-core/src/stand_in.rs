//! The [`StandIn`] trait, by which a reflected type is read and written in place of another, and the adapters that
//! convert a field.

use alloc::{boxed::Box, string::String};
use core::{any::Any, marker::PhantomData, mem};

use crate::Reflect;
use crate::erased::{Dynamic, Part, PartMut, Proxy};
#[cfg(feature = "packed")]
use crate::read::packed::{Op, Step, Unpacker};
use crate::read::{MaybeFilled, Reader, Slot, Target};
use crate::shape::{Field, FieldType, Fields, Mode, ShapeRef};
use crate::visit::FieldVisitor;

/// A reflected type that every backend sees in place of a type `T` from another crate.
///
/// For a type of your own, name it once, with `#[anno(stand_in = ..)]` on that type. Otherwise name it
/// on the field with `#[anno(with = ..)]`.
///
/// A container of stand-ins stands in for that container of `T`, as `Option<S>` does for `Option<T>`.
///
/// ```
/// use anno::{Reflect, StandIn};
/// use std::time::Duration;
///
/// #[derive(Reflect)]
/// #[anno(transparent)]
/// struct Seconds(f64);
///
/// impl StandIn<Duration> for Seconds {
///     fn from_real(real: &Duration) -> Self {
///         Seconds(real.as_secs_f64())
///     }
///     fn into_real(self) -> Result<Duration, String> {
///         Duration::try_from_secs_f64(self.0).map_err(|error| error.to_string())
///     }
/// }
///
/// #[derive(Reflect)]
/// struct Spell {
///     #[anno(with = Seconds)]
///     cooldown: Duration,
/// }
///
/// let spell: Spell = anno::json::from_str(r#"{"cooldown": 1.5}"#)?;
/// assert_eq!(spell.cooldown, Duration::from_millis(1500));
/// # Ok::<(), anno::Report>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a stand-in for `{T}`",
    label = "this must be a reflected type that converts to and from the real one",
    note = "`with` mirrors the field's type, with a stand-in in place of each foreign type: `with = Vec<Seconds>` for a `Vec<Duration>`",
    note = "`Text<T>` and `Serde<T>` stand in for a `T` that is `Clone`; any other can have them as the field's own type",
    note = "any other stand-in is a type of your own, with an impl such as `impl anno::StandIn<Duration> for Seconds`; a container needs none"
)]
pub trait StandIn<T: 'static>: Reflect {
    /// Converts the field's value, to be written or hashed.
    fn from_real(real: &T) -> Self;

    /// Converts what was read. An error becomes a problem at the field's path.
    fn into_real(self) -> Result<T, String>;

    #[doc(hidden)]
    const __TYPE: &'static FieldType = &FieldType::standing_in::<Self, T>();

    #[doc(hidden)]
    fn __slot(slot: &mut MaybeFilled<T>) -> ConvertingSlot<'_, T> {
        let read = |reader: &mut Reader<'_>, mode| {
            let stand_in = Self::__read(reader, mode)?;
            reader.accept(stand_in.into_real())
        };
        ConvertingSlot {
            slot,
            read,
            #[cfg(feature = "packed")]
            unpack: |unpacker, op| Self::__unpack(unpacker, op)?.into_real().ok(),
        }
    }

    #[doc(hidden)]
    fn __visit_field<V: FieldVisitor>(real: &T, field: &'static Field, visitor: &mut V) {
        visitor.field(field, &Self::from_real(real));
    }

    #[doc(hidden)]
    fn __part(real: &T) -> Part<'_> {
        Part::StandIn(Box::new(Self::from_real(real)), real)
    }

    #[doc(hidden)]
    fn __part_mut(real: &mut T) -> PartMut<'_> {
        PartMut::StandIn(Box::new(Converter::<Self, T>(real, PhantomData)))
    }
}

/// The slot of a field that is read through a stand-in. Its type does not name the stand-in, so that a wrong one
/// gives a single compile error.
pub struct ConvertingSlot<'a, T> {
    slot: &'a mut MaybeFilled<T>,
    read: fn(&mut Reader<'_>, Mode) -> Option<T>,
    #[cfg(feature = "packed")]
    unpack: fn(&mut Unpacker<'_, '_>, Op) -> Option<T>,
}

impl<T: 'static> Slot for ConvertingSlot<'_, T> {
    fn fill(&mut self, reader: &mut Reader<'_>, target: &Target) -> bool {
        *self.slot = (self.read)(reader, target.mode).map_or(MaybeFilled::Empty, MaybeFilled::Filled);
        matches!(self.slot, MaybeFilled::Filled(real) if reader.check(target.field.check, real))
    }

    #[cfg(feature = "packed")]
    fn unpack(&mut self, unpacker: &mut Unpacker<'_, '_>, step: &Step) -> bool {
        *self.slot = (self.unpack)(unpacker, step.op).map_or(MaybeFilled::Empty, MaybeFilled::Filled);
        matches!(self.slot, MaybeFilled::Filled(real) if unpacker.check(step.check, real))
    }

    fn preset(&mut self, _: &'static Fields, _: usize, default: &mut dyn FnMut(&mut dyn Any)) {
        default(if let MaybeFilled::Filled(real) = self.slot { real } else { self.slot });
    }
}

/// A field of the real type, seen through the stand-in `S`.
struct Converter<'a, S, T>(&'a mut T, PhantomData<S>);

impl<S: StandIn<T>, T: 'static> Proxy for Converter<'_, S, T> {
    fn change(
        &mut self,
        change: &mut dyn FnMut(&mut dyn Dynamic) -> bool,
    ) -> Result<Option<Box<dyn Any>>, String> {
        let mut stand_in = S::from_real(self.0);
        if !change(&mut stand_in) {
            return Ok(None);
        }
        Ok(Some(Box::new(mem::replace(self.0, stand_in.into_real()?))))
    }

    fn real_mut(&mut self) -> &mut dyn Any {
        self.0
    }

    fn restore(&mut self, old: Box<dyn Any>) {
        if let Ok(old) = old.downcast() {
            *self.0 = *old;
        }
    }
}

impl FieldType {
    const fn standing_in<S: StandIn<T>, T: 'static>() -> Self {
        Self {
            shape: ShapeRef::of::<S>(),
            part: |value| value.downcast_ref().map(<S as StandIn<T>>::__part),
            parent: None,
            boxed: 0,
        }
    }
}
