local sprites = {}

---A square picture for each way that a machine can face.
---@param name string
---@param size integer in pixels
---@return table
function sprites.four_way(name, size)
  local ways = {}
  for _, way in ipairs({ "north", "east", "south", "west" }) do
    ways[way] = { file = ("graphics/%s-%s.png"):format(name, way), width = size, height = size }
  end
  return ways
end

---@param name string
---@return table
function sprites.icon(name)
  return { file = "graphics/icons/" .. name .. ".png", width = 32, height = 32 }
end

return sprites
