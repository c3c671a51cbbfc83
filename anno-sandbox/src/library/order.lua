-- `next` and `pairs`, with one order in every process.
--
-- Keys come as numbers, then strings, then booleans, each ascending. A table's keys are sorted once and kept.
-- Nothing tells us when a key is added, so the start of a walk scans the table for new ones.
--
-- That scan would make a loop around `next(t)` quadratic. So a large table that is started far more often
-- than it is walked becomes "settled": its known keys keep their places, and new ones join at the end.
local host, shared = ...
local error, rawget, type, move, sort = error, rawget, type, table.move, table.sort
local raw_next, raw_pairs, getmetatable, contents = next, pairs, shared.raw_getmetatable, shared.contents
local spend, is_called_by_loop = shared.spend, host.is_called_by_loop

-- Outside play, C functions in `anno-lua/src/raw/order.rs` take the common cases, and call `next` and `pairs` for
-- the rest. They keep hold of the tables below, which play replaces for each run.
local has_quick_walks = not host.is_for_play
---The level of the stack at which those two find the function that the script has called.
local CALLED = has_quick_walks and 2 or 1

local SMALL = 32 -- A table of this many keys never settles.
local FREE_SCANS = 16 -- A larger one settles after about this many starts that walk nowhere.
local FIRST, END = {}, {}

---@alias Key number|string|boolean
---@alias Successors table<Key|table, Key|table> each key's successor, from FIRST to END

---@class Order
---@field keys Key[] in order, with some that have been removed from the table since
---@field places? table<Key, integer> the index of each of `keys`; made when it is first needed
---@field retired table<Key, Key|table> for a key dropped from `keys`: the one before it, FIRST, or END if unknown
---@field cursor integer the place of the key that was given last
---@field head integer every key before this place has been removed
---@field scanned integer how many keys have been scanned, less 4 for each step of a walk
---@field skipped integer how many removed keys walks have stepped over
---@field settled? boolean
---@field snapshot? Successors the keys as an unfinished `pairs` loop found them, while the table was small
---@field reach? integer set while a scan is put off: how far walks have come from the start

---@type table<table, Order>
local orders = shared.raw_setmetatable({}, { __mode = "k" })
---Small tables that have gained no key since their first walk need no Order.
---@type table<table, Successors>
local small_orders = shared.raw_setmetatable({}, { __mode = "k" })
---How many `pairs` loops over each table have begun and have not reached the end.
---@type table<table, integer>
local open_loops = shared.raw_setmetatable({}, { __mode = "k" })

-- A save would lose how a table has been walked. Saves are made between runs, so each run starts afresh.
local WEAK_KEYS = { __mode = "k" }
local function forget()
  orders, small_orders = shared.raw_setmetatable({}, WEAK_KEYS), shared.raw_setmetatable({}, WEAK_KEYS)
  open_loops = shared.raw_setmetatable({}, WEAK_KEYS)
end
-- Whatever adds to those tables asks for this, so that a run after one that walked nothing pays nothing.
local at_next_run = host.is_for_play and forget or nil

---What sorting costs for each key.
local SORTING = 16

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
      error("cannot iterate over keys that are tables or functions, or entities or views, "
        .. "because their order differs between machines", 0)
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
  local old, keys = order.keys, { extra }
  for key in raw_next, t do keys[#keys + 1] = key end
  spend(#keys * SORTING)
  order.keys, order.places, order.head = sorted(keys), nil, 1
  for place = 1, #old do
    if rawget(t, old[place]) == nil then order.retired[old[place]] = END end
  end
end

---@param order Order
---@param added Key[]
local function append(order, added)
  local keys, places = order.keys, places_of(order)
  for index = 1, #added do
    keys[#keys + 1] = added[index]
    places[added[index]] = #keys
  end
end

---Gives a place to each key of `t` that has none, and to `extra`, which is not in `t`.
---@param t table
---@param order Order
---@param extra? Key
local function scan(t, order, extra)
  spend(#order.keys)
  order.reach = nil
  if #order.keys == 0 and not order.settled then return rebuild(t, order, extra) end
  local places, head, added = places_of(order), order.head, { extra }
  for key in raw_next, t do
    if (places[key] or 0) < head then added[#added + 1] = key end
  end
  if #added == 0 then return end
  spend(#added * SORTING)
  if order.settled then append(order, sorted(added)) else rebuild(t, order, extra) end
end

---Scans `t`, unless that has been done so often that the table is now settled.
---@param t table
---@param order Order
---@param extra? Key
---@return boolean
local function scan_unless_settled(t, order, extra)
  order.settled = order.settled or order.scanned > FREE_SCANS * #order.keys
  if order.settled then return false end
  scan(t, order, extra)
  if #order.keys > SMALL then order.scanned = order.scanned + #order.keys end
  return true
end

---Drops the removed keys, so that walks stop stepping over them.
---@param t table
---@param order Order
local function compact(t, order)
  local old, keys, reach = order.keys, {}, order.reach and 0
  for place = 1, #old do
    local key = old[place]
    if place >= order.head and rawget(t, key) ~= nil then
      keys[#keys + 1] = key
      if reach and place <= order.reach then reach = #keys end
    elseif #keys == 0 then
      order.retired[key] = FIRST
    else
      order.retired[key] = keys[#keys]
    end
  end
  order.keys, order.places, order.head, order.skipped, order.reach = keys, nil, 1, 0, reach
end

---The place after which a walk goes on from `key`.
---@param t table
---@param order Order
---@param key Key
---@return integer
local function place_of(t, order, key)
  local places, retired = places_of(order), order.retired
  if places[key] then return places[key] end
  local is_present = rawget(t, key) ~= nil
  if not is_present then
    local before = retired[key]
    if before == nil then error("invalid key to 'next'", 0) end
    while before ~= FIRST and before ~= END and not places[before] do before = retired[before] end
    retired[key] = before
    if before ~= END then return places[before] or 0 end
  end
  local extra = key
  if is_present then extra = nil end
  if not scan_unless_settled(t, order, extra) then append(order, sorted({ key })) end
  return places_of(order)[key]
end

---`next`, for a table that has an Order.
---@param t table
---@param order Order
---@param key? Key
---@return Key?, any
local function step(t, order, key)
  if order.skipped > 4 * #order.keys + 64 then compact(t, order) end
  local place = order.cursor
  if key == nil then
    if not scan_unless_settled(t, order) then order.reach = order.reach or 0 end
    place = order.head - 1
  else
    if order.keys[place] ~= key then place = place_of(t, order, key) end
    if order.scanned > 0 then order.scanned = order.scanned - 4 end
  end

  -- Only a walk that has come all the way from the start may scan at the end, since it has paid for that.
  local owes_scan = order.reach and (place <= order.reach or place < order.head)
  while true do
    local found = order.keys[place + 1]
    if found ~= nil then
      place = place + 1
      local value = rawget(t, found)
      if value ~= nil then
        order.cursor = place
        if owes_scan and place > order.reach then order.reach = place end
        return found, value
      end
      if key == nil then order.head = place + 1 else order.skipped = order.skipped + 1 end
    elseif owes_scan then
      owes_scan = false
      scan(t, order)
    else
      return nil
    end
  end
end

-- Most tables are small, and have the same keys as many others, so they share their Successors.
-- Those are found in a tree, by following the keys in the order in which Lua happens to give them.
local SUCCESSORS, MOST_NODES = {}, 20000
local tree, nodes = {}, 0

---@param t table
---@return Successors? successors nil if the table is not small
local function new_successors(t)
  local keys = {}
  for key in raw_next, t do
    if #keys == SMALL then return nil end
    keys[#keys + 1] = key
  end
  local in_order, successors, previous = sorted(keys), {}, FIRST
  if nodes > MOST_NODES then
    for key in raw_next, tree do tree[key] = nil end
    nodes = 0
  end
  local node = tree
  for index = 1, #keys do
    successors[previous], previous = in_order[index], in_order[index]
    if not node[keys[index]] then node[keys[index]], nodes = {}, nodes + 1 end
    node = node[keys[index]]
  end
  successors[previous], node[SUCCESSORS] = END, successors
  return successors
end

---@param t table
---@return Order
local function new_order(t)
  local order = { keys = {}, retired = {}, head = 1, cursor = 0, scanned = 0, skipped = 0 }
  for known in raw_next, small_orders[t] or {} do order.retired[known] = END end
  order.snapshot = open_loops[t] and small_orders[t]
  orders[t], small_orders[t], shared.at_next_run = order, nil, at_next_run
  return order
end

---`next`, wherever the quick way does not serve.
---@param t any
---@param key? Key
---@return Key?, any
local function slow_next(t, key)
  t = contents[t] or t
  if not orders[t] and type(t) ~= "table" then
    error("bad argument #1 to 'next' (table expected, got " .. type(t) .. ")", 0)
  end
  return step(t, orders[t] or new_order(t), key)
end

---@param t table
---@param successors Successors
---@return boolean
local function has_new_key(t, successors)
  for present in raw_next, t do
    if successors[present] == nil then return true end
  end
  return false
end

-- A `pairs` loop over a small table does not meet the keys that it adds, even if it walks the table again
-- meanwhile. Otherwise one that adds a key for each key would never end. So while such a loop is open, its
-- calls of `next` follow the snapshot, and any other walk follows the Order.

---@param t table
---@param key? Key
---@return Key?, any
local function next(t, key)
  local successors, found = small_orders[t], nil
  if key ~= nil then
    if not successors then
      local order = orders[t]
      successors = order and order.snapshot
      if not successors or not is_called_by_loop(CALLED) then return slow_next(t, key) end
    end
    found = successors[key]
    if found == nil then return slow_next(t, key) end
  else
    -- Without a metatable, `t[found]` below is as good as `rawget`, and much quicker.
    if orders[t] or getmetatable(t) ~= nil or type(t) ~= "table" or successors and has_new_key(t, successors) then
      local first, value = slow_next(t)
      local order = orders[t]
      -- A `for .. in next` loop cannot be told from the open one, and it must meet every key.
      if order and order.snapshot and is_called_by_loop(CALLED) then order.snapshot = nil end
      if first == nil then return nil end
      return first, value
    end
    if not successors then
      local node = tree
      for present in raw_next, t do
        node = node[present]
        if not node then break end
      end
      if node == tree then return nil end
      successors = node and node[SUCCESSORS] or new_successors(t)
      if not successors then return slow_next(t) end
      small_orders[t], shared.at_next_run = successors, at_next_run
    end
    found = successors[FIRST]
  end
  while found ~= END do
    local value = t[found]
    if value ~= nil then return found, value end
    found = successors[found]
  end
  local open = open_loops[t]
  open_loops[t] = open and open > 1 and open - 1 or nil
  if open == 1 and orders[t] then orders[t].snapshot = nil end
  return nil
end

---@param t table
---@return function, any, any
local function pairs(t)
  if t == nil then error("bad argument #1 to 'pairs' (table expected, got nil)", CALLED + 1) end
  local open = open_loops[t]
  if open then
    local order = orders[t] or small_orders[t] and has_new_key(t, small_orders[t]) and new_order(t)
    if order and order.snapshot and getmetatable(t) == nil then return slow_next, t, nil end
  end
  if getmetatable(t) == nil then
    if t == t then open_loops[t], shared.at_next_run = (open or 0) + 1, at_next_run end
    return next, t, nil
  end
  local iterator, state, first = raw_pairs(t)
  return iterator == raw_next and next or iterator, state, first
end

if has_quick_walks then
  next, pairs = host.quick_walks(small_orders, orders, open_loops, tree, FIRST, SUCCESSORS, next, pairs)
end
_G.pairs, _G.next, shared.next = pairs, next, next
