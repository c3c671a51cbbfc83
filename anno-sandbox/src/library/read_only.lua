-- Tables that scripts can read and cannot change. Each is an empty table in front of its content.
local host, shared = ...
local error, getmetatable, setmetatable, type, raw_next = error, getmetatable, setmetatable, type, next
shared.raw_next, shared.raw_getmetatable, shared.raw_setmetatable = raw_next, getmetatable, setmetatable

---The content behind each read-only table.
---@type table<table, table>
local contents = setmetatable({}, { __mode = "k" })
shared.contents = contents

---@param content table is not to be used afterwards
---@param name string what messages call it
---@param is_closed? boolean whether reading an absent key is an error
---@return table
function shared.read_only(content, name, is_closed)
  for key, value in raw_next, content do
    if type(value) == "table" and not contents[value] then
      content[key] = shared.read_only(value, name .. "." .. key, is_closed)
    end
  end
  if is_closed then
    setmetatable(content, { __index = function(_, key) error(host.no_such_key(name, key, content), 2) end })
  end
  local front = setmetatable({}, {
    __index = content,
    __newindex = function() error(name .. " is read-only", 2) end,
    __len = function() return #content end,
    __metatable = false,
  })
  contents[front] = content
  return front
end

---A read-only table seems to have no metatable, so that a script's own copy of it is a plain table.
---@param value any
---@return any
function _G.getmetatable(value)
  if contents[value] then return nil end
  return (getmetatable(value))
end
