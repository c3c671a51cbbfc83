//! A place in a mod's files.

use std::fmt;
use std::ops::Range;

use anno_core::__private::words::printable;
use anno_core::Position;

use crate::syntax::tokens;
use crate::text::Text;

/// A longer line is named and not quoted.
const LONGEST_QUOTE: usize = 4096;

/// A file, and the line in it where one is known. It displays as `file:line`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cache", derive(anno_derive::Reflect), anno(crate = anno_core))]
pub struct Location {
    pub(super) file: String,
    line_and_column: Option<(usize, usize)>,
    /// The line's text, and the start and end of the bytes to underline.
    pub(super) quote: Option<(String, usize, usize)>,
}

impl Location {
    /// The file's path on disk, which may lead into a zip file. An embedded file is
    /// `__mod__/file.lua`.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line and column.
    pub fn position(&self) -> Option<Position> {
        self.line_and_column.map(|(line, column)| Position::new(line, column))
    }

    #[doc(hidden)]
    pub fn of_file(file: String) -> Self {
        Self { file: printable(file), line_and_column: None, quote: None }
    }

    /// As much of `span` as is on its first line. The file may have changed since the span was
    /// found, so it may not fit.
    pub(crate) fn of_span(file: String, text: &Text, span: Range<usize>) -> Option<Self> {
        let number = text.line_of(span.start)?;
        let bytes = text.line(number)?;
        let line = &text.text[bytes.clone()];
        let marked = span.start - bytes.start..span.end.min(bytes.end) - bytes.start;
        line.get(marked.clone())?;
        let line_and_column = Some((number, line[..marked.start].chars().count() + 1));
        let quote = (line.len() <= LONGEST_QUOTE).then(|| (line.into(), marked.start, marked.end));
        Some(Self { line_and_column, quote, ..Self::of_file(file) })
    }

    /// The string, or the word or number, that begins at a position of a JSON or TOML file.
    pub(crate) fn of_token(file: String, text: &Text, position: Position) -> Option<Self> {
        let bytes = text.line(position.line)?;
        let line = &text.text[bytes.clone()];
        let start =
            line.char_indices().nth(position.column.saturating_sub(1)).map_or(line.len(), |(at, _)| at);
        let length = match tokens(&line[start..]).next() {
            Some(token) if token.text.starts_with(['"', '\'']) => token.span.end,
            _ => line[start..]
                .find(|c: char| !c.is_alphanumeric() && !"+-._".contains(c))
                .unwrap_or(line.len() - start),
        };
        Self::of_span(file, text, bytes.start + start..bytes.start + start + length)
    }

    pub(crate) fn of_line(file: String, text: &Text, number: usize) -> Option<Self> {
        let bytes = text.line(number)?;
        let code = text.text[bytes.clone()].trim_start();
        let start = bytes.end - code.len();
        Self::of_span(file, text, start..start + code.trim_end().len())
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        self.position().map_or(Ok(()), |position| write!(f, ":{}", position.line))
    }
}
