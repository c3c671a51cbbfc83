//! Rust values that Lua reads and changes where they are, with no copy.
//!
//! A [`View`] behaves like the table that [`to_value`](crate::to_value) would write. It can be
//! indexed, and works with `#`, `pairs`, `ipairs`, `==` and `tostring`; calling it gives a plain copy.
//! A misspelt field is an error, and an assignment follows the reading rules.
//!
//! ```
//! use anno::lua::{mlua::Lua, view::View};
//!
//! #[derive(anno::Reflect)]
//! struct Droid {
//!     #[anno(range = 0..=100)]
//!     health: u32,
//! }
//!
//! let (lua, mut droid) = (Lua::new(), Droid { health: 90 });
//! lua.scope(|scope| {
//!     lua.globals().set("droid", View::scoped_mut(scope, &mut droid))?;
//!     lua.load("droid.health = droid.health + 10").exec()?;
//!     assert!(lua.load("droid.health = 101").exec().is_err());
//!     Ok(())
//! })?;
//! assert_eq!(droid.health, 100);
//! assert!(lua.load("return droid.health").exec().is_err());
//! # Ok::<(), anno::lua::mlua::Error>(())
//! ```

pub(crate) mod assign;
mod metatable;
mod owner;
mod read;
pub(crate) mod table_library;
pub(crate) mod text;

use std::cell::RefCell;
use std::fmt;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use anno_core::Reflect;
pub(crate) use metatable::metatable;
use mlua::{MaybeSend, MaybeSync, Result, Scope};
use owner::{ReadOnly, Scoped, Shared, Stored, Watched};

use crate::address::Address;
pub use crate::origin::Owner;
use crate::origin::{Origin, PrototypeSource, Root, Values};
use crate::raw::Loan;

/// A Rust value, or a part of one, for Lua to use. Pass it wherever mlua takes a value.
///
/// A view names a place and looks there at each use, so it sees later changes. A number, a boolean
/// or a string reaches Lua as itself. One place is one Lua value, so a view can be a table's key.
///
/// ```
/// use anno::lua::{mlua::Lua, view::View};
/// use std::{cell::RefCell, rc::Rc};
///
/// let (lua, scores) = (Lua::new(), Rc::new(RefCell::new(vec![7_u32, 9])));
/// lua.globals().set("scores", View::mutable(&scores))?;
/// lua.load("scores[1] = scores[1] + 1").exec()?;
/// assert_eq!(*scores.borrow(), [8, 9]);
/// # Ok::<(), anno::lua::mlua::Error>(())
/// ```
#[derive(Clone)]
pub struct View(pub(crate) Address);

impl View {
    /// A read-only view that keeps `value` alive. References lead to the value's own prototypes.
    pub fn shared<T: Reflect + Send + Sync>(value: Arc<T>) -> Self {
        let address = Arc::as_ptr(&value).addr();
        Self::of_owner(Shared(value), Some(address), PrototypeSource::Own)
    }

    /// A view that can change `value`, and gives errors once that has been dropped.
    ///
    /// With mlua's `send` feature, use [`scoped_mut`](Self::scoped_mut) or an [`Owner`] instead.
    pub fn mutable<T: Reflect>(value: &Rc<RefCell<T>>) -> Self
    where
        Weak<RefCell<T>>: MaybeSend + MaybeSync,
    {
        Self::of_owner(Watched(Rc::downgrade(value)), Some(Rc::as_ptr(value).addr()), PrototypeSource::None)
    }

    /// A read-only view that gives errors once `scope` has ended. References lead to the value's
    /// own prototypes.
    pub fn scoped<'scope, 'env, T: Reflect>(scope: &'scope Scope<'scope, 'env>, value: &'env T) -> Self {
        Self::of_owner(Scoped(Loan::shared(scope, value)), None, PrototypeSource::Own)
    }

    /// A view that can change `value`, and gives errors once `scope` has ended.
    pub fn scoped_mut<'scope, 'env, T: Reflect>(
        scope: &'scope Scope<'scope, 'env>,
        value: &'env mut T,
    ) -> Self {
        Self::new(Scoped(Loan::mutable(scope, value)))
    }

    /// A view of a value that lives somewhere else, such as behind a lock or in an engine's world.
    pub fn new(owner: impl Owner) -> Self {
        Self::of_owner(owner, None, PrototypeSource::None)
    }

    /// Makes references lead to the prototypes of `data`, a [shared](Self::shared) or
    /// [scoped](Self::scoped) view, and refuses the assignment of a name that those lack.
    ///
    /// A reference with no prototypes to lead to reads as its name.
    #[must_use]
    #[allow(clippy::arc_with_non_send_sync, reason = "it must be both with mlua's `send` feature")]
    pub fn with_prototypes(self, data: &Self) -> Self {
        let prototypes = data.0.origin.prototypes().map_or(PrototypeSource::None, PrototypeSource::Other);
        let Address { origin, root, .. } = &self.0;
        let origin = match &origin.values {
            Values::Owner(owner) => Origin::new(Values::Owner(owner.clone()), origin.identity[0], prototypes),
            Values::Store(_) => Self::of_owner(Stored(origin.clone(), *root), None, prototypes).0.origin,
        };
        Self(Address { origin, root: Root::default(), ..self.0 })
    }

    /// A view of the same place that refuses every change.
    pub(crate) fn read_only(self) -> Self {
        let Address { origin, root, .. } = &self.0;
        let prototypes = origin.prototypes().map_or(PrototypeSource::None, PrototypeSource::Other);
        let address = origin.store().is_none().then_some(origin.identity[0]);
        let origin = Self::of_owner(ReadOnly(Stored(origin.clone(), *root)), address, prototypes).0.origin;
        Self(Address { origin, root: Root::default(), ..self.0 })
    }

    /// A clone of the Rust value that is viewed, if it is a `T`.
    pub fn cloned<T: Reflect + Clone>(&self) -> Result<Option<T>> {
        self.0.look(|place| place.value().downcast_ref().cloned())
    }

    /// `address` is that of a value which other owners may lend too. Their views are then the same Lua values.
    #[allow(clippy::arc_with_non_send_sync, reason = "it must be both with mlua's `send` feature")]
    fn of_owner(owner: impl Owner, address: Option<usize>, prototypes: PrototypeSource) -> Self {
        let owner = Arc::new(owner);
        let address = address.unwrap_or(Arc::as_ptr(&owner).addr());
        Self(Address::of_root(Origin::new(Values::Owner(owner), address, prototypes), Root::default()))
    }
}

impl fmt::Debug for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("View").field("path", &self.0.path).finish_non_exhaustive()
    }
}
