use anno::Reflect;

/// One entry of `special_attacks`.
#[derive(Reflect, Clone, Debug, PartialEq)]
#[anno(untagged)]
pub enum SpecialAttack {
    /// A built-in attack's name and its cooldown.
    BuiltIn(String, u32),
    /// An attack that is defined here.
    Defined(Box<Attack>),
    /// Changes to a melee attack that is defined elsewhere.
    Adjusted {
        #[anno(required)]
        id: String,
        #[anno(flatten)]
        melee: Melee,
    },
}

#[derive(Reflect, Clone, Debug, PartialEq)]
#[anno(tag = "type", rename_all = "lowercase")]
pub enum Attack {
    Bite {
        #[anno(flatten)]
        melee: Melee,
        no_infection_chance: Option<u8>,
    },
    Gun(Box<Gun>),
    Leap {
        #[anno(flatten)]
        timing: Timing,
        #[anno(required)]
        max_range: u8,
        min_consider_range: Option<u8>,
        max_consider_range: Option<u8>,
        allow_no_target: bool,
    },
    Spell {
        #[anno(flatten)]
        timing: Timing,
        #[anno(required)]
        spell_data: Spell,
        #[anno(checksum(omit))]
        monster_message: Option<String>,
    },
}

#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Timing {
    pub cooldown: Option<u32>,
    pub move_cost: Option<u32>,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Melee {
    #[anno(flatten)]
    pub timing: Timing,
    pub accuracy: Option<u8>,
    pub damage_max_instance: Vec<Damage>,
    pub min_mul: Option<f32>,
    pub max_mul: Option<f32>,
    pub effects: Vec<Effect>,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Gun {
    #[anno(flatten)]
    pub timing: Timing,
    #[anno(required)]
    pub gun_type: String,
    pub ammo_type: Option<String>,
    pub fake_skills: Vec<(String, u8)>,
    pub fake_dex: Option<u8>,
    pub fake_per: Option<u8>,
    /// The least and the greatest distance of each firing mode.
    pub ranges: Vec<(u8, u8, FiringMode)>,
    pub require_sunlight: bool,
    #[anno(default = true)]
    pub require_targeting_player: bool,
    pub require_targeting_npc: bool,
    pub require_targeting_monster: bool,
    pub laser_lock: bool,
    pub targeting_cost: Option<u32>,
    pub targeting_timeout_extend: Option<i32>,
    pub targeting_volume: Option<u8>,
    #[anno(checksum(omit))]
    pub targeting_sound: Option<String>,
    #[anno(checksum(omit))]
    pub no_ammo_sound: Option<String>,
    #[anno(checksum(omit))]
    pub description: Option<String>,
}

#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[anno(rename_all = "UPPERCASE")]
pub enum FiringMode {
    Default,
    Auto,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Spell {
    #[anno(required)]
    pub id: String,
    pub hit_self: bool,
    pub min_level: u8,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Damage {
    #[anno(required)]
    pub damage_type: DamageType,
    #[anno(required)]
    pub amount: f32,
    pub armor_penetration: f32,
    #[anno(default = 1.0)]
    pub armor_multiplier: f32,
}

#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[anno(rename_all = "lowercase")]
pub enum DamageType {
    Acid,
    Bash,
    Cut,
    Electric,
    Stab,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Effect {
    #[anno(required)]
    pub id: String,
    pub duration: u32,
    #[anno(default = 100, range = 0..=100)]
    pub chance: u8,
    pub affect_hit_bp: bool,
    pub bp: Option<String>,
}
