//! Where each value of a file stands, for problems that are found after the file was read.

use std::collections::HashMap;

use anno_core::read::{Cursor, Order, Source, Token, from_source};
use anno_core::{Options, Position, Problem, Segment, Value};

use crate::Lines;

/// A file's text, and the place of every key and value in it.
pub struct Places {
    text: String,
    lines: Lines,
    /// The root comes first.
    entries: Vec<Entry>,
}

#[derive(Default)]
struct Entry {
    key_offset: usize,
    value_offset: usize,
    /// Indices into `Places::entries`. The key of a list's item is its digits.
    children: HashMap<String, usize>,
}

/// The place of a path, or of as much of it as the file has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Found {
    /// Where the key begins. For a list's item and for the root, where the value does.
    pub key: Position,
    /// Where the value begins.
    pub value: Position,
    /// How many steps of the path the file has.
    pub depth: usize,
}

impl Places {
    /// Notes the places in `source`, which reads `text`. What follows a syntax error has none.
    pub fn new(text: &str, source: &mut dyn Source) -> Self {
        let mut recorder =
            OffsetRecorder { source, entries: vec![Entry::default()], open: Vec::new(), current: 0 };
        // The caller has read this text before and has its problems, so only the walk matters.
        drop(from_source::<Value>(&mut recorder, &Options::new()));
        Self { text: text.into(), lines: Lines::default(), entries: recorder.entries }
    }

    /// The text that the positions count in.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Follows `path` as far as it leads. Lists count from 0.
    pub fn find<'a>(&self, path: impl IntoIterator<Item = Segment<'a>>) -> Found {
        let (mut entry, mut depth) = (&self.entries[0], 0);
        for segment in path {
            let child = match segment {
                Segment::Name(name) => entry.children.get(name),
                Segment::Index(index) => entry.children.get(&index.to_string()),
            };
            let Some(&child) = child else { break };
            (entry, depth) = (&self.entries[child], depth + 1);
        }
        let key =
            self.lines.locate(&self.text, if depth == 0 { entry.value_offset } else { entry.key_offset });
        Found { key, value: self.lines.locate(&self.text, entry.value_offset), depth }
    }
}

/// Passes a source on to the reading driver, and notes the offsets that go by.
struct OffsetRecorder<'a> {
    source: &'a mut dyn Source,
    entries: Vec<Entry>,
    /// The entry of each open table.
    open: Vec<usize>,
    current: usize,
}

impl Source for OffsetRecorder<'_> {
    fn value(&mut self) -> Token<'_> {
        // A token borrows its source, so the offset is taken in a first look.
        let mark = self.source.mark();
        self.source.value();
        self.entries[self.current].value_offset = self.source.offset().unwrap_or(0);
        self.source.rewind(mark);
        self.source.value()
    }

    fn open(&mut self, cursor: &mut Cursor, order: Order) -> Result<(), &Problem> {
        self.open.push(self.current);
        self.source.open(cursor, order)
    }

    fn entry(&mut self, cursor: &mut Cursor) -> Option<Token<'_>> {
        let Some(key) = self.source.entry(cursor) else {
            self.current = self.open.pop()?;
            return None;
        };
        let name = match key {
            Token::Int(index) => index.to_string(),
            Token::Str(name) => name.into(),
            Token::Bytes(name) => String::from_utf8_lossy(name).into(),
            _ => return Some(key),
        };
        self.current = self.entries.len();
        self.entries.push(Entry { key_offset: cursor.entry, ..Entry::default() });
        self.entries[*self.open.last()?].children.insert(name, self.current);
        Some(key)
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
}
