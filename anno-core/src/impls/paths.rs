//! `PathBuf`, which backends see as its text, with no change to its separators.

use std::path::PathBuf;

use crate::Reflect;
use crate::erased::View;
use crate::read::Reader;
use crate::shape::{Kind, Mode, Shape};
use crate::visit::Visitor;

const NOT_TEXT: &str = "this path is not valid UTF-8, so it cannot be written";

impl Reflect for PathBuf {
    const SHAPE: &'static Shape = &Shape::new::<Self>("PathBuf", Kind::String);

    fn __read(reader: &mut Reader<'_>, _: Mode) -> Option<Self> {
        reader.text(Self::SHAPE, |text| Ok(text.into()))
    }

    fn __visit<V: Visitor>(&self, visitor: &mut V) {
        match self.to_str() {
            Some(text) => visitor.str(text),
            None => visitor.__unwritable(NOT_TEXT),
        }
    }

    fn __view(&self) -> View<'_> {
        self.to_str().map_or(View::Unwritable(NOT_TEXT), View::Str)
    }
}
