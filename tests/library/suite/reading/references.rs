//! Prototypes, and the references between them.

use std::collections::HashMap;

use anno::{Family, Prototypes, Ref};

use super::*;

const LINK: Options = Options::new().link(true);

#[derive(Reflect, Debug, PartialEq)]
#[anno(family)]
struct Item {
    stack: u8,
    burns_to: Option<Ref<Item>>,
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(ignore_name_case)]
struct Unit {
    #[anno(name, required)]
    id: String,
    builds: Vec<Ref<Unit>>,
}

#[derive(Reflect, Debug, PartialEq)]
struct Data {
    item: Prototypes<Item>,
    ammo: Prototypes<Child<Item>>,
    unit: Prototypes<Unit>,
    costs: HashMap<Ref<Item>, u8>,
    gift: Option<Untagged<Ref<Item>>>,
}

fn linked(input: &Input) -> Data {
    input.read_with(&LINK).unwrap().value
}

#[track_caller]
fn problems(input: &Input) -> Vec<String> {
    lines(&input.report::<Data>(&LINK))
}

#[test]
fn references_link_in_cycles_keys_and_variants_across_a_family() {
    let inputs = [
        lua("{item = {wood = {stack = 1, burns_to = 'shell'}}, ammo = {shell = {stack = 2, burns_to = 'wood'}},
            costs = {shell = 3}, gift = {held = 'wood'}}"),
        json(
            r#"{"gift": {"held": "wood"}, "costs": {"shell": 3}, "ammo": {"shell": {"stack": 2, "burns_to": "wood"}},
            "item": {"wood": {"stack": 1, "burns_to": "shell"}}}"#,
        ),
    ];
    for input in &inputs {
        let data = linked(input);
        let items = Family::<Item>::of(&data);
        let shell = data.item["wood"].burns_to.as_ref().unwrap();
        assert_eq!((items[shell].stack, items.kind_of(shell)), (2, Some("ammo")));
        assert_eq!(items[items[shell].burns_to.as_ref().unwrap()].stack, 1);
        assert_eq!((data.costs[shell], data.costs.keys().all(Ref::is_linked)), (3, true));
        assert!(matches!(&data.gift, Some(Untagged::Only(gift)) if gift.held.is_linked()));
        reads(&inputs, data);
    }
}

#[test]
fn every_dangling_reference_is_reported_beside_the_other_errors() {
    let input = lua("{item = {wood = {stack = true}}, costs = {wod = 1, wood = 2}, gift = {held = 'Wood'}}");
    let expected = [
        r#"costs.wod: no item or ammo is named "wod"; did you mean "wood"?"#,
        r#"gift.held: no item or ammo is named "Wood"; did you mean "wood"?"#,
        "item.wood.stack: expected an integer, found true",
    ];
    assert_eq!(problems(&input), expected);
}

#[test]
fn a_name_in_two_kinds_of_a_family_is_an_error() {
    let taken = r#"ammo.shell: the name "shell" is taken in item, and a reference could mean either"#;
    assert_eq!(problems(&lua("{item = {shell = {}}, ammo = {shell = {}}}")), [taken]);
}

#[test]
fn prototypes_from_a_list_are_in_name_order_and_may_ignore_case() {
    let inputs = [
        lua("{unit = {{id = 'Tank'}, {id = 'factory', builds = {'TANK'}}}}"),
        json(r#"{"unit": [{"id": "Tank"}, {"id": "factory", "builds": ["TANK"]}]}"#),
    ];
    for input in &inputs {
        let data = linked(input);
        assert_eq!(data.unit.names().collect::<Vec<_>>(), ["factory", "Tank"]);
        assert_eq!(data.unit[&data.unit["factory"].builds[0]].id, "Tank");
        reads(&inputs, data);
    }
}

#[test]
fn a_prototype_has_one_name_and_a_name_one_prototype() {
    let twice = r#"unit[2]: the name "TANK" is given twice, as item [1] and as item [2]"#;
    assert_eq!(problems(&lua("{unit = {{id = 'tank'}, {id = 'TANK'}}}")), [twice]);
    let renamed = r#"unit.tank: this stands under one name but calls itself "jeep""#;
    assert_eq!(problems(&lua("{unit = {tank = {id = 'jeep'}}}")), [renamed]);
    assert_eq!(
        problems(&lua("{item = {{}}}")),
        ["item: expected a table of prototypes by name, found a list"]
    );
}

#[test]
fn a_prototype_that_failed_to_read_can_still_be_referred_to() {
    let input = lua("{unit = {{id = 'tank', speed = 1}, {id = 'factory', builds = {'tank'}}}}");
    assert_eq!(problems(&input), ["unit[1].speed: unknown key"]);
}

#[test]
fn a_reference_with_nowhere_to_land_says_so() {
    let nowhere = r#"held: "wood" cannot be looked up, because the data has no `Prototypes<Item>`"#;
    assert_eq!(lines(&lua("{held = 'wood'}").report::<Holder<Ref<Item>>>(&LINK)), [nowhere]);
}

#[test]
fn a_reference_from_an_earlier_load_goes_by_name() {
    let old = linked(&lua("{item = {wood = {stack = 1, burns_to = 'wood'}}}"));
    let wood = old.item["wood"].burns_to.as_ref().unwrap();
    let new = linked(&lua("{item = {ash = {stack = 2}, wood = {stack = 3}}}"));
    assert_eq!(new.item[wood].stack, 3);
    let without = linked(&lua("{item = {ash = {stack = 2}}}"));
    assert!(without.item.try_get(wood).unwrap_err().to_string().contains("\"wood\""));
}
