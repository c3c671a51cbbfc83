-- Small records of five values each, and the deep copy that a modder would write.

---@param count integer
---@return table[]
local function records(count)
  local all = {}
  for i = 1, count do all[i] = { x = i * 0.5, y = i, name = "unit-" .. i % 100, health = 100, is_alive = true } end
  return all
end

---@param value any
---@param copies table<table, table>
---@return any
local function copy(value, copies)
  if type(value) ~= "table" then return value end
  local result = copies[value]
  if not result then
    result = {}
    copies[value] = result
    for key, item in pairs(value) do result[key] = copy(item, copies) end
  end
  return result
end

return { records = records, copy = copy }
