//! The cache on disk: a hash of all that follows, the length of the record, the record, and the data.
//!
//! The record and the data are each a file in the binary format, which by itself does not notice damage.

use std::io;
use std::path::Path;

use anno_derive::Reflect;
use twox_hash::XxHash3_128;

use crate::packages::Reads;
use crate::replace::replace_file;
use crate::report::Diagnostics;

/// All that a load depended on and gave, apart from its data.
#[derive(Reflect)]
#[anno(crate = anno_core)]
pub(super) struct Record {
    pub(super) key: u128,
    /// One for each package.
    pub(super) reads: Vec<Reads>,
    pub(super) prints: super::Printed,
    pub(super) diagnostics: Diagnostics,
    /// What the rules found, before it had lines.
    pub(super) findings: Diagnostics,
}

/// The record and the bytes of the data, if the file is whole.
pub(super) fn parse(file: &[u8]) -> Option<(Record, &[u8])> {
    let (hash, body) = file.split_first_chunk()?;
    let (len, rest) =
        body.split_first_chunk().filter(|_| XxHash3_128::oneshot(body).to_le_bytes() == *hash)?;
    let (record, data) = rest.split_at_checked(u64::from_le_bytes(*len).try_into().ok()?)?;
    Some((anno_binary::from_slice(record).ok()?, data))
}

pub(super) fn write(path: &Path, record: &Record, data: &[u8]) -> io::Result<()> {
    let record = anno_binary::to_vec(record).map_err(io::Error::other)?;
    let body = [&(record.len() as u64).to_le_bytes()[..], &record, data].concat();
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    replace_file(path, &[&XxHash3_128::oneshot(&body).to_le_bytes()[..], &body].concat())
}
