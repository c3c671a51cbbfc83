-- Calls from one mod into another. All that passes between them is copied, so that no two mods share a table.
--
-- The mod that is called counts as the running one, so an error in its function is put down to it.
local host, shared = ...
local error, getmetatable, next, rawequal, type = error, getmetatable, next, rawequal, type
local pack, unpack, xpcall = table.pack, table.unpack, xpcall

---@class Crossing the values of one call, result or error on their way between two mods
---@field from integer
---@field to integer
---@field copies table<table, table>

---For each function that a mod has passed on, the stand-in that each other mod has got.
---@type table<function, table<string, function>>
local stand_ins = shared.raw_setmetatable({}, shared.weak_keys)
---@type table<string, integer>
local packages = {}
for index, name in next, host.mod_names do packages[name] = index - 1 end

---The error that is being raised again in the calling mod, and the mod where it arose. Its stack was noted there.
---@type {problem: any, culprit: integer, is_reported: boolean?}?
local raised_again
---The culprit of the last error that the message handler has seen, if that came from a call into another mod.
---@type integer?
local culprit

---The message handler of every call of a script. It hands Rust no error, since that may be a panic on its way out.
---@param problem any
---@return any
function host.on_error(problem)
  culprit = nil
  if raised_again and rawequal(raised_again.problem, problem) then
    raised_again.is_reported, culprit = true, raised_again.culprit
    host.set_running(culprit)
  elseif raised_again then
    -- That error has ended a coroutine, which closes no variables.
    raised_again = nil
    host.forget_stack()
  end
  host.note_stack()
  return problem
end

---@type fun(value: any, crossing: Crossing): any
local passed

---@param from integer
---@param to integer
---@param ... any
---@return any ...
local function all_passed(from, to, ...)
  local values, crossing = pack(...), { from = from, to = to, copies = {} }
  for index = 1, values.n do values[index] = passed(values[index], crossing) end
  return unpack(values, 1, values.n)
end
host.all_passed = all_passed

---Is closed when an error leaves a call. Unless the game gets that error, a script has caught it and goes on.
local leaving = {
  __close = function(raised)
    raised_again = nil
    if not raised.is_reported then host.forget_stack() end
  end,
}

---@param caller integer
---@param package integer
---@param is_ok boolean
---@param ... any the results, or the error
---@return any ...
local function returned(caller, package, is_ok, ...)
  host.set_running(caller)
  if is_ok then return all_passed(package, caller, ...) end
  local raised <close> = shared.raw_setmetatable({ culprit = culprit or package }, leaving)
  raised.problem, culprit = all_passed(package, caller, (...)), nil
  raised_again = raised
  error(raised.problem, 0)
end

---@param package integer
---@param body function
---@param ... any
---@return boolean, any ...
local function run_as(package, body, ...)
  culprit = nil
  host.set_running(package)
  return xpcall(body, host.on_error, ...)
end

---Calls a function of the mod `package`. It must be reached through `shared.bind`, or a coroutine could yield a table.
---@param caller integer
---@param package integer
---@param body function
---@param ... any
---@return any ...
function host.call_across(caller, package, body, ...)
  return returned(caller, package, run_as(package, body, all_passed(caller, package, ...)))
end

---What each stand-in is bound to. A save holds its first arguments, so those name the mods.
---@param caller string
---@param owner string
---@param body function
---@param ... any
---@return any ...
function host.call_stand_in(caller, owner, body, ...)
  if not (packages[caller] and packages[owner]) then error("this function is from a mod that is no longer loaded", 3) end
  return host.call_across(packages[caller], packages[owner], body, ...)
end

---A function is the same value each time that a mod gets it, and comes home as itself.
---@param given function
---@param crossing Crossing
---@return function
local function stand_in_for(given, crossing)
  local caller = host.mod_names[crossing.to + 1]
  local called, _, owner, body = shared.bound_values(given)
  if called ~= host.call_stand_in then owner, body = host.mod_names[crossing.from + 1], given end
  if owner == caller then return body end
  return host.first_stand_in(stand_ins, body, caller, shared.bind(host.call_stand_in, caller, owner, body))
end

---Takes the bound functions that a restore has made.
---@param restored function[]
function host.adopt_stand_ins(restored)
  for _, bound in next, restored do
    local called, caller, _, body = shared.bound_values(bound)
    if called == host.call_stand_in and packages[caller] and type(body) == "function" then
      host.first_stand_in(stand_ins, body, caller, bound)
    end
  end
end

function passed(value, crossing)
  local kind, copies = type(value), crossing.copies
  if kind == "function" then return stand_in_for(value, crossing) end
  if kind == "thread" then error("a coroutine cannot pass from one mod to another; pass a function that resumes it", 0) end
  if kind ~= "table" then return value end
  if not copies[value] then
    local copy = {}
    copies[value] = copy
    for key, item in next, value do copy[passed(key, crossing)] = passed(item, crossing) end
    if getmetatable(value) == shared.vectors then shared.raw_setmetatable(copy, shared.vectors) end
  end
  return copies[value]
end
