//! The [`Source`] that reads a [`Tree`](super::Tree).

use anno_core::read::{Cursor, Order, Source, Token};
use anno_core::{Position, Problem};

use super::Node;

/// Presents a [`Node`] to the reading driver. A mark is the index of an entry.
///
/// It does not claim [`Source::is_tree`], so values that no field reads count against the limits, as
/// they do in JSON.
pub struct TreeSource<'a> {
    current: Node<'a>,
    /// The offset of the last value that was taken.
    last_offset: usize,
    locate: Option<Box<dyn FnMut(usize) -> Position + 'a>>,
    cut_short: Option<Problem>,
}

impl<'a> TreeSource<'a> {
    /// A source whose problems have paths and no positions.
    pub fn new(root: Node<'a>) -> Self {
        Self { current: root, last_offset: 0, locate: None, cut_short: None }
    }

    /// Gives problems the lines and columns of `text`, which the tree's offsets count in.
    #[cfg(feature = "text")]
    #[must_use]
    pub fn in_text(self, text: &'a str) -> Self {
        let lines = crate::Lines::default();
        Self { locate: Some(Box::new(move |offset| lines.locate(text, offset))), ..self }
    }

    /// Fails the read with `problem`, for a tree that holds only the start of its input. A limit that
    /// the driver meets on the way is reported instead, since it has a path.
    #[must_use]
    pub fn cut_short(self, problem: Option<Problem>) -> Self {
        Self { cut_short: problem, ..self }
    }

    fn node(&self, index: usize) -> Node<'a> {
        Node { index, ..self.current }
    }
}

impl Source for TreeSource<'_> {
    fn value(&mut self) -> Token<'_> {
        self.last_offset = self.current.entry().value_offset;
        self.current.token()
    }

    fn open(&mut self, cursor: &mut Cursor, _: Order) -> Result<(), &Problem> {
        cursor.start = self.mark();
        cursor.len = Some(self.current.child_range().len());
        Ok(())
    }

    fn entry(&mut self, cursor: &mut Cursor) -> Option<Token<'_>> {
        self.current = self.node(self.node(cursor.start).child_range().nth(cursor.seen)?);
        cursor.entry = self.current.entry().key_offset;
        Some(self.current.key())
    }

    fn key(&mut self, cursor: &Cursor) -> Token<'_> {
        let index = self.node(cursor.start).child_range().nth(cursor.seen.saturating_sub(1));
        index.map_or(Token::Null, |index| self.node(index).key())
    }

    fn mark(&self) -> usize {
        self.current.index
    }

    fn rewind(&mut self, mark: usize) {
        self.current.index = mark;
    }

    fn offset(&self) -> Option<usize> {
        self.locate.as_ref().map(|_| self.last_offset)
    }

    fn locate(&mut self, offset: usize) -> Option<Position> {
        self.locate.as_mut().map(|locate| locate(offset))
    }

    fn end(&mut self) -> Result<(), &Problem> {
        self.cut_short.as_ref().map_or(Ok(()), Err)
    }
}
