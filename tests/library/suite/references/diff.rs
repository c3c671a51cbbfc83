use std::collections::{BTreeSet, HashMap};
use std::fmt::{self, Debug};

use anno::units::Watts;
use anno::{Prototypes, Ref, Reflect, Value, checksum};

use crate::script::read;

/// Also checks that the checksums differ just where a difference that counts is found.
#[track_caller]
fn described<T: Reflect>(left: &T, right: &T) -> Vec<String> {
    let differences = anno::diff(left, right);
    let counts = differences.iter().any(|difference| !difference.is_omitted());
    assert_eq!(counts, checksum::of(left) != checksum::of(right), "{differences:?}");
    differences.iter().map(ToString::to_string).collect()
}

#[track_caller]
fn diff<T: Reflect + PartialEq + Debug>(left: &str, right: &str) -> Vec<String> {
    described::<T>(&read(left), &read(right))
}

#[derive(Reflect, Debug, PartialEq)]
struct Sprite {
    width: u8,
    #[anno(checksum(omit))]
    file: String,
}

#[derive(Reflect, Debug, PartialEq)]
struct Machine {
    power: Watts,
    #[anno(flatten)]
    sprite: Sprite,
    #[anno(checksum(omit))]
    shadow: Option<Box<Sprite>>,
    next: Option<Ref<Machine>>,
}

#[test]
fn each_field_is_named_with_both_values() {
    assert_eq!(
        diff::<Prototypes<Machine>>(
            "{a = {power = '1kW', width = 1, file = 'x', shadow = {width = 1}}, b = {}}",
            "{a = {power = '2kW', width = 2, file = 'y', shadow = {width = 2}, next = 'a'}}"
        ),
        [
            r#"a.power: "1kW" -> "2kW""#,
            "a.width: 1 -> 2",
            r#"a.file: "x" -> "y" (not in the checksum)"#,
            "a.shadow.width: 1 -> 2 (not in the checksum)",
            r#"a.next: null -> "a""#,
            r#"b: {"file": "", "power": "0W", "width": 0} -> (absent)"#,
        ]
    );
}

#[test]
fn containers_are_matched_by_position_or_by_key() {
    assert_eq!(diff::<Vec<u8>>("{1, 2}", "{1, 3, 4}"), ["[1]: 2 -> 3", "[2]: (absent) -> 4"]);
    assert_eq!(diff::<BTreeSet<u8>>("{2, 3}", "{1, 2, 3}"), ["[0]: (absent) -> 1"]);
    assert_eq!(
        diff::<HashMap<u8, u8>>("{[10] = 1, [9] = 1}", "{[10] = 2, [9] = 2}"),
        ["[9]: 1 -> 2", "[10]: 1 -> 2"]
    );
}

#[test]
fn variants_differ_as_wholes_or_by_field() {
    #[derive(Reflect, Debug, PartialEq)]
    enum Effect {
        Stun,
        Push(u8, u8),
    }
    assert_eq!(diff::<Effect>("{Push = {1, 2}}", "{Push = {1, 3}}"), ["Push[1]: 2 -> 3"]);
    assert_eq!(diff::<Effect>("'Stun'", "{Push = {1, 3}}"), [r#""Stun" -> {"Push": [1, 3]}"#]);
}

#[test]
fn values_compare_as_the_checksum_sees_them() {
    assert_eq!(described(&[0.0, f64::NAN, 1.0], &[-0.0, -f64::NAN, f64::NAN]), ["[2]: 1.0 -> NaN"]);
    assert_eq!(
        diff::<Value>("{a = 2, b = {}, c = {1}}", "{a = 2.0, b = {}, c = {true}}"),
        ["c[0]: 1 -> true"]
    );
    assert_eq!(described(&Value::List(vec![]), &Value::Map(Default::default())), [""; 0]);
    assert_eq!(described(&Some(None::<u8>), &None).len(), 1);
}

#[test]
fn omitted_fields_do_not_decide_the_order_of_a_set_in_the_checksum() {
    #[derive(Reflect, PartialEq, Eq, PartialOrd, Ord)]
    struct Layer(#[anno(checksum(omit))] u8, u8);
    let (left, right) =
        (BTreeSet::from([Layer(1, 7), Layer(2, 8)]), BTreeSet::from([Layer(2, 7), Layer(1, 8)]));
    assert_eq!(checksum::of(&left), checksum::of(&right));
}

#[test]
fn omitted_fields_are_marked_inside_a_text_form() {
    /// Counts as its number, and keeps its spelling.
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(text = "7")]
    struct Spelt(u8, #[anno(checksum(omit))] String);
    impl std::str::FromStr for Spelt {
        type Err = std::num::ParseIntError;
        fn from_str(text: &str) -> Result<Self, Self::Err> {
            Ok(Self(text.parse()?, text.into()))
        }
    }
    impl fmt::Display for Spelt {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str(&self.1)
        }
    }
    assert_eq!(diff::<Spelt>("'7'", "'07'"), [r#""7" -> "07" (not in the checksum)"#]);
    assert_eq!(diff::<Spelt>("'7'", "'8'"), [r#""7" -> "8""#]);
}
