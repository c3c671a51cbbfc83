-- Takes away what reaches outside the state, and keeps scripts from outliving a limit.
local host = ...
local error, format, sub, tointeger, type = error, string.format, string.sub, math.tointeger, type
local is_fatal, longest_loop, tonumber = host.is_fatal, host.longest_loop, tonumber

dofile, loadfile, string.dump = nil, nil, nil

---Passes a protected call's results on, unless it caught the end of the time or the memory.
---@param ok any
---@param ... any
---@return any ...
local function unless_fatal(ok, ...)
  if not ok and is_fatal((...)) then
    error((...), 0)
  end
  return ok, ...
end

-- Each original keeps its name, which Lua's own messages about bad arguments quote.
local pcall, xpcall, load, resume, close = pcall, xpcall, load, coroutine.resume, coroutine.close

---@param ... any
---@return any ...
function _G.pcall(...)
  return unless_fatal(pcall(...))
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
    if is_fatal(problem) then
      return problem
    end
    return handler(problem)
  end
  return unless_fatal(xpcall(body, guarded, ...))
end

---@param ... any
---@return any ...
function coroutine.resume(...)
  return unless_fatal(resume(...))
end

---@param ... any
---@return any ...
function coroutine.close(...)
  return unless_fatal(close(...))
end

---Compiles text only, under a name that cannot pass for a mod's file.
---@param chunk string|function
---@param name? string
---@param _ any the mode, which is ignored
---@param ... table the environment
---@return function?, string?
function _G.load(chunk, name, _, ...)
  if type(name) == "string" then
    name = "=(load) " .. sub(name, 1, 40)
  end
  return unless_fatal(load(chunk, name, "t", ...))
end

-- These two can loop in C, where no hook runs, without using any memory.
local rep, move = string.rep, table.move

---@param text string
---@param count integer
---@param separator? string
---@return string
function string.rep(text, count, separator)
  if (tonumber(count) or 0) > longest_loop then
    error(format("string.rep: %s repeats are more than the memory limit allows", tointeger(count) or count), 2)
  end
  return (rep(text, count, separator))
end

---@param from table
---@param first integer
---@param last integer
---@param ... any
---@return table
function table.move(from, first, last, ...)
  if (tonumber(last) or 0) + 0.0 - (tonumber(first) or 0) > longest_loop // 16 then
    error("table.move: the range has more items than the memory limit allows", 2)
  end
  return (move(from, first, last, ...))
end
