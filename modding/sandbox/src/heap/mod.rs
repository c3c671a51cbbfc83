//! All that scripts can reach from one table, as bytes, and back again.
//!
//! A `Baseline` numbers the objects that exist when the scripts have loaded, and records them. A later walk records
//! only the objects that have changed or are new. The two records make an [`Image`]. Both follow from what the scripts
//! did alone, so equal states have equal bytes.

mod image;
pub(crate) mod record;

pub use image::{Image, ImageWriter};
pub use record::{Builtin, Kind, Part, Parts, Record, RecordBuf};
