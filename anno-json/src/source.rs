//! A cursor over JSON text.
//!
//! serde_json's parser pushes values at a visitor, cannot go back, and rounds numbers before their
//! type is known. So this finds the tokens itself, and leaves escapes to serde_json.

use anno_backend::{Lines, without_byte_order_mark};
use anno_core::read::{Cursor, Order, Source, Token};
use anno_core::shape::Field;
use anno_core::{Position, Problem, ProblemKind};

use crate::escape::explain_escapes;
use crate::number::{is_short_decimal, short_number};
use crate::text::{plain_len, starts_with_key};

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
        let window = self.text.as_bytes().get(self.at..).and_then(<[u8]>::first_chunk);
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

    /// Moves to the value after the `":` at `key_end`, if no more than a space is between them.
    #[inline(always)]
    fn past_key(&mut self, key_end: usize) -> bool {
        self.at = match self.text.as_bytes().get(key_end..key_end + 4) {
            Some(&[b'"', b':', next, _]) if starts_value(next) => key_end + 2,
            Some(&[b'"', b':', b' ', next]) if starts_value(next) => key_end + 3,
            _ => return false,
        };
        true
    }

    /// [`Source::take_key`] for indented text.
    #[inline(never)]
    fn take_spaced_key(&mut self, cursor: &mut Cursor, field: &Field) -> bool {
        let (at, may_begin) = self.next_in_table(cursor);
        let taken = may_begin
            && matches!(self.text.as_bytes().get(at..), Some([b'"', rest @ ..]) if starts_with_key(rest, field))
            && self.past_key(at + 1 + field.key().len());
        if taken {
            cursor.entry = at;
        }
        taken
    }

    /// [`Source::entry`] for a key with no escapes, or a list's item, after at most the usual indentation.
    #[inline(never)]
    fn spaced_entry(&mut self, cursor: &mut Cursor) -> Option<Token<'_>> {
        let bytes = self.text.as_bytes();
        let (at, may_begin) = self.next_in_table(cursor);
        match (bytes[cursor.start], bytes.get(at).copied().unwrap_or(0)) {
            (b'{', b'"') if may_begin => {
                let len = plain_len(&bytes[at + 1..]);
                if self.past_key(at + 1 + len) {
                    cursor.entry = at;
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

/// Whether this byte is neither white space nor the start of a comment.
#[inline(always)]
fn starts_value(byte: u8) -> bool {
    byte > b' ' && byte != b'/'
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

    fn take_key(&mut self, cursor: &mut Cursor, field: &Field) -> bool {
        // With no white space, one window holds the comma, the key and the first byte of the value.
        let (start, lead) = if cursor.seen == 0 { (cursor.start, *b"{\"") } else { (self.at, *b",\"") };
        if let Some(window) = self.text.as_bytes().get(start..).and_then(<[u8]>::first_chunk::<40>)
            && let len @ ..=32 = field.key().len()
            && window[..2] == lead
            && window[2 + len..][..2] == *b"\":"
            && starts_value(window[4 + len])
            && starts_with_key(&window[2..], field)
        {
            (cursor.entry, self.at) = (start + 1, start + 4 + len);
            return true;
        }
        self.take_spaced_key(cursor, field)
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
}
