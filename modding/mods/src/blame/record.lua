-- Notes who wrote what, while scripts that `rewrite.rs` has marked run.
--
-- A site is the number of a place in the source. A stamp is a time and a site in one integer: a count of
-- events, shifted above the site. A table that nothing has assigned to costs one stamp.
-- A helper is code that belongs to another mod than the running one. Its writes count as those of the line that called it.
local host, shared, trace = ...
local rawequal, rawget, rawlen, select, type = rawequal, rawget, rawlen, select, type
local max, min, tointeger, tonumber = math.max, math.min, math.tointeger, tonumber
local next, getmetatable, setmetatable = next, getmetatable, shared.raw_setmetatable
local SITE_BITS, LONGEST_CHAIN = host.site_bits, 100
local SITE_MASK = (1 << SITE_BITS) - 1

---@class Event
---@field stamp integer 0 when nobody is known to have written the value
---@field value any
---@field previous? Event the write before this one, to the same key
---@field is_move? boolean a list function may have brought the value from another place in the list
---@field field? any the key under which the value stands in the stamp's table constructor
---@field template? string the ancestor in which the value was written
---@field heir? Inheritance how the prototype that was asked about came by it
---@field path? any[] the keys that lead to the value from the one that was asked about

---When and where each table was made.
---@type table<table, integer>
local origins = setmetatable({}, shared.weak_keys)
---What each table held before anything was assigned to it.
---@type table<table, table>
local initial = setmetatable({}, shared.weak_keys)
---The latest write to each key of each table. Setting the metatable is a write to the key METATABLE.
---@type table<table, table<any, Event>>
local logs = setmetatable({}, shared.weak_keys)
---The sites that may only have passed a value on: calls of a helper, or of a library function.
---@type table<integer, boolean>
local is_call = {}
local METATABLE = {}
---The tables that began as copies of a parent's.
---@type table<table, Inheritance>
trace.inheritances = setmetatable({}, shared.weak_keys)
---The stamp at which each stage began.
---@type integer[]
local starts = { 0 }
trace.origins, trace.initial, trace.logs, trace.starts = origins, initial, logs, starts
trace.is_call, trace.METATABLE, trace.SITE_MASK = is_call, METATABLE, SITE_MASK

local clock = 0
-- Code is a helper unless it belongs to the mod that is running, or to the file that is being required.
local running_package, loading_package

---@param site integer
---@return integer
local function stamp(site)
  clock = clock + 1
  return clock << SITE_BITS | site
end
trace.stamp = stamp

---@param package integer
---@return integer stamp earlier than all that the mod does in this stage
function trace.begin_stage(package)
  running_package, starts[#starts + 1] = package, stamp(0)
  return starts[#starts]
end

---@param package? integer
function trace.set_loading(package)
  loading_package = package
end

---The site of the mod's own call that led here.
---@param helper integer the site inside the helper, or 0 for a library function
---@return integer
local function call_site(helper)
  local site = host.call_site(helper)
  is_call[site] = true
  return site
end

---@param a any
---@param b any
---@return boolean
local function same(a, b)
  return rawequal(a, b) or type(a) == "number" and a ~= a and type(b) == "number" and b ~= b
end
trace.same = same

---The table that `t` hands `event` on to, if it does.
---@param t table
---@param event "__index"|"__newindex"
---@return table?
local function delegate(t, event)
  local metatable = getmetatable(t)
  local other = type(metatable) == "table" and rawget(metatable, event)
  return type(other) == "table" and other or nil
end
trace.delegate = delegate

---Notes what `t` holds, before it is assigned to. So too for the tables that an assignment may reach through it.
---@param t any
---@return any t
local function before(t)
  local reached = type(t) == "table" and t
  for _ = 1, LONGEST_CHAIN do
    if not reached then break end
    if not logs[reached] then
      local copy = {}
      for key, value in next, reached do copy[key] = value end
      initial[reached], logs[reached] = copy, {}
    end
    reached = getmetatable(reached) and delegate(reached, "__newindex")
  end
  return t
end

---@param t table
---@param key any
---@param value any
---@param site integer
---@param is_apart? boolean the value that was there has moved on, so its write must be kept
---@return Event
local function record(t, key, value, site, is_apart)
  local log = logs[t]
  local last = log[key]
  -- A loop's writes count as one.
  if last and not is_apart and last.stamp & SITE_MASK == site and last.stamp > starts[#starts] then
    last.stamp, last.value, last.is_move, last.field = stamp(site), value, nil, nil
    return last
  end
  log[key] = { stamp = stamp(site), value = value, previous = last }
  return log[key]
end
trace.record = record

---Notes an assignment that has been made to `t[key]`, in whichever table it ended up.
---@param t any
---@param key any
---@param site integer
local function wrote(t, key, site)
  for _ = 1, LONGEST_CHAIN do
    local log = t ~= nil and logs[t]
    if not log then return end
    local value = rawget(t, key)
    -- Removing a key that is not there is no write.
    if value ~= nil or (log[key] or { value = initial[t][key] }).value ~= nil then
      record(t, key, value, site)
      return
    end
    t = delegate(t, "__newindex")
  end
end

local held
---Gives `held` for any key.
local holder = setmetatable({}, { __index = function() return held end })

---@param kept table
---@param t any
---@return table
local function hold(kept, t)
  kept[1], held = t, before(t)
  return holder
end

---@param kept table
---@param t any
---@return any
local function pass(kept, t)
  kept[1] = t
  return before(t)
end

---@param kept table
---@param key any
---@return any
local function keep_key(kept, key)
  kept[1] = key
  return key
end

---The table at a chain of names, found without running any metamethod.
---@param t any
---@param name? string
---@param ... string
---@return any
local function follow(t, name, ...)
  if name == nil then return before(t) end
  for _ = 1, LONGEST_CHAIN do
    if type(t) ~= "table" then break end
    if rawget(t, name) ~= nil then return follow(rawget(t, name), ...) end
    t = delegate(t, "__index")
  end
  return nil
end

---@param literal string
---@return string
local function evaluate(literal)
  return shared.raw_load("return " .. literal)()
end

---A marked script is a function inside its chunk, and `debug.getinfo` must describe it as the chunk.
---@type table<function, boolean>
local is_chunk = setmetatable({}, shared.weak_keys)

---@param script function
---@return function
local function chunk(script)
  is_chunk[script] = true
  return script
end

---The functions that marked code calls.
---@param package integer the code's package, or -1 if it has none
---@return table
function trace.notes(package)
  local notes = { hold = hold, pass = pass, key = keep_key, follow = follow, evaluate = evaluate, chunk = chunk }
  ---@param site integer
  ---@param t table
  ---@return table
  function notes.made(site, t)
    if package ~= running_package and package ~= loading_package then site = call_site(site) end
    origins[t] = stamp(site)
    return t
  end
  ---@param site integer
  ---@param t any
  ---@param key any
  function notes.wrote(site, t, key)
    if package ~= running_package and package ~= loading_package then site = call_site(site) end
    wrote(t, key, site)
  end
  return notes
end

-- anno's own Lua reports to this, and so do the library's functions that change a table.
local observer = { is_chunk = is_chunk }
shared.observer = observer

---@param t any
---@return table? token each table that a write to `t` may reach, followed by its length
function observer.before(t)
  local token = type(before(t)) == "table" and {} or nil
  while token and t and #token < 2 * LONGEST_CHAIN do
    token[#token + 1], token[#token + 2] = t, rawlen(t)
    t = delegate(t, "__newindex")
  end
  return token
end

---Notes the places that a list has gained or lost, and those from `first` to `last`. The items that merely
---shift are left out, so that a queue does not take quadratic time; they are found again by their values.
---@param token table
---@param first? number
---@param last? number
function observer.list_changed(token, first, last)
  local site = call_site(0)
  for index = 1, #token, 2 do
    local list, old = token[index], token[index + 1]
    local new = rawlen(list)
    for place = min(old, new) + 1, min(max(old, new), min(old, new) + LONGEST_CHAIN) do
      record(list, place, rawget(list, place), site).is_move = place <= new
    end
    for place = first and tointeger(first) or 1, last and tointeger(last) or 0 do
      if rawget(list, place) ~= nil then record(list, place, rawget(list, place), site).is_move = true end
    end
  end
end

---@param token table
---@param ... any a value, or a place and a value
function observer.inserted(token, ...)
  if select("#", ...) == 2 then
    observer.list_changed(token)
    local list, place = token[#token - 1], tointeger((...))
    if place then record(list, place, rawget(list, place), call_site(0), true) end
    return
  end
  for index = 1, #token, 2 do
    local list, place = token[index], token[index + 1] + 1
    if rawget(list, place) ~= nil then record(list, place, rawget(list, place), call_site(0)) end
  end
end

shared.observe(rawset, function(t, key)
  return observer.before(t) and function() wrote(t, key, call_site(0)) end
end)

shared.observe(_G.setmetatable, function(t, new)
  if rawequal(getmetatable(t), new) then return nil end
  return function() record(before(t), METATABLE, new, call_site(0)) end
end)

shared.observe(table.insert, function(list, ...)
  local token, count, first, second = observer.before(list), select("#", ...), ...
  return token and function()
    if count == 2 then observer.inserted(token, first, second) else observer.inserted(token, first) end
  end
end)

shared.observe(table.remove, function(list)
  local token = observer.before(list)
  return token and function() observer.list_changed(token) end
end)

shared.observe(table.sort, function(list)
  local token = observer.before(list)
  return token and function() observer.list_changed(token, 1, rawlen(token[#token - 1])) end
end)

shared.observe(table.move, function(from, first, last, place, to)
  local token = observer.before(to or from)
  return token and function() observer.list_changed(token, tonumber(place), place + last - first) end
end)

---@param copies table<table, table>
function observer.copied(copies)
  local now = stamp(call_site(0))
  for _, copy in next, copies do origins[copy] = now end
end

---Compiles the text that a script gives to `load`, with marks.
---@param source string
---@param name string
---@param ... table the environment
---@return function?
function observer.compile(source, name, ...)
  local marked = host.mark(source)
  local outer = marked and shared.raw_load(marked, name, "t", ...)
  return outer and outer(trace.notes(-1))
end

---Gives a prototype that `data:extend` has just filed the line of its entry in the list.
---@param prototypes table
---@param name string
---@param list table[]
---@param index any
function observer.extended(prototypes, name, list, index)
  local history = trace.history(list, index)
  local entry = history[#history] or { stamp = 0 }
  local site = entry.stamp & SITE_MASK
  if site == 0 or entry.stamp < starts[#starts] then entry, site = {}, call_site(0) end
  local log = logs[prototypes]
  log[name] = { stamp = stamp(site), value = rawget(prototypes, name), previous = log[name], field = entry.field }
end
