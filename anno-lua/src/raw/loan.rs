//! Lending a borrowed value to code that Lua keeps for longer. mlua's scoped userdata does the same,
//! but costs several times as much as the access that it guards.

use std::any::Any;
use std::cell::Cell;
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use mlua::Scope;

/// Why a lent value cannot be had.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unavailable {
    /// Nothing is lent now, or not on this thread.
    NotLent,
    /// A call further out is using it.
    InUse,
    /// It was lent for reading only.
    ReadOnly,
}

/// A place that holds a borrowed `T` for a while, and checks each use as a `RefCell` does.
pub struct Loan<T: ?Sized + 'static> {
    /// The thread that has lent the value, or [`NOBODY`]. Only that thread touches the cells.
    lender: AtomicUsize,
    value: Cell<Option<NonNull<T>>>,
    /// What is lent beside the value, for reading.
    host: Cell<Option<NonNull<dyn Any>>>,
    /// How many are reading, or [`WRITING`].
    users: Cell<usize>,
    /// Counts the starts and ends of lending, and what [`Loan::revise`] is told of.
    revision: Cell<u64>,
    is_mutable: bool,
}

const NOBODY: usize = 0;
const WRITING: usize = usize::MAX;

// SAFETY: the cells and the value are reached only by the thread in `lender`, which is the one that
// holds the borrow. Dropping a loan does not touch the value.
unsafe impl<T: ?Sized> Send for Loan<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: ?Sized> Sync for Loan<T> {}

/// Runs a function when it is dropped, which also happens during a panic.
struct Finally<F: FnMut()>(F);

impl<F: FnMut()> Drop for Finally<F> {
    #[inline]
    fn drop(&mut self) {
        (self.0)();
    }
}

impl<T: ?Sized> Default for Loan<T> {
    fn default() -> Self {
        Self {
            lender: AtomicUsize::new(NOBODY),
            value: Cell::new(None),
            host: Cell::new(None),
            users: Cell::new(0),
            revision: Cell::new(0),
            is_mutable: true,
        }
    }
}

impl<T: ?Sized> Loan<T> {
    /// Holds `value` while `run` runs. A loan may be made inside another, and hides it meanwhile.
    ///
    /// # Panics
    /// If another thread is lending through this loan.
    #[inline]
    pub fn lend<R>(&self, value: &mut T, run: impl FnOnce() -> R) -> R {
        self.hold(Some(value.into()), 0, run)
    }

    /// As [`lend`](Self::lend), but any attempt to change the value finds it [in use](Unavailable::InUse).
    #[inline]
    pub fn lend_to_read<R>(&self, value: &T, run: impl FnOnce() -> R) -> R {
        // The lender counts as a reader, which keeps writers out.
        self.hold(Some(value.into()), 1, run)
    }

    /// Holds `host` beside the value that is lent, while `run` runs. A loan that is made inside keeps it.
    ///
    /// # Panics
    /// If this thread has lent nothing.
    #[inline]
    pub(crate) fn add_host<R>(&self, host: &dyn Any, run: impl FnOnce() -> R) -> R {
        assert!(self.value().is_ok(), "a host is lent only beside a value");
        let outer = self.host.replace(Some(host.into()));
        let _end = Finally(|| self.host.set(outer));
        run()
    }

    /// Shows `see` the host that is lent, if there is one beside the value.
    #[inline]
    pub(crate) fn host<R>(&self, see: impl FnOnce(&dyn Any) -> R) -> Result<Option<R>, Unavailable> {
        self.value()?;
        // SAFETY: this thread is the lender, and its borrow of the host lasts beyond this call.
        Ok(self.host.get().map(|host| see(unsafe { host.as_ref() })))
    }

    /// As [`lend`](Self::lend), but holds nothing.
    pub fn withhold<R>(&self, run: impl FnOnce() -> R) -> R {
        self.hold(None, 0, run)
    }

    #[inline(always)]
    fn hold<R>(&self, value: Option<NonNull<T>>, readers: usize, run: impl FnOnce() -> R) -> R {
        let thread = this_thread();
        let lender = (self.lender.compare_exchange(NOBODY, thread, Ordering::Acquire, Ordering::Relaxed))
            .unwrap_or_else(|lender| lender);
        assert!(lender == NOBODY || lender == thread, "another thread is lending a value to these scripts");
        let (outer, users) = (self.value.replace(value), self.users.replace(readers));
        self.revision.update(|revision| revision + 1);
        let _end = Finally(|| {
            self.revision.update(|revision| revision + 1);
            self.value.set(outer);
            self.users.set(users);
            self.lender.store(lender, Ordering::Release);
        });
        run()
    }

    /// A new loan for reading, which ends with `scope`.
    pub(crate) fn shared<'scope, 'env>(scope: &'scope Scope<'scope, 'env>, value: &'env T) -> Arc<Self> {
        Self::until_the_end(scope, value.into(), false)
    }

    /// A new loan for reading and writing, which ends with `scope`.
    pub(crate) fn mutable<'scope, 'env>(scope: &'scope Scope<'scope, 'env>, value: &'env mut T) -> Arc<Self> {
        Self::until_the_end(scope, value.into(), true)
    }

    fn until_the_end<'scope>(
        scope: &'scope Scope<'scope, '_>,
        value: NonNull<T>,
        is_mutable: bool,
    ) -> Arc<Self> {
        let (lender, value) = (AtomicUsize::new(this_thread()), Cell::new(Some(value)));
        let loan = Arc::new(Self { lender, value, is_mutable, ..Self::default() });
        let ending = loan.clone();
        // A scope stays on its thread, and every use of the value is a call nested inside it. The
        // loan ends on a drop, since a destructor that panics keeps the later ones from being called.
        let end = Finally(move || {
            ending.value.set(None);
            ending.lender.store(NOBODY, Ordering::Release);
        });
        scope.add_destructor(move || drop(end));
        loan
    }

    #[inline]
    fn value(&self) -> Result<NonNull<T>, Unavailable> {
        let is_mine = self.lender.load(Ordering::Relaxed) == this_thread();
        if is_mine { self.value.get().ok_or(Unavailable::NotLent) } else { Err(Unavailable::NotLent) }
    }

    /// A number that changes whenever the lender may have changed the value, and with [`revise`](Self::revise).
    #[inline]
    pub fn revision(&self) -> Option<u64> {
        self.value().ok().map(|_| self.revision.get())
    }

    /// As [`write`](Self::write), for a change that must show in the [revision](Self::revision).
    #[inline]
    pub fn revise<R>(&self, change: impl FnOnce(&mut T) -> R) -> Result<R, Unavailable> {
        self.write(|value| {
            self.revision.update(|revision| revision + 1);
            change(value)
        })
    }

    /// Shows `see` the value.
    #[inline]
    pub fn read<R>(&self, see: impl FnOnce(&T) -> R) -> Result<R, Unavailable> {
        let (value, users) = (self.value()?, self.users.get());
        if users == WRITING {
            return Err(Unavailable::InUse);
        }
        self.users.set(users + 1);
        let _done = Finally(|| self.users.set(users));
        // SAFETY: the lender still holds its borrow, and `users` keeps writers out.
        Ok(see(unsafe { value.as_ref() }))
    }

    /// Lets `change` change the value.
    #[inline]
    pub fn write<R>(&self, change: impl FnOnce(&mut T) -> R) -> Result<R, Unavailable> {
        if !self.is_mutable {
            return Err(Unavailable::ReadOnly);
        }
        let mut value = self.value()?;
        if self.users.get() != 0 {
            return Err(Unavailable::InUse);
        }
        self.users.set(WRITING);
        let _done = Finally(|| self.users.set(0));
        // SAFETY: as in `read`; `users` is 0 only for a pointer that came from a `&mut`, and keeps every other use out.
        Ok(change(unsafe { value.as_mut() }))
    }
}

/// A number that no other running thread has. It is cheaper to get than `thread::current().id()`.
#[inline]
fn this_thread() -> usize {
    thread_local!(static MARK: Cell<u8> = const { Cell::new(0) });
    MARK.with(|mark| mark.as_ptr().addr())
}
