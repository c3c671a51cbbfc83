//! Moving a value whose type is erased.
//!
//! It travels as a boxed `Option<T>`. It moves in and out of that by swaps, so that these functions,
//! which are compiled for every type, need no code to drop one.

use alloc::boxed::Box;
use core::any::Any;

use crate::Reflect;
use crate::read::Reader;
use crate::shape::Mode;

pub(crate) fn read_boxed<T: Reflect>(reader: &mut Reader<'_>, mode: Mode) -> Option<Box<dyn Any>> {
    let mut boxed: Box<dyn Any> = Box::new(None::<T>);
    let slot = slot_in::<T>(&mut *boxed);
    fill_empty(slot, T::__read(reader, mode));
    if slot.is_some() { Some(boxed) } else { None }
}

pub(crate) fn slot_in<T: Any>(boxed: &mut dyn Any) -> &mut Option<T> {
    let Some(slot) = boxed.downcast_mut() else {
        unreachable!("a value is only given what has its own type")
    };
    slot
}

#[inline(always)]
pub(crate) fn fill_empty<T>(slot: &mut Option<T>, value: Option<T>) {
    core::mem::forget(core::mem::replace(slot, value));
}

/// Runs a typed `put` on an erased item, and erases what it gives back.
pub(crate) fn erased_put<T: Any>(
    item: Option<Box<dyn Any>>,
    put: impl FnOnce(Option<T>) -> Option<T>,
) -> Option<Box<dyn Any>> {
    Some(Box::new(Some(put(item.and_then(|mut item| slot_in(&mut *item).take()))?)))
}
