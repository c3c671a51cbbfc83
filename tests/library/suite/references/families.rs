use std::sync::Arc;

use anno::{Family, Prototypes, Ref, Reflect};

use super::{link_errors, linked, load_errors};

/// A base that is no family, so the kinds that flatten it may share names.
#[derive(Reflect, Debug, PartialEq)]
struct Base {
    order: u8,
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(family)]
struct Item {
    #[anno(flatten)]
    base: Base,
    stack: u8,
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(family)]
struct Tool {
    #[anno(flatten)]
    item: Item,
}

#[derive(Reflect, Debug, PartialEq)]
struct Armor {
    #[anno(flatten)]
    tool: Box<Tool>,
}

#[derive(Reflect, Debug, PartialEq)]
struct Recipe {
    #[anno(flatten)]
    base: Base,
    inputs: Vec<Ref<Item>>,
    tool: Option<Ref<Tool>>,
}

#[derive(Reflect, Debug, PartialEq)]
struct Data {
    item: Prototypes<Item>,
    ore: Prototypes<Item>,
    tool: Prototypes<Arc<Tool>>,
    armor: Prototypes<Armor>,
    recipe: Prototypes<Recipe>,
}

const KINDS: &str = "item = {gear = {stack = 1}}, ore = {iron = {stack = 2}}, tool = {axe = {stack = 3}}, armor = {vest = {stack = 4}}";

fn with_recipe(recipe: &str) -> String {
    format!("{{{KINDS}, recipe = {{gear = {recipe}}}}}")
}

#[test]
fn a_reference_lands_in_any_kind_of_its_family() {
    let data = linked::<Data>(&with_recipe("{inputs = {'vest', 'axe', 'iron', 'gear'}, tool = 'vest'}"));
    let (items, recipe) = (Family::<Item>::of(&data), &data.recipe["gear"]);
    let found = recipe.inputs.iter().map(|input| (items.kind_of(input).unwrap(), items[input].stack));
    assert!(found.eq([("armor", 4), ("tool", 3), ("ore", 2), ("item", 1)]));
    assert!(items.iter().map(|(name, _)| name).eq(["gear", "iron", "axe", "vest"]));
    assert_eq!((items.get("axe").unwrap().stack, items.get("saw")), (3, None));
    assert_eq!(Family::<Tool>::of(&data)[recipe.tool.as_ref().unwrap()].item.stack, 4);
}

#[test]
fn the_wrong_table_of_a_family_gives_no_other_prototype() {
    let data = linked::<Data>(&with_recipe("{inputs = {'iron'}}"));
    let iron = &data.recipe["gear"].inputs[0];
    assert!(data.item.try_get(iron).is_err());
    assert_eq!(data.ore[iron].stack, 2);

    let moved = linked::<Data>("{ore = {coal = {stack = 8}}, armor = {iron = {stack = 9}}}");
    assert_eq!(Family::<Item>::of(&moved)[iron].stack, 9);
    assert!(Family::<Item>::of(&moved).try_get(&Ref::new("gear")).is_err());
}

#[test]
fn a_dangling_reference_names_the_kinds_searched() {
    let script = with_recipe("{tool = 'gear'}");
    let message = r#"recipe.gear.tool: no tool or armor is named "gear""#;
    assert_eq!(link_errors::<Data>(&script), [message]);
    assert_eq!(load_errors::<Data>(&script), [message]);
}

#[test]
fn a_name_in_two_kinds_of_one_family_is_an_error() {
    let script = "{item = {x = {}}, ore = {x = {}}, tool = {y = {}}, armor = {y = {}}, recipe = {x = {}}}";
    let mut expected = [
        r#"ore.x: the name "x" is taken in item, and a reference could mean either"#,
        r#"armor.y: the name "y" is taken in tool, and a reference could mean either"#,
    ];
    expected.sort();
    assert_eq!(link_errors::<Data>(script), expected);
    assert_eq!(load_errors::<Data>(script), expected);
}

#[test]
fn a_family_can_match_names_in_any_case() {
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(family, ignore_name_case)]
    struct Unit {
        cost: u8,
    }
    #[derive(Reflect, Debug, PartialEq)]
    struct Ship {
        #[anno(flatten)]
        unit: Unit,
    }
    #[derive(Reflect, Debug, PartialEq)]
    struct Army {
        unit: Prototypes<Unit>,
        ship: Prototypes<Ship>,
        start: Option<Ref<Unit>>,
    }
    let army = linked::<Army>("{ship = {Sub = {cost = 3}}, start = 'SUB'}");
    assert_eq!(Family::<Unit>::of(&army)[army.start.as_ref().unwrap()].cost, 3);
    assert_eq!(army.ship["sub"].unit.cost, 3);
    assert_eq!(link_errors::<Army>("{unit = {sub = {}}, ship = {Sub = {}}}").len(), 1);
}

#[test]
fn a_reference_to_a_parent_that_is_no_family_says_what_to_write() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Menu {
        item: Prototypes<Item>,
        first: Option<Ref<Base>>,
    }
    assert_eq!(
        link_errors::<Menu>("{item = {gear = {}}, first = 'gear'}"),
        ["first: \"gear\" cannot be looked up, because the data has no `Prototypes<Base>`; \
          for the kinds that flatten `Base`, mark it `#[anno(family)]`"]
    );
}

#[test]
fn a_dangling_reference_names_a_large_family_and_not_its_kinds() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Entity;
    #[derive(Reflect, Debug, PartialEq)]
    struct World {
        kinds: std::collections::BTreeMap<String, Prototypes<Entity>>,
        first: Option<Ref<Entity>>,
    }
    let kinds: String = (0..120).map(|n| format!("kind{n} = {{entity{n} = {{}}}}, ")).collect();
    let script = format!("{{kinds = {{{kinds}}}, first = 'tree'}}");
    let expected = [r#"first: no prototype of the Entity family is named "tree""#];
    assert_eq!(link_errors::<World>(&script), expected);
    let report = anno::link(&mut crate::script::read::<World>(&script)).unwrap_err();
    assert_eq!(report.problems()[0].dangling().unwrap().1.len(), 120);
}
