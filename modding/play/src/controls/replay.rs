//! Tells whether the game is playing again what it has played before a rewind. The player has seen that already.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// How far a game has come: its ticks, and its calls of the runtime since the last one. Peers need not agree on the calls.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Position {
    ticks: u64,
    calls: u64,
}

#[derive(Default)]
pub(crate) struct Timeline {
    /// A rewind puts this back.
    pub(super) now: Cell<Position>,
    furthest: Cell<Position>,
    /// `print` shares it.
    pub(super) is_replay: Arc<AtomicBool>,
}

impl Timeline {
    /// Notes that the game sends its tick, or makes another call.
    #[inline]
    pub(crate) fn advance(&self, is_tick: bool) {
        let Position { ticks, calls } = self.now.get();
        let now = if is_tick {
            Position { ticks: ticks + 1, calls: 0 }
        } else {
            Position { ticks, calls: calls + 1 }
        };
        self.now.set(now);
        self.is_replay.store(now <= self.furthest.get(), Ordering::Relaxed);
        self.furthest.update(|furthest| furthest.max(now));
    }

    /// Notes that the game is between two ticks. With other input, the last tick of a replay may have had fewer events
    /// than it had at first, and those that come next are new all the same.
    pub(crate) fn note_end_of_tick(&self) {
        let now = self.now.get();
        if now.ticks > 0 && now.ticks == self.furthest.get().ticks {
            self.furthest.set(now);
        }
    }

    /// Has the rest of this call count as new, whenever it is made.
    pub(crate) fn count_as_new(&self) {
        self.is_replay.store(false, Ordering::Relaxed);
    }

    #[inline]
    pub(super) fn is_replay(&self) -> bool {
        self.is_replay.load(Ordering::Relaxed)
    }
}
