//! What a `Value` and a `rest` map keep of their keys and numbers.

use std::collections::BTreeMap;

use anno::value::Key;
use anno::{Options, Reflect, Value, checksum};

use super::{json, lines, lua, reads};

fn table(entries: impl IntoIterator<Item = (Key, i64)>) -> Value {
    Value::Map(entries.into_iter().map(|(key, value)| (key, value.into())).collect())
}

#[test]
fn an_integer_key_stays_an_integer_through_json_and_toml() {
    let value = table([(7.into(), 3)]);
    reads(&[lua("{[7] = 3}"), json(r#"{"$int:7": 3}"#)], value.clone());
    let toml = anno::toml::to_string(&value).unwrap();
    assert_eq!(toml, "\"$int:7\" = 3\n");
    let Value::Map(entries) = anno::toml::from_str(&toml).unwrap() else { panic!() };
    assert_eq!(entries.keys().map(Key::as_int).collect::<Vec<_>>(), [Some(7)]);
    assert_eq!(anno::toml::from_str(&toml), Ok(BTreeMap::from([(7_u8, 3_u8)])));
}

#[test]
fn an_integer_key_counts_apart_from_its_digits() {
    let (integer, string) = (table([(7.into(), 3)]), table([("7".into(), 3)]));
    assert_ne!(integer, string);
    assert_ne!(checksum::of(&integer), checksum::of(&string));
    assert_eq!(anno::json::to_string(&string).unwrap(), r#"{"7":3}"#);
    assert_eq!((integer.get("7"), integer.get("$int:7")), (None, None));
    let lines: Vec<_> = anno::diff(&integer, &string).iter().map(ToString::to_string).collect();
    assert_eq!(lines, ["[7]: 3 -> (absent)", r#"["7"]: (absent) -> 3"#]);
    reads(&[lua("{[7] = 1, ['7'] = 2}")], table([(7.into(), 1), ("7".into(), 2)]));
}

#[test]
fn a_string_that_looks_like_an_integer_key_stays_a_string() {
    let mut value = table([("$int:7".into(), 1)]);
    reads(&[lua("{['$int:7'] = 1}"), json(r#"{"$$int:7": 1}"#)], value.clone());
    anno::dynamic::set(&mut value, r#"["$int:7"]"#, &2).unwrap();
    assert_eq!(value.get("$int:7"), Some(&2.into()));
}

#[test]
fn infinity_in_a_value_is_written_to_json_and_reads_back() {
    let value = Value::List(vec![f64::INFINITY.into(), f64::NEG_INFINITY.into(), "Infinity".into()]);
    assert_eq!(anno::json::to_string(&value).unwrap(), r#"[1e999,-1e999,"Infinity"]"#);
    reads(&[lua("{math.huge, -math.huge, 'Infinity'}")], value);
    assert!(json("1e400").read::<Value>().is_err());
}

#[test]
fn a_toml_string_of_several_lines_is_the_same_with_crlf() {
    let text = "a = \"\"\"\none\ntwo\\r\\n\"\"\"\nb = '''\none\ntwo'''\n";
    let value: Value = anno::toml::from_str(&text.replace('\n', "\r\n")).unwrap();
    assert_eq!(value.to_string(), r#"{"a": "one\ntwo\r\n", "b": "one\ntwo"}"#);
    assert_eq!(anno::toml::from_str(text), Ok(value));
}

#[derive(Reflect, Debug, PartialEq)]
struct Components {
    health: u8,
    x: u8,
    #[anno(rest)]
    added: BTreeMap<String, u8>,
}

#[test]
fn a_free_key_one_letter_from_a_declared_one_is_kept_with_a_warning() {
    for key in ["helth", "healht", "healthy", "wealth", "Health"] {
        let loaded = lua(&format!("{{{key} = 1, mana = 2, y = 3, hearty = 4}}"))
            .read_with::<Components>(&Options::new());
        let loaded = loaded.unwrap();
        assert_eq!((loaded.value.added[key], loaded.value.added.len()), (1, 4));
        let expected = format!(r#"{key}: unknown key, kept as a free one; did you mean "health"?"#);
        assert_eq!(lines(&loaded.warnings), [expected]);
    }
}

#[test]
fn that_warning_does_not_change_which_variant_fits() {
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(untagged)]
    enum Either {
        Typed(Components),
        Any(Value),
    }
    let loaded = lua("{helth = 1}").read_with::<Either>(&Options::new()).unwrap();
    assert!(matches!(loaded.value, Either::Typed(_)));
    assert_eq!(loaded.warnings.problems().len(), 1);
}

#[test]
fn a_saved_game_gets_no_such_warning() {
    let saved = anno::binary::to_vec(&lua("{helth = 1}").read::<Components>().unwrap()).unwrap();
    let loaded =
        anno::binary::from_slice_with::<Components>(&saved, &Options::new().keep_broken_values()).unwrap();
    assert_eq!((loaded.value.added["helth"], loaded.warnings.problems().len()), (1, 0));
}
