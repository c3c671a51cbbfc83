-- Puts everything that varies in stock Lua into names, which the checksum counts.
local count = 0
local function note(text)
  count = count + 1
  data.item[count .. " " .. text] = {}
end

local small, large, ranked = { x = 1, y = 2, z = 3, [1.5] = 4, [true] = 5 }, {}, {}
for i = 1, 200 do large["key" .. i] = i end
for key in pairs(small) do note(tostring(key)) end
for key in pairs(large) do note(key) end
for key in next, large do note(key) end
for key in pairs(_G) do note(key) end
for i = 1, 100 do
  local key = next(large)
  large[key], large["added" .. i] = nil, i
  note(key)
end

for i = 1, 5000 do ranked[i] = { rank = i % 3 == 0 and 0 or i // 1000, place = i } end
table.sort(ranked, function(a, b) return a.rank < b.rank end)
for i = 1, 5000, 50 do note(ranked[i].place) end

note(math.random(1 << 50) .. " " .. math.random())
math.randomseed()
note(math.random(0))

for _, value in ipairs({ {}, print, function() end, coroutine.create(print), setmetatable({}, { __name = "named" }) }) do
  note(tostring(value) .. string.format(" %s %p %-20p", value, value, value))
end
note(("%p"):format("text"))
note(select(2, pcall(error, "where")) .. select(2, pcall(function() return small.a.b end)))
