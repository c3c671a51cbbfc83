-- Calls every function of every library in each tick, and folds what comes back into `storage`.
local function fold_value(value)
  local text = math.type(value) == "float" and string.pack("<d", value) or tostring(value)
  local hash = storage.hash * 31 + #text
  for index = 1, #text do hash = (hash ~ text:byte(index)) * 0x100000001B3 end
  -- A product carries a difference only upwards, so the high bits are brought back down.
  storage.hash = hash ~ hash >> 32
end

local function fold(...)
  for index = 1, select("#", ...) do
    local value = select(index, ...)
    fold_value(value)
    if type(value) == "table" then
      for key, item in pairs(value) do
        fold_value(key)
        fold_value(item)
      end
    end
  end
end

-- The arguments count too, since a function such as `table.sort` changes them and returns nothing.
local function fold_call(body, ...)
  fold(pcall(body, ...))
  fold(...)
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
    require = function() return "library" end, inspect = function(n, x) return { keyed(n), x, x * 1e300, one } end,
  },
  debug = function() return one end,
  coroutine = { close = thread, resume = thread, status = thread, create = function() return one end, wrap = function() return one end },
  math = function(n, x) return x, n % 9 + 1 end,
  string = function(n, x) return ("Iron-\xE7\xDD-%d-%s"):format(n, x), n % 3 + 1 end,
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

-- What stock Lua leaves to the processor, the C library or the locale.
local function unsteady(n, x)
  local nan, list = (x - x) / 0, { n, nil, x, nil }
  list[n % 9 + 1] = n
  fold(n ^ 1.3, x ^ n, n % x, math.log(n, 2), math.log(n, 10), math.sin(n * 1e15), math.exp(x * 700), #list)
  fold(nan, -nan, tostring(nan), tostring(-nan), n / 0, x * 1e-310, x .. "", "iron" < "Iron", "ç" < "d")
  fold(("%a %e %g %.20f %x"):format(x, x * 1e100, x / 1e7, x, n), string.pack("ljTf", n, n, n, x))
  fold(tonumber(x .. "e-3"), tonumber("1,5"), tonumber("0x1.8p" .. n % 99), tonumber("i" .. n, 36))
  for word in ("iron \xE7\xDD Ii" .. n):gmatch("%a+") do fold(word:upper(), word:lower()) end
end

script.on_init(function() storage.hash, storage.seen = 0, {} end)
script.on_event("tick", function(event)
  local tick = event.tick
  -- A tenth of the functions in each tick keeps the test quick.
  for index = tick % 10 + 1, #calls, 10 do
    fold_call(calls[index].body, calls[index].arguments(tick, math.random()))
  end
  unsteady(tick, math.random())
  storage.seen["k" .. math.random(50)] = math.random(2) == 1 or nil
  if tick % 100 == 0 then
    for key in pairs(storage.seen) do fold(key) end
    game.insert("iron-plate", storage.hash % 5)
  end
end)
