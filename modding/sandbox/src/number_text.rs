//! Floats to and from text, as C's `printf` and `strtod` do it in the "C" locale. Rust's own digits are exact, and
//! so the same everywhere.

use std::fmt::{self, Write};

/// Lua allows a width and a precision of at most 99, and a float has at most 309 digits before its point.
const LONGEST: usize = 420;

/// A text that needs no allocation.
pub(crate) struct Text {
    bytes: [u8; LONGEST],
    length: usize,
}

impl Text {
    fn new() -> Self {
        Self { bytes: [0; LONGEST], length: 0 }
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.length]
    }

    fn push(&mut self, bytes: &[u8]) {
        self.bytes[self.length..][..bytes.len()].copy_from_slice(bytes);
        self.length += bytes.len();
    }

    /// Puts `count` copies of `byte` at `place`.
    fn pad(&mut self, place: usize, byte: u8, count: usize) {
        self.bytes.copy_within(place..self.length, place + count);
        self.bytes[place..][..count].fill(byte);
        self.length += count;
    }

    /// Ends the digits of a number, of which `decimals` stand after the point.
    fn push_decimals(&mut self, decimals: &[u8], keeps_point: bool) {
        if keeps_point || !decimals.is_empty() {
            self.push(b".");
        }
        self.push(decimals);
    }
}

impl Write for Text {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(text.as_bytes());
        Ok(())
    }
}

fn digits_value(digits: &[u8]) -> usize {
    digits.iter().fold(0, |value, digit| 10 * value + usize::from(digit - b'0'))
}

fn without_last_zeros(digits: &[u8]) -> &[u8] {
    &digits[..digits.iter().rposition(|&digit| digit != b'0').map_or(0, |last| last + 1)]
}

/// `form` is one conversion that Lua has checked, such as `%+8.3f`. Every NaN is `nan`.
pub(crate) fn write(form: &[u8], number: f64) -> Text {
    let (conversion, middle) = (form[form.len() - 1], &form[1..form.len() - 1]);
    let (flags, sizes) = middle.split_at(middle.iter().take_while(|byte| b"-+#0 ".contains(byte)).count());
    let mut sizes = sizes.split(|&byte| byte == b'.').map(digits_value);
    let (width, precision) = (sizes.next().unwrap_or(0), sizes.next());

    let mut text = Text::new();
    let sign = [b'+', b' '].into_iter().find(|sign| flags.contains(sign));
    if !number.is_nan() {
        text.push(if number.is_sign_negative() { b"-" } else { sign.as_slice() });
    }
    let (mut digits_start, keeps_point) = (text.length, flags.contains(&b'#'));
    match conversion.to_ascii_lowercase() {
        _ if number.is_nan() => text.push(b"nan"),
        _ if number.is_infinite() => text.push(b"inf"),
        b'a' => {
            digits_start += 2;
            push_hexadecimal(&mut text, number.abs(), precision, keeps_point);
        }
        b'e' => {
            Rounded::new(number.abs(), precision.unwrap_or(6) + 1).push_scientific(&mut text, keeps_point)
        }
        b'g' => {
            Rounded::new(number.abs(), precision.unwrap_or(6).max(1)).push_shorter(&mut text, keeps_point)
        }
        _ => {
            _ = write!(text, "{:.*}", precision.unwrap_or(6), number.abs());
            text.push_decimals(b"", keeps_point && precision == Some(0));
        }
    }
    if conversion.is_ascii_uppercase() && !number.is_nan() {
        text.bytes[..text.length].make_ascii_uppercase();
    }
    match width.saturating_sub(text.length) {
        0 => {}
        room if flags.contains(&b'-') => text.pad(text.length, b' ', room),
        room if flags.contains(&b'0') && number.is_finite() => text.pad(digits_start, b'0', room),
        room => text.pad(0, b' ', room),
    }
    text
}

/// A number's leading decimal digits, and the power of ten of the first.
struct Rounded {
    digits: Text,
    exponent: isize,
}

impl Rounded {
    fn new(number: f64, count: usize) -> Self {
        let mut digits = Text::new();
        _ = write!(digits, "{:.*e}", count - 1, number);
        // That is as in `1.25e-3`, or `1e-3` for one digit.
        let exponent = match &digits.as_bytes()[count + 1 + usize::from(count > 1)..] {
            [b'-', size @ ..] => -(digits_value(size) as isize),
            size => digits_value(size) as isize,
        };
        digits.bytes.copy_within(2..count + 1, 1);
        digits.length = count;
        Self { digits, exponent }
    }

    fn push_scientific(&self, text: &mut Text, keeps_point: bool) {
        text.push(&self.digits.as_bytes()[..1]);
        text.push_decimals(&self.digits.as_bytes()[1..], keeps_point);
        _ = write!(text, "e{:+03}", self.exponent);
    }

    /// As `%g`.
    fn push_shorter(mut self, text: &mut Text, keeps_zeros: bool) {
        let is_scientific = !(-4..self.digits.length as isize).contains(&self.exponent);
        let whole = if is_scientific { 1 } else { self.exponent.max(0) as usize + 1 };
        if !is_scientific && self.exponent < 0 {
            self.digits.pad(0, b'0', self.exponent.unsigned_abs());
        }
        if !keeps_zeros {
            self.digits.length = without_last_zeros(self.digits.as_bytes()).len().max(whole);
        }
        if is_scientific {
            return self.push_scientific(text, keeps_zeros);
        }
        text.push(&self.digits.as_bytes()[..whole]);
        text.push_decimals(&self.digits.as_bytes()[whole..], keeps_zeros);
    }
}

fn push_hexadecimal(text: &mut Text, number: f64, precision: Option<usize>, keeps_point: bool) {
    const DECIMALS: usize = 13;
    let (biased, fraction) = (number.to_bits() >> 52, number.to_bits() & ((1 << 52) - 1));
    let exponent = if number == 0.0 { 0 } else { biased.max(1) as i64 - 1023 };
    let mut bits = u64::from(biased > 0) << 52 | fraction;
    if let Some(dropped @ 1..) = precision.map(|kept| 4 * DECIMALS.saturating_sub(kept)) {
        // A tie goes to the even digit.
        bits += (1 << (dropped - 1)) - 1 + (bits >> dropped & 1);
    }
    let mut digits = Text::new();
    _ = write!(digits, "{bits:014x}{:0<99}", "");
    let (whole, decimals) = digits.as_bytes().split_at(1);
    text.push(b"0x");
    text.push(whole);
    text.push_decimals(
        precision.map_or_else(|| without_last_zeros(decimals), |kept| &decimals[..kept]),
        keeps_point,
    );
    _ = write!(text, "p{exponent:+}");
}

/// The decimal number that `text` begins with, after any spaces, and where it ends.
pub(crate) fn read(text: &[u8]) -> Option<(f64, usize)> {
    let start = text.iter().position(|byte| !b" \t\n\x0B\x0C\r".contains(byte))?;
    let length = text[start..].iter().take_while(|byte| b"0123456789+-.eE".contains(byte)).count();
    // Lua refuses a numeral that anything but spaces follows, so no shorter one need be tried.
    Some((str::from_utf8(&text[start..][..length]).ok()?.parse().ok()?, start + length))
}
