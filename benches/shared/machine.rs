//! The *machine* workload: 50 leaves in each prototype. Every peer works on these same types.

use std::hash::{Hash, Hasher};

use anno::units::Watts;
use anno::{Ref, Reflect};
use mlua::{FromLua, Lua, Value};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use smallvec::SmallVec;

use super::workload::{Real, Workload, from_lua_by_hand};

#[derive(Reflect, Serialize, Deserialize, Hash, PartialEq, Debug)]
#[serde(deny_unknown_fields)]
pub(crate) struct Machine {
    #[anno(required)]
    title: String,
    #[anno(required)]
    image: Sprite4Way,
    #[anno(single_or_list)]
    #[serde(default)]
    collision: SmallVec<[Collision; 2]>,
    #[serde(default)]
    energy_usage: Power,
    #[anno(required)]
    recipe_categories: Vec<Name<RecipeCategory>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_upgrade: Option<Name<Machine>>,
    #[serde(default)]
    crafting_speed: Real,
    #[serde(default)]
    max_health: u32,
    #[serde(default)]
    rotatable: bool,
}

#[derive(Reflect, Serialize, Deserialize, Hash, PartialEq, Debug)]
#[serde(deny_unknown_fields)]
struct Sprite4Way {
    #[anno(required)]
    north: Sprite,
    #[serde(skip_serializing_if = "Option::is_none")]
    east: Option<Sprite>,
    #[serde(skip_serializing_if = "Option::is_none")]
    south: Option<Sprite>,
    #[serde(skip_serializing_if = "Option::is_none")]
    west: Option<Sprite>,
}

#[derive(Reflect, Serialize, Deserialize, Hash, PartialEq, Debug, Default)]
#[serde(default, deny_unknown_fields)]
struct Sprite {
    #[anno(required)]
    file: String,
    width: u16,
    height: u16,
    x: u16,
    y: u16,
    frame_count: u32,
    scale: Real,
    draw_as_shadow: bool,
}

#[derive(Reflect, Serialize, Deserialize, Hash, PartialEq, Debug, Default)]
#[serde(default, deny_unknown_fields)]
struct Collision {
    mask: u32,
    r#box: [[Real; 2]; 2],
}

#[derive(Reflect, Hash, PartialEq, Debug, Default)]
pub(crate) struct RecipeCategory {}

from_lua_by_hand!(Machine { title, image, energy_usage, recipe_categories, next_upgrade, crafting_speed, max_health, rotatable; collision });
from_lua_by_hand!(Sprite4Way { north, east, south, west });
from_lua_by_hand!(Sprite { file, width, height, x, y, frame_count, scale, draw_as_shadow });
from_lua_by_hand!(Collision { mask, r#box });

impl Workload for Machine {
    const NAME: &str = "machine";
    const PROTOTYPE: &str = r#"
        local function sprite(side)
            return {
                file = "graphics/entity/machine-" .. i .. "/" .. side .. ".png", width = 128 + i % 64,
                height = 96 + i % 32, x = i % 512, y = 256, frame_count = 32, scale = 0.5, draw_as_shadow = i % 2 == 0,
            }
        end
        return {
            title = "Assembling machine " .. i,
            image = {north = sprite "north", east = sprite "east", south = sprite "south", west = sprite "west"},
            collision = {
                {mask = i % 16, box = {{-1.25, -1.25}, {1.25, 1.25}}},
                {mask = 32, box = {{-0.75, -0.5}, {0.75, 0.5}}},
            },
            energy_usage = (50 + i % 400) .. "kW",
            recipe_categories = {"category-" .. i % 10, "category-" .. (i + 1) % 10},
            next_upgrade = "machine-" .. i % count + 1,
            crafting_speed = 0.25 * (1 + i % 8), max_health = 300 + i % 100, rotatable = true,
        }"#;
}

/// `Watts`, with what the peers need.
#[derive(Reflect, PartialEq, Debug, Default)]
#[anno(transparent)]
pub(crate) struct Power(Watts);

/// `Ref`, with what the peers need.
#[derive(Reflect, Hash, PartialEq, Debug)]
#[anno(transparent)]
pub(crate) struct Name<T>(Ref<T>);

impl Hash for Power {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.0.to_bits().hash(state);
    }
}

impl Serialize for Power {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

impl<T> Serialize for Name<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.0.name())
    }
}

/// Parses a borrowed string, so that the peer allocates no more than anno does.
struct Parse<T>(fn(&str) -> Option<T>);

impl<T> serde::de::Visitor<'_> for Parse<T> {
    type Value = T;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<T, E> {
        self.0(text).ok_or_else(|| E::custom("bad spelling"))
    }
}

impl<'de> Deserialize<'de> for Power {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Parse(|text| text.parse().ok().map(Self)))
    }
}

impl<'de, T: Reflect> Deserialize<'de> for Name<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Parse(|text| Some(Self(Ref::new(text)))))
    }
}

impl FromLua for Power {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Self> {
        mlua::BorrowedStr::from_lua(value, lua)?.parse().map(Self).map_err(mlua::Error::external)
    }
}

impl<T: Reflect> FromLua for Name<T> {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Self> {
        Ok(Self(Ref::new(&*mlua::BorrowedStr::from_lua(value, lua)?)))
    }
}
