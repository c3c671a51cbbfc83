//! The *wide* workload: 60 optional fields, 10 of them present.

use anno::Reflect;
use serde::{Deserialize, Serialize};

use super::workload::{Real, Workload, from_lua_by_hand};

macro_rules! wide {
    ($($field:ident: $ty:ty,)*) => {
        #[derive(Reflect, Serialize, Deserialize, Hash, PartialEq, Debug)]
        #[serde(deny_unknown_fields)]
        pub(crate) struct Wide {
            $(#[serde(skip_serializing_if = "Option::is_none")] $field: Option<$ty>,)*
        }

        from_lua_by_hand!(Wide { $($field),* });
    };
}

wide! {
    health: u32, speed: Real, mass: bool, armor: String, range: i16,
    damage: u32, cooldown: Real, radius: bool, friction: String, weight: i16,
    capacity: u32, duration: Real, rotation: bool, volume: String, priority: i16,
    min_health: u32, min_speed: Real, min_mass: bool, min_armor: String, min_range: i16,
    min_damage: u32, min_cooldown: Real, min_radius: bool, min_friction: String, min_weight: i16,
    min_capacity: u32, min_duration: Real, min_rotation: bool, min_volume: String, min_priority: i16,
    max_health: u32, max_speed: Real, max_mass: bool, max_armor: String, max_range: i16,
    max_damage: u32, max_cooldown: Real, max_radius: bool, max_friction: String, max_weight: i16,
    max_capacity: u32, max_duration: Real, max_rotation: bool, max_volume: String, max_priority: i16,
    base_health: u32, base_speed: Real, base_mass: bool, base_armor: String, base_range: i16,
    base_damage: u32, base_cooldown: Real, base_radius: bool, base_friction: String, base_weight: i16,
    base_capacity: u32, base_duration: Real, base_rotation: bool, base_volume: String, base_priority: i16,
}

impl Workload for Wide {
    const NAME: &str = "wide";
    const PROTOTYPE: &str = r#"
        return {
            health = i, cooldown = i / 8, rotation = i % 2 == 0, min_armor = "style-" .. i % 100, min_weight = i % 1000,
            max_health = i, max_cooldown = i / 8, max_rotation = i % 2 == 0, base_armor = "style-" .. i % 100, base_weight = i % 1000,
        }"#;
}
