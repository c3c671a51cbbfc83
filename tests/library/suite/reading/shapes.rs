//! `rest`, tags, lengths and truncation, where the conformance suite cannot say it in every format.

use std::collections::{BTreeMap, HashMap};

use anno::{Options, Prototypes, Ref, Reflect, UnknownKeys, Value};

use super::{fields_read, fields_refuse, json, lines, lua, reads, refuses};

#[derive(Reflect, Debug, PartialEq)]
#[anno(allow_unknown("recipe"))]
struct Styles {
    #[anno(alias = "face")]
    font: String,
    #[anno(rest, lenient)]
    sizes: HashMap<String, u8>,
}

#[test]
fn rest_takes_only_what_means_nothing_else() {
    let expected = Styles { font: "a".into(), sizes: [("big".into(), 9)].into() };
    let inputs = [
        lua("{face = 'a', big = '9', recipe = {}}"),
        json(r#"{"big": 9, "// a": "b", "recipe": [[]], "font": "a"}"#),
    ];
    fields_read(&inputs, expected);
    fields_refuse::<Styles>(
        &[lua("{fnot = 'a'}"), json(r#"{"fnot": "a"}"#)],
        &[r#"fnot: expected an integer, found the string "a"; did you mean "font"?"#],
    );
    fields_refuse::<Styles>(&[json(r#"{"a": 1, "a": 2}"#)], &[r#"a: "a" is given twice"#]);
    fields_refuse::<Styles>(
        &[json(r#"{"font": "", "font": "", "a": -1}"#)],
        &[r#"font: "font" is given twice"#, "a: expected an integer from 0 to 255, found -1"],
    );
    refuses::<Styles>(&[json("[1]")], &["expected a table with named fields, found a list"]);
}

#[test]
fn rest_has_any_key_type_and_stands_beside_positions() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Levels {
        name: String,
        #[anno(rest)]
        costs: BTreeMap<u8, f32>,
    }
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(positional)]
    struct Point {
        #[anno(rest)]
        notes: BTreeMap<String, Value>,
        x: u8,
    }
    let levels = Levels { name: "a".into(), costs: [(1, 0.5), (7, 2.0)].into() };
    reads(&[lua("{0.5, name = 'a', [7] = 2}"), json(r#"{"1": 0.5, "name": "a", "7": 2}"#)], levels);
    reads(&[lua("{3, why = true}")], Point { notes: [("why".into(), true.into())].into(), x: 3 });
}

#[test]
fn kinds_in_the_rest_of_the_root_are_linked() {
    #[derive(Reflect, Debug)]
    struct Data {
        first: Option<Ref<u8>>,
        #[anno(rest)]
        added: BTreeMap<String, Prototypes<u8>>,
    }
    let options = Options::new().link(true);
    let data = lua("{first = 'a', spell = {a = 1}}").read_with::<Data>(&options).unwrap().value;
    assert!(data.first.as_ref().unwrap().is_linked());
    assert_eq!(anno::kinds(&data)[0].path().to_string(), "spell");
    let report = lua("{first = 'b', spell = {a = 1}}").report::<Data>(&options);
    assert_eq!(lines(&report), [r#"first: no spell is named "b""#]);
}

#[test]
fn a_misspelling_of_a_key_that_is_passed_over_is_caught() {
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(allow_unknown("recipe"))]
    struct Data {
        item: Prototypes<u8>,
    }
    fields_refuse::<Data>(
        &[lua("{recipe = {}, recipie = {}}")],
        &[r#"recipie: unknown key; did you mean "recipe"?"#],
    );
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(tag = "type", content = "value", ignore_case)]
enum Amount {
    #[anno(default)]
    Count(u8),
    Between(u8, u8),
}

#[test]
fn an_adjacent_tag_keeps_the_rules_of_keys() {
    reads(&[lua("{VALUE = 2}"), json(r#"{"value": 2, "//": 1, "Type": "count"}"#)], Amount::Count(2));
    refuses::<Amount>(
        &[json(r#"{"value": 2, "Value": 3}"#)],
        &[r#"Value: this is given twice, as "value" and as "Value""#],
    );
    let warned =
        lua("{value = 2, valeu = 1}").read_with::<Amount>(&Options::new().unknown_keys(UnknownKeys::Warn));
    assert_eq!(lines(&warned.unwrap().warnings), [r#"valeu: unknown key; did you mean "value"?"#]);
}

#[test]
fn a_default_variant_may_be_positional() {
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(tag = "type")]
    enum Ingredient {
        #[anno(default, positional)]
        Item {
            name: String,
            amount: u8,
        },
        Fluid,
    }
    #[derive(Reflect, Debug, PartialEq)]
    struct Recipe {
        #[anno(single_or_list)]
        needs: Vec<Ingredient>,
    }
    let expected = Recipe { needs: vec![Ingredient::Item { name: "gear".into(), amount: 2 }] };
    reads(&[lua("{needs = {'gear', 2}}"), json(r#"{"needs": [["gear", 2]]}"#)], expected);
}

#[test]
fn own_tags_tell_the_structs_of_a_union_apart() {
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(tag = "type")]
    struct Void;
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(tag = "type", ignore_case)]
    struct Heat {}
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(untagged)]
    enum Source {
        Void(Void),
        Heat(Heat),
    }
    reads(&[lua("{type = 'Heat'}"), json(r#"{"TYPE": "heat"}"#)], Source::Heat(Heat {}));
}

#[test]
fn lengths_bound_kinds_and_single_items() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Data {
        #[anno(len = 1..=1)]
        settings: Prototypes<u8>,
        #[anno(len = 2.., single_or_list)]
        corners: Vec<u8>,
    }
    let problems =
        ["corners: expected at least 2 items, found 1", "settings: expected exactly 1 prototype, found 2"];
    fields_refuse::<Data>(&[lua("{corners = 1, settings = {a = 1, b = 2}}")], &problems);
}

#[test]
fn a_fraction_is_cut_from_its_text() {
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(transparent)]
    struct Ticks(i64);
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(transparent)]
    struct Cut(#[anno(truncate, lenient)] BTreeMap<u8, Ticks>);
    let cut = |ticks| Cut([(1, Ticks(ticks))].into());
    let at_1 = |number: &str| json(&format!(r#"{{"1": {number}}}"#));
    reads(&["1.99999999999999999999", "19e-1", "0.015e2", r#""1.5""#].map(at_1), cut(1));
    reads(&["-0.9", "1e-400", "1e-99999999999999999999"].map(at_1), cut(0));
    reads(&[lua("{-7 / 2}"), at_1("-3.5")], cut(-3));
    refuses::<Cut>(&[lua("{0 / 0}")], &["[1]: expected a number, found NaN, which 0/0 gives"]);
    assert!(
        at_1("1e99999999999999999999").read::<Cut>().is_err() && lua("{[1.5] = 1}").read::<Cut>().is_err()
    );
}

#[test]
fn truncation_reaches_into_the_standard_number_types() {
    use std::num::{NonZeroU8, Wrapping};
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(transparent)]
    struct Cut(#[anno(truncate)] (NonZeroU8, Wrapping<u8>));
    reads(&[lua("{1.5, 2.5}")], Cut((NonZeroU8::MIN, Wrapping(2))));
    assert!(lua("{0.5, 2}").read::<Cut>().is_err());
}

#[test]
fn kept_kinds_share_names_unless_a_reference_could_mean_either() {
    #[derive(Reflect, Debug)]
    struct Data<R: Reflect> {
        first: Option<Ref<R>>,
        #[anno(rest)]
        added: BTreeMap<String, Prototypes<Value>>,
    }
    let (input, options) = (lua("{art = {axe = 1}, tool = {axe = 2}}"), Options::new().link(true));
    assert_eq!(input.read_with::<Data<u8>>(&options).unwrap().value.added.len(), 2);
    let clash = r#"tool.axe: the name "axe" is taken in art, and a reference could mean either"#;
    assert_eq!(lines(&input.report::<Data<Value>>(&options)), [clash]);
}
