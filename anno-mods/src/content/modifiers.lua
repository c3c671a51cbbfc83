-- `relative`, `proportional`, `extend` and `delete`, which change a value in place of replacing it.
local host, shared, content = ...
local abs, format, math_type, tointeger = math.abs, string.format, math.type, math.tointeger
local rawequal, tonumber, type, raw_next = rawequal, tonumber, type, shared.raw_next
local describe, is_list, NULL = content.describe, content.is_list, host.null

---Assigns a value, which is put down to `from[from_key]` in a content file.
---@param t table
---@param key any
---@param value any
---@param from table
---@param from_key any
local function set(t, key, value, from, from_key)
  local token = shared.observer and shared.observer.before(t)
  t[key] = value
  if token then shared.observer.taken_from(t, key, from, from_key) end
end
content.set = set

---@param a any
---@param b any
---@param depth integer a script's table may hold itself
---@return boolean
local function equal(a, b, depth)
  if rawequal(a, b) then return true end
  if type(a) ~= "table" or type(b) ~= "table" or depth > 100 then return false end
  for key, value in raw_next, a do
    if not equal(value, b[key], depth + 1) then return false end
  end
  for key in raw_next, b do
    if a[key] == nil then return false end
  end
  return true
end

---@param modifier "relative"|"proportional"
---@param old number
---@param operand number
---@param field? Field
---@return number
local function calculate(modifier, old, operand, field)
  local rough = modifier == "relative" and old + 0.0 + operand or old * 1.0 * operand
  -- Lua's integers wrap around, where a float gets the reader's error.
  if math_type(old) == "integer" and math_type(operand) == "integer" and abs(rough) < 2 ^ 63 then
    return modifier == "relative" and old + operand or old * operand
  end
  -- 100 * 1.1 is not quite 110 in binary, which an integer field would refuse.
  if not (field and field.is_integer) then return rough end
  local rounded = tonumber(format("%.15g", rough)) or rough
  return tointeger(rounded) or rounded
end

---@param list any[]
---@param items any[]
---@param from table
---@param from_key any
local function delete(list, items, from, from_key)
  local kept, length = 0, #list
  if shared.observer then shared.observer.before(list) end
  for place = 1, length do
    local is_deleted = false
    for index = 1, #items do is_deleted = is_deleted or equal(list[place], items[index], 0) end
    if not is_deleted then list[kept + 1], kept = list[place], kept + 1 end
  end
  for place = length, kept + 1, -1 do set(list, place, nil, from, from_key) end
end

---Applies one field of a modifier, or says why it cannot.
---@param modifier string
---@param prototype table
---@param kind Kind
---@param operands table
---@param key any
---@return string?
local function apply(modifier, prototype, kind, operands, key)
  local operand, field, own_key = operands[key], kind.fields[key], key
  for index = 1, field and #field.names or 0 do
    if prototype[field.names[index]] ~= nil then own_key = field.names[index] end
  end
  local old = prototype[own_key]
  if old == NULL then old = nil end
  if old == nil and not field and not kind.is_open then return "there is no such field" end
  local is_default = old == nil
  if is_default and field then old = shared.copy(field.default) end

  if modifier == "relative" or modifier == "proportional" then
    if type(operand) ~= "number" then return "it needs a number, and has " .. describe(operand) end
    if old == nil then return "the field has no value and no default" end
    if type(old) ~= "number" then return format("the field is %s, not a number", describe(old)) end
    return set(prototype, own_key, calculate(modifier, old, operand, field), operands, key)
  end

  if old == nil and field and not field.may_be_list then return "the field is not a list" end
  local list = old or {}
  if old ~= nil and not is_list(old) then
    if not (field and field.is_single_or_list) then return format("the field is %s, not a list", describe(old)) end
    list = { old }
  end
  if old == nil and modifier == "delete" then return nil end
  if is_default or not rawequal(list, old) then set(prototype, own_key, list, operands, key) end
  local items = is_list(operand) and operand or { operand }
  if modifier == "delete" then return delete(list, items, operands, key) end
  for index = 1, #items do
    local is_listed = rawequal(items, operand)
    set(list, #list + 1, shared.copy(items[index]), is_listed and items or operands, is_listed and index or key)
  end
end

---@param entry Entry
---@param prototype table
function content.modify(entry, prototype)
  for index = 1, #host.config.modifiers do
    local modifier = host.config.modifiers[index]
    local operands = entry.modifiers[modifier]
    for key in shared.next, operands or {} do
      local obstacle = apply(modifier, prototype, entry.kind, operands, key)
      if obstacle then
        local path = content.joined(content.joined(entry.path, modifier), key)
        local message = format("`%s` cannot change `%s` of `%s`: %s", modifier, key, entry.name, obstacle)
        local choices = not entry.kind.fields[key] and content.keys_of(entry.kind.fields) or nil
        host.report(entry.script, path, true, message, choices, choices and key .. "")
      end
    end
  end
end
