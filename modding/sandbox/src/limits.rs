//! What scripts may use, and the error when they want more.

use std::fmt;
use std::time::Duration;

use anno_core::__private::words::size;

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
    pub(crate) work: Option<u64>,
}

impl Limits {
    /// 1 GiB of memory, 30 seconds, and no budget of work.
    pub const fn new() -> Self {
        Self { memory: 1 << 30, time: Duration::from_secs(30), work: None }
    }

    /// How many bytes Lua may hold.
    pub const fn memory(mut self, bytes: usize) -> Self {
        self.memory = bytes;
        self
    }

    /// How long each [`run`](crate::Sandbox::run) may take. With [`Duration::MAX`] there is no clock.
    pub const fn time(mut self, limit: Duration) -> Self {
        self.time = limit;
        self
    }

    /// How much work each [`run`](crate::Sandbox::run) may do. A unit is about one of Lua's instructions.
    /// Unlike the time, it runs out at the same point on every machine.
    pub const fn work(mut self, units: u64) -> Self {
        self.work = Some(units);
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
    /// They did more than this many units of work.
    Work(u64),
    /// They asked for something else that this machine cannot give. This says what.
    Other(String),
}

impl LimitReached {
    /// Whether this may have happened on this machine alone. Only the budget of work runs out on every peer.
    ///
    /// After such a failure a peer no longer has the others' state, so it must leave or join again.
    pub fn is_local(&self) -> bool {
        !matches!(self, Self::Work(_))
    }
}

impl fmt::Display for LimitReached {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Memory(bytes) => {
                write!(f, "the scripts need more than the memory limit of {}", size(*bytes))
            }
            Self::Time(limit) => write!(f, "the scripts ran past the time limit of {limit:?}"),
            Self::Work(units) => write!(f, "the scripts used up the budget of {units} units of work"),
            Self::Other(message) => f.write_str(message),
        }
    }
}

impl std::error::Error for LimitReached {}
