//! Text from a mod's files.

use std::ops::Range;

/// Lines are counted block by block, so that a file of nothing but line ends needs no huge index.
const BLOCK: usize = 1024;

/// A file's text with `\n` line ends.
#[doc(hidden)]
pub struct Text {
    pub text: String,
    /// How many lines end before each block, and in the whole text.
    ends_before: Vec<usize>,
}

fn line_ends(bytes: &[u8]) -> impl Iterator<Item = usize> {
    (0..bytes.len()).filter(|&at| bytes[at] == b'\n')
}

impl Text {
    pub(crate) fn new(text: String) -> Self {
        let mut ends_before = vec![0];
        for (number, block) in text.as_bytes().chunks(BLOCK).enumerate() {
            ends_before.push(ends_before[number] + line_ends(block).count());
        }
        Self { text, ends_before }
    }

    /// The line, counted from 1, that holds a byte.
    pub fn line_of(&self, byte: usize) -> Option<usize> {
        let in_block = self.text.as_bytes().get(byte / BLOCK * BLOCK..byte)?;
        Some(1 + self.ends_before[byte / BLOCK] + line_ends(in_block).count())
    }

    /// The bytes of a line, without its end.
    pub(crate) fn line(&self, number: usize) -> Option<Range<usize>> {
        let start = if number == 1 { 0 } else { self.end_of(number.checked_sub(1)?)? + 1 };
        Some(start..self.end_of(number).unwrap_or(self.text.len()))
    }

    fn end_of(&self, line: usize) -> Option<usize> {
        let block = self.ends_before.partition_point(|&ends| ends < line).checked_sub(1)?;
        let rest = self.text.as_bytes().get(block * BLOCK..)?;
        Some(block * BLOCK + line_ends(rest).nth(line - 1 - self.ends_before[block])?)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_found_across_blocks() {
        let lines: Vec<_> = [0, 1022, 0, 0, 3000, 5, 1024, 0].map(|length| "x".repeat(length)).into();
        let text = Text::new(lines.join("\n"));
        for (number, line) in (1..).zip(&lines) {
            let bytes = text.line(number).unwrap();
            assert_eq!(&text.text[bytes.clone()], line);
            assert_eq!([text.line_of(bytes.start), text.line_of(bytes.end)], [Some(number); 2]);
        }
        assert_eq!((text.line(0), text.line(9), text.line_of(9999)), (None, None, None));
    }
}
