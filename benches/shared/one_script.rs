//! One script that makes 10,000 prototypes, in three ways.

use anno::units::Watts;
use anno::{Prototypes, Ref, Reflect};
use smallvec::SmallVec;

#[derive(Reflect)]
pub(crate) struct Data {
    machine: Prototypes<Machine>,
    recipe_category: Prototypes<Category>,
}

#[derive(Reflect)]
struct Category {}

#[derive(Reflect)]
struct Machine {
    image: Sides,
    #[anno(single_or_list)]
    collision: SmallVec<[Collision; 2]>,
    energy_usage: Watts,
    recipe_categories: Vec<Ref<Category>>,
    #[anno(default = 1.0, range = 0.01..=100.0)]
    crafting_speed: f64,
}

#[derive(Default, Reflect)]
struct Sides {
    north: Option<Sprite>,
    east: Option<Sprite>,
}

#[derive(Reflect)]
struct Sprite {
    #[anno(required)]
    file: String,
    width: u16,
    height: u16,
}

#[derive(Reflect)]
struct Collision {
    mask: u32,
    r#box: [[f32; 2]; 2],
}

const COUNT: usize = 10_000;

/// A copy through `pairs`, as games' own helpers make.
const COPY: &str = "
local function copy(value)
  if type(value) ~= 'table' then return value end
  local result = {}
  for key, item in pairs(value) do result[key] = copy(item) end
  return result
end";

const UPDATE: &str = "
for _, machine in pairs(data.machine) do machine.crafting_speed = (machine.crafting_speed or 1) * 2 end";

/// A machine's fields. `n` is the Lua for its number.
fn fields(n: &str) -> String {
    format!(
        "image = {{north = {{file = 'north-' .. {n}, width = 96, height = 96}}, east = {{file = 'east.png'}}}},
         collision = {{mask = 3, box = {{{{-1.4, -1.4}}, {{1.4, 1.4}}}}}},
         energy_usage = {n} .. 'kW', recipe_categories = {{'smelting'}}"
    )
}

pub(crate) fn scripts() -> [(&'static str, String); 3] {
    let entry = |n: usize| format!("{{type = 'machine', name = 'm{n}', {}}},\n", fields(&n.to_string()));
    let entries: String = (1..=COUNT).map(entry).collect();
    let looped = format!("for n = 1, {COUNT} do data.machine['m' .. n] = {{{}}} end", fields("n"));
    let copied = format!("for n = 1, {COUNT} do data.machine['m' .. n] = copy(first) end");
    [
        ("written out", format!("local extend = extend or data.extend extend{{{entries}}}")),
        ("made in a loop", looped),
        ("copied through pairs", format!("{COPY} local first = {{{}}} {copied}", fields("1"))),
    ]
    .map(|(name, script)| (name, format!("data.recipe_category.smelting = {{}} {script} {UPDATE}")))
}
