//! The standard library's and other crates' types, as the schema, the definitions and the reference show them.

use std::marker::PhantomData;
use std::net::Ipv4Addr;
use std::num::{NonZeroI8, NonZeroU8, Wrapping};
use std::ops::{Range, RangeInclusive};
use std::{collections::BTreeMap, path::PathBuf, time::Duration};

use anno::mods::Loader;
use anno::{Prototypes, Reflect, Serde, Text};
use serde_json::json;

#[derive(Reflect)]
struct Data {
    turret: Prototypes<Turret>,
}

#[derive(Reflect)]
struct Turret {
    reload: Duration,
    sprite: PathBuf,
    barrels: Option<NonZeroU8>,
    #[anno(range = -5..=5)]
    spin: Option<NonZeroI8>,
    shots: Wrapping<u8>,
    reach: Range<f32>,
    damage: Option<RangeInclusive<u8>>,
    last: Option<Result<u8, String>>,
    pose: glam::Affine2,
    marker: PhantomData<u8>,
    #[anno(with = BTreeMap<String, Text<Ipv4Addr>>)]
    hosts: BTreeMap<String, Ipv4Addr>,
    extra: Serde<serde_json::Value>,
}

#[test]
fn the_schema_gives_the_readers_verdicts() {
    let schema = serde_json::from_str(&anno::json::schema(Turret::SHAPE)).unwrap();
    let validator = jsonschema::draft202012::new(&schema).unwrap();
    let keys = [
        "reload", "sprite", "barrels", "spin", "shots", "reach", "damage", "last", "pose", "marker", "extra",
    ];
    let values = json!([
        null, true, -6, -5, 0, 1, 5, 255, 256, 1.5, "", "a", "1.5s", "1h 30min", "5", "-1s", "2µs", [], [1], [1, 2], [1, 256],
        {"start": 1}, {"start": 1, "end": 2}, {"Ok": 1}, {"Err": 1}, [[[1, 0], [0, 1]], [0, 0]], [[1, 0], [0, 1]]
    ]);
    for key in keys {
        let mut accepted = 0;
        for value in values.as_array().unwrap() {
            let turret = json!({key: value});
            let is_read = anno::json::from_str::<Turret>(&turret.to_string()).is_ok();
            assert_eq!(validator.is_valid(&turret), is_read, "{turret}");
            accepted += usize::from(is_read);
        }
        assert!(accepted > 0, "{key}");
    }
    assert!(
        validator.is_valid(&json!({"hosts": {"a": "192.0.2.1"}}))
            && !validator.is_valid(&json!({"hosts": {"a": 1}}))
    );
}

#[test]
fn the_definitions_name_each_type() {
    let definitions = anno::lua::definitions::of(Turret::SHAPE);
    for line in [
        "@field reload? Duration\n",
        "@alias Duration string\n",
        "@field sprite? string\n",
        "Must not be 0.\n---@field spin? integer\n",
        "@field reach? RangeOfF32\n",
        "@field [\"end\"]? number\n",
        "@field last? ResultOfU8AndString\n",
        "@field pose? Affine2\n",
        "@field hosts? table<string, string>\n",
        "@field extra? any\n",
    ] {
        assert!(definitions.contains(line), "{line} is not in {definitions}");
    }
}

#[test]
fn the_reference_explains_each_type() {
    let page = Loader::<Data>::new().reference("game", None);
    for text in [
        "A length of time",
        "An integer from 1 to 255.",
        "Must not be 0.",
        "The last value in the range.",
        "translation",
    ] {
        assert!(page.contains(text), "{text}");
    }
    assert!(!page.contains("Duration_2") && !page.contains("such as &quot;&quot;"));
}
