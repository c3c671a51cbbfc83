-- The functions that change or copy a table.
--
-- Each tells `shared.observer`, if there is one, which is how a value is traced to its line. The same code runs
-- with and without an observer, so that even the error messages are the same.
local host, shared = ...
local error, getmetatable, rawget, tonumber, type = error, shared.raw_getmetatable, rawget, tonumber, type
local raw_next, contents, select = shared.raw_next, shared.contents, select
local spend, spend_on_range, with_fixed_length = shared.spend, shared.spend_on_range, shared.with_fixed_length
-- A view of the game's data can refuse a value, so it has functions of its own that change all or nothing.
local views = host.views
-- Each original keeps its name, which Lua's own messages about bad arguments quote.
local insert, move, rawset, remove, setmetatable = table.insert, table.move, rawset, table.remove, setmetatable

---@class Observer
---@field before fun(t: any): table? notes what a table holds, and gives a token for the list functions
---@field wrote fun(t: table, key: any)
---@field inserted fun(token: table, ...: any) takes the arguments of `table.insert`
---@field list_changed fun(token: table, first?: integer, last?: integer) the items in this range have moved
---@field metatable_set fun(t: table, old: any, new: table?)
---@field copied fun(copies: table<table, table>)
---@field compile fun(source: string, name: string, ...: table): function?

---@param t table
---@param key any
---@param value any
---@return table
function _G.rawset(t, key, value)
  if contents[t] then error("this table is read-only", 2) end
  local token = shared.observer and shared.observer.before(t)
  rawset(t, key, value)
  if token then shared.observer.wrote(t, key) end
  return t
end

local COLLECTOR = " is refused, because the garbage collector runs at different times on different machines"

---Who first used each metatable, while `shared.running` names someone. `__mode` takes effect even when it is
---added later, and the table is strong so that the collector does not decide whether that is noticed.
---@type table<table, string>
local users = {}

---@param t table
---@param metatable? table
---@return table
local function checked_setmetatable(t, metatable)
  if type(metatable) == "table" then
    if rawget(metatable, "__gc") ~= nil then error("__gc" .. COLLECTOR, 2) end
    if rawget(metatable, "__mode") ~= nil then error("__mode" .. COLLECTOR, 2) end
    users[metatable] = users[metatable] or shared.running
  end
  local old = getmetatable(t)
  setmetatable(t, metatable)
  if shared.observer then shared.observer.metatable_set(t, old, metatable) end
  return t
end
_G.setmetatable = checked_setmetatable

---@return string? user who was running when a metatable that has since gained a `__mode` was first used
---@return string message
function shared.find_weak_metatable()
  local first
  for metatable, user in raw_next, users do
    if rawget(metatable, "__mode") ~= nil and (not first or user < first) then first = user end
  end
  return first, "__mode" .. COLLECTOR
end

---Pays for shifting the items from `place` on, and gives the list to hand to Lua's function.
---@param name string
---@param list any
---@param place any
---@return any
local function shifting(name, list, place)
  local fixed, length = with_fixed_length(list)
  -- Lua refuses any other place.
  if (tonumber(place) or 0) >= 1 then spend_on_range(name, place, length) end
  return fixed
end

---@param list table
---@param ... any a value, or a place and a value
function table.insert(list, ...)
  local target = list
  if select("#", ...) == 2 then target = shifting("table.insert", list, ...) end
  if type(list) == "userdata" and views.is_view(list) then return views.insert(list, ...) end
  local token = shared.observer and shared.observer.before(list)
  insert(target, ...)
  if token then shared.observer.inserted(token, ...) end
end

---@param list table
---@param ... integer the place
---@return any
function table.remove(list, ...)
  local target = list
  if ... ~= nil then target = shifting("table.remove", list, ...) end
  if type(list) == "userdata" and views.is_view(list) then return views.remove(list, ...) end
  local token = shared.observer and shared.observer.before(list)
  local removed = remove(target, ...)
  if token then shared.observer.list_changed(token) end
  return removed
end

---@param from table
---@param first integer
---@param last integer
---@param place integer
---@param to? table
---@return table
function table.move(from, first, last, place, to)
  spend_on_range("table.move", first, last)
  if to == nil then to = from end
  if type(to) == "userdata" and views.is_view(to) then return views.move(from, first, last, place, to) end
  local token = shared.observer and shared.observer.before(to)
  move(from, first, last, place, to)
  if token then shared.observer.list_changed(token, tonumber(place), tonumber(place) + tonumber(last) - tonumber(first)) end
  return to
end

---@param a any
---@param b any
---@return boolean
local function less(a, b)
  return a < b
end

---A merge sort, so that ties keep their order. Lua's own picks pivots by the clock.
---@param list any[]
---@param before? fun(a: any, b: any): boolean
local function sort(list, before)
  if type(list) == "userdata" and views.is_view(list) then return views.sort(list, before, sort) end
  if type(list) ~= "table" then
    error("bad argument #1 to 'sort' (table expected, got " .. type(list) .. ")", 2)
  elseif before ~= nil and type(before) ~= "function" then
    error("bad argument #2 to 'sort' (function expected, got " .. type(before) .. ")", 2)
  end
  before = before or less
  local count, from, to, width = #list, {}, {}, 1
  spend(2.0 * count)
  for index = 1, count do from[index] = list[index] end
  while width < count do
    spend(8.0 * count)
    for start = 1, count, 2 * width do
      local middle, stop = start + width, start + 2 * width
      if stop > count then stop = count + 1 end
      local left, right = start, middle
      for index = start, stop - 1 do
        if right < stop and (left >= middle or before(from[right], from[left])) then
          to[index], right = from[right], right + 1
        else
          to[index], left = from[left], left + 1
        end
      end
    end
    from, to, width = to, from, 2 * width
  end
  local token = shared.observer and shared.observer.before(list)
  for index = 1, count do list[index] = from[index] end
  if token then shared.observer.list_changed(token, 1, count) end
end
table.sort = sort

---How many entries `copy` has copied. They are paid for at the end, since it goes in the order of hashes.
local entries = 0

---@param value table
---@param copies table<table, table>
---@return table
local function copy(value, copies)
  if copies[value] then return copies[value] end
  local result = {}
  copies[value] = result
  for key, item in raw_next, contents[value] or value do
    entries = entries + 1
    result[key] = type(item) == "table" and copy(item, copies) or item
  end
  local metatable = getmetatable(value)
  return type(metatable) == "table" and checked_setmetatable(result, metatable) or result
end

---A deep copy that the observer is not told of.
---@generic T
---@param value T
---@param copies? table<table, table> is filled with the copy of each table
---@return T
function shared.copy(value, copies)
  return type(value) == "table" and copy(value, copies or {}) or value
end

---@generic T
---@param value T
---@return T
function table.deepcopy(value)
  if type(value) ~= "table" then return value end
  local copies = {}
  entries = 0
  local result = copy(value, copies)
  spend(8 * entries)
  if shared.observer then shared.observer.copied(copies) end
  return result
end
