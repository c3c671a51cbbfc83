use std::collections::BTreeMap;

use anno::Reflect;

#[derive(Reflect)]
#[anno(tag = "type")]
enum Power {
    Electric { drain: u8 },
}

#[derive(Reflect)]
struct SameKey {
    drain: u8,
    #[anno(flatten)] // error
    power: Power,
}

#[derive(Reflect)]
struct SameTag {
    #[anno(flatten)]
    first: Power,
    #[anno(flatten)] // error
    second: Power,
}

#[derive(Reflect)]
#[anno(tag = "type")]
enum Open {
    Any {
        #[anno(rest)]
        others: BTreeMap<String, u8>,
    },
}

#[derive(Reflect)]
struct RestInVariant {
    #[anno(flatten)] // error
    open: Open,
}

fn main() {}
