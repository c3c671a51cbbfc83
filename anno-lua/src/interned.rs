//! The values of the objects that one Lua state has, each in a numbered slot, found by its identity.
//!
//! A weak list in Lua has the userdata of each slot. When the slots run out, those whose userdata has been collected are
//! used again. A finalizer for each userdata would be simpler, but it keeps garbage alive for one more cycle. The collector
//! would count that as live data and wait ever longer, so memory would grow without bound.

use std::cell::{Cell, RefCell};
use std::hash::BuildHasher;
use std::rc::Rc;

use anno_core::__private::object::AnyObject;
use hashbrown::{DefaultHashBuilder, HashTable};

/// What a userdata points to. It lives as long as the Lua state.
#[derive(Default)]
pub(crate) struct Slot {
    /// Counts the uses of the slot. A script's finalizer can revive the userdata of an earlier one.
    pub(crate) generation: Cell<u64>,
    pub(crate) object: RefCell<Option<AnyObject>>,
}

#[derive(Default)]
pub(crate) struct Interned {
    /// Each slot with the identity of its object. That is empty for a free one.
    slots: Vec<(Rc<Slot>, Box<[u8]>)>,
    free: Vec<usize>,
    by_identity: HashTable<usize>,
    hasher: DefaultHashBuilder,
    /// How many slots there must be for the next sweep.
    sweep_at: usize,
}

impl Interned {
    fn find(&self, identity: &[u8]) -> Option<usize> {
        self.by_identity
            .find(self.hasher.hash_one(identity), |&index| *self.slots[index].1 == *identity)
            .copied()
    }

    fn list(&mut self, index: usize, identity: &[u8]) {
        let Self { slots, by_identity, hasher, .. } = self;
        slots[index].1 = identity.into();
        by_identity
            .insert_unique(hasher.hash_one(identity), index, |&index| hasher.hash_one(&*slots[index].1));
    }

    fn unlist(&mut self, index: usize) {
        let hash = self.hasher.hash_one(&*std::mem::take(&mut self.slots[index].1));
        _ = self.by_identity.find_entry(hash, |&other| other == index).map(|entry| entry.remove());
    }

    /// The number and the slot of the object with this identity, which `make` gives if it is new. `has_userdata` says
    /// whether Lua still has the userdata of a slot.
    pub(crate) fn intern(
        &mut self,
        identity: &[u8],
        make: impl FnOnce() -> Option<AnyObject>,
        has_userdata: impl Fn(usize) -> bool,
    ) -> Option<(usize, &Slot)> {
        if let Some(index) = self.find(identity) {
            return Some((index, &self.slots[index].0));
        }
        let object = make()?;
        if self.free.is_empty() && self.slots.len() >= self.sweep_at {
            self.sweep(has_userdata);
        }
        let index = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Default::default());
            self.slots.len() - 1
        });
        self.list(index, identity);
        self.slots[index].0.object.replace(Some(object));
        Some((index, &self.slots[index].0))
    }

    /// Frees each slot that Lua has let go of. None may be free yet.
    #[cold]
    fn sweep(&mut self, has_userdata: impl Fn(usize) -> bool) {
        for index in (0..self.slots.len()).rev().filter(|index| !has_userdata(*index)) {
            let slot = &self.slots[index].0;
            // A method may be running on a revived userdata.
            let Ok(old) = slot.object.try_borrow_mut().map(|mut object| object.take()) else { continue };
            slot.generation.update(|generation| generation + 1);
            self.unlist(index);
            self.free.push(index);
            drop(old);
        }
        // At least a quarter of the slots are taken between two sweeps, so each object costs a few steps of one.
        self.sweep_at = self.slots.len() + (self.slots.len() / 4 + 16).saturating_sub(self.free.len());
    }

    /// Each object, with some that Lua has let go of.
    pub(crate) fn objects(&self) -> impl Iterator<Item = AnyObject> {
        self.slots.iter().filter_map(|(slot, _)| slot.object.borrow().clone())
    }

    /// Has the userdata of the object with the identity `old` stand for another of its type, which Lua does not have yet.
    pub(crate) fn replace(&mut self, old: &str, object: AnyObject) {
        let Some(index) = self.find(old.as_bytes()) else { return };
        let identity = object.identity();
        if self.slots[index].0.object.try_borrow_mut().map(|mut held| *held = Some(object)).is_ok() {
            self.unlist(index);
            self.list(index, identity.as_bytes());
        }
    }
}
