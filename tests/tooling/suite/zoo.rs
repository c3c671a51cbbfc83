//! A game that uses every attribute, and whose names and docs look like markup.

use std::collections::{BTreeMap, BTreeSet};

use anno::mods::{Loader, Source};
use anno::units::Watts;
use anno::{Flags, Prototypes, Ref, Reflect, Value};

#[derive(Reflect)]
pub struct Data {
    pub animal: Prototypes<Animal>,
    #[anno(alias = "fodder")]
    pub food: Prototypes<Food>,
    pub treat: Prototypes<Treat>,
    #[anno(rename = "odd kind</a>")]
    pub odd: Prototypes<Odd>,
    pub trick: Prototypes<Trick>,
    pub price: Prototypes<u8>,
    #[anno(checksum(omit))]
    pub sound: Prototypes<String>,
    pub wing: Wing,
    #[anno(default = 3)]
    pub keepers: u8,
    #[anno(checksum(omit))]
    pub motto: String,
}

#[derive(Default, Reflect)]
pub struct Wing {
    pub cage: Prototypes<Cage<Food>>,
}

#[derive(Reflect)]
pub struct Cage<T: Reflect> {
    #[anno(required)]
    holds: Ref<T>,
}

/// What all that lives has.
#[derive(Reflect)]
pub struct Living {
    /// Hit points.
    #[anno(default = 10, range = 1..100, alias = "hp")]
    health: u16,
    #[anno(range = 0.0..=1.0)]
    luck: Option<f32>,
}

/// A creature.
///
/// It has:
/// - a `diet`;
/// - a gait.
#[derive(Reflect)]
pub struct Animal {
    #[anno(name)]
    id: String,
    #[anno(flatten)]
    living: Living,
    #[anno(required, single_or_list, alias = "eats")]
    diet: Vec<Ref<Food>>,
    gait: Option<Gait>,
    #[anno(checksum(omit), single_or_list)]
    colors: Vec<Color>,
    heater: Option<Heater>,
    size: Option<Size>,
    #[anno(sparse)]
    slots: Vec<u8>,
    tags: BTreeSet<String>,
    by_age: BTreeMap<i8, (bool, char)>,
    by_mood: BTreeMap<Mood, Level>,
    #[anno(lenient)]
    loose: Option<(bool, Level, f64)>,
    layers: Flags<Layers>,
    #[anno(default = f64::INFINITY)]
    reach: f64,
    corners: [[f32; 2]; 2],
    extra: Value,
    young: Option<Box<Animal>>,
    old_style: Option<OldStyle>,
    twin: Option<other::Color>,
}

#[derive(Reflect)]
#[anno(family, ignore_name_case)]
pub struct Food {
    energy: u32,
}

#[derive(Reflect)]
pub struct Treat {
    #[anno(flatten)]
    food: Food,
    #[anno(required)]
    favourite_of: Ref<Animal>,
}

/// <script>document.title = "injected"</script> & <img src="http://localhost/x">
/// @field injected string
/// | "injected"
/// ]] `</code><b>` {braces}
#[derive(Reflect)]
pub struct Odd {
    /// --> </article>
    #[anno(required, rename = "a \"key\" <b>.")]
    quoted: u8,
    #[anno(default = "\"]]\n</pre><script>injected()</script>\u{1b}1".into())]
    end: String,
    private: Option<Größe>,
}

#[derive(Reflect)]
#[anno(transparent)]
pub struct Größe(u8);

#[derive(Reflect)]
pub struct Trick {
    #[anno(required, validate = is_magic)]
    word: String,
}

fn is_magic(word: &str) -> Result<(), &'static str> {
    if word == "please" { Ok(()) } else { Err("say the magic word") }
}

#[derive(Reflect)]
enum Gait {
    /// On foot.
    #[anno(alias = "stroll")]
    Walk,
    Swim(u8),
    Hop(u8, String),
    Fly {
        #[anno(required)]
        height: u8,
    },
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Reflect)]
#[anno(rename_all = "snake_case", ignore_case)]
enum Mood {
    Calm,
    Angry,
}

#[derive(Reflect)]
#[anno(transparent)]
struct Level(#[anno(range = 1..=5)] u8);

#[derive(Reflect)]
#[anno(positional)]
struct Color {
    #[anno(required)]
    r: f32,
    g: f32,
    #[anno(default = 1.0)]
    a: f32,
}

mod other {
    #[derive(anno::Reflect)]
    pub struct Color(pub u8, pub u8);
}

#[derive(Reflect)]
#[anno(tag = "type", rename_all = "snake_case")]
enum Heater {
    /// Needs a wire.
    Electric {
        #[anno(required)]
        drain: Watts,
    },
    Living(Living),
    Sun,
}

#[derive(Reflect)]
#[anno(untagged)]
enum Size {
    Auto,
    Exact(u8),
    Range { min: u8, max: u8 },
    Each(Vec<Size>),
}

#[derive(Reflect)]
#[anno(ignore_case)]
struct OldStyle {
    #[anno(required)]
    mass: u8,
    notes: Option<Notes>,
}

#[derive(Reflect)]
#[anno(allow_unknown)]
struct Notes {
    author: String,
}

bitflags::bitflags! {
    #[derive(Default)]
    struct Layers: u8 {
        const LAND = 1;
        const WATER = 2;
    }
}

/// Every spelling that the types above allow.
pub const SCRIPT: &str = r#"
data.food.hay = { energy = hungry(2) }
data.animal.yak = {
  hp = 20, luck = 0.5, eats = "HAY", gait = "stroll", colors = { 1, 0.5, a = 0.2 },
  heater = { type = "electric", drain = "2kW" }, size = { "Auto", 3, { min = 1 } }, slots = { [2] = 1, [5] = 7 },
  tags = { "big" }, by_age = { [-3] = { true, "x" } }, by_mood = { CALM = 2 }, loose = { 1, "3", "0.5" },
  layers = { "LAND" }, corners = { { 0, 0 }, { 1, 1.5 } }, extra = { 1, deep = {} },
  young = { diet = { "hay" }, gait = { Fly = { height = 2 } }, layers = defines.layer["all of them"] },
  old_style = { MASS = 3, notes = { anything = 1 } }, twin = { 1, 2 },
}
data.animal.eel = { diet = {}, gait = { Swim = 2 }, heater = { type = "living", health = 2 }, colors = { { r = 1 } } }
data.animal.hare = { diet = "hay", gait = { Hop = { 1, "x" } }, size = 2, heater = { type = "sun" } }
data:extend({ { type = "treat", name = "apple", favourite_of = "yak", energy = 3 } })
data["odd kind</a>"]["</code>\"\n"] = { ['a "key" <b>.'] = 1, ["end"] = "<i>\0001", private = 2 }
data.trick.beg = { word = "please" }
data.price.ticket = 5
data.sound.moo = "moo.ogg"
data.wing = { cage = { barn = { holds = "apple" } } }
data.keepers = mods.base and 4 or 5
"#;

pub fn with_script(loader: Loader<Data>, name: &str, version: &str, script: &str) -> Loader<Data> {
    let info = format!(r#"{{"name": "{name}", "version": "{version}"}}"#);
    loader.source(Source::embedded([("info.json", info), ("data.lua", script.into())]))
}

pub fn bare_loader() -> Loader<Data> {
    Loader::new()
        .define("layer.all of them", 3)
        .prelude("function hungry(n) return n * 2 end")
        .deny_warnings(true)
}

pub fn loader() -> Loader<Data> {
    with_script(bare_loader(), "base", "1.0.0", SCRIPT)
}
