//! Reading booleans, numbers and strings.

use alloc::{format, string::String};

use super::expect::{Unexpected, expected};
use super::number::{self, Float, Refusal};
use super::reader::Role;
use super::slots::fill;
use super::{Mode, Reader, Slot, Target, Token};
use crate::log::Draft;
use crate::shape::{Enum, Kind, Shape, Variant};
use crate::{ProblemKind, Reflect, words};

const FOUND_NAN: &str = "expected a number, found NaN, which 0/0 gives";

impl Reader<'_> {
    pub(crate) fn boolean(&mut self, mode: Mode) -> Option<bool> {
        let token = self.source.value();
        if let Token::Bool(value) = token {
            return Some(value);
        }
        if mode.has(Mode::LENIENT)
            && let Ok(bit) = number::integer(token, 0, 1)
        {
            return Some(bit == 1);
        }
        if self.state.role != Role::Value
            && let Some(Ok(value)) = token.as_text().map(str::parse)
        {
            return Some(value);
        }
        let found = Unexpected::new(token);
        self.wrong_type(found, bool::SHAPE, mode)
    }

    /// An integer from `min` to `max`, in two's complement.
    #[inline]
    pub(crate) fn integer(&mut self, min: i128, max: u128, mode: Mode) -> Option<u128> {
        let token = self.source.value();
        if let Some(bits) = number::plain_integer(&token, min, max) {
            return Some(bits);
        }
        let result = other_integer(token, min, max, mode, self.state);
        self.number(result, "an integer")
    }

    #[inline]
    pub(crate) fn float<F: Float>(&mut self, mode: Mode) -> Option<F> {
        let token = self.source.value();
        if let Ok(value) = number::float(token) {
            return Some(value);
        }
        if let Token::Float(nan) = token
            && nan.is_nan()
            && self.state.options.keeps_broken_values
        {
            return self.tolerate(Draft::new(ProblemKind::Invalid, FOUND_NAN)).then(|| F::nearest(nan));
        }
        let result = other_float(token, mode, self.state);
        self.number(result, "a number")
    }

    /// The variant of a `numbered` enum.
    #[inline(never)]
    pub(super) fn numbered(&mut self, shape: &Shape, choices: &Enum) -> Option<usize> {
        let token = unquoted(self.source.value(), Mode::PLAIN, self.state);
        let number = number::integer(token, i64::MIN.into(), i64::MAX as u128).map(|bits| bits as i64);
        let is_it = |variant: &Variant| number.as_ref().is_ok_and(|&number| variant.number() == Some(number));
        if let Some(index) = choices.variants().iter().position(is_it) {
            return Some(index);
        }
        match Unexpected::new(token) {
            Unexpected::Scalar(found) if !matches!(number, Err(Refusal::NotANumber)) => {
                let message = format!("expected {}, found {found}", expected(shape, Mode::PLAIN));
                self.refuse(Draft::new(ProblemKind::Invalid, message))
            }
            found => self.wrong_type(found, shape, Mode::PLAIN),
        }
    }

    /// Takes the current value if it stands for `None` in an `Option`.
    #[inline]
    pub(crate) fn take_none(&mut self, mode: Mode) -> bool {
        #[cfg(feature = "packed")]
        if self.state.options.keeps_broken_values && self.source.__enter_empty_some() {
            return false;
        }
        self.source.take_null() || (mode.has(Mode::EMPTY_IS_NONE) && self.take_empty_text())
    }

    #[inline(never)]
    fn take_empty_text(&mut self) -> bool {
        let mark = self.source.mark();
        let is_empty = self.source.value().as_bytes().is_some_and(<[u8]>::is_empty);
        if !is_empty {
            self.source.rewind(mark);
        }
        is_empty
    }

    fn number<T>(&mut self, result: Result<T, Failure>, expected: &str) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(Failure::Type(found)) => self.unexpected(found, expected),
            Err(Failure::Value(message)) => self.refuse(Draft::new(ProblemKind::Invalid, message)),
        }
    }

    /// Takes a string and makes a `T` of it. For any other token, the message says that `shape` was expected.
    #[inline]
    pub(crate) fn text<T>(
        &mut self,
        shape: &Shape,
        make: impl FnOnce(&str) -> Result<T, Draft>,
    ) -> Option<T> {
        let token = self.source.value();
        if !self.state.spend_memory(token.as_bytes().map_or(0, <[u8]>::len)) {
            return None;
        }
        let text = match token.as_text() {
            Some(text) => text,
            None => {
                let found = Unexpected::new(token);
                let Some(name) = self.source.table_name() else {
                    return self.wrong_type(found, shape, Mode::PLAIN);
                };
                name
            }
        };
        match make(text) {
            Ok(value) => Some(value),
            Err(draft) => self.refuse(draft),
        }
    }
}

enum Failure {
    Type(Unexpected),
    Value(String),
}

/// The number that a string stands for, where one may.
fn unquoted<'a>(token: Token<'a>, mode: Mode, state: &mut super::State) -> Token<'a> {
    let Some(text) = token.as_text().filter(|text| state.spend_memory(text.len())) else { return token };
    let is_key = match state.role {
        Role::Value => false,
        Role::TextKey => is_canonical_integer(text),
        // An integer key beyond 64 bits is written as text in every format.
        Role::TypedKey => is_canonical_integer(text) && text.parse::<i64>().is_err(),
    };
    (is_key || mode.has(Mode::LENIENT)).then(|| number::as_digits(text)).flatten().unwrap_or(token)
}

fn is_canonical_integer(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    text == "0" || (!digits.starts_with('0') && digits.bytes().all(|byte| byte.is_ascii_digit()))
}

#[cold]
fn other_integer(
    token: Token<'_>,
    min: i128,
    max: u128,
    mode: Mode,
    state: &mut super::State,
) -> Result<u128, Failure> {
    let token = unquoted(token, mode, state);
    let digits = mode.has(Mode::TRUNCATE).then(|| number::truncated(token)).flatten();
    number::integer(digits.as_deref().map_or(token, Token::Digits), min, max)
        .map_err(|refusal| explain(refusal, token, "an integer", &format!("an integer from {min} to {max}")))
}

#[cold]
fn other_float<F: Float>(token: Token<'_>, mode: Mode, state: &mut super::State) -> Result<F, Failure> {
    let token = unquoted(token, mode, state);
    let token = match (token, number::float::<F>(token)) {
        (Token::Float(_), Err(Refusal::TooSmall)) if state.options.is_from_script => Token::Float(0.0),
        _ => token,
    };
    number::float(token).map_err(|refusal| {
        let target = format!("a {}-bit float", 8 * size_of::<F>());
        let allowed = format!("a number that {target} can hold (up to about {:.1e})", F::LARGEST);
        explain(refusal, token, &target, &allowed)
    })
}

fn explain(refusal: Refusal, token: Token<'_>, target: &str, allowed: &str) -> Failure {
    let found = match Unexpected::new(token) {
        Unexpected::Scalar(found) if !matches!(refusal, Refusal::NotANumber) => found,
        other => return Failure::Type(other),
    };
    Failure::Value(match refusal {
        Refusal::Nan => FOUND_NAN.into(),
        Refusal::MaybeRounded => {
            format!("{found} is a float so large that it may have been rounded; write it as an integer")
        }
        Refusal::Inexact => {
            format!("{target} cannot hold {found} exactly; write {found}.0 to have it rounded")
        }
        Refusal::TooSmall => format!("{found} is so small that {target} would make it 0"),
        Refusal::OutOfRange | Refusal::NotANumber => format!("expected {allowed}, found {found}"),
    })
}

/// Reads a struct that has a text form.
pub fn read_text<T: Reflect>(reader: &mut Reader<'_>, parse: fn(&str) -> Result<T, String>) -> Option<T> {
    let shape = T::SHAPE;
    if let Some(text) = reader.bare_amount(shape) {
        let value = reader.accept(parse(&text))?;
        return reader.check(shape.check, &value).then_some(value);
    }
    let (may_be_broken, mut broken) = (reader.state.options.keeps_broken_values, None);
    let value = reader.text(shape, |text| match parse(text) {
        Ok(value) => Ok(Some(value)),
        Err(reason) if may_be_broken && let Some((text, numbers)) = text.rsplit_once('\0') => {
            broken = Some((misspelt(shape, text, &reason), String::from(numbers)));
            Ok(None)
        }
        Err(reason) => Err(misspelt(shape, text, &reason)),
    })?;
    let value = value.or_else(|| {
        let (draft, numbers) = broken?;
        match T::__build(0, &mut |slots| reader.fill_with_numbers(shape, &numbers, slots)) {
            Some(value) => reader.tolerate(draft).then_some(value),
            None => reader.refuse(draft),
        }
    })?;
    reader.check(shape.check, &value).then_some(value)
}

impl Reader<'_> {
    /// Takes the number that a running script gives for a type with a unit, and gives it as text. In a union, a number
    /// is left to the variants that are numbers.
    #[inline]
    fn bare_amount(&mut self, shape: &Shape) -> Option<String> {
        let Kind::Text(form) = shape.kind() else { return None };
        let unit = form.unit.filter(|_| self.state.options.is_from_script && self.state.trials == 0)?;
        let mark = self.source.mark();
        match self.source.value() {
            Token::Int(amount) => Some(format!("{amount}{unit}")),
            // A duration is a whole number of nanoseconds.
            Token::Float(amount) if amount.is_finite() && unit == 's' => {
                Some(format!("{:.9}s", amount + 0.0))
            }
            Token::Float(amount) if amount.is_finite() => Some(format!("{amount}{unit}")),
            _ => {
                self.source.rewind(mark);
                None
            }
        }
    }

    /// Fills the fields of a text form from `numbers`, which are separated by spaces. A value such as
    /// `Watts(f64::NAN)` has no text that parses, so the binary format stores a zero byte and these numbers after its
    /// text.
    #[cold]
    fn fill_with_numbers(
        &mut self,
        shape: &'static Shape,
        numbers: &str,
        slots: &mut [&mut dyn Slot],
    ) -> bool {
        let (fields, mut numbers) = (shape.variant_fields(0), numbers.split(' '));
        fields.declared().iter().enumerate().all(|(slot, field)| {
            let mut token = match (field.shape().kind(), numbers.next()) {
                (Kind::Int(_), Some(digits)) => Token::Digits(digits),
                (Kind::F32 | Kind::F64, Some(text)) if let Ok(number) = text.parse() => Token::Float(number),
                _ => return false,
            };
            let target = Target { field, mode: Mode::PLAIN, fields, slot };
            fill(slots, fields.default.is_some(), &mut Reader::new(&mut token, self.state), &target)
        })
    }
}

#[cold]
fn misspelt(shape: &Shape, text: &str, reason: &str) -> Draft {
    let example = if let Kind::Text(form) = shape.kind() { form.example() } else { "" };
    let (example, text) = (words::quoted(example), words::quoted(text));
    let message = format!("expected a string such as {example}, found {text}: {}", words::clip(reason, 400));
    Draft::new(ProblemKind::Invalid, message)
}
