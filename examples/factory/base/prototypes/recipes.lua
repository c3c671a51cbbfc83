data.recipe.gear = {
  category = "fabricator",
  seconds = 0.5,
  ingredients = { item = "iron-plate", amount = 2 },
  results = { item = "gear" },
}

data.recipe.circuit = {
  category = "fabricator",
  ingredients = { { item = "copper-plate", amount = 2 }, { item = "plastic" } },
  results = { item = "circuit" },
}

data.recipe.fabricator = {
  category = "fabricator",
  seconds = 8,
  ingredients = { { item = "gear", amount = 10 }, { item = "circuit", amount = 5 } },
  results = { item = "fabricator" },
}

data.recipe.plastic = {
  category = "fluid_processing_plant",
  seconds = 2,
  ingredients = { { item = "coal" }, { fluid = "oil", litres = 20 }, { fluid = "water", litres = 10 } },
  results = { item = "plastic", amount = 2 },
}
