//! Turning a token into a number without losing anything.

use alloc::{
    format,
    string::{String, ToString},
};
use core::str::FromStr;

use super::Token;

/// From this size on, a float may already have been rounded to another integer.
const FIRST_INEXACT: u128 = 1 << 53;

/// Why a token is not the wanted number.
pub(crate) enum Refusal {
    NotANumber,
    Nan,
    OutOfRange,
    /// A float too large to be trusted as an integer.
    MaybeRounded,
    /// An integer that the float type would round.
    Inexact,
    /// A number that the float type would turn into zero.
    TooSmall,
}

/// `text` as a token, if it is a decimal number. Rust's parser alone would also take words such as `inf`.
pub(super) fn as_digits(text: &str) -> Option<Token<'_>> {
    let plain = text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E'));
    (plain && text.parse::<f64>().is_ok()).then_some(Token::Digits(text))
}

pub(super) fn is_integer_literal(digits: &str) -> bool {
    !digits.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E'))
}

/// The common case of [`integer`].
#[inline(always)]
pub(crate) fn plain_integer(token: &Token<'_>, min: i128, max: u128) -> Option<u128> {
    let &Token::Int(value) = token else { return None };
    let fits = i128::from(value) >= min && (value < 0 || u128::from(value.cast_unsigned()) <= max);
    fits.then_some(i128::from(value).cast_unsigned())
}

/// The value in two's complement, if it is a whole number from `min` to `max`.
pub(super) fn integer(token: Token<'_>, min: i128, max: u128) -> Result<u128, Refusal> {
    let (value, was_float): (i128, bool) = match token {
        Token::Int(value) => (value.into(), false),
        Token::Float(value) => (whole(value)?, true),
        Token::Digits(digits) if is_integer_literal(digits) => match digits.parse() {
            Ok(value) => (value, false),
            Err(_) => return digits.parse().ok().filter(|&huge| huge <= max).ok_or(Refusal::OutOfRange),
        },
        Token::Digits(digits) if has_fraction(digits) => return Err(Refusal::OutOfRange),
        Token::Digits(digits) => (whole(digits.parse().map_err(|_| Refusal::NotANumber)?)?, true),
        _ => return Err(Refusal::NotANumber),
    };
    if value < min || (value > 0 && value.cast_unsigned() > max) {
        Err(Refusal::OutOfRange)
    } else if was_float && value.unsigned_abs() >= FIRST_INEXACT {
        Err(Refusal::MaybeRounded)
    } else {
        Ok(value.cast_unsigned())
    }
}

fn whole(value: f64) -> Result<i128, Refusal> {
    if value.is_nan() {
        return Err(Refusal::Nan);
    }
    crate::free_form::whole_number(value).ok_or(Refusal::OutOfRange)
}

/// Whether a decimal number has a fraction. This looks at the text, since parsing turns `1.0000000000000000001` and
/// `1e-400` into integers.
fn has_fraction(digits: &str) -> bool {
    let (mantissa, exponent) = digits.split_once(['e', 'E']).unwrap_or((digits, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let exponent = exponent.parse::<i64>().unwrap_or(i64::MIN);
    let below_the_point = (fraction.len() as i64).saturating_sub(exponent).max(0);
    (whole.bytes().chain(fraction.bytes()).rev())
        .take(below_the_point.try_into().unwrap_or(usize::MAX))
        .any(|digit| matches!(digit, b'1'..=b'9'))
}

/// The digits of the whole part of a number that has a fraction. It is cut from the text, since parsing
/// would make `1.99999999999999999999` into 2.
pub(super) fn truncated(token: Token<'_>) -> Option<String> {
    let digits = match token {
        Token::Float(value) if value.is_finite() && value % 1.0 != 0.0 => {
            return Some((value as i64).to_string());
        }
        Token::Digits(digits) if has_fraction(digits) => digits,
        _ => return None,
    };
    let (mantissa, exponent) = digits.split_once(['e', 'E']).unwrap_or((digits, "0"));
    // An exponent too large to parse is only known to make a fraction if it is negative.
    let exponent = exponent.parse::<i64>().ok().or(exponent.starts_with('-').then_some(i64::MIN))?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let (sign, whole) = (if whole.starts_with('-') { "-" } else { "" }, whole.trim_start_matches(['-', '+']));
    let kept = usize::try_from((whole.len() as i64).saturating_add(exponent)).unwrap_or(0);
    Some(format!("{sign}0{}", whole.chars().chain(fraction.chars()).take(kept).collect::<String>()))
}

pub(crate) trait Float: Copy + FromStr + Into<f64> {
    const LARGEST: f64;
    fn nearest(value: f64) -> Self;
}

impl Float for f32 {
    const LARGEST: f64 = f32::MAX as f64;

    #[inline]
    fn nearest(value: f64) -> Self {
        value as f32
    }
}

impl Float for f64 {
    const LARGEST: f64 = f64::MAX;

    #[inline]
    fn nearest(value: f64) -> Self {
        value
    }
}

/// [`float`], where the reason for a refusal does not matter.
#[inline(always)]
pub(crate) fn plain_float<F: Float>(token: &Token<'_>) -> Option<F> {
    ordinary_float(token).or_else(|| float(*token).ok())
}

/// The common case of [`float`]. It reads the token in place, since copying one that has just been written
/// stalls the processor.
#[inline(always)]
pub(crate) fn ordinary_float<F: Float>(token: &Token<'_>) -> Option<F> {
    match *token {
        Token::Float(value) if (1e-30..1e30).contains(&value.abs()) => Some(F::nearest(value)),
        Token::Int(value) if value.unsigned_abs() <= 1 << 24 => Some(F::nearest(value as f64)),
        _ => None,
    }
}

/// The nearest `F` to a float token. An integer token must convert exactly.
#[inline]
pub(crate) fn float<F: Float>(token: Token<'_>) -> Result<F, Refusal> {
    match token {
        Token::Int(value) => {
            let result = F::nearest(value as f64);
            let exact = value.unsigned_abs() <= 1 << 24 || result.into() as i128 == value.into();
            if exact { Ok(result) } else { Err(Refusal::Inexact) }
        }
        Token::Float(value) if (1e-30..1e30).contains(&value.abs()) => Ok(F::nearest(value)),
        Token::Float(value) if value.is_nan() => Err(Refusal::Nan),
        Token::Float(value) => {
            let result = F::nearest(value);
            let wide: f64 = result.into();
            if wide == 0.0 && value != 0.0 {
                return Err(Refusal::TooSmall);
            }
            if wide.is_finite() == value.is_finite() { Ok(result) } else { Err(Refusal::OutOfRange) }
        }
        Token::Digits(digits) => {
            let result: F = digits.parse().map_err(|_| Refusal::NotANumber)?;
            check_parsed(digits, result.into()).map(|()| result)
        }
        _ => match token.as_bytes() {
            Some(b"Infinity") => Ok(F::nearest(f64::INFINITY)),
            Some(b"-Infinity") => Ok(F::nearest(f64::NEG_INFINITY)),
            _ => Err(Refusal::NotANumber),
        },
    }
}

#[inline]
fn check_parsed(digits: &str, value: f64) -> Result<(), Refusal> {
    let size = value.abs();
    if size == 0.0 {
        let mut mantissa = digits.bytes().take_while(|byte| !matches!(byte, b'e' | b'E'));
        if mantissa.any(|digit| matches!(digit, b'1'..=b'9')) {
            return Err(Refusal::TooSmall);
        }
    } else if size.is_infinite() {
        return Err(Refusal::OutOfRange);
    } else if size >= f64::from(1 << 24)
        && is_integer_literal(digits)
        && format!("{size:.0}") != digits.trim_start_matches(['-', '+', '0'])
    {
        return Err(Refusal::Inexact);
    }
    Ok(())
}
