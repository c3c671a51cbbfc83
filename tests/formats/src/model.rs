//! Types that cover the data model. The fixtures were made with them, so they must not change.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use anno::units::{Joules, Watts};
use anno::{Flags, Prototypes, Ref, Reflect, Value};

#[derive(Reflect, Debug, PartialEq)]
#[anno(family)]
pub struct Entity {
    pub health: u32,
    #[anno(checksum(omit))]
    pub icon: String,
}

#[derive(Reflect, Debug, PartialEq)]
pub struct Droid {
    #[anno(flatten)]
    pub entity: Entity,
    pub speed: u8,
    #[anno(skip)]
    pub hits: u8,
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(tag = "type", rename_all = "snake_case")]
pub enum Fuel {
    Burner { slots: u8 },
    Living(Box<Entity>),
    Void,
}

#[derive(Reflect, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[anno(ignore_case)]
pub enum Side {
    Left,
    Right,
    Up,
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(transparent, ignore_name_case)]
pub struct Unit(pub u8);

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct Layers: u8 {
        const GROUND = 1;
        const WATER = 2;
        const AIR = 4;
    }
}

#[derive(Reflect, Debug, PartialEq)]
pub enum Effect {
    Stun,
    Heal(u16),
    Push(i8, i8),
    Spawn {
        #[anno(required)]
        what: Ref<Entity>,
    },
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(untagged)]
pub enum Amount {
    All,
    Exact(u32),
    Between { min: u32, max: u32 },
}

#[derive(Reflect, Debug, Default, PartialEq)]
#[anno(positional)]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

/// The type of `v1/dump.json`.
#[derive(Reflect, Debug, PartialEq)]
#[anno(rename_all = "kebab-case")]
pub struct Dump {
    pub entity: Prototypes<Entity>,
    pub droid: Prototypes<Droid>,
    pub unit: Prototypes<Unit>,
    pub signed: (i8, i16, i32, i64, i128, isize),
    pub unsigned: (u8, u16, u32, u64, u128, usize),
    pub floats: Vec<(f32, f64)>,
    pub text: (char, String),
    pub units: (Watts, Joules),
    pub options: Vec<Option<bool>>,
    pub absent: Option<u8>,
    #[anno(default = Some(1))]
    pub cleared: Option<u8>,
    #[anno(single_or_list)]
    pub points: VecDeque<Point>,
    pub r#box: [[u8; 2]; 2],
    pub tags: HashSet<String>,
    pub cells: BTreeSet<(u16, u16)>,
    pub by_number: HashMap<i32, String>,
    pub by_side: BTreeMap<Side, u8>,
    pub by_unit: HashMap<Ref<Unit>, u8>,
    #[anno(with = Flags<Layers>)]
    pub layers: Layers,
    pub fuels: Vec<Fuel>,
    pub effects: Vec<Effect>,
    pub amounts: Vec<Amount>,
    pub free: Value,
}
