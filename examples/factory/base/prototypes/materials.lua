local sprites = require("sprites")

for _, name in ipairs({ "iron-ore", "iron-plate", "copper-plate", "gear", "circuit", "plastic" }) do
  data.item[name] = { icon = sprites.icon(name) }
end

data:extend({
  { type = "item", name = "coal", icon = sprites.icon("coal"), stack_size = 50, fuel_value = "4MJ" },
  { type = "item", name = "fabricator", icon = sprites.icon("fabricator"), stack_size = 10, places = "fabricator" },
  { type = "fluid", name = "water", color = { 0.1, 0.4, 0.9 } },
  { type = "fluid", name = "oil", color = { 0.1, 0.1, 0.1 }, temperature = 25 },
})
