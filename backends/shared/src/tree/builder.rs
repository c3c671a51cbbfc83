//! Builds a [`Tree`] without recursion. A table's entries wait on a stack until the table is closed.

use anno_core::read::Token;

use super::{Content, Entry, Tree};

/// Makes a [`Tree`] of keys and values that arrive in the document's order.
#[derive(Default)]
pub struct Builder {
    /// The entries of the tables that are closed.
    entries: Vec<Entry>,
    strings: String,
    /// The entries of the open tables. Each table stands just before its own.
    pending: Vec<Entry>,
    /// The index in `pending` of each open table.
    open: Vec<usize>,
    next_key: Option<(Content, usize)>,
}

impl Builder {
    /// Gives the key of a map's next value, and where it begins in the text.
    pub fn key(&mut self, key: Token<'_>, offset: usize) {
        self.next_key = Some((self.keep(key), offset));
    }

    /// Adds a scalar, or opens a [`Token::List`] or a [`Token::Map`].
    pub fn value(&mut self, value: Token<'_>, offset: usize) {
        let content = self.keep(value);
        self.push(content, offset);
        if let Token::List | Token::Map = value {
            self.open.push(self.pending.len() - 1);
        }
    }

    pub(super) fn f32(&mut self, value: f32) {
        self.push(Content::F32(value), 0);
    }

    /// Takes back the value that was just added or closed, and makes it the key of the next.
    pub fn turn_into_key(&mut self) {
        self.next_key = self.pending.pop().map(|entry| (entry.value, entry.value_offset));
    }

    /// Closes the innermost table.
    pub fn close(&mut self) {
        let Some(table) = self.open.pop() else { return };
        let start = self.entries.len();
        self.entries.extend(self.pending.drain(table + 1..));
        let sort = match self.pending[table].value {
            Content::Plain(Token::List) => Token::List,
            _ if self.entries[start..].iter().all(|entry| matches!(entry.key, Content::Str(_))) => Token::Map,
            _ => Token::Table,
        };
        self.pending[table].value = Content::Table(sort, start..self.entries.len());
    }

    /// Takes back the innermost table, and leaves its key for the next value.
    pub fn discard_table(&mut self) {
        if let Some(table) = self.open.pop() {
            self.next_key = self.pending.drain(table..).next().map(|entry| (entry.key, entry.key_offset));
        }
    }

    /// How many tables are open.
    pub fn depth(&self) -> usize {
        self.open.len()
    }

    /// Closes whatever is still open. With no value at all, the root is null.
    pub fn finish(mut self) -> Tree {
        while self.depth() > 0 {
            self.close();
        }
        if self.pending.is_empty() {
            self.value(Token::Null, 0);
        }
        self.entries.append(&mut self.pending);
        Tree { entries: self.entries, strings: self.strings }
    }

    fn push(&mut self, value: Content, value_offset: usize) {
        let (key, key_offset) = self.next_key.take().unwrap_or_else(|| {
            let index = self.open.last().map_or(0, |table| self.pending.len() - table - 1);
            (Content::Plain(Token::Int(index as i64)), value_offset)
        });
        self.pending.push(Entry { key, key_offset, value, value_offset });
    }

    fn keep(&mut self, token: Token<'_>) -> Content {
        let mut store = |text: &str| {
            self.strings.push_str(text);
            self.strings.len() - text.len()..self.strings.len()
        };
        Content::Plain(match token {
            Token::Str(text) => return Content::Str(store(text)),
            Token::Digits(digits) => return Content::Digits(store(digits)),
            Token::Null => Token::Null,
            Token::Bool(value) => Token::Bool(value),
            Token::Int(value) => Token::Int(value),
            Token::Float(value) => Token::Float(value),
            Token::List => Token::List,
            Token::Map => Token::Map,
            Token::Other(what) => Token::Other(what),
            _ => unreachable!("no format puts {token:?} in a tree"),
        })
    }
}
