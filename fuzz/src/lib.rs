//! A type that takes in the whole data model, and what must hold for any input read as it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anno::units::Watts;
use anno::{Loaded, Options, Prototypes, Ref, Reflect, Report, UnknownKeys, Value};

/// The keys and names of [`Everything`] are single letters, so that a fuzzer finds them.
#[derive(Reflect, Debug, PartialEq)]
pub struct Everything {
    #[anno(flatten)]
    base: Base,
    #[anno(single_or_list)]
    a: Vec<Point>,
    #[anno(sparse)]
    b: Vec<Union>,
    c: Option<Box<Tagged>>,
    d: BTreeMap<i16, Named>,
    e: HashMap<Ref<Item>, (u128, char)>,
    f: Prototypes<Item>,
    g: Value,
    #[anno(single_or_list)]
    h: BTreeSet<[u8; 2]>,
}

#[derive(Reflect, Debug, PartialEq, Default)]
#[anno(default, lenient, ignore_case)]
struct Base {
    #[anno(range = 0..=9, alias = "j")]
    i: u8,
    k: bool,
    #[anno(default = Some(Watts(1.0)))]
    l: Option<Watts>,
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(positional)]
struct Point {
    #[anno(required)]
    x: f32,
    y: f64,
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(ignore_name_case, allow_unknown)]
struct Item {
    #[anno(name)]
    n: String,
    r: Option<Ref<Item>>,
}

/// No variant can be written so that an earlier one reads it.
#[derive(Reflect, Debug, PartialEq)]
#[anno(untagged, rename_all = "lowercase")]
enum Union {
    U,
    Number(i64),
    List(Vec<Union>),
    Point(Point),
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(tag = "t", rename_all = "lowercase")]
enum Tagged {
    A,
    B(Everything),
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(rename_all = "lowercase")]
enum Named {
    A,
    B(Option<Box<Named>>),
    C(u8, String),
    D { x: i8 },
}

/// Low limits, so that they are met and each run stays quick.
pub fn options(choice: u8) -> Options {
    let unknown_keys = if choice & 1 == 0 { UnknownKeys::Deny } else { UnknownKeys::Warn };
    Options::new().max_values(5000).max_problems(3).unknown_keys(unknown_keys).link(choice & 2 != 0)
}

/// A report must print, and a value must keep its checksum through JSON.
pub fn check<T: Reflect>(result: &Result<Loaded<T>, Report>) {
    let value = match result {
        Ok(loaded) => &loaded.value,
        Err(report) => return assert!(report.error_count() > 0 && !report.to_string().is_empty()),
    };
    let Ok(json) = anno::json::to_string(value) else { return };
    let again: T = anno::json::from_str(&json).unwrap_or_else(|report| panic!("{json}: {report}"));
    assert_eq!(anno::checksum::of(&again), anno::checksum::of(value), "{json}");
    assert!(anno::diff(&again, value).is_empty(), "{json}");
}
