-- The rules, which every peer runs. Save this file while the game is running, and they change.
-- Each timer gets a function with a name and its data as arguments, so that it outlasts such an edit.

local SECOND = 60
local level = prototypes.level

---@param entity Entity
local function remove(entity)
  if world:contains(entity) then world:despawn(entity) end
end

---@param enemy Entity
local function turn(enemy)
  if not world:contains(enemy) then return end
  enemy.velocity.x = -enemy.velocity.x
  script.after(enemy.enemy.ticks_per_leg, turn, enemy)
end

---@param hero Entity
local function drop_shield(hero)
  if world:contains(hero) then hero.shield = nil end
end

---@param player Player
local function enter(player)
  if player.hero then return end
  local start = storage.start
  player.hero = world:spawn(prototypes.entity["hero-" .. player.number], {
    position = { x = start.x + 1 - player.number, y = start.y },
  })
  storage.has_joined[player] = true
end

local function begin_round()
  for entity in world:find("position") do world:despawn(entity) end
  storage.winner, storage.start = nil, { x = 2, y = 0 }
  for y, row in ipairs(level.rows) do
    for x, tile in row:gmatch("()([^ #=])") do
      local position = { x = x - 0.5, y = y }
      if tile == "@" then
        storage.start = position
      else
        local prototype = level.legend[tile] or error(("the legend has no %q"):format(tile))
        local entity = world:spawn(prototype, { position = position })
        if entity.enemy then script.after(entity.enemy.ticks_per_leg, turn, entity) end
      end
    end
  end
  for player in pairs(storage.has_joined) do enter(player) end
end

---Gives a player the points of an entity, and removes that.
---@param player Player
---@param entity Entity
local function reward(player, entity)
  local points = entity.prize and entity.prize.points or 0
  player.score = player.score + points
  script.raise("base:scored", { points = points, x = entity.position.x, y = entity.position.y })
  world:despawn(entity)
end

---@param player Player
---@param hero Entity
---@param other Entity
local function meet(player, hero, other)
  if other.enemy then
    local lands_on_it = hero.velocity.y > 0 and hero.position.y < other.position.y - 0.1
    if not lands_on_it then return hero:hurt("enemy") end
    hero.velocity.y = -0.3
  elseif other.flame then
    if hero.flame then return end
    hero.flame = other.flame
  end
  reward(player, other)
end

script.on_init(function()
  storage.has_joined = { [game.players[1]] = true }
  begin_round()
end)

script.on_event("pressed", function(event)
  if not storage.has_joined[event.player] then enter(event.player) end
end)

script.on_event("pressed", function(event)
  local hero = event.player.hero
  if not (hero and hero.flame) then return end
  local fireball = world:spawn(hero.flame.throws, {
    position = { x = hero.position.x, y = hero.position.y - 0.4 },
    fireball = { thrower = event.player.number },
  })
  if hero.body.faces_left then fireball.velocity.x = -fireball.velocity.x end
  script.after(SECOND // 2, remove, fireball)
end, { key = "throw" })

script.on_event("tick", function()
  for _, player in ipairs(game.players) do
    local hero = player.hero
    for _, other in ipairs(hero and hero:touching() or {}) do
      if other.prize and player.hero then meet(player, hero, other) end
    end
    if player.hero then
      for _, flag in world:find("position", "goal") do
        if not storage.winner and hero.position.x > flag.x then
          storage.winner, player.score = player, player.score + 500
          script.raise("base:won", { player = player })
          script.after(3 * SECOND, begin_round)
        end
      end
      if hero.position.y > #level.rows + 2 then hero:hurt("fall", hero.health.hearts) end
    end
  end

  for entity, fireball in world:find("fireball") do
    for _, other in ipairs(entity:touching()) do
      if other.enemy then
        reward(game.players[fireball.thrower], other)
        world:despawn(entity)
        break
      end
    end
  end
end)

script.on_event("before_hurt", function(event)
  if event.target.shield then event.hearts = 0 end
end, { cause = "enemy" })

script.on_event("hurt", function(event)
  local hero = event.target
  if hero.health.hearts > 0 then
    hero.shield = {}
    script.after(2 * SECOND, drop_shield, hero)
    return
  end
  for _, player in ipairs(game.players) do
    if player.hero == hero then script.after(SECOND, enter, player) end
  end
  world:despawn(hero)
end)
