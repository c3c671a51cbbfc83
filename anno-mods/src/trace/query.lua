-- Answers questions about a path from what `record.lua` noted.
local _, shared, trace = ...
local getmetatable, rawget, type, tonumber = getmetatable, rawget, type, tonumber
local max, min, move, sort, NEVER = math.max, math.min, table.move, table.sort, math.maxinteger
local history, origins, logs = trace.history, trace.origins, trace.logs

local DEEPEST = 100
local BOOLEANS = { ["true"] = true, ["false"] = false }

---The table that `t` has or inherits `key` from, and the key as Lua holds it.
---@param t table
---@param key string|integer
---@return table, any
local function holder(t, key)
  local parent, typed = t, tonumber(key) or BOOLEANS[key]
  for _ = 1, DEEPEST do
    if rawget(parent, key) ~= nil then return parent, key end
    if typed ~= nil and rawget(parent, typed) ~= nil then return parent, typed end
    local metatable = getmetatable(parent)
    parent = type(metatable) == "table" and rawget(metatable, "__index")
    if type(parent) ~= "table" then break end
  end
  return t, key
end

---The last write of the value at `path`. Where there is none, the definition of the table that
---lacks it.
---@param root table
---@param path (string|integer)[]
---@return Event?
function trace.last_write(root, path)
  local t, best = root, nil
  for depth = 1, #path do
    local events = history(holder(t, path[depth]))
    local event = events[#events]
    if not event then
      return origins[t] and { stamp = origins[t], value = t } or best
    end
    if event.stamp ~= 0 then best = event end
    if type(event.value) ~= "table" then break end
    t = event.value
  end
  return best
end

---The write that made an unknown kind. `data:extend` makes one for a prototype's `type`.
---@param root table
---@param path string[]
---@return Event?
function trace.kind_write(root, path)
  local kind = path[1]
  local prototypes = rawget(root, kind)
  local first = type(prototypes) == "table" and shared.next(prototypes)
  return trace.last_write(root, path) or first and trace.last_write(root, { kind, first, "type" }) or nil
end

---Adds the assignments inside `t`, at any depth, to `found`.
---@param t table
---@param path any[]
---@param since integer what was written before `t` became a part of the value only built it
---@param seen table<table, boolean>
---@param found Event[]
local function writes_inside(t, path, since, seen, found)
  if seen[t] or #path > DEEPEST then return end
  seen[t] = true
  for key in shared.next, logs[t] or t do
    local inner = move(path, 1, #path, 1, {})
    inner[#inner + 1] = key
    local events = logs[t] and logs[t][key] or {}
    for index = 1, #events do
      local event = events[index]
      if event.stamp > since and event.stamp ~= origins[t] then
        found[#found + 1] = { stamp = event.stamp, value = event.value, field = event.field, path = inner }
      end
    end
    if type(rawget(t, key)) == "table" then
      local attached = events[1] and events[#events].stamp or origins[t] or 0
      writes_inside(rawget(t, key), inner, max(since, attached), seen, found)
    end
  end
end

---Every write of the value at `path` or of something inside it, in order. A write that took the
---value away, at any level, has no value.
---@param root table
---@param path (string|integer)[]
---@return Event[]
function trace.timeline(root, path)
  local found, is_present, seen = {}, false, {}

  ---@param event Event
  local function removed_by(event)
    if is_present then found[#found + 1] = { stamp = event.stamp, field = event.field } end
    is_present = false
  end

  ---Follows the path through `t`, which `attached` put on it, until the stamp `stop`.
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
      elseif depth < #path then
        local cause = event.stamp > attached.stamp and event or attached
        if replaced > attached.stamp then follow(event.value, depth + 1, cause, min(replaced, stop)) end
      else
        local inside = {}
        if type(event.value) == "table" then writes_inside(event.value, {}, 0, seen, inside) end
        sort(inside, function(a, b) return a.stamp < b.stamp end)
        if not (is_present and seen[event]) then found[#found + 1] = event end
        move(inside, 1, #inside, #found + 1, found)
        is_present, seen[event] = true, true
      end
    end
  end

  follow(root, 1, { stamp = 0 }, NEVER)
  return found
end
