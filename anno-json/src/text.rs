//! Quick scans over text, eight or more bytes at a time, which reading and writing share.

use anno_core::shape::Field;

/// How many bytes come before the first quote, backslash or control character.
#[inline(always)]
pub(crate) fn plain_len(bytes: &[u8]) -> usize {
    let (chunks, rest) = bytes.as_chunks();
    for (index, chunk) in chunks.iter().enumerate() {
        let special = special_bytes(*chunk);
        if special != 0 {
            return 8 * index + special.trailing_zeros() as usize / 8;
        }
    }
    8 * chunks.len() + plain_tail_len(rest)
}

/// As [`plain_len`], if that is less than 32.
#[inline(always)]
pub(crate) fn short_key_len(bytes: &[u8]) -> Option<usize> {
    let chunks = bytes.first_chunk::<32>()?.as_chunks().0;
    chunks.iter().enumerate().find_map(|(index, chunk)| {
        let special = special_bytes(*chunk);
        (special != 0).then(|| 8 * index + special.trailing_zeros() as usize / 8)
    })
}

/// The content of the string whose first byte is at `start`, if it has no escape and no fault.
#[inline(always)]
pub(crate) fn plain_string(text: &str, start: usize) -> Option<&str> {
    let rest = text.get(start..)?;
    let len = plain_len(rest.as_bytes());
    if rest.as_bytes().get(len) == Some(&b'"') { rest.get(..len) } else { None }
}

/// The `N` bytes from `start` on, which can then be looked at with no further check of bounds.
#[inline(always)]
pub(crate) fn window_at<const N: usize>(bytes: &[u8], start: usize) -> Option<&[u8; N]> {
    bytes.get(start..)?.first_chunk()
}

#[cold]
fn plain_tail_len(tail: &[u8]) -> usize {
    tail.iter().take_while(|&&byte| special_bytes([byte; 8]) == 0).count()
}

/// Whether `text` begins with the field's [plain key](Field::plain_key), which is padded with zeros to
/// 32 bytes. If `text` is shorter than that it says no, and the caller takes the slow way.
#[inline(always)]
pub(crate) fn starts_with_key(text: &[u8], field: &Field) -> bool {
    let (Some(text), Some(key)) = (text.first_chunk::<32>(), field.plain_key()) else { return false };
    text.iter().zip(key).fold(true, |same, (&found, &wanted)| same & ((found == wanted) | (wanted == 0)))
}

/// Not zero if any byte is a quote, a backslash or a control character. The lowest bit that is set
/// lies in the first such byte.
#[inline(always)]
pub(crate) fn special_bytes(chunk: [u8; 8]) -> u64 {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let word = u64::from_le_bytes(chunk);
    let below = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word;
    // XOR with 2 turns a quote into a space and keeps control characters below it, so one comparison
    // finds both.
    (below(word ^ (ONES * 2), b' ' + 1) | below(word ^ (ONES * u64::from(b'\\')), 1)) & (ONES << 7)
}
