local boost = settings.startup["overclock-boost"].value

-- Every mod's data.lua has run by now, so this reaches their machines too.
for _, machine in pairs(data.machine) do
  machine.crafting_speed = (machine.crafting_speed or 1) * boost
end

data.machine.fabricator.energy_usage = "180kW"
