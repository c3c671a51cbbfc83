data.vehicle.pod = {
  position = {},
  tank = { litres = 20, capacity = 20 },
  hull = { strength = 10, capacity = 10 },
  drill = { power = 1 },
  hold = { capacity = 6 },
  wallet = {},
}

data.ore.coal = { price = 10, from_depth = 1, spacing = 2 }
data.ore.iron = { price = 30, from_depth = 4, spacing = 3 }
data.ore.gold = { price = 100, from_depth = 10, spacing = 5, hardness = 2 }
data.ore.brimstone = { price = 5, from_depth = 7, spacing = 7, damage = 4 }

data.upgrade["steel-drill"] = { price = 40, installs = { drill = { power = 2 } } }
data.upgrade["large-tank"] = { price = 50, installs = { tank = { litres = 60, capacity = 60 } } }
data.upgrade["large-hold"] = { price = 60, installs = { hold = { capacity = 16 } } }
data.upgrade.plating = { price = 30, installs = { plating = { thickness = 4 } } }
