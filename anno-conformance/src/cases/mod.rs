//! The cases, by topic.

mod collections;
mod enums;
mod options;
mod scalars;
mod structs;

use crate::suite::Suite;

pub(crate) fn all(suite: &mut impl Suite) {
    scalars::cases(suite);
    collections::cases(suite);
    structs::cases(suite);
    enums::cases(suite);
    options::cases(suite);
}
