//! Writes the mods. The same files come out every time.

use std::fs;
use std::path::Path;

use fastrand::Rng;

/// Each mod's name, and how many files of prototypes it has.
pub(super) const MODS: [(&str, usize); 5] =
    [("base", 150), ("rails", 10), ("quality", 10), ("salvage", 5), ("space", 115)];
/// A file has this many entities, with an item for every second one and a recipe for each item.
const ENTITIES_IN_A_FILE: usize = 9;

const UPDATES: &str = r#"
for _, recipe in pairs(data.recipe) do
  for _, ingredient in pairs(recipe.ingredients) do ingredient.amount = ingredient.amount + 1 end
end
for _, entity in pairs(data.entity) do entity.max_health = entity.max_health * 1.25 end
"#;

/// Writes each mod into a folder of its name.
pub(super) fn write_mods(folder: &Path) {
    let (mut rng, mut entities) = (Rng::with_seed(1), 0);
    for (place, (name, files)) in MODS.into_iter().enumerate() {
        let write = |file: &str, text: &str| fs::write(folder.join(name).join(file), text).unwrap();
        fs::create_dir_all(folder.join(name).join("prototypes")).unwrap();
        let needs = if place == 0 { String::new() } else { format!("{:?}", MODS[place - 1].0) };
        write(
            "info.json",
            &format!(r#"{{"name": "{name}", "version": "1.0.0", "dependencies": [{needs}]}}"#),
        );
        let mut data = String::new();
        for file in 0..files {
            let prototypes: String =
                (entities..entities + ENTITIES_IN_A_FILE).map(|n| prototypes(n, &mut rng)).collect();
            entities += ENTITIES_IN_A_FILE;
            let text =
                format!("local util = require(\"__base__/util\")\n\ndata:extend\n{{{prototypes}\n}}\n");
            write(&format!("prototypes/part-{file}.lua"), &text);
            data += &format!("require(\"__{name}__/prototypes/part-{file}\")\n");
        }
        write("data.lua", &data);
        match name {
            "base" => write("util.lua", include_str!("util.lua")),
            "quality" | "space" => write("data-updates.lua", UPDATES),
            _ => {}
        }
    }
}

/// Entity number `n`, and perhaps its item and recipe.
fn prototypes(n: usize, rng: &mut Rng) -> String {
    let (item, earlier, size) = (n / 2, rng.usize(..=n), f64::from(rng.u8(4..30)) / 10.0);
    let picture = if n % 5 < 2 {
        let side = |side: &str| format!("\n      {side} =\n      {},", layers(n, side, 6, rng));
        format!("{{{}\n    }}", ["north", "east", "south", "west"].map(side).concat())
    } else {
        layers(n, "whole", 4, rng)
    };
    let (health, percent, rows, sounds) = (rng.u32(50..2000), rng.u8(10..90), rng.u8(1..5), rng.u8(2..7));
    let mut text = format!(
        r#"
  {{
    type = "entity",
    name = "entity-{n}",
    icon = "__base__/graphics/icons/entity-{n}.png",
    flags = {{"placeable-neutral", "player-creation"}},
    max_health = {health},
    mined_into = "item-{item}",
    corpse = "entity-{earlier}",
    collision_box = {{{{-{size}, -{size}}}, {{{size}, {size}}}}},
    selection_box = {{{{-{size}, -1.5}}, {{{size}, 1.5}}}},
    resistances = {{{{type = "fire", percent = {percent}}}, {{type = "impact", decrease = 5, percent = 30}}}},
    working_sound = util.sounds("__base__/sound/entity-{n}", {sounds}, 0.7),
    wire_points = util.wire_points({percent}, {rows}),
    remnants = util.rows({rows}, {{filename = "remnants-{n}.png", width = 118, height = 112, line_length = 1,
      direction_count = 4, scale = 0.5, priority = "low", shift = {{0, 0.1}}}}),
    dying_effect =
    {{
      type = "area",
      radius = {size},
      effects =
      {{
        {{type = "damage", amount = {percent}, of = "fire"}},
        {{type = "create-entity", entity_name = "entity-{earlier}", offsets = {{{{0, 1}}, {{0.5, -1}}}}}}
      }}
    }},
    picture =
    {picture}
  }},"#
    );
    if n.is_multiple_of(2) {
        let [first, second] = [(); 2].map(|()| rng.usize(..=item));
        text += &format!(
            r#"
  {{
    type = "item",
    name = "item-{item}",
    icon = "__base__/graphics/icons/entity-{n}.png",
    order = "c[{n}]",
    place_result = "entity-{n}",
    pick_sound = {{filename = "__base__/sound/pick-{sounds}.ogg", volume = 0.6}},
    stack_size = 50
  }},
  {{
    type = "recipe",
    name = "item-{item}",
    energy_required = {size},
    ingredients =
    {{
      {{type = "item", name = "item-{first}", amount = {rows}}},
      {{type = "item", name = "item-{second}", amount = {sounds}}}
    }},
    results = {{{{type = "item", name = "item-{item}", amount = 1}}}}
  }},"#
        );
    }
    text
}

/// A sprite and its shadow, indented by `indent` spaces.
fn layers(n: usize, side: &str, indent: usize, rng: &mut Rng) -> String {
    let mut layer = |suffix: &str, last: &str| {
        let (width, height, x, y) = (rng.u16(32..400), rng.u16(32..400), rng.i8(-20..20), rng.i8(-20..20));
        format!(
            r#"
    {{
      filename = "__base__/graphics/entity-{n}/{side}{suffix}.png",
      priority = "high",
      width = {width},
      height = {height},
      frame_count = 32, line_length = 8,
      shift = util.by_pixel({x}, {y}.5),
      scale = 0.5,
      {last}
    }},"#
        )
    };
    let layers = layer("", "tint = {0.8, 0.7, 0.5, 1}") + &layer("-shadow", "draw_as_shadow = true");
    format!("{{\n  layers =\n  {{{layers}\n  }}\n}}").replace('\n', &format!("\n{}", " ".repeat(indent)))
}
