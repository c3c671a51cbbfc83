//! Reads Lua source, to find where a script makes tables, assigns to them and uses globals.

mod parser;
mod survey;
mod tokens;

pub(crate) use parser::{fields_of, survey};
pub(crate) use survey::{Assignment, Constructor, FieldKey, Form, Operand, Survey, Target};
pub(crate) use tokens::{Class, required_names};
pub use tokens::{Token, tokens};
