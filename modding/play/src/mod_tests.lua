-- The global `test` of one file of a mod's tests.
--
-- A test runs in a coroutine, and `test.play` yields to the game. The sandbox's `anno_check_yield` refuses a yield through
-- anno's own Lua, which it knows by the chunk's name. So this file is loaded under another name.
local on_error, no_such = ...
local error, format, select, setmetatable, type, xpcall = error, string.format, select, setmetatable, type, xpcall
local create, resume, running, status, yield = coroutine.create, coroutine.resume, coroutine.running, coroutine.status, coroutine.yield
local getinfo, rawequal, tointeger = debug.getinfo, rawequal, math.tointeger

---@type string[], table<string, function>
local names, bodies = {}, {}
---The test that has begun.
---@type thread?
local current

---@class Pause what a call of `test.play` asks for
---@field ticks integer
---@field file string
---@field line integer

---@type Pause?
local pause

---@param _ table
---@param name string
---@param body fun()
---@param ... nil
local function declare(_, name, body, ...)
  if current then error("a test cannot be declared inside another", 2) end
  if type(name) ~= "string" or name == "" or type(body) ~= "function" or select("#", ...) > 0 then
    error('test takes a name and a function, as in test("it works", function() .. end)', 2)
  end
  if bodies[name] then error(format("this file has a test named %q already", name), 2) end
  names[#names + 1], bodies[name] = name, body
end

local test = {}

---@param ticks? integer
---@param ... nil
function test.play(ticks, ...)
  local count = ticks == nil and 1 or type(ticks) == "number" and tointeger(ticks)
  if not count or count < 0 or select("#", ...) > 0 then
    error("test.play takes a whole number of ticks, 0 or more", 2)
  elseif running() ~= current then
    error("test.play works only in a test's own function, and not in a handler or another coroutine", 2)
  end
  local caller = getinfo(1) or { source = "", currentline = 0 }
  pause = { ticks = count, file = caller.source, line = caller.currentline }
  yield(pause)
end

setmetatable(test, {
  __call = declare,
  __index = function(_, key) error(no_such("function of `test`", key, test), 2) end,
})

---Runs a test until it ends or wants ticks played.
---@param name string
---@return boolean is_ok
---@return Pause|any pause_or_error
local function go_on(name)
  if not bodies[name] then return false, format("this file no longer has a test named %q", name) end
  current, pause = current or create(function() return xpcall(bodies[name], on_error) end), nil
  local has_run, is_ok, problem = resume(current)
  if not has_run then return false, is_ok end
  if status(current) == "dead" then return is_ok, not is_ok and problem or nil end
  if pause and rawequal(is_ok, pause) then return true, pause end
  local caller, advice = getinfo(current, 1), "a test cannot call coroutine.yield; to let the game go on, call test.play"
  return false, caller and format("%s:%d: %s", caller.short_src, caller.currentline, advice) or advice
end

return test, names, go_on
