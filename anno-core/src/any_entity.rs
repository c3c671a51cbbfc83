//! The handle of an entity, independent of the ECS that made it.

use core::fmt;

/// The handle of an entity in any engine: its generation in the high half, and its index in the low.
///
/// Formats write it as text, such as `3v1`. A backend can treat it specially, through the `__entity` methods of
/// `Source`, `Sink` and `Visitor`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AnyEntity(pub u64);

impl AnyEntity {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (index, generation) = text.split_once('v')?;
        Some(Self(u64::from(generation.parse::<u32>().ok()?) << 32 | u64::from(index.parse::<u32>().ok()?)))
    }
}

impl fmt::Display for AnyEntity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}v{}", self.0 as u32, self.0 >> 32)
    }
}
