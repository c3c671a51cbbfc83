//! Versions such as `1.2.0`.

use std::fmt;
use std::str::FromStr;

/// Up to three numbers. Those left out count as 0.
#[derive(Clone, Debug)]
pub(super) struct Version {
    pub(super) numbers: [u32; 3],
    pub(super) text: String,
}

impl FromStr for Version {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut numbers = [0; 3];
        for (place, part) in text.split('.').enumerate() {
            let number = part.parse().ok().filter(|_| !part.starts_with('+'));
            let (Some(slot), Some(number)) = (numbers.get_mut(place), number) else {
                return Err(format!("{text:?} is not a version: write up to three numbers, as in \"1.2.0\""));
            };
            *slot = number;
        }
        Ok(Self { numbers, text: text.into() })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
