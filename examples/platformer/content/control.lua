-- The rules that the server and the client both run in Lua.

---@param a {x: number, y: number}
---@param b {x: number, y: number}
---@return boolean
local function touches(a, b)
  return math.abs(a.x - b.x) < 0.7 and math.abs(a.y - b.y) < 0.7
end

local function patrol()
  for _, route, velocity in world:find("patrol", "velocity") do
    route.ticks = (route.ticks + 1) % route.ticks_per_leg
    if route.ticks == 0 then velocity.x = -velocity.x end
  end
end

local function touch()
  for player, here, health in world:find("position", "health", "player") do
    for item, there, power_up in world:find("position", "power_up") do
      if touches(here, there) then
        player.flame = power_up.grants
        world:despawn(item)
      end
    end
    for enemy, there in world:find("position", "enemy") do
      if touches(here, there) then
        health.hearts = math.max(health.hearts - 1, 0)
        world:despawn(enemy)
      end
    end
    for _, there in world:find("position", "goal") do
      if touches(here, there) then
        world:add(player, "finished")
        storage.is_over = true
      end
    end
  end
end

script.on_event("tick", function()
  if storage.is_over then return end
  patrol()
  touch()
end)

script.on_event("level_ended", function()
  for player in world:find("player") do game.announce("player: " .. tostring(player)) end
end)
