//! The fast path for parsing short numbers, which most numbers in game data are.

use anno_core::read::Token;

const POWERS_OF_TEN: [f64; 8] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7];

/// The number that `window` begins with, and its length, if it is valid and has at most seven bytes after its sign.
#[inline(always)]
pub(crate) fn short_number(window: &[u8; 9]) -> Option<(Token<'static>, usize)> {
    match window[0] {
        b'-' => signed_number::<true, _>(window, |token, len| Some((*token, len))),
        _ => signed_number::<false, _>(window, |token, len| Some((*token, len))),
    }
}

/// As [`short_number`], for a known sign. Each branch passes its token to `take` by reference, so that no token is
/// copied.
#[inline(always)]
pub(crate) fn signed_number<const IS_NEGATIVE: bool, R>(
    window: &[u8; 9],
    take: impl FnOnce(&Token<'static>, usize) -> Option<R>,
) -> Option<R> {
    let sign = usize::from(IS_NEGATIVE);
    let bytes: &[u8; 8] = window[sign..].first_chunk()?;
    let mut digits = 0;
    let point = take_digits(bytes, 0, &mut digits)?;
    if point == 0 || (point > 1 && bytes[0] == b'0') || is_exponent(bytes[point]) {
        return None;
    }
    if bytes[point] != b'.' {
        let token = match (IS_NEGATIVE, digits) {
            (false, _) => Token::Int(digits),
            // No integer keeps this sign. An integer field still reads the float as 0.
            (true, 0) => Token::Float(-0.0),
            (true, _) => Token::Int(-digits),
        };
        return take(&token, sign + point);
    }
    let end = take_digits(bytes, point + 1, &mut digits)?;
    if end == point + 1 || is_exponent(bytes[end]) {
        return None;
    }
    let size = digits as f64 / POWERS_OF_TEN[(end - point - 1) % 8];
    take(&Token::Float(if IS_NEGATIVE { -size } else { size }), sign + end)
}

/// Appends the digits from `at` to `value`, and gives their end if `bytes` holds it.
#[inline(always)]
fn take_digits(bytes: &[u8; 8], mut at: usize, value: &mut i64) -> Option<usize> {
    while let digit @ ..10 = bytes.get(at)?.wrapping_sub(b'0') {
        *value = 10 * *value + i64::from(digit);
        at += 1;
    }
    Some(at)
}

/// Whether a valid number is short enough to be parsed as an `f64` before its field's type is known.
///
/// Rounding to an `f64` and then to an `f32` can differ from rounding once. With at most seven digits it
/// cannot, since the digits and their power of ten are both exact in an `f32`.
pub(crate) fn is_short_decimal(digits: &str) -> bool {
    digits.trim_start_matches('-').len() <= 8 && !digits.bytes().any(is_exponent)
}

#[inline(always)]
fn is_exponent(byte: u8) -> bool {
    byte | 0x20 == b'e'
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_short_text_reads_as_serde_json_reads_it_or_is_declined() {
        let (alphabet, mut taken) = (b"-.09e,", 0);
        for code in 0..6_usize.pow(7) {
            let mut window = [b','; 9];
            window[..7]
                .iter_mut()
                .zip(0..)
                .for_each(|(byte, place)| *byte = alphabet[code / 6_usize.pow(place) % 6]);
            let Some((token, len)) = short_number(&window) else { continue };
            let expected: f64 = serde_json::from_slice(&window[..len]).unwrap();
            assert!(!matches!(window[len], b'0'..=b'9' | b'e'), "{window:?}");
            match token {
                Token::Int(value) => assert_eq!((value as f64).to_bits(), expected.to_bits()),
                Token::Float(value) => assert_eq!(value.to_bits(), expected.to_bits()),
                other => panic!("{other:?}"),
            }
            taken += 1;
        }
        assert!(taken > 10_000);
        assert!(matches!(short_number(b"-1234567,"), Some((Token::Int(-1_234_567), 8))));
        assert!(short_number(b"12345678,").is_none() && short_number(b"1234.567,").is_none());
    }
}
