-- The part of `debug` that only says where code is. It gives no value of a script's, and no name of a function, which
-- Lua finds in a way that a save does not keep. `c/levels.c` says how levels are counted.
local host, shared = ...
local error, type = error, type
local concat, format, running, tointeger = table.concat, string.format, coroutine.running, math.tointeger

local MOST_LEVELS = 20

---@class Definition
---@field source string
---@field short_src string
---@field what "Lua"|"main"|"C"
---@field linedefined integer
---@field lastlinedefined integer
---@field currentline integer

---@param body function|false false for the host's code
---@param line? integer the line that is running
---@return Definition
function shared.definition_of(body, line)
  local source, short_src, first, last = host.definition(body)
  host.pay(60)
  if not source then
    source, short_src, first, last = "=[C]", "[C]", -1, -1
  elseif shared.observer and shared.observer.is_chunk[body] then
    first, last = 0, 0
  end
  local what = first < 0 and "C" or first == 0 and "main" or "Lua"
  return {
    source = source, short_src = short_src, what = what,
    linedefined = first, lastlinedefined = last, currentline = line or -1,
  }
end
local definition_of = shared.definition_of

---Both functions may be given a thread before their other arguments.
---@param ... any
---@return thread, any, any
local function with_thread(...)
  if type((...)) == "thread" then return ... end
  return running(), ...
end

---@param ... any a thread or none, and then a level or a function. The choice of fields is ignored.
---@return Definition?
local function getinfo(...)
  local thread, which = with_thread(...)
  if type(which) == "function" then return definition_of(which) end
  local level = tointeger(which)
  if not level or level < 0 then
    error(format("bad argument #%d to 'getinfo' (function or level expected)", type((...)) == "thread" and 2 or 1), 2)
  end
  local body, line = host.level(thread, level)
  return body ~= nil and definition_of(body, line) or nil
end

---@param found Definition
---@return string
local function traceback_line(found)
  if found.what == "C" then return "[C]: in ?" end
  local inside = found.what == "main" and "main chunk" or format("function <%s:%d>", found.short_src, found.linedefined)
  return format("%s:%d: in %s", found.short_src, found.currentline, inside)
end

---@param ... any a thread or none, a message, and the first level
---@return any
local function traceback(...)
  local thread, message, given = with_thread(...)
  if message ~= nil and type(message) ~= "string" and type(message) ~= "number" then return message end
  local first = given == nil and (thread == running() and 1 or 0) or tointeger(given)
  if not first then
    error(format("bad argument #%d to 'traceback' (level expected)", type((...)) == "thread" and 3 or 2), 2)
  end
  local lines = { (message and message .. "\n" or "") .. "stack traceback:" }
  for count = 0, MOST_LEVELS do
    local body, line = host.level(thread, first + count)
    if body == nil then break end
    lines[#lines + 1] = count == MOST_LEVELS and "..." or traceback_line(definition_of(body, line))
  end
  return concat(lines, "\n\t")
end

_G.debug = { getinfo = getinfo, traceback = traceback }
