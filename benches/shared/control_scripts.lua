-- Ordinary control scripts. Each function sets one up and returns its tick, whose result does not depend on the order
-- of `pairs`.

---@type (string|fun(): fun(): number)[]
local scripts = {}

---@param name string
---@param set_up fun(): fun(): number
local function script(name, set_up)
  scripts[#scripts + 1] = name
  scripts[#scripts + 1] = set_up
end

script("pairs over 2,000 names", function()
  local stock = {}
  for i = 1, 2000 do stock["item-" .. i] = i end
  return function()
    local sum = 0
    for _ = 1, 20 do
      for name, count in pairs(stock) do sum = sum + count + #name end
    end
    return sum
  end
end)

script("pairs over 3,000 sparse ids", function()
  local units, last = {}, 0
  local function spawn()
    last = last + 1
    units[last * 37] = { health = 100 }
  end
  for _ = 1, 3000 do spawn() end
  return function()
    local sum = 0
    for _ = 1, 20 do
      for _, unit in pairs(units) do sum = sum + unit.health end
      for _ = 1, 30 do
        units[(last - 2999) * 37] = nil
        spawn()
      end
    end
    return sum
  end
end)

script("copying small records", function()
  local record = { name = "gear", x = 1, y = 2, count = 3, is_on = true }
  return function()
    local sum = 0
    for _ = 1, 5000 do
      local copy = {}
      for key, value in pairs(record) do copy[key] = value end
      sum = sum + copy.count
    end
    return sum
  end
end)

script("one next a tick, 100,000 keys", function()
  local all, at = {}, nil
  for i = 1, 100000 do all["key-" .. i] = 1 end
  return function()
    local sum = 0
    for _ = 1, 10000 do
      at = next(all, at) or next(all)
      sum = sum + all[at]
    end
    return sum
  end
end)

script("a set of objects", function()
  local objects = {}
  for i = 1, 1000 do objects[i] = { mass = i } end
  return function()
    local sum, set = 0, {}
    for _ = 1, 5 do
      for _, object in ipairs(objects) do set[object] = true end
      for object in pairs(set) do
        sum = sum + object.mass
        if object.mass % 3 == 0 then set[object] = nil end
      end
    end
    return sum
  end
end)

script("operators on a class", function()
  local Vector = {}
  Vector.__index = Vector
  local function vector(x, y) return setmetatable({ x = x, y = y }, Vector) end
  function Vector.__add(a, b) return vector(a.x + b.x, a.y + b.y) end
  function Vector.__mul(a, factor) return vector(a.x * factor, a.y * factor) end
  function Vector:length() return math.sqrt(self.x * self.x + self.y * self.y) end
  return function()
    local at, speed, sum = vector(0, 0), vector(3, 4), 0
    for _ = 1, 4000 do
      at = at + speed * 0.5
      sum = sum + at:length()
    end
    return sum
  end
end)

script("methods and inheritance", function()
  local Unit = {}
  Unit.__index = Unit
  function Unit:hurt(damage) self.health = math.max(0, self.health - damage) end
  function Unit:heal() self.health = 100 end
  local Soldier = setmetatable({}, Unit)
  Soldier.__index = Soldier
  function Soldier:fight(other)
    self.target = other
    other:hurt(7)
    self.target = nil
  end
  local all = {}
  for i = 1, 500 do all[i] = setmetatable({ health = 100, name = "s" .. i }, Soldier) end
  return function()
    for _, unit in ipairs(all) do unit:heal() end
    for _ = 1, 10 do
      for i = 1, #all do all[i]:fight(all[#all + 1 - i]) end
    end
    return all[1].health
  end
end)

script("sorting", function()
  return function()
    local records, numbers = {}, {}
    for i = 1, 2000 do records[i], numbers[i] = { score = i * 7919 % 2003 }, i * 7919 % 2003 end
    table.sort(records, function(a, b) return a.score < b.score end)
    table.sort(numbers)
    return records[1000].score + numbers[1000]
  end
end)

script("sorting lists of five", function()
  local function less(a, b) return a < b end
  return function()
    local sum = 0
    for i = 1, 2000 do
      local list = { i % 7, i % 5, i % 3, i % 11, i % 2 }
      table.sort(list, less)
      sum = sum + list[3]
    end
    return sum
  end
end)

script("formatting", function()
  return function()
    local lines = {}
    for i = 1, 1500 do
      lines[#lines + 1] = string.format("%s: %d of %5.1f%%", "gear", i, i / 7) .. " at " .. i / 4 .. ", " .. tostring(i)
    end
    return #table.concat(lines, "\n")
  end
end)

script("string patterns", function()
  local line = "speed=12, name=iron-gear-wheel, stack_size=100"
  return function()
    local count = 0
    for _ = 1, 300 do
      for key, value in line:gmatch("([%w_]+)=([^,]+)") do count = count + #key + #value end
      count = count + #line:gsub("%s+", "") + line:find("gear", 1, true) + #line:match("^(%a+)="):upper()
    end
    return count
  end
end)

script("a search of a grid", function()
  local SIZE, is_wall = 80, {}
  for i = 1, SIZE * SIZE, 7 do is_wall[i + 3] = true end
  return function()
    local queue, head, tail, distance, sum = { 1 }, 1, 1, { 0 }, 0
    while head <= tail do
      local cell = queue[head]
      queue[head], head, sum = nil, head + 1, sum + distance[cell]
      for _, step in ipairs { 1, -1, SIZE, -SIZE } do
        local near = cell + step
        if near >= 1 and near <= SIZE * SIZE and not is_wall[near] and not distance[near] then
          tail = tail + 1
          queue[tail], distance[near] = near, distance[cell] + 1
        end
      end
    end
    return sum
  end
end)

script("searching a list", function()
  local all = {}
  for i = 1, 200 do all[i] = 3 * i end
  local function place(list, wanted)
    for i = 1, #list do
      if list[i] == wanted then return i end
    end
  end
  return function()
    local sum = 0
    for i = 1, 200 do sum = sum + place(all, 3 * i) end
    return sum
  end
end)

script("table.insert and remove", function()
  return function()
    local list, sum = {}, 0
    for i = 1, 5000 do table.insert(list, i) end
    for _ = 1, 4900 do sum = sum + table.remove(list) end
    for _ = 1, 100 do sum = sum + table.remove(list, 1) end
    return sum
  end
end)

script("moving 1,000 tables", function()
  local all = {}
  for i = 1, 1000 do all[i] = { x = i, y = 0, dx = 1, dy = 0.5 } end
  return function()
    for _ = 1, 20 do
      for i = 1, #all do
        local e = all[i]
        e.x, e.y = e.x + e.dx, e.y + e.dy
        if e.x > 1000 then e.x = 0 end
      end
    end
    return all[7].x
  end
end)

script("random numbers", function()
  return function()
    local sum = 0
    for _ = 1, 5000 do sum = sum + math.floor(math.random()) + math.random(1, 1) end
    return sum
  end
end)

script("sines and powers", function()
  return function()
    local sum = 0
    for i = 1, 5000 do sum = sum + math.sin(i) + i ^ 1.3 end
    return math.floor(sum)
  end
end)

script("coroutines and pcall", function()
  return function()
    local sum = 0
    for i in coroutine.wrap(function() for i = 1, 4000 do coroutine.yield(i) end end) do
      sum = sum + select(2, pcall(math.abs, i))
    end
    return sum
  end
end)

script("recursive calls", function()
  local function fibonacci(n) return n < 2 and n or fibonacci(n - 1) + fibonacci(n - 2) end
  return function() return fibonacci(20) end
end)

script("an almost empty loop", function()
  return function()
    local sum = 0
    for i = 1, 100000 do sum = sum + i end
    return sum
  end
end)

return scripts
