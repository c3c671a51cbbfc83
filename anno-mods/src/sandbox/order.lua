-- `next`, `pairs` and `table.sort` with one order in every process.
--
-- Keys come as numbers, then strings, then booleans, each ascending. A table's keys are sorted once
-- and kept. The start of a traversal scans for keys added since, which would make a loop around
-- `next(t)` quadratic; so a large table that is started far more often than it is walked becomes
-- `settled`. Its known keys then keep their places, and new keys join at the end.
local _, shared = ...
local error, getmetatable, rawget, type = error, getmetatable, rawget, type
local raw_next, raw_pairs, sort, move = next, pairs, table.sort, table.move
local contents = shared.contents

local SMALL = 32 -- A table of this many keys is always scanned.
local FREE_SCANS = 16

---@alias Key number|string|boolean

---@class Order
---@field keys Key[]
---@field places? table<Key, integer> made when a walk is first out of step
---@field cursor integer the place of the key that was given last
---@field head integer no key before this place is in the table
---@field debt integer keys scanned that no walking has paid for
---@field settled? boolean
---@field unscanned? boolean a traversal began without a scan

---@type table<table, Order>
local orders = shared.raw_setmetatable({}, { __mode = "k" })

---@param keys any[]
---@return Key[]
local function sorted(keys)
  local numbers, strings, has, is_list = {}, {}, {}, true
  for index = 1, #keys do
    local key = keys[index]
    local kind = type(key)
    if kind == "string" then
      strings[#strings + 1] = key
    elseif kind == "number" then
      numbers[#numbers + 1], is_list = key, is_list and key == index
    elseif kind == "boolean" then
      has[key] = true
    else
      error("cannot iterate over keys that are tables or functions, because their order differs between machines", 0)
    end
  end
  if not is_list then sort(numbers) end
  sort(strings)
  move(strings, 1, #strings, #numbers + 1, numbers)
  if has[false] then numbers[#numbers + 1] = false end
  if has[true] then numbers[#numbers + 1] = true end
  return numbers
end

---@param order Order
---@return table<Key, integer>
local function places_of(order)
  if not order.places then
    local keys, places = order.keys, {}
    for place = 1, #keys do places[keys[place]] = place end
    order.places = places
  end
  return order.places
end

---Orders the keys of `t` afresh, and `extra` with them.
---@param t table
---@param order Order
---@param extra? Key
local function rebuild(t, order, extra)
  local keys = { extra }
  for key in raw_next, t do keys[#keys + 1] = key end
  order.keys, order.places, order.head = sorted(keys), nil, 1
end

---Gives a place to each key of `t` that has none, and to `extra`, which is not in `t`.
---@param t table
---@param order Order
---@param extra? Key
local function scan(t, order, extra)
  order.unscanned = false
  if #order.keys == 0 then return rebuild(t, order, extra) end
  local keys, places, head, added = order.keys, places_of(order), order.head, { extra }
  for key in raw_next, t do
    if (places[key] or 0) < head then added[#added + 1] = key end
  end
  if #added == 0 then return end
  if not order.settled then return rebuild(t, order, extra) end
  added = sorted(added)
  for index = 1, #added do
    keys[#keys + 1] = added[index]
    places[added[index]] = #keys
  end
end

---@param t table
---@param key? Key
---@return Key?, any
local function next(t, key)
  local order = orders[t]
  if not order then
    if contents[t] then return next(contents[t], key) end
    if type(t) ~= "table" then
      error("bad argument #1 to 'next' (table expected, got " .. type(t) .. ")", 2)
    end
    if raw_next(t) == nil then return nil end
    order = { keys = {}, head = 1, cursor = 0, debt = 0 }
    orders[t] = order
  end

  local place = order.cursor
  if key == nil then
    if order.settled or order.debt > FREE_SCANS * #order.keys then
      order.settled, order.unscanned = true, true
    else
      scan(t, order)
      if #order.keys > SMALL then order.debt = order.debt + #order.keys end
    end
    place = order.head - 1
  else
    if order.keys[place] ~= key then
      if not places_of(order)[key] then
        if rawget(t, key) == nil then scan(t, order, key) else scan(t, order) end
      end
      place = places_of(order)[key]
    end
    if order.debt > 0 then order.debt = order.debt - 4 end
  end

  while true do
    local found = order.keys[place + 1]
    if found ~= nil then
      place = place + 1
      local value = rawget(t, found)
      if value ~= nil then
        order.cursor = place
        return found, value
      end
      if key == nil then order.head = place + 1 end
    elseif order.unscanned then
      scan(t, order)
    else
      return nil
    end
  end
end

-- Most tables are small, and have the same keys as many others. One iterator serves each set of keys.
-- It is found in a tree, by following the keys in the order in which Lua happens to give them.
local ITERATOR, FIRST, END = {}, {}, {}
local MOST_NODES = 20000
local tree, nodes = {}, 0

---@param keys Key[]
---@return fun(t: table, key?: Key): Key?, any
local function iterator_over(keys)
  local after, previous = {}, FIRST
  for index = 1, #keys do after[previous], previous = keys[index], keys[index] end
  after[previous] = END
  return function(t, key)
    local found = after[key == nil and FIRST or key]
    if found == nil then return next(t, key) end
    while found ~= END do
      local value = t[found]
      if value ~= nil then return found, value end
      found = after[found]
    end
    return nil
  end
end

---@param t table
---@return fun(t: table, key?: Key): Key?, any
local function new_iterator(t)
  local keys = {}
  for key in raw_next, t do
    if #keys == SMALL then return next end
    keys[#keys + 1] = key
  end
  local iterator = iterator_over(sorted(keys))
  if nodes > MOST_NODES then tree, nodes = {}, 0 end
  local node = tree
  for index = 1, #keys do
    if not node[keys[index]] then node[keys[index]], nodes = {}, nodes + 1 end
    node = node[keys[index]]
  end
  node[ITERATOR] = iterator
  return iterator
end

---@param t table
---@return function, any, any
function _G.pairs(t)
  if getmetatable(t) ~= nil or orders[t] then
    local step, state, first = raw_pairs(t)
    return step == raw_next and next or step, state, first
  end
  local node = tree
  for key in raw_next, t do
    node = node[key]
    if not node then return new_iterator(t), t, nil end
  end
  return node[ITERATOR] or new_iterator(t), t, nil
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
