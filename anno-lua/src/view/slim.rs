//! A Lua value in two words. Moving mlua's own, just after it is written, stalls the processor for
//! as long as the rest of a field's access takes.

use anno_core::read::Token;
use mlua::{FromLua, Integer, IntoLua, Lua, Result, Value};

use crate::tape::HAS_INTEGERS;

pub(super) enum Slim {
    Boolean(bool),
    Integer(Integer),
    Number(f64),
    Other(Box<Value>),
}

impl Slim {
    /// The values that can be read without entering Lua.
    #[inline(always)]
    pub(super) fn token(&self) -> Option<Token<'static>> {
        match *self {
            Self::Boolean(value) => Some(Token::Bool(value)),
            // Where Lua has only floats, the source decides which of them count as integers.
            #[allow(clippy::useless_conversion, reason = "Lua's integers have 32 bits on some targets")]
            Self::Integer(value) if HAS_INTEGERS || i32::try_from(value).is_ok() => {
                Some(Token::Int(value.into()))
            }
            Self::Number(value) => Some(Token::Float(value)),
            _ => None,
        }
    }

    #[inline(always)]
    pub(super) fn into_value(self) -> Value {
        match self {
            Self::Boolean(value) => Value::Boolean(value),
            Self::Integer(value) => Value::Integer(value),
            Self::Number(value) => Value::Number(value),
            Self::Other(value) => *value,
        }
    }
}

impl From<Value> for Slim {
    #[inline(always)]
    fn from(value: Value) -> Self {
        match value {
            Value::Boolean(value) => Self::Boolean(value),
            Value::Integer(value) => Self::Integer(value),
            Value::Number(value) => Self::Number(value),
            other => Self::Other(Box::new(other)),
        }
    }
}

impl FromLua for Slim {
    #[inline(always)]
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        Ok(value.into())
    }
}

impl IntoLua for Slim {
    #[inline(always)]
    fn into_lua(self, _: &Lua) -> Result<Value> {
        Ok(self.into_value())
    }
}
