//! Reflection at run time: reading and changing a value by path, without knowing its type.
//!
//! A path names a value as a text format would write it, and counts list items from 0. A change
//! follows the reading rules, validation included, and one that fails leaves the value as it was.
//!
//! ```
//! use anno::{Reflect, dynamic};
//!
//! #[derive(Reflect, Default)]
//! struct Collision {
//!     mask: u8,
//! }
//!
//! #[derive(Reflect)]
//! struct Machine {
//!     collision: Vec<Collision>,
//! }
//!
//! let mut machine = Machine { collision: vec![Collision::default()] };
//! dynamic::set(&mut machine, "collision[0].mask", &5)?;
//! assert!(dynamic::set(&mut machine, "collision[0].mask", &300).is_err());
//! assert_eq!(dynamic::get::<u8>(&machine, "collision[0].mask")?, 5);
//! # Ok::<(), anno::Report>(())
//! ```

pub use crate::edit::{Change, Form, Place, edit, get, inspect, set, visit_fields_mut};
#[doc(hidden)]
pub use crate::edit::{
    Glance, SetOrders, glance, glance_field, glance_named, glance_part, inspect_with, part, part_mut,
    set_field, set_plain,
};
pub use crate::erased::Dynamic;
#[doc(hidden)]
pub use crate::{any_entity::AnyEntity, diff::diff_counting_from, edit::mend};

/// Which variant of its enum a value is.
#[doc(hidden)]
#[inline]
pub fn variant_index<T: crate::Reflect>(value: &T) -> Option<usize> {
    match value.__view() {
        crate::erased::View::Compound(compound) => Some(compound.variant_index()),
        _ => <dyn Dynamic>::compound(value).map(|compound| compound.variant_index()),
    }
}
