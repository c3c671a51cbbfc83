//! A borrow that ends with one of mlua's scopes. mlua's own costs as much again as a view's access.

use std::cell::RefCell;
use std::ptr::NonNull;
use std::sync::Arc;
use std::thread::{self, ThreadId};

use anno_core::dynamic::Dynamic;
use mlua::Scope;

/// Why the value cannot be had.
pub(crate) enum Unavailable {
    Ended,
    InUse,
    ReadOnly,
}

pub(crate) struct Loan {
    lender: ThreadId,
    /// Valid while it is `Some`.
    value: RefCell<Option<NonNull<dyn Dynamic>>>,
    is_mutable: bool,
}

// SAFETY: `value` is only reached through `cell`, on the lender's thread, and dropping it does nothing.
unsafe impl Send for Loan {}
// SAFETY: as for `Send`.
unsafe impl Sync for Loan {}

/// Ends the loan when it is dropped, which happens even if another of the scope's destructors panics.
struct End(Arc<Loan>);

impl Drop for End {
    fn drop(&mut self) {
        // A scope stays on its thread, and every use of the value is a call nested inside it.
        *self.0.cell().unwrap_or_else(|_| std::process::abort()).borrow_mut() = None;
    }
}

impl Loan {
    pub(crate) fn shared<'scope, 'env>(
        scope: &'scope Scope<'scope, 'env>,
        value: &'env dyn Dynamic,
    ) -> Arc<Self> {
        Self::until_the_end(scope, value.into(), false)
    }

    pub(crate) fn mutable<'scope, 'env>(
        scope: &'scope Scope<'scope, 'env>,
        value: &'env mut dyn Dynamic,
    ) -> Arc<Self> {
        Self::until_the_end(scope, value.into(), true)
    }

    fn until_the_end<'scope>(
        scope: &'scope Scope<'scope, '_>,
        value: NonNull<dyn Dynamic>,
        is_mutable: bool,
    ) -> Arc<Self> {
        let loan = Arc::new(Self { lender: this_thread(), value: RefCell::new(Some(value)), is_mutable });
        let end = End(loan.clone());
        scope.add_destructor(move || drop(end));
        loan
    }

    #[inline]
    fn cell(&self) -> Result<&RefCell<Option<NonNull<dyn Dynamic>>>, Unavailable> {
        // On another thread, mlua lets a script run only once the scope has ended.
        if self.lender == this_thread() { Ok(&self.value) } else { Err(Unavailable::Ended) }
    }

    #[inline]
    pub(crate) fn read(&self, see: &mut dyn FnMut(&dyn Dynamic)) -> Result<(), Unavailable> {
        let value = self.cell()?.try_borrow().map_err(|_| Unavailable::InUse)?;
        // SAFETY: the scope has not ended, so the borrow for `'env` holds, and the cell keeps writers out.
        see(unsafe { value.ok_or(Unavailable::Ended)?.as_ref() });
        Ok(())
    }

    #[inline]
    pub(crate) fn write(&self, change: &mut dyn FnMut(&mut dyn Dynamic) -> bool) -> Result<(), Unavailable> {
        if !self.is_mutable {
            return Err(Unavailable::ReadOnly);
        }
        let value = self.cell()?.try_borrow_mut().map_err(|_| Unavailable::InUse)?;
        // SAFETY: as in `read`; the pointer came from a `&mut`, and the cell keeps every other use out.
        change(unsafe { value.ok_or(Unavailable::Ended)?.as_mut() });
        Ok(())
    }
}

/// `thread::current` counts a reference at each call.
#[inline]
fn this_thread() -> ThreadId {
    thread_local!(static ID: ThreadId = thread::current().id());
    ID.with(|id| *id)
}
