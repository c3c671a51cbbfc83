//! Definitions for the Lua language server (LuaLS), so that an editor completes and checks scripts.
//!
//! ```
//! use anno::Reflect;
//!
//! #[derive(Reflect)]
//! struct Item {
//!     /// The file of its picture.
//!     #[anno(required)]
//!     icon: String,
//!     weight: f32,
//! }
//!
//! let definitions = anno::lua::definitions::of(Item::SHAPE);
//! assert!(definitions.contains("---@class Item\n--- The file of its picture.\n---@field icon string\n"));
//! assert!(definitions.contains("---@field weight? number\n"));
//! ```

mod given;
pub(crate) mod source;
pub(crate) mod writer;

use anno_core::outline::Outline;
use anno_core::shape::Shape;
use writer::Definitions;

/// A definition file with a class or an alias for `shape` and for each type that it leads to.
pub fn of(shape: &'static Shape) -> String {
    Definitions::new(&Outline::of(shape)).text
}
