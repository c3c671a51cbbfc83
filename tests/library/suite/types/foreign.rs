//! `Text<T>` and `Serde<T>`.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::net::Ipv4Addr;
use std::{fmt, str::FromStr};

use anno::{Serde, Text, Value};
use serde::{Deserialize, Serialize};

use super::*;

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq, Default)]
struct Body {
    mass: f32,
    layers: u8,
    joints: Vec<Joint>,
    names: BTreeMap<i8, char>,
    note: Option<String>,
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
enum Joint {
    Fixed,
    Spring(f64),
    Hinge(i8, i8),
    Motor { on: bool },
}

#[derive(Reflect, Clone, Debug, PartialEq)]
struct Player {
    #[anno(required, with = Text<Ipv4Addr>)]
    address: Ipv4Addr,
    #[anno(with = Serde<Body>)]
    body: Body,
}

fn player() -> Player {
    Player {
        address: Ipv4Addr::new(192, 0, 2, 1),
        body: Body { joints: vec![Joint::Spring(1.0)], ..Body::default() },
    }
}

#[test]
fn text_is_what_display_gives() {
    let address = Text(Ipv4Addr::new(192, 0, 2, 1));
    is_written(address, r#""192.0.2.1""#);
    is_written(HashMap::from([(address, Some(Text(7_u8)))]), r#"{"192.0.2.1":"7"}"#);
    counts_as(address, String::from("192.0.2.1"));
    assert_eq!(
        refusal::<Vec<Text<Ipv4Addr>>>(r#"["192.0.2"]"#),
        r#"[0]: cannot read "192.0.2": invalid IPv4 address syntax"#
    );
    assert_eq!(refusal::<Text<Ipv4Addr>>("7"), "expected a string, found 7");
}

#[test]
fn text_that_would_not_read_back_is_not_written() {
    struct OneWay;
    impl FromStr for OneWay {
        type Err = &'static str;
        fn from_str(_: &str) -> Result<Self, &'static str> {
            Err("never")
        }
    }
    impl fmt::Display for OneWay {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("out")
        }
    }
    assert_eq!(
        json::to_string(&[Text(OneWay)]).unwrap_err().to_string(),
        r#"[0]: "out" would not read back: never"#
    );
}

#[test]
fn serde_gives_the_forms_of_its_json() {
    let joints = vec![Joint::Fixed, Joint::Spring(2.0), Joint::Hinge(-1, 1), Joint::Motor { on: true }];
    let body =
        Body { mass: 0.1, layers: 3, joints, names: [(1, 'a'), (2, 'é')].into(), note: Some("hi".into()) };
    let text = r#"{"joints":["Fixed",{"Spring":2.0},{"Hinge":[-1,1]},{"Motor":{"on":true}}],"layers":3,"mass":0.1,"names":{"1":"a","2":"é"},"note":"hi"}"#;
    assert_eq!(serde_json::from_str::<Body>(text).unwrap(), body);
    counts_as(Serde(body.clone()), json::from_str::<Value>(text).unwrap());
    is_written(Serde(body), text);
    is_written(Serde(Body::default()), r#"{"joints":[],"layers":0,"mass":0.0,"names":{},"note":null}"#);
    is_written(Serde(HashMap::from([((1, 2), 'a'), ((0, 5), 'b')])), r#"[[[0,5],"b"],[[1,2],"a"]]"#);
}

#[test]
fn a_hash_sets_order_does_not_reach_the_checksum() {
    let set = || Serde((0..50).collect::<HashSet<u8>>());
    assert_eq!(checksum::of(&set()), checksum::of(&set()));
    is_written(Serde(vec![HashSet::from([2, 1])]), "[[1,2]]");
    is_written(Serde(vec![HashSet::from([2]), HashSet::from([1])]), "[[2],[1]]");
}

#[test]
fn a_problem_inside_a_serde_type_has_its_path() {
    let with = |entry: &str| {
        let mut body: serde_json::Value = serde_json::to_value(Body::default()).unwrap();
        body.as_object_mut().unwrap().append(&mut serde_json::from_str(&format!("{{{entry}}}")).unwrap());
        refusal::<Holder<Serde<Body>>>(&format!(r#"{{"it": {body}}}"#))
    };
    assert_eq!(with(r#""layers": 256"#), "it: at layers: expected u8, found integer `256`");
    assert_eq!(with(r#""layers": 1.5"#), "it: at layers: expected u8, found floating point `1.5`");
    assert_eq!(with(r#""nose": "a""#), r#"it: at nose: unknown key; did you mean "note"?"#);
    assert_eq!(
        with(r#""joints": [{"Hinge": [1, 2, 3]}]"#),
        "it: at joints[0].Hinge: expected 2 items, found 3"
    );
    assert_eq!(with(r#""names": {"01": "a"}"#), r#"it: at names: expected i8, found string "01""#);
    assert!(
        with(r#""mass": 1e300"#).starts_with("it: at mass: expected a number that a 32-bit float can hold")
    );
    assert_eq!(refusal::<Serde<Body>>("{}"), "missing field `mass`");
}

#[test]
fn a_serialize_that_fails_is_an_error_at_its_path() {
    let held = Holder { it: Serde(Some(None::<u8>)) };
    let message = "it: its `Serialize` failed: `Some` of a null would read back as `None`";
    assert_eq!(json::to_string(&held).unwrap_err().to_string(), message);
    assert_eq!(value::to_value(&held).unwrap_err().to_string(), message);
}

const CHANGES: [&str; 3] =
    [r#"address: "192.0.2.1" -> "192.0.2.9""#, "body.joints[0].Spring: 1.0 -> 0.5", "body.layers: 0 -> 4"];

#[test]
fn a_view_reads_and_changes_both() {
    let mut changed = player();
    let script = "assert(v.address == '192.0.2.1' and v.body.joints[1].Spring == 1)
        v.address = '192.0.2.9'; v.body.layers = 4; v.body.joints[1].Spring = 0.5";
    run(&mut changed, script).unwrap();
    assert_eq!(differences(&player(), &changed), CHANGES);

    let before = changed.clone();
    for bad in ["v.address = 'home'", "v.body.layers = -1", "v.body.layer = 1", "v.body = {}"] {
        assert!(run(&mut changed, bad).is_err(), "{bad}");
    }
    assert_eq!(changed, before);
}

#[test]
fn a_patch_changes_both_or_neither() {
    let patch = r#"{"address": "192.0.2.9", "body": {"joints": [{"Spring": 0.5}], "layers": 4}}"#;
    let mut changed = player();
    assert!(json::patch(&mut changed, &patch.replace("4}", "400}")).is_err());
    assert_eq!(changed, player());
    json::patch(&mut changed, patch).unwrap();
    assert_eq!(differences(&player(), &changed), CHANGES);
}
