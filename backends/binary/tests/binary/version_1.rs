//! Stored files are promises: a failure here calls for a fix, not for a new fixture.

use anno::binary::{self, Packets};
use anno::{Reflect, Value};

use crate::model::{self, Save};

const FILE: &[u8] = include_bytes!("../v1/save.anno");
const PACKET: &[u8] = include_bytes!("../v1/save.packet");

#[test]
fn the_frozen_file_opens_and_is_still_what_is_written() {
    assert_eq!(binary::from_slice::<Save>(FILE).unwrap(), model::save());
    assert_eq!(binary::from_slice::<Value>(FILE), anno::value::to_value(&model::save()));
    assert_eq!(binary::to_vec(&model::save()).unwrap(), FILE);
}

#[test]
fn the_frozen_packet_opens_and_is_still_what_is_written() {
    let mut packets = Packets::<Save>::new();
    assert_eq!(packets.read(PACKET).unwrap(), model::save());
    assert_eq!(packets.write(&model::save()).unwrap(), PACKET);
}

#[test]
fn the_specifications_example_is_what_is_written() {
    #[derive(Reflect)]
    struct Droid {
        hp: u16,
        name: Option<String>,
    }
    let (_, example) = include_str!("../../../../docs/binary.md").split_once("### An example").unwrap();
    let rows = example.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next());
    let bytes = rows.flat_map(str::split_whitespace).map(|hex| u8::from_str_radix(hex, 16).unwrap());
    assert_eq!(binary::to_vec(&Droid { hp: 300, name: Some("R2".into()) }).unwrap(), Vec::from_iter(bytes));
}
