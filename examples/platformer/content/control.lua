-- The systems that the server and the client both run in Lua.

---@param a {x: number, y: number}
---@param b {x: number, y: number}
---@return boolean
local function touches(a, b)
  return math.abs(a.x - b.x) < 0.7 and math.abs(a.y - b.y) < 0.7
end

world:add_system("patrol", function()
  for _, patrol, velocity in world:find("patrol", "velocity") do
    patrol.ticks = (patrol.ticks + 1) % patrol.ticks_per_leg
    if patrol.ticks == 0 then velocity.x = -velocity.x end
  end
end)

world:add_system("touch", function()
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
        world:remove_system("patrol")
        world:remove_system("touch")
      end
    end
  end
end)
