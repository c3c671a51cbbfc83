-- `inspect`: any value as readable Lua. Plain data reads back with `load`, and all else stands in angle brackets.
--
-- It is written in Lua so that the interpreter counts its work.
local host, shared = ...
local error, next, pairs, pcall, rawequal, rawget, rawlen = error, next, pairs, pcall, rawequal, rawget, rawlen
local tonumber, tostring, type = tonumber, tostring, type
local byte, find, format, gsub = string.byte, string.find, string.format, string.gsub
local match, rep, sub = string.match, string.rep, string.sub
local huge, min, mininteger, number_type = math.huge, math.min, math.mininteger, math.type
local concat, running, status, utf8_length = table.concat, coroutine.running, coroutine.status, utf8.len
local views = host.views

---A table that is wider gets a line for each entry.
local WIDTH = 100
---About how many bytes of keys and values are shown.
local ROOM = 20000
local DEEPEST = 32
---How many callers of `inspect` are searched for a `__tostring`.
local CALLERS_SEARCHED = 8
---The depths that are tried in turn, until a value fits.
local DEPTHS = { DEEPEST, 3, 2, 1 }

local ESCAPES = { ['"'] = '\\"', ["\\"] = "\\\\", ["\n"] = "\\n", ["\r"] = "\\r", ["\t"] = "\\t" }
local KEYWORDS = " and break do else elseif end false for function goto if in local nil not or repeat return then true until while "

---@class Walk one attempt at a value
---@field room integer the bytes that are left
---@field depth integer how many tables deep to go
---@field places table<any, Place> each table and view that has been shown

---@class Place where a table stands in the value
---@field outer? Place
---@field key? string as it stands before `=`
---@field depth integer
---@field is_open? boolean its entries are being shown

---@param text string
---@param room integer
---@return string start as much as fits, without a part of a character
---@return string mark `...` if that is not all
local function clipped(text, room)
  if #text <= room then return text, "" end
  local last = room > 0 and room or 0
  for _ = 1, 3 do
    if last > 0 and byte(text, last + 1) & 0xC0 == 0x80 then last = last - 1 end
  end
  return sub(text, 1, last), "..."
end

---@param character string
---@return string
local function escaped(character)
  return ESCAPES[character] or format("\\x%02X", byte(character))
end

---@param text string
---@param room integer
---@return string
local function of_string(text, room)
  local start, mark = clipped(text, room)
  return '"' .. gsub(start, utf8_length(start) and '[%c"\\]' or '[%c"\\\128-\255]', escaped) .. '"' .. mark
end

---@param number number
---@return string
local function of_number(number)
  if number_type(number) == "integer" then return number == mininteger and "math.mininteger" or tostring(number) end
  if number ~= number then return "0/0" end
  if number == huge or number == -huge then return number > 0 and "math.huge" or "-math.huge" end
  local text = tostring(number)
  for digits = 15, 17 do
    if tonumber(text) == number then break end
    text = format("%." .. digits .. "g", number)
  end
  return find(text, "[.e]") and text or text .. ".0"
end

---@param what string
---@param raised any
---@return string
local function failure(what, raised)
  host.pay(1200)
  local problem = host.caught(raised)
  if type(problem) == "userdata" then problem = tostring(problem) end
  if type(problem) ~= "string" then return "<" .. what .. ">" end
  return "<" .. what .. ": " .. match((clipped(problem, 2 * WIDTH)), "[^\n]*") .. ">"
end

---What the `__tostring` of a value gives, unless it has none or that is running. Such a method may well call `inspect`
---on its own value.
---@param value table|userdata
---@return string?
local function own_text(value)
  local method, thread = host.text_method(value), running()
  if not method or method == shared.inspect then return nil end
  for level = 1, CALLERS_SEARCHED do
    local caller = host.level(thread, level)
    if rawequal(caller, method) then return nil end
    if caller == nil then break end
  end
  local is_ok, text = pcall(tostring, value)
  return is_ok and text or failure("__tostring failed", text)
end

---@param place Place
---@return string
local function path_of(place)
  if not place.outer then return "value" end
  return path_of(place.outer) .. (find(place.key, "^%[") and "" or ".") .. place.key
end

---@type fun(walk: Walk, value: any, outer: Place?, key: string?, name: any): string
local shown

---@param walk Walk
---@param key any
---@param place Place
---@return string
local function of_key(walk, key, place)
  local is_name = type(key) == "string" and #key < WIDTH and find(key, "^[%a_][%w_]*$")
  if is_name and not find(KEYWORDS, " " .. key .. " ", 1, true) then
    walk.room = walk.room - #key
    return key
  end
  return "[" .. shown(walk, key, place, "[key]") .. "]"
end

---@param parts string[]
---@param depth integer
---@param is_list boolean a list of short items fills its lines
---@return string
local function laid_out(parts, depth, is_list)
  local line, indent = concat(parts, ", "), rep("  ", depth - 1)
  local has_lines = find(line, "\n", 1, true)
  if #indent + #line + 2 <= WIDTH and not has_lines then return "{" .. line .. "}" end
  local lines, fills = {}, is_list and not has_lines
  for index = 1, #parts do
    local last = lines[#lines]
    if fills and last and #last + #parts[index] + 2 <= WIDTH then
      lines[#lines] = last .. " " .. parts[index] .. ","
    else
      lines[#lines + 1] = indent .. "  " .. parts[index] .. ","
    end
  end
  return "{\n" .. concat(lines, "\n") .. "\n" .. indent .. "}"
end

---@param walk Walk
---@param value any a table or a view
---@param place Place
---@return string
local function of_entries(walk, value, place)
  local parts, is_table = {}, type(value) == "table"
  local length = is_table and rawlen(value) or 0
  while #parts < length and walk.room >= 0 do
    parts[#parts + 1] = shown(walk, rawget(value, #parts + 1), place, "[" .. #parts + 1 .. "]")
  end
  local is_list, is_cut = true, #parts < length
  local step, state = next, value
  if not is_table or shared.is_read_only[value] then step, state = pairs(value) end
  for key, item in step, state do
    local is_shown = number_type(key) == "integer" and 1 <= key and key <= length
    is_cut = is_cut or not is_shown and walk.room < 0
    if is_cut then break end
    if is_list and not is_table and key == #parts + 1 then
      parts[key] = shown(walk, item, place, "[" .. key .. "]")
    elseif not is_shown then
      local label = of_key(walk, key, place)
      is_list, parts[#parts + 1] = false, label .. " = " .. shown(walk, item, place, label, not is_table and key)
    end
  end
  if is_cut then parts[#parts + 1] = "..." end
  return laid_out(parts, place.depth, is_list)
end

---A view fails if what it showed is gone, and looking for that fault must not fail too.
---@param walk Walk
---@param view userdata
---@param place Place
---@return string
local function of_view(walk, view, place)
  local is_ok, text = pcall(of_entries, walk, view, place)
  return is_ok and text or failure("stale view", text)
end

---What stands for a table or a view whose entries are not to be shown here.
---@param walk Walk
---@param value table|userdata
---@param depth integer
---@return string?
local function summary(walk, value, depth)
  local first = walk.places[value]
  if first then return format(first.is_open and "<cycle: %s>" or "<same as %s>", path_of(first)) end
  if depth > walk.depth then return type(value) == "table" and next(value) == nil and "{}" or "{...}" end
end

---@param walk Walk
---@param value any anything but a table or a view that shows its entries
---@return string
local function of_other(walk, value)
  local kind = type(value)
  if kind == "string" then return of_string(value, walk.room > WIDTH and walk.room or WIDTH) end
  if kind == "number" then return of_number(value) end
  if kind == "thread" then return "<coroutine, " .. status(value) .. ">" end
  if kind == "userdata" then return "<userdata>" end
  if kind ~= "function" then return tostring(value) end
  local found = shared.definition_of(value)
  return found.what == "C" and "<function>" or format("<function %s:%d>", found.short_src, found.linedefined)
end

---`name` is the value's key in a view.
function shown(walk, value, outer, key, name)
  local kind, text = type(value), nil
  local is_view = kind == "userdata" and views.is_view(value)
  if is_view then
    -- A reference leads to its prototype, which is shown whole only in its own kind.
    local path, own_name = views.prototype(value)
    if outer and path and own_name ~= name then text = "<" .. path .. ">" end
  elseif kind == "table" or kind == "userdata" then
    text = own_text(value)
    if text then text = concat { clipped(text, walk.room > WIDTH and walk.room or WIDTH) } end
  end
  if not text and (is_view or kind == "table") then
    local place = { outer = outer, key = key, depth = outer and outer.depth + 1 or 1, is_open = true }
    text = summary(walk, value, place.depth)
    if not text then
      walk.places[value], walk.room = place, walk.room - 4
      text, place.is_open = (is_view and of_view or of_entries)(walk, value, place), false
      return text
    end
  end
  text = text or of_other(walk, value)
  walk.room = walk.room - #text - 2
  return text
end

---@param value any
---@param depth? integer|{depth: integer?} how many tables deep to go. Without it, as deep as the room allows.
---@return string
function _G.inspect(value, depth)
  if type(depth) == "table" then depth = depth.depth end
  if depth ~= nil and not (number_type(depth) and depth >= 0) then
    error("bad argument #2 to 'inspect' (a depth of 0 or more expected)", 2)
  end
  local text
  for _, deepest in next, depth and { min(depth, DEEPEST) } or DEPTHS do
    local walk = { room = ROOM, depth = deepest, places = {} }
    text = shown(walk, value)
    if walk.room >= 0 then break end
  end
  return text
end
shared.inspect = _G.inspect
