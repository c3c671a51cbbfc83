local sprites = require("__base__/sprites")

local press = table.deepcopy(data.machine.fabricator)
press.image = sprites.four_way("press", 96)
press.energy_usage = "400kW"
press.crafting_speed = 2
data.machine.press = press
