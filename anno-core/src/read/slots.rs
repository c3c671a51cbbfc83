//! The slots into which the reader puts a struct's fields.
//!
//! For each struct the derive writes a `__build` function. It puts one slot for each field on the stack, lends them
//! to a [`Driver`] that fills them from the input, and then moves them into the struct. So reading needs neither
//! `Default` nor `unsafe`.
//!
//! A slot is a [`MaybeFilled`], or the field's own value if its default costs nothing to make. The slots of a flattened
//! parent are wrapped as one slot of its child.

use core::any::Any;

#[cfg(feature = "packed")]
use super::packed::{Op, Step, Unpacker};
use super::{Mode, Reader, Token};
use crate::Reflect;
use crate::erased::{Dynamic, PartMut, ViewMut};
use crate::reflect::Compound;
use crate::shape::{Field, Fields, Kind, Shape};

/// Fills the slots that it is lent from the input, and returns whether that succeeded.
pub type Driver<'a> = &'a mut dyn FnMut(&mut [&mut dyn Slot]) -> bool;

/// Makes a value from a scalar that needs no rule and can give no problem, or else declines.
pub type FromToken<T> = Option<fn(&Token<'_>) -> Option<T>>;

/// The field that the current value is for.
#[derive(Clone, Copy)]
pub struct Target {
    pub(crate) field: &'static Field,
    pub(crate) mode: Mode,
    /// The struct that `slot` counts in, which holds `field` itself or through parents.
    pub(crate) fields: &'static Fields,
    pub(crate) slot: usize,
}

/// Storage for one field while it is read, or for all fields of a flattened parent.
pub trait Slot {
    /// Reads the current value into the target.
    fn fill(&mut self, reader: &mut Reader<'_>, target: &Target) -> bool;

    /// A fast path for `fill`, for a scalar field with no check. It may always decline with `false`.
    fn put(&mut self, _: &Token<'_>) -> bool {
        false
    }

    /// As `fill`, from packed bytes.
    #[cfg(feature = "packed")]
    fn unpack(&mut self, unpacker: &mut Unpacker<'_, '_>, step: &Step) -> bool;

    /// Lets `default` change the field `slot` of `fields`, which is this slot or lies in it. It gets the value, or the
    /// [`MaybeFilled`] while that is empty.
    fn preset(&mut self, fields: &'static Fields, slot: usize, default: &mut dyn FnMut(&mut dyn Any));
}

/// Whether a value of this shape may hold prototypes, whose kind is named after the field.
const fn may_be_a_kind(shape: &Shape) -> bool {
    matches!(shape.kind(), Kind::Prototypes(_) | Kind::Option(_) | Kind::List(_) | Kind::Map(_))
}

impl<T: Reflect> Slot for T {
    #[inline]
    fn put(&mut self, token: &Token<'_>) -> bool {
        if const { T::__FROM_TOKEN.is_some() }
            && let Some(from_token) = T::__FROM_TOKEN
            && let Some(value) = from_token(token)
        {
            *self = value;
            return true;
        }
        false
    }

    #[inline]
    fn fill(&mut self, reader: &mut Reader<'_>, target: &Target) -> bool {
        if const { may_be_a_kind(T::SHAPE) } {
            reader.state.field = target.field.key();
        }
        self.__read_over(reader, target.mode) && reader.check(target.field.check, self as &dyn Dynamic)
    }

    #[cfg(feature = "packed")]
    #[inline]
    fn unpack(&mut self, unpacker: &mut Unpacker<'_, '_>, step: &Step) -> bool {
        let Some(value) = T::__unpack(unpacker, step.op) else { return false };
        *self = value;
        unpacker.check(step.check, self as &dyn Dynamic)
    }

    #[inline]
    fn preset(&mut self, _: &'static Fields, _: usize, default: &mut dyn FnMut(&mut dyn Any)) {
        default(self as &mut dyn Dynamic);
    }
}

/// The slot of a field that has no value until one is read. It cannot be an `Option`, which is a field's type too and
/// so has a `Slot` impl already.
#[allow(missing_docs)]
pub enum MaybeFilled<T> {
    Empty,
    Filled(T),
}

impl<T: Reflect> Slot for MaybeFilled<T> {
    #[inline]
    fn put(&mut self, token: &Token<'_>) -> bool {
        if const { T::__FROM_TOKEN.is_some() }
            && let Some(from_token) = T::__FROM_TOKEN
            && let Some(value) = from_token(token)
        {
            *self = Self::Filled(value);
            return true;
        }
        false
    }

    #[inline]
    fn fill(&mut self, reader: &mut Reader<'_>, target: &Target) -> bool {
        if const { may_be_a_kind(T::SHAPE) } {
            reader.state.field = target.field.key();
        }
        let Some(value) = T::__read(reader, target.mode) else { return false };
        *self = Self::Filled(value);
        matches!(self, Self::Filled(value) if reader.check(target.field.check, value as &dyn Dynamic))
    }

    #[cfg(feature = "packed")]
    #[inline]
    fn unpack(&mut self, unpacker: &mut Unpacker<'_, '_>, step: &Step) -> bool {
        let Some(value) = T::__unpack(unpacker, step.op) else { return false };
        // A plan fills each slot once, so there is nothing to drop.
        core::mem::forget(core::mem::replace(self, Self::Filled(value)));
        matches!(self, Self::Filled(value) if unpacker.check(step.check, value as &dyn Dynamic))
    }

    #[inline]
    fn preset(&mut self, _: &'static Fields, _: usize, default: &mut dyn FnMut(&mut dyn Any)) {
        default(if let Self::Filled(value) = self { value as &mut dyn Dynamic } else { self });
    }
}

/// The storage in which a struct or an enum is built, with its type erased. Of the code that reads such a value, only
/// these methods are compiled for each type.
pub trait Build {
    /// Builds the value from what `driver` puts into its slots.
    fn build(&mut self, variant: usize, driver: Driver<'_>) -> Option<&dyn Dynamic>;

    /// Reads the whole value from packed bytes.
    #[cfg(feature = "packed")]
    fn unpack(&mut self, unpacker: &mut Unpacker<'_, '_>, op: Op) -> bool;
}

impl<T: Reflect> Build for Option<T> {
    #[inline]
    fn build(&mut self, variant: usize, driver: Driver<'_>) -> Option<&dyn Dynamic> {
        // With the old value gone first, the new one is built in its place.
        *self = None;
        *self = T::__build(variant, driver);
        if let Some(value) = self { Some(value) } else { None }
    }

    #[cfg(feature = "packed")]
    #[inline]
    #[allow(clippy::redundant_pattern_matching, reason = "one function less to compile for each type")]
    fn unpack(&mut self, unpacker: &mut Unpacker<'_, '_>, op: Op) -> bool {
        *self = None;
        *self = T::__unpack(unpacker, op);
        matches!(self, Some(_))
    }
}

/// The place in which a flattened field is built.
pub enum FlattenedPlace<'a> {
    /// A struct, which lends its own slots.
    Struct(&'a mut dyn Build),
    /// A tagged enum, which is read whole once its variant is known.
    Enum(&'a mut dyn Build),
}

/// Builds each of `parents`, which comes with the index of its field. Then lends `driver` the child's `slots`,
/// with those of each parent at that index.
pub fn with_parents<const N: usize>(
    slots: &mut [&mut dyn Slot; N],
    parents: &mut [(usize, FlattenedPlace<'_>)],
    driver: Driver<'_>,
) -> bool {
    let [(index, FlattenedPlace::Struct(parent)), others @ ..] = parents else {
        return with_enum(slots, parents, driver);
    };
    let with_frame: Driver<'_> = &mut |inherited| {
        // The frame lives for less time than `slots`, so it needs a new array.
        let (mut frame, mut all) = (ParentSlots(inherited), reborrowed(slots));
        all[*index] = &mut frame;
        if others.is_empty() { driver(&mut all) } else { with_parents(&mut all, others, driver) }
    };
    parent.build(0, with_frame).is_some()
}

/// As [`with_parents`], where the first of `parents` is an enum. It is a function of its own so that its array takes
/// no stack in the common case.
fn with_enum<const N: usize>(
    slots: &mut [&mut dyn Slot; N],
    parents: &mut [(usize, FlattenedPlace<'_>)],
    driver: Driver<'_>,
) -> bool {
    let [(index, FlattenedPlace::Enum(out)), others @ ..] = parents else { return driver(slots) };
    let (mut slot, mut all) = (EnumSlot(&mut **out), reborrowed(slots));
    all[*index] = &mut slot;
    with_parents(&mut all, others, driver)
}

#[inline]
fn reborrowed<'a, const N: usize>(slots: &'a mut [&mut dyn Slot; N]) -> [&'a mut dyn Slot; N] {
    slots.each_mut().map(|slot| &mut **slot as _)
}

impl dyn Build + '_ {
    /// Shows `see` what the slot `index` holds before anything is read.
    pub(crate) fn show_held(
        &mut self,
        shape: &Shape,
        variant: usize,
        index: usize,
        see: &mut dyn FnMut(&mut dyn Any),
    ) {
        self.build(variant, &mut |slots| {
            slots[index].preset(shape.variant_fields(variant), index, see);
            false
        });
    }
}

/// The slot of a flattened enum.
struct EnumSlot<'a>(&'a mut dyn Build);

impl Slot for EnumSlot<'_> {
    fn fill(&mut self, reader: &mut Reader<'_>, target: &Target) -> bool {
        reader.state.spend_memory(target.field.ty.boxed)
            && reader.compound(target.field.shape(), Mode::PLAIN, self.0)
    }

    #[cfg(feature = "packed")]
    fn unpack(&mut self, _: &mut Unpacker<'_, '_>, _: &Step) -> bool {
        false
    }

    fn preset(&mut self, _: &'static Fields, _: usize, _: &mut dyn FnMut(&mut dyn Any)) {}
}

/// The slots of a flattened parent.
struct ParentSlots<'a, 'b>(&'a mut [&'b mut dyn Slot]);

impl Slot for ParentSlots<'_, '_> {
    fn fill(&mut self, reader: &mut Reader<'_>, target: &Target) -> bool {
        fill(self.0, target.fields.default.is_some(), reader, target)
    }

    #[cfg(feature = "packed")]
    fn unpack(&mut self, unpacker: &mut Unpacker<'_, '_>, step: &Step) -> bool {
        step.in_parent.as_ref().is_some_and(|step| self.0[step.slot].unpack(unpacker, step))
    }

    fn preset(&mut self, fields: &'static Fields, slot: usize, default: &mut dyn FnMut(&mut dyn Any)) {
        preset(self.0, fields, slot, default);
    }
}

/// Reads the current value into the slot that leads to `target`. With `in_place`, the fields of an existing
/// value are overwritten, and that value is the only slot.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn fill(
    slots: &mut [&mut dyn Slot],
    in_place: bool,
    reader: &mut Reader<'_>,
    target: &Target,
) -> bool {
    if in_place {
        return slots[0].fill(reader, target);
    }
    match target.fields.route(target.slot) {
        (index, None) => slots[index].fill(reader, target),
        (index, Some((fields, slot))) => slots[index].fill(reader, &Target { fields, slot, ..*target }),
    }
}

/// As [`fill`], for a default that a child has chosen.
pub(super) fn preset(
    slots: &mut [&mut dyn Slot],
    fields: &'static Fields,
    slot: usize,
    default: &mut dyn FnMut(&mut dyn Any),
) {
    let (index, parent) = if fields.default.is_some() { (0, None) } else { fields.route(slot) };
    let (fields, slot) = parent.unwrap_or((fields, slot));
    slots[index].preset(fields, slot, default);
}

/// Gives a default to the field `slot` of a struct that exists.
pub(crate) fn preset_in_place(
    compound: &mut dyn Compound,
    fields: &'static Fields,
    slot: usize,
    default: &mut dyn FnMut(&mut dyn Any),
) {
    let (index, parent) = fields.route(slot);
    match (compound.__field_mut(index), parent) {
        (Some(PartMut::Plain(mut part)), Some((fields, slot))) => loop {
            match part.__erased_mut() {
                ViewMut::Inner(boxed) => part = boxed,
                ViewMut::Compound(parent) => return preset_in_place(parent, fields, slot, default),
                _ => return,
            }
        },
        (Some(PartMut::Plain(part)), None) => default(part),
        (Some(PartMut::StandIn(mut proxy)), _) => default(proxy.real_mut()),
        (None, _) => {}
    }
}
