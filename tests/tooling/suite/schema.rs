//! The `jsonschema` crate must agree with our reader.

use anno::Reflect;
use anno::shape::Shape;
use anno_tests::{cataclysm, corpus, freedroid};
use jsonschema::Validator;
use serde_json::{Value, json};

use crate::{factory, zoo};

fn schema(shape: &'static Shape) -> Value {
    serde_json::from_str(&anno::json::schema(shape)).unwrap()
}

/// Building it also checks the schema against the draft's own.
pub fn validator(shape: &'static Shape) -> Validator {
    jsonschema::draft202012::new(&schema(shape)).unwrap()
}

fn dump<T: Reflect>(value: &T) -> Value {
    serde_json::from_str(&anno::json::to_string(value).unwrap()).unwrap()
}

#[track_caller]
fn assert_accepts_dump<T: Reflect>(value: &T) {
    validator(T::SHAPE)
        .validate(&dump(value))
        .unwrap_or_else(|error| panic!("{}: {error}", error.instance_path()));
}

#[test]
fn dumps_are_valid() {
    assert_accepts_dump(&factory::loader().load().unwrap().data);
    assert_accepts_dump(&zoo::loader().load().unwrap().data);
}

#[test]
#[ignore = "needs ANNO_CORPUS"]
fn real_games_are_valid() {
    assert_accepts_dump(&freedroid::load(&corpus()).unwrap());
    assert_accepts_dump(&cataclysm::load(&corpus()).unwrap());
    let as_shipped = validator(Vec::<cataclysm::Object>::SHAPE);
    for file in cataclysm::files(&corpus()).unwrap() {
        assert!(
            as_shipped.is_valid(&serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap()),
            "{file:?}"
        );
    }
}

/// The bad inputs that break a rule which `docs/tooling.md` lists as beyond a schema.
const BEYOND_A_SCHEMA: &[&str] =
    &["one key in two cases", "a validator that refuses", "a repeated name in a list of prototypes"];

#[test]
fn the_conformance_suite_gets_the_readers_verdicts() {
    let mut let_through = Vec::new();
    for case in anno::conformance::cases() {
        let is_valid = validator(case.shape()).is_valid(&dump(case.input()));
        assert!(is_valid || !case.is_good(), "refused a good input: {}", case.name());
        let_through.extend((is_valid && !case.is_good()).then_some(case.name()));
    }
    assert_eq!(let_through, BEYOND_A_SCHEMA);
}

/// Each value that differs from `value` in one place.
pub fn mutations(value: &Value, pool: &[Value]) -> Vec<Value> {
    let mut all = pool.to_vec();
    let changed = |change: &dyn Fn(&mut Value)| {
        let mut copy = value.clone();
        change(&mut copy);
        copy
    };
    for (position, item) in value.as_array().into_iter().flatten().enumerate() {
        all.extend(mutations(item, pool).iter().map(|new| changed(&|list| list[position] = new.clone())));
        all.push(changed(&|list| drop(list.as_array_mut().unwrap().remove(position))));
        all.push(changed(&|list| list.as_array_mut().unwrap().push(item.clone())));
    }
    for (key, item) in value.as_object().into_iter().flatten() {
        all.extend(mutations(item, pool).iter().map(|new| changed(&|table| table[key] = new.clone())));
        let without = changed(&|table| drop(table.as_object_mut().unwrap().remove(key)));
        for other in [
            "hp",
            "health",
            "eats",
            "diet",
            "// note",
            "$schema",
            "127",
            "128",
            "-129",
            "07",
            &key.to_uppercase(),
        ] {
            let mut renamed = without.clone();
            renamed[other] = item.clone();
            all.push(renamed);
        }
        all.push(without);
    }
    all
}

#[test]
fn every_small_change_to_a_prototype_gets_the_readers_verdict() {
    let pool = json!([
        null, true, 0, 1, 2.0, 1.5, -1, 5, 6, 99, 100, 256, 1e39, "", "x", "2", "Infinity", "Auto", "Walk", "Swim", "sun",
        "LAND", "5 MW", "5kw", [], [1], [1, 2], [null], ["x"], [[1]], {}, {"r": 1}, {"Walk": {}}, {"Walk": 1}, {"//": 1}
    ]);
    let seed = json!({
        "id": "yak", "health": 20, "luck": 0.5, "diet": ["hay"], "gait": {"Hop": [1, "x"]}, "colors": [[1, 0.5], {"r": 1}],
        "heater": {"type": "electric", "drain": "2kW"}, "size": ["Auto", 3, {"min": 1}], "slots": [null, 1], "tags": ["big"],
        "by_age": {"-128": [true, "x"]}, "by_mood": {"calm": 2}, "loose": [1, 3, "0.5"], "layers": ["LAND"], "reach": 1,
        "corners": [[0, 0], [1, 1.5]], "extra": 1, "twin": [1, 2], "old_style": {"Mass": 3, "notes": {"author": "x", "more": 1}},
        "young": {"eats": "hay", "hp": 1, "gait": {"Fly": {"height": 2}}, "heater": {"type": "living", "luck": 1}},
    });
    let (validator, mut verdicts) = (validator(zoo::Animal::SHAPE), [0, 0]);
    for input in mutations(&seed, pool.as_array().unwrap()) {
        let read = anno::json::from_str::<zoo::Animal>(&input.to_string());
        verdicts[usize::from(read.is_ok())] += 1;
        match (read, validator.validate(&input)) {
            (Ok(_), Err(error)) => panic!("only the schema refuses {}: {error}", error.instance_path()),
            // The range of a quoted number is beyond a schema.
            (Err(report), Ok(())) => {
                assert!(input["loose"][1].is_string(), "only the reader refuses {input}: {report}")
            }
            _ => {}
        }
    }
    assert!(verdicts.iter().all(|&count| count > 500), "{verdicts:?}");
}

#[test]
fn integer_keys_have_their_types_range() {
    let validator = validator(std::collections::BTreeMap::<i16, u8>::SHAPE);
    for key in (-33_000..33_000).step_by(7).chain([-32_769, -32_768, 0, 32_767, 32_768]) {
        assert_eq!(validator.is_valid(&json!({key.to_string(): 1})), i16::try_from(key).is_ok(), "{key}");
    }
}

#[test]
fn docs_defaults_and_targets_are_there_for_editors() {
    let schema = schema(zoo::Data::SHAPE);
    let fields = &schema["$defs"]["Animal"]["properties"];
    assert_eq!(
        fields["health"]["description"],
        "Hit points.\n\nAn integer from 1 to 99. Also read as \"hp\"."
    );
    assert_eq!((&fields["health"]["default"], &fields["reach"]["default"]), (&json!(10), &json!("Infinity")));
    assert!(
        fields["diet"]["description"]
            .as_str()
            .unwrap()
            .contains("kind food or treat. The name matches in any letter case.")
    );
    assert_eq!(fields["colors"]["description"], "Not in the checksum.");
    for name in ["Color", "Color_2", "CageOfFood", "Level", "LenientLevel", "Größe"] {
        assert!(schema["$defs"][name].is_object(), "{name}");
    }
}

/// Taplo reads a schema as draft 7, which has no `prefixItems`.
#[test]
fn a_validator_of_an_older_draft_takes_a_value_by_position() {
    let mut schema: serde_json::Value =
        serde_json::from_str(&anno::json::schema(<(u8, bool)>::SHAPE)).unwrap();
    schema.as_object_mut().unwrap().remove("$schema");
    let older = jsonschema::draft7::new(&schema).unwrap();
    assert!(older.is_valid(&json!([1, true])));
    assert!(!older.is_valid(&json!([1, true, 2])));
}
