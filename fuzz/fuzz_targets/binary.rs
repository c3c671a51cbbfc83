//! The binary reader never panics, and whatever it reads is written so that it reads back the same.
#![no_main]

use std::sync::LazyLock;

use anno::binary::{self, Packets};
use anno::{Reflect, Value};
use anno_fuzz::{Everything, check, options};

/// A file's header and types without its value, so that the fuzzer's bytes can be the value alone.
static TYPES: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let empty: Everything = anno::json::from_str("{}").unwrap();
    let (file, packet) = (binary::to_vec(&empty).unwrap(), Packets::new().write(&empty).unwrap());
    file[..file.len() - (packet.len() - 4)].to_vec()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for start in [b"\x89ANNO\x01".as_slice(), &TYPES] {
        let file = [start, bytes].concat();
        read::<Everything>(&file);
        read::<Value>(&file);
    }
});

fn read<T: Reflect>(file: &[u8]) {
    let read = binary::from_slice_with::<T>(file, &options(file.len() as u8));
    let Ok(loaded) = &read else { return check(&read) };
    let Ok(bytes) = binary::to_vec(&loaded.value) else { return };
    let again: T = binary::from_slice(&bytes).unwrap();
    assert_eq!(anno::checksum::of(&again), anno::checksum::of(&loaded.value));
}
