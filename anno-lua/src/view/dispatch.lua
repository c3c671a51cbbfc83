-- `__index` or `__newindex`. Handing a string to Rust costs as much as the rest of an access, so
-- each field's name gets a function that already knows it.

---@type fun(view: userdata, key: any, value: any): function?, any
local by_key = ...
---@type table<string, fun(view: userdata, value: any): any>
local by_name = {}

---@param view userdata
---@param key any
---@param value any
---@return any
return function(view, key, value)
  local access = by_name[key]
  if access then return access(view, value) end
  access, value = by_key(view, key, value)
  if access then by_name[key] = access end
  return value
end
