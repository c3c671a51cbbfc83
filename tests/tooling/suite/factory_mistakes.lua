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
