//! JSON files as people and their editors save them.

use std::collections::BTreeMap;

use anno::{Prototypes, Value};

use super::*;

#[derive(Reflect, Debug, PartialEq)]
struct Item {
    name: String,
    sizes: Vec<u8>,
}

const CLEAN: &str = "{\n  \"name\": \"café // 🦀\",\n  \"sizes\": [1, 2]\n}\n";

fn item() -> Item {
    Item { name: "café // 🦀".into(), sizes: vec![1, 2] }
}

/// `text` with each sort of line ending, in each encoding that marks itself.
fn saved(text: &str) -> Vec<Vec<u8>> {
    let encodings = |text: String| {
        let marked = format!("\u{feff}{text}");
        let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
        [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), marked.clone().into_bytes(), text.into_bytes()]
    };
    ["\n", "\r\n", "\r"].into_iter().flat_map(|ending| encodings(text.replace('\n', ending))).collect()
}

#[track_caller]
fn message<T: Reflect>(text: &str) -> String {
    json(text).report::<T>(&Options::new()).to_string()
}

#[test]
fn encodings_and_line_endings_keep_values_and_positions() {
    for bytes in saved(CLEAN) {
        let read: Item = anno::json::from_slice(&bytes).unwrap();
        assert_eq!((anno::checksum::of(&read), read), (anno::checksum::of(&item()), item()));
    }
    for bytes in saved("{\"nmae\": 1,\n\n\"name\": \"é🦀\", \"sizes\": [true]}") {
        let expected = "found 2 errors:
  error: nmae: unknown key; did you mean \"name\"? (line 1, column 2)
  error: sizes[0]: expected an integer, found true (line 3, column 25)";
        assert_eq!(anno::json::from_slice::<Item>(&bytes).unwrap_err().to_string(), expected);
    }
}

#[test]
fn comments_and_trailing_commas_are_allowed() {
    let text =
        "// one\n/* two\n*/{/**/\"name\"/***/:// \"\n\"café // 🦀\"/* / */,\"sizes\":[1,/*,*/2,],}// end";
    for bytes in saved(text) {
        assert_eq!(anno::json::from_slice(&bytes), Ok(item()));
    }
    assert_eq!(
        message::<Item>("/*\n\n*/ {\"name\": 1}"),
        "name: expected a string, found 1 (line 3, column 13)"
    );
}

#[test]
fn schema_and_comment_keys_are_ignored_in_a_struct_only() {
    let text = r#"{"$schema": "item.json", "//": "a", "//": ["b"], "//2": {}, "name": "café // 🦀", "sizes": [1, 2]}"#;
    fields_read(&[json(text)], item());
    reads(&[json(r#"{"//": "why", "Only": 1, "//": "again"}"#)], Named::Only(1_u8));
    reads(&[json(r#"{"//": 1}"#)], BTreeMap::from([(String::from("//"), 1_u8)]));
    fields_refuse::<Item>(&[lua("{['//'] = 1}")], &[r#"["//"]: unknown key"#]);
}

#[test]
fn a_repeated_key_shows_both_places() {
    #[derive(Reflect)]
    #[anno(tag = "held")]
    enum Kind {
        A,
    }
    let text = "{\"held\": \"A\",\n \"h\\u0065ld\": \"A\"}";
    let expected = r#"held: "held" is given twice (line 2, column 2; first at line 1, column 2)"#;
    assert_eq!(message::<Holder<String>>(text), expected);
    assert_eq!(message::<Child<Child<Holder<String>>>>(text), expected);
    assert_eq!(message::<Untagged<String>>(text), expected);
    assert_eq!(message::<Kind>(text), expected);
    assert_eq!(message::<BTreeMap<String, String>>(text), expected);
    assert_eq!(message::<Prototypes<String>>(text), expected);
    assert_eq!(message::<Value>(text), expected);
    let variant = r#"Only: "Only" is given twice (line 1, column 13; first at line 1, column 2)"#;
    assert_eq!(message::<Named<u8>>(r#"{"Only": 1, "Only": 2}"#), variant);
}

#[test]
fn every_sort_of_problem_has_its_line_and_column() {
    #[derive(Reflect)]
    struct Everything {
        #[anno(range = 1..=9)]
        level: u8,
        pair: [u8; 2],
        inner: Option<Holder<u8>>,
        kinds: Vec<Tagged<Item>>,
        union: Option<Untagged<u8>>,
    }
    let text = r#"{
"level": 10,
"pair": [1],
"inner": {},
"kinds": [{},
  {"variant": "Olny"}],
"union": {"held": -1},
"x": 1}"#;
    let report = json(text).report::<Everything>(&Options::new());
    let places: Vec<_> = (report.problems().iter())
        .map(|problem| format!("{} at {}", problem.path(), problem.position().unwrap()))
        .collect();
    let expected = [
        "level at line 2, column 1",
        "pair at line 3, column 1",
        "inner.held at line 4, column 1",
        "kinds[0].variant at line 5, column 11",
        "kinds[1].variant at line 6, column 15",
        "union.held at line 7, column 19",
        "x at line 8, column 1",
    ];
    assert_eq!(places, expected);
}

#[test]
fn bytes_that_are_not_text_name_the_cause() {
    let message = |bytes: &[u8]| anno::json::from_slice::<Item>(bytes).unwrap_err().to_string();
    let latin1 = b"{\n\"name\": \"caf\xe9\"}";
    assert_eq!(message(latin1), "the file is not valid UTF-8 text; save it as UTF-8 (line 2, column 13)");
    let half_a_pair = b"\xff\xfe\"\0\x00\xd8\"\0";
    assert_eq!(
        message(half_a_pair),
        "the file is not valid UTF-16LE text; save it as UTF-8 (line 1, column 2)"
    );
    for unmarked in [b"{\0}\0", b"\0{\0}"] {
        assert!(message(unmarked).contains("found a zero byte; if the file is UTF-16, save it as UTF-8"));
    }
}
