//! Booleans, numbers, strings, units, options and free-form values.

use anno::ProblemKind::{Invalid, WrongType};
use anno::Value;
use anno::units::{Joules, Watts};
use anno_derive::Reflect;

use crate::suite::{Suite, v};

#[derive(Reflect, Debug, PartialEq, Default)]
#[anno(lenient)]
struct Switch {
    on: bool,
    level: u8,
    gain: f64,
}

pub(super) fn cases(s: &mut impl Suite) {
    s.writes("true", v!(true), true);
    s.writes("false", v!(false), false);
    s.refuses::<bool>("a number for a boolean", v!(1), &[("", WrongType)]);
    s.refuses::<bool>("a string for a boolean", v!("true"), &[("", WrongType)]);
    s.refuses::<bool>("null for a boolean", v!(null), &[("", WrongType)]);

    s.writes("the largest u8", v!(255), 255_u8);
    s.writes("the smallest i32", v!(i32::MIN), i32::MIN);
    s.writes("the largest integer of every format", v!((1_i64 << 53) - 1), (1_i64 << 53) - 1);
    s.reads("a whole float for an integer", v!(2.0), 2_u8);
    s.reads("minus zero for an integer", v!(-0.0), 0_u8);
    s.refuses::<u8>("a fraction for an integer", v!(1.5), &[("", Invalid)]);
    s.refuses::<u8>("an integer above its type", v!(256), &[("", Invalid)]);
    s.refuses::<u8>("an integer below its type", v!(-1), &[("", Invalid)]);
    s.refuses::<u8>("a string for an integer", v!("7"), &[("", WrongType)]);
    s.refuses::<u8>("a boolean for an integer", v!(true), &[("", WrongType)]);
    s.refuses::<u8>("a table for an integer", v!({a: [1]}), &[("", WrongType)]);
    s.keeps_or_cannot_write("the first integer that a float rounds", [(1_i64 << 53) + 1], "[0]");
    s.keeps_or_cannot_write("the smallest i64", [i64::MIN], "[0]");
    s.keeps_or_cannot_write("the largest u64", [u64::MAX], "[0]");
    s.keeps_or_cannot_write("the smallest i128", [i128::MIN], "[0]");
    s.keeps_or_cannot_write("the largest u128", [u128::MAX], "[0]");

    s.writes("a float keeps its last bit", v!(632.0 / 7.0), 632.0_f64 / 7.0);
    s.reads("an integer for a float", v!(3), 3.0_f64);
    s.reads("a decimal for an f32", v!(0.1), 0.1_f32);
    s.refuses::<f32>("a float above f32", v!(1e300), &[("", Invalid)]);
    s.refuses::<f64>("a string for a float", v!("0.5"), &[("", WrongType)]);
    s.keeps("the edges of f64", [f64::MAX, f64::MIN, f64::MIN_POSITIVE, 5e-324, 1e22, 2_f64.powi(53)]);
    s.keeps("the edges of f32", [f32::MAX, f32::MIN_POSITIVE, 1e-45, 7.038_531e-26, 2_f32.powi(31)]);
    s.keeps("infinity", (f64::INFINITY, f32::NEG_INFINITY));
    s.cannot_write("NaN", (0.0, f32::NAN), "[1]");

    let awkward = "\"\\/\0\t\r\n\u{7f} é ß \u{2028} \u{feff} 🦀 ]] --";
    s.writes("the empty string", v!(""), String::new());
    s.writes("a string that needs escapes", v!(awkward), String::from(awkward));
    s.keeps("a long string", "long ".repeat(20_000));
    s.refuses::<String>("a number for a string", v!(7), &[("", WrongType)]);
    s.writes("a character", v!("🦀"), '🦀');
    s.refuses::<char>("two characters for one", v!("ab"), &[("", Invalid)]);
    s.refuses::<char>("no character", v!(""), &[("", Invalid)]);

    s.writes("watts", v!("1.1kW"), Watts(1100.0));
    s.writes("joules", v!("4MJ"), Joules(4e6));
    s.reads("a space before the unit", v!("0.125 MW"), Watts(125_000.0));
    s.refuses::<Watts>("a unit in the wrong case", v!("125kw"), &[("", Invalid)]);
    s.refuses::<Watts>("the wrong unit", v!("125kJ"), &[("", Invalid)]);
    s.refuses::<Watts>("a decimal comma", v!("1,5kW"), &[("", Invalid)]);
    s.refuses::<Watts>("a number with no unit", v!(125), &[("", WrongType)]);

    s.writes("null for an option", v!(null), None::<u8>);
    s.writes("a value for an option", v!(0), Some(0_u8));
    s.refuses::<Option<u8>>("false for an option", v!(false), &[("", WrongType)]);
    s.cannot_write("some none", [Some(None::<u8>)], "[0]");

    let switch = Switch { on: true, level: 7, gain: 0.5 };
    s.reads("lenient scalars", v!({on: 1, level: "7", gain: "0.5"}), switch);
    s.refuses::<Switch>("two for a lenient boolean", v!({on: 2}), &[("on", WrongType)]);
    s.refuses::<Switch>("a word for a lenient number", v!({level: "seven"}), &[("level", WrongType)]);

    let free = v!({a: [1, 2.5, "x", null, true], b: {c: {}}, "": null});
    s.writes::<Value>("a free-form value", free.clone(), free);
    s.keeps("integer keys in a free-form value", v!({7_i64: 1, "7": 2, (-1_i64): {0_i64: 3}}));
    s.keeps("a free-form value with the keys 1 to n", v!({1_i64: "a", 2_i64: "b"}));
    s.keeps("strings that look like integer keys", v!({"$int:7": 1, "$$int:7": 2, "$int:07": 3, 7_i64: 4}));
}
