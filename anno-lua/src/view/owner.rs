//! Where viewed values live.

use std::cell::RefCell;
use std::rc::Weak;
use std::sync::Arc;

use anno_core::dynamic::Dynamic;
use anno_core::{Path, Reflect};
use mlua::{Error, MaybeSend, MaybeSync, Result};

use crate::raw::{Loan, Unavailable};

/// Lends a value to a [`View`](super::View) for one use at a time.
///
/// ```
/// use anno::dynamic::Dynamic;
/// use anno::lua::{mlua, view::{Owner, View}};
/// use std::sync::{Arc, Mutex};
///
/// struct Scores(Arc<Mutex<Vec<u32>>>);
///
/// impl Owner for Scores {
///     fn read(&self, see: &mut dyn FnMut(&dyn Dynamic)) -> mlua::Result<()> {
///         see(&*self.0.try_lock().map_err(mlua::Error::runtime)?);
///         Ok(())
///     }
/// }
///
/// let lua = mlua::Lua::new();
/// lua.globals().set("scores", View::new(Scores(Arc::new(Mutex::new(vec![7, 9])))))?;
/// assert_eq!(lua.load("scores[#scores]").eval::<u32>()?, 9);
/// # Ok::<(), mlua::Error>(())
/// ```
pub trait Owner: MaybeSend + MaybeSync + 'static {
    /// Shows `see` the value, or says why it cannot be had.
    fn read(&self, see: &mut dyn FnMut(&dyn Dynamic)) -> Result<()>;

    /// Lends the value to `change`, which returns whether it has changed it. The default refuses.
    fn write(&self, change: &mut dyn FnMut(&mut dyn Dynamic) -> bool) -> Result<()> {
        let _ = change;
        Err(read_only())
    }

    /// What stands before each path in error messages. The default is nothing.
    fn path(&self) -> Path {
        Path::default()
    }
}

pub(super) struct Shared<T>(pub(super) Arc<T>);

impl<T: Reflect + Send + Sync> Owner for Shared<T> {
    fn read(&self, see: &mut dyn FnMut(&dyn Dynamic)) -> Result<()> {
        see(&*self.0);
        Ok(())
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
}

pub(super) struct Scoped(pub(super) Arc<Loan>);

impl Owner for Scoped {
    fn read(&self, see: &mut dyn FnMut(&dyn Dynamic)) -> Result<()> {
        self.0.read(see).map_err(explain)
    }

    fn write(&self, change: &mut dyn FnMut(&mut dyn Dynamic) -> bool) -> Result<()> {
        self.0.write(change).map_err(explain)
    }
}

#[cold]
fn explain(reason: Unavailable) -> Error {
    match reason {
        Unavailable::Ended => gone(),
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

#[cold]
fn read_only() -> Error {
    Error::runtime("this value is read-only; for a copy that can change, call the view")
}
