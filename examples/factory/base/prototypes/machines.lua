local sprites = require("sprites")
local collision = defines.collision

data.recipe_category.fabricator = { by_hand = true }
data.recipe_category.fluid_processing_plant = {}

data.machine.fabricator = {
  image = { north = { file = "graphics/fabricator.png", width = 96, height = 96 } },
  working_animation = sprites.four_way("fabricator-working", 96),
  collision = { mask = collision.object | collision.player, box = { { -1.4, -1.4 }, { 1.4, 1.4 } } },
  energy_usage = "125kW",
  recipe_categories = { "fabricator" },
}

data.machine.fluid_processing_plant = {
  image = sprites.four_way("fluid-processing-plant", 160),
  collision = {
    { mask = collision.object | collision.player, box = { { -2.4, -2.4 }, { 2.4, 2.4 } } },
    { mask = collision.pipe, box = { { -0.5, -3 }, { 0.5, 3 } } },
  },
  energy_usage = "200kW",
  recipe_categories = { "fluid_processing_plant" },
}
