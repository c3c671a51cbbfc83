//! The [`Source`] over JSON text. A mark is a byte offset.
//!
//! serde_json's parser pushes values at a visitor, cannot go back, and rounds numbers before their
//! type is known. So this finds the tokens itself, and leaves escapes to serde_json.

mod direct;

use anno_backend::{Lines, without_byte_order_mark};
use anno_core::__private::read::{FieldsJob, ItemsJob};
use anno_core::read::{Cursor, Order, Source, Token};
use anno_core::{Position, Problem, ProblemKind};

use crate::escape::explain_escapes;
use crate::number::{is_short_decimal, short_number};
use crate::text::{plain_len, window_at};

const NOT_A_NUMBER: &str = "this is not a JSON number; write it like 7, -0.5 or 1e6";

pub(crate) struct JsonSource<'a> {
    text: &'a str,
    /// At the first byte of the current value, or just after the last one taken.
    at: usize,
    /// Where the last value or fault begins.
    last: usize,
    unescaped: String,
    fault: Option<Problem>,
    lines: Lines,
}

impl<'a> JsonSource<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let text = without_byte_order_mark(text);
        let mut source =
            Self { text, at: 0, last: 0, unescaped: String::new(), fault: None, lines: Lines::default() };
        source.skip_blank();
        source
    }

    #[inline(always)]
    fn byte(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    /// Moves past white space and comments, and gives the byte after them.
    fn skip_blank(&mut self) -> Option<u8> {
        loop {
            let rest = &self.text.as_bytes()[self.at..];
            self.at += match rest {
                [b' ' | b'\t' | b'\r' | b'\n', ..] => 1,
                [b'/', b'/', ..] => rest.iter().take_while(|byte| !matches!(byte, b'\r' | b'\n')).count(),
                [b'/', b'*', ..] if let Some(len) = self.text[self.at + 2..].find("*/") => len + 4,
                _ => return rest.first().copied(),
            };
        }
    }

    #[cold]
    fn fault(&mut self, message: String) -> &Problem {
        self.last = self.at;
        self.fault.insert(Problem::new(ProblemKind::Syntax, message))
    }

    #[cold]
    fn expected(&mut self, expected: &str) -> &Problem {
        let rest = &self.text[self.at..];
        let word = rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or("");
        let found = match rest.chars().next() {
            None => "the end of the text".into(),
            Some(_) if rest.starts_with("/*") => "a comment that is never closed".into(),
            Some('\0') => "a zero byte; if the file is UTF-16, save it as UTF-8".into(),
            Some(quote @ ('\'' | '‘' | '’' | '“' | '”')) => {
                format!("{quote}; JSON needs straight double quotes")
            }
            Some('`') => "a backtick".into(),
            Some(_) if word == "Infinity" => "`Infinity`, which needs double quotes".into(),
            Some(c) if word.is_empty() && c.is_ascii_graphic() => format!("`{c}`"),
            Some(c) if word.is_empty() => format!("the character U+{:04X}", u32::from(c)),
            Some(_) => format!("`{}`", &word[..word.floor_char_boundary(40)]),
        };
        self.fault(format!("expected {expected}, found {found}"))
    }

    /// Takes the string that starts at the current quote.
    #[inline(never)]
    fn string(&mut self) -> Token<'_> {
        let (bytes, start) = (self.text.as_bytes(), self.at + 1);
        let end = start + plain_len(&bytes[start..]);
        if bytes.get(end) != Some(&b'"') {
            return self.escaped_string(end);
        }
        self.at = end + 1;
        Token::Str(&self.text[start..end])
    }

    #[cold]
    fn escaped_string(&mut self, mut end: usize) -> Token<'_> {
        let bytes = self.text.as_bytes();
        while bytes.get(end) == Some(&b'\\') && end + 1 < bytes.len() {
            end += 2 + plain_len(&bytes[end + 2..]);
        }
        let message = match bytes.get(end) {
            Some(b'"') if let Ok(text) = serde_json::from_str(&self.text[self.at..=end]) => {
                (self.unescaped, self.at) = (text, end + 1);
                return Token::Str(&self.unescaped);
            }
            Some(b'"') => &explain_escapes(&self.text[self.at..end]),
            None | Some(b'\\' | b'\r' | b'\n') => {
                r"this string has no closing quote on its line; write a line break as \n"
            }
            Some(_) => r"this string has a control character; write a tab as \t",
        };
        Token::Broken(self.fault(message.into()))
    }

    #[inline(always)]
    fn number(&mut self) -> Token<'_> {
        let window = window_at(self.text.as_bytes(), self.at);
        let Some((token, len)) = window.and_then(short_number) else { return self.any_number() };
        self.at += len;
        token
    }

    #[inline(never)]
    fn any_number(&mut self) -> Token<'_> {
        let (bytes, start) = (self.text.as_bytes(), self.at);
        let mut end = start + usize::from(bytes[start] == b'-');
        let mut valid = !matches!(bytes[end..], [b'0', b'0'..=b'9', ..]);
        let mut take_digits = |end: &mut usize| {
            let count = bytes[*end..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            valid &= count > 0;
            *end += count;
        };
        take_digits(&mut end);
        if bytes.get(end) == Some(&b'.') {
            end += 1;
            take_digits(&mut end);
        }
        if let Some(b'e' | b'E') = bytes.get(end) {
            end += 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-')));
            take_digits(&mut end);
        }
        if !valid {
            return Token::Broken(self.fault(NOT_A_NUMBER.into()));
        }
        self.at = end;
        let digits = &self.text[start..end];
        // These are the tokens that `short_number` gives. It declines near the end of the text, and a
        // message must quote a number in the same way there.
        match digits.parse() {
            Ok(0) if digits == "-0" => Token::Float(-0.0),
            Ok(integer) => Token::Int(integer),
            _ if is_short_decimal(digits) => digits.parse().map_or(Token::Digits(digits), Token::Float),
            _ => Token::Digits(digits),
        }
    }

    #[inline]
    fn take(&mut self, word: &str) -> bool {
        let found = self.text.as_bytes()[self.at..].starts_with(word.as_bytes());
        self.at += if found { word.len() } else { 0 };
        found
    }

    #[inline(never)]
    fn word(&mut self) -> Token<'_> {
        match () {
            () if self.take("true") => Token::Bool(true),
            () if self.take("false") => Token::Bool(false),
            () if self.take("null") => Token::Null,
            () if matches!(self.byte(), Some(b'+' | b'.')) => Token::Broken(self.fault(NOT_A_NUMBER.into())),
            () => Token::Broken(self.expected("a value")),
        }
    }

    /// Skips a comma and the usual indentation, without moving. Gives the offset after them, and whether
    /// an entry may begin there: it must be the table's first or follow a comma.
    #[inline(always)]
    fn next_in_table(&self, cursor: &Cursor) -> (usize, bool) {
        let bytes = self.text.as_bytes();
        let has_comma = cursor.seen > 0 && bytes.get(self.at) == Some(&b',');
        (past_indentation(bytes, self.at + usize::from(has_comma)), has_comma || cursor.seen == 0)
    }

    /// Where the next entry begins and its first bytes, if only a comma and the usual indentation lead to it.
    #[inline(always)]
    fn next_window<const N: usize>(&self, cursor: &Cursor) -> Option<(usize, &'a [u8; N])> {
        let bytes = self.text.as_bytes();
        let (at, window) = match cursor.seen {
            0 => (self.at, window_at::<N>(bytes, self.at)?),
            _ => match bytes.get(self.at..)?.get(..=N)? {
                [b',', window @ ..] => (self.at + 1, window.first_chunk()?),
                _ => return None,
            },
        };
        if window[0] > b' ' {
            return Some((at, window));
        }
        let at = past_indentation(bytes, at);
        Some((at, window_at(bytes, at)?))
    }

    /// [`Source::entry`] for a key with no escapes, or a list's item, after at most the usual indentation.
    #[inline(never)]
    fn spaced_entry(&mut self, cursor: &mut Cursor) -> Option<Token<'_>> {
        let bytes = self.text.as_bytes();
        let (at, may_begin) = self.next_in_table(cursor);
        match (bytes[cursor.start], bytes.get(at).copied().unwrap_or(0)) {
            (b'{', b'"') if may_begin => {
                let len = plain_len(&bytes[at + 1..]);
                if let Some(gap) = gap_after_key(&bytes[at + 1 + len..]) {
                    (cursor.entry, self.at) = (at, at + 1 + len + gap);
                    return Some(Token::Bytes(&bytes[at + 1..][..len]));
                }
            }
            (b'{', b'}') | (b'[', b']') => {
                self.at = at + 1;
                return None;
            }
            (b'[', next) if may_begin && starts_value(next) => {
                (self.at, cursor.entry) = (at, at);
                return Some(Token::Int(cursor.seen as i64));
            }
            _ => {}
        }
        self.any_entry(cursor)
    }

    /// [`Source::entry`] for any spacing, comments, escapes and faults.
    #[inline(never)]
    fn any_entry(&mut self, cursor: &mut Cursor) -> Option<Token<'_>> {
        let is_list = self.text.as_bytes()[cursor.start] == b'[';
        let close = Some(if is_list { b']' } else { b'}' });
        let mut next = self.skip_blank();
        if cursor.seen > 0 && next != close {
            if next != Some(b',') {
                return Some(self.broken(cursor, if is_list { "`,` or `]`" } else { "`,` or `}`" }));
            }
            self.at += 1;
            next = self.skip_blank();
        }
        if next == close {
            self.at += 1;
            return None;
        }
        cursor.entry = self.at;
        Some(if is_list { Token::Int(cursor.seen as i64) } else { self.any_key(cursor) })
    }

    fn any_key(&mut self, cursor: &mut Cursor) -> Token<'_> {
        if self.byte() != Some(b'"') {
            return self.broken(cursor, "a key in double quotes, or `}`");
        }
        if let Token::Broken(_) = self.string() {
            return self.string();
        }
        if self.skip_blank() != Some(b':') {
            return self.broken(cursor, "`:` after the key");
        }
        self.at += 1;
        self.skip_blank();
        self.key(cursor)
    }

    #[cold]
    fn broken(&mut self, cursor: &mut Cursor, expected: &str) -> Token<'_> {
        cursor.entry = self.at;
        Token::Broken(self.expected(expected))
    }
}

/// How far it is from the `":` that `bytes` begins with to the value, if no more than a space is between them.
#[inline(always)]
fn gap_after_key(bytes: &[u8]) -> Option<usize> {
    let [quote, colon, first, second] = *bytes.first_chunk()?;
    if [quote, colon] != *b"\":" {
        None
    } else if starts_value(first) {
        Some(2)
    } else {
        (first == b' ' && starts_value(second)).then_some(3)
    }
}

/// Whether this byte is neither white space nor the start of a comment.
#[inline(always)]
fn starts_value(byte: u8) -> bool {
    const STARTS: [bool; 256] = {
        let (mut starts, mut byte) = ([false; 256], b' ' as usize + 1);
        while byte < 256 {
            starts[byte] = byte != b'/' as usize;
            byte += 1;
        }
        starts
    };
    STARTS[usize::from(byte)]
}

/// Moves past one line break and the spaces after it, eight at a time.
#[inline(always)]
fn past_indentation(bytes: &[u8], mut at: usize) -> usize {
    match bytes.get(at) {
        Some(b' ' | b'\n') => at += 1,
        _ => return at,
    }
    while let Some(chunk) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        let others = u64::from_le_bytes(*chunk) ^ u64::from_le_bytes([b' '; 8]);
        if others != 0 {
            return at + others.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    at
}

impl Source for JsonSource<'_> {
    fn value(&mut self) -> Token<'_> {
        self.last = self.at;
        match self.byte() {
            Some(b'"') => self.string(),
            Some(b'-' | b'0'..=b'9') => self.number(),
            Some(b'{') => Token::Map,
            Some(b'[') => Token::List,
            _ => self.word(),
        }
    }

    #[inline(always)]
    fn open(&mut self, cursor: &mut Cursor, _: Order) -> Result<(), &Problem> {
        cursor.start = self.at;
        self.at += 1;
        Ok(())
    }

    fn entry(&mut self, cursor: &mut Cursor) -> Option<Token<'_>> {
        let bytes = self.text.as_bytes();
        let at = match (bytes.get(cursor.start), bytes.get(self.at..)) {
            (Some(b'{'), Some([b'}', ..])) | (Some(b'['), Some([b']', ..])) => {
                self.at += 1;
                return None;
            }
            (Some(b'['), Some(&[next, ..])) if cursor.seen == 0 && starts_value(next) => self.at,
            (Some(b'['), Some(&[b',', next, ..]))
                if cursor.seen > 0 && starts_value(next) && next != b']' =>
            {
                self.at + 1
            }
            _ => return self.spaced_entry(cursor),
        };
        (self.at, cursor.entry) = (at, at);
        Some(Token::Int(cursor.seen as i64))
    }

    fn key(&mut self, cursor: &Cursor) -> Token<'_> {
        if self.text.as_bytes()[cursor.start] == b'[' {
            return Token::Int(cursor.seen as i64 - 1);
        }
        let resume = std::mem::replace(&mut self.at, cursor.entry);
        let start = cursor.entry + 1;
        let len = plain_len(&self.text.as_bytes()[start..]);
        let is_plain = self.text.as_bytes()[start + len] == b'"';
        if !is_plain {
            self.escaped_string(start + len);
        }
        self.at = resume;
        Token::Str(if is_plain { &self.text[start..start + len] } else { &self.unescaped })
    }

    fn mark(&self) -> usize {
        self.at
    }

    fn rewind(&mut self, mark: usize) {
        self.at = mark;
    }

    fn take_null(&mut self) -> bool {
        self.byte() == Some(b'n') && self.take("null")
    }

    fn offset(&self) -> Option<usize> {
        Some(self.last)
    }

    fn locate(&mut self, offset: usize) -> Option<Position> {
        Some(self.lines.locate(self.text, offset))
    }

    fn end(&mut self) -> Result<(), &Problem> {
        match self.skip_blank() {
            None => Ok(()),
            Some(_) => Err(self.expected("nothing after the value")),
        }
    }

    fn __fields(&mut self, job: &mut FieldsJob<'_, '_>) -> Option<bool> {
        job.run(self)
    }

    fn __items(&mut self, job: &mut ItemsJob<'_>) -> Option<bool> {
        job.run(self)
    }
}
