//! The cases, by topic.

mod collections;
mod enums;
mod flattened_enums;
mod inheritance;
mod open_tables;
mod options;
mod scalars;
mod structs;
mod tags;
mod tolerance;

use crate::suite::Suite;

pub(crate) fn all(suite: &mut impl Suite) {
    scalars::cases(suite);
    collections::cases(suite);
    structs::cases(suite);
    enums::cases(suite);
    flattened_enums::cases(suite);
    inheritance::cases(suite);
    open_tables::cases(suite);
    tags::cases(suite);
    tolerance::cases(suite);
    options::cases(suite);
}
