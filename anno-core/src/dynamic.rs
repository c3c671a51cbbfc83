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

pub use crate::edit::{get, set, visit_fields_mut};
pub use crate::erased::Dynamic;
