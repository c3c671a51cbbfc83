-- The control script of `tasks.save`, which was made after 5 ticks and a change of `rate`. Neither may change.
local rate_at_load = settings.global.rate.value

local function report(spot, word)
  game.log(word .. spot.creep.health .. "/" .. spot.entity.health.points .. "@" .. rate_at_load .. settings.global.rate.value)
end

script.after(2, game.log, "early")
script.after(8, game.log, "late")
script.every(3, function(counter) counter[1] = counter[1] + 1 game.log("beat" .. counter[1]) end, { 0 })
local intro = script.on_event("tick", function() game.log("intro") end)

script.on_init(function()
  local ogre, rat = game.spawn("ogre"), game.spawn("rat")
  storage.names = { [game.spot(rat, "rat")] = "nest" }
  storage.armour = script.on_event("before_damage", function(event) event.amount = 1 end, { target = ogre })
  script.every(2, report, game.spot(ogre, "ogre"), "spot")
  script.after(3, function() intro:cancel() end)
  script.after(9, function() storage.armour:cancel() script.raise("a:bare", { name = storage.names[game.spot(rat, "rat")] }) end)
  script.on_event("a:bare", function(data) game.log(data.name) end)
  script.every(1, function()
    for entity in world:find("health") do game.damage(entity, 2) game.log(tostring(entity.health.points)) end
  end)
end)
