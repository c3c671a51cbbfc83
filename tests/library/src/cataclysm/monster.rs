use std::collections::{BTreeSet, HashMap};

use anno::{Ref, Reflect};

use super::{Damage, Effect, Mass, Material, SpecialAttack, Time, Volume};

/// A creature as its file has it: a key that is absent here comes from `copy-from`.
#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Monster {
    #[anno(name)]
    pub id: Option<String>,
    /// Names a monster that exists only to be copied from.
    #[anno(name)]
    pub r#abstract: Option<String>,
    #[anno(single_or_list)]
    pub alias: Vec<String>,
    #[anno(rename = "copy-from")]
    pub copy_from: Option<Ref<Monster>>,
    #[anno(flatten, checksum(omit))]
    pub looks: Looks,
    #[anno(flatten)]
    pub stats: Stats<i32>,
    #[anno(flatten)]
    pub lists: Lists,
    pub relative: Option<Box<Stats<i32>>>,
    pub proportional: Option<Box<Factors>>,
    pub extend: Option<Box<Lists>>,
    pub delete: Option<Box<Deletions>>,

    pub default_faction: Option<String>,
    pub bodytype: Option<String>,
    pub species: Vec<String>,
    pub material: Vec<Ref<Material>>,
    pub phase: Option<Phase>,
    pub volume: Option<Volume>,
    pub weight: Option<Mass>,
    pub diff: Option<u8>,
    pub aggression: Option<i8>,
    pub luminance: Option<f32>,
    pub regenerates: Option<u8>,
    pub regenerates_in_dark: bool,
    pub regen_morale: bool,
    pub grab_strength: Option<u8>,
    pub melee_damage: Vec<Damage>,
    pub attack_effs: Vec<Effect>,
    /// A defence's name and its chance in percent.
    pub special_when_hit: Option<(String, u8)>,
    pub starting_ammo: HashMap<String, u32>,
    pub emit_fields: Vec<Emission>,
    pub path_settings: Option<PathSettings>,
    pub anger_triggers: BTreeSet<Trigger>,
    pub fear_triggers: BTreeSet<Trigger>,
    pub placate_triggers: BTreeSet<Trigger>,
    pub scents_ignored: Vec<String>,
    pub mech_weapon: Option<String>,
    pub mech_battery: Option<String>,
    pub mech_str_bonus: Option<u8>,

    pub reproduction: Option<Reproduction>,
    pub baby_flags: BTreeSet<Season>,
    pub biosignature: Option<Biosignature>,
    pub upgrades: Option<Upgrades>,
    pub burn_into: Option<Ref<Monster>>,
    pub zombify_into: Option<Ref<Monster>>,
    pub revert_to_itype: Option<String>,
    pub harvest: Option<String>,
    pub death_drops: Option<DeathDrops>,
}

/// What only the screen shows.
#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Looks {
    pub name: Option<Translation>,
    pub description: Option<String>,
    pub symbol: Option<char>,
    pub color: Option<String>,
    pub looks_like: Option<String>,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Translation {
    pub str: Option<String>,
    pub str_pl: Option<String>,
    pub str_sp: Option<String>,
    pub ctxt: Option<String>,
}

/// The numbers that a monster can set, add to or scale.
#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Stats<N> {
    pub hp: Option<N>,
    pub speed: Option<N>,
    pub morale: Option<N>,
    pub dodge: Option<N>,
    pub attack_cost: Option<N>,
    pub melee_skill: Option<N>,
    pub melee_dice: Option<N>,
    pub melee_dice_sides: Option<N>,
    pub melee_cut: Option<N>,
    pub armor_bash: Option<N>,
    pub armor_cut: Option<N>,
    pub armor_stab: Option<N>,
    pub armor_bullet: Option<N>,
    pub armor_acid: Option<N>,
    pub armor_fire: Option<N>,
    pub vision_day: Option<N>,
    pub vision_night: Option<N>,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Factors {
    #[anno(flatten)]
    pub stats: Stats<f32>,
    pub volume: Option<f32>,
    /// The game's own data misspells this once.
    #[anno(alias = "weigth")]
    pub weight: Option<f32>,
}

/// The lists that a monster can set or extend.
#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Lists {
    pub categories: Vec<String>,
    pub flags: Vec<String>,
    pub death_function: Vec<String>,
    pub special_attacks: Vec<SpecialAttack>,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Deletions {
    pub categories: Vec<String>,
    pub flags: Vec<String>,
    pub special_attacks: Vec<String>,
    pub upgrades: Option<Upgrades>,
}

#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[anno(rename_all = "UPPERCASE")]
pub enum Phase {
    Solid,
    Liquid,
}

#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[anno(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Trigger {
    Fire,
    FriendAttacked,
    FriendDied,
    Hurt,
    MatingSeason,
    Meat,
    PlayerClose,
    PlayerNearBaby,
    PlayerWeak,
    Sound,
    Stalk,
}

#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[anno(rename_all = "UPPERCASE")]
pub enum Season {
    Spring,
    Summer,
    Autumn,
    Winter,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Emission {
    #[anno(required)]
    pub emit_id: String,
    #[anno(required)]
    pub delay: Time,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct PathSettings {
    pub max_dist: u8,
    pub allow_open_doors: bool,
    pub avoid_traps: bool,
    pub avoid_sharp: bool,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Reproduction {
    pub baby_monster: Option<Ref<Monster>>,
    pub baby_egg: Option<String>,
    #[anno(required)]
    pub baby_count: u8,
    /// In days.
    #[anno(required)]
    pub baby_timer: u16,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Biosignature {
    #[anno(required)]
    pub biosig_item: String,
    #[anno(required)]
    pub biosig_timer: u16,
}

/// What a monster grows into, or `false` to undo what it copied.
#[derive(Reflect, Clone, Debug, PartialEq)]
#[anno(untagged)]
pub enum Upgrades {
    Enabled(bool),
    Into {
        half_life: Option<u16>,
        age_grow: Option<u16>,
        into: Option<Ref<Monster>>,
        into_group: Option<String>,
    },
}

/// An item group, by name or written out.
#[derive(Reflect, Clone, Debug, PartialEq)]
#[anno(untagged)]
pub enum DeathDrops {
    Named(String),
    Inline { subtype: Option<String>, groups: Vec<DropGroup> },
}

#[derive(Reflect, Clone, Debug, PartialEq)]
#[anno(untagged)]
pub enum DropGroup {
    Always(String),
    WithChance(String, u8),
}
