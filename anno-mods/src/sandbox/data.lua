-- What a mod finds when it starts: `data`, `mods`, `defines`, `require` and `table.deepcopy`.
local host, shared = ...
local error, getmetatable, rawget, rawset, setmetatable, type = error, getmetatable, rawget, rawset, setmetatable, type
local format, raw_next, globals = string.format, next, _G
shared.raw_next, shared.raw_setmetatable = raw_next, setmetatable

---The real table behind each read-only one.
---@type table<table, table>
local contents = {}
shared.contents = contents

---@param content table
---@param name string
---@param is_closed? boolean whether reading an absent key is an error
---@return table
function shared.read_only(content, name, is_closed)
  for key, value in raw_next, content do
    if type(value) == "table" then content[key] = shared.read_only(value, name .. "." .. key, is_closed) end
  end
  if is_closed then
    setmetatable(content, { __index = function(_, key) error(host.no_such_key(name, key, content), 2) end })
  end
  local view = setmetatable({}, {
    __index = content,
    __newindex = function() error(name .. " is read-only", 2) end,
    __pairs = function(view) return shared.next, view, nil end,
    __len = function() return #content end,
    __metatable = false,
  })
  contents[view] = content
  return view
end

---@param t table
---@param key any
---@param value any
---@return table
function _G.rawset(t, key, value)
  if contents[t] then error("this table is read-only", 2) end
  return (rawset(t, key, value))
end

---@param value any
---@param copies table<table, table>
---@return any
local function copy(value, copies)
  if type(value) ~= "table" or contents[value] then return value end
  if copies[value] then return copies[value] end
  local result = {}
  copies[value] = result
  for key, item in raw_next, value do
    result[key] = type(item) == "table" and copy(item, copies) or item
  end
  local metatable = getmetatable(value)
  return type(metatable) == "table" and shared.setmetatable(result, metatable) or result
end

---@generic T
---@param value T
---@return T
function table.deepcopy(value)
  local copies = {}
  local result = copy(value, copies)
  if shared.on_copy then shared.on_copy(copies) end
  return result
end

---The table that holds the kinds, wherever the scripts have left it.
---@return table?
function shared.root()
  local root = globals
  for index = 1, #host.root do
    root = rawget(root, host.root[index])
    if type(root) ~= "table" then return nil end
  end
  return root
end

---Files each prototype of a list under its `type` and `name`.
---@param self table
---@param list? table[]
local function extend(self, list)
  list = list or self -- `data.extend{..}` works too.
  if type(list) ~= "table" or rawget(list, "type") ~= nil then
    error("data:extend takes a list of prototypes, as in data:extend{ {type = .., name = ..} }", 2)
  end
  local root = shared.root()
  for index, prototype in shared.next, list do
    if type(prototype) ~= "table" then
      error(format("data:extend: entry %s is a %s, not a prototype", index, type(prototype)), 2)
    end
    local kind, name = prototype.type, prototype.name
    if type(kind) ~= "string" or type(name) ~= "string" then
      local known = type(name) == "string" and format(" (%q)", name) or ""
      local absent = type(kind) ~= "string" and "type" or "name"
      error(format("data:extend: entry %s%s needs a string as its `%s`", index, known, absent), 2)
    end
    if rawget(root, kind) == nil then root[kind] = {} end
    if shared.on_extend then shared.on_extend(root[kind], name, list, index) end
    root[kind][name] = prototype
  end
end

-- `extend` is no key of `data`, so that a loop over the kinds does not meet it.
local root_metatable = {
  ---@param _ table
  ---@param key any
  ---@return function?
  __index = function(_, key)
    if key == "extend" then return extend end
    shared.last_absent_kind = key
  end,
}

do
  local parent = globals
  for index = 1, #host.root do
    parent[host.root[index]] = setmetatable({}, root_metatable)
    parent = parent[host.root[index]]
  end
  for index = 1, #host.kinds do parent[host.kinds[index].key] = {} end
end

---The root as the reader should see it: without `extend`, and without the `type` and `name` that
---only say where a prototype is filed.
---@return table?
function shared.finish()
  local root = shared.root()
  if not root then return nil end
  if getmetatable(root) == root_metatable then setmetatable(root, nil) end
  if type(rawget(root, "extend")) == "function" then root.extend = nil end
  for index = 1, #host.kinds do
    local kind = host.kinds[index]
    local prototypes = rawget(root, kind.key)
    for name, prototype in raw_next, type(prototypes) == "table" and prototypes or {} do
      if type(prototype) == "table" then
        if not kind.reads_type and rawget(prototype, "type") == kind.key then prototype.type = nil end
        if not kind.reads_name and rawget(prototype, "name") == name then prototype.name = nil end
      end
    end
  end
  return root
end

local loaded, supplied = {}, {}
local leave = setmetatable({}, { __close = host.leave })

---@param file integer
---@param ... string the name that was required
---@return any
local function run(file, ...)
  local chunk, problem = host.enter(file)
  if not chunk then error(problem, 0) end
  local _ <close> = leave
  return (chunk(...))
end

local xpcall = xpcall

---@param file integer
---@param on_error fun() is not handed the error, which may be a Rust panic on its way out
---@return boolean, any
function shared.run_stage(file, on_error)
  return xpcall(run, function(problem) on_error() return problem end, file)
end

---@param name string
---@return any
function require(name)
  if type(name) ~= "string" then
    error("bad argument #1 to 'require' (string expected, got " .. type(name) .. ")", 2)
  end
  local file, problem, is_absent = host.resolve(name)
  if not file then
    if is_absent and supplied[name] == nil then supplied[name] = host.fallback(name) end
    if supplied[name] == nil then error(problem, 2) end
    return supplied[name]
  end
  if loaded[file] == nil then
    local value = run(file, name)
    loaded[file] = value == nil or value
  end
  return loaded[file]
end
