data.machine.a = { recipe_categories = {} } -- flagged: missing-fields
data.machine.b = { image = { north = {} }, recipe_categories = {} } -- flagged: missing-fields
data.item.c = { stack_size = "many" } -- flagged: assign-type-mismatch
data:extend({ { type = "item", name = "d", stack_size = "many" } }) -- flagged: assign-type-mismatch
data.machine.fabricator.helth = 1 -- flagged: inject-field
data.recipe.gear.seconds = "slow" -- flagged: assign-type-mismatch
data.item["iron-plate"].stack_size = true -- flagged: assign-type-mismatch
data.recipe.gear.seconds = 2
data.recipe.gear = nil
data.machin.e = {} -- flagged: undefined-field
print(defines.collision.grond) -- flagged: undefined-field
print(os.time()) -- flagged: undefined-global

print(string.upper(settings.startup["overclock-boost"].value), settings.startup["not-declared-yet"].value, settings.global.soon.value)
game.count(settings.startup["overclock-boost"].value) -- flagged: param-type-mismatch
print(settings.start_up) -- flagged: undefined-field

script.on_event("tick", function(event)
  local tick = event.tick
  game.insert("coal", tick)
  game.insert({ item = "coal", count = game.count(prototypes.item.coal) })
  print(event.recipe) -- flagged: undefined-field
end)
script.on_event("crafted", function(event)
  local size = prototypes.item.coal.stack_size
  game.insert(event.recipe, size)
  print(prototypes.recipe[event.recipe].category.by_hand, prototypes.item.coal.name)
  print(prototypes.recipe[event.recipe].second) -- flagged: undefined-field
  game.insert("coal", event.machine) -- flagged: param-type-mismatch
  game.insrt("coal", 1) -- flagged: undefined-field
end)
script.on_event("tock", function() end) -- flagged: param-type-mismatch
script.on_configuration_changed(function(changes)
  print(changes.mods.base.old_version, changes.settings_changed)
  print(changes.mods.base.version) -- flagged: undefined-field
end)

local handle = script.on_event("crafted", function(event) print(event.machine) end, { recipe = "gear" })
script.on_event("crafted", function() end, { recipe = prototypes.recipe.gear })
script.on_event("crafted", function() end, { tick = "soon" }) -- flagged: assign-type-mismatch
script.on_event("crafted", function() end, "gear") -- flagged: param-type-mismatch
handle:cancel()
handle:stop() -- flagged: undefined-field
local READY = "my-mod:ready"
script.on_event(READY, function(event) print(event.anything) end, { tick = "soon" })
script.on_event("other-mod:ready", function(event) print(event.anything) end)
script.on_event(script.mod_name .. ":ready", function(event) print(event.anything) end)
script.on_event('ready', function() end) -- flagged: param-type-mismatch
--[[ script.on_event("tock", function() end) ]]
script.raise(READY, { anything = 1 })
script.raise(READY, 1) -- flagged: param-type-mismatch
script.after(60, print, "a", "b"):cancel()
script.every("60", print) -- flagged: param-type-mismatch
script.on_setting_changed(function(event)
  print(event.name, event.value, event.old_value)
  print(event.setting) -- flagged: undefined-field
end)

print(inspect(storage, 2):upper(), debug.traceback("here", 2), debug.getinfo(1, "S").source, package.loaded["util"])
print(debug.getinfo(1).name) -- flagged: undefined-field
debug.sethook() -- flagged: undefined-field
print(package.searchers) -- flagged: undefined-field
local sprites = require("sprites")
print(sprites.icon("gear"))
sprites.icon("gear", 2, 3) -- flagged: redundant-parameter

script.on_event("before_craft", function(event) event.ticks = event.ticks // 2 end, { recipe = "gear" })
local machine = game.machine("fabricator")
machine.paused = machine.prototype.crafting_speed > game.tick
machine:finish()
machine:finsh() -- flagged: undefined-field
machine.paused = "yes" -- flagged: assign-type-mismatch
test("a name", function() test.play() end)
test.play("long") -- flagged: param-type-mismatch
