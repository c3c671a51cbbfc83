//! A checksum of any reflected value, for telling whether two players have the same data.
//!
//! It is XXH3-64 over a canonical encoding, which `docs/checksum.md` specifies. It depends on the
//! values alone: not on their source format, the platform, hash order, or whether they are linked.
//! It detects accidents, not cheating.
//!
//! ```
//! #[derive(anno::Reflect)]
//! struct Droid {
//!     health: u32,
//!     #[anno(checksum(omit))]
//!     icon: String,
//! }
//!
//! let of = |health, icon: &str| anno::checksum::of(&Droid { health, icon: icon.into() });
//! assert_eq!(of(10, "old.png"), of(10, "new.png"));
//! assert_ne!(of(10, "old.png"), of(11, "old.png"));
//! ```
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod encoder;
mod graph;
mod output;

use core::{fmt, num::ParseIntError, str::FromStr};

use anno_core::visit::Visit;

/// The checksum of a value. It displays as 16 hex digits, and parses from them.
///
/// ```
/// use anno::checksum::{self, Checksum};
///
/// let sent = checksum::of(&true).to_string();
/// assert_eq!(sent, "e12ef9d2eb86ceeb");
/// assert_eq!(sent.parse::<Checksum>(), Ok(checksum::of(&true)));
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Checksum(u64);

/// The checksum of everything in `value` that is not `checksum(omit)` or `skip`.
pub fn of<T: Visit + ?Sized>(value: &T) -> Checksum {
    let mut encoder = encoder::Encoder::default();
    value.visit(&mut encoder);
    Checksum(encoder.finish())
}

/// What anno's own crates use. Any release may change it.
#[doc(hidden)]
pub mod __private {
    pub use crate::encoder::{PartHasher, of_version_1};
    pub use crate::graph::{Graph, mix, mix_bytes};
}

impl From<Checksum> for u64 {
    fn from(checksum: Checksum) -> Self {
        checksum.0
    }
}

impl From<u64> for Checksum {
    fn from(bits: u64) -> Self {
        Self(bits)
    }
}

impl FromStr for Checksum {
    type Err = ParseIntError;

    fn from_str(digits: &str) -> Result<Self, ParseIntError> {
        u64::from_str_radix(digits, 16).map(Self)
    }
}

impl fmt::Display for Checksum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl fmt::Debug for Checksum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Checksum({self})")
    }
}
