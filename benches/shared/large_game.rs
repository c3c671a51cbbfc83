//! The game's types. They lean on positional structs, string enums, unions and references, as Factorio's do.

use anno::{Prototypes, Ref, Reflect};

#[derive(Reflect)]
pub(crate) struct Data {
    pub(crate) item: Prototypes<Item>,
    pub(crate) recipe: Prototypes<Recipe>,
    pub(crate) entity: Prototypes<Entity>,
}

#[derive(Reflect)]
pub(crate) struct Item {
    icon: String,
    order: String,
    #[anno(required, range = 1..)]
    stack_size: u32,
    weight: Option<f64>,
    place_result: Option<Ref<Entity>>,
    #[anno(single_or_list)]
    pick_sound: Vec<Sound>,
}

#[derive(Reflect)]
pub(crate) struct Recipe {
    enabled: bool,
    #[anno(default = 0.5, range = 0.001..)]
    energy_required: f64,
    ingredients: Vec<Amount>,
    results: Vec<Amount>,
}

#[derive(Reflect)]
#[anno(tag = "type", rename_all = "lowercase")]
enum Amount {
    Item {
        #[anno(required)]
        name: Ref<Item>,
        amount: u16,
    },
    Heat {
        amount: f64,
    },
}

#[derive(Reflect)]
pub(crate) struct Entity {
    icon: String,
    flags: Vec<Flag>,
    max_health: f32,
    collision_box: Option<(Vector, Vector)>,
    selection_box: Option<(Vector, Vector)>,
    mined_into: Option<Ref<Item>>,
    corpse: Option<Ref<Entity>>,
    resistances: Vec<Resistance>,
    picture: Option<Picture>,
    remnants: Vec<Sprite>,
    wire_points: Vec<WirePoints>,
    #[anno(single_or_list)]
    working_sound: Vec<Sound>,
    #[anno(single_or_list)]
    dying_effect: Vec<Effect>,
}

#[derive(Reflect)]
#[anno(rename_all = "kebab-case")]
enum Flag {
    PlaceableNeutral,
    PlayerCreation,
    NotOnMap,
}

#[derive(Reflect, Default)]
#[anno(positional)]
struct Vector {
    x: f64,
    y: f64,
}

#[derive(Reflect)]
#[anno(positional)]
struct Color {
    r: f32,
    g: f32,
    b: f32,
    a: Option<f32>,
}

#[derive(Reflect, Default)]
#[anno(rename_all = "lowercase")]
enum Damage {
    #[default]
    Physical,
    Fire,
    Impact,
}

#[derive(Reflect)]
struct Resistance {
    r#type: Damage,
    decrease: f32,
    percent: f32,
}

#[derive(Reflect)]
struct WirePoints {
    red: Vector,
    green: Vector,
}

#[derive(Reflect)]
struct Sound {
    #[anno(required)]
    filename: String,
    #[anno(default = 1.0)]
    volume: f32,
    min_speed: Option<f32>,
    max_speed: Option<f32>,
}

#[derive(Reflect)]
#[anno(untagged)]
enum Picture {
    FourWay(Box<FourWay>),
    Single(Box<Sprite>),
}

#[derive(Reflect)]
struct FourWay {
    #[anno(required)]
    north: Sprite,
    east: Option<Sprite>,
    south: Option<Sprite>,
    west: Option<Sprite>,
}

#[derive(Reflect)]
#[anno(rename_all = "kebab-case")]
enum Priority {
    Low,
    High,
    ExtraHigh,
}

#[derive(Reflect)]
struct Sprite {
    layers: Vec<Sprite>,
    filename: Option<String>,
    priority: Option<Priority>,
    width: u16,
    height: u16,
    x: u16,
    y: u16,
    shift: Vector,
    #[anno(default = 1.0)]
    scale: f64,
    tint: Option<Color>,
    frame_count: Option<u32>,
    line_length: Option<u32>,
    repeat_count: Option<u8>,
    direction_count: Option<u16>,
    animation_speed: Option<f32>,
    mipmap_count: u8,
    draw_as_shadow: bool,
    draw_as_glow: bool,
    draw_as_light: bool,
    apply_runtime_tint: bool,
    load_in_minimal_mode: bool,
}

#[derive(Reflect)]
#[anno(tag = "type", rename_all = "kebab-case")]
enum Effect {
    Damage {
        amount: f32,
        of: Damage,
    },
    CreateEntity {
        #[anno(required)]
        entity_name: Ref<Entity>,
        offsets: Vec<Vector>,
    },
    Area {
        radius: f64,
        #[anno(single_or_list)]
        effects: Vec<Effect>,
    },
}
