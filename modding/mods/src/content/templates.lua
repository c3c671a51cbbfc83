-- Builds a mod's content in `data`, each child after its parent.
local host, shared, content = ...
local concat, format, rawget, type, next = table.concat, string.format, rawget, type, next
local config, NULL, refuse, set = host.config, host.null, content.refuse, content.set

---@class Entry
---@field previous? Entry the mod's entry of the same name that comes before this one
---@field state? "open"|"built"|"failed"
---@field result any
---@field is_template? boolean

---The abstract prototypes of all the mods so far, by kind and name.
---@type table<string, table<string, table>>
local templates = {}

---The kinds in which each kind may find a parent, apart from itself.
---@type table<string, string[]>
local related = {}
for _, group in next, config.related_kinds do
  for _, id in next, group do related[id] = group end
end

---@param t table
---@param into? string[]
---@return string[]
function content.keys_of(t, into)
  into = into or {}
  for key in next, t do
    if type(key) == "string" then into[#into + 1] = key end
  end
  return into
end

---The table in `data` that holds a kind.
---@param kind Kind
---@param maker? Entry makes the tables on the way where they are missing
---@return table?
local function prototypes_of(kind, maker)
  local t = shared.root()
  for index = 1, #kind.path do
    if type(t) ~= "table" then return nil end
    local key = kind.path[index]
    if maker and rawget(t, key) == nil then
      local is_carried = type(maker.body) == "table" and maker.body[config.kind_key] == kind.id
      set(t, key, {}, is_carried and maker.body or maker.list, is_carried and config.kind_key or nil)
    end
    t = rawget(t, key)
  end
  return type(t) == "table" and t or nil
end

---@param kind Kind
---@return Kind[]
local function kinds_of_parent(kind)
  local kinds = { kind }
  for _, id in next, related[kind.id] or {} do
    if id ~= kind.id then kinds[#kinds + 1] = content.kind_at({ id }) end
  end
  return kinds
end

---A prototype or a template that is there already, and whether it is a template.
---@param kind Kind
---@param name string
---@return any, boolean
local function existing(kind, name)
  local prototype = (prototypes_of(kind) or {})[name]
  if prototype ~= nil then return prototype, false end
  return (templates[kind.id] or {})[name], true
end

---The mod's last entry for each kind and name.
---@alias Latest table<string, table<string, Entry>>

---The parent of an entry: another entry of its mod, or else something that is there already.
---@param entry Entry
---@param latest Latest
---@return Entry? entry
---@return any value
---@return boolean? is_template
local function parent_of(entry, latest)
  local kinds = kinds_of_parent(entry.kind)
  for index = 1, #kinds do
    local found = (latest[kinds[index].id] or {})[entry.parent]
    if index == 1 and entry.parent == entry.name then found = entry.previous end
    if found then return found end
    local value, is_template = existing(kinds[index], entry.parent)
    if value ~= nil then return nil, value, is_template end
  end
end

---@param entry Entry
---@param latest Latest
local function refuse_orphan(entry, latest)
  local names, kinds = {}, kinds_of_parent(entry.kind)
  for index = 1, host.wants_advice() and #kinds or 0 do
    for _, holder in next, { latest, templates } do content.keys_of(holder[kinds[index].id] or {}, names) end
    content.keys_of(prototypes_of(kinds[index]) or {}, names)
  end
  for index = #names, 1, -1 do
    if names[index] == entry.name then names[index], names[#names] = names[#names], nil end
  end
  local message = format("the parent of `%s` is missing: no %s is named %q", entry.name, entry.kind.id, entry.parent)
  refuse(entry, config.parent_key, message, names, entry.parent)
end

---A copy of the parent, with each key that the child writes in place of the parent's.
---@param entry Entry
---@param parent table
---@return table
local function inherit(entry, parent)
  local copies, body = {}, entry.body
  local child = shared.copy(parent, copies)
  if shared.observer then shared.observer.inherited(copies, child, body, config.parent_key, entry.parent) end
  -- The keys that filed the parent must not name the child.
  for _, key in next, { "name", config.name_key } do
    if child[key] == entry.parent and (key == config.name_key or not entry.kind.fields[key]) then
      set(child, key, entry.name, body, config.parent_key)
    end
  end
  if child[config.kind_key] ~= nil and related[entry.kind.id] then
    set(child, config.kind_key, entry.kind.id, body, config.parent_key)
  end
  for key, value in next, body do
    for _, alias in next, entry.kind.fields[key] or {} do
      if child[alias] ~= nil and body[alias] == nil then set(child, alias, nil, body, key) end
    end
    set(child, key, value, body, key)
  end
  return child
end

---@param entry Entry
---@param parent any
---@param is_parent_template? boolean
local function build(entry, parent, is_parent_template)
  local result = entry.body
  if entry.has_many_names then
    -- Each name gets a prototype of its own, which shares no table with the others.
    local copies = {}
    result = shared.copy(result, copies)
    if shared.observer then shared.observer.duplicated(copies) end
    result[config.name_key], entry.body = entry.name, result
  end
  if entry.parent then
    if type(parent) ~= "table" then
      entry.state = "failed"
      return refuse(entry, config.parent_key, format("`%s` has no fields to inherit", entry.parent))
    end
    result = inherit(entry, parent)
  end
  content.modify(entry, result)
  entry.is_template = entry.is_abstract
  -- A child with a template's own name changes that template.
  if entry.is_abstract == nil then entry.is_template = entry.parent == entry.name and is_parent_template end
  entry.state, entry.result = "built", result
end

---Reports the circle that the last of `open` closes by naming `first` as its parent.
---@param open Entry[]
---@param first Entry
local function refuse_circle(open, first)
  local names, start = {}, #open
  while open[start] ~= first do start = start - 1 end
  for index = start, #open do
    if index - start < 20 then names[#names + 1] = open[index].name end
  end
  if #open - start >= 20 then names[#names + 1] = format("(%d more)", #open - start - 19) end
  refuse(first, config.parent_key, "the parents are circular: " .. concat(names, " -> ") .. " -> " .. first.name)
end

---Builds an entry and its ancestors. A chain may be very long, so this keeps a stack of its own.
---@param wanted Entry
---@param latest Latest
local function resolve(wanted, latest)
  local open = { wanted }
  wanted.state = "open"
  while #open > 0 do
    local entry, parent, value, is_template = open[#open], nil, nil, nil
    if entry.parent then parent, value, is_template = parent_of(entry, latest) end
    if parent and not parent.state then
      parent.state, open[#open + 1] = "open", parent
    else
      if parent and parent.state == "built" then
        build(entry, parent.result, parent.is_template)
      elseif value ~= nil or not entry.parent then
        build(entry, value, is_template)
      else
        if not parent then refuse_orphan(entry, latest) end
        if parent and parent.state == "open" then refuse_circle(open, parent) end
        entry.state = "failed"
      end
      open[#open] = nil
    end
  end
end

---Links the entries that share a name, in the order in which they apply.
---@param entries Entry[]
---@return Latest
local function link(entries)
  local latest, is_defined = {}, {}
  for _, entry in next, entries do
    local of_kind = latest[entry.kind.id] or {}
    local previous, id = of_kind[entry.name], entry.kind.id .. "\0" .. entry.name
    latest[entry.kind.id] = of_kind
    if entry.parent ~= entry.name and previous and not is_defined[id] then
      -- Changes to a prototype may stand before it, and apply after it.
      while previous.previous do previous = previous.previous end
      previous.previous = entry
    else
      if entry.parent ~= entry.name and previous then
        local message = format("this mod defines `%s` twice, and only this later one counts", entry.name)
        host.report(entry.script, entry.path, true, message)
      end
      entry.previous, of_kind[entry.name] = previous, entry
    end
    is_defined[id] = is_defined[id] or entry.parent ~= entry.name
  end
  return latest
end

---Warns of a null that has nothing to remove.
---@param entry Entry
local function warn_of_idle_null(entry)
  if entry.previous or #entry.kind.path == 0 or existing(entry.kind, entry.name) ~= nil then return end
  local message = format("this null removes nothing: no %s is named %q", entry.kind.id, entry.name)
  host.report(entry.script, entry.path, true, message, content.keys_of(prototypes_of(entry.kind) or {}), entry.name)
end

---@param entry Entry
local function file(entry)
  local id, name, result = entry.kind.id, entry.name, entry.result
  if result == NULL then warn_of_idle_null(entry) end
  templates[id] = templates[id] or {}
  templates[id][name] = entry.is_template and result or nil
  -- A template hides a prototype of its name only if it was made from that one.
  if entry.is_template and entry.parent ~= name then return end
  if result == NULL or entry.is_template then result = nil end
  local prototypes = prototypes_of(entry.kind, result ~= nil and entry or nil)
  if prototypes then
    set(prototypes, name, result, entry.list, entry.path[#entry.path])
  elseif result ~= nil then
    refuse(entry, nil, format("this cannot be filed, because a script has made `%s` something other than a table", id))
  end
end

---Loads one mod's content files. Its problems go to `host.report`.
---@param scripts integer[]
function shared.load_content(scripts)
  local entries = {}
  for index = 1, #scripts do
    local is_read, value = host.read(scripts[index])
    if is_read and shared.observer then shared.observer.read(scripts[index], value) end
    if is_read then content.add_entries(scripts[index], value, entries) end
  end
  -- A file that could not be read would also be reported as a missing parent.
  if host.has_failed() then return end
  local latest = link(entries)
  for index = 1, #entries do
    if not entries[index].state then resolve(entries[index], latest) end
  end
  for index = 1, #entries do
    local entry = entries[index]
    if entry.state == "built" and latest[entry.kind.id][entry.name] == entry then file(entry) end
  end
end
