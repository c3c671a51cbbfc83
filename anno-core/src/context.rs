//! Gives a conversion something that only the caller knows, such as which entity a number in a file means.
//!
//! The caller [`provide`]s a value around any read, write, checksum, diff or edit. A
//! [`StandIn`](crate::StandIn), a text form or a validator then [`get`]s it by its type.
//!
//! ```
//! use anno::{Reflect, StandIn, context};
//! use std::rc::Rc;
//!
//! #[derive(Reflect, Debug, PartialEq)]
//! #[anno(stand_in = SavedEntity)]
//! struct Entity(u64);
//!
//! /// The entities of one save, in order.
//! struct Saved(Vec<u64>);
//!
//! #[derive(Reflect)]
//! #[anno(transparent)]
//! struct SavedEntity(Option<usize>);
//!
//! impl StandIn<Entity> for SavedEntity {
//!     fn from_real(entity: &Entity) -> Self {
//!         Self(context::get::<Saved>().ok().and_then(|saved| saved.0.iter().position(|&id| id == entity.0)))
//!     }
//!
//!     fn into_real(self) -> Result<Entity, String> {
//!         let saved = context::get::<Saved>()?;
//!         self.0.and_then(|number| saved.0.get(number)).map(|&id| Entity(id)).ok_or("no such entity".into())
//!     }
//! }
//!
//! let json = context::provide(Rc::new(Saved(vec![70, 90])), || anno::json::to_string(&Entity(90)))?;
//! assert_eq!(json, "1");
//! let restored = context::provide(Rc::new(Saved(vec![3, 4])), || anno::json::from_str::<Entity>(&json))?;
//! assert_eq!(restored, Entity(4));
//! # Ok::<(), anno::Report>(())
//! ```

use alloc::{format, rc::Rc, string::String, vec::Vec};
use core::any::{Any, type_name};
use core::cell::{Cell, RefCell};

// The contexts are thread-local and no part of `Options`, so that they also reach conversions that run without
// options: in a diff, a Lua view, or the sorting of a set.
std::thread_local!(static PROVIDED: RefCell<Vec<Rc<dyn Any>>> = const { RefCell::new(Vec::new()) });

std::thread_local!(static HAS_MISSED: Cell<bool> = const { Cell::new(false) });

/// Runs `work` with every provided context hidden. Gives `None` if `work` calls [`get`]. `work` must not panic.
#[doc(hidden)]
pub fn if_none_is_needed<R>(work: impl FnOnce() -> R) -> Option<R> {
    let (provided, had_missed) = (PROVIDED.take(), HAS_MISSED.replace(false));
    let result = work();
    PROVIDED.set(provided);
    (!HAS_MISSED.replace(had_missed)).then_some(result)
}

/// Runs `work` with `context` available to [`get`] on this thread.
///
/// Calls may nest, and the innermost of each type counts. To change a context, put it in a `RefCell`.
/// A conversion may run more than once for one value, as when a union tries another variant.
pub fn provide<C: Any, R>(context: Rc<C>, work: impl FnOnce() -> R) -> R {
    struct Withdraw;

    impl Drop for Withdraw {
        fn drop(&mut self) {
            drop(PROVIDED.with_borrow_mut(Vec::pop));
        }
    }

    PROVIDED.with_borrow_mut(|provided| provided.push(context));
    let _even_after_a_panic = Withdraw;
    work()
}

/// The `C` that the caller has [provided](provide).
///
/// Fails if there is none, with a message that [`StandIn::into_real`](crate::StandIn::into_real) can return.
pub fn get<C: Any>() -> Result<Rc<C>, String> {
    let found =
        PROVIDED.with_borrow(|provided| provided.iter().rev().find_map(|any| any.clone().downcast().ok()));
    HAS_MISSED.set(HAS_MISSED.get() || found.is_none());
    found.ok_or_else(|| format!("this needs a `{}` from `anno::context::provide`", type_name::<C>()))
}
