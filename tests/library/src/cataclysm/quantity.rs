use std::{fmt, str::FromStr};

use anno::Reflect;

/// Defines a quantity that is written as a whole number and a unit, and held in the first unit.
macro_rules! quantity {
    ($docs:literal, $name:ident, $example:literal, $base:literal $(, $unit:literal = $scale:literal)*) => {
        #[doc = $docs]
        #[derive(Reflect, Clone, Copy, Debug, PartialEq)]
        #[anno(text = $example)]
        pub struct $name(pub u64);

        impl FromStr for $name {
            type Err = &'static str;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                let mut units = [($base, 1) $(, ($unit, $scale))*].into_iter();
                let amount = units.find_map(|(unit, scale)| {
                    text.strip_suffix(unit)?.trim_end().parse::<u64>().ok()?.checked_mul(scale)
                });
                amount.map(Self).ok_or(concat!("write a whole number, then ", $base $(, " or ", $unit)*))
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{} {}", self.0, $base)
            }
        }
    };
}

quantity!("A mass, held in milligrams.", Mass, "40 kg", "mg", "g" = 1_000, "kg" = 1_000_000);
quantity!("A volume, held in millilitres.", Volume, "750 ml", "ml", "L" = 1_000);
quantity!("A length of time, held in seconds.", Time, "1 s", "s", "m" = 60, "h" = 3_600);
