//! What is particular to TOML. The conformance suite is in `src/conformance.rs`.

use std::collections::BTreeMap;

use anno::{Options, Path, Position, ProblemKind, Prototypes, Ref, Reflect, Value, toml};

#[derive(Reflect, Debug, PartialEq)]
struct Data {
    item: Prototypes<Item>,
    version: u8,
}

#[derive(Reflect, Debug, PartialEq)]
struct Item {
    layers: Vec<Layer>,
    #[anno(required)]
    weight: f32,
    burns_into: Option<Ref<Item>>,
}

#[derive(Reflect, Debug, PartialEq)]
struct Layer {
    size: (u8, u8),
}

#[derive(Reflect, Debug, PartialEq)]
struct One<T> {
    #[anno(required)]
    v: T,
}

const WRITTEN: &str = r#"version = 2

[item.ash]
layers = []
weight = 0.1

[item."soft coal"]
weight = 2.0
burns_into = "ash"

[[item."soft coal".layers]]
size = [1, 2]

[[item."soft coal".layers]]
size = [3, 4]
"#;

fn one<T: Reflect>(value: &str) -> Result<T, String> {
    toml::from_str::<One<T>>(&format!("v = {value}")).map(|one| one.v).map_err(|report| report.to_string())
}

#[test]
fn every_spelling_of_a_table_reads_alike_and_is_written_with_headers() {
    let inline = "version = 2\nitem.ash.weight = 0.1\n\
        item.'soft coal' = {burns_into = 'ash', weight = 2, layers = [{size = [1, 2]}, {size = [3, 4]},]}";
    let data: Data = toml::from_str(inline).unwrap();
    assert_eq!(toml::to_string(&data).unwrap(), WRITTEN);
    assert_eq!(toml::from_str::<Data>(WRITTEN).unwrap(), data);
}

#[test]
fn every_problem_has_its_line_in_the_order_of_the_text() {
    let text = "[item.z]\nweight = 'é' # no\nburns_into = 'asj'\n\n[item.ash]\nwieght = 1\n[[item.z.layers]]\nsize = [1, 256]";
    assert_eq!(
        toml::from_str_with::<Data>(text, &Options::new().link(true)).unwrap_err().to_string(),
        r#"found 5 errors:
  error: item.z.weight: expected a number, found the string "é" (line 2, column 10)
  error: item.z.burns_into: no item is named "asj"; did you mean "ash"? (line 3, column 14)
  error: item.ash.weight: this required field is missing (line 5, column 7)
  error: item.ash.wieght: unknown key; did you mean "weight"? (line 6, column 1)
  error: item.z.layers[0].size[1]: expected an integer from 0 to 255, found 256 (line 8, column 12)"#
    );
}

#[test]
fn files_read_as_people_save_them() {
    let clean: Data = toml::from_str(WRITTEN).unwrap();
    let windows = format!("\u{feff}{}", WRITTEN.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(toml::from_str::<Data>(&windows).unwrap(), clean);
    assert_eq!(toml::from_slice::<Data>(&utf16).unwrap(), clean);

    let message = |bytes: &[u8]| toml::from_slice::<Data>(bytes).unwrap_err().to_string();
    assert_eq!(
        message(b"\n# caf\xe9"),
        "the file is not valid UTF-8 text; save it as UTF-8 (line 2, column 6)"
    );
    assert!(message(&utf16[2..]).contains("if the file is UTF-16, save it as UTF-8"));
}

#[test]
fn numbers_are_exact_in_every_spelling() {
    assert_eq!(one::<[i32; 5]>("[1_000, +7, 0xff, 0o17, 0b11]"), Ok([1000, 7, 255, 15, 3]));
    assert_eq!(
        one::<[f64; 4]>("[+1_0.5, 1e3, +inf, -inf]"),
        Ok([10.5, 1e3, f64::INFINITY, f64::NEG_INFINITY])
    );
    assert_eq!(one::<[u64; 2]>("[18446744073709551615, 0xffffffffffffffff]"), Ok([u64::MAX; 2]));
    assert_eq!(one::<i128>("-18446744073709551616"), Ok(-1 << 64));
    assert_eq!(one::<f32>("7.038531e-26"), Ok(7.038_531e-26));
    assert!(one::<f64>("-0.0").unwrap().is_sign_negative());
    for refused in ["nan", "-nan", "1e999", "1e-999", "9007199254740993", &format!("0x{}", "f".repeat(33))] {
        assert!(one::<f64>(refused).unwrap_err().ends_with("(line 1, column 5)"), "{refused}");
    }
    assert!(one::<u8>("1.0000000000000000001").is_err());
}

#[test]
fn a_date_is_the_string_that_was_written() {
    assert_eq!(one::<String>("1979-05-27 07:32:00Z").unwrap(), "1979-05-27 07:32:00Z");
}

#[test]
fn a_slip_names_its_cause_and_place() {
    let cases = [
        ("a = 1\n'a' = 2", ProblemKind::Repeated, r#""a" is given twice (line 2, column 1)"#),
        ("[t]\n[t]", ProblemKind::Repeated, r#""t" is given twice (line 2, column 2)"#),
        ("a = “x”", ProblemKind::Syntax, r#"TOML needs straight quotes, found "“x”" (line 1, column 5)"#),
        ("a =\u{a0}2", ProblemKind::Syntax, "the character U+00A0 is no space to TOML"),
        ("a\u{a0}= 2", ProblemKind::Syntax, "the character U+00A0 is no space to TOML"),
        ("```toml\na = 2\n```", ProblemKind::Syntax, "this line is a Markdown fence"),
        ("a = 1\rb = 2", ProblemKind::Syntax, "carriage return must be followed by newline"),
        ("a = coal", ProblemKind::Syntax, r#"found "coal" (line 1, column 5)"#),
        ("a = \u{1b}[2J", ProblemKind::Syntax, "(line 1, column"),
        (&format!("a = {}", "[".repeat(100_000)), ProblemKind::Limit, "limit of 80 levels"),
        (&format!("{}a = 1", "a.".repeat(100_000)), ProblemKind::Limit, "limit of 80 levels"),
    ];
    for (text, kind, message) in cases {
        let report = toml::from_str::<Value>(text).unwrap_err();
        assert_eq!(report.problems()[0].kind(), kind, "{report}");
        assert!(report.to_string().contains(message) && !report.to_string().contains('\u{1b}'), "{report}");
    }
}

#[test]
fn dotted_keys_inside_inline_tables_meet_the_limit_and_not_the_end_of_the_stack() {
    let text = format!("a = {}1{}", format!("{{{}a = ", "a.".repeat(78)).repeat(79), "}".repeat(79));
    for text in [text.clone(), text + "\n="] {
        assert_eq!(toml::from_str::<Value>(&text).unwrap_err().problems()[0].kind(), ProblemKind::Limit);
    }
}

#[test]
fn what_toml_cannot_hold_is_refused_at_its_path() {
    fn refusal<T: Reflect>(value: T) -> String {
        toml::to_string(&value).unwrap_err().to_string()
    }
    assert_eq!(
        refusal(vec![1]),
        "a TOML document is a table with keys, so put this value in a struct or a map"
    );
    let holes = One { v: vec![One { v: BTreeMap::from([(3, vec![Some(1), None])]) }] };
    assert_eq!(refusal(holes), "v[0].v[3][1]: TOML has no null, so this would not read back");
    assert_eq!(
        refusal(One { v: u64::MAX }),
        "v: TOML's integers have 64 bits and a sign, so they cannot hold 18446744073709551615"
    );
}

#[test]
fn whatever_depth_is_written_reads_back() {
    let in_map = |inner| Value::Map([("k".into(), inner)].into());
    let in_list = |inner| Value::List(vec![inner]);
    let nest =
        |levels, wrap: &dyn Fn(Value) -> Value| in_map((0..levels).fold(1.into(), |inner, _| wrap(inner)));
    for value in [nest(99, &in_map), nest(80, &in_list), nest(49, &|inner| in_list(in_map(inner)))] {
        assert_eq!(toml::from_str::<Value>(&toml::to_string(&value).unwrap()).unwrap(), value);
    }
    assert_eq!(
        toml::to_string(&nest(81, &in_list)).unwrap_err().problems()[0].kind(),
        ProblemKind::Unwritable
    );
}

#[test]
fn a_failed_patch_changes_nothing() {
    let mut data: Data = toml::from_str(WRITTEN).unwrap();
    let report = toml::patch(&mut data, "version = 3\nitem.ash.weight = true").unwrap_err();
    assert_eq!(report.to_string(), "item.ash.weight: expected a number, found true (line 2, column 19)");
    assert_eq!(toml::to_string(&data).unwrap(), WRITTEN);
    toml::patch(&mut data, "item.ash.weight = 5").unwrap();
    assert_eq!(data.item["ash"].weight, 5.0);
}

#[test]
fn the_loader_can_find_a_path_in_the_text() {
    let places = toml::__private::places(WRITTEN.as_bytes());
    let find = |path: &str| {
        let found = places.find(path.parse::<Path>().unwrap().segments());
        (found.key, found.value, found.depth)
    };
    let at = Position::new;
    assert_eq!(find("item.ash.weight"), (at(5, 1), at(5, 10), 3));
    assert_eq!(find("item.soft coal.layers[1].size[1]"), (at(15, 12), at(15, 12), 6));
    assert_eq!(find("item.soft coal.layers[1].tint"), (at(14, 1), at(14, 1), 4));
    assert_eq!(find("item.ash.burns_into"), (at(3, 7), at(3, 1), 2));
}
