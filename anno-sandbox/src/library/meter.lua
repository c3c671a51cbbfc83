-- Counts work. Scripts that `shared.compile` has marked count down `left` themselves, and the library
-- calls `shared.spend` for what it does on their behalf.
--
-- An amount must follow from the scripts' own values, and never from hashing or from a cache that outlives a run.
local host, shared = ...
local error, load, rawset, tonumber = error, load, rawset, tonumber
local next_portion, FIRST_ROUNDS, MOST_AHEAD = host.next_portion, host.first_rounds, host.most_ahead

local MOST = 1 << 50
-- Rust sets it when a run begins.
local left = 0

---Its first upvalue is the counter, which is how Rust and marked scripts get at that.
---@return integer
function shared.counter()
  return left
end

-- A file that must forget something before the next run sets `shared.at_next_run`. Rust is told at once,
-- so that a run need not look.
if host.is_for_play then
  setmetatable(shared, {
    __newindex = function(_, name, value)
      if name == "at_next_run" then host.note_leftovers() end
      rawset(shared, name, value)
    end,
  })
end

function shared.forget_leftovers()
  if shared.at_next_run then shared.at_next_run() end
  rawset(shared, "at_next_run", nil)
end

---Called whenever `left` is negative.
local function refill()
  left = next_portion(-left) or -1
  if left < 0 then error("a limit has been reached", 2) end
end

---@param units number
local function spend(units)
  if units > 0 then
    left = left - ((units < MOST and units or MOST) // 1 | 0)
    if left < 0 then refill() end
  end
end
shared.spend = spend

---By the limit of a `for` loop that is short enough to be paid for at once: how many rounds are unpaid, if any.
---@type table<integer, integer|false>
local short = {}
for limit = 0, FIRST_ROUNDS do short[limit] = limit > host.prepaid_rounds and limit - host.prepaid_rounds end

---Pays for the next rounds of a `for` loop. They are few at first, in case it is left early.
---@param first integer
---@param limit any
---@param units integer the price of a round
---@return any last the limit for these rounds
---@return number? limit the loop's own, if more rounds follow
local function pay_ahead(first, limit, units)
  local number = tonumber(limit)
  -- Lua's loop has the message for this.
  if not number then return limit end
  local rounds = first < FIRST_ROUNDS and FIRST_ROUNDS or 3 * first
  if rounds * units > MOST_AHEAD then rounds = MOST_AHEAD // units end
  if first + rounds <= number then
    left = left - rounds * units
    if left < 0 then refill() end
    return first + rounds - 1, number
  end
  spend((number + 1.0 - first) * units)
  return number
end

---As `load` for text, but the function counts its work.
---@param source string
---@param name string
---@param ... table the environment
---@return function?, string?
function shared.compile(source, name, ...)
  local compiled, problem = load(source, name, "t", ...)
  if not compiled or not host.has_budget then return compiled, problem end
  compiled = host.may_pay_ahead and load(host.marked(source, true), name, "t", ...)
  -- Paying ahead takes more locals and deeper blocks, which may be more than Lua allows.
  if not compiled then compiled, problem = load(host.marked(source, false), name, "t", ...) end
  if not compiled then return nil, problem end
  compiled = compiled(refill, short, pay_ahead)
  host.share_counter(compiled, shared.counter)
  return compiled
end
