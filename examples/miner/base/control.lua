local FUEL_PRICE, REPAIR_PRICE = 1, 2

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

-- The depot buys ore and sells fuel and repairs.
script.on_event("tick", function()
  for _, position, hold, wallet, tank, hull in world:find("position", "hold", "wallet", "tank", "hull") do
    if position.depth == 0 then
      -- Each item is a reference, which leads to the ore's prototype.
      for _, ore in ipairs(hold.ores) do
        wallet.credits = wallet.credits + ore.price
      end
      hold.ores = {}
      tank.litres = top_up(wallet, tank.litres, tank.capacity, FUEL_PRICE)
      hull.strength = top_up(wallet, hull.strength, hull.capacity, REPAIR_PRICE)
    end
  end
end)
