//! Modifiers on the types that `factory` lacks.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;
use std::{fmt, str::FromStr};

use anno::mods::{Content, Loader};
use anno::units::Watts;
use anno::{Prototypes, Reflect, Value};

use crate::base;

#[derive(Debug, Default, PartialEq, Reflect)]
#[anno(text = "40 g")]
struct Grams(u32);

impl FromStr for Grams {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.strip_suffix(" g").and_then(|it| it.parse().ok()).map(Self).ok_or("write whole grams")
    }
}

impl fmt::Display for Grams {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} g", self.0)
    }
}

#[derive(Debug, Default, PartialEq, Reflect)]
#[anno(positional)]
struct Point {
    x: f32,
    y: f32,
}

#[derive(Debug, PartialEq, Reflect)]
#[anno(tag = "type", rename_all = "snake_case")]
enum Attack {
    #[anno(default)]
    Beam {
        #[anno(alias = "drain")]
        power: Watts,
        from: Point,
        #[anno(single_or_list)]
        tags: BTreeSet<String>,
    },
    Bite,
}

#[derive(Debug, Reflect)]
struct Tower {
    reload: Duration,
    mass: Grams,
    muzzle: Point,
    armour: BTreeMap<String, u8>,
    drops: BTreeMap<String, Vec<String>>,
    attacks: Vec<Attack>,
    extra: Value,
}

#[derive(Debug, Reflect)]
struct Game {
    tower: Prototypes<Tower>,
}

/// The game and the warnings, where `b` is a child of `a`.
fn load(parent: &str, child: &str) -> (Game, String) {
    let file = format!(r#"{{"tower": {{"a": {{{parent}}}, "b": {{"parent": "a", {child}}}}}}}"#);
    let loader = Loader::new().source(base(&[("a.json", file.leak())]));
    let loaded = loader.content(Content::new(["*.json"]).modifiers(true)).load().unwrap();
    (loaded.data, loaded.warnings.to_string())
}

#[test]
fn durations_and_a_games_own_units_are_added_to_and_multiplied() {
    let parent = r#""reload": "1min 30s", "mass": "40 g", "extra": {"drain": "2kW"}"#;
    let (game, warnings) = load(
        parent,
        r#""relative": {"reload": "-500ms", "mass": "10 g"}, "proportional": {"reload": 1.1, "mass": 1.1, "extra": {"drain": 2}}"#,
    );
    let b = &game.tower["b"];
    assert_eq!((b.reload, &b.mass, &*warnings), (Duration::from_millis(98_450), &Grams(55), ""));
    assert_eq!(b.extra.get("drain"), Some(&"4kW".into()));
    let (game, warnings) = load(parent, r#""proportional": {"mass": 0.01}"#);
    assert!(warnings.contains(r#"the field does not take the result, "0.4 g""#), "{warnings}");
    assert_eq!(game.tower["b"].mass, Grams(40));
}

#[test]
fn a_modifier_reaches_into_positions_maps_and_defaults() {
    let (game, warnings) = load(
        r#""muzzle": [1, 2], "armour": {"cut": 100}, "drops": {"rare": ["a", "b"]}"#,
        r#""relative": {"muzzle": {"y": 1}}, "proportional": {"armour": {"cut": 1.1}},
           "extend": {"drops": {"rare": ["c"]}}, "delete": {"drops": {"rare": ["a"]}}"#,
    );
    let b = &game.tower["b"];
    assert_eq!((&b.muzzle, b.armour["cut"], &*warnings), (&Point { x: 1.0, y: 3.0 }, 110, ""));
    assert_eq!(b.drops["rare"], ["b", "c"]);
    assert_eq!(load("", r#""relative": {"muzzle": {"y": 1}}"#).0.tower["b"].muzzle, Point { x: 0.0, y: 1.0 });
}

#[test]
fn delete_compares_what_items_mean() {
    let parent = r#""attacks": [{"drain": "0.125MW", "from": [0.1], "tags": "hot"}, {"type": "bite"}]"#;
    let dumped = anno::json::to_string(&load(parent, "").0.tower["a"].attacks[0]).unwrap();
    let (game, warnings) = load(parent, &format!(r#""delete": {{"attacks": [{dumped}]}}"#));
    assert_eq!((&game.tower["b"].attacks[..], &*warnings), (&[Attack::Bite][..], ""));
    let (game, warnings) = load(parent, r#""delete": {"attacks": [{"power": "125kW"}]}"#);
    assert!(game.tower["b"].attacks.len() == 2 && warnings.contains("finds no such item"), "{warnings}");
}
