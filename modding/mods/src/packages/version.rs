//! Versions such as `1.2.0` and `2.0.0-beta.1`.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

/// Up to three numbers, where those left out count as 0, or else a whole semantic version.
#[derive(Clone, Debug)]
pub(super) struct Version {
    parsed: semver::Version,
    text: String,
}

impl Version {
    /// The version of a mod that gives none. It is below every release.
    pub(super) fn none() -> Self {
        Self { parsed: semver::Version::new(0, 0, 0), text: "(none)".into() }
    }

    /// A pre-release comes before its release, and what follows a `+` does not count.
    pub(super) fn compare(&self, other: &Self) -> Ordering {
        self.parsed.cmp_precedence(&other.parsed)
    }
}

/// Factorio's mods write leading zeros and leave numbers out, which semantic versions may not.
fn plain(text: &str) -> Option<semver::Version> {
    let mut numbers = [0; 3];
    for (position, part) in text.split('.').enumerate() {
        *numbers.get_mut(position)? = part.parse().ok().filter(|_| !part.starts_with('+'))?;
    }
    Some(semver::Version::new(numbers[0], numbers[1], numbers[2]))
}

impl FromStr for Version {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parsed = plain(text).or_else(|| text.parse().ok()).ok_or_else(|| {
            format!(
                "{text:?} is not a version: write up to three numbers, as in \"1.2.0\" or \"1.2.0-beta.1\""
            )
        })?;
        Ok(Self { parsed, text: text.into() })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
