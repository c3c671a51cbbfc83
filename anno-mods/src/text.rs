//! Text from a mod's files.

use std::ops::Range;

/// A file's text with `\n` line ends, and where its lines start.
pub(crate) struct Text {
    pub(crate) text: String,
    line_starts: Vec<usize>,
}

impl Text {
    pub(crate) fn new(text: String) -> Self {
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { text, line_starts }
    }

    /// The line, counted from 1, that holds a byte.
    pub(crate) fn line_of(&self, byte: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= byte)
    }

    /// The bytes of a line, without its end.
    pub(crate) fn line(&self, number: usize) -> Option<Range<usize>> {
        let start = *self.line_starts.get(number.checked_sub(1)?)?;
        Some(start..self.line_starts.get(number).map_or(self.text.len(), |next| next - 1))
    }
}

/// Turns a file into text with `\n` line ends. Also gives the first line that is not valid, if any.
pub(crate) fn decode(bytes: &[u8]) -> (String, Option<usize>) {
    let (text, _, is_broken) = encoding_rs::UTF_8.decode(bytes);
    let text =
        if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() };
    let broken = if is_broken {
        text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER))
    } else {
        None
    };
    (text, broken.map(|index| index + 1))
}
