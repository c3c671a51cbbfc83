//! The writing rules, for any format made of tables and scalars.
//!
//! A backend implements [`Sink`]. [`to_sink`] then decides what is written: which fields are left
//! out, how enums are tagged, and what must fail because it would not read back the same.

mod key;
mod sink;
mod values;
mod writer;

pub(crate) use key::{KeyText, key_of};
pub use sink::Sink;
use writer::Writer;

use crate::visit::Visit;
use crate::{Options, Report};

/// Writes `value` into `sink`, and gives the sink back. Of `options`, the limits on depth and stack apply.
pub fn to_sink<T: Visit + ?Sized, S: Sink>(value: &T, sink: S, options: &Options) -> Result<S, Report> {
    let mut writer = Writer::new(sink, options);
    value.visit(&mut writer);
    writer.finish()
}
