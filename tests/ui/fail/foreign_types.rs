use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::{fmt, str::FromStr};

use anno::{Reflect, Serde, Text};

#[derive(Clone, Default)]
struct Opaque;

#[derive(Default)]
struct Unique;

impl FromStr for Unique {
    type Err = String;

    fn from_str(_: &str) -> Result<Self, String> {
        Ok(Self)
    }
}

impl fmt::Display for Unique {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("unique")
    }
}

#[derive(Reflect)]
struct Missing {
    #[anno(with = Text<Opaque>)] // error
    no_text: Opaque,
    #[anno(with = Serde<Opaque>)] // error
    no_serde: Opaque,
    #[anno(with = Text<Unique>)] // error
    no_clone: Unique,
}

#[derive(Reflect)] // error // error (a field of an ill-formed type is reported here too)
struct AsFields {
    no_text: Text<Opaque>,   // error
    no_serde: Serde<Opaque>, // error
}

#[derive(Reflect)]
struct NotMirrored {
    #[anno(with = Text<Ipv4Addr>)] // error
    list: Vec<Ipv4Addr>,
    #[anno(with = Vec<Text<Ipv4Addr>>)] // error
    map: BTreeMap<String, Ipv4Addr>,
    #[anno(required, with = [Text<Ipv4Addr>; 3])] // error
    array: [Ipv4Addr; 2],
    #[anno(required, with = (u8, Text<Ipv4Addr>))] // error
    tuple: (u16, Ipv4Addr),
}

fn main() {}
