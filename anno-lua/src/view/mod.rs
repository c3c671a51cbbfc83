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

mod assign;
mod metatable;
mod owner;
mod read;
mod replaced;
mod slim;
mod text;

use std::cell::RefCell;
use std::fmt;
use std::rc::{Rc, Weak};
use std::sync::{Arc, OnceLock};

use anno_core::dynamic::{Place, inspect};
use anno_core::{Catalog, Options, Path, Reflect, Report, Segment};
pub use assign::patch;
use mlua::{Error, MaybeSend, MaybeSync, Result, Scope};
pub use owner::Owner;
use owner::{Scoped, Shared, Watched};

use crate::raw::Loan;

/// A Rust value, or a part of one, for Lua to use. Pass it wherever mlua takes a value.
///
/// A view names a place and looks there at each use, so it sees later changes. A number, a boolean
/// or a string reaches Lua as itself.
#[derive(Clone)]
pub struct View {
    owner: Arc<dyn Owner>,
    path: Path,
    is_prototype: bool,
    /// When Lua got this view, by the clock of [`replaced`].
    made_at: u64,
    prototypes: Option<Arc<Library>>,
}

/// The data that references lead into.
struct Library {
    owner: Arc<dyn Owner>,
    /// Made when it is first needed, since many views never meet a reference.
    catalog: OnceLock<(Catalog, Options)>,
}

impl View {
    /// A read-only view that keeps `value` alive. References lead to the value's own prototypes.
    pub fn shared<T: Reflect + Send + Sync>(value: Arc<T>) -> Self {
        Self::new(Shared(value)).with_own_prototypes()
    }

    /// A view that can change `value`, and gives errors once that has been dropped.
    ///
    /// With mlua's `send` feature, use [`scoped_mut`](Self::scoped_mut) or an [`Owner`] instead.
    pub fn mutable<T: Reflect>(value: &Rc<RefCell<T>>) -> Self
    where
        Weak<RefCell<T>>: MaybeSend + MaybeSync,
    {
        Self::new(Watched(Rc::downgrade(value)))
    }

    /// A read-only view that gives errors once `scope` has ended. References lead to the value's
    /// own prototypes.
    pub fn scoped<'scope, 'env, T: Reflect>(scope: &'scope Scope<'scope, 'env>, value: &'env T) -> Self {
        Self::new(Scoped(Loan::shared(scope, value))).with_own_prototypes()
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
        Self {
            owner: Arc::new(owner),
            path: Path::default(),
            is_prototype: false,
            made_at: 0,
            prototypes: None,
        }
    }

    /// Makes references lead to the prototypes of `data`, a [shared](Self::shared) or
    /// [scoped](Self::scoped) view, and refuses the assignment of a name that those lack.
    ///
    /// A reference with no prototypes to lead to reads as its name.
    #[must_use]
    pub fn with_prototypes(mut self, data: &Self) -> Self {
        self.prototypes = data.prototypes.clone();
        self
    }

    /// A clone of the Rust value that is viewed, if it is a `T`.
    pub fn cloned<T: Reflect + Clone>(&self) -> Result<Option<T>> {
        self.look(|place| place.value().downcast_ref().cloned())
    }

    #[allow(clippy::arc_with_non_send_sync, reason = "it must be both with mlua's `send` feature")]
    fn with_own_prototypes(mut self) -> Self {
        self.prototypes = Some(Arc::new(Library { owner: self.owner.clone(), catalog: OnceLock::new() }));
        self
    }

    /// Shows `see` the place that this view names.
    #[inline]
    fn look<R>(&self, see: impl FnOnce(&Place<'_>) -> R) -> Result<R> {
        let (mut see, mut result) = (Some(see), None);
        let outcome = with_segments(&self.path, &[], |path| {
            self.owner.read(&mut |root| result = see.take().map(|see| inspect(root, path, 1, see)))
        });
        outcome.and_then(|()| result.ok_or_else(not_lent))?.map_err(|report| self.error(report))
    }

    /// The error for a report whose paths start at the owner's value.
    #[cold]
    fn error(&self, report: Report) -> Error {
        Error::external(report.under(&self.owner.path()))
    }

    /// The path of a message about `rest` within this view.
    fn full_path(&self, rest: &[Segment<'_>]) -> Path {
        self.owner.path().segments().chain(self.path.segments()).chain(rest.iter().copied()).collect()
    }

    fn prototype_name(&self) -> Option<&str> {
        match self.path.segments().next_back() {
            Some(Segment::Name(name)) if self.is_prototype => Some(name),
            _ => None,
        }
    }

    fn options(&self) -> Result<&Options> {
        static PLAIN: Options = Options::new();
        self.prototypes.as_ref().map_or(Ok(&PLAIN), |library| Ok(&library.catalog()?.1))
    }
}

impl Library {
    fn catalog(&self) -> Result<&(Catalog, Options)> {
        if self.catalog.get().is_none() {
            self.owner.read(&mut |data| {
                let catalog = Catalog::of(data);
                self.catalog.get_or_init(|| (catalog.clone(), Options::new().catalog(catalog)));
            })?;
        }
        self.catalog.get().ok_or_else(not_lent)
    }
}

impl fmt::Debug for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("View").field("path", &self.path).finish_non_exhaustive()
    }
}

/// Lends out `path` followed by `rest`, without allocating for a view of a whole value.
#[inline]
fn with_segments<R>(path: &Path, rest: &[Segment<'_>], see: impl FnOnce(&[Segment<'_>]) -> R) -> R {
    let joined: Vec<_>;
    see(if path.is_empty() {
        rest
    } else {
        joined = path.segments().chain(rest.iter().copied()).collect();
        &joined
    })
}

#[cold]
fn not_lent() -> Error {
    Error::runtime("the owner of this view gave neither its value nor an error")
}
