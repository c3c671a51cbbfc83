-- A new game begins with some plates, unless a mod has removed them.
script.on_init(function()
  if prototypes.item["iron-plate"] then game.insert("iron-plate", 100) end
end)
