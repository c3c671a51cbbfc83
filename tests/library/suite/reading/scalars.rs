use std::collections::BTreeMap;

use anno::Value;
use anno::units::{Joules, Watts};

use super::*;

/// The same text in both languages.
fn both(text: &str) -> [Input; 2] {
    [lua(text), json(text)]
}

#[test]
fn a_whole_float_is_an_integer() {
    reads(&[lua("4 / 2"), json("2.0"), json("0.2e1"), json("200E-2")], 2_u8);
    reads(&[lua("-0"), lua("-0.0"), json("-0"), json("-0.0")], 0_u8);
    reads(&[lua("2^40"), json("1099511627776.0")], 1_u64 << 40);
}

#[test]
fn a_number_that_does_not_fit_shows_what_would() {
    for text in ["1.5", "300", "-1"] {
        refuses::<u8>(&both(text), &[&format!("expected an integer from 0 to 255, found {text}")]);
    }
    for text in ["1.0000000000000000001", "1e-400", "1e400", "99999999999999999999999999999999999999999"] {
        refuses::<i8>(&[json(text)], &[&format!("expected an integer from -128 to 127, found {text}")]);
    }
    refuses::<u8>(&[lua("math.huge")], &["expected an integer from 0 to 255, found inf"]);
    let f32_range = "expected a number that a 32-bit float can hold (up to about 3.4e38)";
    refuses::<f32>(&both("1e300"), &[&format!("{f32_range}, found 1e300")]);
    refuses::<f32>(&both("1e-60"), &["1e-60 is so small that a 32-bit float would make it 0"]);
    let f64_range = "expected a number that a 64-bit float can hold (up to about 1.8e308)";
    refuses::<f64>(&[json("-1e400")], &[&format!("{f64_range}, found -1e400")]);
}

#[test]
fn every_integer_type_takes_its_own_ends_and_no_more() {
    macro_rules! ends {
        ($($ty:ty),*) => {$(
            for (end, past) in [(<$ty>::MIN, <$ty>::MIN as i128 - 1), (<$ty>::MAX, <$ty>::MAX as i128 + 1)] {
                assert_eq!(json(&end.to_string()).read(), Ok(end));
                let message = format!("expected an integer from {} to {}, found {past}", <$ty>::MIN, <$ty>::MAX);
                assert_eq!(lines(&json(&past.to_string()).report::<$ty>(&Options::new())), [message]);
            }
        )*};
    }
    ends!(u8, i8, u16, i16, u32, i32, u64, i64, usize, isize);
    assert_eq!(json(&u128::MAX.to_string()).read(), Ok(u128::MAX));
    assert_eq!(json(&i128::MIN.to_string()).read(), Ok(i128::MIN));
}

#[test]
fn no_scalar_becomes_another_type() {
    refuses::<u8>(&both(r#""7""#), &[r#"expected an integer, found the string "7""#]);
    refuses::<f64>(&both(r#""7""#), &[r#"expected a number, found the string "7""#]);
    refuses::<bool>(&both("1"), &["expected true or false, found 1"]);
    refuses::<bool>(&both(r#""false""#), &[r#"expected true or false, found the string "false""#]);
    refuses::<String>(&both("7"), &["expected a string, found 7"]);
    refuses::<String>(&[lua("print")], &["expected a string, found a function"]);
    refuses::<Value>(
        &[lua("print")],
        &["expected a boolean, a number, a string or a table, found a function"],
    );
}

#[test]
fn lenient_admits_numbers_in_quotes_and_bits_for_booleans() {
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(lenient)]
    struct Unit {
        flies: bool,
        speed: f32,
        costs: Vec<u8>,
        name: String,
    }
    let inputs = [
        lua("{flies = 1, speed = '0.5', costs = {'7', 8}}"),
        json(r#"{"flies": 1.0, "speed": "0.5", "costs": ["7", 8]}"#),
    ];
    fields_read(&inputs, Unit { flies: true, speed: 0.5, costs: vec![7, 8], name: String::new() });
    let inputs =
        [lua("{flies = 2, name = 7, speed = 'nan'}"), json(r#"{"flies": 2, "name": 7, "speed": "nan"}"#)];
    let problems = [
        "flies: expected true, false, 0 or 1, found 2",
        "name: expected a string, found 7",
        r#"speed: expected a number, found the string "nan""#,
    ];
    fields_refuse::<Unit>(&inputs, &problems);
    fields_refuse::<Unit>(
        &[lua("{costs = {'300'}}")],
        &["costs[1]: expected an integer from 0 to 255, found 300"],
    );
}

#[test]
fn a_lenient_field_leaves_its_neighbours_strict() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Unit {
        #[anno(lenient)]
        flies: Option<bool>,
        swims: bool,
    }
    let inputs = [lua("{flies = 0, swims = 0}"), json(r#"{"flies": 0, "swims": 0}"#)];
    fields_refuse::<Unit>(&inputs, &["swims: expected true or false, found 0"]);
}

#[test]
fn floats_have_the_same_bits_in_both() {
    reads(&[lua("632 / 7"), json("90.28571428571429")], 632.0_f64 / 7.0);
    reads(&both("0.1"), 0.1_f32);
    let sevenths: Vec<f64> = (1..=1000).map(|n| f64::from(n) / 7.0).collect();
    let computed = script("local t = {}; for n = 1, 1000 do t[n] = n / 7 end; return t");
    reads(&[computed, json(&format!("{sevenths:?}"))], sevenths);
}

#[test]
fn infinity_is_a_string_in_json() {
    let inputs = [lua("{math.huge, -math.huge}"), json(r#"["Infinity", "-Infinity"]"#)];
    reads(&inputs, (f64::INFINITY, f32::NEG_INFINITY));
    assert_eq!(
        anno::json::to_string(&[f32::INFINITY, f32::NEG_INFINITY]).unwrap(),
        r#"["Infinity","-Infinity"]"#
    );
}

#[test]
fn nan_is_an_error_in_both_directions() {
    let message = ["[1]: expected a number, found NaN, which 0/0 gives"];
    refuses::<Vec<f32>>(&[lua("{0/0}")], &message);
    refuses::<Vec<u8>>(&[lua("{0/0}")], &message);
    refuses::<Value>(&[lua("{0/0}")], &message);
    let value = Child { parent: Holder { held: Named::Only(vec![f64::NAN]) } };
    assert_eq!(anno::json::to_string(&value).unwrap_err().to_string(), "held.Only[0]: NaN cannot be written");
    let in_lua = anno::lua::to_value(&Lua::new(), &value).unwrap_err();
    assert_eq!(in_lua.to_string(), "held.Only[1]: NaN cannot be written");
}

#[test]
fn an_integer_is_never_rounded_on_reading() {
    let odd = (1_i64 << 53) + 1;
    assert_eq!(json("9007199254740993").read(), Ok(odd));
    assert_eq!(json("9007199254740993").read(), Ok(Value::from(odd)));
    let rounded = "is a float so large that it may have been rounded; write it as an integer";
    refuses::<i64>(&[json("9007199254740993.0")], &[&format!("9007199254740993.0 {rounded}")]);
    refuses::<i64>(&[lua("2^53")], &[&format!("9007199254740992.0 {rounded}")]);
    reads(&[lua("2^53 - 1"), json("9007199254740991.0")], (1_i64 << 53) - 1);

    let inexact =
        |bits, n| format!("a {bits}-bit float cannot hold {n} exactly; write {n}.0 to have it rounded");
    refuses::<f64>(&[json("9007199254740993")], &[&inexact(64, "9007199254740993")]);
    refuses::<f64>(&[json("18446744073709551615")], &[&inexact(64, "18446744073709551615")]);
    refuses::<f32>(&[json("16777217")], &[&inexact(32, "16777217")]);
    reads(&both("16777217.0"), 16_777_216_f32);
    reads(&both("4294967296"), 4_294_967_296_f32);
    if LUA_HAS_INTEGERS {
        assert_eq!(lua("9007199254740993").read(), Ok(odd));
        refuses::<f32>(&[lua("16777217")], &[&inexact(32, "16777217")]);
        refuses::<f64>(&[lua("math.maxinteger")], &[&inexact(64, "9223372036854775807")]);
    }
}

#[test]
fn an_integer_is_never_rounded_on_writing() {
    let lua = Lua::new();
    let largest: u64 = if LUA_HAS_INTEGERS { (1 << 63) - 1 } else { (1 << 53) - 1 };
    survives(&Holder { held: largest });
    survives(&BTreeMap::from([(largest, true), (u64::MAX, false)]));
    let report = anno::lua::to_value(&lua, &Holder { held: largest + 1 }).unwrap_err();
    assert_eq!(report.to_string(), format!("held: this Lua cannot hold the integer {} exactly", largest + 1));
    assert_eq!(anno::json::to_string(&u128::MAX).unwrap(), u128::MAX.to_string());
}

#[test]
fn units_are_exact() {
    for (text, watts) in
        [("125kW", 125e3), ("125 kW", 125e3), ("0.125MW", 125e3), ("1.1kW", 1100.0), ("-5W", -5.0)]
    {
        reads(&both(&format!("{text:?}")), Watts(watts));
    }
    reads(&both(r#""2.5e3kJ""#), Joules(2.5e6));
    for watts in [0.0, 1e-9, 0.1 + 0.2, 999.999, 1000.0, 1e15 + 0.125, 1e40, f64::MAX, 5e-324] {
        survives(&Watts(watts));
    }
}

#[test]
fn a_bad_unit_shows_the_accepted_spelling() {
    for text in
        ["125kw", "125KW", "125kJ", "1,5kW", "125", "kW", "", "infW", "NaNW", "1e999W", "1 000W", "5mW"]
    {
        let message = format!(
            r#"expected a string such as "125kW", found {text:?}: write a number like 1.5, then W, kW, MW, GW or TW"#
        );
        refuses::<Watts>(&both(&format!("{text:?}")), &[&message]);
    }
    refuses::<Watts>(&both("125"), &[r#"expected a string such as "125kW", found 125"#]);
}

#[test]
fn a_lua_string_must_be_utf8() {
    let message = "this string is not valid UTF-8; save the file as UTF-8";
    refuses::<Vec<String>>(&[lua(r"{'ok', 'caf\233'}")], &[&format!("[2]: {message}")]);
    refuses::<Value>(&[lua(r"{a = 'caf\233'}")], &[&format!("a: {message}")]);
    refuses::<BTreeMap<String, u8>>(
        &[lua(r"{['caf\233'] = 1}")],
        &[&format!("[\"caf\u{fffd}\"]: {message}")],
    );
    reads(&[lua(r"'a\0b'"), json(r#""a\u0000b""#)], String::from("a\0b"));
}

#[test]
fn null_is_none_or_a_null_value_and_nothing_else() {
    let null = [lua("NULL"), json("null")];
    reads(&null, None::<u8>);
    reads(&null, Value::Null);
    refuses::<bool>(&null, &["expected true or false, found null"]);
    refuses::<String>(&null, &["expected a string, found null"]);
    refuses::<Holder<u8>>(&null, &["expected a table with named fields, found null"]);
    assert_eq!(lua("nil").read(), Ok(None::<u8>));
}

#[test]
fn a_range_is_checked_on_the_value_read() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Chance {
        #[anno(range = 0.0..=1.0)]
        of: Option<f32>,
    }
    fields_read(&[lua("{of = 1}"), json(r#"{"of": 1}"#)], Chance { of: Some(1.0) });
    fields_refuse::<Chance>(
        &[lua("{of = 1.5}"), json(r#"{"of": 1.5}"#)],
        &["of: expected a number from 0.0 to 1.0, found 1.5"],
    );
}

#[test]
fn a_unit_formats_as_a_number() {
    use anno::units::{Joules, Watts};
    assert_eq!(format!("{:.1}", Watts(125_500.0)), "125.5kW");
    assert_eq!(format!("{0:.0} {0:.3}", Joules(1_260_000.0)), "1MJ 1.260MJ");
    assert_eq!(format!("{:.1} {:.0} {:.2}", Watts(999_960.0), Watts(999.6), Watts(0.004)), "1.0MW 1kW 0.00W");
    assert_eq!(format!("[{0:7}] [{0:>7}] [{0:*^8.2}]", Watts(1500.0)), "[1.5kW  ] [  1.5kW] [*1.50kW*]");
    assert_eq!(format!("{:+} {:08.1} {:2}", Watts(5.0), Watts(-1500.0), Watts(125.0)), "+5W -001.5kW 125W");
    assert_eq!(format!("{:.1} {:.1}", Watts(f64::INFINITY), Watts(1e34)), "infW 10000.0QW");
}
