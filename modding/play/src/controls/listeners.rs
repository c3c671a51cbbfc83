//! An index of the handlers of one event, by what their filters ask for.
//!
//! A handler is filed under a hash of its filter's fields and values. So an event looks once for each set of fields that
//! any filter names, however many handlers refuse it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::Bound::{Excluded, Unbounded};
use std::sync::Arc;

use anno_core::Value;
use twox_hash::XxHash3_64;

use super::Callback;

/// The order in which handlers run: by mod, then those from loading first, then by the number of the task.
pub(super) type Rank = (usize, bool, u64);

/// Comes before the rank of every handler, since no task has the number 0.
pub(super) const BEFORE_ALL: Rank = (0, false, 0);

/// The name of a field of an event.
pub(super) type Key = Cow<'static, str>;

/// A field and the value that it must have.
pub(super) type Condition = (Key, Value);

/// Gives the value of one of an event's fields, as filters compare it.
pub(super) trait Fields: Fn(&str) -> Option<Value> {}
impl<F: Fn(&str) -> Option<Value>> Fields for F {}

pub(super) struct Listener {
    pub(super) callback: Callback,
    pub(super) filter: Vec<Condition>,
}

impl Listener {
    fn hash(&self) -> u64 {
        self.filter.iter().fold(UNFILTERED, |hash, (key, value)| hash_with(hash, key, value))
    }

    fn keys(&self) -> Vec<Key> {
        self.filter.iter().map(|(key, _)| key.clone()).collect()
    }

    #[inline]
    pub(super) fn takes(&self, event: &impl Fields) -> bool {
        self.filter.iter().all(|(key, value)| event(key).as_ref() == Some(value))
    }
}

/// The hash of the handlers that have no filter.
const UNFILTERED: u64 = 0;

/// Adds a condition to a hash. Conditions that share a hash only cost a comparison.
fn hash_with(hash: u64, key: &str, value: &Value) -> u64 {
    let of_value = match value {
        Value::Int(number) => *number as u64,
        Value::Float(number) => number.to_bits(),
        other => other
            .as_str()
            .map_or_else(|| anno_checksum::of(other).into(), |text| XxHash3_64::oneshot(text.as_bytes())),
    };
    (hash ^ of_value).wrapping_add(key.len() as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29)
}

#[derive(Default)]
pub(super) struct Listeners {
    by_hash: BTreeMap<(u64, Rank), Arc<Listener>>,
    /// The key in `by_hash` of each task.
    keys: BTreeMap<u64, (u64, Rank)>,
    /// No handler has a later rank. That spares most events a search after their last handler.
    last_rank: Rank,
    /// How many filters name each set of fields.
    field_sets: BTreeMap<Vec<Key>, usize>,
}

impl Listeners {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    pub(super) fn has_filters(&self) -> bool {
        !self.field_sets.is_empty()
    }

    /// The hashes under which the filters that may pass an event are filed.
    #[inline]
    pub(super) fn hashes_of(&self, event: &impl Fields) -> Vec<u64> {
        let add = |hash, key: &Key| Some(hash_with(hash, key, &event(key)?));
        self.field_sets.keys().filter_map(|keys| keys.iter().try_fold(UNFILTERED, add)).collect()
    }

    #[allow(clippy::arc_with_non_send_sync, reason = "it must be both with mlua's `send` feature")]
    pub(super) fn insert(&mut self, rank: Rank, listener: Listener) {
        if !listener.filter.is_empty() {
            *self.field_sets.entry(listener.keys()).or_default() += 1;
        }
        self.last_rank = self.last_rank.max(rank);
        self.keys.insert(rank.2, (listener.hash(), rank));
        self.by_hash.insert((listener.hash(), rank), Arc::new(listener));
    }

    pub(super) fn remove(&mut self, task: u64) {
        let removed = self.keys.remove(&task).and_then(|key| self.by_hash.remove(&key));
        if let Some(Entry::Occupied(mut count)) =
            removed.map(|listener| self.field_sets.entry(listener.keys()))
        {
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
            }
        }
    }

    /// The first handler after `rank` that has no filter, or is filed under one of `hashes`.
    #[inline]
    pub(super) fn next(&self, rank: Rank, hashes: &[u64]) -> Option<(Rank, Arc<Listener>)> {
        if rank >= self.last_rank {
            return None;
        }
        let first_under = |&hash| {
            self.by_hash
                .range((Excluded((hash, rank)), Unbounded))
                .next()
                .filter(|((under, _), _)| *under == hash)
        };
        let first =
            [UNFILTERED].iter().chain(hashes).filter_map(first_under).min_by_key(|((_, rank), _)| *rank);
        first.map(|((_, rank), listener)| (*rank, listener.clone()))
    }
}
