//! The owners behind the constructors of a view.

use std::cell::RefCell;
use std::rc::Weak;
use std::sync::Arc;

use anno_core::dynamic::Dynamic;
use anno_core::{Path, Reflect};
use mlua::{Error, MaybeSend, MaybeSync, Result};

use crate::origin::{Origin, Owner, Root, read_only};
use crate::probe::{Assignment, Probe};
use crate::raw::{Loan, Unavailable};

pub(super) struct Shared<T>(pub(super) Arc<T>);

impl<T: Reflect + Send + Sync> Owner for Shared<T> {
    fn read(&self, see: &mut dyn FnMut(&dyn Dynamic)) -> Result<()> {
        see(&*self.0);
        Ok(())
    }

    fn __probe(&self, probe: &mut Probe<'_>) {
        probe.look(&*self.0);
    }
}

pub(super) struct Watched<T>(pub(super) Weak<RefCell<T>>);

impl<T: Reflect> Owner for Watched<T>
where
    Weak<RefCell<T>>: MaybeSend + MaybeSync,
{
    fn read(&self, see: &mut dyn FnMut(&dyn Dynamic)) -> Result<()> {
        see(&*self.0.upgrade().ok_or_else(gone)?.try_borrow().map_err(|_| in_use())?);
        Ok(())
    }

    fn write(&self, change: &mut dyn FnMut(&mut dyn Dynamic) -> bool) -> Result<()> {
        change(&mut *self.0.upgrade().ok_or_else(gone)?.try_borrow_mut().map_err(|_| in_use())?);
        Ok(())
    }

    fn __probe(&self, probe: &mut Probe<'_>) {
        if let Some(cell) = self.0.upgrade()
            && let Ok(value) = cell.try_borrow()
        {
            probe.look(&*value);
        }
    }

    fn __set_field(&self, assignment: &mut Assignment<'_>) {
        if let Some(cell) = self.0.upgrade()
            && let Ok(mut value) = cell.try_borrow_mut()
        {
            assignment.apply(&mut *value);
        }
    }
}

pub(super) struct Scoped<T: 'static>(pub(super) Arc<Loan<T>>);

impl<T: Reflect> Owner for Scoped<T> {
    fn read(&self, see: &mut dyn FnMut(&dyn Dynamic)) -> Result<()> {
        self.0.read(|value| see(value)).map_err(explain)
    }

    fn write(&self, change: &mut dyn FnMut(&mut dyn Dynamic) -> bool) -> Result<()> {
        self.0.write(|value| change(value)).map(drop).map_err(explain)
    }

    fn __probe(&self, probe: &mut Probe<'_>) {
        _ = self.0.read(|value| probe.look(value));
    }

    fn __set_field(&self, assignment: &mut Assignment<'_>) {
        _ = self.0.write(|value| assignment.apply(value));
    }
}

/// One component of one entity in a store.
pub(super) struct Stored(pub(super) Arc<Origin>, pub(super) Root);

impl Owner for Stored {
    fn read(&self, see: &mut dyn FnMut(&dyn Dynamic)) -> Result<()> {
        self.0.read(self.1, see)
    }

    fn write(&self, change: &mut dyn FnMut(&mut dyn Dynamic) -> bool) -> Result<()> {
        self.0.write(self.1, change)
    }

    fn path(&self) -> Path {
        self.0.path(self.1)
    }
}

#[cold]
fn explain(reason: Unavailable) -> Error {
    match reason {
        Unavailable::NotLent => gone(),
        Unavailable::InUse => in_use(),
        Unavailable::ReadOnly => read_only(),
    }
}

#[cold]
fn gone() -> Error {
    Error::runtime("the value behind this view no longer exists; to keep one, copy it by calling the view")
}

#[cold]
fn in_use() -> Error {
    Error::runtime("the game is using this value at the moment")
}

/// Another owner's value, for reading only.
pub(super) struct ReadOnly<O>(pub(super) O);

impl<O: Owner> Owner for ReadOnly<O> {
    fn read(&self, see: &mut dyn FnMut(&dyn Dynamic)) -> Result<()> {
        self.0.read(see)
    }

    fn path(&self) -> Path {
        self.0.path()
    }
}
