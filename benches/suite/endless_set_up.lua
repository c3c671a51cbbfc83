---@diagnostic disable: unused-local, unused-function, undefined-global
-- What the bodies in `endless_loops.txt` work on.

local long, same, spaces = ("x"):rep(1e6), ("x"):rep(1e6), (" "):rep(1e5) .. "1"
local wide, broken, controls = ("é"):rep(1e5), "a" .. ("\x80"):rep(1e5), ("\1"):rep(1e4)
local list, words, names, by_long, holes, emptied, nested = {}, {}, {}, { [long] = 1 }, {}, {}, {}
for i = 1, 1000 do list[i], words[i], names["name-" .. i], nested[i] = i * 7919 % 1009, "w" .. i, i, { x = i } end
for i = 1, 1e5 do holes[i], emptied[-i] = i, i end
for i = 2, 1e5 - 1 do holes[i], emptied[-i] = nil, nil end
local chain = {}
for _ = 1, 1900 do chain = setmetatable({}, { __index = chain, __newindex = chain }) end
local t, x, huge, entity = {}, 0.7, 1e308, nil
local function nothing(...) return ... end
local function deep(n) return 1 + deep(n + 1) end
local function many(n) if n > 0 then return n, many(n - 1) end end
local yield = coroutine.wrap(function() end)
remote.add_interface("base", { echo = nothing })

local function set_up()
  yield = coroutine.wrap(function() while true do coroutine.yield() end end)
  for found in world:find("position") do entity = found end
end
