-- Globals of its own for each mod, with random numbers that a save can restore.
local host, shared = ...
local error, select, tointeger, tonumber, ult = error, select, math.tointeger, tonumber, math.ult
local raw_next, getmetatable, load, type = shared.raw_next, shared.raw_getmetatable, load, type

---The state of `math.random` for each table of globals.
---@type table<table, {state: integer}>
local generators = shared.raw_setmetatable({}, { __mode = "k" })
shared.generators = generators

---@param value any
---@param position integer
---@param name string
---@return integer
local function integer(value, position, name)
  local number = tonumber(value)
  local reason = number and "number has no integer representation" or "number expected, got " .. type(value)
  return number and tointeger(number) or error("bad argument #" .. position .. " to '" .. name .. "' (" .. reason .. ")", 3)
end

---Gives `globals.math` a generator of its own. It is SplitMix64, whose whole state is one integer.
---@param globals table
---@param seed integer
---@return fun(seed: integer) reseed
local function add_generator(globals, seed)
  local generator = { state = seed }
  generators[globals] = generator

  ---@return integer
  local function bits()
    local mixed = generator.state + 0x9E3779B97F4A7C15
    generator.state = mixed
    mixed = (mixed ~ (mixed >> 30)) * 0xBF58476D1CE4E5B9
    mixed = (mixed ~ (mixed >> 27)) * 0x94D049BB133111EB
    return mixed ~ (mixed >> 31)
  end

  function globals.math.random(...)
    local count, low, high = select("#", ...), ...
    if count == 0 then return (bits() >> 11) * 0x1p-53 end
    if count > 2 then error("wrong number of arguments", 2) end
    low = integer(low, 1, "random")
    if count == 2 then
      high = integer(high, 2, "random")
    elseif low == 0 then
      return bits()
    else
      low, high = 1, low
    end
    if low > high then error("bad argument #" .. count .. " to 'random' (interval is empty)", 2) end
    local span, mask = high - low, high - low
    for shift = 0, 5 do mask = mask | mask >> (1 << shift) end
    local drawn = bits() & mask
    while ult(span, drawn) do drawn = bits() & mask end
    return low + drawn
  end

  function globals.math.randomseed(first, second)
    first = first == nil and 0 or integer(tonumber(first) and first // 1 or first, 1, "randomseed")
    second = second == nil and 0 or integer(second, 2, "randomseed")
    generator.state = first ~ second * 0xD1342543DE82EF95
    return first, second
  end
  return globals.math.randomseed
end

---@param from table
---@return table
local function copy(from)
  local result = {}
  for name, value in raw_next, from do
    result[name] = type(value) == "table" and value ~= _G and copy(value) or value
  end
  return result
end

if host.is_for_play then shared.randomseed = add_generator(_G, 0) end
local originals = copy(_G)
originals._G = nil

---@param seed integer
---@return table
function shared.new_globals(seed)
  local globals = copy(originals)
  globals._G = globals
  function globals.load(chunk, name, mode, ...)
    if select("#", ...) == 0 then return load(chunk, name, mode, globals) end
    return load(chunk, name, mode, ...)
  end
  add_generator(globals, seed)
  -- All strings share one metatable, which leads to a table of functions.
  local of_strings = getmetatable("")
  if of_strings then of_strings.__metatable = false end
  return globals
end
