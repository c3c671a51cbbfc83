use anno::{Ref, Reflect};

use super::Volume;

/// What monsters and items are made of.
#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Material {
    #[anno(name, required)]
    pub id: String,
    #[anno(rename = "copy-from")]
    pub copy_from: Option<Ref<Material>>,
    #[anno(required, checksum(omit))]
    pub name: String,
    pub density: Option<u16>,
    pub specific_heat_liquid: Option<f32>,
    pub specific_heat_solid: Option<f32>,
    pub latent_heat: Option<u32>,
    #[anno(flatten)]
    pub resistances: Resistances,
    pub edible: bool,
    pub rotting: bool,
    pub soft: bool,
    pub reinforces: bool,
    pub repaired_with: Option<String>,
    pub salvaged_into: Option<String>,
    pub compact_accepts: Vec<Ref<Material>>,
    pub compacts_into: Vec<String>,
    pub vitamins: Vec<(String, f64)>,
    pub burn_data: Option<[Burn; 3]>,
    pub burn_products: Vec<(String, f64)>,
    pub fuel_data: Option<Fuel>,
    #[anno(checksum(omit))]
    pub dmg_adj: Option<[String; 4]>,
    #[anno(checksum(omit))]
    pub bash_dmg_verb: Option<String>,
    #[anno(checksum(omit))]
    pub cut_dmg_verb: Option<String>,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Resistances {
    pub bash_resist: Option<u8>,
    pub cut_resist: Option<u8>,
    pub bullet_resist: Option<u8>,
    pub acid_resist: Option<u8>,
    pub fire_resist: Option<u8>,
    pub elec_resist: Option<u8>,
    pub chip_resist: Option<u8>,
}

/// How a material burns in a fire of one intensity.
#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Burn {
    pub immune: bool,
    pub fuel: f32,
    pub smoke: f32,
    pub burn: f32,
    pub volume_per_turn: Option<Volume>,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Fuel {
    #[anno(required)]
    pub energy: f32,
    pub perpetual: bool,
    pub pump_terrain: Option<String>,
    pub explosion_data: Option<Explosion>,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Explosion {
    pub chance_hot: u16,
    pub chance_cold: u16,
    pub factor: f32,
    pub fiery: bool,
    pub size_factor: f32,
}
