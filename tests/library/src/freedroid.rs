//! FreedroidRPG's items, droids, bullets, blasts and add-ons, with every key declared.
#![allow(missing_docs, reason = "the fields are named after the game's keys")]

use std::{collections::BTreeMap, error::Error, fmt, num::ParseIntError, path::Path, str::FromStr};

use anno::lua::mlua::{self, Lua};
use anno::{Prototypes, Ref, Reflect};

/// The functions that the game gives its data files. They collect into the table that this returns.
const HOST: &str = r"
    local data = {blast = {}, addon = {}}
    ---@param text string
    ---@return string
    function _(text) return text end
    for _, kind in ipairs {'item', 'droid', 'bullet'} do
        ---@param list table[]
        _G[kind .. '_list'] = function(list) data[kind] = list end
    end
    for _, kind in ipairs {'blast', 'addon'} do
        ---@param prototype table
        _G[kind] = function(prototype) table.insert(data[kind], prototype) end
    end
    return data";

/// Runs the five files in `corpus/freedroid`, and gives the table that a [`Data`] is read from.
pub fn run(lua: &Lua, corpus: &Path) -> mlua::Result<mlua::Value> {
    let data = lua.load(HOST).eval()?;
    for kind in ["item", "droid", "bullet", "blast", "addon"] {
        lua.load(corpus.join(format!("freedroid/{kind}_specs.lua"))).exec()?;
    }
    Ok(data)
}

/// Reads and links the files in `corpus/freedroid`.
pub fn load(corpus: &Path) -> Result<Data, Box<dyn Error>> {
    let lua = Lua::new();
    let mut data = anno::lua::from_value(&lua, &run(&lua, corpus)?)?;
    anno::link(&mut data)?;
    Ok(data)
}

/// All of the game's prototypes.
#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Data {
    pub item: Prototypes<Item>,
    pub droid: Prototypes<Droid>,
    pub bullet: Prototypes<Bullet>,
    pub blast: Prototypes<Blast>,
    pub addon: Prototypes<Addon>,
}

/// A range of whole numbers, written `"10:15"`, or `"5"` where both ends are the same.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[anno(text = "10:15")]
pub struct Span {
    pub min: u32,
    pub max: u32,
}

impl FromStr for Span {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, ParseIntError> {
        let (min, max) = text.split_once(':').unwrap_or((text, text));
        Ok(Self { min: min.parse()?, max: max.parse()? })
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.min, self.max)
    }
}

/// Anything that the player can carry.
#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Item {
    #[anno(name, required)]
    pub id: String,
    #[anno(required, checksum(omit))]
    pub name: String,
    #[anno(checksum(omit))]
    pub description: String,
    pub slot: Slot,
    pub base_price: u32,
    pub armor_class: Option<Span>,
    pub durability: Option<Span>,
    pub requirements: Requirements,
    pub weapon: Option<Weapon>,
    pub right_use: Option<Use>,
    #[anno(required)]
    pub inventory: Inventory,
    pub drop: ItemDrop,
    #[anno(checksum(omit))]
    pub rotation_series: String,
    #[anno(checksum(omit))]
    pub tux_part: Option<String>,
}

/// Where an item is worn.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[anno(rename_all = "lowercase")]
pub enum Slot {
    #[default]
    None,
    Weapon,
    Shield,
    Armour,
    Drive,
    Special,
}

#[derive(Reflect, Clone, Debug, Default, PartialEq)]
pub struct Requirements {
    pub strength: u8,
    pub dexterity: u8,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Weapon {
    #[anno(required)]
    pub damage: Span,
    /// In seconds.
    pub attack_time: f32,
    /// In seconds.
    pub reloading_time: f32,
    #[anno(checksum(omit))]
    pub reloading_sound: Option<String>,
    pub melee: bool,
    pub two_hand: bool,
    #[anno(required)]
    pub motion_class: MotionClass,
    pub bullet: Option<Shot>,
    pub ammunition: Option<Ammunition>,
}

#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
pub enum MotionClass {
    #[anno(rename = "1hmelee")]
    OneHandMelee,
    #[anno(rename = "1hranged")]
    OneHandRanged,
    #[anno(rename = "2h_heavy_melee")]
    TwoHandMelee,
    #[anno(rename = "2hranged")]
    TwoHandRanged,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Shot {
    #[anno(required)]
    pub r#type: Ref<Bullet>,
    pub speed: f32,
    pub lifetime: f32,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Ammunition {
    #[anno(required)]
    pub id: Ref<Item>,
    #[anno(default = 1, range = 1..)]
    pub clip: u16,
}

/// What a right click on the item does.
#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Use {
    #[anno(checksum(omit))]
    pub tooltip: String,
    pub skill: Option<String>,
    pub add_skill: Option<String>,
    pub busy: Option<Busy>,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
#[anno(tag = "type", rename_all = "lowercase")]
pub enum Busy {
    Drinking { duration: f32 },
    Pill { duration: f32 },
    Throwing { duration: f32 },
}

#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Inventory {
    #[anno(required, range = 1..=10)]
    pub x: u8,
    #[anno(required, range = 1..=6)]
    pub y: u8,
    pub stackable: bool,
    #[anno(checksum(omit))]
    pub image: String,
}

#[derive(Reflect, Clone, Debug, Default, PartialEq)]
pub struct ItemDrop {
    pub class: Option<Span>,
    pub number: Option<Span>,
    #[anno(checksum(omit))]
    pub sound: String,
}

/// A robot or a person.
#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Droid {
    #[anno(name, required)]
    pub name: String,
    #[anno(checksum(omit))]
    pub desc: String,
    #[anno(checksum(omit))]
    pub notes: String,
    #[anno(lenient)]
    pub is_human: bool,
    #[anno(lenient, default = true)]
    pub can_move: bool,
    pub class: u8,
    pub abilities: Abilities,
    pub equip: Equipment,
    pub drop_draw: DropDraw,
    #[anno(required, checksum(omit))]
    pub gfx: Graphics,
    #[anno(checksum(omit))]
    pub sound: Sounds,
}

#[derive(Reflect, Clone, Debug, Default, PartialEq)]
pub struct Abilities {
    pub speed_max: f32,
    pub energy_max: u32,
    pub healing_rate: f32,
    #[anno(range = 0..=100)]
    pub hit_draw: u8,
    pub aggression_distance: f32,
    pub time_eyeing: f32,
    pub recover_time: f32,
    pub xp_reward: u32,
}

#[derive(Reflect, Clone, Debug, Default, PartialEq)]
pub struct Equipment {
    pub weapon: Option<Ref<Item>>,
    pub sensor: Option<Sensor>,
}

#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[anno(rename_all = "lowercase")]
pub enum Sensor {
    Infrared,
    Radar,
    Xray,
}

/// The class of item that a droid drops, and the chance of each part in percent.
#[derive(Reflect, Clone, Debug, Default, PartialEq)]
pub struct DropDraw {
    pub class: u8,
    pub plasma_transistors: u8,
    pub superconductors: u8,
    pub antimatter_converters: u8,
    pub entropy_inverters: u8,
    pub tachyon_condensators: u8,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Graphics {
    #[anno(required)]
    pub prefix: String,
    pub animation: Animations,
}

#[derive(Reflect, Clone, Debug, Default, PartialEq)]
pub struct Animations {
    pub portrait_rotations: u8,
    pub walk: Animation,
    pub attack: Animation,
    pub gethit: Animation,
    pub death: Animation,
    pub stand: Animation,
}

#[derive(Reflect, Clone, Debug, Default, PartialEq)]
pub struct Animation {
    pub speed_factor: u8,
}

#[derive(Reflect, Clone, Debug, Default, PartialEq)]
pub struct Sounds {
    pub greeting: Option<String>,
    pub attack: Option<String>,
    pub death: Option<String>,
    pub voice_samples: Option<VoiceSamples>,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct VoiceSamples {
    #[anno(required)]
    pub path: String,
    pub first: u16,
    pub last: u16,
    #[anno(range = 0..=100)]
    pub probability: u8,
}

/// What a ranged weapon fires.
#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Bullet {
    #[anno(name, required)]
    pub name: String,
    #[anno(default = 1)]
    pub phases: u8,
    pub phases_per_second: f32,
    pub blast_type: Option<Ref<Blast>>,
    #[anno(checksum(omit))]
    pub sound: Option<String>,
}

/// An explosion.
#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Blast {
    #[anno(name, required)]
    pub name: String,
    pub animation_time: f32,
    pub phases: u8,
    #[anno(lenient)]
    pub do_damage: bool,
    #[anno(checksum(omit))]
    pub sound_file: Option<String>,
}

/// An item that fits into a socket of another. It has that item's name.
#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Addon {
    #[anno(name, required)]
    pub name: Ref<Item>,
    #[anno(required)]
    pub require_socket: Socket,
    pub require_item: Option<String>,
    pub upgrade_cost: u32,
    pub bonuses: BTreeMap<Bonus, i32>,
    pub materials: BTreeMap<Ref<Item>, u32>,
}

#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[anno(rename_all = "lowercase")]
pub enum Socket {
    Mechanical,
    Electric,
    Universal,
}

#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[anno(rename_all = "snake_case")]
pub enum Bonus {
    Strength,
    Dexterity,
    Physique,
    AllAttributes,
    Armor,
    Damage,
    Cooling,
    CoolingRate,
    ExperienceGain,
    LightRadius,
    ParalyzeEnemy,
    SlowEnemy,
}
