//! Notes which files a load reads and what was in them, so that the cache can tell when it is stale.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use twox_hash::XxHash3_128;

use super::Files;

/// Each file's name with the hash of its bytes, or `None` if it could not be read. A file that changed between
/// two reads is there twice, and so is never found unchanged.
pub(crate) type Reads = BTreeSet<(String, Option<u128>)>;

/// The files that have been read. It is `None` unless a load for the cache is going on.
#[derive(Default)]
pub(super) struct ReadLog(Mutex<Option<Reads>>);

impl ReadLog {
    fn reads(&self) -> MutexGuard<'_, Option<Reads>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn note(&self, name: &str, bytes: Option<&[u8]>) {
        if let Some(reads) = &mut *self.reads() {
            reads.insert((name.into(), bytes.map(XxHash3_128::oneshot)));
        }
    }
}

impl Files {
    pub(crate) fn begin_log(&self) {
        *self.log.reads() = Some(Reads::new());
    }

    pub(crate) fn end_log(&self) -> Reads {
        self.log.reads().take().unwrap_or_default()
    }

    pub(crate) fn are_unchanged(&self, reads: &Reads) -> bool {
        reads.iter().all(|(name, hash)| self.read(name).ok().as_deref().map(XxHash3_128::oneshot) == *hash)
    }
}
