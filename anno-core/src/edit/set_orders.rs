//! Looping over a set by index, with one sort for the whole loop.
//!
//! A set's items count in key order, so finding one by its index takes a sort. Once a few
//! neighbouring indices have been asked for, the order is kept until the loop reaches an end.

use alloc::vec::Vec;
use core::cell::RefCell;

use crate::Value;
use crate::erased::{Dynamic, List};
use crate::value::to_value;

/// A set of up to this many items is quick enough to sort each time.
const SMALL: usize = 32;
/// This many steps in one direction make a loop.
const STEPS_OF_A_LOOP: usize = 3;
/// How many loops may run side by side.
const LOOPS: usize = 8;

/// The order of each large set that is being looped over.
#[derive(Default)]
pub struct SetOrders(RefCell<Vec<SetLoop>>);

struct SetLoop {
    /// The set's address and length.
    set: (usize, usize),
    start: usize,
    /// The furthest index from the start so far.
    front: usize,
    /// Copies of the items in order, or nothing so far. Each is looked up in the set again at its turn.
    order: Vec<Value>,
}

impl SetOrders {
    /// Forgets every order. Call it when a set may have changed.
    pub fn clear(&self) {
        self.0.borrow_mut().clear();
    }

    pub(super) fn item<'a>(&self, set: &'a dyn List, index: usize) -> Option<&'a dyn Dynamic> {
        let len = set.count();
        if index >= len {
            return None;
        }
        if len <= SMALL {
            return set.item(index);
        }
        let mut current = self.take((core::ptr::from_ref(set).addr(), len), index);
        if index.abs_diff(current.start) > current.front.abs_diff(current.start) {
            current.front = index;
        }
        let item = current.order.get(index).and_then(|copy| set.find(copy)).or_else(|| {
            let items = set.items();
            if current.front.abs_diff(current.start) >= STEPS_OF_A_LOOP {
                current.order = items.iter().map(|&item| to_value(item).unwrap_or_default()).collect();
            }
            items.get(index).copied()
        });
        if index != 0 && index != len - 1 {
            let mut loops = self.0.borrow_mut();
            loops.insert(0, current);
            loops.truncate(LOOPS);
        }
        item
    }

    /// Takes out the loop that `index` continues, or starts one.
    fn take(&self, set: (usize, usize), index: usize) -> SetLoop {
        let mut loops = self.0.borrow_mut();
        match loops.iter().position(|known| known.set == set && known.front.abs_diff(index) <= 1) {
            Some(found) => loops.remove(found),
            None => SetLoop { set, start: index, front: index, order: Vec::new() },
        }
    }
}
