//! Structs that take or pass over keys which name no field.

use std::collections::BTreeMap;

use anno::ProblemKind::{UnknownKey, WrongType};
use anno_derive::Reflect;

use crate::suite::{Suite, v};

#[derive(Reflect, Debug, PartialEq)]
struct Styles {
    font: String,
    #[anno(rest)]
    sizes: BTreeMap<String, u8>,
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(tag = "type")]
enum Sheet {
    Dark(Styles),
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(allow_unknown("sound", "music"))]
struct Server {
    port: u16,
}

pub(super) fn cases(s: &mut impl Suite) {
    let styles = |sizes: &[(&str, u8)]| Styles {
        font: "a".into(),
        sizes: sizes.iter().map(|&(name, size)| (name.into(), size)).collect(),
    };
    s.writes(
        "free keys beside fields",
        v!({big: 9, font: "a", small: 2}),
        styles(&[("big", 9), ("small", 2)]),
    );
    s.writes("no free keys", v!({font: "a"}), styles(&[]));
    s.writes("a free key that is the map's own name", v!({font: "a", sizes: 1}), styles(&[("sizes", 1)]));
    s.writes(
        "free keys beside a tag",
        v!({big: 9, font: "a", type: "Dark"}),
        Sheet::Dark(styles(&[("big", 9)])),
    );
    let problems = &[("big", WrongType), ("font", WrongType)];
    s.refuses::<Styles>("a bad value under a free key", v!({big: "x", font: 1}), problems);
    s.cannot_write("a free key that is a field's", styles(&[("font", 1)]), "font");
    s.cannot_write("a free key that is the tag", Sheet::Dark(styles(&[("type", 1)])), "type");

    s.reads("a key that is passed over by name", v!({port: 1, sound: [1]}), Server { port: 1 });
    s.refuses::<Server>("a key that is not passed over", v!({suond: 1}), &[("suond", UnknownKey)]);
}
