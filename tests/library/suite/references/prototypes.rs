use std::collections::{BTreeSet, HashSet};

use anno::{Prototypes, Ref, Reflect, checksum};

use super::{link_errors, linked, load_errors};
use crate::script::{errors, faults, json, read};

#[test]
fn prototypes_are_in_name_order_whatever_the_input() {
    let from_json: Prototypes<u8> = anno::json::from_str(r#"{"é": 4, "b": 3, "aa": 2, "Z": 1}"#).unwrap();
    let mut built: Prototypes<u8> = [("b", 0), ("é", 4), ("b", 3)].into_iter().collect();
    assert_eq!((built.insert("Z", 0), built.insert("aa", 2), built.insert("Z", 1)), (None, None, Some(0)));
    for table in [from_json, built, read("{b = 3, aa = 2, ['é'] = 4, Z = 1}")] {
        assert!(table.iter().eq([("Z", &1), ("aa", &2), ("b", &3), ("é", &4)]));
        assert_eq!((table.get("aa"), table.get("AA")), (Some(&2), None));
    }
}

#[test]
fn a_reference_never_finds_a_different_prototype() {
    let mut table = read::<Prototypes<u8>>("{b = 1, d = 2}");
    let (b, d) = (table.reference("b").unwrap(), table.reference("d").unwrap());
    assert!(b.is_linked() && !Ref::<u8>::new("b").is_linked());
    assert_eq!((table[&b], table[&Ref::new("d")], table.clone()[&d]), (1, 2, 2));

    let reloaded = read::<Prototypes<u8>>("{a = 7, c = 8, d = 9}");
    assert_eq!(reloaded[&d], 9);
    assert!(reloaded.try_get(&b).is_err());

    table.insert("a", 0);
    table[&d] += 10;
    assert_eq!((table[&b], table[&d]), (1, 12));
    assert_eq!(table.remove("b"), Some(1));
    assert!(table.try_get(&b).is_err());
    assert_eq!(table[&d], 12);
}

#[test]
#[should_panic(expected = r#"no u8 is named "gaer"; did you mean "gear"?"#)]
fn indexing_panics_with_the_name() {
    let _ = read::<Prototypes<u8>>("{gear = 1}")[&Ref::new("gaer")];
}

#[test]
fn a_reference_compares_orders_hashes_and_shows_by_name() {
    let table = read::<Prototypes<u8>>("{a = 1, b = 2}");
    let all = [table.reference("b").unwrap(), Ref::new("b"), Ref::new("B"), table.reference("a").unwrap()];
    assert_eq!(HashSet::from(all.clone()).len(), 3);
    assert_eq!(
        format!("{:?} {}", BTreeSet::from(all.clone()), all[0]),
        r#"{Ref("B"), Ref("a"), Ref("b")} b"#
    );
}

#[derive(Reflect, Debug, PartialEq)]
struct Item {
    #[anno(name)]
    id: Option<String>,
    #[anno(name, alias = "template")]
    r#abstract: Option<String>,
    price: u8,
    next: Option<Ref<Item>>,
}

#[derive(Reflect, Debug, PartialEq)]
struct Data {
    item: Prototypes<Item>,
}

#[test]
fn a_list_is_named_by_a_field_and_written_by_name() {
    let data = linked::<Data>("{item = {{id = 'z', next = 'a'}, {template = 'a', price = 2}}}");
    assert_eq!(
        json(&data),
        r#"{"item":{"a":{"abstract":"a","price":2},"z":{"id":"z","price":0,"next":"a"}}}"#
    );
    let listed = r#"{"item": [{"abstract": "a", "price": 2}, {"id": "z", "next": "a"}]}"#;
    assert_eq!(anno::json::from_str::<Data>(listed).unwrap(), data);
}

#[test]
fn a_listed_prototype_needs_a_name_of_its_own() {
    assert_eq!(
        errors::<Data>("{item = {{id = 'a'}, {price = 1}, {id = 'a'}}}"),
        [
            r#"item[2]: a prototype in a list needs a name in "id", "abstract" or "template""#,
            r#"item[3]: the name "a" is given twice, as item [1] and as item [3]"#
        ]
    );
    assert_eq!(faults::<Data>("{item = {a = {id = 'b'}}}"), ["item.a"]);
    assert_eq!(faults::<Data>("{item = {{id = 'a'}, a = {}}}").len(), 1);
    assert_eq!(faults::<Prototypes<u8>>("{1, 2}"), [""]);
}

#[test]
fn a_name_can_stand_in_a_parent_or_a_variant() {
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(tag = "type")]
    enum Thing {
        Item(Box<Item>),
        Fluid {
            #[anno(name)]
            label: String,
        },
    }
    let things = read::<Prototypes<Thing>>("{{type = 'Fluid', label = 'oil'}, {type = 'Item', id = 'gear'}}");
    assert!(things.names().eq(["gear", "oil"]));
}

#[test]
fn a_listed_prototype_that_fails_to_read_still_takes_references() {
    let errors = load_errors::<Data>(
        "{item = {{id = 'a', price = -1}, {id = 'b', next = 'a'}, {id = 'c', next = 'x'}}}",
    );
    let paths: Vec<_> = errors.iter().map(|line| line.split_once(':').unwrap().0).collect();
    assert_eq!(paths, ["item[1].price", "item[3].next"]);
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(ignore_name_case)]
struct Unit {
    builds: BTreeSet<Ref<Unit>>,
}

#[test]
fn names_can_match_in_any_case() {
    let units =
        linked::<Prototypes<Unit>>("{ArmCom = {builds = {'ARMLAB', 'armcom'}}, armlab = {}, Zeus = {}}");
    assert!(units.names().eq(["ArmCom", "armlab", "Zeus"]));
    assert!(units["ARMCOM"].builds.iter().map(Ref::name).eq(["ArmCom", "armlab"]));
    assert_eq!(HashSet::from([Ref::<Unit>::new("a"), Ref::new("A")]).len(), 1);

    let lower =
        read::<Prototypes<Unit>>("{armcom = {builds = {'armlab', 'armcom'}}, ARMLAB = {}, zeus = {}}");
    assert_eq!(checksum::of(&lower), checksum::of(&units));
    assert_eq!(anno::diff(&lower, &units), []);
    assert_eq!(faults::<Prototypes<Unit>>("{Zeus = {}, zeus = {}}"), ["zeus"]);
}

#[test]
fn a_name_in_the_wrong_case_is_otherwise_suggested() {
    assert_eq!(
        link_errors::<Data>("{item = {gear = {next = 'GEAR'}}}"),
        [r#"item.gear.next: no item is named "GEAR"; did you mean "gear"?"#]
    );
}
