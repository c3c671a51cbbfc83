use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use anno::lua::mlua::Table;
use anno::units::Watts;
use anno::value::Key;
use anno::{ProblemKind, Value};

use super::*;

#[track_caller]
fn is_written<T: Subject>(value: &T, expected: &str) {
    assert_eq!(anno::json::to_string(value).unwrap(), expected);
    let lua = Lua::new();
    let in_lua: Value = anno::lua::from_value(&lua, &anno::lua::to_value(&lua, value).unwrap()).unwrap();
    assert_eq!(in_lua, anno::json::from_str(expected).unwrap());
    survives(value);
}

/// Every format refuses `value`, whose path must have no list in it.
#[track_caller]
fn is_unwritable<T: Reflect>(value: T, message: &str) {
    let value = Holder { held: value };
    let reports = [
        anno::json::to_string(&value).unwrap_err(),
        anno::lua::to_value(&Lua::new(), &value).unwrap_err(),
        anno::value::to_value(&value).unwrap_err(),
    ];
    for report in reports {
        assert_eq!((report.problems()[0].kind(), &*report.to_string()), (ProblemKind::Unwritable, message));
    }
}

#[derive(Reflect, Debug, PartialEq)]
struct Optionals {
    plain: Option<u8>,
    #[anno(required)]
    required: Option<u8>,
    #[anno(default = Some(3))]
    defaulted: Option<u8>,
    free: Value,
}

#[test]
fn none_is_an_absent_key() {
    #[derive(Reflect)]
    struct Item {
        fuel: Option<u8>,
    }
    let lua = Lua::new();
    let table: Table = lua.unpack(anno::lua::to_value(&lua, &Item { fuel: None }).unwrap()).unwrap();
    assert!(table.is_empty());
    assert_eq!(anno::json::to_string(&Item { fuel: None }).unwrap(), "{}");
}

#[test]
fn none_is_null_only_where_absence_means_something_else() {
    let nones = || Optionals { plain: None, required: None, defaulted: None, free: Value::Null };
    is_written(&nones(), r#"{"required":null,"defaulted":null}"#);
    let nested = Tagged::Only(Child { parent: Child { parent: nones() } });
    is_written(&nested, r#"{"variant":"Only","required":null,"defaulted":null}"#);
    is_written(&(None::<u8>, vec![None, Some(1_u8), None]), "[null,[null,1,null]]");
    is_written(&BTreeMap::from([('a', None::<u8>)]), r#"{"a":null}"#);
}

#[test]
fn none_is_null_where_the_structs_own_default_has_a_value() {
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(default)]
    struct Light {
        size: Option<u8>,
        color: Option<u8>,
    }
    impl Default for Light {
        fn default() -> Self {
            Self { size: Some(1), color: None }
        }
    }
    is_written(&Light { size: None, color: None }, r#"{"size":null}"#);
    is_written(&Child { parent: Light { size: None, color: None } }, r#"{"size":null}"#);

    #[derive(Reflect, Debug, PartialEq)]
    #[anno(default)]
    struct Lamp {
        #[anno(flatten)]
        light: Light,
    }
    impl Default for Lamp {
        fn default() -> Self {
            Self { light: Light { size: None, color: Some(2) } }
        }
    }
    is_written(&Lamp { light: Light { size: None, color: None } }, r#"{"color":null}"#);
}

#[test]
fn the_other_spellings_are_never_written() {
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(positional)]
    struct Shift {
        #[anno(alias = "left")]
        x: i8,
        #[anno(single_or_list)]
        layers: Vec<u8>,
        #[anno(lenient)]
        on: bool,
    }
    for input in [lua("{1, 2, 1}"), json(r#"{"left": 1, "layers": 2, "on": 1}"#)] {
        is_written(&input.read::<Shift>().unwrap(), r#"{"x":1,"layers":[2],"on":true}"#);
    }
}

#[test]
fn maps_and_sets_are_written_in_key_order() {
    let map: HashMap<i16, HashSet<char>> = [10, -1, 2].map(|key| (key, ['c', 'a', 'b'].into())).into();
    assert_eq!(
        anno::json::to_string(&map).unwrap(),
        r#"{"-1":["a","b","c"],"2":["a","b","c"],"10":["a","b","c"]}"#
    );
    survives(&map);
}

#[test]
fn what_would_not_read_back_is_not_written() {
    is_unwritable(Some(None::<u8>), "held: `Some` of a null would read back as `None`");
    is_unwritable(Some(Value::Null), "held: `Some` of a null would read back as `None`");
    is_unwritable(Value::Float(f64::NAN), "held: NaN cannot be written");
    let message = r#"held: "infW" would not read back: write a number like 1.5, then W, kW, MW, GW or TW"#;
    is_unwritable(Watts(f64::INFINITY), message);
    let message = "held: a `tuple` cannot be a key, which must be a string or an integer";
    is_unwritable(BTreeMap::from([((1_u8, 2_u8), true)]), message);
    let text = &mut serde_json::Serializer::new(Vec::new());
    let report = anno::serde::serialize(&[Value::Float(f64::INFINITY)], text).unwrap_err();
    assert_eq!(report.to_string(), "[0]: infinity in a free-form value would read back as a string");
}

#[test]
fn two_keys_with_one_spelling_are_not_written() {
    #[derive(Reflect, Debug, PartialEq, Eq, PartialOrd, Ord)]
    #[anno(transparent)]
    struct Slot(u8, #[anno(skip)] u8);
    #[derive(Reflect, Debug, PartialEq, Eq, PartialOrd, Ord)]
    #[anno(untagged)]
    enum Id {
        Number(u8),
        Name(String),
    }
    let ids = BTreeMap::from([(Id::Number(1), 'a'), (Id::Number(2), 'b'), (Id::Name("1".into()), 'c')]);
    is_unwritable(ids, "held[1]: two keys are written alike, so one would be lost");
    let slots = BTreeMap::from([(Slot(1, 0), 'a'), (Slot(1, 1), 'b')]);
    is_unwritable(slots, "held[1]: two keys are written alike, so one would be lost");
}

#[test]
fn a_write_past_the_nesting_limit_fails() {
    let nested = |levels| (0..levels).fold(Value::Int(1), |inner, _| vec![inner].into());
    survives(&nested(100));
    let report = anno::json::to_string(&nested(101)).unwrap_err();
    let message = "this is nested deeper than the limit of 100 levels (max_depth)";
    assert_eq!(report.to_string(), format!("{}: {message}", "[0]".repeat(100)));
    assert_eq!(anno::lua::to_value(&Lua::new(), &nested(101)).unwrap_err().problems()[0].message(), message);
}

#[test]
fn the_three_exceptions_are_written_all_the_same() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Cached {
        #[anno(skip)]
        cache: u8,
        #[anno(range = 1..=9)]
        level: u8,
    }
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(untagged)]
    enum Amount {
        Small(u8),
        Large(u32),
    }
    let written = |cached| json(&anno::json::to_string(&cached).unwrap());
    assert_eq!(written(Cached { cache: 5, level: 1 }).read(), Ok(Cached { cache: 0, level: 1 }));
    refuses::<Cached>(
        &[written(Cached { cache: 0, level: 0 })],
        &["level: expected a number from 1 to 9, found 0"],
    );
    assert_eq!(json(&anno::json::to_string(&Amount::Large(7)).unwrap()).read(), Ok(Amount::Small(7)));
}

#[test]
fn a_value_ignores_what_lua_cannot_tell_apart() {
    let hasher = RandomState::new();
    let empty_map = Value::Map(BTreeMap::new());
    for (a, b) in
        [(Value::Int(2), Value::Float(2.0)), (0.into(), (-0.0).into()), (Value::List(vec![]), empty_map)]
    {
        assert_eq!(
            (&a, hasher.hash_one(&a), anno::checksum::of(&a)),
            (&b, hasher.hash_one(&b), anno::checksum::of(&b))
        );
    }
    assert_ne!(Value::Int((1 << 53) + 1), Value::Float(2_f64.powi(53)));
    assert_ne!(Value::Null, Value::List(vec![]));
}

#[test]
fn a_value_with_integer_keys_survives() {
    for keys in [&[1_i64][..], &[1, 2, 3], &[0, 1], &[1, 3], &(1..=12).collect::<Vec<_>>()] {
        survives(&Value::Map(keys.iter().map(|&key| (Key::from(key), Value::Bool(true))).collect()));
    }
    let mixed = lua("{'a', 'b', [7] = 'c', name = 'd'}").read::<Value>().unwrap();
    survives(&mixed);
    let lua = Lua::new();
    let table: Table = lua.unpack(anno::lua::to_value(&lua, &mixed).unwrap()).unwrap();
    assert_eq!(table.get::<String>(7).unwrap(), "c");
}
