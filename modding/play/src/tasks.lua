-- The functions of `script` for handlers, timers and mods' own events. They check their arguments, and Rust keeps the schedule.
local host, shared, controls = ...
local error, format, next, rawequal, rawget, select, type = error, string.format, next, rawequal, rawget, select, type
local find, pack, sub, tointeger, tostring, unpack = string.find, table.pack, string.sub, math.tointeger, tostring, table.unpack
local on_error, xpcall = host.on_error, xpcall

---@class Payload what a handler or a timer calls; a timer's arguments are its items
---@field body function
---@field n? integer how many arguments there are
---@field filter? table<any, any>

---@class Handle
---@field cancel fun()

---Raises an error at the line that has called one of the functions of `script` or `remote`.
---@param what string
---@param most integer how many arguments the function takes
---@param ... any those after that
function host.refuse_more(what, most, ...)
  for index = select("#", ...), 1, -1 do
    if select(index, ...) ~= nil then
      error(format("%s takes %d argument%s, but was given %d", what, most, most == 1 and "" or "s", most + index), 3)
    end
  end
end
local refuse_more = host.refuse_more

---@param what string
---@param body any
local function check_function(what, body)
  if type(body) ~= "function" then error(format("%s takes a function, and got a %s", what, type(body)), 3) end
end

---A handle holds no table of ours, so it can pass to another mod and be kept in `storage`.
---@param what string
---@param package integer
---@param number integer?
---@param group string? without a `number`, what is wrong
---@return Handle
local function handle_of(what, package, number, group)
  if not number then error(format("%s: %s", what, group), 3) end
  return { cancel = shared.bind(host.cancel, host.mod_names[package + 1], number, group or "") }
end

---@param what string
---@param name any
local function check_name(what, name)
  if type(name) == "table" and rawget(name, "mod_name") then
    error(format("write %s with a dot, and not a colon", what), 3)
  elseif type(name) ~= "string" then
    error(format("%s takes a name first, and got a %s", what, type(name)), 3)
  elseif #name > host.longest_name then
    error(format("%s takes a name of up to %d bytes, and got one of %d", what, host.longest_name, #name), 3)
  end
end

---@param what string
---@param ticks any
---@return integer
local function checked_ticks(what, ticks)
  local count = type(ticks) == "number" and tointeger(ticks)
  if count and count >= 1 then return count end
  local found = type(ticks) == "number" and tostring(ticks) or "a " .. type(ticks)
  error(format("%s takes a whole number of ticks first, 1 or more, and got %s", what, found), 3)
end

---@param script table
---@param package integer
---@param is_loading fun(): boolean
function host.add_task_functions(script, package, is_loading)
  local prefix = host.mod_names[package + 1] .. ":"

  ---@param name string
  ---@param body fun(event: table)
  ---@param filter? table
  ---@param ... nil
  ---@return Handle
  function script.on_event(name, body, filter, ...)
    check_name("script.on_event", name)
    check_function("script.on_event", body)
    if filter ~= nil and type(filter) ~= "table" then
      error("script.on_event takes a table of fields and values as its filter, and got a " .. type(filter), 2)
    end
    refuse_more("script.on_event", 3, ...)
    if not (host.events[name] or find(name, "^[^:]+:.")) then error(host.no_such("event", name, host.events), 2) end
    return (handle_of("script.on_event", package, host.add_handler(package, name, { body = body, filter = filter })))
  end

  ---@param body fun(event: {name: string, value: any, old_value: any})
  ---@param ... nil
  ---@return Handle
  function script.on_setting_changed(body, ...)
    local what = "script.on_setting_changed"
    check_function(what, body)
    refuse_more(what, 1, ...)
    return (handle_of(what, package, host.add_handler(package, host.setting_changed, { body = body })))
  end

  for _, name in next, { "after", "every" } do
    local what = "script." .. name
    ---@param ticks integer
    ---@param body function
    ---@param ... any
    ---@return Handle
    script[name] = function(ticks, body, ...)
      local count, payload = checked_ticks(what, ticks), pack(...)
      check_function(what, body)
      payload.body = body
      return (handle_of(what, package, host.add_timer(package, count, name == "every", payload)))
    end
  end

  ---@param name string
  ---@param data? table
  ---@param ... nil
  function script.raise(name, data, ...)
    check_name("script.raise", name)
    if sub(name, 1, #prefix) ~= prefix or name == prefix then
      error(format("a mod raises only events of its own, so this name must be like %q, and not %q", prefix .. "name", name), 2)
    elseif data ~= nil and type(data) ~= "table" then
      error("script.raise takes a table after the name, and got a " .. type(data), 2)
    elseif is_loading() then
      error("script.raise does not work while control.lua loads, when later mods have no handlers yet", 2)
    end
    refuse_more("script.raise", 2, ...)
    local mistake = host.raise(package, name, host.all_passed(package, package, data or {}))
    if mistake then error("script.raise: " .. mistake, 2) end
  end
end

---@param payload Payload
---@return boolean, any
function controls.fire(payload)
  return xpcall(payload.body, on_error, unpack(payload, 1, payload.n))
end

---Calls a handler of a mod's own event with a copy of the data.
---@param body fun(data: table)
---@param data table
---@param sender integer
---@param package integer
---@return boolean, any
function controls.deliver(body, data, sender, package)
  return xpcall(body, on_error, host.all_passed(sender, package, data))
end

---@param before any holds no table twice
---@param now any
---@return boolean
local function is_same(before, now)
  if type(before) ~= "table" or type(now) ~= "table" then return rawequal(before, now) end
  for key, value in next, before do
    if not is_same(value, rawget(now, key)) then return false end
  end
  for key in next, now do
    if before[key] == nil then return false end
  end
  return true
end

---Wraps the handler of an event that has writable fields. The result gives the fields that it has changed, if any, or
---false if the handler has returned that.
---@param body fun(event: table): any
---@return fun(event: table): table|false|nil
function controls.asking(body)
  return function(event)
    local before, changes = shared.copy(event), {}
    if body(event) == false then return false end
    for key, value in next, event do
      if not is_same(before[key], value) then changes[key] = value end
    end
    for key in next, before do
      if rawget(event, key) == nil then changes[key] = host.null end
    end
    return next(changes) ~= nil and changes or nil
  end
end
