//! The fast path for reading `anno-binary`, whose values are packed with no keys. Any release may change it.
//!
//! The general reader asks a source for each key and each token. Here the source hands over its bytes with a *plan*,
//! which was made once for the type and says which field each stored value goes to. Each type then decodes its own
//! bytes.
//!
//! This path never reports. After any problem the attempt is undone, and the general reader reads the same value from
//! tokens, which gives the message and the path. So only the rules that can refuse a value are repeated here: the
//! limits, and the checks that shapes hold. A scalar type with no decoder of its own reads one token by its usual
//! rules.

mod bytes;
mod plan;
mod unpacker;

pub use bytes::Bytes;
pub use plan::{Container, Op, Plans, Record, Step, is_reference, without_wrappers};
pub use unpacker::Unpacker;
pub(crate) use unpacker::{is_tiny, unpack_compound, unpack_tiny};

/// Takes one value from the bytes by a plan, and says whether it did.
pub type Unpack<'a> = &'a mut dyn FnMut(&mut Bytes<'_>, &Plans, Op) -> bool;
