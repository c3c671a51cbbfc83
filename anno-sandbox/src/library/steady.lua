-- Hides addresses, the sign of NaN, the random seed and the garbage collector.
local host, shared = ...
local error, select, type = error, select, type
local find, format, gsub, sub = string.find, string.format, string.gsub, string.sub
local abs, concat, pack, unpack = math.abs, table.concat, table.pack, table.unpack
local raw_tostring, setmetatable, randomseed = tostring, setmetatable, math.randomseed

-- The process's C locale decides these, and with them the order of every key.
if not ("B" < "a") or raw_tostring(0.5) ~= "0.5" then
  error('scripts need the "C" locale for LC_COLLATE and LC_NUMERIC, and the game has set another', 0)
end

local HAS_ADDRESS = { table = true, ["function"] = true, thread = true, userdata = true }
local serials, last_serial = setmetatable({}, { __mode = "k" }), 0

---Stands in for an address: values are numbered as they are first shown. A save would lose those
---numbers, so during play all are 0.
---@param value any
---@return string
local function address(value)
  if host.is_for_play then return "0x00000000" end
  if not serials[value] then
    last_serial = last_serial + 1
    serials[value] = last_serial
  end
  return format("0x%08x", serials[value])
end

---@param value any
---@return string
local function tostring(value)
  if type(value) == "number" and value ~= value then return "nan" end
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
  if type(template) == "string" and #template > 256 then shared.spend(#template // 4) end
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
  shared.spend(100 + values.n)
  for index = 1, values.n do values[index] = tostring(values[index]) end
  shared.print(concat(values, "\t"))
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
