//! The [`Sink`] that writes a value into a [`Tree`].

use anno_core::Segment;
use anno_core::read::Token;
use anno_core::visit::Int;
use anno_core::write::Sink;

use super::{Builder, Tree};

/// Gathers what the writing rules send into a [`Tree`]. `INFINITY` is [`Sink::HAS_INFINITY`].
pub struct TreeSink<const INFINITY: bool> {
    builder: Builder,
    check_wide: fn(Int) -> Result<(), String>,
}

impl<const INFINITY: bool> TreeSink<INFINITY> {
    /// `check_wide` judges each integer that is no `i64`. One that passes becomes [`Token::Digits`].
    pub fn new(check_wide: fn(Int) -> Result<(), String>) -> Self {
        Self { builder: Builder::default(), check_wide }
    }

    /// All that was written.
    pub fn finish(self) -> Tree {
        self.builder.finish()
    }

    fn put(&mut self, token: Token<'_>) {
        self.builder.value(token, 0);
    }
}

impl<const INFINITY: bool> Sink for TreeSink<INFINITY> {
    const HAS_INFINITY: bool = INFINITY;

    fn null(&mut self) {
        self.put(Token::Null);
    }

    fn bool(&mut self, value: bool) {
        self.put(Token::Bool(value));
    }

    fn int(&mut self, value: Int) -> Result<(), String> {
        match value.to_i64() {
            Some(value) => self.put(Token::Int(value)),
            None => {
                (self.check_wide)(value)?;
                self.put(Token::Digits(&value.to_string()));
            }
        }
        Ok(())
    }

    fn f32(&mut self, value: f32) {
        self.builder.f32(value);
    }

    fn f64(&mut self, value: f64) {
        self.put(Token::Float(value));
    }

    fn str(&mut self, value: &str) {
        self.put(Token::Str(value));
    }

    fn begin_list(&mut self) {
        self.put(Token::List);
    }

    fn end_list(&mut self) {
        self.builder.close();
    }

    fn begin_map(&mut self) {
        self.put(Token::Map);
    }

    fn key(&mut self, key: Segment<'_>) -> Result<(), String> {
        self.builder.key(key.into(), 0);
        Ok(())
    }

    fn end_map(&mut self) {
        self.builder.close();
    }
}
