//! Physical quantities that are written with their unit, such as `"125kW"`.
//!
//! ```
//! use anno::units::Watts;
//!
//! assert_eq!("0.125 MW".parse(), Ok(Watts(125_000.0)));
//! assert_eq!(Watts(1100.0).to_string(), "1.1kW");
//! assert_eq!(format!("{:>8.1}", Watts(125_480.0)), " 125.5kW");
//! ```

use alloc::{
    format,
    string::{String, ToString},
};
use core::fmt::{self, Alignment};
use core::str::FromStr;

use crate::__private::{Field, Fields, HasFields, Reflect, Shape, TextForm, text_methods};

/// The SI prefixes. Each is a thousand times the one before.
pub(crate) const PREFIXES: [&str; 11] = ["", "k", "M", "G", "T", "P", "E", "Z", "Y", "R", "Q"];

/// The error for text that is not a number followed by the right unit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseUnitError {
    symbol: char,
}

impl fmt::Display for ParseUnitError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = self.symbol;
        write!(f, "write a number like 1.5, then {unit}, k{unit}, M{unit}, G{unit} or T{unit}")
    }
}

impl core::error::Error for ParseUnitError {}

/// Applies the prefix to the decimal text, since `1.1 * 1000.0` is not 1100.
fn parse(text: &str, symbol: char) -> Option<f64> {
    let rest = text.trim().strip_suffix(symbol)?;
    let (number, thousands) = (PREFIXES.iter().zip(0_u32..).skip(1))
        .find(|(prefix, _)| prefix.as_bytes().last() == rest.as_bytes().last())
        .map(|(_, thousands)| (&rest[..rest.len() - 1], thousands))
        .unwrap_or((rest, 0));
    let number = number.trim_end();
    let whole = number.parse::<u32>().ok().zip(1000_u64.checked_pow(thousands));
    if let Some(exact) = whole.and_then(|(number, scale)| scale.checked_mul(number.into())) {
        return Some(exact as f64);
    }
    let (digits, exponent) = match number.split_once(['e', 'E']) {
        Some((digits, exponent)) => (digits, exponent.parse::<i32>().ok()?),
        None => (number, 0),
    };
    let exponent = i64::from(exponent) + 3 * i64::from(thousands);
    let value: f64 = format!("{digits}e{exponent}").parse().ok()?;
    let vanished = value == 0.0 && digits.contains(|digit| matches!(digit, '1'..='9'));
    (value.is_finite() && !vanished).then_some(value)
}

/// Moves the decimal point of the shortest exact digits, so the text reads back to the same bits.
fn print(value: f64, symbol: char, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    // Most amounts are a whole number of some unit.
    let (mut amount, mut thousands) = (value as u32, 0);
    if f64::from(amount) == value && f.width().is_none() && f.precision().is_none() && !f.sign_plus() {
        while amount != 0 && amount.is_multiple_of(1000) {
            (amount, thousands) = (amount / 1000, thousands + 1);
        }
        if amount < 1000 {
            return write!(f, "{amount}{}{symbol}", PREFIXES[thousands]);
        }
    }
    let digits = value.abs().to_string();
    let mut thousands = ((digits.find('.').unwrap_or(digits.len()) - 1) / 3).min(PREFIXES.len() - 1);
    let mut number = scaled(&digits, thousands, f.precision());
    // Rounding can carry 999.96 up to 1000.0, which is 1.0 of the next prefix.
    if number.find('.').unwrap_or(number.len()) > 3 && thousands + 1 < PREFIXES.len() {
        thousands += 1;
        number = scaled(&digits, thousands, f.precision());
    }
    let sign = match () {
        () if value < 0.0 => "-",
        () if f.sign_plus() => "+",
        () => "",
    };
    let rest = [&number, PREFIXES[thousands], symbol.encode_utf8(&mut [0; 4])].concat();
    // `Formatter::pad` would take the precision for a number of characters.
    let room = f.width().unwrap_or(0).saturating_sub(sign.len() + rest.len());
    let (before, zeros) = match f.align() {
        _ if f.sign_aware_zero_pad() => (0, room),
        Some(Alignment::Right) => (room, 0),
        Some(Alignment::Center) => (room / 2, 0),
        Some(Alignment::Left) | None => (0, 0),
    };
    let fill = |count| f.fill().to_string().repeat(count);
    f.write_str(&[&fill(before), sign, &"0".repeat(zeros), &rest, &fill(room - before - zeros)].concat())
}

/// `digits` divided by a thousand `thousands` times: exactly, or to `decimals` places.
fn scaled(digits: &str, thousands: usize, decimals: Option<usize>) -> String {
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let whole = format!("{whole:0>width$}", width = 3 * thousands + 1);
    let (whole, moved) = whole.split_at(whole.len() - 3 * thousands);
    let moved = if fraction.is_empty() { moved.trim_end_matches('0') } else { moved };
    let point = if moved.is_empty() && fraction.is_empty() { "" } else { "." };
    let exact = [whole, point, moved, fraction].concat();
    match decimals.zip(exact.parse::<f64>().ok()) {
        Some((decimals, number)) => format!("{number:.decimals$}"),
        None => exact,
    }
}

macro_rules! unit {
    ($name:ident, $symbol:literal, $example:literal, $docs:literal) => {
        #[doc = $docs]
        #[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
        pub struct $name(pub f64);

        impl FromStr for $name {
            type Err = ParseUnitError;

            fn from_str(text: &str) -> Result<Self, ParseUnitError> {
                parse(text, $symbol).map(Self).ok_or(ParseUnitError { symbol: $symbol })
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                print(self.0, $symbol, f)
            }
        }

        impl Reflect for $name {
            const SHAPE: &'static Shape = &Shape::text::<Self>(
                stringify!($name),
                $example,
                <Self as TextForm>::__check,
                &Fields::tuple(&[Field::new("0", <f64 as Reflect>::__TYPE)]),
            )
            .with_unit($symbol)
            .with_docs($docs);

            text_methods!(Self::__parse, Self::__display);
            crate::impls::compound!(|amount| Self(amount), 0 => 0: f64);
        }

        impl HasFields for $name {}
    };
}

unit!(Watts, 'W', "125kW", "Power, written as a number and then W, kW, MW, GW or TW.");
unit!(Joules, 'J', "4MJ", "Energy, written as a number and then J, kJ, MJ, GJ or TJ.");
