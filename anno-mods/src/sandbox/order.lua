-- `next`, `pairs` and `table.sort` with one order in every process.
--
-- Keys come as numbers, then strings, then booleans, each ascending. A table's keys are sorted once
-- and kept. The start of a traversal scans for keys added since, which would make a loop around
-- `next(t)` quadratic; so a large table that is started far more often than it is walked becomes
-- `settled`. Its known keys then keep their places, and new keys join at the end.
local _, shared = ...
local error, rawget, type = error, rawget, type
local raw_next, raw_pairs, sort, move = next, pairs, table.sort, table.move
local contents = shared.contents

local SMALL = 32 -- A table of this many keys is always scanned.
local FREE_SCANS = 16

---@alias Key number|string|boolean

---@class Order
---@field keys Key[]
---@field places table<Key, integer>
---@field head integer no key before this place is in the table
---@field debt integer keys scanned that no walking has paid for
---@field settled? boolean
---@field unscanned? boolean a traversal began without a scan

---@type table<table, Order>
local orders = shared.raw_setmetatable({}, { __mode = "k" })

---@param keys any[]
---@return Key[]
local function sorted(keys)
  local numbers, strings, has = {}, {}, {}
  for index = 1, #keys do
    local key = keys[index]
    local kind = type(key)
    if kind == "string" then
      strings[#strings + 1] = key
    elseif kind == "number" then
      numbers[#numbers + 1] = key
    elseif kind == "boolean" then
      has[key] = true
    else
      error("cannot iterate over keys that are tables or functions, because their order differs between machines", 0)
    end
  end
  sort(numbers)
  sort(strings)
  move(strings, 1, #strings, #numbers + 1, numbers)
  if has[false] then numbers[#numbers + 1] = false end
  if has[true] then numbers[#numbers + 1] = true end
  return numbers
end

---Gives a place to each key of `t` that has none, and to `extra`.
---@param t table
---@param order Order
---@param extra? Key
local function scan(t, order, extra)
  local places, head, added = order.places, order.head, {}
  for key in raw_next, t do
    if (places[key] or 0) < head then added[#added + 1] = key end
  end
  if extra ~= nil and rawget(t, extra) == nil then added[#added + 1] = extra end
  order.unscanned = false
  if #added == 0 then return end

  if not order.settled then
    for key in raw_next, t do
      if (places[key] or 0) >= head then added[#added + 1] = key end
    end
    order.keys, order.places, order.head = {}, {}, 1
  end
  added, places = sorted(added), order.places
  local keys = order.keys
  local count = #keys
  for index = 1, #added do
    keys[count + index], places[added[index]] = added[index], count + index
  end
end

---@param t table
---@param key? Key
---@return Key?, any
local function next(t, key)
  t = contents[t] or t
  local order = orders[t]
  if not order then
    if type(t) ~= "table" then
      error("bad argument #1 to 'next' (table expected, got " .. type(t) .. ")", 2)
    end
    if raw_next(t) == nil then return nil end
    order = { keys = {}, places = {}, head = 1, debt = 0 }
    orders[t] = order
  end

  local place
  if key == nil then
    if order.settled or order.debt > FREE_SCANS * #order.keys then
      order.settled, order.unscanned = true, true
    else
      scan(t, order)
      if #order.keys > SMALL then order.debt = order.debt + #order.keys end
    end
    place = order.head
  else
    if not order.places[key] then scan(t, order, key) end
    if order.debt > 0 then order.debt = order.debt - 4 end
    place = order.places[key] + 1
  end

  local keys = order.keys
  while true do
    local found = keys[place]
    if found ~= nil then
      local value = rawget(t, found)
      if value ~= nil then return found, value end
      place = place + 1
      if key == nil then order.head = place end
    elseif order.unscanned then
      scan(t, order)
    else
      return nil
    end
  end
end

---@param t table
---@return function, any, any
function _G.pairs(t)
  local step, state, first = raw_pairs(t)
  if step ~= raw_next then return step, state, first end
  if type(t) ~= "table" then
    error("bad argument #1 to 'pairs' (table expected, got " .. type(t) .. ")", 2)
  end
  if orders[t] then return next, t, nil end

  -- Most tables are small and walked once, so their keys are not worth keeping.
  local keys, count, strings, is_list = { nil, nil, nil, nil }, 0, 0, true
  for key in raw_next, t do
    count = count + 1
    keys[count] = key
    if key ~= count then
      is_list = false
      if type(key) == "string" then strings = strings + 1 end
    end
    if count > SMALL then return next, t, nil end
  end
  if strings == count then
    sort(keys)
  elseif not is_list then
    keys = sorted(keys)
  end

  local place, last = 0, nil
  ---@param _ table
  ---@param previous? Key
  ---@return Key?, any
  return function(_, previous)
    if previous ~= last then return next(t, previous) end
    for index = place + 1, count do
      local key = keys[index]
      local value = rawget(t, key)
      if value ~= nil then
        place, last = index, key
        return key, value
      end
    end
    return nil
  end, t, nil
end

_G.next, shared.next = next, next

---@param a any
---@param b any
---@return boolean
local function less(a, b)
  return a < b
end

---A merge sort, so that ties keep their order. Lua's own picks pivots by the clock.
---@param list any[]
---@param before? fun(a: any, b: any): boolean
function table.sort(list, before)
  if type(list) ~= "table" then
    error("bad argument #1 to 'sort' (table expected, got " .. type(list) .. ")", 2)
  elseif before ~= nil and type(before) ~= "function" then
    error("bad argument #2 to 'sort' (function expected, got " .. type(before) .. ")", 2)
  end
  before = before or less
  local count, from, to, width = #list, {}, {}, 1
  for index = 1, count do from[index] = list[index] end
  while width < count do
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
  for index = 1, count do list[index] = from[index] end
end
