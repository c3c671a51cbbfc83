//! Reading a free-form [`Value`], where the input decides the type.

use alloc::{collections::BTreeMap, string::String, vec::Vec};

use super::number::is_integer_literal;
use super::table::TableKind;
use super::{Mode, Order, Reader, Token};
use crate::free_form::Key;
use crate::{Reflect, Value};

impl Reader<'_> {
    pub(crate) fn dynamic(&mut self) -> Option<Value> {
        let mark = self.source.mark();
        let read: fn(&mut Self) -> Option<Value> = match self.source.value() {
            Token::Null => return Some(Value::Null),
            Token::Bool(value) => return Some(Value::Bool(value)),
            Token::Int(value) => return Some(value.into()),
            Token::List => return self.dynamic_table(TableKind::List),
            Token::Map => return self.dynamic_table(TableKind::Map),
            Token::Table => return self.dynamic_table(TableKind::Table),
            // JSON has no word for infinity, so these two numbers stand for it.
            Token::Digits("1e999") => return Some(f64::INFINITY.into()),
            Token::Digits("-1e999") => return Some(f64::NEG_INFINITY.into()),
            Token::Digits(digits) if is_integer_literal(digits) => {
                |reader| i128::__read(reader, Mode::PLAIN).map(Value::Int)
            }
            Token::Float(_) | Token::Digits(_) => |reader| reader.float(Mode::PLAIN).map(Value::Float),
            token => match token.as_text() {
                Some(text) => return self.state.spend_memory(text.len()).then(|| text.into()),
                None => |reader| reader.text(Value::SHAPE, |text| Ok(text.into())),
            },
        };
        self.source.rewind(mark);
        read(self)
    }

    /// Takes the current value if it is an integer.
    pub(crate) fn take_int(&mut self) -> Option<i64> {
        let mark = self.source.mark();
        if let Token::Int(value) = self.source.value() {
            return Some(value);
        }
        self.source.rewind(mark);
        None
    }

    fn dynamic_table(&mut self, kind: TableKind) -> Option<Value> {
        let mut open = self.enter(kind, Order::Sorted)?;
        let (mut items, mut entries) = (Vec::new(), BTreeMap::new());
        let (mut next, mut repeated, mut ok) = (kind.first_index(), false, true);
        let has_integer_keys = self.source.has_integer_keys();
        while let Some(key) = self.next_key(&mut open) {
            let key = match key {
                Token::Int(index) if index == next && entries.is_empty() && kind != TableKind::Map => None,
                Token::Bytes(_) if has_integer_keys => {
                    Some(self.key::<String>(&open, Mode::PLAIN).map(Key::from))
                }
                _ => Some(self.key::<Key>(&open, Mode::PLAIN)),
            };
            self.state.spend_memory(size_of::<Value>() + key.as_ref().map_or(0, |_| size_of::<Key>()));
            let value = self.dynamic();
            ok &= value.is_some();
            match key {
                None => {
                    items.push(value.unwrap_or_default());
                    next += 1;
                }
                Some(Some(key)) => {
                    entries.extend((1_i64..).map(Key::from).zip(items.drain(..)));
                    repeated |= entries.insert(key, value.unwrap_or_default()).is_some();
                }
                Some(None) => ok = false,
            }
        }
        if repeated {
            self.report_repeats(&open, &[], &|key| Some(key.into()));
        }
        let value = if entries.is_empty() && kind != TableKind::Map {
            Value::List(items)
        } else {
            Value::Map(entries)
        };
        (ok && !repeated && !self.state.log.is_stopped()).then_some(value)
    }
}
