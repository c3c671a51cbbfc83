//! Reads a table that names only some fields of a variant, such as the filter of an event. No value comes of it.

use alloc::boxed::Box;
use core::any::Any;

#[cfg(feature = "packed")]
use super::packed::{Step, Unpacker};
use super::slots::{fill, preset};
use super::{FieldContext, Mode, Reader, Slot, Source, State, Target};
use crate::erased::Dynamic;
use crate::shape::{Field, Fields};
use crate::{Options, Reflect, Report};

/// Is shown each field that has been read, with its value.
pub type SeeField = Box<dyn FnMut(&'static Field, &dyn Dynamic)>;

/// Reads each entry of a table by the rules of the field that it names, in a variant of `T` or in the struct that this wraps.
pub fn read_some_fields<T: Reflect>(
    variant: usize,
    source: &mut dyn Source,
    options: &Options,
    see: SeeField,
) -> Result<(), Report> {
    let (mut state, fields) = (State::new(options), T::SHAPE.variant_fields(variant));
    state.see_field = Some(see);
    let context = FieldContext { mode: Mode::PLAIN, tagged: None, patch: false };
    T::__build(variant, &mut |slots| Reader::new(source, &mut state).fields(fields, context, slots));
    let report = state.finish(source);
    if report.error_count() == 0 { Ok(()) } else { Err(report) }
}

/// Stands for all the slots of a struct, as an existing value does in a patch. So no field can be missing.
pub(super) struct ShownSlots<'a, 'b> {
    pub(super) slots: &'a mut [&'b mut dyn Slot],
    pub(super) see: SeeField,
}

impl Slot for ShownSlots<'_, '_> {
    fn fill(&mut self, reader: &mut Reader<'_>, target: &Target) -> bool {
        let is_read = fill(self.slots, target.fields.default.is_some(), reader, target);
        if is_read {
            preset(self.slots, target.fields, target.slot, &mut |held| {
                (target.field.ty.part)(held).inspect(|value| (self.see)(target.field, &**value));
            });
        }
        is_read
    }

    #[cfg(feature = "packed")]
    fn unpack(&mut self, _: &mut Unpacker<'_, '_>, _: &Step) -> bool {
        false
    }

    fn preset(&mut self, _: &'static Fields, _: usize, _: &mut dyn FnMut(&mut dyn Any)) {}
}
