//! The parts that anno's own formats share. Games do not use this crate, and any version may change it.
//!
//! - [`tree`] holds a whole document in memory, for a format whose parser cannot go back or whose
//!   printer must look ahead.
//! - With the feature `text`: bytes to text, offsets to lines, and the place of each value in a file.
#![forbid(unsafe_code)]

#[cfg(feature = "text")]
mod places;
#[cfg(feature = "text")]
mod text;
pub mod tree;

#[cfg(feature = "text")]
pub use places::{Found, Places};
#[cfg(feature = "text")]
pub use text::{Lines, decode, without_byte_order_mark};
