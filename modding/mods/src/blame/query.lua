-- Answers questions about a path from what `record.lua` noted.
local _, shared, trace = ...
local pcall, rawget, rawset, type, tonumber = pcall, rawget, rawset, type, tonumber
local max, min, move, sort, NEVER = math.max, math.min, table.move, table.sort, math.maxinteger
local next, getmetatable, setmetatable = next, getmetatable, shared.raw_setmetatable
local origins, initial, logs, same = trace.origins, trace.initial, trace.logs, trace.same
local METATABLE, SITE_MASK = trace.METATABLE, trace.SITE_MASK

local DEEPEST = 100
local BOOLEANS = { ["true"] = true, ["false"] = false }

---The writes to `t[key]` that were noted, oldest first. For a value from a parent, those in the parent too.
---@param t table
---@param key any
---@return Event[]
local function noted(t, key)
  local events, heir, link = {}, trace.inheritances[t], nil
  local own, is_done = rawget(initial[t] or t, key), false

  ---@param event Event
  local function add(event)
    if link then
      -- The child has a copy of a table, so tables that the parent had earlier do not matter.
      is_done = type(own) == "table"
      event = { stamp = event.stamp, value = is_done and own or event.value, field = event.field,
        is_move = event.is_move, template = link.template, heir = heir }
    end
    events[#events + 1] = event
  end

  while not is_done do
    local event, first = logs[t] and logs[t][key], rawget(initial[t] or t, key)
    while event and not is_done do
      if not link or event.stamp < link.stamp then add(event) end
      event = event.previous
    end
    if first == nil or is_done then break end
    if not trace.inheritances[t] then
      add({ stamp = origins[t] or 0, value = first, field = key })
      break
    end
    link = trace.inheritances[t]
    t = link.table
  end
  for index = 1, #events // 2 do
    events[index], events[#events + 1 - index] = events[#events + 1 - index], events[index]
  end
  return events
end

---The write that first brought `value` into a list, at whatever place.
---@param list table
---@param value any
---@return Event?
local function arrival(list, value)
  local best
  for _, keys in next, { initial[list] or list, logs[list] } do
    for key in next, keys do
      local events = type(key) == "number" and noted(list, key) or {}
      for index = 1, #events do
        local event = events[index]
        local is_better = not best or event.stamp > best.stamp
          or event.stamp == best.stamp and event.field and event.field < best.field
        if is_better and not event.is_move and same(event.value, value) then best = event end
      end
    end
  end
  return best
end

---Every write to `t[key]`, ending in the value that is there now.
---@param t table
---@param key any
---@return Event[]
local function history(t, key)
  local events, value = noted(t, key), rawget(t, key)
  local last = events[#events]
  if value ~= nil and not (last and same(last.value, value)) then
    -- A list function moved the value here, or the game's own code wrote it.
    events[#events + 1] = type(key) == "number" and arrival(t, value) or { stamp = 0, value = value }
  elseif value ~= nil and last.is_move then
    events[#events] = arrival(t, value) or last
  end
  for index = 1, #events do
    local event = events[index]
    if event.stamp == 0 then events[index] = { stamp = origins[event.value] or 0, value = event.value } end
  end
  return events
end
trace.history = history

---The table that `t` has or inherits `key` from, and the key as Lua holds it.
---@param t table
---@param key string|integer
---@return table, any
local function holder(t, key)
  local parent, typed = t, tonumber(key) or BOOLEANS[key]
  for _ = 1, DEEPEST do
    if rawget(parent, key) ~= nil then return parent, key end
    if typed ~= nil and rawget(parent, typed) ~= nil then return parent, typed end
    parent = trace.delegate(parent, "__index")
    if not parent then break end
  end
  return t, key
end

---The last write of the value at `path`. Where there is none, the definition of the table that lacks it.
---@param root table
---@param path (string|integer)[]
---@return Event?
local function last_write(root, path)
  local t, best = root, nil
  for depth = 1, #path do
    local events = history(holder(t, path[depth]))
    local event = events[#events]
    if not event and path[depth] == 1 and depth < #path and next(t) ~= nil then
      -- One item stands for a list, and a rule's path has the index all the same.
      event = { stamp = 0, value = t }
    elseif not event then
      local heir = depth > 3 and trace.inheritances[t] or nil
      return (origins[t] or 0) & SITE_MASK ~= 0 and { stamp = origins[t], value = t, heir = heir } or best
    end
    if event.stamp & SITE_MASK ~= 0 then best = event end
    if type(event.value) ~= "table" then break end
    t = event.value
  end
  return best
end
trace.last_write = last_write

---The making of the table at `path`.
---@param root table
---@param path (string|integer)[]
---@return Event?
function trace.making(root, path)
  local write = last_write(root, path)
  return write and origins[write.value] and { stamp = origins[write.value] }
end

---The write that made an unknown kind. A helper such as `data:extend` makes one for a prototype's `type`.
---@param root table
---@param path string[]
---@return Event?
function trace.kind_write(root, path)
  local write, prototypes = last_write(root, path), rawget(root, path[1])
  if write and not trace.is_call[write.stamp & SITE_MASK] or type(prototypes) ~= "table" then return write end
  local first
  for name in next, prototypes do
    if type(name) == "string" and (not first or name < first) then first = name end
  end
  return first and last_write(root, { path[1], first, "type" }) or write
end

---@class Write
---@field stamp integer
---@field event Event
---@field table table
---@field key any
---@field path any[] the keys that lead to it

---Adds the assignments inside `t`, at any depth, to `found`.
---@param t table
---@param path any[]
---@param since integer the stamp at which `t` became a part of the value; earlier writes only built `t`
---@param seen table<table, boolean>
---@param found Write[]
local function writes_inside(t, path, since, seen, found)
  if seen[t] or #path > DEEPEST then return end
  seen[t] = true
  local log, keys = logs[t] or {}, {}
  ---@param key any
  ---@param inner any[]
  local function add_writes(key, inner)
    local event = log[key]
    while event and event.stamp > since do
      found[#found + 1] = { stamp = event.stamp, event = event, table = t, key = key, path = inner }
      event = event.previous
    end
  end
  for _, holding in next, { log, t } do
    for key in next, holding do
      local kind = type(key)
      if kind == "string" or kind == "number" or kind == "boolean" then
        keys[key] = true
      elseif same(holding, log) then
        add_writes(key, path)
      end
    end
  end
  for key in next, keys do
    local inner, value = move(path, 1, #path, 1, {}), rawget(t, key)
    inner[#inner + 1] = key
    add_writes(key, inner)
    if type(value) == "table" then
      writes_inside(value, inner, max(since, log[key] and log[key].stamp or origins[t] or 0), seen, found)
    end
  end
  if type(getmetatable(t)) == "table" then
    writes_inside(getmetatable(t), path, max(since, log[METATABLE] and log[METATABLE].stamp or 0), seen, found)
  end
end

---@param writes Write[]
local function sort_by_time(writes)
  sort(writes, function(a, b) return a.stamp < b.stamp end)
end

---Every write of the value at `path` or of something inside it, in order. A write that took the
---value away, at any level, has no value.
---@param root table
---@param path (string|integer)[]
---@return Event[]
local function timeline(root, path)
  local found, is_present, seen, listed = {}, false, {}, {}

  ---@param event Event
  local function removed_by(event)
    if is_present then found[#found + 1] = { stamp = event.stamp, field = event.field } end
    is_present = false
  end

  ---@param event Event
  local function written_by(event)
    local inside = {}
    if type(event.value) == "table" then writes_inside(event.value, {}, 0, seen, inside) end
    sort_by_time(inside)
    if not (is_present and listed[event.stamp]) then found[#found + 1] = event end
    for index = 1, #inside do
      local write = inside[index]
      if write.key ~= METATABLE and not write.event.is_move then
        found[#found + 1] = { stamp = write.stamp, value = write.event.value, field = write.event.field, path = write.path }
      end
    end
    is_present, listed[event.stamp] = true, true
  end

  ---Follows the path on through `t`, which the write `attached` put there, for writes before the stamp `stop`.
  ---@param t table
  ---@param depth integer
  ---@param attached Event
  ---@param stop integer
  local function follow(t, depth, attached, stop)
    local events = history(holder(t, path[depth]))
    if not events[1] or events[1].stamp > attached.stamp then removed_by(attached) end
    for index = 1, #events do
      local event = events[index]
      if event.stamp >= stop then break end
      local replaced = events[index + 1] and events[index + 1].stamp or stop
      if event.value == nil or depth < #path and type(event.value) ~= "table" then
        removed_by(event)
      elseif depth == #path then
        written_by(event)
      elseif replaced > attached.stamp then
        follow(event.value, depth + 1, event.stamp > attached.stamp and event or attached, min(replaced, stop))
      end
    end
  end

  follow(root, 1, { stamp = 0 }, NEVER)
  return found
end
trace.timeline = timeline

---The write that is to blame for the value at `path`. A copy that leaves the value as it was is not.
---@param root table
---@param path (string|integer)[]
---@return Event?
function trace.cause(root, path)
  local cause = last_write(root, path)
  if not cause or not trace.is_call[cause.stamp & SITE_MASK] or type(cause.value) == "table" then return cause end
  local events = timeline(root, path)
  for index = #events - 1, 1, -1 do
    if events[index].stamp & SITE_MASK == 0 or not same(events[index].value, cause.value) then break end
    if not trace.is_call[cause.stamp & SITE_MASK] then break end
    cause = events[index]
  end
  return cause
end

---The later writes that may have made the value at `path` wrong, oldest first: those inside the value, and
---with `whole_prototype` also those that later stages made anywhere in its prototype.
---@param root table
---@param path (string|integer)[]
---@param cause? Event
---@param whole_prototype boolean
---@return Write[]
function trace.suspects(root, path, cause, whole_prototype)
  local since, value, prototype, own_keys, found, seen = cause and cause.stamp or 0, root, nil, {}, {}, {}
  for depth = 1, #path do
    if type(value) ~= "table" then value = nil break end
    local t, key = holder(value, path[depth])
    own_keys[t], value = key, rawget(t, key)
    if depth == 2 then prototype = value end
  end
  if type(value) == "table" then writes_inside(value, {}, since, seen, found) end
  local stage = 1
  while trace.starts[stage] and trace.starts[stage] <= since do stage = stage + 1 end
  if whole_prototype and type(prototype) == "table" and trace.starts[stage] then
    writes_inside(prototype, {}, trace.starts[stage], seen, found)
  end
  local suspects = {}
  for index = 1, #found do
    if own_keys[found[index].table] ~= found[index].key then suspects[#suspects + 1] = found[index] end
  end
  sort_by_time(suspects)
  return suspects
end

---Puts `value` in a write's place, and gives what was there. A protected metatable stays.
---@param write Write
---@param value any
---@return any
local function exchange(write, value)
  local t, old = write.table, nil
  if write.key == METATABLE then
    old = getmetatable(t)
    pcall(setmetatable, t, value)
  else
    old = rawget(t, write.key)
    rawset(t, write.key, value)
  end
  return old
end

---Calls `test` while only the first `kept` of `writes` have been made.
---@param writes Write[]
---@param kept integer
---@param test fun(): boolean
---@return boolean
function trace.before_writes(writes, kept, test)
  local undone = {}
  for index = #writes, kept + 1, -1 do
    local write = writes[index]
    local earlier = write.event.previous or { value = initial[write.table][write.key] }
    undone[index] = exchange(write, earlier.value)
  end
  local outcome = test()
  for index = kept + 1, #writes do exchange(writes[index], undone[index]) end
  return outcome
end

---A root that holds nothing but the prototype that `path` is in.
---@param root table
---@param path (string|integer)[]
---@return table
function trace.isolated(root, path)
  local kind = rawget(holder(root, path[1]), path[1])
  if type(kind) ~= "table" or type(path[2]) ~= "string" then return { [path[1]] = kind } end
  local prototypes, name = holder(kind, path[2])
  return { [path[1]] = { [name] = rawget(prototypes, name) } }
end
