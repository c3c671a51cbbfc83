-- The helpers that the generated mods share.
local util = {}

---@generic T
---@param value T
---@return T
function util.copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for key, item in pairs(value) do result[key] = util.copy(item) end
  return result
end

---@param x number
---@param y number
---@return number[]
function util.by_pixel(x, y)
  return { x / 32, y / 32 }
end

---@param stem string
---@param count integer
---@param volume number
---@return table[]
function util.sounds(stem, count, volume)
  local sounds = {}
  for index = 1, count do
    table.insert(sounds, { filename = stem .. "-" .. index .. ".ogg", volume = volume })
  end
  return sounds
end

---The rows of a sheet, each as a sprite.
---@param count integer
---@param sheet table
---@return table[]
function util.rows(count, sheet)
  local rows = {}
  for index = 1, count do
    rows[index] = util.copy(sheet)
    rows[index].y = (index - 1) * sheet.height
  end
  return rows
end

---@param x number
---@param y number
---@return table[]
function util.wire_points(x, y)
  local points = {}
  for side = 1, 4 do
    points[side] = { red = util.by_pixel(x + side, y), green = util.by_pixel(x - side, y + 3) }
  end
  return points
end

return util
