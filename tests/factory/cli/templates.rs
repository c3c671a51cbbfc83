//! Parents, abstract prototypes and modifiers.

use serde_json::json;

use crate::content::content;
use crate::support::{Mods, info};

fn toml(text: &str) -> Mods {
    content("a.toml", text)
}

fn later(mods: Mods, text: &str) -> Mods {
    mods.file("n/info.json", info("n", "1", &["m"])).file("n/content/a.toml", text)
}

#[test]
fn a_child_copies_its_parent_wherever_that_stands() {
    let mods =
        toml("item.a = {parent = 'b', stack_size = 1}\nitem.coke = {parent = 'coal', icon.file = 'x'}")
            .file("m/content/b.toml", "item.b = {abstract = true, stack_size = 2, fuel_value = '1J'}");
    let items = later(mods, "item.c.parent = 'b'\nitem.d.parent = 'a'").dump()["item"].clone();
    let of = |name: &str| json!([items[name]["stack_size"], items[name]["fuel_value"]]);
    assert_eq!(
        [of("a"), of("c"), of("d"), of("coke")],
        [json!([1, "1J"]), json!([2, "1J"]), json!([1, "1J"]), json!([50, "4MJ"])]
    );
    assert_eq!((&items["coke"]["icon"]["width"], items.get("b")), (&json!(0), None));
}

#[test]
fn a_child_shares_no_table_with_its_parent_and_has_its_own_name() {
    let mods = toml("item.coke.parent = 'coal'")
        .file("m/data.lua", "data.item.coke.icon.width = 1 print(data.item.coke.name)");
    assert_eq!(mods.check().good().stderr, "[m] coke\n");
    assert_eq!(mods.dump()["item"]["coal"]["icon"]["width"], 32);
}

#[test]
fn a_child_with_its_parents_name_changes_that_prototype() {
    let twice = "[[item]]\nname = 'coal'\nparent = 'coal'\nrelative.stack_size = 1\n".repeat(2);
    let dump = toml(&format!("[[item]]\nname = 'coke'\nparent = 'coal'\n{twice}")).dump();
    assert_eq!([&dump["item"]["coal"]["stack_size"], &dump["item"]["coke"]["stack_size"]], [52, 52]);
    assert_eq!(dump["item"]["coal"]["fuel_value"], "4MJ");

    let before = toml("item.x = {parent = 'x', relative.stack_size = 1}")
        .file("m/content/b.toml", "item.x.stack_size = 5");
    assert_eq!(before.dump()["item"]["x"]["stack_size"], 6);
    let template =
        later(toml("item.t.abstract = true"), "item.t = {parent = 't', stack_size = 3}\nitem.u.parent = 't'")
            .dump();
    assert_eq!((template["item"].get("t"), &template["item"]["u"]["stack_size"]), (None, &json!(3)));
}

#[test]
fn modifiers_come_after_the_childs_keys_and_count_from_defaults() {
    let mods = toml(
        "item.a = {parent = 'coal', stack_size = 10, relative.stack_size = 2, proportional.stack_size = 3}
         item.b = {proportional.stack_size = 1.1}
         [machine.c]
         parent = 'fabricator'
         relative.crafting_speed = -0.25
         extend.recipe_categories = ['fluid_processing_plant', 'fabricator']
         delete.recipe_categories = ['fabricator']
         [recipe.d]
         parent = 'gear'
         extend.results = {item = 'coal'}
         delete.ingredients = [{amount = 2, item = 'iron-plate'}]",
    );
    assert_eq!(mods.check().good().stderr, "");
    let dump = mods.dump();
    assert_eq!([&dump["item"]["a"]["stack_size"], &dump["item"]["b"]["stack_size"]], [36, 110]);
    assert_eq!(dump["machine"]["c"]["crafting_speed"], 0.75);
    assert_eq!(dump["machine"]["c"]["recipe_categories"], json!(["fluid_processing_plant"]));
    assert_eq!(
        (&dump["recipe"]["d"]["results"][1]["item"], &dump["recipe"]["d"]["ingredients"]),
        (&json!("coal"), &json!([]))
    );
}

#[test]
fn a_modifier_that_cannot_apply_is_a_warning_with_its_line() {
    for (modifier, message) in [
        ("proportional.icon.file = 2", "`icon.file` of `x`: the field is the string"),
        ("proportional.icon.widht = 2", "did you mean `width`?"),
        ("relative.fuel_value = 2", "it needs an amount in the unit of \"4MJ\""),
        ("relative.fuel_value = '2kW'", "it needs an amount in the unit of \"4MJ\""),
        ("relative.stack_sise = 1", "did you mean `stack_size`?"),
        ("relative.stack_size = 'x'", "it needs a number"),
        ("relative.places = 1", "no value and no default"),
        ("extend.stack_size = [1]", "not a list"),
        ("delete.icon = {width = 32}", "the field is an object, not a list"),
        ("extend.places = ['fabricator']", "not a list"),
    ] {
        let mods = toml(&format!("[item.x]\nparent = 'coal'\n{modifier}"));
        mods.run(&["checksum"]).good().says(&["warning:", message, "a.toml:3"]);
        assert_eq!(mods.dump()["item"]["x"], mods.dump()["item"]["coal"]);
    }
}

#[test]
fn a_missing_parent_gets_a_suggestion_and_a_circle_names_its_members() {
    toml("[item.a]\nparent = 'caol'\n[item.b]\nparent = 'a'").check().bad(&[
        "did you mean `coal`?",
        "a.toml:2",
        "1 error",
    ]);
    toml("item.x.parent = 'x'").check().bad(&["the parent of `x` is missing"]);
    toml("item.a.parent = 'b'\nitem.b.parent = 'c'\nitem.c.parent = 'b'")
        .check()
        .bad(&["circular: b -> c -> b", "1 error"]);
    toml("item.a.parent = 7").check().bad(&["`parent` must be the name of a prototype"]);
}

#[test]
fn a_chain_of_ten_thousand_loads_and_is_traced() {
    let chain = |last: &str| {
        let link = |n| {
            format!(r#"{{"type": "item", "name": "i{n}", "parent": "i{}", "abstract": {}}},"#, n + 1, n > 0)
        };
        let links: String = (0..10_000).map(link).collect();
        content(
            "a.json",
            format!("[{links}\n{{\"type\": \"item\", \"name\": \"i10000\", \"abstract\": true, {last}}}]"),
        )
    };
    assert_eq!(chain(r#""stack_size": 7"#).dump()["item"]["i0"]["stack_size"], 7);
    assert_eq!(chain(r#""stack_size": 0"#).places(), ["item.i0.stack_size m mods/m/content/a.json:2"]);
    chain(r#""parent": "i0""#).check().bad(&["circular: i0 -> i1", "(9981 more)"]);
}

#[test]
fn an_inherited_value_has_the_parents_line_and_names_the_child() {
    for value in ["stack_size = 0", "icon = {file = 'a', width = -1}", "icon = {}", "places = 'nowhere'"] {
        let mods = later(toml(&format!("[item.t]\nabstract = true\n{value}")), "\n\nitem.child.parent = 't'");
        assert!(mods.places()[0].ends_with(" m mods/m/content/a.toml:3"), "{}", mods.check().stderr);
        mods.check().bad(&[
            "error: item.child.",
            "`item.child` inherits it here, in mod `n`",
            "n/content/a.toml:3",
        ]);
    }
    for modifier in ["relative.crafting_speed = -1", "extend.recipe_categories = ['nope']"] {
        let mods = toml(&format!("[machine.x]\nparent = 'fabricator'\n{modifier}"));
        assert!(mods.places()[0].ends_with(" m mods/m/content/a.toml:3"), "{}", mods.check().stderr);
    }
}

#[test]
fn why_follows_a_value_from_a_file_through_its_templates_to_a_script() {
    let mods = toml("item.t = {abstract = true, stack_size = 2}\nitem.u = {parent = 't', relative.stack_size = 1}\nitem.v.parent = 'u'")
        .file("m/data-updates.lua", "data.item.v.stack_size = 9");
    let stdout = mods.run(&["why", "item.v.stack_size"]).good().stdout.replace('\\', "/");
    assert_eq!(
        stdout.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect::<Vec<_>>(),
        [
            "m mods/m/content/a.toml:1 item.v.stack_size = 2 (in its template `t`)",
            "m mods/m/content/a.toml:2 item.v.stack_size = 3 (in its template `u`)",
            "m mods/m/data-updates.lua:1 item.v.stack_size = 9",
        ]
    );
}

#[test]
fn a_misspelt_or_misplaced_key_of_a_template_gets_advice() {
    toml("item.x.parnet = 'coal'").check().good().says(&["unknown key", "did you mean `parent`?"]);
    toml("item.x.relativ.stack_size = 1").check().good().says(&["did you mean `relative`?"]);
    let script = crate::support::script("data.item.x = {parent = 'coal'}");
    script.check().good().says(&["`parent` works only in a content file"]);
}

#[test]
fn a_fraction_that_is_left_in_an_integer_is_shown_as_a_person_would_work_it_out() {
    let mods = toml("[item.x]\nparent = 'gear'\nproportional.stack_size = 0.333");
    mods.check().bad(&["found 33.3\n", "a.toml:3"]);
}

#[test]
fn modifiers_change_units_and_nested_fields() {
    let mods = toml(
        "item.a = {parent = 'coal', relative = {fuel_value = '-500kJ', icon.height = 1}, proportional.icon.width = 2}
         machine.b = {parent = 'fabricator', proportional.energy_usage = 1.1, relative.working_animation.north.width = 1}",
    );
    assert_eq!(mods.check().good().stderr, "");
    let dump = mods.dump();
    let (a, b) = (&dump["item"]["a"], &dump["machine"]["b"]);
    assert_eq!([&a["fuel_value"], &b["energy_usage"]], ["3.5MJ", "137.5kW"]);
    assert_eq!(
        [&a["icon"]["width"], &a["icon"]["height"], &dump["item"]["coal"]["icon"]["width"]],
        [64, 33, 32]
    );
    let too_low = toml("[item.x]\nparent = 'coal'\nrelative.icon.width = -100");
    assert_eq!(too_low.places(), ["item.x.icon.width m mods/m/content/a.toml:3"]);
}

#[test]
fn a_modifier_changes_one_field_though_a_script_has_shared_its_table() {
    let mods = crate::support::script(
        "local sprite, stacks = {file = 'a', width = 2}, {{item = 'coal'}}
         data.machine.fabricator.image = {north = sprite, south = sprite}
         data.recipe.gear.ingredients, data.recipe.gear.results = stacks, stacks",
    );
    let dump = later(
        mods,
        "machine.x = {parent = 'fabricator', proportional.image.north.width = 3}
         recipe.x = {parent = 'gear', delete.ingredients = [{item = 'coal'}]}",
    )
    .dump();
    assert_eq!(["north", "south"].map(|side| &dump["machine"]["x"]["image"][side]["width"]), [6, 2]);
    assert_eq!(
        ["ingredients", "results"].map(|key| dump["recipe"]["x"][key].as_array().unwrap().len()),
        [0, 1]
    );
}

#[test]
fn delete_takes_an_item_as_dump_prints_it() {
    let parent = crate::support::script("").dump()["recipe"]["plastic"]["ingredients"].clone();
    assert_eq!(parent[0], json!({"item": "coal", "amount": 1}));
    let child =
        json!({"recipe": {"x": {"parent": "plastic", "delete": {"ingredients": [parent[0], parent[1]]}}}});
    let mods = content("a.json", child.to_string());
    assert_eq!(mods.check().good().stderr, "");
    assert_eq!(mods.dump()["recipe"]["x"]["ingredients"], json!([parent[2]]));
}

#[test]
fn a_delete_or_a_null_that_matches_nothing_is_a_warning_with_its_line() {
    toml("[machine.x]\nparent = 'fabricator'\ndelete.recipe_categories = [\n'fabricatr']")
        .check()
        .good()
        .says(&[
            "warning: `delete` finds no such item in `recipe_categories` of `x`",
            "did you mean `fabricator`?",
            "a.toml:4",
        ]);
    let other_amount =
        toml("[recipe.x]\nparent = 'plastic'\ndelete.ingredients = {item = 'coal', amount = 2}");
    assert_eq!(other_amount.places(), ["- m mods/m/content/a.toml:3"]);
    content("a.json", "{\"recipe\": {\"gear\": null,\n\"plastik\": null}}").check().good().says(&[
        "warning: this null removes nothing: no recipe is named \"plastik\"",
        "did you mean `plastic`?",
        "a.json:2",
    ]);
}
