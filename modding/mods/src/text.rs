//! Text from a mod's files.

use std::ops::Range;

use anno_backend::Lines;

/// A file's text with `\n` line ends, and the index of its lines.
#[doc(hidden)]
pub struct Text {
    pub text: String,
    lines: Lines,
}

impl Text {
    pub(crate) fn new(text: String) -> Self {
        Self { text, lines: Lines::default() }
    }

    /// The line, counted from 1, that holds a byte.
    pub fn line_of(&self, byte: usize) -> Option<usize> {
        (byte <= self.text.len()).then(|| self.lines.locate(&self.text, byte).line)
    }

    /// The bytes of a line, without its end.
    pub(crate) fn line(&self, number: usize) -> Option<Range<usize>> {
        self.lines.line(&self.text, number)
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
        let lines: Vec<_> = [0, 127, 0, 0, 1500, 5, 256, 0].map(|length| "é".repeat(length)).into();
        let text = Text::new(lines.join("\n"));
        for (number, line) in (1..).zip(&lines) {
            let bytes = text.line(number).unwrap();
            assert_eq!(&text.text[bytes.clone()], line);
            assert_eq!([text.line_of(bytes.start), text.line_of(bytes.end)], [Some(number); 2]);
        }
        assert_eq!((text.line(0), text.line(9), text.line_of(9999)), (None, None, None));
    }
}
