//! Reads a content file without its comments: the keys that begin with `//`, at any depth.
//!
//! A struct passes over such keys by itself. But a content file is read as a free-form value, before it is known
//! which of its tables are structs. Comments cannot be removed afterwards, since a table may repeat the key `//`.

use anno_core::read::{Cursor, Order, Source, Token};
use anno_core::{Position, Problem};

/// A text's source, without the entries that are comments.
pub(super) struct WithoutComments<'a> {
    source: &'a mut dyn Source,
    /// Copies of the current key and of a syntax error, since a token borrows `source`.
    key: Vec<u8>,
    fault: Option<Problem>,
}

impl<'a> WithoutComments<'a> {
    pub(super) fn new(source: &'a mut dyn Source) -> Self {
        Self { source, key: Vec::new(), fault: None }
    }

    /// Moves past the current value of the table `outer`. The error is a syntax error and its offset.
    fn skip_value(&mut self, outer: Cursor) -> Result<(), (Box<Problem>, usize)> {
        let mut open = Vec::new();
        loop {
            let fault = match self.source.value() {
                Token::Broken(problem) => Some(problem.clone()),
                Token::List | Token::Map | Token::Table => {
                    let mut cursor = outer;
                    cursor.seen = 0;
                    let fault = self.source.open(&mut cursor, Order::Any).err().cloned();
                    open.push(cursor);
                    fault
                }
                _ => None,
            };
            if let Some(problem) = fault {
                return Err((problem.into(), self.source.offset().unwrap_or(0)));
            }
            loop {
                let Some(cursor) = open.last_mut() else { return Ok(()) };
                match self.source.entry(cursor) {
                    Some(Token::Broken(problem)) => return Err((problem.clone().into(), cursor.entry)),
                    Some(_) => break cursor.seen += 1,
                    None => _ = open.pop(),
                }
            }
        }
    }
}

impl Source for WithoutComments<'_> {
    fn entry(&mut self, cursor: &mut Cursor) -> Option<Token<'_>> {
        loop {
            match self.source.entry(cursor)? {
                Token::Int(index) => return Some(Token::Int(index)),
                Token::Str(key) => key.as_bytes().clone_into(&mut self.key),
                Token::Bytes(key) => key.clone_into(&mut self.key),
                Token::Broken(problem) => return Some(Token::Broken(self.fault.insert(problem.clone()))),
                other => unreachable!("JSON and TOML have no such key as {other:?}"),
            }
            if !self.key.starts_with(b"//") {
                return Some(Token::Bytes(&self.key));
            }
            cursor.seen += 1;
            if let Err((problem, offset)) = self.skip_value(*cursor) {
                cursor.entry = offset;
                return Some(Token::Broken(self.fault.insert(*problem)));
            }
        }
    }

    fn value(&mut self) -> Token<'_> {
        self.source.value()
    }

    fn open(&mut self, cursor: &mut Cursor, order: Order) -> Result<(), &Problem> {
        self.source.open(cursor, order)
    }

    fn key(&mut self, cursor: &Cursor) -> Token<'_> {
        self.source.key(cursor)
    }

    fn mark(&self) -> usize {
        self.source.mark()
    }

    fn rewind(&mut self, mark: usize) {
        self.source.rewind(mark);
    }

    fn offset(&self) -> Option<usize> {
        self.source.offset()
    }

    fn locate(&mut self, offset: usize) -> Option<Position> {
        self.source.locate(offset)
    }

    fn end(&mut self) -> Result<(), &Problem> {
        self.source.end()
    }
}
