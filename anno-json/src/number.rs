//! Short numbers, which most are, parsed from one word with no loop.

use anno_core::read::Token;

const ONES: u64 = u64::from_le_bytes([1; 8]);
const POWERS_OF_TEN: [f64; 8] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7];

/// The number that `window` begins with, and its length, if it is valid and has at most seven bytes after its sign.
#[inline(always)]
pub(crate) fn short_number(window: &[u8; 9]) -> Option<(Token<'static>, usize)> {
    let negative = window[0] == b'-';
    let sign = usize::from(negative);
    let bytes: [u8; 8] = *window[sign..].first_chunk()?;
    // Each digit becomes its value, and each other byte gets a mark.
    let word = u64::from_le_bytes(bytes) ^ (ONES * u64::from(b'0'));
    let marks = (word.wrapping_add(ONES * (0x80 - 10)) | word) & (ONES << 7);
    let point = marks.trailing_zeros() as usize / 8;
    if point == 0 || (point > 1 && bytes[0] == b'0') {
        return None;
    }
    if *bytes.get(point)? != b'.' {
        let size = value_of(word, point);
        return (!is_exponent(bytes[point]))
            .then_some((Token::Int(if negative { -size } else { size }), sign + point));
    }
    let end = (marks & (marks - 1)).trailing_zeros() as usize / 8;
    if end == point + 1 || is_exponent(*bytes.get(end)?) {
        return None;
    }
    let whole = (1 << (8 * point)) - 1;
    let size = value_of((word & whole) | (word >> 8 & !whole), end - 1) as f64
        / POWERS_OF_TEN[(end - point - 1) % 8];
    Some((Token::Float(if negative { -size } else { size }), sign + end))
}

/// Whether a valid number is a decimal that may stand as an `f64`. Seven digits and their scale are
/// exact in an `f32`, so rounding their quotient twice gives what rounding it once would.
pub(crate) fn is_short_decimal(digits: &str) -> bool {
    digits.trim_start_matches('-').len() <= 8 && !digits.bytes().any(is_exponent)
}

#[inline(always)]
fn is_exponent(byte: u8) -> bool {
    matches!(byte, b'e' | b'E')
}

/// Joins the first `count` digits in pairs, fours and then all eight.
#[inline(always)]
fn value_of(digits: u64, count: usize) -> i64 {
    let digits = digits << (64 - 8 * count);
    let pairs = (digits.wrapping_mul(1 + (10 << 8)) >> 8) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs.wrapping_mul(1 + (100 << 16)) >> 16) & 0x0000_FFFF_0000_FFFF;
    (fours.wrapping_mul(1 + (10_000 << 32)) >> 32).cast_signed()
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
                Token::Int(value) => assert_eq!(value as f64, expected),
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
