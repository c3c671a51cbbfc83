//! Changing a list, a set or a map whose type is erased.
//!
//! Each method of these traits is compiled for every type of collection, and has an entry in its vtable. To keep
//! builds short, a growable list implements only the few methods of [`GrowableList`], and the rest is written once, here.

use alloc::{boxed::Box, format};
use core::any::Any;

use super::Dynamic;
use crate::read::{ListBuilder, Reader};
use crate::shape::Mode;
use crate::{Problem, ProblemKind, Report, Segment, words};

/// Sees an entry: its key if it has one, its position, and its value.
pub(crate) type EachMut<'a> = &'a mut dyn FnMut(Option<&dyn Dynamic>, usize, &mut dyn Dynamic);

/// A list, set or map to change. Positions count from 0.
pub trait Collection {
    /// One item or value, unless changing it would break the collection.
    fn get_mut(&mut self, _key: Segment<'_>) -> Option<&mut dyn Dynamic> {
        None
    }

    /// Swaps two items of a list whose order is free.
    fn swap_items(&mut self, _a: usize, _b: usize) {}

    /// The interface by which entries are added and removed.
    fn changes(&mut self) -> Changes<'_>;
}

/// The two ways in which a collection gains and loses entries.
#[allow(private_interfaces, missing_docs, reason = "no other crate can name this")]
pub enum Changes<'a> {
    AtEnd(&'a mut dyn GrowableList),
    Own(&'a mut dyn Entries),
}

/// A list that grows and shrinks at its end. An item outside its list is boxed as a list of one item, so that no code
/// to drop a boxed item is compiled.
pub(crate) trait GrowableList: ListBuilder {
    fn length(&self) -> usize;
    fn empty(&self) -> Box<dyn GrowableList>;

    /// Moves the last item to the end of `other`, or with `inward` the other way.
    fn move_last(&mut self, other: &mut dyn Any, inward: bool);
}

/// A map, a set or a list of fixed length. The methods are those of the same names on `dyn Collection`.
pub(crate) trait Entries {
    fn each_mut(&mut self, visit: EachMut<'_>);
    fn each_key_mut(&mut self, _visit: &mut dyn FnMut(&mut dyn Dynamic)) {}
    fn read_item(&mut self, reader: &mut Reader<'_>, mode: Mode) -> Option<Box<dyn Any>>;

    fn put(
        &mut self,
        _key: Segment<'_>,
        _item: Option<Box<dyn Any>>,
    ) -> Result<Option<Box<dyn Any>>, Report> {
        let message = "single items cannot be added, removed or changed here; assign the whole list";
        Err(Problem::new(ProblemKind::Invalid, message).into())
    }
}

impl dyn Collection + '_ {
    /// Visits each item or value. A set is rebuilt afterwards.
    pub(crate) fn each_mut(&mut self, visit: EachMut<'_>) {
        match self.changes() {
            Changes::AtEnd(_) => self.each_by_position(visit),
            Changes::Own(entries) => entries.each_mut(visit),
        }
    }

    pub(crate) fn each_by_position(&mut self, visit: EachMut<'_>) {
        let mut position = 0;
        while let Some(item) = self.get_mut(Segment::position(position)) {
            visit(None, position, item);
            position += 1;
        }
    }

    /// Visits each key of a map, and rebuilds it.
    pub(crate) fn each_key_mut(&mut self, visit: &mut dyn FnMut(&mut dyn Dynamic)) {
        if let Changes::Own(entries) = self.changes() {
            entries.each_key_mut(visit);
        }
    }

    /// Reads something to [`put`](Self::put) here. Only this collection knows what the box holds.
    pub(crate) fn read_item(&mut self, reader: &mut Reader<'_>, mode: Mode) -> Option<Box<dyn Any>> {
        match self.changes() {
            Changes::AtEnd(list) => {
                let mut one = list.empty();
                one.restart(1);
                one.read_item(reader, mode).then_some(one)
            }
            Changes::Own(entries) => entries.read_item(reader, mode),
        }
    }

    /// Adds a new entry, or with `None` removes one and gives it back.
    pub(crate) fn put(
        &mut self,
        key: Segment<'_>,
        item: Option<Box<dyn Any>>,
    ) -> Result<Option<Box<dyn Any>>, Report> {
        match self.changes() {
            Changes::AtEnd(list) => put_at_end(list, position(key), item),
            Changes::Own(entries) => entries.put(key, item),
        }
    }
}

/// The position that `key` stands for, or `usize::MAX` if it is a name or negative.
#[inline]
pub(crate) fn position(key: Segment<'_>) -> usize {
    if let Segment::Index(index) = key { index.try_into().unwrap_or(usize::MAX) } else { usize::MAX }
}

/// A list changes its length only at the end, since anything else would leave a hole.
fn put_at_end(
    list: &mut dyn GrowableList,
    position: usize,
    item: Option<Box<dyn Any>>,
) -> Result<Option<Box<dyn Any>>, Report> {
    let len = list.length();
    match item {
        Some(mut item) if position == len => list.move_last(&mut *item, true),
        None if position >= len => {}
        None if position == len - 1 => {
            let mut one = list.empty();
            one.restart(1);
            list.move_last(&mut *one, false);
            return Ok(Some(one));
        }
        _ => {
            let message = format!("this would leave a hole in a list of {}", words::count(len, "item"));
            return Err(Problem::new(ProblemKind::Invalid, message).into());
        }
    }
    Ok(None)
}
