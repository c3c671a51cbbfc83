-- Calls from one mod into another. All that passes between them is copied, so that no two mods share a table.
--
-- The mod that is called counts as the running one, so an error in its function is put down to it.
local host, shared = ...
local error, getmetatable, next, pairs, rawequal, type = error, getmetatable, next, pairs, rawequal, type
local pack, running, unpack, xpcall = table.pack, coroutine.running, table.unpack, xpcall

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

---@class Raised an error that is being raised again in the calling mod. Its stack was noted where it arose.
---@field problem? any
---@field culprit? integer the mod where it arose
---@field is_reported? boolean

---@type Raised
local NOTHING = {}
---The last such error, and its thread. An error that ends a coroutine closes no variables, and so stays here. No save has
---these variables, so `on_error` must do the same work and give the same result whatever a dead thread has left in them.
---@type Raised, thread?
local raised_again, raised_in = NOTHING, nil
---The culprit of the last error that the message handler has seen, if that came from a call into another mod.
---@type integer?
local culprit

---The message handler of every call of a script. It hands Rust no error, since that may be a panic on its way out.
---@param problem any
---@return any
function host.on_error(problem)
  local is_equal, thread = rawequal(raised_again.problem, problem), running()
  culprit = is_equal and thread == raised_in and raised_again.culprit or nil
  if culprit then
    raised_again.is_reported = true
    host.set_running(culprit)
  else
    host.note_stack_anew()
  end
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
    raised_again = NOTHING
    if not raised.is_reported then host.forget_stack() end
  end,
}
-- A coroutine that an error has ended still has its variable, so a save needs a name for this.
host.leaving = leaving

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
  raised_again, raised_in = raised, running()
  error(raised.problem, 0)
end

---@param package integer
---@param body function
---@param ... any
---@return boolean, any ...
local function run_as(package, body, ...)
  culprit, raised_again = nil, NOTHING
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
    local copy, step, state = {}, next, value
    copies[value] = copy
    if shared.is_read_only[value] then step, state = pairs(value) end
    for key, item in step, state do copy[passed(key, crossing)] = passed(item, crossing) end
    if getmetatable(value) == shared.vectors then shared.raw_setmetatable(copy, shared.vectors) end
  end
  return copies[value]
end
