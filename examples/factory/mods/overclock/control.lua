-- Overclocked machines are wasteful, but every tenth craft leaves some copper behind.
script.on_init(function()
  storage.crafts = 0
end)

script.on_event("crafted", function()
  storage.crafts = storage.crafts + 1
  if storage.crafts % 10 == 0 then game.insert("copper-plate", math.random(3)) end
end)
