-- The functions that change, copy or protect a table.
local host, shared = ...
local error, getmetatable, next, rawlen, setmetatable, type = error, getmetatable, next, rawlen, setmetatable, type
local pairs, views = pairs, host.views
shared.raw_setmetatable, shared.observe = setmetatable, host.observe

---The metatables of tables with weak keys or values. The collector heeds `__mode` only beside the host's mark.
shared.weak_keys, shared.weak_values = { host.mark, __mode = "k" }, { host.mark, __mode = "v" }
shared.bind, shared.bound_values = host.bind, host.bound_values

---A view of the game's data can refuse a value, so it has functions of its own that change all or nothing.
---@param for_view function
---@return fun(list: any): function?
local function if_view(for_view)
  return function(list) return views.is_view(list) and for_view or nil end
end

local sort_view = if_view(function(list, before) views.sort(list, before, host.sort) end)
local move_to_view = if_view(views.move)

table.insert = host.changing(table.insert, if_view(views.insert), false)
table.remove = host.changing(table.remove, if_view(views.remove), false)
table.sort = host.changing(host.sort, sort_view, false)
table.move = host.changing(table.move, function(from, _, _, _, to) return move_to_view(to or from) end, false)
_G.rawset = host.changing(rawset, false, false)
_G.setmetatable = host.changing(setmetatable, false, false)

---The tables that scripts cannot change. One may have no entries of its own, and show some through `__pairs`.
---@type table<table, boolean>
local is_read_only = setmetatable({}, shared.weak_keys)
shared.is_read_only = is_read_only

---@param value table
---@param copies table<table, table>
---@return table
local function copy(value, copies)
  local result, step, state = {}, next, value
  copies[value] = result
  if is_read_only[value] then step, state = pairs(value) end
  for key, item in step, state do
    if type(item) == "table" then item = copies[item] or copy(item, copies) end
    result[key] = item
  end
  if #result ~= rawlen(value) then host.end_list_with(result, rawlen(value), result[rawlen(value)]) end
  local metatable = getmetatable(value)
  return type(metatable) == "table" and setmetatable(result, metatable) or result
end

---A deep copy that `shared.observer` is not told of.
---@generic T
---@param value T
---@param copies? table<table, table> is filled with the copy of each table
---@return T
function shared.copy(value, copies)
  if type(value) ~= "table" then return value end
  return copies and copies[value] or copy(value, copies or {})
end

---@generic T
---@param value T
---@return T
function table.deepcopy(value)
  if type(value) ~= "table" then return value end
  local copies = {}
  local result = copy(value, copies)
  if shared.observer then shared.observer.copied(copies) end
  return result
end

---Keeps scripts from changing one table.
---@param t table
---@param metatable table its first item is what messages call `t`
---@return table t
function shared.read_only_with(t, metatable)
  is_read_only[t], metatable.__metatable = true, false
  host.make_read_only(setmetatable(t, metatable))
  return t
end

---Keeps scripts from changing a table, or any table inside it.
---@param t table
---@param name string what messages call it
---@param is_closed? boolean whether reading an absent key is an error
---@return table t
function shared.read_only(t, name, is_closed)
  is_read_only[t] = true
  for key, value in next, t do
    if type(value) == "table" and not is_read_only[value] then shared.read_only(value, name .. "." .. key, is_closed) end
  end
  local on_absent = is_closed and function(_, key)
    error(host.no_such("constant of `" .. name .. "`", key, t), 2)
  end or nil
  return shared.read_only_with(t, { name, __index = on_absent })
end
