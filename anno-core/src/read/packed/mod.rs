//! A quick way to read values that are packed with no keys, for `anno-binary`. None of it is stable.
//!
//! The driver asks a source for each key and each token. Here the source hands over its bytes with a plan
//! that was made once for the type, and each type takes its own bytes.
//!
//! This way can only succeed. On any problem the attempt is undone, and the driver reads the same value
//! from tokens, which gives the message and the path. So the rules here are only those that could refuse a
//! value: the limits, and the checks that shapes hold. A type with no quick way of its own is given its
//! one token, and applies its own rules.

mod bytes;
mod plan;
mod unpacker;

pub use bytes::Bytes;
pub use plan::{Container, Op, Plans, Record, Step, is_reference, without_wrappers};
pub use unpacker::Unpacker;
pub(crate) use unpacker::{is_tiny, unpack_compound, unpack_tiny};

/// Takes one value from the bytes by a plan, and says whether it did.
pub type Unpack<'a> = &'a mut dyn FnMut(&mut Bytes<'_>, &Plans, Op) -> bool;
