use std::collections::BTreeMap;

use anno::units::Watts;
use anno::{ProblemKind, Prototypes, Ref, UnknownKeys};

use super::*;

#[derive(Reflect, Debug, PartialEq)]
struct Machine {
    #[anno(required)]
    image: String,
    #[anno(single_or_list)]
    collision: Vec<Collision>,
    #[anno(alias = "power")]
    energy_usage: Watts,
    #[anno(required)]
    recipe_categories: Vec<String>,
}

#[derive(Reflect, Debug, PartialEq)]
struct Collision {
    mask: u32,
}

#[derive(Reflect, Debug, PartialEq)]
struct Entity {
    #[anno(alias = "hp")]
    health: u32,
    #[anno(single_or_list)]
    collision: Vec<Collision>,
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(rename_all = "snake_case")]
enum Layer {
    Ground,
    Water,
    Custom(u8),
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(tag = "type", rename_all = "snake_case")]
enum Source {
    Electric { drain: u8 },
    Void,
}

#[test]
fn one_run_finds_every_error() {
    let wrong = r#"energy_usage: expected a string such as "125kW", found true"#;
    let [image, categories] =
        ["image", "recipe_categories"].map(|key| format!("{key}: this required field is missing"));
    fields_refuse::<Machine>(&[lua("{energy_usage = true}")], &[wrong, &image, &categories]);
    fields_refuse::<Machine>(&[json(r#"{"energy_usage": true}"#)], &[&image, &categories, wrong]);
    let report = lua("{energy_usage = true}").report::<Machine>(&Options::new());
    assert_eq!(
        report.to_string(),
        format!("found 3 errors:\n  error: {wrong}\n  error: {image}\n  error: {categories}")
    );
}

#[test]
fn a_path_is_as_it_was_typed() {
    let at = |path| format!(r#"{path}: expected an integer, found the string "solid""#);
    fields_refuse::<Entity>(
        &[lua("{collision = {{mask = 1}, {mask = 'solid'}}}")],
        &[&at("collision[2].mask")],
    );
    let listed = r#"{"collision": [{"mask": 1}, {"mask": "solid"}]}"#;
    fields_refuse::<Entity>(&[json(listed)], &[&at("collision[1].mask")]);
    let in_rust = anno::value::from_value::<Entity>(&json(listed).read().unwrap()).unwrap_err();
    assert_eq!(lines(&in_rust), [at("collision[1].mask")]);
    let single = [lua("{collision = {mask = 'solid'}}"), json(r#"{"collision": {"mask": "solid"}}"#)];
    fields_refuse::<Entity>(&single, &[&at("collision.mask")]);
    fields_refuse::<Entity>(&[lua("{hp = 'solid'}"), json(r#"{"hp": "solid"}"#)], &[&at("hp")]);
    refuses::<BTreeMap<String, u8>>(&[lua("{['a.b c'] = 'solid'}")], &[&at(r#"["a.b c"]"#)]);
}

#[test]
fn a_name_and_its_alias_are_both_named() {
    let inputs = [lua("{hp = 1, health = 2}"), json(r#"{"health": 2, "hp": 1}"#)];
    fields_refuse::<Entity>(&inputs, &[r#"hp: this is given twice, as "health" and as "hp""#]);
}

#[test]
fn a_misspelt_key_is_one_error_with_a_suggestion() {
    for key in ["helth", "haelth", "Health", "HEALTH"] {
        let inputs = [lua("9").under(key), json("9").under(key)];
        fields_refuse::<Entity>(&inputs, &[&format!(r#"{key}: unknown key; did you mean "health"?"#)]);
    }
    fields_refuse::<Entity>(&[lua("{speed = 9}"), json(r#"{"speed": 9}"#)], &["speed: unknown key"]);
}

#[test]
fn unknown_keys_can_be_warnings() {
    let options = Options::new().unknown_keys(UnknownKeys::Warn);
    for input in [lua("{helth = {1}, hp = 3}"), json(r#"{"helth": [1], "hp": 3}"#)] {
        let loaded = input.read_with::<Child<Entity>>(&options).unwrap();
        assert_eq!(loaded.value.parent.health, 3);
        assert_eq!(lines(&loaded.warnings), [r#"helth: unknown key; did you mean "health"?"#]);
        assert!(loaded.warnings.problems()[0].is_warning());
    }
    let report = lua("{a = 1, hp = true}").report::<Entity>(&options);
    let expected = "found 1 error and 1 warning:\n  error: hp: expected an integer, found true\n  warning: a: unknown key";
    assert_eq!(report.to_string(), expected);
}

#[test]
fn an_unknown_name_gets_the_closest_or_the_choices() {
    let name = |text: &str| [lua(&format!("{text:?}")), json(&format!("{text:?}"))];
    refuses::<Layer>(&name("grond"), &[r#"unknown name "grond"; did you mean "ground"?"#]);
    refuses::<Layer>(&name("WATER"), &[r#"unknown name "WATER"; did you mean "water"?"#]);
    refuses::<Layer>(&name("sky"), &[r#"unknown name "sky"; expected "ground", "water" or "custom""#]);
    refuses::<Layer>(&name("custom"), &[r#""custom" needs a value; write a table with it as the one key"#]);
    let tag = |text| name(text).map(|input| input.under("type"));
    refuses::<Source>(&tag("electrik"), &[r#"type: unknown name "electrik"; did you mean "electric"?"#]);
    refuses::<Source>(&tag("steam"), &[r#"type: unknown name "steam"; expected "electric" or "void""#]);
}

#[test]
fn a_missing_tag_lists_the_choices() {
    let inputs = [lua("{drain = 1}"), json(r#"{"drain": 1}"#)];
    refuses::<Source>(&inputs, &[r#"type: this key is missing; expected "electric" or "void""#]);
    let inputs = [lua("{drain = 1, Type = 'void'}"), json(r#"{"drain": 1, "Type": "void"}"#)];
    refuses::<Source>(&inputs, &[r#"Type: unknown key; did you mean "type"?"#]);
}

#[test]
fn a_dangling_reference_names_its_path_kind_and_neighbour() {
    #[derive(Reflect, Debug)]
    struct Data {
        item: Prototypes<Collision>,
        recipe: Prototypes<Child<Holder<Vec<Ref<Collision>>>>>,
    }
    let in_lua =
        lua("{item = {['iron-plate'] = {}}, recipe = {gear = {held = {'iron-plate', 'iron-plat'}}}}");
    let in_json =
        json(r#"{"item": {"iron-plate": {}}, "recipe": {"gear": {"held": ["iron-plate", "iron-plat"]}}}"#);
    let at = |index| {
        [format!(r#"recipe.gear.held[{index}]: no item is named "iron-plat"; did you mean "iron-plate"?"#)]
    };
    let link = Options::new().link(true);
    assert_eq!(lines(&in_lua.report::<Data>(&link)), at(2));
    assert_eq!(lines(&in_json.report::<Data>(&link)), at(1));
    let report = anno::link(&mut in_lua.read::<Data>().unwrap()).unwrap_err();
    assert_eq!(lines(&report), at(1));
    assert_eq!(report.problems()[0].dangling(), Some(("iron-plat", &["item".to_string()][..])));
}

#[test]
fn a_field_that_failed_has_no_follow_on_error() {
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(validate = refuse)]
    struct Checked {
        #[anno(required, validate = refuse)]
        size: Vec<u8>,
    }
    fn refuse<T>(_: &T) -> Result<(), String> {
        Err("the validator ran".into())
    }
    fields_refuse::<Checked>(&[lua("{size = {true}}")], &["size[1]: expected an integer, found true"]);
    fields_refuse::<Checked>(&[json(r#"{"size": [true]}"#)], &["size[0]: expected an integer, found true"]);
    fields_refuse::<Checked>(&[lua("{}"), json("{}")], &["size: this required field is missing"]);
    fields_refuse::<Checked>(&[lua("{size = {}}"), json(r#"{"size": []}"#)], &["size: the validator ran"]);
}

#[test]
fn a_parents_validator_runs() {
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(validate = ordered)]
    struct Interval {
        min: u8,
        max: u8,
    }
    fn ordered(interval: &Interval) -> Result<(), String> {
        if interval.min <= interval.max { Ok(()) } else { Err("min is above max".into()) }
    }
    fields_refuse::<Interval>(&[lua("{min = 2}"), json(r#"{"min": 2}"#)], &["min is above max"]);
}

/// The same 300 bad entries, in tables of other sizes that were filled in other orders.
fn shuffled(value: &str) -> impl Iterator<Item = Input> {
    [(1, 0), (7, 100), (11, 1000), (299, 5000)].into_iter().map(move |(stride, padding)| {
        script(&format!(
            "local t = {{}}
            for i = 1, {padding} do t['pad' .. i] = 0 end
            for i = 1, 300 do t['key' .. i * {stride} % 300] = {value} end
            for i = 1, {padding} do t['pad' .. i] = nil end
            return t"
        ))
    })
}

#[test]
fn a_report_does_not_depend_on_luas_hash_order() {
    fn check<T: Reflect>(options: &Options, kind: ProblemKind) -> Report {
        let reports: Vec<_> =
            shuffled("{hp = true, x = {}}").map(|input| input.report::<T>(options)).collect();
        assert!(reports.iter().all(|report| *report == reports[0]), "{reports:?}");
        assert_eq!(reports[0].problems()[0].kind(), kind);
        reports[0].clone()
    }
    let report = check::<Entity>(&Options::new().max_problems(3), ProblemKind::UnknownKey);
    assert_eq!(lines(&report), ["key0: unknown key", "key1: unknown key", "key10: unknown key"]);
    check::<BTreeMap<String, Entity>>(&Options::new(), ProblemKind::WrongType);
    check::<Entity>(&Options::new().max_values(150), ProblemKind::Limit);
    check::<BTreeMap<String, Entity>>(&Options::new().max_values(151), ProblemKind::Limit);
}

#[test]
fn a_modders_text_stays_text_and_stays_short() {
    let input = lua(r"{['\27[2J\n'] = 1, hp = '\27[31m' .. string.rep('é', 100000)}");
    let report = input.report::<Entity>(&Options::new());
    let long = format!(r#"hp: expected an integer, found the string "\u{{1b}}[31m{}…""#, "é".repeat(37));
    assert_eq!(lines(&report), [r#"["\u{1b}[2J\n"]: unknown key"#, &long]);
}

#[test]
fn warnings_never_crowd_out_an_error() {
    #[derive(Reflect, Debug)]
    struct Root {
        item: Vec<Holder<u8>>,
    }
    let items = r#"{"held": 1, "colour": 1}, "#.repeat(1000);
    let input = json(&format!(r#"{{"item": [{items} {{"held": -1}}]}}"#));
    let options = Options::new().unknown_keys(anno::UnknownKeys::Warn);
    let report = input.report::<Root>(&options);
    let errors = report.problems().iter().filter(|problem| !problem.is_warning());
    assert_eq!(errors.map(|error| error.path().to_string()).collect::<Vec<_>>(), ["item[1000].held"]);
    assert_eq!((report.warning_count(), report.problems().len()), (1000, 101));
}
