local FUEL_PRICE, REPAIR_PRICE, FUSE_TICKS = 1, 2, 3

--- Buys as much of what is missing as the wallet allows, and gives the new level.
---@param wallet {credits: integer}
---@param level integer
---@param capacity integer
---@param price integer
---@return integer
local function top_up(wallet, level, capacity, price)
  local amount = math.min(capacity - level, wallet.credits // price)
  if amount <= 0 then return level end
  wallet.credits = wallet.credits - amount * price
  return level + amount
end

-- The depot on the surface buys ore and sells fuel and repairs.
script.on_event("moved", function(event)
  local hold, wallet, tank, hull = event.vehicle.hold, event.vehicle.wallet, event.vehicle.tank, event.vehicle.hull
  -- Each item is a reference, which leads to the ore's prototype.
  for _, ore in ipairs(hold.ores) do
    wallet.credits = wallet.credits + ore.price
  end
  hold.ores = {}
  tank.litres = top_up(wallet, tank.litres, tank.capacity, FUEL_PRICE)
  hull.strength = top_up(wallet, hull.strength, hull.capacity, REPAIR_PRICE)
end, { depth = 0 })

---@param at {x: integer, depth: integer}
local function explode(at)
  game.say(("the blast at depth %d destroys %d ore"):format(at.depth, game.blast(at)))
end

script.on_event("dynamite_lit", function(event)
  script.after(FUSE_TICKS, explode, event.at)
end)

script.on_event("before_damage", function(event)
  local plating = event.vehicle.plating
  if plating then event.amount = math.max(0, event.amount - plating.thickness) end
end)
