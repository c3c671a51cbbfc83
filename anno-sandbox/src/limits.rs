//! What scripts may use, and the error when they want more.

use std::fmt;
use std::time::Duration;

use anno_core::words::size;

/// How much the scripts in a [`Sandbox`](crate::Sandbox) may use.
///
/// ```
/// let limits = anno::sandbox::Limits::new().memory(64 << 20).time(std::time::Duration::from_secs(2));
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Limits {
    pub(crate) memory: usize,
    pub(crate) time: Duration,
}

impl Limits {
    /// 1 GiB of memory, and 30 seconds.
    pub const fn new() -> Self {
        Self { memory: 1 << 30, time: Duration::from_secs(30) }
    }

    /// How many bytes Lua may hold.
    pub const fn memory(mut self, bytes: usize) -> Self {
        self.memory = bytes;
        self
    }

    /// How long each [`run`](crate::Sandbox::run) may take.
    pub const fn time(mut self, limit: Duration) -> Self {
        self.time = limit;
        self
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::new()
    }
}

/// Why the scripts were stopped.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LimitReached {
    /// They needed more than this many bytes.
    Memory(usize),
    /// They ran for longer than this.
    Time(Duration),
    /// They asked for something else that is too large. This says what.
    Other(String),
}

impl fmt::Display for LimitReached {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Memory(bytes) => {
                write!(f, "the scripts need more than the memory limit of {}", size(*bytes))
            }
            Self::Time(limit) => write!(f, "the scripts ran past the time limit of {limit:?}"),
            Self::Other(message) => f.write_str(message),
        }
    }
}

impl std::error::Error for LimitReached {}
