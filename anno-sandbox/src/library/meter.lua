-- Counts work. Scripts that `shared.compile` has marked count down `left` themselves, and the library
-- calls `shared.spend` for what it does on their behalf.
--
-- An amount must follow from the scripts' own values, and never from hashing or from a cache that outlives a run.
local host, shared = ...
local error, load, next_portion, first_portion = error, load, host.next_portion, host.first_portion

-- Rust puts this in `left` when a run begins, so that a run costs nothing here until a script counts.
local NEW_RUN = -1 << 62
local MOST = 1 << 50
local left = 0

---Its first upvalue is the counter, which is how Rust and marked scripts get at that.
---@return integer
function shared.counter()
  return left
end
shared.new_run = NEW_RUN

---Called whenever `left` is negative.
local function refill()
  if left <= NEW_RUN then
    left = left - NEW_RUN + first_portion
    if shared.at_next_run then
      shared.at_next_run()
      shared.at_next_run = nil
    end
    if left >= 0 then return end
  end
  left = next_portion(-left) or -1
  if left < 0 then error("a limit has been reached", 2) end
end

---@param units number
function shared.spend(units)
  if units > 0 then
    left = left - ((units < MOST and units or MOST) // 1 | 0)
    if left < 0 then refill() end
  end
end

---As `load` for text, but the function counts its work.
---@param source string
---@param name string
---@param ... table the environment
---@return function?, string?
function shared.compile(source, name, ...)
  local compiled, problem = load(source, name, "t", ...)
  if not compiled or not host.has_budget then return compiled, problem end
  compiled, problem = load(host.marked(source), name, "t", ...)
  if not compiled then return nil, problem end
  compiled = compiled(refill)
  host.share_counter(compiled, shared.counter)
  return compiled
end
