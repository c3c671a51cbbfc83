//! A value that is recorded once, and then handed to Lua functions as often as needed.

use anno_core::visit::Visit;
use anno_core::write::to_sink;
use anno_core::{Options, Report};
use mlua::{Function, Lua, Value};

use crate::raw::{call_with, malformed};
use crate::tape::{Op, Tape};

/// Which part of a recorded enum a function gets.
#[derive(Clone, Copy)]
pub enum Payload {
    /// An empty table.
    Empty,
    /// The whole value.
    Whole,
    /// What stands under this key.
    Under(&'static str),
}

/// The argument of a call. It keeps its memory from one value to the next.
#[derive(Default)]
pub struct Argument(Tape);

impl Argument {
    /// Records `value` in place of the last one.
    pub fn set<T: Visit + ?Sized>(&mut self, value: &T) -> Result<(), Report> {
        self.0.clear();
        self.0 = to_sink(value, std::mem::take(&mut self.0), &Options::new())?;
        if self.0.is_whole() { Ok(()) } else { Err(malformed()) }
    }

    /// Calls `function` with a fresh copy, and with `on_error` as the message handler. Gives whether the call
    /// succeeded, and its first result or its error.
    pub fn pass(
        &self,
        lua: &Lua,
        function: &Function,
        on_error: &Function,
        payload: Payload,
    ) -> mlua::Result<(bool, Value)> {
        let part = match payload {
            Payload::Empty => None,
            Payload::Whole => Some((&self.0.ops[..], self.0.text.as_bytes())),
            Payload::Under(key) => self.0.under(key),
        };
        call_with(lua, [on_error, function], &self.0, part.unwrap_or((&[Op::Map(0)], &[])))
    }
}
