//! A world as a second Lua state sees it, which may read all of it and change nothing.

use std::sync::Arc;

use anno_core::Path;
use anno_core::dynamic::Dynamic;
use anno_lua::__private::{Assignment, Probe, Store};
use anno_lua::mlua::{Error, Result};

use super::storage::Storage;
use crate::Engine;

pub(super) struct ReadOnly<W: Engine>(pub(super) Arc<Storage<W>>);

impl<W: Engine> Store for ReadOnly<W> {
    fn read(&self, entity: u64, component: u32, see: &mut dyn FnMut(&dyn Dynamic)) -> Result<bool> {
        self.0.read(entity, component, see)
    }

    /// `Storage::probe` borrows the world mutably, and it is lent only for reading.
    fn probe(&self, entity: u64, component: u32, probe: &mut Probe<'_>) {
        if let Ok(false) = self.read(entity, component, &mut |value| probe.look_erased(value)) {
            probe.find_no_component();
        }
    }

    fn assign(&self, _: u64, _: u32, _: &mut Assignment<'_>) {}

    fn write(&self, _: u64, _: u32, _: &mut dyn FnMut(&mut dyn Dynamic) -> bool) -> Result<bool> {
        Err(refusal())
    }

    fn contains(&self, entity: u64) -> Result<bool> {
        self.0.contains(entity)
    }

    fn revision(&self) -> Option<u64> {
        self.0.revision()
    }

    fn missing(&self, entity: u64, component: u32) -> Error {
        self.0.missing(entity, component)
    }

    fn component(&self, name: &str) -> Option<u32> {
        self.0.component(name)
    }

    fn rest(&self) -> Option<u32> {
        self.0.rest()
    }

    fn path(&self, component: u32) -> Path {
        self.0.path(component)
    }
}

#[cold]
pub(super) fn refusal() -> Error {
    Error::runtime(
        "client.lua can only read the world, since all players share it; make this change in control.lua",
    )
}
