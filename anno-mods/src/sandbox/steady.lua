-- Hides addresses, the sign of NaN, the random seed and the garbage collector.
local host, shared = ...
local error, rawget, select, type, raw_next = error, rawget, select, type, next
local find, format, gsub, sub = string.find, string.format, string.gsub, string.sub
local abs, concat, pack, unpack = math.abs, table.concat, table.pack, table.unpack
local raw_tostring, setmetatable, randomseed = tostring, setmetatable, math.randomseed

-- The process's C locale decides these, and with them the order of every key.
if not ("B" < "a") or raw_tostring(0.5) ~= "0.5" then
  error('mods need the "C" locale for LC_COLLATE and LC_NUMERIC, and the game has set another', 0)
end

local HAS_ADDRESS = { table = true, ["function"] = true, thread = true, userdata = true }
local serials, last_serial = setmetatable({}, { __mode = "k" }), 0

---Stands in for an address: values are numbered as they are first shown.
---@param value any
---@return string
local function address(value)
  if not serials[value] then
    last_serial = last_serial + 1
    serials[value] = last_serial
  end
  return format("0x%08x", serials[value])
end

---@param value any
---@return string
local function tostring(value)
  if value ~= value then return "nan" end
  local text = raw_tostring(value)
  if HAS_ADDRESS[type(value)] then
    local real = format("%p", value)
    if sub(text, -#real) == real then
      return sub(text, 1, -#real - 1) .. address(value)
    end
  end
  return text
end
_G.tostring = tostring

---@param value any
---@return boolean
local function is_steady(value)
  return value == value and not HAS_ADDRESS[type(value)]
end

---@param template string
---@param ... any
---@return string
function string.format(template, ...)
  local a, b, c = ...
  if type(template) ~= "string"
    or select("#", ...) <= 3 and is_steady(a) and is_steady(b) and is_steady(c) and not find(template, "%%[-%d]*p")
  then
    return (format(template, ...))
  end
  local values, index = pack(...), 0
  ---@param flags string
  ---@param conversion string
  ---@return string?
  local function steady(flags, conversion)
    if conversion == "%" then return nil end
    index = index + 1
    local value = values[index]
    if conversion == "p" then
      values[index] = (HAS_ADDRESS[type(value)] or type(value) == "string") and address(value) or "(null)"
      return "%" .. flags .. "s"
    elseif conversion == "s" and not is_steady(value) then
      values[index] = tostring(value)
    elseif value ~= value then
      values[index] = abs(value)
    end
  end
  template = gsub(template, "%%([-+ #%d.]*)(.)", steady)
  return (format(template, unpack(values, 1, values.n)))
end

---@param ... any
function print(...)
  local values = pack(...)
  for index = 1, values.n do values[index] = tostring(values[index]) end
  host.print(concat(values, "\t"))
end
warn = print

---@param ... integer
---@return integer, integer
function math.randomseed(...)
  if ... == nil then return randomseed(0) end
  return randomseed(...)
end
shared.randomseed = randomseed

---@param option? string
---@return integer
function collectgarbage(option)
  if option == "count" or option == "isrunning" then
    error(format('collectgarbage("%s") is refused, because its answer differs between machines', option), 2)
  end
  return 0
end

local COLLECTOR = " is refused, because the garbage collector runs at different times on different machines"

---The mod that first used each metatable. `__mode` takes effect even when it is added later.
---@type table<table, string>
local users = {}

---@param t table
---@param metatable? table
---@return table
function shared.setmetatable(t, metatable)
  if type(metatable) == "table" then
    if rawget(metatable, "__gc") ~= nil then error("__gc" .. COLLECTOR, 2) end
    if rawget(metatable, "__mode") ~= nil then error("__mode" .. COLLECTOR, 2) end
    users[metatable] = users[metatable] or shared.running
  end
  return (setmetatable(t, metatable))
end

_G.setmetatable = shared.setmetatable

---@return string? mod a mod whose metatable has gained a `__mode`
---@return string message
function shared.find_weak_metatable()
  local first
  for metatable, mod in raw_next, users do
    if rawget(metatable, "__mode") ~= nil and (not first or mod < first) then first = mod end
  end
  return first, "__mode" .. COLLECTOR
end
