-- Globals of its own for each mod, with random numbers that a save can restore.
local host, shared = ...
local error, getmetatable, load, next, select, type = error, getmetatable, load, next, select, type
local codes, ipairs, string, tointeger, tonumber = utf8.codes, ipairs, string, math.tointeger, tonumber
local main_thread = coroutine.running()

-- The first long string that the library builds makes a metatable, whose work a peer that has joined would count again.
local _ = ("-"):rep(5000)

-- Every mod's vectors share this.
shared.vectors = shared.read_only(host.vectors, "the metatable of vectors")

---For each table of globals, a list whose one item is the state of its `math.random`.
---@type table<table, integer[]>
local generators = shared.raw_setmetatable({}, shared.weak_keys)
shared.generators = generators

---@param value any
---@param position integer
---@return integer
local function seed_part(value, position)
  if value == nil then return 0 end
  local number = tonumber(value)
  local reason = number and "number has no integer representation" or "number expected, got " .. type(value)
  return number and tointeger(position == 1 and number // 1 or number)
    or error("bad argument #" .. position .. " to 'randomseed' (" .. reason .. ")", 3)
end

---@param globals table
---@param seed integer
---@return fun(seed: integer) reseed
local function add_generator(globals, seed)
  local generator = { seed }
  generators[globals], globals.math.random = generator, host.random(generator)
  ---@param first? number
  ---@param second? integer
  ---@return integer, integer
  function globals.math.randomseed(first, second)
    local low, high = seed_part(first, 1), seed_part(second, 2)
    generator[1] = low ~ high * 0xD1342543DE82EF95
    return low, high
  end
  return globals.math.randomseed
end

---@param from table
---@return table
local function copy(from)
  local result = {}
  for name, value in next, from do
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

---Every value of the library that a script can come by, with or without a global that leads to it.
---@return table<string, any>
function shared.whole_library()
  local library = copy(originals)
  library.methods, library.main_thread = shared.copy(string), main_thread
  library.vectors = shared.vectors
  library.iterators = { ipairs = (ipairs {}), codes = (codes ""), lax_codes = (codes("", true)) }
  return library
end
