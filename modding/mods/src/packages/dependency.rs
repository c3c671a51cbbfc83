//! Dependencies such as `? base >= 1.2`.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::fmt;
use std::str::FromStr;

use super::version::Version;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Need {
    Required,
    /// Required, with no effect on the order.
    Unordered,
    Optional,
    Incompatible,
}

const PREFIXES: [(&str, Need); 5] = [
    ("(?)", Need::Optional),
    ("?", Need::Optional),
    ("+", Need::Optional),
    ("!", Need::Incompatible),
    ("~", Need::Unordered),
];

type Operator = (&'static str, &'static [Ordering]);

const OPERATORS: [Operator; 5] =
    [(">=", &[Greater, Equal]), ("<=", &[Less, Equal]), (">", &[Greater]), ("<", &[Less]), ("=", &[Equal])];

#[derive(Clone, Debug)]
pub(super) struct Dependency {
    pub(super) need: Need,
    pub(super) name: String,
    bound: Option<(Operator, Version)>,
    /// As it was typed.
    pub(super) text: String,
}

impl Dependency {
    pub(super) fn admits(&self, version: &Version) -> bool {
        self.bound.as_ref().is_none_or(|((_, admitted), bound)| admitted.contains(&version.compare(bound)))
    }

    /// Whether two entries for one mod are the two ends of a range, and so no repetition.
    pub(super) fn makes_range_with(&self, other: &Self) -> bool {
        let side = |dependency: &Self| dependency.bound.as_ref().map(|((_, admitted), _)| admitted[0]);
        self.need == other.need
            && matches!((side(self), side(other)), (Some(Less), Some(Greater)) | (Some(Greater), Some(Less)))
    }
}

impl FromStr for Dependency {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let prefixed =
            PREFIXES.iter().find_map(|(prefix, need)| Some((*need, text.trim().strip_prefix(prefix)?)));
        let (need, rest) = prefixed.unwrap_or((Need::Required, text));
        let (name, comparison) = rest.split_at(rest.find(['<', '>', '=']).unwrap_or(rest.len()));
        let bound = OPERATORS.iter().find_map(|operator| {
            let version = comparison.strip_prefix(operator.0)?.trim().parse();
            Some(version.map(|version| (*operator, version)))
        });
        match (check_name(name.trim()), bound.transpose()) {
            (Ok(()), Ok(bound)) => Ok(Self { need, name: name.trim().into(), bound, text: text.into() }),
            _ => Err(format!(
                "{text:?} is not a dependency: write \"base\", \"base >= 1.2\" or \"? other-mod\""
            )),
        }
    }
}

/// The mod and the versions, without the prefix.
impl fmt::Display for Dependency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.name)?;
        self.bound.as_ref().map_or(Ok(()), |((operator, _), version)| write!(f, " {operator} {version}"))
    }
}

/// A name must be able to stand in a dependency and in `require("__name__/file")`.
pub(super) fn check_name(name: &str) -> Result<(), String> {
    let fits = name.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_' | ' ' | '.'));
    if fits && (1..=100).contains(&name.chars().count()) && name.trim() == name {
        return Ok(());
    }
    Err(format!("{name:?} cannot name a mod: use up to 100 letters, digits, `-` and `_`"))
}

/// Parses one entry of `dependencies` and spells it out again, for fuzzing.
pub fn parse_dependency(text: &str) -> Result<String, String> {
    text.parse::<Dependency>().map(|dependency| format!("{:?} {dependency}", dependency.need))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_prefix_and_operator_parses() {
        for (text, expected) in [
            ("base", "Required `base`"),
            (" base>=1.2 ", "Required `base` >= 1.2"),
            ("? a b <= 2", "Optional `a b` <= 2"),
            ("(?)a > 0.0.1", "Optional `a` > 0.0.1"),
            ("+ a = 1", "Optional `a` = 1"),
            ("!a", "Incompatible `a`"),
            ("~ é < 3", "Unordered `é` < 3"),
        ] {
            assert_eq!(parse_dependency(text).as_deref(), Ok(expected));
        }
    }

    #[test]
    fn nonsense_is_refused() {
        for text in
            ["", "?", ">= 1", "a >=", "a == 1", "a => 1", "a >= 1.x", "a > 1.2.3.4", "?? a", "a/b", "a > +1"]
        {
            assert!(parse_dependency(text).is_err(), "{text}");
        }
    }

    #[test]
    fn versions_compare_as_numbers() {
        let admits =
            |text: &str, version: &str| text.parse::<Dependency>().unwrap().admits(&version.parse().unwrap());
        assert!(admits("a >= 1.9", "1.10.0"));
        assert!(admits("a = 1.2", "1.2.0"));
        assert!(admits("a < 1", "1.0.0-beta.1") && admits("a > 1.0.0-beta.2", "1.0.0-beta.10"));
        assert!(admits("a = 1", "1.0.0+build.5"));
        assert!(!admits("a > 1.2", "1.2.0"));
        assert!(!admits("a < 1.2", "1.2.0"));
    }
}
