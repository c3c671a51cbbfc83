-- Calls every function of every library in each tick, and folds what comes back into `storage`.
local function fold(...)
  for index = 1, select("#", ...) do
    local value = select(index, ...)
    local text = math.type(value) == "float" and string.pack("<d", value) or tostring(value)
    storage.hash = storage.hash * 31 + #text + (text:byte(1) or 0) + (text:byte(-1) or 0) * 257
  end
end

local function numbers(n) return { n % 7, n % 5, n % 3, n % 2 } end
local function keyed(n) return { x = n, ["k" .. n % 13] = true, [n % 4] = "a", [false] = 1.5 } end
local function thread() return coroutine.create(function(...) return coroutine.yield(...) end) end
local function one(x) return x end

-- The arguments of each function that needs any, from an integer and a fraction.
local ARGUMENTS = {
  _G = {
    assert = one, error = one, select = function(n) return -1, n end, tonumber = tostring, tostring = keyed, type = one,
    getmetatable = keyed, setmetatable = function(n) return keyed(n), {} end, ipairs = numbers, pairs = keyed, next = keyed,
    load = function(n) return "return " .. n % 3 end, pcall = function(n) return error, n end,
    xpcall = function(n) return error, one, n end, rawequal = function(n) return n, 1 end, rawlen = numbers,
    rawget = function(n) return keyed(n), "x" end, rawset = function(n) return keyed(n), "x", 1 end,
    require = function() return "library" end,
  },
  coroutine = { close = thread, resume = thread, status = thread, create = function() return one end, wrap = function() return one end },
  math = function(n, x) return x, n % 9 + 1 end,
  string = function(n, x) return ("%d-%s"):format(n, x), n % 3 + 1 end,
  table = function(n) return numbers(n) end,
  utf8 = function(n) return "é" .. n, 1 end,
}
local SPECIAL = {
  ["math.random"] = function(n) return n end, ["math.randomseed"] = function() return storage.hash end,
  ["math.ult"] = function(n) return n, 77 end, ["string.char"] = function(n) return n % 256 end,
  ["string.format"] = function(n, x) return "%5.2f %s %p %q", x, {}, print, n end,
  ["string.gsub"] = function(n) return "a" .. n, "(%d)%d-", "%1%0" end, ["string.pack"] = function(n, x) return "<i8d", n, x end,
  ["string.packsize"] = function() return "<i8d" end, ["string.unpack"] = function(n) return "<i2", "ab" .. n end,
  ["table.insert"] = function(n) return numbers(n), 2, n end, ["table.move"] = function(n) return numbers(n), 1, 3, 2 end,
  ["table.create"] = function() return 2 end, ["utf8.char"] = function(n) return n end,
}

local calls = {}
for library, arguments in pairs(ARGUMENTS) do
  for name, body in pairs(_G[library]) do
    if type(body) == "function" and name ~= "print" and name ~= "warn" then
      local given = SPECIAL[library .. "." .. name] or type(arguments) == "function" and arguments or arguments[name]
      calls[#calls + 1] = { body = body, arguments = given or function() end }
    end
  end
end
assert(#calls > 70 and require("library"))

script.on_init(function() storage.hash, storage.seen = 0, {} end)
script.on_event("tick", function(event)
  local tick = event.tick
  -- A tenth of the functions in each tick keeps the test quick.
  for index = tick % 10 + 1, #calls, 10 do
    fold(pcall(calls[index].body, calls[index].arguments(tick, math.random())))
  end
  storage.seen["k" .. math.random(50)] = math.random(2) == 1 or nil
  if tick % 100 == 0 then
    for key in pairs(storage.seen) do fold(key) end
    game.insert("iron-plate", storage.hash % 5)
  end
end)
