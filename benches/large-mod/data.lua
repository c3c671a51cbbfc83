-- A mod for the `factory` example, with 142 values in each prototype.
local COUNT = 50000

for n = 1, COUNT do
  local collision = {}
  for layer = 1, 15 do
    collision[layer] = { mask = layer, box = { { -layer, -0.5 }, { layer, 0.5 } } }
  end
  data.machine["machine-" .. n] = {
    image = { north = { file = "machine-" .. n .. ".png" } },
    collision = collision,
    energy_usage = n .. "kW",
    recipe_categories = { "fabricator" },
  }
end
