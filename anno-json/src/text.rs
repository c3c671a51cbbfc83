//! Bytes to text, offsets to lines, and the quick scan that reading and writing strings share.

use std::borrow::Cow;

use anno_core::shape::Field;
use anno_core::{Position, Problem, ProblemKind, Report};

pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Report> {
    let (text, encoding, had_errors) = encoding_rs::UTF_8.decode(bytes);
    if !had_errors {
        return Ok(text);
    }
    let message = format!("the file is not valid {} text; save it as UTF-8", encoding.name());
    let position = Lines::default().locate(&text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
    Err(Problem::new(ProblemKind::Syntax, message).with_position(position).into())
}

/// Counts on from the last offset that it was asked for, since problems come in the text's order.
#[derive(Default)]
pub(crate) struct Lines(Option<(usize, Position)>);

impl Lines {
    pub(crate) fn locate(&mut self, text: &str, offset: usize) -> Position {
        let offset = text.floor_char_boundary(offset);
        let (from, mut position) =
            self.0.filter(|&(from, _)| from <= offset).unwrap_or((0, Position::new(1, 1)));
        let bytes = text.as_bytes();
        for at in from..offset {
            if bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n')) {
                position = Position::new(position.line + 1, 1);
            } else {
                position.column += usize::from(text.is_char_boundary(at));
            }
        }
        self.0 = Some((offset, position));
        position
    }
}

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

#[cold]
fn plain_tail_len(tail: &[u8]) -> usize {
    tail.iter().take_while(|&&byte| special_bytes([byte; 8]) == 0).count()
}

/// Whether `text` begins with the field's plain key. Near the end of a text, it says no.
#[inline(always)]
pub(crate) fn starts_with_key(text: &[u8], field: &Field) -> bool {
    let (Some(text), Some(key)) = (text.first_chunk::<32>(), field.plain_key()) else { return false };
    text.iter().zip(key).fold(true, |same, (&found, &wanted)| same & ((found == wanted) | (wanted == 0)))
}

/// Not zero if any byte is a quote, a backslash or a control character. The lowest bit marks the first.
#[inline(always)]
pub(crate) fn special_bytes(chunk: [u8; 8]) -> u64 {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let word = u64::from_le_bytes(chunk);
    let below = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word;
    // Flipping one bit puts the quote right after the control characters.
    (below(word ^ (ONES * 2), b' ' + 1) | below(word ^ (ONES * u64::from(b'\\')), 1)) & (ONES << 7)
}
