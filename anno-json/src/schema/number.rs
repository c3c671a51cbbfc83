//! Schemas for numbers, and for strings that spell them.

use std::ops::Bound;

use anno_core::Value;
use anno_core::shape::Range;

use super::{Object, any_of, list, object};

/// From here on a number rounds to an infinite `f32`.
const F32_OVERFLOW: f64 = 3.402_823_567_797_336_6e38;

pub(super) fn float(is_single: bool, range: Option<&Range>) -> Object {
    let (start, end) =
        range.map_or((Bound::Unbounded, Bound::Unbounded), |range| (range.start(), range.end()));
    let (mut number, mut infinities) = (object("type", "number"), Vec::new());
    for (bound, inclusive, exclusive, overflow, infinity) in [
        (end, "maximum", "exclusiveMaximum", F32_OVERFLOW, "Infinity"),
        (start, "minimum", "exclusiveMinimum", -F32_OVERFLOW, "-Infinity"),
    ] {
        let finite = |end: &Value| end.as_float().filter(|end| end.is_finite());
        number = match bound {
            Bound::Included(end) if let Some(end) = finite(end) => number.with(inclusive, end),
            Bound::Excluded(end) if let Some(end) = finite(end) => number.with(exclusive, end),
            _ => {
                infinities.extend((!matches!(bound, Bound::Excluded(_))).then_some(infinity));
                number.with_some(exclusive, is_single.then_some(overflow))
            }
        };
    }
    any_of([number].into_iter().chain((!infinities.is_empty()).then(|| object("enum", list(infinities)))))
}

/// The numbers that are from `min` to `max` once their fraction is cut off.
pub(super) fn fraction(min: i128, max: Option<i128>) -> Object {
    let number = object("type", "number");
    let number = if min > 0 {
        number.with("minimum", min)
    } else {
        number.with_some("exclusiveMinimum", min.checked_sub(1))
    };
    match max {
        Some(max @ ..0) => number.with("maximum", max),
        _ => number.with_some("exclusiveMaximum", max.and_then(|max| max.checked_add(1))),
    }
}

pub(super) fn digits(is_integer: bool) -> &'static str {
    match is_integer {
        // An exponent can make a fraction whole.
        true => r"^[+-]?([0-9]+(\.0*)?|\.0+|([0-9]+\.?[0-9]*|\.[0-9]+)[eE][+-]?[0-9]+)$",
        false => r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$",
    }
}

/// A pattern for the plain digits of each integer from `min` to `max`, widened to take in 0.
pub(super) fn integer_key(min: i128, max: Option<i128>) -> String {
    let mut ways = vec!["0".to_owned()];
    ways.extend(from_one_to(max.map_or(u128::MAX, |max| max.max(0).unsigned_abs())));
    ways.extend(from_one_to(min.min(0).unsigned_abs()).iter().map(|digits| format!("-{digits}")));
    format!("^({})$", ways.join("|"))
}

/// A number is at most `max` if it is shorter, or first differs from it by a lower digit.
fn from_one_to(max: u128) -> Vec<String> {
    let digits = max.to_string();
    let mut ways = Vec::from_iter(digits.len().checked_sub(2).map(|rest| format!("[1-9][0-9]{{0,{rest}}}")));
    for (position, digit) in digits.bytes().enumerate() {
        let (lowest, digit, rest) = (u8::from(position == 0), digit - b'0', digits.len() - position - 1);
        if digit > lowest {
            ways.push(format!("{}[{lowest}-{}][0-9]{{{rest}}}", &digits[..position], digit - 1));
        }
    }
    ways.extend((max > 0).then_some(digits));
    ways
}
