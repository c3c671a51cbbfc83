//! The stored formats are promises: a failure here calls for a fix, not for a new fixture.

mod later_shapes;
mod sample;
mod specification;

use anno::checksum;
use anno_format_tests::{model::Dump, vectors};
use sample::Random;
use specification::{Encode, encoded};
use xxhash_rust::xxh3::xxh3_64;

const PAGE: &str = include_str!("../../../docs/checksum.md");
const CHECKSUMS: &str = concat!(include_str!("../v1/checksums.txt"), include_str!("../v2/checksums.txt"));
const DUMP: &str = include_str!("../v1/dump.json");
const DUMP_CHECKSUM: &str = "a1eabb6b0bbb3ba6";

#[test]
fn the_vectors_of_each_version_match() {
    let lines: Vec<_> = vectors().iter().map(|it| format!("{:016x} {}", it.checksum, it.name)).collect();
    assert_eq!(lines, CHECKSUMS.lines().collect::<Vec<_>>());
}

#[test]
fn erased_values_have_the_same_checksums() {
    for vector in vectors() {
        assert_eq!(u64::from(checksum::of(&*vector.value)), vector.checksum, "{}", vector.name);
    }
}

#[test]
fn the_page_lists_bytes_that_hash_to_each_vector() {
    let (_, table) = PAGE.split_once("## Test vectors").unwrap();
    for vector in vectors() {
        let row =
            table.lines().find(|line| line.starts_with(&format!("| {} |", vector.name))).expect(vector.name);
        let cells: Vec<_> = row.split(" | ").map(|cell| cell.trim_matches(['`', '|', ' '])).collect();
        let [_, _, hex, digits] = cells[..] else { panic!("{row}") };
        let bytes = match vector.name {
            "unit" => Vec::new(),
            "long" => encoded(&(0..5000_u32).collect::<Vec<_>>()),
            _ => {
                let hex = hex.replace(' ', "");
                (0..hex.len())
                    .step_by(2)
                    .map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap())
                    .collect()
            }
        };
        assert_eq!(format!("{:016x}", xxh3_64(&bytes)), digits, "{row}");
        assert_eq!(format!("{:016x}", vector.checksum), digits, "{row}");
    }
}

fn assert_agrees<T: anno::Reflect + Encode>(value: &T) {
    let expected = xxh3_64(&encoded(value));
    assert_eq!(u64::from(checksum::of(value)), expected);
    assert_eq!(u64::from(checksum::of(value as &dyn anno::dynamic::Dynamic)), expected);
}

#[test]
fn the_page_implemented_apart_agrees_on_random_data() {
    let mut random = Random(1);
    for size in (0..200).map(|round| round % 10).chain([300, 1000]) {
        assert_agrees(&random.dump(size));
    }
}

/// The encoder buffers its output, and sets entries aside to sort them.
#[test]
fn the_page_implemented_apart_agrees_across_buffer_ends() {
    for len in (0..300).chain(4050..4120).chain(8150..8210) {
        let text = "x".repeat(len);
        assert_agrees(&(text.clone(), 7_u128, 1_u8, text.clone()));
        let inner = |n: u16| std::collections::BTreeSet::from([(n, text.clone()), (256, String::new())]);
        assert_agrees(&(1_u8, std::collections::BTreeSet::from([inner(1), inner(512)]), 2_u8));
    }
}

#[test]
fn version_1_dump_opens_and_matches() {
    let mut dump: Dump = anno::json::from_str(DUMP).unwrap();
    assert_eq!(checksum::of(&dump).to_string(), DUMP_CHECKSUM);
    assert_agrees(&dump);
    assert_eq!(
        anno::json::to_string_pretty(&dump).unwrap().lines().collect::<Vec<_>>(),
        DUMP.lines().collect::<Vec<_>>()
    );
    anno::link(&mut dump).unwrap();
    assert_eq!(checksum::of(&dump).to_string(), DUMP_CHECKSUM);
}

#[test]
fn version_2_dump_opens_and_matches() {
    let text = include_str!("../v2/dump.json");
    let dump: anno::Value = anno::json::from_str(text).unwrap();
    assert_eq!(dump.to_string(), r#"{"far": [inf, -inf], "keys": {"$int:7": 4, -1: 1, 7: 2, "7": 3}}"#);
    assert_agrees(&dump);
    assert_eq!(
        anno::json::to_string_pretty(&dump).unwrap().lines().collect::<Vec<_>>(),
        text.lines().collect::<Vec<_>>()
    );
}

#[test]
fn a_checksum_parses_from_its_digits() {
    let checksum = checksum::Checksum::from(0xAB);
    assert_eq!(checksum.to_string(), "00000000000000ab");
    assert_eq!(checksum.to_string().parse(), Ok(checksum));
}
