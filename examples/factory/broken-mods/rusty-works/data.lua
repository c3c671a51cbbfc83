data:extend({
  {
    type = "machine",
    name = "crusher",
    image = { north = { file = "crusher.png", widht = 64 } },
    energy_usage = "90kw",
    recipe_categories = { "fabricator" },
  },
})
