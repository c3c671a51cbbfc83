data.ore.mithril = { price = 500, from_depth = 13, spacing = 13, hardness = 3 }

data.upgrade["diamond-drill"] = { price = 80, installs = { drill = { power = 3 } } }
