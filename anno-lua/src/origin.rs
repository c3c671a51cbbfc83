//! Where viewed values live: with an [`Owner`] of one value, or in a [`Store`] of entities and their components.
//!
//! An [`Origin`] wraps either one, and adds the prototypes that references in its values lead to.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use anno_core::__private::edit::SetOrders;
use anno_core::dynamic::Dynamic;
use anno_core::{Catalog, Options, Path};
use mlua::{AnyUserData, Error, Lua, MaybeSend, MaybeSync, Result};

use crate::probe::{Assignment, Probe};

/// Lends a value to a [`View`](crate::view::View) for one use at a time.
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

    /// The fast path of [`read`](Self::read), for an owner that knows its value's type. It gives no error.
    #[doc(hidden)]
    fn __probe(&self, probe: &mut Probe<'_>) {
        if self.read(&mut |value| probe.look_erased(value)).is_err() {
            probe.decline();
        }
    }

    /// The same for [`write`](Self::write).
    #[doc(hidden)]
    fn __set_field(&self, assignment: &mut Assignment<'_>) {
        _ = self.write(&mut |value| assignment.apply_erased(value));
    }
}

/// The components of many entities. An entity's number has its index in the low 32 bits.
pub trait Store: MaybeSend + MaybeSync + 'static {
    /// Shows `see` a component. Gives `false` if the entity lacks it or no longer exists.
    fn read(&self, entity: u64, component: u32, see: &mut dyn FnMut(&dyn Dynamic)) -> Result<bool>;

    /// The fast path of [`read`](Self::read). In place of an error, it does nothing.
    fn probe(&self, entity: u64, component: u32, probe: &mut Probe<'_>);

    /// The same for [`write`](Self::write).
    fn assign(&self, entity: u64, component: u32, assignment: &mut Assignment<'_>);

    /// As [`read`](Self::read), for a `change` that returns whether it has changed the component.
    fn write(
        &self,
        entity: u64,
        component: u32,
        change: &mut dyn FnMut(&mut dyn Dynamic) -> bool,
    ) -> Result<bool>;

    /// Whether the entity exists.
    fn contains(&self, entity: u64) -> Result<bool>;

    /// A number that stays the same for as long as no entity can have lost a component.
    fn revision(&self) -> Option<u64>;

    /// The error for a view of a component that is no longer there.
    fn missing(&self, entity: u64, component: u32) -> Error;

    /// The number of the component with this name.
    fn component(&self, name: &str) -> Option<u32>;

    /// The number of the component that is a map of all those that mods add, if there is one.
    fn rest(&self) -> Option<u32>;

    /// What stands before each path in error messages.
    fn path(&self, component: u32) -> Path;
}

/// Which value of a store is meant. An owner has only one, and ignores this.
#[derive(Clone, Copy, Default)]
pub(crate) struct Root {
    pub(crate) entity: u64,
    pub(crate) component: u32,
}

pub(crate) enum Values {
    Owner(Arc<dyn Owner>),
    Store(Arc<dyn Store>),
}

/// Where references lead.
pub(crate) enum PrototypeSource {
    None,
    /// To the prototypes in the viewed value itself.
    Own,
    Other(Arc<Origin>),
}

/// The name in Lua's registry of the [current store](Origin::current_store).
const CURRENT_STORE: &str = "anno.store";

/// What all the views into one owner or store share.
pub(crate) struct Origin {
    pub(crate) values: Values,
    /// Two origins that are alive and have the same identity show the same values in the same way.
    pub(crate) identity: [usize; 2],
    prototypes: Mutex<PrototypeSource>,
    /// Made when it is first needed, since many views never meet a reference.
    catalog: OnceLock<Catalog>,
    /// A cache of the order in which scripts see the items of each hash set.
    sets: Mutex<SetOrders>,
}

impl Origin {
    /// `address` must be that of an allocation which `values` keeps, and no other value shares.
    #[allow(clippy::arc_with_non_send_sync, reason = "it must be both with mlua's `send` feature")]
    pub(crate) fn new(values: Values, address: usize, prototypes: PrototypeSource) -> Arc<Self> {
        let prototypes_address = match &prototypes {
            PrototypeSource::None => 0,
            PrototypeSource::Own => address,
            PrototypeSource::Other(other) => other.identity[0],
        };
        let (identity, prototypes) = ([address, prototypes_address], Mutex::new(prototypes));
        Arc::new(Self { values, identity, prototypes, catalog: OnceLock::new(), sets: Mutex::default() })
    }

    /// The store that the entities in fields, arguments and events belong to. A Lua state has at most one.
    pub(crate) fn current_store(lua: &Lua) -> Option<Arc<Self>> {
        lua.named_registry_value::<AnyUserData>(CURRENT_STORE).ok()?.borrow_scoped(Arc::clone).ok()
    }

    pub(crate) fn make_current_store(self: &Arc<Self>, lua: &Lua) -> Result<()> {
        lua.set_named_registry_value(CURRENT_STORE, lua.create_any_userdata(self.clone())?)
    }

    pub(crate) fn read(&self, root: Root, see: &mut dyn FnMut(&dyn Dynamic)) -> Result<()> {
        match &self.values {
            Values::Owner(owner) => owner.read(see),
            Values::Store(store) => self.require(root, store.read(root.entity, root.component, see)?),
        }
    }

    pub(crate) fn write(&self, root: Root, change: &mut dyn FnMut(&mut dyn Dynamic) -> bool) -> Result<()> {
        self.forget_set_orders();
        match &self.values {
            Values::Owner(owner) => owner.write(change),
            Values::Store(store) => self.require(root, store.write(root.entity, root.component, change)?),
        }
    }

    fn require(&self, root: Root, was_there: bool) -> Result<()> {
        match self.store() {
            Some(store) if !was_there => Err(store.missing(root.entity, root.component)),
            _ => Ok(()),
        }
    }

    #[inline]
    pub(crate) fn store(&self) -> Option<&dyn Store> {
        if let Values::Store(store) = &self.values { Some(&**store) } else { None }
    }

    /// What stands before each path in error messages.
    pub(crate) fn path(&self, root: Root) -> Path {
        match &self.values {
            Values::Owner(owner) => owner.path(),
            Values::Store(store) => store.path(root.component),
        }
    }

    /// The origin of the prototypes that references lead to.
    pub(crate) fn prototypes(self: &Arc<Self>) -> Option<Arc<Self>> {
        match &*self.locked_prototypes() {
            PrototypeSource::None => None,
            PrototypeSource::Own => Some(self.clone()),
            PrototypeSource::Other(other) => Some(other.clone()),
        }
    }

    pub(crate) fn set_prototypes(&self, prototypes: PrototypeSource) {
        // The old data is dropped once the lock is free, since that runs the game's code.
        let _old = std::mem::replace(&mut *self.locked_prototypes(), prototypes);
    }

    fn locked_prototypes(&self) -> MutexGuard<'_, PrototypeSource> {
        self.prototypes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The prototypes in this origin's own value.
    pub(crate) fn catalog(&self) -> Result<&Catalog> {
        if self.catalog.get().is_none() {
            self.read(Root::default(), &mut |data| {
                self.catalog.get_or_init(|| Catalog::of(data));
            })?;
        }
        self.catalog.get().ok_or_else(owner_gave_nothing)
    }

    /// The rules for what a script hands over, with its references checked against this origin's prototypes.
    pub(crate) fn script_options(self: &Arc<Self>) -> Result<Options> {
        let Some(prototypes) = self.prototypes() else { return Ok(SCRIPT_OPTIONS) };
        Ok(SCRIPT_OPTIONS.catalog(prototypes.catalog()?.clone()))
    }

    pub(crate) fn with_set_orders<R>(&self, walk: impl FnOnce(&SetOrders) -> R) -> R {
        match self.sets.try_lock() {
            Ok(sets) => walk(&sets),
            Err(_) => walk(&SetOrders::default()),
        }
    }

    pub(crate) fn forget_set_orders(&self) {
        self.with_set_orders(SetOrders::clear);
    }
}

/// The rules for what a running script hands over.
pub const SCRIPT_OPTIONS: Options = Options::new().of_running_script();

#[cold]
pub(crate) fn read_only() -> Error {
    Error::runtime("this value is read-only; for a copy that can change, write `()` after it")
}

#[cold]
pub(crate) fn owner_gave_nothing() -> Error {
    Error::runtime("the owner of this view gave neither its value nor an error")
}
