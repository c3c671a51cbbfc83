//! Bytes to text, and offsets to lines.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use anno_core::{Position, Problem, ProblemKind, Report};

/// The text of a file in UTF-8, or in the UTF-16 that its byte order mark names.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Report> {
    let (text, encoding, had_errors) = encoding_rs::UTF_8.decode(bytes);
    if !had_errors {
        return Ok(text);
    }
    let message = format!("the file is not valid {} text; save it as UTF-8", encoding.name());
    let position = Lines::default().locate(&text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
    Err(Problem::new(ProblemKind::Syntax, message).with_position(position).into())
}

/// Drops the mark that `fs::read_to_string` leaves at the start of a file.
pub fn without_byte_order_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// How many bytes of a text each entry of [`Lines`] covers.
const BLOCK: usize = 256;

/// Finds lines and columns in one text, which every call must be given.
///
/// On first use it notes the position at which each block of the text begins. So a search reads one block, however long
/// the lines are, and a file of nothing but line ends needs no larger index than another.
#[derive(Default)]
pub struct Lines(OnceLock<Vec<Position>>);

impl Lines {
    /// The line and column of a byte offset.
    pub fn locate(&self, text: &str, offset: usize) -> Position {
        let offset = text.floor_char_boundary(offset);
        advance(text, offset / BLOCK * BLOCK..offset, self.block_starts(text)[offset / BLOCK])
    }

    /// The bytes of a line, without its end. Lines count from 1.
    pub fn line(&self, text: &str, number: usize) -> Option<Range<usize>> {
        let start = if number == 1 { 0 } else { self.start_of(text, number)? };
        let end = self.start_of(text, number.checked_add(1)?).unwrap_or(text.len());
        Some(start..start + text[start..end].trim_end_matches(['\n', '\r']).len())
    }

    /// Where a line after the first begins.
    fn start_of(&self, text: &str, number: usize) -> Option<usize> {
        let starts = self.block_starts(text);
        let block = starts.partition_point(|start| start.line < number).checked_sub(1)?;
        let mut line_ends = (block * BLOCK..text.len()).filter(|&at| ends_line(text, at));
        Some(line_ends.nth(number - starts[block].line - 1)? + 1)
    }

    fn block_starts(&self, text: &str) -> &[Position] {
        self.0.get_or_init(|| {
            let mut starts = vec![Position::new(1, 1)];
            for block in 0..text.len() / BLOCK {
                starts.push(advance(text, block * BLOCK..(block + 1) * BLOCK, starts[block]));
            }
            starts
        })
    }
}

/// Whether the byte at `at` is the last of a `\n`, a `\r\n` or a lone `\r`.
fn ends_line(text: &str, at: usize) -> bool {
    let bytes = text.as_bytes();
    bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'))
}

/// The position after `bytes`, which begin at `start`.
fn advance(text: &str, bytes: Range<usize>, start: Position) -> Position {
    bytes.fold(start, |Position { line, column, .. }, at| match ends_line(text, at) {
        true => Position::new(line + 1, 1),
        false => Position::new(line, column + usize::from(text.is_char_boundary(at))),
    })
}
