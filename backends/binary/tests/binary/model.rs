//! A save with every shape in it. The files of version 1 hold these types, so they never change.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU16;
use std::time::Duration;

use anno::units::Watts;
use anno::{Flags, Prototypes, Ref, Reflect, Text, Value};

#[derive(Reflect, Debug, PartialEq)]
pub(crate) struct Save {
    pub(crate) item: Prototypes<Item>,
    pub(crate) droids: Vec<Droid>,
    pub(crate) settings: Settings,
    pub(crate) storage: Value,
    extremes: (i8, i64, u64, i128, f64, char),
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(tag = "type", rename = "item")]
pub(crate) struct Item {
    #[anno(default = Some(50))]
    stack: Option<u16>,
}

#[derive(Reflect, Debug, PartialEq)]
pub(crate) struct Droid {
    #[anno(flatten, default(health = 5))]
    body: Body,
    pub(crate) at: [f32; 2],
    pub(crate) holds: Option<Ref<Item>>,
    pub(crate) drain: Watts,
    pub(crate) layers: Flags<Layers>,
    cooldown: Duration,
    #[anno(with = Text<u8>)]
    lane: u8,
    orders: Vec<Order>,
    engine: Option<Box<Engine>>,
    signal: Option<Signal>,
    facing: BTreeMap<Facing, Number>,
    seen: BTreeSet<i32>,
}

#[derive(Reflect, Debug, PartialEq, Default)]
#[anno(default)]
struct Body {
    #[anno(range = ..=1000)]
    health: u32,
    squad: Option<NonZeroU16>,
}

#[derive(Reflect, Debug, PartialEq, Default)]
pub(crate) struct Settings {
    volume: u8,
    #[anno(rest)]
    pub(crate) others: BTreeMap<String, u8>,
    muted: bool,
}

#[derive(Reflect, Debug, PartialEq)]
enum Order {
    Wait,
    Say(String),
    Go(i16, i16),
    Guard { radius: u8 },
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(tag = "type")]
enum Engine {
    Off,
    Burner { slots: u8 },
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(tag = "t", content = "c")]
enum Signal {
    Idle,
    Level(u8),
}

#[derive(Reflect, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[anno(numbered)]
enum Facing {
    North = 0,
    South = -4,
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(untagged)]
pub(crate) enum Number {
    Small(u8),
    Large(u32),
    Unknown,
}

bitflags::bitflags! {
    #[derive(Debug, Default, PartialEq)]
    pub(crate) struct Layers: u8 {
        const GROUND = 1;
        const WATER = 2;
        const AIR = 4;
    }
}

pub(crate) fn save() -> Save {
    anno::json::from_str(include_str!("../v1/save.json")).unwrap()
}
