//! Bytes to text, and offsets to lines.

use std::borrow::Cow;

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

/// Finds lines and columns in one text. Problems come in the text's order, so it counts on from the
/// last offset that it was asked for.
#[derive(Default)]
pub struct Lines(Option<(usize, Position)>);

impl Lines {
    /// The line and column of a byte offset.
    pub fn locate(&mut self, text: &str, offset: usize) -> Position {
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
