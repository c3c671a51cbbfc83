//! `Duration`, as exact text such as `"1.5s"`, `"250ms"` or `"1h 30min"`.

use alloc::{format, string::String};
use core::{fmt, str::FromStr, time::Duration};

use super::compound;
use super::converted::reflect_through;
use crate::__private::{TextForm, text_methods};
use crate::shape::{Field, Fields, Shape};
use crate::{Reflect, StandIn};

const SECOND: u128 = 1_000_000_000;

/// Each unit, in nanoseconds. `µ` has two code points, the micro sign and the Greek letter.
pub(crate) const UNITS: [(&str, u128); 10] = [
    ("ns", 1),
    ("us", 1000),
    ("\u{b5}s", 1000),
    ("\u{3bc}s", 1000),
    ("ms", 1_000_000),
    ("s", SECOND),
    ("m", 60 * SECOND),
    ("min", 60 * SECOND),
    ("h", 3600 * SECOND),
    ("d", 86_400 * SECOND),
];

const ADVICE: &str = "write a number like 1.5, then ns, us, ms, s, min, h or d";
const TOO_LONG: &str = "this is longer than any duration can be";
const TOO_FINE: &str = "a duration is a whole number of nanoseconds";

/// What backends see of a `Duration`. Its two fields are what the checksum counts.
pub(crate) struct DurationText {
    seconds: u64,
    nanoseconds: u32,
}

impl FromStr for DurationText {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, &'static str> {
        let (mut rest, mut total, mut last_unit) = (text.trim(), 0_u128, u128::MAX);
        if rest.starts_with('-') {
            return Err("a duration cannot be negative");
        }
        loop {
            let (number, after) = split_while(rest, |c| c.is_ascii_digit() || c == '.');
            let (symbol, after) = split_while(after.trim_start(), char::is_alphabetic);
            let &(_, unit) = UNITS.iter().find(|(known, _)| *known == symbol).ok_or(ADVICE)?;
            if core::mem::replace(&mut last_unit, unit) <= unit {
                return Err("write each unit once, with the largest first");
            }
            total = total.checked_add(nanoseconds(number, unit)?).ok_or(TOO_LONG)?;
            rest = after.trim_start();
            if rest.is_empty() {
                let seconds = u64::try_from(total / SECOND).map_err(|_| TOO_LONG)?;
                return Ok(Self { seconds, nanoseconds: (total % SECOND) as u32 });
            }
        }
    }
}

fn split_while(text: &str, wanted: fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !wanted(c)).unwrap_or(text.len()))
}

/// Works on the digits, since a float would round `0.3s`. `number` holds only digits and points.
fn nanoseconds(number: &str, unit: u128) -> Result<u128, &'static str> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if fraction.contains('.') || (whole.is_empty() && fraction.is_empty()) {
        return Err(ADVICE);
    }
    let fraction = fraction.trim_end_matches('0');
    // No unit makes whole nanoseconds of more places than this.
    if fraction.len() > 20 {
        return Err(TOO_FINE);
    }
    let value = |digits: &str| if digits.is_empty() { Some(0) } else { digits.parse::<u128>().ok() };
    let (part, scale) = (value(fraction).ok_or(ADVICE)? * unit, 10_u128.pow(fraction.len() as u32));
    if !part.is_multiple_of(scale) {
        return Err(TOO_FINE);
    }
    value(whole).and_then(|whole| whole.checked_mul(unit)?.checked_add(part / scale)).ok_or(TOO_LONG)
}

/// In seconds, or below one second in the largest unit that leaves a whole part.
impl fmt::Display for DurationText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let total = u128::from(self.seconds) * SECOND + u128::from(self.nanoseconds);
        let (symbol, places) = match total {
            0 | SECOND.. => ("s", 9),
            1_000_000.. => ("ms", 6),
            1000.. => ("us", 3),
            _ => ("ns", 0),
        };
        let unit = 10_u128.pow(places as u32);
        let fraction = format!(".{:0places$}", total % unit);
        write!(f, "{}{}{symbol}", total / unit, fraction.trim_end_matches('0').trim_end_matches('.'))
    }
}

impl Reflect for DurationText {
    const SHAPE: &'static Shape = &Shape::text::<Self>(
        "Duration",
        "1.5s",
        <Self as TextForm>::__check,
        &Fields::tuple(&[
            Field::new("0", <u64 as Reflect>::__TYPE),
            Field::new("1", <u32 as Reflect>::__TYPE),
        ]),
    )
    .with_unit('s')
    .with_docs(
        "A length of time, written as a number and then ns, us, ms, s, min, h or d. Parts add up: 1h 30min.",
    );

    text_methods!(Self::__parse, Self::__display);
    compound!(|seconds, nanoseconds| Self { seconds, nanoseconds }, 0 => seconds: u64, 1 => nanoseconds: u32);
}

impl crate::reflect::HasFields for DurationText {}

#[diagnostic::do_not_recommend]
impl StandIn<Duration> for DurationText {
    fn from_real(real: &Duration) -> Self {
        Self { seconds: real.as_secs(), nanoseconds: real.subsec_nanos() }
    }

    fn into_real(self) -> Result<Duration, String> {
        let fraction = Duration::from_nanos(self.nanoseconds.into());
        Duration::from_secs(self.seconds).checked_add(fraction).ok_or_else(|| TOO_LONG.into())
    }
}

reflect_through!([] Duration, "Duration", DurationText);
