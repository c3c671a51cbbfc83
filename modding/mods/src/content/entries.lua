-- Finds the prototypes in a content file.
local host, shared, content = ...
local format, concat, move, type, tostring, next = string.format, table.concat, table.move, type, tostring, next
local config, NULL = host.config, host.null
local MODIFIERS = config.modifiers

---@class Kind
---@field path string[] the keys from the root to it
---@field id string those keys, with dots between
---@field fields table<string, string[]> for each key and alias, all the spellings of its field

---@class Entry
---@field script integer the file
---@field path (string|integer)[] where it stands in the file
---@field list table the table of the file that holds it, under the last key of `path`
---@field kind Kind
---@field name string
---@field body any
---@field parent? string
---@field is_abstract? boolean nil if the file does not say
---@field has_many_names? boolean
---@field modifiers table<string, table>

---@type table<string, Kind>
local kinds = {}
---The tables on the way to a kind that is not directly in the root.
---@type table<string, boolean>
local groups = {}
for _, kind in next, host.kinds do
  kind.id = concat(kind.path, ".")
  kinds[kind.id] = kind
  for length = 1, #kind.path - 1 do groups[concat(kind.path, ".", 1, length)] = true end
end

---@param path any[]
---@param key any
---@return any[]
local function joined(path, key)
  local longer = move(path, 1, #path, 1, {})
  longer[#longer + 1] = key
  return longer
end
content.joined = joined

---A kind that the game's type lacks is filed all the same: the reader keeps it, or says that it is unknown.
---@param path string[]
---@return Kind
local function kind_at(path)
  local id = concat(path, ".")
  kinds[id] = kinds[id] or { path = path, id = id, fields = {} }
  return kinds[id]
end
content.kind_at = kind_at

---@param value any
---@return boolean
local function is_list(value)
  if type(value) ~= "table" then return false end
  for key in next, value do
    if type(key) ~= "number" then return false end
  end
  return true
end
content.is_list = is_list

---@param value any
---@return string
local function describe(value)
  if value == NULL then return "null" end
  if type(value) == "table" then return is_list(value) and "a list" or "an object" end
  return type(value) == "string" and format("the string %q", value) or tostring(value)
end
content.describe = describe

---Reports an error at an entry, or at one of its keys.
---@param entry Entry
---@param key? string
---@param message string
---@param choices? string[] the names from which to suggest one in place of `wrong`
---@param wrong? string
local function refuse(entry, key, message, choices, wrong)
  host.report(entry.script, key and joined(entry.path, key) or entry.path, false, message, choices, wrong)
end
content.refuse = refuse

---Takes a key that is for templates out of the body, and gives its value if it has one of these types.
---@param entry Entry
---@param key string
---@param expected string
---@param first type
---@param second? type
---@return any
local function take(entry, key, expected, first, second)
  local value = entry.body[key]
  entry.body[key] = nil
  if value == nil or value == NULL then return nil end
  if type(value) == first or type(value) == second then return value end
  refuse(entry, key, format("`%s` must be %s, and is %s", key, expected, describe(value)))
end

---@param entry Entry
---@param name string
---@param found Entry[]
local function add(entry, name, found)
  found[#found + 1] = shared.raw_setmetatable({ name = name }, { __index = entry })
end

---Adds an object to `found`, once for each of its names.
---@param entry Entry lacks its name, unless its key in the file gave one
---@param found Entry[]
local function add_object(entry, found)
  local body, names = entry.body, entry.name
  if type(body) ~= "table" then return add(entry, names, found) end
  names = names or body[config.name_key]
  if names == nil and type(body[config.abstract_key]) ~= "string" then
    if not config.numbers_unnamed then
      return refuse(entry, nil, format("this object needs its name as `%s`", config.name_key))
    end
    return add(entry, host.script_name(entry.script) .. "#" .. concat(entry.path, "."), found)
  end

  entry.parent = take(entry, config.parent_key, "the name of a prototype", "string")
  local abstract = take(entry, config.abstract_key, "true, false or a name", "boolean", "string")
  if abstract ~= nil then entry.is_abstract = abstract ~= false end
  if type(abstract) == "string" then
    if names ~= nil and names ~= abstract then
      return refuse(entry, config.abstract_key, "this template has another name already; write `true` to keep that")
    end
    names = abstract
  end
  for index = 1, #MODIFIERS do
    local modifier = take(entry, MODIFIERS[index], "an object of fields", "table")
    entry.modifiers[MODIFIERS[index]] = modifier
  end

  if type(names) == "string" then return add(entry, names, found) end
  local are_names = is_list(names) and #names > 0
  for index = 1, are_names and #names or 0 do are_names = are_names and type(names[index]) == "string" end
  if not are_names then
    local message = format("`%s` must be a string or a list of them, and is %s", config.name_key, describe(names))
    return refuse(entry, config.name_key, message)
  end
  entry.has_many_names = true
  for index = 1, #names do add(entry, names[index], found) end
end

---Adds an object that carries its name, and its kind unless that is given.
---@param script integer
---@param list table
---@param path any[] where the object is
---@param body any
---@param kind? Kind
---@param found Entry[]
local function add_listed(script, list, path, body, kind, found)
  local entry = { script = script, list = list, path = path, body = body, kind = kind, modifiers = {} }
  if type(body) ~= "table" or #body > 0 then
    return refuse(entry, nil, "expected an object that is a prototype, found " .. describe(body))
  elseif not kind then
    local id = body[config.kind_key]
    if type(id) ~= "string" then
      return refuse(entry, id ~= nil and config.kind_key or nil, format("this object needs its kind as `%s`", config.kind_key))
    end
    if host.passed_over[id] then return end
    entry.kind = kinds[id] or kind_at({ id })
  end
  add_object(entry, found)
end

---Adds what a table by kind and name holds.
---@param script integer
---@param tables table
---@param path string[] where `tables` is, in the file and in the root
---@param found Entry[]
local function add_tables(script, tables, path, found)
  for key, value in next, tables do
    local inner = joined(path, key)
    local id = concat(inner, ".")
    if id == "$schema" or host.passed_over[id] then
      goto next_key
    elseif groups[id] and type(value) == "table" and #value == 0 then
      add_tables(script, value, inner, found)
    elseif type(value) == "table" and #value == 0 then
      for name, body in next, value do
        local entry = { script = script, list = value, path = joined(inner, name), body = body, modifiers = {} }
        entry.kind, entry.name = kind_at(inner), name
        add_object(entry, found)
      end
    elseif type(value) == "table" and not host.plain_values[id] then
      for index = 1, #value do add_listed(script, value, joined(inner, index), value[index], kind_at(inner), found) end
    else
      -- The root may have plain values beside its kinds.
      local entry = { script = script, list = tables, path = inner, body = value, kind = kind_at(path), modifiers = {} }
      add(entry, key, found)
    end
    ::next_key::
  end
end

---Adds the prototypes of a file to `found`.
---@param script integer
---@param file any
---@param found Entry[]
function content.add_entries(script, file, found)
  if type(file) ~= "table" then
    host.report(script, {}, false, "expected tables by kind and name or a list of objects, found " .. describe(file))
  elseif type(file[config.kind_key]) == "string" then
    add_listed(script, file, {}, file, nil, found)
  elseif #file > 0 then
    for index = 1, #file do add_listed(script, file, { index }, file[index], nil, found) end
  else
    add_tables(script, file, {}, found)
  end
end
