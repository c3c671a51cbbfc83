//! The scripts' state as a [`Value`], for a tool to show.

use std::collections::BTreeMap;

use anno_core::Value;
use anno_sandbox::__private::heap::{Image, Kind, Part, Record};

use super::State;
use super::graph::Graph;

/// A longer string is listed once, under `strings`.
const LONGEST_INLINE: usize = 100;

fn map<const N: usize>(entries: [(&str, Value); N]) -> Value {
    Value::Map(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
}

fn text(bytes: &[u8]) -> Value {
    let as_list = |_| map([("bytes", Value::List(bytes.iter().copied().map(Value::from).collect()))]);
    str::from_utf8(bytes).map_or_else(as_list, Value::from)
}

fn part(image: &Image<'_>, part: Part) -> Value {
    match part {
        Part::Nil | Part::Null => Value::Null,
        Part::Bool(flag) => flag.into(),
        Part::Integer(number) => number.into(),
        Part::Float(bits) if f64::from_bits(bits).is_nan() => map([("not_a_number", true.into())]),
        Part::Float(bits) => f64::from_bits(bits).into(),
        Part::Text(number) => match image.texts[number as usize] {
            short if short.len() <= LONGEST_INLINE => text(short),
            _ => map([("string", number.into())]),
        },
        Part::Object(number) => map([("object", number.into())]),
    }
}

fn object(image: &Image<'_>, record: Record<'_>) -> Value {
    if record.kind == Kind::Table {
        let entries =
            record.entries().map(|(key, value)| Value::List(vec![part(image, key), part(image, value)]));
        return map([
            ("entries", Value::List(entries.collect())),
            ("metatable", part(image, record.part(0))),
        ]);
    }
    let parts = Value::List(record.parts().map(|it| part(image, it)).collect());
    map([(&format!("{:?}", record.kind).to_lowercase(), parts)])
}

impl State<'_> {
    /// Each object by its number, the number of each mod's globals, and the long strings.
    pub(crate) fn objects_as_value(&self) -> Option<Value> {
        let image = &self.image()?;
        let globals =
            Graph::now(image).mods().into_iter().map(|root| (root.name.into(), root.globals.into()));
        let long = (0_u32..).zip(&image.texts).filter(|(_, bytes)| bytes.len() > LONGEST_INLINE);
        let strings: BTreeMap<_, _> =
            long.map(|(number, bytes)| (number.to_string().as_str().into(), text(bytes))).collect();
        Some(map([
            ("globals", Value::Map(globals.collect())),
            ("objects", Value::List(image.now.iter().map(|record| object(image, *record)).collect())),
            ("strings", Value::Map(strings)),
        ]))
    }
}
