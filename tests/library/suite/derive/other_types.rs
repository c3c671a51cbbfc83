//! Stand-ins, text forms, and the types of optional dependencies.

use std::collections::{BTreeMap, HashMap};
use std::{fmt, str::FromStr, time::Duration};

use anno::{Flags, Reflect, StandIn, checksum};
use glam::{IVec2, Quat, Vec2, Vec3, Vec3A, Vec4};
use indexmap::{IndexMap, IndexSet};
use smallvec::SmallVec;

use crate::script::{errors, faults, json, read};

#[derive(Reflect)]
#[anno(transparent)]
struct Seconds(f64);

impl StandIn<Duration> for Seconds {
    fn from_real(real: &Duration) -> Self {
        Self(real.as_secs_f64())
    }

    fn into_real(self) -> Result<Duration, String> {
        Duration::try_from_secs_f64(self.0).map_err(|_| "this is no length of time".into())
    }
}

fn short(time: &Duration) -> Result<(), &'static str> {
    if time.as_secs() < 60 { Ok(()) } else { Err("this is too long") }
}

#[derive(Reflect, Debug, PartialEq)]
struct Spell {
    #[anno(with = Seconds, default = Duration::from_secs(2), validate = short)]
    cooldown: Duration,
    #[anno(with = Option<Seconds>)]
    delay: Option<Duration>,
    #[anno(with = Vec<Seconds>, single_or_list)]
    ticks: Vec<Duration>,
}

#[test]
fn every_backend_sees_the_stand_in() {
    let mut spell = read::<Spell>("{ticks = 0.5}");
    assert_eq!(spell.ticks, [Duration::from_millis(500)]);
    assert_eq!(json(&spell), r#"{"cooldown":2.0,"ticks":[0.5]}"#);
    assert_eq!(checksum::of(&spell), checksum::of(&(2.0, None::<f64>, vec![0.5])));
    assert_eq!(Spell::SHAPE.fields().unwrap().flat()[0].default_value(), Some(2.into()));
    anno::json::patch(&mut spell, r#"{"delay": 3}"#).unwrap();
    assert_eq!(spell.delay, Some(Duration::from_secs(3)));
}

#[test]
fn a_stand_in_can_refuse_and_the_real_value_is_validated() {
    assert_eq!(
        errors::<Spell>("{cooldown = 60, delay = -1}"),
        ["cooldown: this is too long", "delay: this is no length of time"]
    );
}

#[derive(Reflect, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[anno(text = "2d6", validate = |dice: &Dice| if dice.count > 0 { Ok(()) } else { Err("roll at least one") })]
struct Dice {
    count: u8,
    sides: u8,
}

impl FromStr for Dice {
    type Err = Box<dyn std::error::Error>;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (count, sides) = text.split_once('d').ok_or("the d is missing")?;
        Ok(Self { count: count.parse()?, sides: sides.parse()? })
    }
}

impl fmt::Display for Dice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}d{}", self.count, self.sides)
    }
}

#[test]
fn a_text_form_is_a_string_to_formats_and_its_fields_to_the_checksum() {
    assert_eq!(json(&read::<BTreeMap<Dice, Dice>>("{['1d4'] = '02d6'}")), r#"{"1d4":"2d6"}"#);
    assert_eq!(checksum::of(&read::<Dice>("'2d6'")), checksum::of(&[2_u8, 6]));
    assert_eq!(
        errors::<Vec<Dice>>("{'26', '0d6'}"),
        [r#"[1]: expected a string such as "2d6", found "26": the d is missing"#, "[2]: roll at least one"]
    );
    assert_eq!(faults::<Vec<Dice>>("{26, {count = 2, sides = 6}}"), ["[1]", "[2]"]);
}

#[test]
fn glam_vectors_are_positional() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Placement {
        #[anno(flatten)]
        tile: IVec2,
        #[anno(single_or_list)]
        path: Vec<Vec2>,
        #[anno(lenient)]
        scale: Vec3A,
        rotation: Quat,
        tint: Vec4,
    }
    let placement =
        read::<Placement>("{x = 1, y = 2, path = {3, 4}, scale = {'1', 2, z = 3}, tint = {1, 2, 3, 4}}");
    let (tile, path, scale) = (IVec2::new(1, 2), vec![Vec2::new(3.0, 4.0)], Vec3A::new(1.0, 2.0, 3.0));
    assert_eq!(
        placement,
        Placement { tile, path, scale, rotation: Quat::IDENTITY, tint: Vec4::new(1.0, 2.0, 3.0, 4.0) }
    );
    assert_eq!(json(&Vec2::X), r#"{"x":1.0,"y":0.0}"#);
    assert_eq!(checksum::of(&scale), checksum::of(&[1.0_f32, 2.0, 3.0]));
    assert_eq!(faults::<Vec<Vec3>>("{{1, 2}, {1, 2, 3, 4}}"), ["[1].z", "[2][4]"]);
}

#[test]
fn an_index_map_gets_lua_in_key_order_and_json_in_file_order() {
    let entries: String = (0..50).rev().map(|n| format!("k{n:02} = {n}, ")).collect();
    assert!(read::<IndexMap<String, u8>>(&format!("{{{entries}}}")).values().copied().eq(0..50));
    assert!(read::<IndexMap<i32, u8>>("{[10] = 2, [-1] = 0, [9] = 1}").values().copied().eq(0..3));

    let from_file: IndexMap<String, u8> = anno::json::from_str(r#"{"b": 1, "a": 2}"#).unwrap();
    assert!(from_file.keys().eq(["b", "a"]));
    assert_eq!(json(&from_file), r#"{"a":2,"b":1}"#);
    assert_eq!(checksum::of(&from_file), checksum::of(&HashMap::<_, _>::from_iter(from_file.clone())));
    assert_eq!(json(&read::<IndexSet<u8>>("{2, 1}")), "[1,2]");
}

#[test]
fn a_small_vec_is_a_list() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Hitboxes {
        #[anno(single_or_list)]
        sizes: SmallVec<[u8; 2]>,
    }
    assert!(!read::<Hitboxes>("{sizes = 1}").sizes.spilled());
    assert_eq!(checksum::of(&read::<Hitboxes>("{sizes = {1, 2, 3}}")), checksum::of(&vec![1_u8, 2, 3]));
}

bitflags::bitflags! {
    #[derive(Debug, Default, PartialEq)]
    struct Layers: u16 {
        const GROUND = 1;
        const WATER = 2;
        const AIR = 256;
        const SURFACE = 3;
    }
}

#[test]
fn flags_read_from_an_integer_or_names() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Boat {
        #[anno(with = Flags<Layers>)]
        hits: Layers,
    }
    let boat = Boat { hits: Layers::all() };
    assert_eq!(read::<Boat>("{hits = 259}"), boat);
    assert_eq!(read::<Boat>("{hits = {'AIR', 'SURFACE'}}"), boat);
    assert_eq!(read::<Boat>("{hits = {}}").hits, Layers::empty());
    assert_eq!(json(&boat), r#"{"hits":["GROUND","WATER","AIR"]}"#);
    assert_eq!(
        faults::<Vec<Flags<Layers>>>("{4, -1, 65537, 1.5, {'WATR'}}"),
        ["[1]", "[2]", "[3]", "[4]", "[5][1]"]
    );
    assert!(anno::json::to_string(&Flags(Layers::from_bits_retain(4))).is_err());
}
