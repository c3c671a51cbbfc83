//! `flatten` on a tagged enum.

use std::collections::BTreeMap;

use anno::__private::edit::inspect;
use anno::dynamic::{get, set};
use anno::{Prototypes, Ref, Reflect};

use super::{fields_read, json, lua, reads, refuses};

#[derive(Reflect, Debug, PartialEq)]
struct Fuel {
    slots: u8,
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(tag = "type", rename_all = "snake_case")]
enum Power {
    Void,
    Electric {
        #[anno(range = 1..)]
        drain: u8,
    },
    Burner(Fuel),
}

#[derive(Reflect, Debug, PartialEq)]
struct Machine {
    speed: u8,
    #[anno(flatten)]
    power: Power,
    size: u8,
}

fn electric(drain: u8) -> Machine {
    Machine { speed: 1, power: Power::Electric { drain }, size: 3 }
}

#[test]
fn the_tag_may_stand_anywhere_among_the_keys() {
    let inputs = [
        json(r#"{"type": "electric", "speed": 1, "drain": 2, "size": 3}"#),
        json(r#"{"speed": 1, "drain": 2, "type": "electric", "size": 3}"#),
        json(r#"{"drain": 2, "speed": 1, "size": 3, "type": "electric"}"#),
        lua("{speed = 1, type = 'electric', drain = 2, size = 3}"),
    ];
    fields_read(&inputs, electric(2));
    assert_eq!(
        anno::json::to_string(&electric(2)).unwrap(),
        r#"{"speed":1,"type":"electric","drain":2,"size":3}"#
    );
    reads(
        &[lua("{type = 'burner', slots = 4}")],
        Machine { speed: 0, power: Power::Burner(Fuel { slots: 4 }), size: 0 },
    );
}

#[test]
fn each_problem_is_reported_once_with_its_suggestion() {
    refuses::<Machine>(
        &[lua("{type = 'electric', drian = 2, slots = 1, sped = 1}")],
        &[
            r#"drian: unknown key; did you mean "drain"?"#,
            "slots: unknown key",
            r#"sped: unknown key; did you mean "speed"?"#,
        ],
    );
}

#[test]
fn it_counts_in_the_checksum_as_a_named_field_does() {
    assert_eq!(
        anno::checksum::of(&electric(2)),
        anno::checksum::of(&(1_u8, Power::Electric { drain: 2 }, 3_u8))
    );
    let erased: &dyn anno::dynamic::Dynamic = &electric(2);
    assert_eq!(anno::checksum::of(erased), anno::checksum::of(&electric(2)));
}

#[test]
fn paths_and_patches_reach_the_keys_of_the_variant() {
    let mut machine = electric(2);
    let keys = inspect(&machine, &[], 0, |place| format!("{:?}", place.keys())).unwrap();
    assert_eq!(keys, r#"["speed", "size", "type", "drain"]"#);
    assert_eq!(get::<String>(&machine, "type").unwrap(), "electric");
    set(&mut machine, "drain", &7_u8).unwrap();
    assert!(set(&mut machine, "drain", &0_u8).is_err());
    assert_eq!(machine, electric(7));

    anno::json::patch(&mut machine, r#"{"speed": 1}"#).unwrap();
    anno::json::patch(&mut machine, r#"{"drain": 8, "size": 3}"#).unwrap();
    assert_eq!(anno::diff(&machine, &electric(9))[0].to_string(), "drain: 8 -> 9");
    assert!(anno::json::patch(&mut machine, r#"{"type": "void", "size": -1}"#).is_err());
    assert_eq!(machine, electric(8));
    anno::json::patch(&mut machine, r#"{"size": 4, "type": "void"}"#).unwrap();
    assert_eq!(machine, Machine { speed: 1, power: Power::Void, size: 4 });
}

#[test]
fn it_stands_between_parents_in_a_box_and_beside_rest() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Look {
        icon: String,
    }
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(tag = "sort")]
    enum Sort {
        Powered(Box<Power>),
    }
    #[derive(Reflect, Debug, PartialEq)]
    struct Weight {
        mass: u8,
    }
    #[derive(Reflect, Debug, PartialEq)]
    struct Thing {
        #[anno(flatten)]
        look: Look,
        #[anno(flatten)]
        sort: Sort,
        #[anno(flatten)]
        weight: Weight,
        #[anno(rest)]
        more: BTreeMap<String, u8>,
    }
    let thing = || Thing {
        look: Look { icon: "a".into() },
        sort: Sort::Powered(Power::Electric { drain: 2 }.into()),
        weight: Weight { mass: 5 },
        more: [("other".into(), 9)].into(),
    };
    reads(
        &[lua("{icon = 'a', sort = 'Powered', type = 'electric', drain = 2, mass = 5, other = 9}")],
        thing(),
    );
    assert_eq!(anno::binary::from_slice::<Thing>(&anno::binary::to_vec(&thing()).unwrap()).unwrap(), thing());
    let clash = Thing { more: [("slots".into(), 1)].into(), ..thing() };
    assert!(anno::json::to_string(&clash).unwrap_err().to_string().starts_with("slots: this key means"));
}

#[test]
fn a_structs_own_default_gives_the_variant_where_no_key_does() {
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(default)]
    struct Lamp {
        glow: u8,
        #[anno(flatten)]
        power: Power,
    }
    impl Default for Lamp {
        fn default() -> Self {
            Self { glow: 1, power: Power::Electric { drain: 4 } }
        }
    }
    fields_read(&[lua("{glow = 2}")], Lamp { glow: 2, ..Lamp::default() });
    fields_read(&[lua("{type = 'void'}")], Lamp { glow: 1, power: Power::Void });
}

#[test]
fn a_reference_in_a_variant_is_linked() {
    #[derive(Reflect, Debug)]
    #[anno(tag = "type")]
    enum Use {
        Places { what: Option<Ref<Item>> },
    }
    #[derive(Reflect, Debug)]
    struct Item {
        #[anno(flatten)]
        usage: Use,
    }
    let mut items: Prototypes<Item> = json(r#"{"a": {"what": "b", "type": "Places"}}"#).read().unwrap();
    assert!(anno::link(&mut items).unwrap_err().to_string().starts_with("a.what: no "));
}

/// These bytes are stored by users, so they never change.
#[test]
fn the_binary_format_keeps_its_bytes_and_refuses_a_file_from_before_the_enum() {
    let bytes = anno::binary::to_vec(&electric(2)).unwrap();
    assert_eq!(bytes.escape_ascii().to_string(), BYTES.escape_ascii().to_string());
    assert_eq!(anno::binary::from_slice::<Machine>(BYTES).unwrap(), electric(2));
    let older = anno::binary::to_vec(&Older { speed: 1, size: 3 }).unwrap();
    assert!(
        anno::binary::from_slice::<Machine>(&older)
            .unwrap_err()
            .to_string()
            .starts_with("type: this key is missing")
    );

    #[derive(Reflect)]
    struct Older {
        speed: u8,
        size: u8,
    }
    const BYTES: &[u8] = b"\x89ANNO\x01\x08\x07\x03\x05speed\x02\x00\x05power\x10\x03\x04size\x02\x00\
        \x08\x03\x04void\x12\x08electric\x14\x06burner\x16\x00\x04void\x07\x01\x04type\x11\x00\
        \x00\x08electric\x07\x02\x04type\x13\x00\x05drain\x02\x00\
        \x00\x06burner\x07\x02\x04type\x15\x00\x05slots\x02\x00\x0f\x01\x01\x02\x03";
}
