//! Seeded properties: any value survives each backend, and the checksum sees exactly the counted fields.

mod random;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::fmt::Debug;

use anno::lua::mlua::Lua;
use anno::units::Watts;
use anno::{Options, Reflect, Report, Value, checksum, json};
use fastrand::Rng;
use random::{Random, any, random};

use crate::binary_format::example as binary;

/// Declares structs whose fields are all random.
macro_rules! structs {
    ($($(#[$outer:meta])* struct $name:ident { $($(#[$attribute:meta])* $field:ident: $ty:ty,)* })*) => {$(
        #[derive(Reflect, Clone, Debug, PartialEq)]
        $(#[$outer])*
        struct $name { $($(#[$attribute])* $field: $ty,)* }

        random! { [] $name = |rng, depth| Self { $($field: any(rng, depth),)* }; }
    )*};
}

structs! {
    #[anno(positional)]
    struct Point {
        x: f32,
        y: f32,
    }

    struct Entity {
        #[anno(alias = "hp", lenient)]
        health: i32,
        #[anno(default = Some(true))]
        solid: Option<bool>,
        #[anno(required)]
        power: Option<Watts>,
    }

    #[anno(rename_all = "kebab-case")]
    struct Machine {
        #[anno(flatten)]
        entity: Entity,
        letter: char,
        full_name: String,
        serial: i64,
        ratio: f64,
        corners: [[f32; 2]; 2],
        #[anno(single_or_list)]
        outline: Vec<Point>,
        #[anno(single_or_list)]
        rows: Vec<Vec<u8>>,
        #[anno(sparse)]
        slots: VecDeque<Option<u8>>,
        tags: HashSet<String>,
        layers: BTreeSet<Layer>,
        by_name: HashMap<String, Option<(i32, String)>>,
        by_number: BTreeMap<u8, Effect>,
        by_layer: HashMap<Layer, BTreeMap<bool, char>>,
        sources: Vec<Source>,
        amount: Option<Amount>,
        free: Value,
        upgrade: Option<Box<Machine>>,
    }

    struct Art {
        size: u8,
        #[anno(checksum(omit))]
        icon: String,
    }

    struct Scene {
        #[anno(flatten)]
        art: Art,
        #[anno(flatten, checksum(omit))]
        shift: Point,
        #[anno(required)]
        machine: Machine,
        #[anno(required, checksum(omit))]
        preview: Machine,
        #[anno(required)]
        frames: [Art; 2],
    }
}

#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Layer {
    Water,
    Ground,
    Air,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
enum Effect {
    Nothing,
    Heal(Option<u8>),
    Push(f32, Option<f32>),
    Chain { then: Vec<Effect> },
}

#[derive(Reflect, Clone, Debug, PartialEq)]
#[anno(tag = "type")]
enum Source {
    Void,
    Electric { drain: Watts, extra: Value },
    Pedal(Box<Entity>),
}

/// No variant shadows a later one.
#[derive(Reflect, Clone, Debug, PartialEq)]
#[anno(untagged)]
enum Amount {
    All,
    Exactly(i64),
    Between {
        #[anno(required)]
        min: u8,
    },
    Each(Vec<Amount>),
}

random! {
    [] Layer = |rng, _| [Self::Water, Self::Ground, Self::Air][rng.usize(..3)];
    [] Effect = |rng, depth| match rng.u8(..4) {
        0 => Self::Nothing,
        1 => Self::Heal(any(rng, 1)),
        2 => Self::Push(any(rng, 1), any(rng, 1)),
        _ => Self::Chain { then: any(rng, depth) },
    };
    [] Source = |rng, depth| match rng.u8(..3) {
        0 => Self::Void,
        1 => Self::Electric { drain: any(rng, 0), extra: any(rng, depth) },
        _ => Self::Pedal(any(rng, 1)),
    };
    [] Amount = |rng, depth| match rng.u8(..4) {
        0 => Self::All,
        1 => Self::Exactly(any(rng, 0)),
        2 => Self::Between { min: any(rng, 0) },
        _ => Self::Each(any(rng, depth)),
    };
}

const DEPTH: u8 = 3;

/// Writes a value and reads it back.
type Trip<'a, T> = &'a dyn Fn(&T) -> Result<T, Report>;

fn survives_each_backend<T: Reflect + Random + PartialEq + Debug>(seeds: u64) {
    let lua = Lua::new();
    let through_lua = |value: &T| anno::lua::from_value(&lua, &anno::lua::to_value(&lua, value)?);
    let trips: [(&str, Trip<T>); 5] = [
        ("Lua", &through_lua),
        ("JSON", &|value| json::from_str(&json::to_string(value)?)),
        ("indented JSON", &|value| json::from_slice(json::to_string_pretty(value)?.as_bytes())),
        ("Value", &|value| anno::value::from_value(&anno::value::to_value(value)?)),
        ("binary", &|value| Ok(binary::from_bytes(&binary::to_bytes(value)?, &Options::new())?.value)),
    ];
    for seed in 0..seeds {
        let value: T = any(&mut Rng::with_seed(seed), DEPTH);
        for (backend, trip) in trips {
            let copy = trip(&value).unwrap_or_else(|report| panic!("seed {seed}, {backend}: {report}"));
            assert_eq!(copy, value, "seed {seed}, {backend}");
            assert_eq!(checksum::of(&copy), checksum::of(&value), "seed {seed}, {backend}");
        }
    }
}

#[test]
fn any_struct_survives_each_backend() {
    survives_each_backend::<Machine>(400);
}

#[test]
fn any_free_form_value_survives_each_backend() {
    survives_each_backend::<Value>(2000);
}

#[test]
fn any_number_survives_each_backend() {
    survives_each_backend::<([(f32, f64); 10], [(i64, Watts); 10])>(500);
}

/// Gives `field` another value.
fn change<T: Random + PartialEq>(field: &mut T, rng: &mut Rng) {
    *field = std::iter::repeat_with(|| any(rng, DEPTH)).find(|other| other != field).unwrap();
}

/// Changes each field alone, and asserts whether that changes the checksum.
macro_rules! each_change {
    ($expected:literal: $($($field:ident $([$index:literal])?).+),* $(,)?) => {
        for seed in 0..40 {
            let rng = &mut Rng::with_seed(seed);
            let scene: Scene = any(rng, DEPTH);
            $(
                let mut changed = scene.clone();
                change(&mut changed.$($field$([$index])?).+, rng);
                let differs = checksum::of(&changed) != checksum::of(&scene);
                assert_eq!(differs, $expected, "seed {seed}, {}", stringify!($($field).+));
            )*
        }
    };
}

#[test]
fn changing_a_counted_field_changes_the_checksum() {
    each_change!(true:
        art.size, frames[1].size, machine.entity.health, machine.entity.solid, machine.entity.power,
        machine.letter, machine.full_name, machine.serial, machine.ratio, machine.corners[1],
        machine.outline, machine.rows, machine.slots, machine.tags, machine.layers, machine.by_name,
        machine.by_number, machine.by_layer, machine.sources, machine.amount, machine.free, machine.upgrade,
    );
}

#[test]
fn changing_an_omitted_field_keeps_the_checksum() {
    each_change!(false: art.icon, frames[1].icon, shift.x, preview, preview.entity.health);
}

/// Small values side by side, where an encoding without lengths or tags would run them together.
#[test]
fn values_share_a_checksum_only_if_they_are_equal() {
    type Crowded = ((Vec<Vec<bool>>, Vec<Option<bool>>), (BTreeMap<bool, Vec<Layer>>, Option<Amount>));
    fn check<T: Reflect + Random + PartialEq + Debug>() {
        let (mut rng, mut seen) = (Rng::with_seed(1), HashMap::new());
        for _ in 0..10_000 {
            let value: T = any(&mut rng, 2);
            match seen.get(&checksum::of(&value)) {
                Some(earlier) => assert_eq!(&value, earlier),
                None => drop(seen.insert(checksum::of(&value), value)),
            }
        }
        assert!(seen.len() > 2000, "only {} different values", seen.len());
    }
    check::<Crowded>();
    check::<(Value, Value)>();
    check::<(Vec<String>, Vec<String>)>();
}
