-- Notes who wrote what, while scripts that `rewrite.rs` has marked run.
--
-- A stamp is a time and a place in one integer: a count of events, above the number of a site.
-- A table that nothing has assigned to costs one stamp. Its log begins with the first assignment.
local host, shared, trace = ...
local rawequal, rawget, type = rawequal, rawget, type
local raw_next, setmetatable = shared.raw_next, shared.raw_setmetatable
local caller, SITE_BITS = host.caller, host.site_bits
local SITE_MASK = (1 << SITE_BITS) - 1

---@class Event
---@field stamp integer 0 when nobody is known to have written the value
---@field value any
---@field field? any the key under which the value stands in the stamp's table constructor
---@field path? any[] the keys that lead to the value from the one that was asked about

---@type table<table, integer>
local origins = setmetatable({}, { __mode = "k" })
---@type table<table, table<any, Event[]>>
local logs = setmetatable({}, { __mode = "k" })
trace.origins, trace.logs = origins, logs

local clock, script_start = 0, 0

---@param site integer
---@return integer
local function stamp(site)
  clock = clock + 1
  return clock << SITE_BITS | site
end

---@return integer stamp earlier than all that the next script does
function trace.begin_script()
  script_start = stamp(0)
  return script_start
end

---@param t table
---@return table<any, Event[]>
local function log_of(t)
  local log = logs[t]
  if not log then
    log = {}
    for key, value in raw_next, t do
      log[key] = { { stamp = origins[t] or 0, value = value, field = key } }
    end
    logs[t] = log
  end
  return log
end

---@param log table<any, Event[]>
---@param key any
---@param value any
---@param site integer
---@param field? any
local function record(log, key, value, site, field)
  local events = log[key] or {}
  log[key] = events
  local last = events[#events]
  if last and last.value == nil and value == nil then return end -- The first to remove it did.
  if last and last.stamp > script_start and last.stamp & SITE_MASK == site and last.field == field then
    last.stamp, last.value = stamp(site), value -- A loop's writes count as one.
  else
    events[#events + 1] = { stamp = stamp(site), value = value, field = field }
  end
end

---@param a any
---@param b any
---@return boolean
local function same(a, b)
  return rawequal(a, b) or a ~= a and b ~= b
end

---Every write to `t[key]`, ending in the value that is there now.
---@param t table
---@param key any
---@return Event[]
function trace.history(t, key)
  local log, value, history = log_of(t), rawget(t, key), {}
  for index = 1, #(log[key] or history) do history[index] = log[key][index] end
  local last = history[#history]
  if value ~= nil and not (last and same(last.value, value)) then
    -- A list function moved the value here, or code that is not marked wrote it.
    local moved
    for other, events in raw_next, type(key) == "number" and log or {} do
      for index = 1, type(other) == "number" and #events or 0 do
        local event = events[index]
        local is_first = not moved or event.stamp > moved.stamp
          or event.stamp == moved.stamp and event.field < moved.field
        if is_first and same(event.value, value) then moved = event end
      end
    end
    history[#history + 1] = moved or { stamp = 0, value = value }
  end
  for index = 1, #history do
    local event = history[index]
    if event.stamp == 0 then history[index] = { stamp = origins[event.value] or 0, value = event.value } end
  end
  return history
end

---What a marked `{..}` goes through.
---@param site integer
---@param t table
---@return table
function trace.made(site, t)
  origins[t] = stamp(site)
  return t
end

local TARGET, SITE = {}, {}
---A stand-in that has done its work, kept so that a hot loop makes no garbage.
local spare
local recorder = {
  ---@param self table
  ---@param key any
  ---@param value any
  __newindex = function(self, key, value)
    local t, site = self[TARGET], self[SITE]
    local log = logs[t] or log_of(t)
    spare = self
    t[key] = value
    if (value ~= nil or log[key]) and same(rawget(t, key), value) then record(log, key, value, site) end
  end,
}

---What the `t` of a marked `t.key = value` goes through.
---@param site integer
---@param t any
---@return any
function trace.assigning(site, t)
  if type(t) ~= "table" then return t end
  local stand_in = spare or setmetatable({ [TARGET] = t, [SITE] = site }, recorder)
  stand_in[TARGET], stand_in[SITE], spare = t, site, nil
  return stand_in
end

---@param copies table<table, table>
function shared.on_copy(copies)
  local now = stamp(caller())
  for _, copy in raw_next, copies do origins[copy] = now end
end

---@param prototypes table
---@param name string
---@param list table[]
---@param index any
function shared.on_extend(prototypes, name, list, index)
  local history = trace.history(list, index)
  local entry = history[#history]
  local site = entry.stamp & SITE_MASK
  record(log_of(prototypes), name, entry.value, site ~= 0 and site or caller(), entry.field)
end

local rawset, insert = rawset, table.insert

---@param t table
---@param key any
---@param value any
---@return table
function _G.rawset(t, key, value)
  local log = type(t) == "table" and log_of(t)
  rawset(t, key, value)
  record(log, key, value, caller())
  return t
end

---@param list table
---@param ... any a value, or a place and a value
function table.insert(list, ...)
  local log = type(list) == "table" and log_of(list)
  insert(list, ...)
  local place, value = ...
  if value == nil then place, value = #list, place end
  if log then record(log, place, value, caller()) end
end

for _, name in ipairs({ "remove", "sort", "move" }) do
  local original = table[name]
  ---Logs a list's items before they change places.
  ---@param list table
  ---@param ... any
  ---@return any
  table[name] = function(list, ...)
    if type(list) == "table" then log_of(list) end
    return original(list, ...)
  end
end
