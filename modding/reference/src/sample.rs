//! A value as a modder would write it, and its text.

use std::collections::BTreeMap;

use anno_core::Value;
use anno_core::value::Key;
use anno_lua::__private::{literal, map_key};

use crate::html::{escaped, json_string};

const WIDTH: usize = 96;
/// An example is best when it is long enough to show something, and still fits beside the fields.
const BEST_LENGTH: usize = 400;
/// A longer one loses optional fields.
pub(crate) const LONGEST_EXAMPLE: usize = 1000;

/// A value in the form of a Lua table constructor: its fields in order, and its references known.
#[derive(Clone)]
pub(crate) struct Sample {
    form: Form,
    /// The length on one line.
    len: usize,
}

#[derive(Clone)]
enum Form {
    Scalar(Value),
    /// A prototype's name, and the id of its page.
    Reference(Value, String),
    /// The name of a prototype that is not there, as when a broken one was left out.
    Dangling(Value),
    /// Each entry's key, unless it is an item of a list, and its value.
    Table(Vec<(Option<Key>, Sample)>),
    /// A local variable's name, and its value.
    Variable(String, Box<Sample>),
}

/// What a sample is written as.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Style {
    Lua,
    /// Lua as the text of an element. `decoration.js` colours it.
    Html,
    /// The same with a link on each reference.
    Linked,
    Json,
}

impl Sample {
    pub(crate) fn scalar(value: Value) -> Self {
        Self { len: literal(&value).len(), form: Form::Scalar(value) }
    }

    pub(crate) fn reference(name: Value, id: String) -> Self {
        Self { len: literal(&name).len(), form: Form::Reference(name, id) }
    }

    pub(crate) fn dangling(name: Value) -> Self {
        Self { len: literal(&name).len(), form: Form::Dangling(name) }
    }

    pub(crate) fn table(entries: Vec<(Option<Key>, Self)>) -> Self {
        let entry = |(key, value): &(Option<Key>, Self)| {
            key.as_ref().map_or(0, |key| key.as_str().len() + " = ".len()) + value.len + ", ".len()
        };
        Self { len: 2 + entries.iter().map(entry).sum::<usize>(), form: Form::Table(entries) }
    }

    pub(crate) fn variable(name: String, value: Self) -> Self {
        Self { len: name.len(), form: Form::Variable(name, value.into()) }
    }

    /// The entries, if this is a table.
    pub(crate) fn into_entries(self) -> Vec<(Option<Key>, Self)> {
        if let Form::Table(entries) = self.form { entries } else { Vec::new() }
    }

    /// The name and the value of the variable inside, if there is one.
    pub(crate) fn find_variable(&self) -> Option<(&str, &Self)> {
        match &self.form {
            Form::Variable(name, value) => Some((name, value)),
            Form::Table(entries) => entries.iter().find_map(|(_, value)| value.find_variable()),
            _ => None,
        }
    }

    /// The same prototype under another name. `is_name` says which keys hold that.
    pub(crate) fn renamed(&self, old: &str, new: &str, is_name: &dyn Fn(&str) -> bool) -> Self {
        let Form::Table(entries) = &self.form else { return self.clone() };
        let entry = |(key, value): &(Option<Key>, Self)| match (key, &value.form) {
            (Some(key), Form::Scalar(Value::String(text)) | Form::Reference(Value::String(text), _))
                if text == old && is_name(key.as_str()) =>
            {
                (Some(key.clone()), Self::scalar(new.into()))
            }
            _ => (key.clone(), value.clone()),
        };
        Self::table(entries.iter().map(entry).collect())
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn is_too_long(&self) -> bool {
        self.len > LONGEST_EXAMPLE
    }

    pub(crate) fn fits_a_line(&self) -> bool {
        self.len <= WIDTH
    }

    /// How far its length is from the best for an example. Less is better.
    pub(crate) fn awkwardness(&self) -> usize {
        if self.len <= BEST_LENGTH { BEST_LENGTH - self.len } else { self.len }
    }

    /// Whether it can be an example. Lua has no nil in a table and no integer beyond 64 bits, and a dangling
    /// reference does not load.
    pub(crate) fn is_writable(&self) -> bool {
        match &self.form {
            Form::Scalar(Value::Null) | Form::Dangling(_) => false,
            Form::Scalar(Value::Int(number)) => i64::try_from(*number).is_ok(),
            Form::Table(entries) => entries.iter().all(|(_, value)| value.is_writable()),
            _ => true,
        }
    }

    /// What the game would be given.
    pub(crate) fn to_value(&self) -> Value {
        match &self.form {
            Form::Scalar(value) | Form::Reference(value, _) | Form::Dangling(value) => value.clone(),
            Form::Variable(_, value) => value.to_value(),
            Form::Table(entries) if entries.first().is_some_and(|(key, _)| key.is_none()) => {
                Value::List(entries.iter().map(|(_, value)| value.to_value()).collect())
            }
            Form::Table(entries) => {
                let keyed = entries.iter().filter_map(|(key, value)| Some((key.clone()?, value.to_value())));
                keyed.collect::<BTreeMap<_, _>>().into()
            }
        }
    }

    /// The text, for a place that is `column` characters into a line with no indent.
    pub(crate) fn text(&self, style: Style, column: usize) -> String {
        let mut text = String::new();
        self.write(&mut text, style, 0, column);
        text
    }

    fn write(&self, text: &mut String, style: Style, indent: usize, column: usize) {
        let entries = match &self.form {
            Form::Reference(name, id) if style == Style::Linked => {
                return *text += &format!("<a href=\"#{id}\">{}</a>", escaped(&literal(name)));
            }
            Form::Scalar(value) | Form::Reference(value, _) | Form::Dangling(value) => {
                return *text += &style.scalar(value);
            }
            Form::Variable(name, _) => return *text += name,
            Form::Table(entries) if entries.is_empty() => return *text += "{}",
            Form::Table(entries) => entries,
        };
        let (open, close) =
            if style == Style::Json && entries[0].0.is_none() { ('[', ']') } else { ('{', '}') };
        let is_broken = column + self.len > WIDTH;
        let gap = |indent: usize| if is_broken { format!("\n{:indent$}", "") } else { " ".into() };
        text.push(open);
        for (position, (key, value)) in entries.iter().enumerate() {
            let key = key.as_ref().map(|key| style.key(key)).unwrap_or_default();
            *text += &gap(indent + 2);
            *text += &key;
            value.write(text, style, indent + 2, if is_broken { indent + 2 + key.len() } else { 0 });
            text.extend((position + 1 < entries.len() || is_broken && style != Style::Json).then_some(','));
        }
        *text += &gap(indent);
        text.push(close);
    }
}

impl Style {
    /// Code as this style writes it.
    pub(crate) fn plain(self, code: &str) -> String {
        if matches!(self, Self::Html | Self::Linked) { escaped(code) } else { code.into() }
    }

    fn key(self, key: &Key) -> String {
        match self {
            Self::Json => json_string(key.as_str()) + ": ",
            _ => self.plain(&map_key(key)) + " = ",
        }
    }

    fn scalar(self, value: &Value) -> String {
        match (self, value) {
            (Self::Json, Value::String(text)) => json_string(text),
            (Self::Json, Value::Float(f64::INFINITY)) => "\"Infinity\"".into(),
            (Self::Json, Value::Float(f64::NEG_INFINITY)) => "\"-Infinity\"".into(),
            (Self::Json, _) => value.to_string(),
            _ => self.plain(&literal(value)),
        }
    }
}
