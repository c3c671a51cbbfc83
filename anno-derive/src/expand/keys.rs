//! The hash tables over keys and variant names, and the bytes that a field keeps of its key.
//!
//! The core can compute these in constants, but rustc would take a millisecond to interpret each key. So
//! `ends` and `hash` are copies of those in the core's `shape/index.rs`, and `tests/library` checks that they agree.

use proc_macro2::Literal;

/// The first and last bytes, which cover the whole of a key of up to 16.
fn ends(bytes: &[u8]) -> (u64, u64) {
    if let (Some(head), Some(tail)) = (bytes.first_chunk(), bytes.last_chunk()) {
        (u64::from_le_bytes(*head), u64::from_le_bytes(*tail))
    } else if let (Some(head), Some(tail)) = (bytes.first_chunk(), bytes.last_chunk()) {
        (u32::from_le_bytes(*head).into(), u32::from_le_bytes(*tail).into())
    } else if let [first, ..] = bytes {
        ((*first).into(), u64::from(bytes[bytes.len() / 2]) | u64::from(bytes[bytes.len() - 1]) << 8)
    } else {
        (0, 0)
    }
}

/// Keys that differ only in ASCII case have the same hash.
pub(super) fn hash(key: &str) -> u32 {
    const ANY_CASE: u64 = u64::from_le_bytes([0x20; 8]);
    let ends = ends(key.as_bytes());
    let head = ((ends.0 | ANY_CASE) ^ 0x9E37_79B9_7F4A_7C15).wrapping_add(key.len() as u64);
    let product = u128::from(head) * u128::from((ends.1 | ANY_CASE) ^ 0xD6E8_FEB8_6659_FD93);
    ((product >> 64) ^ product) as u32
}

/// The core's `KeyBytes`: the ends, and then the key padded with zeros, or `0xFF` for one that is not plain.
pub(super) fn key_bytes(key: &str) -> Literal {
    let (mut bytes, (head, tail)) = ([0; 48], ends(key.as_bytes()));
    bytes[..8].copy_from_slice(&head.to_le_bytes());
    bytes[8..16].copy_from_slice(&tail.to_le_bytes());
    if key.len() <= 32
        && key.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'_' | b'0'..=b'9' | b'A'..=b'Z' | b'-'))
    {
        bytes[16..16 + key.len()].copy_from_slice(key.as_bytes());
    } else {
        bytes[16] = 0xFF;
    }
    Literal::byte_string(&bytes)
}

/// The core's `Buckets`, at most a third full, from the hash of each name and the index of what it names.
pub(super) fn buckets(names: &[(u32, usize)]) -> Literal {
    let mut buckets = vec![[0; 2]; (3 * names.len()).next_power_of_two()];
    for &(hash, index) in names {
        let mut probe = hash as usize % buckets.len();
        while buckets[probe] != [0; 2] {
            probe = (probe + 1) % buckets.len();
        }
        buckets[probe] = (index as u16 + 1).to_le_bytes();
    }
    Literal::byte_string(buckets.as_flattened())
}
