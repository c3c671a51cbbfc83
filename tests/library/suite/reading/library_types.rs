//! Types from the standard library and other crates, and those that a user gives a form of their own.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;
use std::{fmt, rc::Rc, str::FromStr, sync::Arc};

use anno::{Flags, StandIn};
use glam::{IVec2, Vec3};
use indexmap::IndexMap;
use smallvec::{SmallVec, smallvec};

use super::*;

#[test]
fn pointers_and_lists_read_as_what_they_hold() {
    let inputs = [lua("{1, 'a', {2}, {3}, {4}}"), json(r#"[1, "a", [2], [3], [4]]"#)];
    let small: SmallVec<[u8; 1]> = smallvec![4];
    reads(
        &inputs,
        (Rc::new(1_u8), Arc::<str>::from("a"), Box::<[u8]>::from([2]), VecDeque::from([3_u8]), small),
    );
}

#[test]
fn a_set_refuses_a_repeat() {
    refuses::<BTreeSet<u8>>(&[lua("{1, 2, 2 / 2}")], &["[3]: this item is already in the set"]);
}

#[test]
fn an_ordered_map_never_sees_luas_hash_order() {
    let keys = |input: Input| input.read::<IndexMap<char, u8>>().unwrap().into_keys().collect::<String>();
    assert_eq!(keys(lua("{e = 1, c = 1, f = 1, a = 1, d = 1, b = 1}")), "abcdef");
    assert_eq!(keys(json(r#"{"b": 1, "a": 1}"#)), "ba");
    reads(&[lua("{b = 1, a = 2}"), json(r#"{"b": 1, "a": 2}"#)], IndexMap::from([('a', 2_u8), ('b', 1)]));
}

#[test]
fn keys_that_mean_the_same_are_a_repeat() {
    #[derive(Reflect, Debug, PartialEq, Eq, PartialOrd, Ord)]
    enum Side {
        #[anno(alias = "Port")]
        Left,
    }
    let inputs = [lua("{Left = 1, Port = 2}"), json(r#"{"Left": 1, "Port": 2}"#)];
    refuses::<BTreeMap<Side, u8>>(&inputs, &["Port: this key means the same as an earlier one"]);
}

#[test]
fn a_vector_is_positional() {
    reads(&[lua("{1, 2, z = 0.5}"), json("[1, 2, 0.5]")], Vec3::new(1.0, 2.0, 0.5));
    fields_read(&[lua("{x = 1, y = -2}"), json(r#"{"y": -2, "x": 1}"#)], IVec2::new(1, -2));
    refuses::<Vec3>(&[lua("{1, 2}"), json("[1, 2]")], &["z: this required field is missing"]);
}

#[test]
fn flags_are_names_or_an_integer() {
    bitflags::bitflags! {
        #[derive(Debug, PartialEq)]
        struct Layers: u8 {
            const GROUND = 1;
            const WATER = 4;
        }
    }
    let inputs = [lua("{'WATER', 'GROUND'}"), lua("10 / 2"), json(r#"["GROUND", "WATER"]"#), json("5")];
    reads(&inputs, Flags(Layers::all()));
    reads(&[lua("{}"), json("0")], Flags(Layers::empty()));
    refuses::<Flags<Layers>>(&[lua("{'water'}")], &[r#"[1]: unknown name "water"; did you mean "WATER"?"#]);
    refuses::<Flags<Layers>>(&[lua("7"), json("7")], &["7 has bits that are no flag: 0x2"]);
    let bare = r#"expected a list of flag names or an integer, found the string "WATER""#;
    refuses::<Flags<Layers>>(&[lua("'WATER'")], &[bare]);
    let unwritable = anno::json::to_string(&[Flags(Layers::from_bits_retain(2))]).unwrap_err();
    assert_eq!(unwritable.to_string(), "[0]: the bits 0x2 are no flag");
}

#[test]
fn a_stand_in_converts_and_may_refuse() {
    #[derive(Reflect)]
    #[anno(transparent)]
    struct Seconds(f64);
    impl StandIn<Duration> for Seconds {
        fn from_real(real: &Duration) -> Self {
            Self(real.as_secs_f64())
        }
        fn into_real(self) -> Result<Duration, String> {
            Duration::try_from_secs_f64(self.0).map_err(|_| "time cannot be negative".into())
        }
    }
    #[derive(Reflect, Debug, PartialEq)]
    struct Spell {
        #[anno(with = Option<Seconds>, default = Some(Duration::from_secs(1)))]
        cooldown: Option<Duration>,
        #[anno(with = Vec<Seconds>, single_or_list)]
        ticks: Vec<Duration>,
    }
    let inputs = [lua("{cooldown = NULL, ticks = 1.5}"), json(r#"{"cooldown": null, "ticks": [1.5]}"#)];
    fields_read(&inputs, Spell { cooldown: None, ticks: vec![Duration::from_millis(1500)] });
    let inputs = [lua("{cooldown = -1}"), json(r#"{"cooldown": -1}"#)];
    fields_refuse::<Spell>(&inputs, &["cooldown: time cannot be negative"]);
}

#[test]
fn a_users_scalar_has_a_text_form() {
    #[derive(Reflect, Debug, PartialEq, Eq, PartialOrd, Ord)]
    #[anno(text = "50%")]
    struct Percent(u8);
    impl FromStr for Percent {
        type Err = &'static str;
        fn from_str(text: &str) -> Result<Self, Self::Err> {
            text.strip_suffix('%').and_then(|number| number.parse().ok()).map(Self).ok_or("end it with %")
        }
    }
    impl fmt::Display for Percent {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            write!(f, "{}%", self.0)
        }
    }
    let inputs = [lua("{['5%'] = '007%'}"), json(r#"{"5%": "7%"}"#)];
    reads(&inputs, BTreeMap::from([(Percent(5), Percent(7))]));
    let message = r#"expected a string such as "50%", found "7": end it with %"#;
    refuses::<Percent>(&[lua("'7'"), json(r#""7""#)], &[message]);
}

#[test]
fn ignore_case_reaches_keys_tags_and_names() {
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(ignore_case)]
    struct Weapon {
        reload_time: u8,
    }
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(tag = "type", ignore_case)]
    enum Unit {
        Tank { armor: u8 },
    }
    fields_read(&[lua("{Reload_Time = 2}"), json(r#"{"RELOAD_TIME": 2}"#)], Weapon { reload_time: 2 });
    let twice = r#"reload_time: this is given twice, as "Reload_Time" and as "reload_time""#;
    fields_refuse::<Weapon>(&[lua("{reload_time = 1, Reload_Time = 2}")], &[twice]);
    reads(
        &[lua("{TYPE = 'tank', armor = 1}"), json(r#"{"armor": 1, "Type": "TANK"}"#)],
        Unit::Tank { armor: 1 },
    );
    let twice = r#"type: this is given twice, as "TYPE" and as "type""#;
    refuses::<Unit>(&[lua("{TYPE = 'tank', type = 'tank'}")], &[twice]);
}
