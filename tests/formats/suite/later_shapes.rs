//! The rows of `docs/checksum.md` for shapes that the version 1 fixtures do not have.

use std::collections::BTreeMap;

use anno::{Prototypes, Ref, Reflect, StandIn, checksum, dynamic::Dynamic};
use xxhash_rust::xxh3::xxh3_64;

use crate::specification::{Encode, encoded};

#[track_caller]
fn assert_hashes_as<T: Reflect>(value: &T, bytes_of: &dyn Encode) {
    let expected = xxh3_64(&encoded(bytes_of));
    assert_eq!(u64::from(checksum::of(value)), expected);
    assert_eq!(u64::from(checksum::of(value as &dyn Dynamic)), expected);
}

fn read<T: Reflect>(json: &str) -> T {
    anno::json::from_str(json).unwrap()
}

#[test]
fn a_structs_tag_does_not_count_and_its_rest_is_a_map() {
    #[derive(Reflect)]
    #[anno(tag = "type")]
    struct Styles {
        first: u8,
        #[anno(rest)]
        rest: BTreeMap<String, u16>,
        last: u8,
    }
    let styles: Styles = read(r#"{"type": "Styles", "b": 4, "last": 2, "a": 3, "first": 1}"#);
    assert_hashes_as(&styles, &(1_u8, BTreeMap::from([("a".to_owned(), 3_u16), ("b".to_owned(), 4)]), 2_u8));
}

#[test]
fn a_variant_counts_as_its_name_however_it_is_written() {
    #[derive(Reflect)]
    #[anno(numbered)]
    enum Facing {
        South = 8,
    }
    #[derive(Reflect)]
    #[anno(tag = "type", content = "value")]
    enum Order {
        #[anno(default)]
        Turn(Facing),
    }
    assert_hashes_as(&read::<Order>(r#"{"value": 8}"#), &("Turn".to_owned(), "South".to_owned()));
}

#[test]
fn a_union_of_references_counts_as_the_variant_that_linking_chose() {
    #[derive(Reflect)]
    #[anno(untagged)]
    enum Signal {
        Item(Ref<u8>),
        Fluid(Ref<u16>),
    }
    let mut data: (Prototypes<u8>, Prototypes<u16>, Signal) = read(r#"[{}, {"oil": 1}, "oil"]"#);
    assert_hashes_as(&data.2, &("Item".to_owned(), "oil".to_owned()));
    anno::link(&mut data).unwrap();
    assert_hashes_as(&data.2, &("Fluid".to_owned(), "oil".to_owned()));
}

#[test]
fn a_type_with_a_stand_in_counts_as_that() {
    #[derive(Reflect)]
    #[anno(stand_in = u16)]
    struct Doubled(u64);
    impl StandIn<Doubled> for u16 {
        fn from_real(real: &Doubled) -> Self {
            (real.0 / 2) as u16
        }
        fn into_real(self) -> Result<Doubled, String> {
            Ok(Doubled(u64::from(self) * 2))
        }
    }
    assert_hashes_as(&Doubled(6), &3_u16);
}
