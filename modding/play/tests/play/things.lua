-- Ways to keep state. Each function makes a thing, which gives another value each time that it is called.
local yield, wrap, random = coroutine.yield, coroutine.wrap, math.random
local things, shared, IDLE, BUSY = {}, 0, {}, {}

local Animal = { count = 0 }
Animal.__index = Animal
function Animal.new(class) Animal.count = Animal.count + 1 return setmetatable({ age = 0 }, class) end
function Animal:__call() self.age = self.age + 1 return self:name() .. self.age .. "/" .. Animal.count end
function Animal:name() return "animal" end

local function closing(log, name)
  return setmetatable({}, { __close = function(_, problem) log[#log + 1] = name .. tostring(problem) end })
end

things[#things + 1] = function() local n = 0 return function() n, shared = n + 1, shared + n return n + shared end end
things[#things + 1] = function()
  local n = 0.5
  local add, get = function() n = n * 1.5 end, function() return n end
  return function() add() return get() end
end
things[#things + 1] = function() return Animal:new() end
things[#things + 1] = function()
  local Dog = setmetatable({ __call = Animal.__call, name = function() return "dog" end }, Animal)
  Dog.__index = Dog
  return Dog:new()
end
things[#things + 1] = function()
  local machine = { state = IDLE }
  return function() machine.state = machine.state == IDLE and BUSY or IDLE return machine.state == IDLE end
end
things[#things + 1] = function()
  local t = { 1, nil, 3, x = 0 / 0, [-0.5] = math.mininteger, ["\xff\0"] = -0.0 }
  local keys = { "a", "b", 1, 2, 3, 4, 5, 9, 2.5, true, IDLE, print, ("long"):rep(20), prototypes.item.a }
  return function()
    t[keys[random(#keys)]] = random(3) > 1 and random(9) or nil
    local text = #t
    for key, value in pairs(t) do text = text .. " " .. tostring(key):byte(-1) .. "=" .. value end
    return text
  end
end
things[#things + 1] = function()
  local queue, head, tail = {}, 1, 0
  return function()
    for _ = 1, 30 do tail = tail + 1 queue[tail] = tail end
    for _ = 1, 28 do queue[head], head = nil, head + 1 end
    return #queue .. " " .. next(queue)
  end
end
things[#things + 1] = function() return ("one two  three four five six seven"):rep(3):gmatch("%a*") end
things[#things + 1] = function()
  local step, text, at = utf8.codes("aé€😀")
  local in_list, list, index = ipairs { 4, 5, 6 }
  return function()
    at, index = step(text, at) or 0, in_list(list, index) or 0
    return at .. index
  end
end
things[#things + 1] = function() return load("local n = ... return function() n = n + 7 return n end")(random(9)) end
things[#things + 1] = function()
  local own = { n = 1, error = error }
  local step = load("n = n * 3 % 17\nif n % 2 == 0 then error(n .. '') end return n", "named", "t", own)
  return function() return select(2, pcall(step)) end
end
things[#things + 1] = function()
  return function() string.calls, Animal.extra = (string.calls or 0) + 1, Animal.count return string.calls end
end
things[#things + 1] = function() return remote.call("other", "counter", random(9)) end
things[#things + 1] = function()
  local mine = function() return shared end
  local key = remote.call("other", "keep", mine)
  return function() return tostring(remote.call("other", "kept", key) == mine) .. remote.call("other", "count", mine) end
end
things[#things + 1] = function()
  local loop = pairs(prototypes.item)
  loop()
  return function() return select(2, pcall(loop)) end
end

-- Coroutines, suspended in each place that one can be.
things[#things + 1] = function() return wrap(function() for i = 1, math.huge do for x = 0.5, 2 do yield(i + x) end end end) end
things[#things + 1] = function()
  local function walk(depth, ...)
    if depth == 0 then return yield(select("#", ...)) end
    local list = { depth, walk(depth - 1, depth, nil, ...), nil, (walk(depth - 1, ...)), ... }
    yield(#list)
  end
  return wrap(function() while true do walk(3) end end)
end
things[#things + 1] = function()
  local peek
  local thread = wrap(function()
    while true do
      local n = random(9)
      peek = function() n = n + 1 return n end
      yield(n)
      n = n * 2
      yield(n)
    end
  end)
  return function() return thread() .. " " .. peek() end
end
things[#things + 1] = function()
  local log = {}
  return wrap(function()
    while true do
      yield(select(2, xpcall(function()
        local _ <close> = closing(log, "outer")
        yield(pcall(function() local _ <close> = closing(log, "inner") yield(#log) error("first", 0) end))
        error("second")
      end, function(problem) return problem .. log[#log] end)))
    end
  end)
end
things[#things + 1] = function()
  local log = {}
  local function counting(_, last) yield(#log) return last < 2 and last + 1 or nil end
  return wrap(function()
    while true do
      for i in counting, nil, 0, closing(log, "loop") do for name in pairs { a = 1, b = 2 } do yield(name .. i) end end
    end
  end)
end
things[#things + 1] = function()
  local inner = coroutine.create(function(x) while true do x = x + yield(x) end end)
  return wrap(function() while true do yield(select(2, coroutine.resume(inner, 2))) end end)
end
things[#things + 1] = function()
  local log, thread = {}, nil
  local function body()
    local _ <close>, n = closing(log, "end"), 0
    yield(function() n = n + 1 return n end)
    if random(2) == 1 then error("failed") elseif random(2) == 1 then game.note {} end
  end
  return function()
    if thread and coroutine.status(thread) ~= "dead" and random(4) > 1 then return tostring(coroutine.resume(thread)) end
    local outcome = thread and select(-1, coroutine.close(thread))
    thread = coroutine.create(body)
    return tostring(outcome) .. #log
  end
end
things[#things + 1] = function()
  local seen
  local function fail()
    local _ <close> = setmetatable({}, { __close = function(_, problem) seen = problem end })
    game.note {}
  end
  return function() return type(seen) .. tostring(random(2) == 1 and pcall(fail) or pcall(coroutine.wrap(fail))) end
end
things[#things + 1] = function()
  local function inner() while true do yield(debug.traceback()) end end
  local function outer() return inner() end
  local waiting = coroutine.create(function() xpcall(outer, debug.traceback) end)
  return function() return debug.traceback(waiting) .. select(2, coroutine.resume(waiting)) end
end
things[#things + 1] = function()
  local failing = coroutine.create(function() yield() error("failed") end)
  return function() coroutine.resume(failing) return debug.traceback(failing) end
end
things[#things + 1] = function()
  local kept = { load("return function() end")(), prototypes.item.a, debug.getinfo, inspect, coroutine.create(print) }
  return function() kept[random(7)] = kept[random(7)] or kept return kept and inspect(kept) end
end
things[#things + 1] = function()
  return function()
    local name = "made" .. random(3)
    package.loaded[name] = not package.loaded[name] and { random(9) } or nil
    return inspect { pcall(require, name) } .. tostring(package.loaded.things == things)
  end
end
things[#things + 1] = function()
  local fired, handles = {}, {}
  local function fire(word, box) fired[#fired + 1], box[1] = word .. box[1], box[1] + 1 end
  handles[1] = script.every(2, fire, "first", { 0 })
  return function()
    local at = random(3)
    if handles[at] then handles[at]:cancel() end
    handles[at] = script[random(2) == 1 and "after" or "every"](random(3), fire, at, { 0 })
    return table.concat(fired, " ", math.max(#fired - 3, 1))
  end
end
things[#things + 1] = function()
  local sum, handle = 0, script.on_event("m:add", type)
  return function()
    if random(2) == 1 then handle:cancel() end
    handle = script.on_event(random(4) == 1 and "tick" or "m:add", function(data) sum = sum + (data.n or 100) end)
    script.raise("m:add", { n = random(9) })
    return sum
  end
end
things[#things + 1] = function() return function() return #table.concat { ("x"):rep(2000), random(9) } end end
things[#things + 1] = function()
  local ended
  return function()
    local closed = ended and random(2) == 1 and select(2, coroutine.close(ended))
    ended = coroutine.create(remote.call)
    return tostring(closed) .. select(2, coroutine.resume(ended, "other", "count", 0 / 0))
  end
end

return things
