-- What a mod finds in the sandbox: the table of kinds with its `extend`, and `require`.
local host, shared = ...
local error, rawget, type, format, globals = error, rawget, type, string.format, _G
local next, getmetatable, setmetatable, xpcall = next, getmetatable, shared.raw_setmetatable, xpcall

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

---Files a prototype under its `type` and `name`.
---@param list table[]
---@param index any
---@param prototype table
local function file(list, index, prototype)
  local root, kind, name, observer = shared.root(), prototype.type, prototype.name, shared.observer
  if type(kind) ~= "string" or type(name) ~= "string" then
    local known = type(name) == "string" and format(" (%q)", name) or ""
    local absent = type(kind) ~= "string" and "type" or "name"
    error(format("data:extend: entry %s%s needs a string as its `%s`", index, known, absent), 3)
  end
  if rawget(root, kind) == nil then root[kind] = {} end
  local prototypes = root[kind]
  local token = observer and observer.before(prototypes)
  prototypes[name] = prototype
  if token then observer.extended(prototypes, name, list, index) end
end

---@param self table
---@param list? table[]
local function extend(self, list)
  list = list or self -- `data.extend{..}` works too.
  if type(list) ~= "table" or rawget(list, "type") ~= nil then
    error("data:extend takes a list of prototypes, as in data:extend{ {type = .., name = ..} }", 2)
  end
  for index, prototype in next, list do
    if type(prototype) == "table" and (type(index) == "number" or prototype.type ~= nil) then
      file(list, index, prototype)
    elseif type(index) == "number" then
      error(format("data:extend: entry %s is a %s, not a prototype", index, type(prototype)), 2)
    else
      host.warn(format("data:extend: `%s` is in the list and not in a prototype, so it has no effect", index))
    end
  end
end

-- `extend` is no key of `data`, so that a loop over the kinds does not meet it.
local root_metatable = {
  ---@param _ table
  ---@param key any
  ---@return function?
  __index = function(_, key)
    if key == "extend" then return extend end
    if type(key) == "string" then host.note_absent_kind(key) end
  end,
}

do
  local parent = globals
  for index = 1, #host.root do
    parent[host.root[index]] = setmetatable({}, root_metatable)
    parent = parent[host.root[index]]
  end
  for kind in next, host.kinds do parent[kind] = {} end
  for _, kind in next, host.passed_over do parent[kind] = {} end
  for _, kind in next, host.set_up_kinds do parent[kind] = {} end
end

---Takes away the kinds that were there only so that the game's set-up can do what it always does.
function shared.end_set_up()
  local root = shared.root()
  for _, kind in next, root and host.set_up_kinds or {} do root[kind] = nil end
end

---The root as the reader should see it: without `extend`, and without the `type` and `name` that
---only say where a prototype is filed.
---@return table?
function shared.finish()
  local root = shared.root()
  if not root then return nil end
  if getmetatable(root) == root_metatable then setmetatable(root, nil) end
  if type(rawget(root, "extend")) == "function" then root.extend = nil end
  for kind, prototypes in next, root do
    local filing_keys = type(prototypes) == "table" and (host.kinds[kind] or host.added_kinds)
    for key, meaning in next, filing_keys or {} do
      for name, prototype in next, prototypes do
        if type(prototype) == "table" and rawget(prototype, key) == (meaning == "kind" and kind or name) then
          prototype[key] = nil
        end
      end
    end
  end
  return root
end

local modules = host.new_modules(globals, { fallback = host.fallback })
_G.require, _G.package = modules.require, modules.package

---@param script integer
---@return boolean, any
function shared.run_stage(script)
  -- The host is not handed the error, which may be a Rust panic on its way out.
  return xpcall(modules.run_once, function(problem) host.note_stack() return problem end, script)
end
