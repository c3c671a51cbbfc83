-- Takes away what reaches outside the state, and keeps scripts from outliving a limit.
local host, shared = ...
local error, format, sub, tointeger, type = error, string.format, string.sub, math.tointeger, type
local concat, is_halted, select, tonumber = table.concat, host.is_halted, select, tonumber
---During play, a script catches an error from Rust as its message, which it can join, compare and save.
local as_text = host.is_for_play and host.as_text

dofile, loadfile, string.dump = nil, nil, nil

---Stops the scripts for good.
---@param message string
function shared.halt(message)
  host.halt(message)
  error(message, 0)
end

---Passes a protected call's results on, unless a limit has been reached.
---@param ok any
---@param ... any
---@return any ...
local function unless_halted(ok, ...)
  if not ok then
    if is_halted((...)) then error((...), 0) end
    -- An error is slow, and the slowest is a metamethod that calls itself until Lua's stack is full.
    shared.spend(200)
    if as_text and type((...)) == "userdata" then return ok, as_text((...)) end
  end
  return ok, ...
end

-- Each original keeps its name, which Lua's own messages about bad arguments quote.
local pcall, xpcall, load, rep = pcall, xpcall, load, string.rep
local close, create, resume, status = coroutine.close, coroutine.create, coroutine.resume, coroutine.status
shared.raw_xpcall, shared.raw_load = xpcall, load

---@param ... any
---@return any ...
function _G.pcall(...)
  return unless_halted(pcall(...))
end

---@param body function
---@param handler function
---@param ... any
---@return any ...
function _G.xpcall(body, handler, ...)
  if type(handler) ~= "function" then
    error("bad argument #2 to 'xpcall' (function expected)", 2)
  end
  -- No hook runs in the handler of a hook's error, so nothing could stop a loop there.
  ---@param problem any
  ---@return any
  local function guarded(problem)
    if is_halted(problem) then
      return problem
    end
    return handler(as_text and type(problem) == "userdata" and as_text(problem) or problem)
  end
  return unless_halted(xpcall(body, guarded, ...))
end

---Coroutines that are running, or that a limit has ended. No hook would run in the `__close` handlers of those.
---@type table<thread, boolean>
local unreturned = shared.raw_setmetatable({}, { __mode = "k" })

---@param thread thread
---@param was_unreturned? boolean
---@param ok boolean
---@param ... any
---@return any ...
local function returned(thread, was_unreturned, ok, ...)
  local problem = not ok and select(2, unless_halted(ok, ...))
  unreturned[thread] = was_unreturned
  if not ok then return ok, problem end
  return ok, ...
end

---@param body function
---@return thread
local function checked_create(body)
  -- Each coroutine counts its instructions from 0, so a tree of short ones would never meet the hook.
  if is_halted() then error("a limit has been reached", 0) end
  shared.spend(50)
  return (create(body))
end
coroutine.create = checked_create

---@param thread thread
---@param ... any
---@return any ...
local function checked_resume(thread, ...)
  if type(thread) ~= "thread" then return resume(thread) end
  local was_unreturned = unreturned[thread]
  unreturned[thread] = true
  return returned(thread, was_unreturned, resume(thread, ...))
end
coroutine.resume = checked_resume

---@param thread thread
---@return boolean, any
local function checked_close(thread)
  if unreturned[thread] and status(thread) == "dead" then return false, "a limit has ended this coroutine" end
  return unless_halted(close(thread))
end
coroutine.close = checked_close

---@param thread thread
---@param ok boolean
---@param ... any
---@return any ...
local function unwrapped(thread, ok, ...)
  if ok then return ... end
  local problem = ...
  if status(thread) == "dead" then
    local is_closed, replacement = checked_close(thread)
    if not is_closed then problem = replacement end
  end
  error(problem, 2)
end

---@param body function
---@return function
function coroutine.wrap(body)
  if type(body) ~= "function" then
    error("bad argument #1 to 'wrap' (function expected, got " .. type(body) .. ")", 2)
  end
  local thread = checked_create(body)
  return function(...) return unwrapped(thread, checked_resume(thread, ...)) end
end

---`load` where there is a budget, which needs the whole text in order to mark it.
---@param chunk string|function
---@param name? string
---@param ... table the environment
---@return function?, string?
local function load_marked(chunk, name, ...)
  if type(chunk) == "function" then
    local pieces = {}
    repeat
      shared.spend(16)
      local ok, piece = unless_halted(pcall(chunk))
      if not ok then return nil, piece end
      if piece ~= nil and type(piece) ~= "string" then return nil, "reader function must return a string" end
      pieces[#pieces + 1] = piece
    until piece == nil or piece == ""
    chunk, name = concat(pieces), name or "=(load)"
  elseif type(chunk) ~= "string" then
    error("bad argument #1 to 'load' (function expected, got " .. type(chunk) .. ")", 2)
  end
  shared.spend(200 + 8 * #chunk)
  return unless_halted(shared.compile(chunk, name or chunk, ...))
end

---Compiles text only, under a name that cannot pass for a file's.
---@param chunk string|function
---@param name? string
---@param _ any the mode, which is ignored
---@param ... table the environment
---@return function?, string?
function _G.load(chunk, name, _, ...)
  if type(name) == "string" then
    name = "=(load) " .. sub(name, 1, 40)
  end
  if host.has_budget then return load_marked(chunk, name, ...) end
  if type(chunk) == "function" then
    -- The reader may be a C function, in which no hook runs.
    local read = chunk
    chunk = function() return (read()) end
  end
  local compiled, problem = unless_halted(load(chunk, name, "t", ...))
  if not compiled then return nil, problem end
  if shared.observer and type(chunk) == "string" then
    return shared.observer.compile(chunk, name or chunk, ...) or compiled
  end
  return compiled
end

---With empty strings it can loop in C, where nothing stops it, without using any memory.
---@param text string
---@param count integer
---@param separator? string
---@return string
function string.rep(text, count, separator)
  if (tonumber(count) or 0) > host.memory_limit then
    shared.halt(format("string.rep: %s repeats are more than the memory limit allows", tointeger(count) or count))
  end
  return (rep(text, count, separator))
end
