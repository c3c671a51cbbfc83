-- Makes Lua's C functions pay before they loop, since nothing can stop them once they do.
--
-- `host.precede` runs a check first. If that returns a value, it takes the place of the first argument.
local host, shared = ...
local getmetatable, setmetatable, spend = shared.raw_getmetatable, shared.raw_setmetatable, shared.spend
local tonumber, type = tonumber, type

---This many bytes of a string cost one unit.
local BYTES = 16

---A script's `__len` can answer differently each time, so Lua's function gets a stand-in that keeps the answer.
---@param list any
---@return any list
---@return number length
local function with_fixed_length(list)
  local kind = type(list)
  if kind ~= "table" and kind ~= "userdata" then return list, 0 end
  local length = #list
  if kind == "table" and getmetatable(list) == nil then return list, length end
  local fixed = { __index = list, __newindex = list, __len = function() return length end }
  return setmetatable({}, fixed), tonumber(length) or 0
end
shared.with_fixed_length = with_fixed_length

---Pays for a loop over the items from `first` to `last`.
---@param name string
---@param first any
---@param last any
function shared.spend_on_range(name, first, last)
  local count = (tonumber(last) or 0) + 1.0 - (tonumber(first) or 1)
  -- Without a budget only the clock stops a loop, and it is not looked at during one.
  if count > host.memory_limit // 16 then
    shared.halt(name .. ": the range has more items than the memory limit allows")
  end
  spend(count)
end
local spend_on_range = shared.spend_on_range

host.replace_searches()

host.precede("table", "concat", function(list, _, first, last)
  if last == nil then list, last = with_fixed_length(list) end
  spend_on_range("table.concat", first, last)
  return list
end)

host.precede("table", "unpack", function(list, first, last)
  if last == nil then list, last = with_fixed_length(list) end
  -- Lua itself refuses more than its stack holds.
  local count = (tonumber(last) or 0) + 1.0 - (tonumber(first) or 1)
  if count < 1e7 then spend(count) end
  return list
end)

-- The rest take time in proportion to a string, which the memory limit keeps short enough for the clock.
if not host.has_budget then return end

---@param text any
---@param other any
local function by_length(text, other)
  spend((type(text) == "string" and #text or 0) // BYTES + (type(other) == "string" and #other or 0) // BYTES)
end

---@param default_last? integer where the range ends if the script does not say; otherwise where it starts
---@return fun(text: any, first: any, last: any)
local function by_range(default_last)
  return function(text, first, last)
    if type(text) ~= "string" then return end
    first = tonumber(first) or 1
    last = tonumber(last) or default_last or first
    if first < 0 then first = #text + 1.0 + first end
    if last < 0 then last = #text + 1.0 + last end
    spend(((last < #text and last or #text) - (first > 1 and first or 1)) / 4)
  end
end

for _, name in ipairs { "lower", "upper", "reverse", "pack", "packsize" } do
  host.precede("string", name, by_length)
end
host.precede("string", "unpack", function(format) by_length(format) end)
host.precede("string", "byte", by_range())
host.precede("string", "rep", function(_, count) spend((tonumber(count) or 0) / BYTES) end)
host.precede("utf8", "codepoint", by_range())
host.precede("utf8", "len", by_range(-1))
host.precede("utf8", "offset", function(text) by_length(text) end)
host.precede("_G", "tonumber", by_length)
