//! A whole document in memory.
//!
//! Unlike a [`Value`](anno_core::Value), a [`Tree`] keeps the order of its keys, keys that are given
//! twice, the digits of its numbers and the offset of everything, so the reading rules can judge it as
//! they would the text. It is one flat list, so no depth of nesting can overflow the stack when it drops.
//!
//! To read, a format fills a [`Builder`] and hands a [`TreeSource`] to the driver. To write, it has the
//! driver fill a [`TreeSink`] and prints the [`Node`]s.

mod builder;
mod sink;
mod source;

use std::ops::Range;

use anno_core::read::Token;

pub use builder::Builder;
pub use sink::TreeSink;
pub use source::TreeSource;

/// A document: one value, with all that it holds.
pub struct Tree {
    /// The entries of each table stand together, and the root stands last.
    entries: Vec<Entry>,
    /// Every string, end to end.
    strings: String,
}

struct Entry {
    key: Content,
    key_offset: usize,
    value: Content,
    value_offset: usize,
}

enum Content {
    /// A token that borrows nothing.
    Plain(Token<'static>),
    F32(f32),
    /// A range of `Tree::strings`.
    Digits(Range<usize>),
    /// A range of `Tree::strings`.
    Str(Range<usize>),
    /// The sort of table, and its range of `Tree::entries`.
    Table(Token<'static>, Range<usize>),
}

impl Tree {
    /// The value that holds all others.
    pub fn root(&self) -> Node<'_> {
        Node { tree: self, index: self.entries.len() - 1 }
    }

    fn token(&self, content: &Content) -> Token<'_> {
        match content {
            Content::Plain(token) | Content::Table(token, _) => *token,
            Content::F32(value) => Token::Float((*value).into()),
            Content::Digits(range) => Token::Digits(&self.strings[range.clone()]),
            Content::Str(range) => Token::Str(&self.strings[range.clone()]),
        }
    }
}

/// One value of a [`Tree`], with its key.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    tree: &'a Tree,
    index: usize,
}

impl<'a> Node<'a> {
    fn entry(self) -> &'a Entry {
        &self.tree.entries[self.index]
    }

    /// The key in a map, or the index in a list.
    pub fn key(self) -> Token<'a> {
        self.tree.token(&self.entry().key)
    }

    /// The scalar, or the sort of table. A map is a [`Token::Table`] if any of its keys is not a string.
    pub fn token(self) -> Token<'a> {
        self.tree.token(&self.entry().value)
    }

    /// The float, if it was written as an `f32`.
    pub fn as_f32(self) -> Option<f32> {
        if let Content::F32(value) = self.entry().value { Some(value) } else { None }
    }

    /// The entries of a table, in order. A scalar has none.
    pub fn children(self) -> impl ExactSizeIterator<Item = Self> + Clone {
        self.child_range().map(move |index| Self { index, ..self })
    }

    fn child_range(self) -> Range<usize> {
        if let Content::Table(_, range) = &self.entry().value { range.clone() } else { 0..0 }
    }
}
