//! Where the driver puts a struct's fields.
//!
//! The derive keeps one `Option` for each field on the stack and lends them out, so reading needs
//! neither `Default` nor `unsafe`. A flattened parent lends its own, which become one slot here.

#[cfg(feature = "packed")]
use super::packed::{Step, Unpacker};
use super::{Mode, Reader, Token};
use crate::Reflect;
use crate::erased::{Dynamic, PartMut, ViewMut};
use crate::shape::{Field, Fields, Kind, Preset};

/// Fills the slots that it is lent, and says whether all went well.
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

/// Room for one field, or for all those of a parent.
pub trait Slot {
    /// Reads the current value into the target.
    fn fill(&mut self, reader: &mut Reader<'_>, target: &Target) -> bool;

    /// A shortcut for `fill`, for a field with no check. Declining is always right.
    fn put(&mut self, _: &Token<'_>) -> bool {
        false
    }

    /// As `fill`, from packed bytes.
    #[cfg(feature = "packed")]
    fn unpack(&mut self, unpacker: &mut Unpacker<'_, '_>, step: &Step) -> bool;

    /// Gives a default to the field `slot` of `fields`, which is this slot or lies in it.
    fn preset(&mut self, fields: &'static Fields, slot: usize, default: Preset);
}

impl<T: Reflect> Slot for Option<T> {
    #[inline]
    fn fill(&mut self, reader: &mut Reader<'_>, target: &Target) -> bool {
        if const { matches!(T::SHAPE.kind(), Kind::Prototypes(_) | Kind::Option(_) | Kind::List(_) | Kind::Map(_)) }
        {
            reader.state.field = target.field.key();
        }
        *self = T::__read(reader, target.mode);
        matches!(self, Some(value) if reader.check(target.field.check, value))
    }

    #[inline]
    fn put(&mut self, token: &Token<'_>) -> bool {
        if const { T::__FROM_TOKEN.is_some() }
            && let Some(from_token) = T::__FROM_TOKEN
            && let Some(value) = from_token(token)
        {
            *self = Some(value);
            return true;
        }
        false
    }

    #[cfg(feature = "packed")]
    #[inline]
    fn unpack(&mut self, unpacker: &mut Unpacker<'_, '_>, step: &Step) -> bool {
        let Some(value) = T::__unpack(unpacker, step.op) else { return false };
        // A plan fills each slot once, so there is nothing to drop.
        core::mem::forget(self.replace(value));
        self.as_ref().is_some_and(|value| unpacker.check(step.check, value))
    }

    fn preset(&mut self, _: &'static Fields, _: usize, default: Preset) {
        default(self);
    }
}

/// The slots of a flattened parent.
pub struct Frame<'a, 'b>(pub &'a mut [&'b mut dyn Slot]);

impl Slot for Frame<'_, '_> {
    fn fill(&mut self, reader: &mut Reader<'_>, target: &Target) -> bool {
        fill(self.0, target.fields.default.is_some(), reader, target)
    }

    #[cfg(feature = "packed")]
    fn unpack(&mut self, unpacker: &mut Unpacker<'_, '_>, step: &Step) -> bool {
        step.in_parent.as_ref().is_some_and(|step| self.0[step.slot].unpack(unpacker, step))
    }

    fn preset(&mut self, fields: &'static Fields, slot: usize, default: Preset) {
        preset(self.0, fields, slot, default);
    }
}

/// Reads the current value into the slot that leads to `target`. With `in_place`, the fields of an existing
/// value are overwritten, and that value is the only slot.
#[inline(always)]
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
pub(super) fn preset(slots: &mut [&mut dyn Slot], fields: &'static Fields, slot: usize, default: Preset) {
    let (index, parent) = if fields.default.is_some() { (0, None) } else { fields.route(slot) };
    let (fields, slot) = parent.unwrap_or((fields, slot));
    slots[index].preset(fields, slot, default);
}

/// Gives a default to the field `slot` of a value that exists.
pub(crate) fn preset_in_place(
    value: &mut dyn Dynamic,
    fields: &'static Fields,
    slot: usize,
    default: Preset,
) {
    match (value.__erased_mut(), fields.route(slot)) {
        (ViewMut::Inner(boxed), _) => preset_in_place(boxed, fields, slot, default),
        (ViewMut::Compound(compound), (index, parent)) => match (compound.__field_mut(index), parent) {
            (Some(PartMut::Plain(part)), Some((fields, slot))) => {
                preset_in_place(part, fields, slot, default)
            }
            (Some(PartMut::Plain(part)), None) => default(part),
            (Some(PartMut::StandIn(mut proxy)), _) => default(proxy.real_mut()),
            (None, _) => {}
        },
        _ => {}
    }
}
