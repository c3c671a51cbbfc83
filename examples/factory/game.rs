//! The game's data types, and its base mod.

use anno::mods::{Content, Loader, Source};
use anno::units::{Joules, Watts};
use anno::{Prototypes, Ref, Reflect};
use smallvec::SmallVec;

/// Every prototype, by kind.
#[derive(Reflect)]
pub(crate) struct Data {
    pub(crate) machine: Prototypes<Machine>,
    pub(crate) recipe_category: Prototypes<RecipeCategory>,
    pub(crate) item: Prototypes<Item>,
    pub(crate) fluid: Prototypes<Fluid>,
    pub(crate) recipe: Prototypes<Recipe>,
}

/// A structure that turns items into other items.
#[derive(Reflect)]
pub(crate) struct Machine {
    /// How it looks when it is idle.
    #[anno(required)]
    image: Sprite4Way,
    /// How it looks when it works. Players may differ in this.
    #[anno(checksum(omit))]
    working_animation: Sprite4Way,
    /// What cannot share its ground.
    #[anno(single_or_list)]
    collision: SmallVec<[Collision; 2]>,
    /// The power that it draws while it works, which cannot be negative.
    #[anno(validate = |power: &Watts| not_negative(power.0))]
    pub(crate) energy_usage: Watts,
    /// The recipes that it can make.
    #[anno(required)]
    pub(crate) recipe_categories: Vec<Ref<RecipeCategory>>,
    /// How many seconds of a recipe it gets through in a second.
    #[anno(default = 1.0, range = 0.01..=100.0)]
    pub(crate) crafting_speed: f64,
}

/// A picture.
#[derive(Default, Reflect)]
struct Sprite {
    /// The image file.
    #[anno(required)]
    file: String,
    /// In pixels.
    width: u16,
    /// In pixels.
    height: u16,
}

/// A picture for each way that a thing can face. The north one stands in for any that is absent.
#[derive(Default, Reflect)]
struct Sprite4Way {
    #[anno(required)]
    north: Sprite,
    east: Option<Sprite>,
    south: Option<Sprite>,
    west: Option<Sprite>,
}

/// A rectangle that blocks some layers.
#[derive(Reflect)]
struct Collision {
    /// Flags from `defines.collision`, joined with `|`.
    mask: u32,
    /// The top left and bottom right corners, in tiles from the centre.
    r#box: [[f32; 2]; 2],
}

/// A group of recipes that the same machines make.
#[derive(Reflect)]
pub(crate) struct RecipeCategory {
    /// Whether players can make these recipes without a machine.
    by_hand: bool,
}

/// A thing that travels on belts.
#[derive(Reflect)]
pub(crate) struct Item {
    /// Its picture in an inventory.
    #[anno(checksum(omit))]
    icon: Option<Sprite>,
    /// How many fit in one slot.
    #[anno(default = 100, range = 1..=10_000)]
    stack_size: u16,
    /// The energy that burning one gives, which cannot be negative.
    #[anno(validate = |energy: &Option<Joules>| not_negative(energy.unwrap_or_default().0))]
    fuel_value: Option<Joules>,
    /// The machine that it builds.
    places: Option<Ref<Machine>>,
}

/// A thing that flows in pipes.
#[derive(Reflect)]
pub(crate) struct Fluid {
    /// Red, green and blue, each from 0 to 1.
    #[anno(checksum(omit))]
    color: [Intensity; 3],
    /// In degrees Celsius.
    #[anno(default = 15.0, range = -273.15..)]
    temperature: f64,
}

/// How much of red, green or blue a colour has.
#[derive(Default, Reflect)]
#[anno(transparent)]
struct Intensity(#[anno(range = 0.0..=1.0)] f32);

/// A way to turn items and fluids into others.
#[derive(Reflect)]
pub(crate) struct Recipe {
    /// Which machines can make it.
    #[anno(required)]
    pub(crate) category: Ref<RecipeCategory>,
    /// How long it takes at a crafting speed of 1.
    #[anno(default = 1.0, range = 0.0..)]
    pub(crate) seconds: f64,
    /// What it uses up.
    #[anno(single_or_list)]
    pub(crate) ingredients: Vec<Stack>,
    /// What it makes.
    #[anno(required, single_or_list)]
    pub(crate) results: Vec<Stack>,
}

/// An amount of an item or of a fluid.
#[derive(Reflect)]
#[anno(untagged)]
pub(crate) enum Stack {
    Item {
        #[anno(required)]
        item: Ref<Item>,
        #[anno(default = 1)]
        amount: u16,
    },
    Fluid {
        #[anno(required)]
        fluid: Ref<Fluid>,
        #[anno(required, range = 0.0..)]
        litres: f64,
    },
}

/// A check that `range` cannot make, since a unit is written as text.
fn not_negative(amount: f64) -> Result<(), &'static str> {
    if amount < 0.0 { Err("it cannot be negative") } else { Ok(()) }
}

/// A loader that holds the base mod, so that the game runs from any folder.
pub(crate) fn loader() -> Loader<Data> {
    let base = Source::embedded([
        ("info.json", include_str!("base/info.json")),
        ("data.lua", include_str!("base/data.lua")),
        ("control.lua", include_str!("base/control.lua")),
        ("sprites.lua", include_str!("base/sprites.lua")),
        ("prototypes/machines.lua", include_str!("base/prototypes/machines.lua")),
        ("prototypes/materials.lua", include_str!("base/prototypes/materials.lua")),
        ("prototypes/recipes.lua", include_str!("base/prototypes/recipes.lua")),
    ]);
    Loader::new()
        .source(base)
        .first(["base"])
        .settings(true)
        .content(Content::new(["content/**/*.json", "content/**/*.toml"]).modifiers(true))
        .define("collision.ground", 1)
        .define("collision.water", 2)
        .define("collision.object", 4)
        .define("collision.player", 8)
        .define("collision.pipe", 16)
}
