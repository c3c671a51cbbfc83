local wolf = world:spawn(prototypes.entity.wolf, { position = { x = 1 } })
local hare = world:spawn({ position = { x = 2 }, mood = "Calm" })
world:spawn({ position = { x = "far" } }) -- flagged: assign-type-mismatch
world:add(hare, "hunter")
world:add(hare, "huntr") -- flagged: param-type-mismatch
world:despawn("hare") -- flagged: param-type-mismatch
world:explode(hare) -- flagged: undefined-field

for entity, position, hunter, mood in world:find("position", "hunter", "mood") do
  local x = position.x
  position.y = math.floor(x) + game.distance(entity, position) + game.distance(entity, { x = 1 }, 2)
  position.x = "far" -- flagged: assign-type-mismatch
  print(position.z) -- flagged: undefined-field
  print(hunter.holds.damage, hunter.holds.name, hunter.route[1].x, mood)
  print(hunter.holds.weight) -- flagged: undefined-field
  hunter.holds, hunter.prey = "bow", hare
  hunter.prey = 7 -- flagged: assign-type-mismatch
  hunter.route[#hunter.route + 1] = { x = 3 }
  hunter.route = { { y = 1 } }
  entity.position = { x = 0 }
  entity.mood = { Angry = { at = { x = 1 } } }
  entity.hunter = nil
  print(entity.helth) -- flagged: undefined-field
end

script.on_event("was-hit", function(event)
  print(event.type, event.at.x, event.victim and event.victim.position, game.arm("bow") == wolf)
  print(event.at.z) -- flagged: undefined-field
end)
