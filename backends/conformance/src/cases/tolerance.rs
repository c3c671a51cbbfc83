//! Bounds on lengths, and the attributes that let a field take more than its type.

use std::collections::BTreeMap;

use anno::ProblemKind::{Invalid, WrongType};
use anno::Ref;
use anno_derive::Reflect;

use crate::suite::{Suite, v};

#[derive(Reflect, Debug, Default, PartialEq)]
struct Sign {
    #[anno(len = 1..=3)]
    text: Option<String>,
    #[anno(len = ..3)]
    lines: Vec<u8>,
    #[anno(len = 1..)]
    colors: Option<BTreeMap<String, u8>>,
}

#[derive(Reflect, Debug, Default, PartialEq)]
struct Loose {
    #[anno(truncate)]
    ticks: u8,
    #[anno(truncate)]
    offsets: Vec<i8>,
    #[anno(empty_is_none)]
    next: Option<Ref<u8>>,
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(untagged)]
enum Signal {
    Item(Ref<u8>),
    Fluid(Ref<f32>),
}

pub(super) fn cases(s: &mut impl Suite) {
    let sign = Sign { text: Some("äöü".into()), lines: vec![1, 2], colors: None };
    s.writes("the greatest lengths", v!({lines: [1, 2], text: "äöü"}), sign);
    s.refuses::<Sign>("a string that is too long", v!({text: "abcd"}), &[("text", Invalid)]);
    s.refuses::<Sign>("a list that is too long", v!({lines: [1, 2, 3]}), &[("lines", Invalid)]);
    s.refuses::<Sign>("a map that is too short", v!({colors: {}}), &[("colors", Invalid)]);

    let cut = Loose { ticks: 255, offsets: vec![-2, 0], next: None };
    s.reads("truncated fractions", v!({offsets: [(-2.9), (-0.5)], ticks: 255.9}), cut);
    s.refuses::<Loose>("a truncated number out of range", v!({ticks: 256.5}), &[("ticks", Invalid)]);
    s.refuses::<Loose>("a string where fractions are cut", v!({ticks: "1.5"}), &[("ticks", WrongType)]);
    s.reads("an empty name for no reference", v!({next: ""}), Loose::default());
    s.reads(
        "a name where an empty one is none",
        v!({next: "a"}),
        Loose { next: Some(Ref::new("a")), ..Loose::default() },
    );
    s.cannot_write(
        "an empty name that would be none",
        Loose { next: Some(Ref::new("")), ..Loose::default() },
        "next",
    );

    s.writes("a union of references before linking", v!("water"), Signal::Item(Ref::new("water")));
    s.refuses::<Signal>("a number for a union of references", v!(1), &[("", WrongType)]);
}
