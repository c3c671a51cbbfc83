-- Makes `record.lua` note only the writes of a few keys, and says whether those notes are enough.
--
-- Here a table is first looked at after it has been written to, so only the latest write of a key can be trusted.
local host, shared, trace = ...
local rawget, select, type, next = rawget, select, type, next
local origins, logs, is_call, SITE_MASK = trace.origins, trace.logs, trace.is_call, trace.SITE_MASK
local observer, before, is_own, all_notes = shared.observer, trace.before, trace.is_own, trace.notes
local extended, inserted = observer.extended, observer.inserted

---It also remembers other names, as `false`, while it has room. Marked code passes over those.
---@type table<string, boolean>
local is_followed, room = {}, 10000
for _, keys in next, { host.focus_keys, host.focus_tags } do
  for _, key in next, keys do is_followed[key] = true end
end

---@param package integer
---@return table
function trace.notes(package)
  local notes = all_notes(package)
  local made, wrote = notes.made, notes.wrote
  notes.is_followed = is_followed
  ---@param site integer
  ---@param t table
  ---@return table
  function notes.made(site, t)
    -- What a helper makes is left to a full replay anyway.
    if is_own(package) then made(site, t) end
    return t
  end
  ---@param site integer
  ---@param t any
  ---@param key any
  function notes.wrote(site, t, key)
    if is_followed[key] then
      if type(before(t)) ~= "table" then return end
      if rawget(t, key) == nil then trace.record(t, key, nil, site) end
      wrote(site, t, key)
    elseif type(key) == "number" then
      -- This may be the list that `data:extend` is given.
      if origins[t] then wrote(site, before(t), key) end
    elseif room > 0 and type(key) == "string" then
      is_followed[key], room = false, room - 1
    end
  end
  return notes
end

---@param token table
---@param ... any a value, or a place and a value
function observer.inserted(token, ...)
  local item = select(-1, nil, ...)
  if origins[token[1]] or type(item) == "table" and is_followed[rawget(item, "name")] then inserted(token, ...) end
end

---The names of the prototypes whose entry in a list for `data:extend` was not noted.
---@type table<string, boolean>
local has_unknown_entry = {}

---@param prototypes table
---@param name string
---@param list table[]
---@param index any
function observer.extended(prototypes, name, list, index)
  if not is_followed[name] then return end
  if type(index) ~= "number" or not (origins[list] or logs[list] and logs[list][index]) then
    has_unknown_entry[name] = true
  end
  extended(prototypes, name, list, index)
end

---The stamp of the write that put the value in `t[key]`, or 0 if that was not noted.
---@param t table
---@param key any
---@return integer
local function latest_stamp(t, key)
  local events = trace.history(t, key)
  local latest = events[#events]
  local is_noted = latest.field ~= nil or latest.heir or logs[t] and logs[t][key] == latest
  return is_noted and latest.stamp or 0
end

---Whether all is known of the value at `path`: a mod's own line wrote it, no tag around it has changed since,
---and it is known who added its prototype. The path must lead through tables' own keys.
---@param root table
---@param path (string|integer)[]
---@return boolean
function trace.is_known(root, path)
  local tables = { root }
  for depth = 1, #path - 1 do tables[depth + 1] = rawget(tables[depth], path[depth]) end
  local written, filed = latest_stamp(tables[#path], path[#path]), latest_stamp(tables[2], path[2])
  for _, t in next, tables do
    for _, tag in next, logs[t] and host.focus_tags or {} do
      if logs[t][tag] and logs[t][tag].stamp > written then return false end
    end
  end
  return written & SITE_MASK ~= 0 and not is_call[written & SITE_MASK]
    and filed & SITE_MASK ~= 0 and not has_unknown_entry[path[2]]
    and (origins[tables[3]] ~= nil or not is_call[filed & SITE_MASK])
end
