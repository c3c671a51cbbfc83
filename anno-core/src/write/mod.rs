//! The writing rules, for any format made of tables and scalars.
//!
//! A backend implements [`Sink`]. [`to_sink`] then decides what is written: which fields are left
//! out, how enums are tagged, and what must fail because it would not read back the same.
//!
//! ```
//! use anno::write::{Sink, to_sink};
//! use anno::{Segment, visit::Int};
//!
//! /// Writes each key and scalar as a word.
//! #[derive(Default)]
//! struct Words(Vec<String>);
//!
//! impl Sink for Words {
//!     fn null(&mut self) { self.str("nil") }
//!     fn bool(&mut self, value: bool) { self.0.push(value.to_string()) }
//!     fn int(&mut self, value: Int) -> Result<(), String> { Ok(self.0.push(value.to_string())) }
//!     fn f64(&mut self, value: f64) { self.0.push(value.to_string()) }
//!     fn str(&mut self, value: &str) { self.0.push(value.into()) }
//!     fn begin_list(&mut self) { self.str("[") }
//!     fn end_list(&mut self) { self.str("]") }
//!     fn begin_map(&mut self) { self.str("{") }
//!     fn key(&mut self, key: Segment<'_>) -> Result<(), String> {
//!         Ok(self.str(anno::value::Key::from(key).as_str()))
//!     }
//!     fn end_map(&mut self) { self.str("}") }
//! }
//!
//! #[derive(anno::Reflect)]
//! #[anno(tag = "type")]
//! enum Order {
//!     Go { steps: Vec<u8>, until: Option<u8> },
//! }
//!
//! let order = Order::Go { steps: vec![1, 2], until: None };
//! let words = to_sink(&order, Words::default(), &anno::Options::new())?;
//! assert_eq!(words.0.join(" "), "{ type Go steps [ 1 2 ] }");
//! # Ok::<(), anno::Report>(())
//! ```

mod defaults;
mod keys;
mod sink;
mod to_value;
mod values;
mod writer;

pub use sink::Sink;
pub(crate) use to_value::erased_to_value;
use writer::Writer;

use crate::visit::Visit;
use crate::{Options, Report};

/// Writes `value` into `sink`, and gives the sink back. Of `options`, the limits on depth and stack apply.
///
/// Fails, with the path, at the first value that passes a limit, that the sink refuses, or that would not read back
/// the same.
pub fn to_sink<T: Visit + ?Sized, S: Sink>(value: &T, sink: S, options: &Options) -> Result<S, Report> {
    let mut writer = Writer::new(sink, options);
    value.visit(&mut writer);
    writer.finish()
}
