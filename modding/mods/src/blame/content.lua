-- Notes where values from content files stand, and which were inherited.
local host, shared, trace = ...
local rawget, type, next = rawget, type, next
local observer, origins, stamp, SITE_MASK = shared.observer, trace.origins, trace.stamp, trace.SITE_MASK

---@class Inheritance
---@field table table the parent's table
---@field template string the parent's name
---@field stamp integer when the copy was made, and the child's place in its file
---@field field string the child's key that names the parent

---@param t table
---@param site integer
local function note_tables(t, site)
  origins[t] = stamp(site)
  for key, value in next, t do
    if type(value) == "table" then note_tables(value, host.site_inside(site, key)) end
  end
end

---@param script integer
---@param value any all that the file holds
function observer.read(script, value)
  if type(value) == "table" then note_tables(value, host.site_of_file(script)) end
end

---Notes that `t[key]` has been set on behalf of `from[from_key]`, which stands in a content file.
---@param t table
---@param key any
---@param from table
---@param from_key any
function observer.taken_from(t, key, from, from_key)
  trace.record(t, key, rawget(t, key), (origins[from] or 0) & SITE_MASK, true).field = from_key
end

---@param copies table<table, table> of tables in a content file
function observer.duplicated(copies)
  for original, copy in next, copies do origins[copy] = origins[original] end
end

---@param copies table<table, table> of a parent's tables
---@param child table the copy of the parent itself
---@param body table the child as its file has it
---@param parent_key string
---@param parent_name string
function observer.inherited(copies, child, body, parent_key, parent_name)
  local now = stamp(origins[body] & SITE_MASK)
  for original, copy in next, copies do
    trace.inheritances[copy] = { table = original, template = parent_name, stamp = now, field = parent_key }
    origins[copy] = origins[original]
  end
  origins[child] = now
end
