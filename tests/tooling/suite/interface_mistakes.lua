script.on_init(function()
  local tower = game.build("cannon")
  tower.level = tower:upgrade() + tower:upgrade({ steps = 1 }) + game.tick
  tower["end"](tower)
  assert(tower.number == 0 and tower.gun.price == 5 and tower.gun:price_of(2) == 10)
  game.sell({ tower })
  tower.level = "high" -- flagged: assign-type-mismatch
  tower:upgrade("twice") -- flagged: param-type-mismatch
  tower.upgrade() -- flagged: missing-parameter
  tower:sell() -- flagged: undefined-field
  assert(tower.secret) -- flagged: undefined-field
  game.sell({ "tower" }) -- flagged: assign-type-mismatch
  assert(game.tock) -- flagged: undefined-field

  local centre = game.map.centre
  local steps, length = game.map.path(centre * 2 - { 1, 0 }, { x = 0, y = 3 })
  assert(steps and (-steps[1] + centre):length() < length and (centre / 2):normalized():dot(centre) > 0)
  assert(game.map.roads.count() == 0)
  game.build(length) -- flagged: param-type-mismatch
  assert((centre + centre).z) -- flagged: undefined-field
  game.map.rivers.count() -- flagged: undefined-field

  local cannon = prototypes.gun.cannon
  assert(cannon.drain:watts() == 2000 and ("1min"):seconds() == 60 and cannon.mount.number == 1)
  game.wait(1.5)
  game.wait("2min")
  game.wait(true) -- flagged: param-type-mismatch
  cannon.drain:horsepower() -- flagged: undefined-field

  local spawned = world:spawn({ body = { at = centre, rest = 2, target = tower }, mood = { type = "Calm" }, tower = tower })
  spawned:push({ 1, 0 })
  spawned:pull() -- flagged: undefined-field
  for entity, body, mood, built in world:find("body", "mood", "tower") do
    body.at = body.at + centre
    body.rest = body.rest:seconds() + 1
    body:stop()
    entity.body:stop()
    assert(entity.valid and mood.is_calm and entity.mood.is_calm and body.target.level == built.level)
    body:go() -- flagged: undefined-field
  end

  script.on_event("before_shot", function() error("another tower") end, { tower = tower })
  script.on_event("before_shot", function() end, { tower = 1 }) -- flagged: assign-type-mismatch
end)

script.on_event("before_shot", function(event)
  event.damage = event.damage // 2 + event.tower.number
  event.pause = event.pause:seconds() + 2
  event.damage = "none" -- flagged: assign-type-mismatch
end)
