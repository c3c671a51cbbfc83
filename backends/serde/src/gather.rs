//! Reads a serde format: its deserializer fills a tree, which the reading rules then walk.
//!
//! A deserializer cannot go back, as the rules must for a union or a late tag, and it stops at the first
//! error of the type that it reads.

use std::fmt;

use anno_backend::tree::{Builder, Tree};
use anno_core::__private::StackGauge;
use anno_core::read::Token;
use anno_core::{Options, Problem, ProblemKind};
use serde_core::Deserializer;
use serde_core::de::{self, DeserializeSeed, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};

pub(crate) struct Gathered {
    pub(crate) tree: Tree,
    /// Why the tree holds only the start of the input.
    pub(crate) limit: Option<Problem>,
}

pub(crate) enum Failure<E> {
    Format(E),
    /// A binary format failed before it gave anything.
    NotSelfDescribing(E),
}

impl<E: fmt::Display> fmt::Display for Failure<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Format(error) => error.fmt(f),
            Self::NotSelfDescribing(error) => write!(
                f,
                "anno reads only self-describing formats, such as RON or MessagePack, \
                 and this input does not describe itself: {error}"
            ),
        }
    }
}

pub(crate) fn gather<'de, D: Deserializer<'de>>(
    deserializer: D,
    options: &Options,
) -> Result<Gathered, Failure<D::Error>> {
    let is_text = deserializer.is_human_readable();
    let mut gatherer = Gatherer::new(options);
    match (&mut gatherer).deserialize(deserializer) {
        Err(error) if !gatherer.has_begun && !is_text => Err(Failure::NotSelfDescribing(error)),
        Err(error) if gatherer.limit.is_none() => Err(Failure::Format(error)),
        _ => Ok(Gathered { tree: gatherer.builder.finish(), limit: gatherer.limit }),
    }
}

/// Some formats pass a scalar as a map with one private key. If `key` is such a marker, this gives the function that
/// turns the map's value into the scalar.
fn marker(key: &str) -> Option<fn(&str) -> Token<'_>> {
    match key {
        // serde_json gives its numbers so if any crate in the build turns on `arbitrary_precision`.
        "$serde_json::private::Number" => Some(|text| match text.parse::<f64>() {
            Ok(_) if text.ends_with(|c: char| c.is_ascii_digit()) => Token::Digits(text),
            _ => Token::Str(text),
        }),
        "$__toml_private_datetime" => Some(|text| Token::Str(text)),
        _ => None,
    }
}

struct Gatherer {
    builder: Builder,
    max_depth: usize,
    max_stack: usize,
    values_left: usize,
    memory_left: usize,
    stack: StackGauge,
    has_begun: bool,
    /// The marker that the last string was, if any.
    marker: Option<fn(&str) -> Token<'_>>,
    limit: Option<Problem>,
}

impl Gatherer {
    fn new(options: &Options) -> Self {
        let [max_depth, max_stack, values_left, memory_left] = options.limits();
        Self {
            builder: Builder::default(),
            max_depth,
            max_stack,
            values_left,
            memory_left,
            stack: StackGauge::here(),
            has_begun: false,
            marker: None,
            limit: None,
        }
    }

    /// Adds a scalar or opens a table. A value that passes a limit is still added, so that the reader meets the same
    /// limit and can report its path.
    fn put<E: de::Error>(&mut self, token: Token<'_>) -> Result<(), E> {
        self.has_begun = true;
        self.builder.value(token, 0);
        let text = if let Token::Str(text) | Token::Digits(text) = token { text } else { "" };
        self.marker = marker(text);
        let Some(memory_left) = self.memory_left.checked_sub(text.len()) else {
            return self.stop("max_memory");
        };
        self.memory_left = memory_left;
        // A marker's map is no level of the document, so one more is let through for the rules to judge.
        if self.builder.depth().saturating_sub(1) > self.max_depth {
            return self.stop("max_depth");
        }
        self.check_stack()
    }

    fn check_stack<E: de::Error>(&mut self) -> Result<(), E> {
        if self.stack.used() > self.max_stack { self.stop("max_stack") } else { Ok(()) }
    }

    fn count_entry<E: de::Error>(&mut self) -> Result<(), E> {
        let Some(left) = self.values_left.checked_sub(1) else { return self.stop("max_values") };
        self.values_left = left;
        Ok(())
    }

    fn stop<E: de::Error>(&mut self, limit: &str) -> Result<(), E> {
        let problem = Problem::new(ProblemKind::Limit, format!("the input passes a limit ({limit})"));
        Err(E::custom(self.limit.insert(problem)))
    }

    fn put_wide<E: de::Error>(&mut self, int: impl TryInto<i64> + ToString + Copy) -> Result<(), E> {
        match int.try_into() {
            Ok(int) => self.put(Token::Int(int)),
            Err(_) => self.put(Token::Digits(&int.to_string())),
        }
    }
}

impl<'de> DeserializeSeed<'de> for &mut Gatherer {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Gatherer {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<(), E> {
        self.put(Token::Bool(value))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<(), E> {
        self.put(Token::Int(value))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<(), E> {
        self.put_wide(value)
    }

    fn visit_i128<E: de::Error>(self, value: i128) -> Result<(), E> {
        self.put_wide(value)
    }

    fn visit_u128<E: de::Error>(self, value: u128) -> Result<(), E> {
        self.put_wide(value)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<(), E> {
        self.put(Token::Float(value))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.put(Token::Str(text))
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<(), E> {
        self.visit_seq(de::value::SeqDeserializer::new(bytes.iter().copied()))
    }

    fn visit_none<E: de::Error>(self) -> Result<(), E> {
        self.put(Token::Null)
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        const BARE: &str = "a bare name or (); in RON, write a name in quotes and an empty table as {}";
        self.put(if crate::is_ron::<E>() { Token::Other(BARE) } else { Token::Null })
    }

    fn visit_some<D: Deserializer<'de>>(self, inner: D) -> Result<(), D::Error> {
        self.visit_newtype_struct(inner)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<(), D::Error> {
        // A wrapper opens no table, so only the stack bounds a chain of them.
        self.check_stack()?;
        self.deserialize(inner)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.put(Token::List)?;
        while items.next_element_seed(&mut *self)?.is_some() {
            self.count_entry()?;
        }
        self.builder.close();
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        self.put(Token::Map)?;
        let mut has_key = entries.next_key_seed(&mut *self)?.is_some();
        if let Some(unwrap) = self.marker.take().filter(|_| has_key) {
            self.builder.discard_table();
            return self.put(unwrap(&entries.next_value::<String>()?));
        }
        while has_key {
            self.builder.turn_into_key();
            entries.next_value_seed(&mut *self)?;
            self.count_entry()?;
            has_key = entries.next_key_seed(&mut *self)?.is_some();
        }
        self.builder.close();
        Ok(())
    }

    /// A tagged value, such as YAML's `!Burner {slots: 2}`, reads as the map `{Burner: {slots: 2}}`.
    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<(), A::Error> {
        self.put(Token::Map)?;
        let ((), content) = tagged.variant_seed(&mut *self)?;
        self.builder.turn_into_key();
        content.newtype_variant_seed(&mut *self)?;
        self.builder.close();
        self.count_entry()
    }
}
