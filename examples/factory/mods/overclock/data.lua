local sprites = require("__base__/sprites")

local press = table.deepcopy(data.machine.fabricator)
press.image = sprites.four_way("press", 96)
press.energy_usage = "400kW"
press.crafting_speed = 2
data.machine.press = press

data:extend({
  { type = "item", name = "press", icon = sprites.icon("press"), stack_size = 10, places = "press" },
  {
    type = "recipe",
    name = "press",
    category = "fabricator",
    seconds = 12,
    ingredients = { { item = "fabricator" }, { item = "gear", amount = 20 } },
    results = { item = "press" },
  },
})
