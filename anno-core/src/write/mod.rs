//! The writing rules, for any format made of tables and scalars.
//!
//! A backend implements [`Sink`]. [`to_sink`] then decides what is written: which fields are left
//! out, how enums are tagged, and what must fail because it would not read back the same.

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
pub fn to_sink<T: Visit + ?Sized, S: Sink>(value: &T, sink: S, options: &Options) -> Result<S, Report> {
    let mut writer = Writer::new(sink, options);
    value.visit(&mut writer);
    writer.finish()
}
