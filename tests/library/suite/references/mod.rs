//! Prototypes, references, linking, families and differences.

mod diff;
mod families;
mod linking;
mod prototypes;
mod unions;
mod validators;

use std::fmt::Debug;

use anno::{Options, Reflect};

use crate::script::{lines, read, read_with};

/// Reads and links, checking that linking keeps the checksum and that `Options::link` gives the same.
#[track_caller]
fn linked<T: Reflect + PartialEq + Debug>(script: &str) -> T {
    let mut data = read::<T>(script);
    let unlinked = anno::checksum::of(&data);
    anno::link(&mut data).unwrap();
    assert_eq!(anno::checksum::of(&data), unlinked);
    assert_eq!(read_with::<T>(script, &Options::new().link(true)).unwrap(), data);
    data
}

/// What `link` reports, with lists counted from 0.
#[track_caller]
fn link_errors<T: Reflect + PartialEq + Debug>(script: &str) -> Vec<String> {
    lines(&anno::link(&mut read::<T>(script)).unwrap_err())
}

/// What reading with `Options::link` reports.
#[track_caller]
fn load_errors<T: Reflect + Debug>(script: &str) -> Vec<String> {
    lines(&read_with::<T>(script, &Options::new().link(true)).unwrap_err())
}
