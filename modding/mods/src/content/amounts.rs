//! `relative` and `proportional` on an amount that is written with its unit, such as `"125kW"` or `"1.5s"`.

use std::time::Duration;

use anno_core::Value;
use anno_core::outline::Syntax;
use anno_core::shape::{Kind, TextShape};
use anno_core::units::{Joules, Watts};
use anno_core::value::{from_value, to_value};

use super::fields::TypeAt;

/// What a modifier does to an amount.
pub(crate) enum Operation {
    /// Adds this amount, which may be negative.
    Add(String),
    /// Multiplies by this number.
    Scale(f64),
}

/// A way to write an amount.
#[derive(Clone, Copy)]
enum Unit<'a> {
    Watts,
    Joules,
    Duration,
    /// What follows the number in a text form of the game's own, as `" kg"` does.
    Suffix(&'a str, &'a TextShape),
}

impl Unit<'_> {
    fn parse(self, text: &str) -> Option<f64> {
        match self {
            Self::Watts => text.parse().ok().map(|Watts(amount)| amount),
            Self::Joules => text.parse().ok().map(|Joules(amount)| amount),
            Self::Duration => {
                let (sign, size) = text.trim().strip_prefix('-').map_or((1.0, text), |size| (-1.0, size));
                let size: Duration = from_value(&size.trim_start_matches('+').into()).ok()?;
                Some(sign * size.as_nanos() as f64)
            }
            Self::Suffix(suffix, _) => text.strip_suffix(suffix.trim())?.trim().parse().ok(),
        }
    }

    /// A result that is out of range is printed all the same, and gets the reader's error.
    fn print(self, amount: f64) -> Result<String, String> {
        // 125000 * 1.1 is not quite 137500 in binary.
        let amount: f64 = format!("{amount:.14e}").parse().unwrap_or(amount);
        match self {
            Self::Watts => Ok(Watts(amount).to_string()),
            Self::Joules => Ok(Joules(amount).to_string()),
            Self::Duration => {
                let exact = format!("{}ns", amount.round() + 0.0);
                let tidy = from_value::<Duration>(&exact.as_str().into()).and_then(|it| to_value(&it));
                Ok(if let Ok(Value::String(tidy)) = tidy { tidy } else { exact })
            }
            Self::Suffix(suffix, form) => match format!("{amount}{suffix}") {
                text if form.parses(&text) => Ok(text),
                text => Err(format!("the field does not take the result, {text:?}")),
            },
        }
    }
}

impl<'a> TypeAt<'a> {
    /// The amount `old` after `operation`, or why that cannot be done. It is `None` if `old` is no amount.
    pub(crate) fn calculate(&self, old: &'a str, operation: &Operation) -> Option<Result<String, String>> {
        let mut units = self.choices.iter().flat_map(|syntax| self.units(syntax, old));
        let (unit, amount) = units.find_map(|unit| Some((unit, unit.parse(old)?)))?;
        Some(match operation {
            Operation::Scale(factor) => unit.print(amount * factor),
            Operation::Add(more) => match unit.parse(more) {
                Some(more) => unit.print(amount + more),
                None => Err(format!("it needs an amount in the unit of {old:?}")),
            },
        })
    }

    /// The units that `text` may be in, where it stands for `syntax`.
    fn units(&self, syntax: &Syntax, text: &'a str) -> Vec<Unit<'a>> {
        match syntax {
            // Only anno's own text forms have a pattern.
            Syntax::Text { pattern: Some(_), .. } => vec![Unit::Watts, Unit::Joules, Unit::Duration],
            // With no type, "5 m" may be a length as well as a time.
            Syntax::Any => vec![Unit::Watts, Unit::Joules],
            _ => {
                let named = self.outline.types().iter().find(|named| std::ptr::eq(&named.syntax, syntax));
                let suffix = text.trim_start_matches(|c: char| c.is_ascii_digit() || "+-.".contains(c));
                let is_unit =
                    !suffix.is_empty() && suffix.chars().all(|c| c.is_alphabetic() || " %".contains(c));
                match named.map(|named| named.shape.kind()) {
                    Some(Kind::Text(form)) if is_unit => vec![Unit::Suffix(suffix, form)],
                    _ => Vec::new(),
                }
            }
        }
    }
}

/// The one spelling of an amount in one of anno's own units.
pub(super) fn canonical(text: &str) -> Option<String> {
    let mut units = [Unit::Watts, Unit::Joules, Unit::Duration].into_iter();
    units.find_map(|unit| unit.print(unit.parse(text)?).ok())
}
